"""RT structure sets: which slices an ROI's contours stand for. `masks.polygons` fills them."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np
import pydicom

from EntropyRadiomicsLib.core.arrays import Floats
from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.volume import Region, Volume
from EntropyRadiomicsLib.io.dicom.files import parsing
from EntropyRadiomicsLib.io.dicom.masks.references import check_frame_of_reference, contour_points, named_instances
from EntropyRadiomicsLib.io.dicom.planes import fits, smallest_gap, step_along
from EntropyRadiomicsLib.io.formats import damaged
from EntropyRadiomicsLib.io.images.volumes import (
    TOLERANCE,
    Scan,
    Unplaced,
    is_irregular,
    is_sheared,
    stored_levels,
    stored_slices,
    vector,
    voxels_at,
)
from EntropyRadiomicsLib.io.masks.align import ALIGN_ADVICE, placement_of, within
from EntropyRadiomicsLib.io.masks.polygons import Filler, even_odd, fill_region, nested, through_centres
from EntropyRadiomicsLib.io.masks.resampling import outside
from EntropyRadiomicsLib.io.masks.segments import Segment, Target

_ROI_CONTOURS = 0x30060039
_FINER = 4
_FEWEST_STRIPES = 3
_ON_A_CENTRE = 0.1  # voxels
_ONE_PLANE_MM = 0.11
_MOST_SKIPPED = 2  # slices; a reader who draws on every second or third one leaves the rest to be interpolated


@dataclass(frozen=True)
class _Roi:
    """Closed contours in the patient.

    Attributes:
        slices: For each, the image's slice that it names, or None.
        is_foreign: Whether they name only slices of another series.
    """

    name: str
    contours: list[Floats]
    slices: list[int | None]
    is_foreign: bool
    filler: Filler


def contour_segments(path: Path, dataset: pydicom.FileDataset, target: Target) -> list[Segment]:
    if isinstance(target.image, Unplaced):
        raise InputError(f"{path} is placed in the patient, and the image is not. Give the DICOM series as the image.")
    _check_whole(path, dataset)
    drawn: dict[int, list[pydicom.Dataset]] = defaultdict(list)
    for item in dataset.ROIContourSequence:
        drawn[int(item.ReferencedROINumber)].append(item)
    is_rt_utils = dataset.get("ManufacturerModelName") == "rt-utils"

    def draw(name: str, roi: pydicom.Dataset) -> Region | None:
        with parsing(path):
            check_frame_of_reference(roi.get("ReferencedFrameOfReferenceUID"), target)
            items = [one for item in drawn[int(roi.ROINumber)] for one in item.get("ContourSequence") or ()]
            found = _read(name, items, target.image, is_rt_utils=is_rt_utils)
        return _draw(found, target) if found.contours else None

    named = [(str(roi.get("ROIName") or roi.ROINumber), roi) for roi in dataset.StructureSetROISequence]
    return [Segment(name, partial(draw, name, roi)) for name, roi in named]


def _check_whole(path: Path, dataset: pydicom.FileDataset) -> None:
    """pydicom reads a sequence that is cut short as if it ended there."""
    raw = dataset.get_item(_ROI_CONTOURS, keep_deferred=True)
    is_cut = raw is None or (
        isinstance(raw, pydicom.dataelem.RawDataElement) and raw.value_tell + raw.length > path.stat().st_size
    )
    if is_cut and not dataset.file_meta.TransferSyntaxUID.is_deflated:
        raise damaged(path, "its contours are cut short")


def _read(name: str, items: list[pydicom.Dataset], image: Volume, *, is_rt_utils: bool) -> _Roi:
    closed = [(one, contour_points(one)) for one in items if str(one.get("ContourGeometricType")).startswith("CLOSED")]
    if items and not closed:
        raise InputError("has only points or open lines, which enclose nothing. Choose a segment with closed contours.")
    filler = even_odd if any(one.ContourGeometricType == "CLOSEDPLANAR_XOR" for one, _ in closed) else nested
    closed = [(one, points) for one, points in closed if len(points) > (0 if is_rt_utils else 2)]
    contours = [points for _, points in closed]
    named = [named_instances(one.get("ContourImageSequence") or ())[:1] for one, _ in closed]
    known = image.instances if isinstance(image, Scan) else {}
    slices = [known.get(own[0]) if own else None for own in named]
    if isinstance(image, Scan) and is_irregular(image) and (is_rt_utils or not is_sheared(image)):
        contours = _off_an_even_stack(contours, slices, image)
    if is_rt_utils and contours:
        voxels = voxels_at(image, np.concatenate(contours))
        filler = through_centres if np.abs(voxels - np.round(voxels)).max() < _ON_A_CENTRE else filler
    return _Roi(name, contours, slices, bool(known) and all(named) and all(at is None for at in slices), filler)


def _off_an_even_stack(contours: list[Floats], slices: list[int | None], image: Scan) -> list[Floats]:
    """Move contours to the slices that they name, if their program took the series for an even, square stack.

    rt-utils always does. With a tilt alone, the contours' planes do not show whether another program did.
    """
    stored, levels = stored_slices(image), stored_levels(image)
    normal = np.cross(image.axes[2], image.axes[1])
    if not contours or None in slices:
        return contours
    numbers = np.searchsorted(stored, np.array(slices))
    for gap in (levels[-1] / (levels.size - 1), levels[1]):  # the mean distance, or the first two slices'
        spacing = (image.spacing[0] * float(normal @ image.axes[0]) * gap, *image.spacing[1:])
        square = Volume(image.array, spacing, image.origin, (vector(normal), *image.axes[1:]))
        voxels = [voxels_at(square, points) for points in contours]
        if all(np.abs(own[:, 0] - number).max() < _ON_A_CENTRE for own, number in zip(voxels, numbers, strict=True)):
            for own, number in zip(voxels, numbers, strict=True):
                own[:, 0] = levels[number]
            return [own @ image.affine[:3, :3].T + image.origin for own in voxels]
    return contours


def _draw(roi: _Roi, target: Target) -> Region | None:
    image = target.image
    contours = [voxels_at(image, points) for points in roi.contours]
    for axis in range(3):
        if (slices := _slices(contours, roi.slices, axis)) is not None:
            region = _filled(contours, slices, axis, image, roi.filler)
            if not _is_of_coarser_slices(region, slices, axis, roi):
                _warn_of_gaps(region, axis, roi.name, target)
                return within(region, image.array.shape)
    everything = np.concatenate(contours)
    if (everything.max(axis=0) < -0.5).any() or (everything.min(axis=0) > np.array(image.array.shape) - 0.5).any():
        raise InputError(outside(image.array.shape, wholly=True))
    if not target.align:
        raise InputError(
            f"was drawn on another grid: its contours miss or skip the slices of the image. {ALIGN_ADVICE}"
        )
    grid = _own_grid(roi.contours, image)
    contours = [voxels_at(grid, points) for points in roi.contours]
    filler = nested if roi.filler is through_centres else roi.filler
    region = _filled(contours, [round(points[0, 0]) for points in contours], 0, grid, filler)
    return placement_of(grid, target, "")(region)


def _slices(contours: list[Floats], named: list[int | None], axis: int) -> list[int] | None:
    """The slice along this axis that each contour lies on, or lies within and names. None if one has none."""
    slices = []
    for points, at in zip(contours, named, strict=True):
        nearest = round(points[0, axis])
        if np.abs(points[:, axis] - nearest).max() <= TOLERANCE:
            slices.append(nearest)
        elif axis == 0 and at is not None and np.abs(points[:, 0] - at).max() <= 0.501:
            slices.append(at)
        else:
            return None
    return slices


def _filled(contours: list[Floats], slices: list[int], axis: int, grid: Volume, filler: Filler) -> Region:
    """Contours on different planes within one slice are filled apart, so that neither is a hole in the other."""
    order = [axis, *(other for other in range(3) if other != axis)]
    heights = np.array([points[:, axis].mean() for points in contours]) * grid.spacing[axis]
    planes: list[tuple[int, list[Floats]]] = []
    below = -np.inf
    for at in np.argsort(heights, kind="stable"):
        if heights[at] - below > _ONE_PLANE_MM or planes[-1][0] != slices[at]:
            planes.append((slices[at], []))
        planes[-1][1].append(contours[at][:, order[1:]])
        below = heights[at]
    region = fill_region(planes, filler)
    if region is None:
        raise InputError("is too small to cover the centre of any voxel. Draw it larger, or leave it out.")
    z, y, x = (region.box[at] for at in np.argsort(order))
    return Region("", np.ascontiguousarray(region.mask.transpose(np.argsort(order))), (z, y, x))


def _skips(region: Region, axis: int) -> list[tuple[int, bool]]:
    """For each run of empty slices within the region: its length, and whether the slices around it overlap."""
    planes = np.moveaxis(region.mask, axis, 0)
    (filled,) = np.nonzero(planes.any(axis=(1, 2)))
    pairs = pairwise(filled.tolist())
    return [(high - low - 1, bool((planes[low] & planes[high]).any())) for low, high in pairs if high > low + 1]


def _is_of_coarser_slices(region: Region, slices: list[int], axis: int, roi: _Roi) -> bool:
    """Whether contours on no two adjacent slices are one lesion in thicker slices, and not separate foci."""
    if (np.diff(np.unique(slices)) == 1).any():
        return False
    skips = [length for length, overlaps in _skips(region, axis) if overlaps]
    if roi.is_foreign:
        return bool(skips)
    if all(at is not None for at in roi.slices) and len(skips) < _FEWEST_STRIPES:
        skips = [length for length in skips if length <= _MOST_SKIPPED]
    return len(skips) > 1


def _warn_of_gaps(region: Region, axis: int, name: str, target: Target) -> None:
    if count := sum(length for length, overlaps in _skips(region, axis) if overlaps):
        target.warnings.append(
            f"the segment {name} has no contour on {count} of the slices between its contours, and is measured "
            "without them. If they belong to it, interpolate its contours and export it again"
        )


def _own_grid(contours: list[Floats], image: Volume) -> Volume:
    """A fine grid whose slices are the planes of the contours."""
    largest = max(contours, key=lambda points: np.ptp(points, axis=0).sum())
    across, down, normal = np.linalg.svd(largest - largest.mean(axis=0), full_matrices=len(largest) < 3)[2]
    heights = np.array([points.mean(axis=0) @ normal for points in contours])
    step = smallest_gap(heights) or step_along(image, normal)
    if not fits(heights, step) or max(np.ptp(points @ normal) for points in contours) > TOLERANCE * step:
        raise InputError("has contours that are not on evenly spaced, parallel planes. Export it as a label map.")
    fine = min(image.spacing) / _FINER
    axes = (vector(normal), vector(down), vector(across))
    return Volume(np.broadcast_to(False, (2, 2, 2)), (step, fine, fine), vector(largest.mean(axis=0)), axes)
