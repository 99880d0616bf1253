"""DICOM Segmentation: binary, fractional and label map."""

from __future__ import annotations

from collections import defaultdict
from functools import cache, partial
from pathlib import Path

import numpy as np
import pydicom

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.volume import Region, Volume
from EntropyRadiomicsLib.io.dicom.files import Frame, frames_of
from EntropyRadiomicsLib.io.dicom.pixels import stored_values
from EntropyRadiomicsLib.io.dicom.planes import MEASURES, Planes, fits, planes_of, smallest_gap, step_along
from EntropyRadiomicsLib.io.limits import check_voxels
from EntropyRadiomicsLib.io.masks.align import Placement
from EntropyRadiomicsLib.io.masks.segments import Segment


def seg_segments(path: Path, dataset: pydicom.FileDataset, image: Volume, *, align: bool) -> list[Segment]:
    """A voxel of a fractional segment is inside from one half upwards."""
    check_voxels(str(path), (dataset.Columns, dataset.Rows, dataset.get("NumberOfFrames") or 1))
    frames = frames_of(path, dataset)
    planes = planes_of(frames, str(path))
    if planes is None:
        raise InputError(f"The frames of {path} have no position in the patient. Export it as a label map.")
    step = _step(frames[0], planes, image)
    slices = np.round((planes.heights - planes.heights.min()) / step).astype(int)
    check_voxels(str(path), (*planes.shape, slices.max() + 1))
    grid = planes.volume(np.broadcast_to(False, (slices.max() + 1, *planes.shape)), step)
    placement = Placement(grid, image, str(path), align=align)
    is_label_map = dataset.SegmentationType == "LABELMAP"
    threshold = int(dataset.MaximumFractionalValue) / 2 if dataset.SegmentationType == "FRACTIONAL" else 1
    owned = defaultdict(list)
    for frame in frames:
        number = 0 if is_label_map else frame.get("SegmentIdentificationSequence", "ReferencedSegmentNumber")
        owned[int(number)].append(frame.index)
    dataset.PhotometricInterpretation = "MONOCHROME2"  # a label map's palette is only for display
    pixels = cache(partial(stored_values, path, dataset))

    def draw(number: int) -> Region | None:
        indices = owned[0 if is_label_map else number]
        if not indices:
            return None
        first = slices[indices].min()
        mask = np.zeros((slices[indices].max() - first + 1, *planes.shape), bool)
        for at in indices:
            mask[slices[at] - first] |= pixels()[at] == number if is_label_map else pixels()[at] >= threshold
        region = Region.from_mask("", mask, (int(first), 0, 0))
        return placement.place(region) if region else None

    pixels()  # a truncated file is the fault of the file, not of each segment
    names = {int(item.SegmentNumber): str(item.get("SegmentLabel") or "") for item in dataset.SegmentSequence}
    return [Segment(name or str(n), partial(draw, n), label=str(n)) for n, name in names.items() if n]


def _step(frame: Frame, planes: Planes, image: Volume) -> float:
    """The distance between slices. Empty ones are left out of the file, so the gaps alone do not give it."""
    own = step_along(image, planes.axes[0])
    declared = abs(frame.number(MEASURES, "SpacingBetweenSlices", 0))
    gap = smallest_gap(planes.heights) or own
    for step in (own if abs(declared - own) < 0.01 * own else declared, own, gap):
        if fits(planes.heights, step) and step < 1.5 * gap:
            return step
    raise InputError(f"The frames of {frame.path} are unevenly spaced. Export it again on the grid of its image.")
