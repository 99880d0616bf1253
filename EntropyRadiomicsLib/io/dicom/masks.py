"""Which DICOM segmentation a path holds, and whether it belongs to the image."""

from __future__ import annotations

from pathlib import Path

import numpy as np
import pydicom
from numpy.typing import NDArray

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.volume import Volume
from EntropyRadiomicsLib.core.wording import listing
from EntropyRadiomicsLib.io.dicom import files
from EntropyRadiomicsLib.io.dicom.planes import planes_of
from EntropyRadiomicsLib.io.dicom.rtstruct import contour_points, contour_segments
from EntropyRadiomicsLib.io.dicom.seg import seg_segments
from EntropyRadiomicsLib.io.images.raster import Scan, Unplaced
from EntropyRadiomicsLib.io.masks.align import ALIGN_ADVICE
from EntropyRadiomicsLib.io.masks.segments import Segment


def dicom_segments(source: Path, image: Volume, *, align: bool, any_frame: bool) -> list[Segment] | None:
    """The segments of an RTSTRUCT or a SEG, or of a folder's only one. None for a mask stored as a plain series."""
    path = _segmentation(source)
    if path is None:
        return None
    if isinstance(image, Unplaced):
        raise InputError(f"{path} is placed in the patient, and the image is not. Give the DICOM series as the image.")
    dataset = files.read_header(path)
    with files.parsing(path):
        is_contours = files.sop_class(dataset) == files.RTSTRUCT
        known = _frames_of_reference(dataset)
        if isinstance(image, Scan) and not any_frame and known and image.frame_of_reference not in (*known, ""):
            raise InputError(f"{path} was drawn on another scan: its frame of reference differs. {ALIGN_ADVICE}")
        return (contour_segments if is_contours else seg_segments)(path, dataset, image, align=align)


def referenced_series(source: Path) -> list[str]:
    """The UIDs of the series that a mask was drawn on, if it is an RTSTRUCT or a SEG."""
    path = _segmentation(source)
    if path is None:
        return []
    dataset = files.read_header(path)
    with files.parsing(path):
        references = list(dataset.get("ReferencedSeriesSequence") or ())
        for frame in dataset.get("ReferencedFrameOfReferenceSequence") or ():
            for study in frame.get("RTReferencedStudySequence") or ():
                references += study.get("RTReferencedSeriesSequence") or ()
        return list(dict.fromkeys(str(item.get("SeriesInstanceUID")) for item in references))


def drawn_heights(source: Path, normal: NDArray[np.float64]) -> NDArray[np.float64]:
    """Where along the normal an RTSTRUCT has contours, or a SEG frames. Empty for any other mask."""
    path = _segmentation(source)
    if path is None:
        return np.empty(0)
    dataset = files.read_header(path)
    with files.parsing(path):
        if files.sop_class(dataset) == files.RTSTRUCT:
            return contour_points(dataset) @ normal
        planes = planes_of(files.frames_of(path, dataset), str(path))
        return np.empty(0) if planes is None else planes.positions @ normal


def _segmentation(source: Path) -> Path | None:
    found = files.segmentations(source)
    if len(found) > 1:
        raise InputError(f"{source} holds several segmentations: {listing(path.name for path in found)}. Give one.")
    return found[0] if found else None


def _frames_of_reference(dataset: pydicom.Dataset) -> set[str]:
    uids = [roi.get("ReferencedFrameOfReferenceUID") for roi in dataset.get("StructureSetROISequence") or ()]
    return {str(uid) for uid in uids or [dataset.get("FrameOfReferenceUID")] if uid}
