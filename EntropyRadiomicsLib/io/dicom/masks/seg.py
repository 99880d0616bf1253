"""DICOM Segmentation: binary, fractional and label map."""

from __future__ import annotations

from collections import defaultdict
from functools import partial
from pathlib import Path

import numpy as np
import pydicom
from numpy.typing import NDArray

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.volume import Region
from EntropyRadiomicsLib.io.dicom.files import Frame, frames_of
from EntropyRadiomicsLib.io.dicom.masks.references import check_frame_of_reference, named_instances, source_images
from EntropyRadiomicsLib.io.dicom.pixels import stored_values
from EntropyRadiomicsLib.io.dicom.planes import MEASURES, Planes, fits, planes_of, smallest_gap, step_along
from EntropyRadiomicsLib.io.images.volumes import TOLERANCE, Scan, Unplaced, stored_levels, voxels_at
from EntropyRadiomicsLib.io.limits import check_voxels
from EntropyRadiomicsLib.io.masks.align import Placement, exactly, placement_of
from EntropyRadiomicsLib.io.masks.matching import SAME, index_matrix, snapped
from EntropyRadiomicsLib.io.masks.segments import Segment, Target

Layout = tuple[NDArray[np.intp], Placement]
"""The (slice, row, column) of each frame's first pixel on some grid, and the way from that grid to the image."""
_THICKER = 1.5


def seg_segments(path: Path, dataset: pydicom.FileDataset, target: Target) -> list[Segment]:
    """A voxel of a fractional segment is inside from one half upwards."""
    check_voxels(str(path), (dataset.Columns, dataset.Rows, dataset.get("NumberOfFrames") or 1))
    frames = frames_of(path, dataset)
    starts, placement = _layout(frames, target, str(path))
    shape = np.array([1, dataset.Rows, dataset.Columns])
    check_voxels(str(path), np.ptp(starts, axis=0) + shape)
    is_label_map = dataset.SegmentationType == "LABELMAP"
    threshold = int(dataset.MaximumFractionalValue) / 2 if dataset.SegmentationType == "FRACTIONAL" else 1
    owned = defaultdict(list)
    for frame in frames:
        number = 0 if is_label_map else frame.get("SegmentIdentificationSequence", "ReferencedSegmentNumber")
        owned[int(number)].append(frame.index)
    dataset.PhotometricInterpretation = "MONOCHROME2"  # a label map's palette is only for display
    pixels = stored_values(path, dataset)

    def draw(number: int) -> Region | None:
        indices = owned[0 if is_label_map else number]
        if not indices:
            return None
        low = starts[indices].min(axis=0)
        mask = np.zeros(np.ptp(starts[indices], axis=0) + shape, bool)
        for at in indices:
            z, y, x = starts[at] - low
            inside = pixels[at] == number if is_label_map else pixels[at] >= threshold
            mask[z, y : y + shape[1], x : x + shape[2]] |= inside
        region = Region.from_mask("", mask, tuple(low.tolist()))
        return placement(region) if region else None

    names = {int(item.SegmentNumber): str(item.get("SegmentLabel") or "") for item in dataset.SegmentSequence}
    background = dataset.get("PixelPaddingValue", 0) if is_label_map else None
    return [Segment(name or str(n), partial(draw, n), label=str(n)) for n, name in names.items() if n != background]


def _layout(frames: list[Frame], target: Target, name: str) -> Layout:
    planes = planes_of(frames, name)
    if planes is None or isinstance(target.image, Unplaced):
        return _by_reference(frames, target, name, is_placed=planes is not None)
    try:
        check_frame_of_reference(frames[0].dataset.get("FrameOfReferenceUID"), target)
    except InputError as error:
        raise InputError(f"{name} {error}") from None
    step = _own_step(frames, planes, target)
    return (None if step else _on_the_images_voxels(planes, target)) or _on_own_grid(planes, step, target, name)


def _by_reference(frames: list[Frame], target: Target, name: str, *, is_placed: bool) -> Layout:
    """Frames that lie pixel for pixel on the images that they name, as on a radiograph."""
    image, dataset = target.image, frames[0].dataset
    sources = [source_images(frame) for frame in frames]
    if is_placed and not isinstance(image, Scan):
        raise InputError(f"{name} is placed in the patient, and the image is not. Give the DICOM series as the image.")
    is_moved = any(one.get("SpatialLocationsPreserved") in ("NO", "REORIENTED_ONLY") for own in sources for one in own)
    if is_moved or not all(sources) or (dataset.Rows, dataset.Columns) != image.array.shape[1:]:
        raise InputError(
            f"{name} and the image share no position in the patient, and its frames do not lie pixel for pixel on "
            "the image. Export it as a label map."
        )
    named = [named_instances(own)[0] for own in sources]
    slices = image.instances if isinstance(image, Scan) else dict.fromkeys(named[:1] if image.is_picture else (), 0)
    if not slices.keys() >= set(named):
        raise InputError(f"{name} was drawn on another image than this one. Give the DICOM file that it refers to.")
    return np.array([(slices[one], 0, 0) for one in named]), partial(exactly, SAME, image)


def _own_step(frames: list[Frame], planes: Planes, target: Target) -> float | None:
    """The distance between the frames' slices where they are not the image's own; else None.

    Empty slices are left out of the file, so gaps alone do not show that.
    """
    image, gap = target.image, smallest_gap(planes.heights)
    own, thickness = step_along(image, planes.axes[0]), image.thickness if isinstance(image, Scan) else 0
    named = (one for frame in frames for one in named_instances(source_images(frame)))
    declared = abs(frames[0].number(MEASURES, "SpacingBetweenSlices", 0))
    if isinstance(image, Scan) and (image.missing or image.levels is not None):
        mean = own * np.diff(stored_levels(image)).mean()
        if np.isclose(declared, mean, rtol=1e-4) and fits(planes.heights, declared):
            return declared  # it was drawn on ITK's even stack of the series
    if isinstance(image, Scan) and image.levels is not None:
        own *= float(np.diff(image.levels).max())
    if image.is_picture or (gap is not None and gap < _THICKER * own):
        return None
    stated = abs(frames[0].number(MEASURES, "SliceThickness", 0))
    if not declared and not np.isclose(stated, thickness, rtol=0.01):  # an image's slices may overlap
        declared = stated
    if declared > _THICKER * own:
        return declared if gap is None or (gap > _THICKER * declared and fits(planes.heights, declared)) else gap
    is_foreign = isinstance(image, Scan) and any(one not in image.instances for one in named)
    return gap if is_foreign and not declared and not stated else None


def _on_the_images_voxels(planes: Planes, target: Target) -> Layout | None:
    """Frames that each cover pixels of one slice, wherever each starts and however that image's slices lie."""
    image = target.image
    matrix = index_matrix(planes.grid(1, 1), image).copy()
    matrix[:3, 3] = 0
    turn, voxels = snapped(matrix, (1, *planes.shape)), voxels_at(image, planes.positions)
    if turn is None or np.abs(voxels - np.round(voxels)).max() > TOLERANCE:
        return None
    return (np.round(voxels) @ turn[:3, :3]).astype(np.intp), partial(exactly, turn, image)


def _on_own_grid(planes: Planes, step: float | None, target: Target, name: str) -> Layout:
    gap = smallest_gap(planes.heights)
    own = step_along(target.image, planes.axes[0])
    least = 2 if step else 1  # a grid of one slice would pass for a picture, whose thickness is no matter
    step = step or (own if gap is None or (fits(planes.heights, own) and own < _THICKER * gap) else gap)
    count = max(round(np.ptp(planes.heights) / step) + 1, least)
    for grid in filter(None, (planes.stacked(count, step), planes.grid(count, step))):
        voxels = voxels_at(grid, planes.positions)
        if np.abs(voxels - np.round(voxels)).max() <= TOLERANCE:
            return np.round(voxels).astype(np.intp), placement_of(grid, target, name)
    raise InputError(f"The frames of {name} are unevenly spaced or shifted. Export it again on the grid of its image.")
