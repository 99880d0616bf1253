"""RT structure sets. A voxel is inside if its centre is inside an odd number of its slice's contours."""

from __future__ import annotations

from collections import defaultdict
from functools import partial
from pathlib import Path

import numpy as np
import pydicom
from numpy.typing import NDArray

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.volume import Region, Volume
from EntropyRadiomicsLib.io.dicom.files import parsing
from EntropyRadiomicsLib.io.dicom.planes import fits, smallest_gap, step_along, vector
from EntropyRadiomicsLib.io.formats import damaged
from EntropyRadiomicsLib.io.masks.align import ALIGN_ADVICE, TOLERANCE, Placement, outside
from EntropyRadiomicsLib.io.masks.polygons import fill_region
from EntropyRadiomicsLib.io.masks.segments import Segment

Points = NDArray[np.float64]

_CONTOUR_DATA, _ROI_CONTOURS = 0x30060050, 0x30060039
_FINER = 4


def contour_segments(path: Path, dataset: pydicom.FileDataset, image: Volume, *, align: bool) -> list[Segment]:
    _check_whole(path, dataset)
    drawn: dict[int, list[pydicom.Dataset]] = defaultdict(list)
    for item in dataset.ROIContourSequence:
        drawn[int(item.ReferencedROINumber)].append(item)
    return [
        Segment(str(roi.get("ROIName") or roi.ROINumber), partial(_draw, path, drawn[int(roi.ROINumber)], image, align))
        for roi in dataset.StructureSetROISequence
    ]


def contour_points(dataset: pydicom.FileDataset) -> Points:
    """The points of every structure."""
    drawn = (contour for item in dataset.ROIContourSequence for contour in item.get("ContourSequence") or ())
    return np.concatenate([np.empty((0, 3)), *map(_points, drawn)])


def _check_whole(path: Path, dataset: pydicom.FileDataset) -> None:
    """pydicom reads a sequence that is cut short as if it ended there."""
    raw = dataset.get_item(_ROI_CONTOURS, keep_deferred=True)
    is_cut = raw is None or (
        isinstance(raw, pydicom.dataelem.RawDataElement) and raw.value_tell + raw.length > path.stat().st_size
    )
    if is_cut and not dataset.file_meta.TransferSyntaxUID.is_deflated:
        raise damaged(path, "its contours are cut short")


def _draw(path: Path, items: list[pydicom.Dataset], image: Volume, align: bool) -> Region | None:
    with parsing(path):
        drawn = [contour for item in items for contour in item.get("ContourSequence") or ()]
        closed = [_points(one) for one in drawn if str(one.ContourGeometricType).startswith("CLOSED")]
    if drawn and not closed:
        raise InputError("has only points or open lines, which enclose nothing. Choose a segment with closed contours.")
    contours = [points for points in closed if len(points) > 2]
    if not contours:
        return None
    indices = _in_voxels(contours, image)
    axis = _slice_axis(indices)
    if axis is not None:
        return _filled(indices, axis, image, image, align=False)
    everything = np.concatenate(indices)
    if (everything.max(axis=0) < -0.5).any() or (everything.min(axis=0) > np.array(image.array.shape) - 0.5).any():
        raise InputError(outside(image.array.shape, wholly=True))
    if not align:
        raise InputError(
            f"was drawn on another grid: its contours miss or skip the slices of the image. {ALIGN_ADVICE}"
        )
    grid = _own_grid(contours, image)
    return _filled(_in_voxels(contours, grid), 0, grid, image, align=True)


def _points(contour: pydicom.Dataset) -> Points:
    """Parsed from the bytes, which is many times faster than through pydicom's object for each number."""
    value = contour.get_item(_CONTOUR_DATA).value or ()
    points = np.array(value.strip(b"\0 ").split(b"\\") if isinstance(value, bytes) else value, float).reshape(-1, 3)
    if not np.isfinite(points).all():
        raise ValueError("a contour's point is not a number")
    return points


def _in_voxels(contours: list[Points], grid: Volume) -> list[Points]:
    inverse = np.linalg.inv(grid.affine)
    return [points @ inverse[:3, :3].T + inverse[:3, 3] for points in contours]


def _slice_axis(contours: list[Points]) -> int | None:
    """The axis on whose slices the contours lie, unless they skip every other one, as those of a coarser scan do."""
    for axis in range(3):
        slices = [round(points[0, axis]) for points in contours]
        if all(np.abs(points[:, axis] - at).max() <= TOLERANCE for points, at in zip(contours, slices, strict=True)):
            gaps = np.diff(np.unique(slices))
            return None if gaps.size > 1 and gaps.min() > 1 else axis
    return None


def _filled(contours: list[Points], axis: int, grid: Volume, image: Volume, *, align: bool) -> Region | None:
    order = [axis, *(other for other in range(3) if other != axis)]
    outlines = [(round(points[0, axis]), points[:, order[1:]]) for points in contours]
    region = fill_region(outlines)
    if region is None:
        raise InputError("is too small to cover the centre of any voxel. Draw it larger, or leave it out.")
    z, y, x = (region.box[at] for at in np.argsort(order))
    turned = Region("", np.ascontiguousarray(region.mask.transpose(np.argsort(order))), (z, y, x))
    return Placement(grid, image, "", align=align).place(turned)


def _own_grid(contours: list[Points], image: Volume) -> Volume:
    """A fine grid whose slices are the planes of the contours."""
    largest = max(contours, key=lambda points: np.ptp(points, axis=0).sum())
    across, down, normal = np.linalg.svd(largest - largest.mean(axis=0), full_matrices=False)[2]
    heights = np.array([points.mean(axis=0) @ normal for points in contours])
    step = smallest_gap(heights) or step_along(image, normal)
    if not fits(heights, step) or max(np.ptp(points @ normal) for points in contours) > TOLERANCE * step:
        raise InputError("has contours that are not on evenly spaced, parallel planes. Export it as a label map.")
    fine = min(image.spacing) / _FINER
    axes = (vector(normal), vector(down), vector(across))
    return Volume(np.broadcast_to(False, (2, 2, 2)), (step, fine, fine), vector(largest.mean(axis=0)), axes)
