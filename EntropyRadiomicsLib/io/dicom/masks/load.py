"""The segments of whichever DICOM segmentation a path holds."""

from __future__ import annotations

from pathlib import Path

from EntropyRadiomicsLib.io.dicom import files
from EntropyRadiomicsLib.io.dicom.masks.references import segmentation_file
from EntropyRadiomicsLib.io.dicom.masks.rtstruct import contour_segments
from EntropyRadiomicsLib.io.dicom.masks.seg import seg_segments
from EntropyRadiomicsLib.io.masks.segments import Segment, Target


def dicom_segments(source: Path, target: Target) -> list[Segment] | None:
    """The segments of an RTSTRUCT or a SEG, or of a folder's only one. None for a mask stored as a plain series."""
    path = segmentation_file(source)
    if path is None:
        return None
    dataset = files.read_header(path)
    with files.parsing(path):
        return (contour_segments if files.sop_class(dataset) == files.RTSTRUCT else seg_segments)(path, dataset, target)
