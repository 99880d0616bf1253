"""What an RTSTRUCT or a SEG says of the image that it was drawn on."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
import pydicom

from EntropyRadiomicsLib.core.arrays import Floats
from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.wording import listing
from EntropyRadiomicsLib.io.dicom import files
from EntropyRadiomicsLib.io.dicom.planes import planes_of
from EntropyRadiomicsLib.io.images.volumes import Scan
from EntropyRadiomicsLib.io.masks.align import ALIGN_ADVICE
from EntropyRadiomicsLib.io.masks.segments import Target

Instance = tuple[str, int]
"""A SOP instance UID, and the number of a frame in it."""
_CONTOUR_DATA = 0x30060050


@dataclass(frozen=True)
class References:
    """A mask's references, read only if they are needed. They are empty for any other mask, and for none.

    Attributes:
        header: That of the source, if it is a mask's file that has been read already.
    """

    source: Path | None
    header: pydicom.FileDataset | None = None

    @cached_property
    def _file(self) -> tuple[Path, pydicom.FileDataset] | None:
        if self.source and self.header is not None:
            return self.source, self.header
        path = segmentation_file(self.source) if self.source else None
        return (path, files.read_header(path)) if path else None

    @cached_property
    def series(self) -> set[str]:
        if self._file is None:
            return set()
        path, dataset = self._file
        with files.parsing(path):
            items = list(dataset.get("ReferencedSeriesSequence") or ())
            for frame in dataset.get("ReferencedFrameOfReferenceSequence") or ():
                for study in frame.get("RTReferencedStudySequence") or ():
                    items += study.get("RTReferencedSeriesSequence") or ()
            return {str(item.get("SeriesInstanceUID")) for item in items}

    @cached_property
    def instances(self) -> set[Instance]:
        """The slices that its contours or frames name."""
        if self._file is None:
            return set()
        path, dataset = self._file
        with files.parsing(path):
            items = [image for one in _contours(dataset) for image in one.get("ContourImageSequence") or ()]
            items += [image for frame in files.frames_of(path, dataset) for image in source_images(frame)]
            return set(named_instances(items))

    def heights(self, normal: Floats) -> Floats:
        """Where along the normal it has contours or frames."""
        if self._file is None:
            return np.empty(0)
        path, dataset = self._file
        with files.parsing(path):
            if files.sop_class(dataset) == files.RTSTRUCT:
                return np.concatenate([np.empty((0, 3)), *map(contour_points, _contours(dataset))]) @ normal
            planes = planes_of(files.frames_of(path, dataset), str(path))
            return np.empty(0) if planes is None else planes.positions @ normal


def segmentation_file(source: Path) -> Path | None:
    """The RTSTRUCT or SEG that a path is, or a folder's only one."""
    found = files.segmentations(source)
    if len(found) > 1:
        raise InputError(f"{source} holds several segmentations: {listing(path.name for path in found)}. Give one.")
    return found[0] if found else None


def named_instances(items: Iterable[pydicom.Dataset]) -> list[Instance]:
    return [
        (str(item.get("ReferencedSOPInstanceUID")), int(number))
        for item in items
        for number in np.ravel(item.get("ReferencedFrameNumber") or 1)
    ]


def source_images(frame: files.Frame) -> list[pydicom.Dataset]:
    """The references of a SEG's frame to the images that it was derived from."""
    return list(frame.get("DerivationImageSequence", "SourceImageSequence") or ())


def check_frame_of_reference(uid: object, target: Target) -> None:
    """Refuse coordinates that are another scan's. The InputError continues the name of what has them."""
    image = target.image
    if isinstance(image, Scan) and not target.any_frame and uid and image.frame_of_reference not in (str(uid), ""):
        raise InputError(f"was drawn on another scan: its frame of reference differs. {ALIGN_ADVICE}")


def contour_points(contour: pydicom.Dataset) -> Floats:
    value = contour.get_item(_CONTOUR_DATA).value if _CONTOUR_DATA in contour else None
    value = files.decimals(value) if isinstance(value, bytes) else value
    points = np.array(value or (), float).reshape(-1, 3) + np.array(contour.get("ContourOffsetVector") or 0, float)
    if not np.isfinite(points).all():
        raise ValueError("a contour's point is not a number")
    return np.asarray(points)


def _contours(dataset: pydicom.Dataset) -> list[pydicom.Dataset]:
    return [one for roi in dataset.get("ROIContourSequence") or () for one in roi.get("ContourSequence") or ()]
