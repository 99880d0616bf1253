"""Tilted and unevenly spaced slices on a rectangular grid in patient space.

Nothing is interpolated, since that would smooth the texture of these scans and not that of the others in a cohort.
A tilted slice moves by whole pixels, and an uneven one fills the space that is nearer to it than to its neighbours.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from EntropyRadiomicsLib.core.arrays import Floats
from EntropyRadiomicsLib.core.volume import Region, Volume
from EntropyRadiomicsLib.io.images.raster import blank
from EntropyRadiomicsLib.io.images.volumes import grid_of, is_sheared, slice_at, uneven_levels
from EntropyRadiomicsLib.io.limits import check_voxels

_EVEN = 0.05  # as a share of the step: how far a slice may be off an even grid
_CLEARLY_COARSER = 1.5


class Slicing(NamedTuple):
    """Even slices in place of uneven ones: the stored slice that fills each, the first one's level, and their step."""

    picks: tuple[int, ...]
    start: float
    step: float


def slicing_for(image: Volume, regions: Sequence[Region]) -> Slicing | None:
    """Even slices that fit the regions, or the whole image if there are none. None if its own are even.

    Where the regions' slices are even among themselves, those are kept. Otherwise the new slices divide the regions'
    extent exactly, and are thin enough for each stored one to appear.
    """
    levels = uneven_levels(image)
    if levels is None:
        return None
    first = min((region.box[0].start for region in regions), default=0)
    stop = max((region.box[0].stop for region in regions), default=levels.size)
    middles = (levels[1:] + levels[:-1]) / 2
    edges = np.concatenate([[2 * levels[0] - middles[0]], middles, [2 * levels[-1] - middles[-1]]])
    own, count = levels[first:stop], stop - first
    step = (own[-1] - own[0]) / max(count - 1, 1)
    # Two slices say little: the gap between two parts of a scan is of any size.
    repeats = np.isclose(np.diff(levels[max(first - 1, 0) : stop + 1]), step, rtol=2 * _EVEN).sum()
    if count > 1 and repeats > 1 and np.abs(own - np.linspace(own[0], own[-1], count)).max() <= _EVEN * step:
        start = own[0]
    else:
        extent = edges[stop] - edges[first]
        count = math.ceil(extent / np.diff(edges[first : stop + 1]).min() - 1e-6)
        step = extent / count
        start = edges[first] + step / 2
    before = int((start - edges[0]) / step) if first else 0
    total = int((edges[-1] - start) / step) + 1 if stop < levels.size else count
    numbers = np.arange(-before, total)
    nearest = np.floor(slice_at(image, start + numbers * step) + 0.5 - 1e-6)
    # A slice of the regions fills nothing beyond their own extent, or they would grow.
    least = np.select([numbers < 0, numbers < count], [0, first], stop)
    most = np.select([numbers < 0, numbers < count], [first - 1, stop - 1], levels.size - 1)
    return Slicing(tuple(np.clip(nearest, least, most).astype(int).tolist()), start - before * step, step)


def rectangular(image: Volume, regions: Sequence[Region], slicing: Slicing | None) -> tuple[Volume, list[Region]]:
    """The image and the regions on one even, rectangular grid; themselves if they are on one."""
    moved = list(regions)
    if slicing:
        image, moved = _evened(image, moved, slicing)
    return _unsheared(image, moved) if is_sheared(image) else (image, moved)


def _evened(image: Volume, regions: list[Region], slicing: Slicing) -> tuple[Volume, list[Region]]:
    picks, to_level = np.array(slicing.picks), np.diag([slicing.step, 1, 1, 1])
    to_level[0, 3] = slicing.start
    check_voxels("The image, in even slices,", (*image.array.shape[:0:-1], picks.size))
    moved = []
    for region in regions:
        first, stop = np.searchsorted(picks, (region.box[0].start, region.box[0].stop)).tolist()
        mask = region.mask[picks[first:stop] - region.box[0].start]
        moved.append(Region(region.name, mask, (slice(first, stop), *region.box[1:])))
    return _on(image.affine @ to_level, image.array[picks], image), moved


def _unsheared(image: Volume, regions: list[Region]) -> tuple[Volume, list[Region]]:
    """Shift each row to its place. No voxel is lost or repeated, so a region keeps its values and its volume."""
    coarsest = int(np.argmax(image.spacing))
    across = coarsest if image.spacing[coarsest] > _CLEARLY_COARSER * image.spacing[0] else 0
    order = [across, *(axis for axis in range(3) if axis != across)]
    # The stored axes are the rectangular ones times a triangular matrix, which QR finds from the columns outwards.
    directions, triangle = np.linalg.qr(image.affine[:3, order[::-1]])
    steps = np.diag(triangle)
    shear = (triangle / steps[:, None])[::-1, ::-1]
    array, corner = _shifted(image.array.transpose(order), (0, 0, 0), shear)
    affine = image.affine
    affine[:3, :3] = (directions * steps)[:, ::-1]
    affine[:3, 3] += affine[:3, :3] @ corner
    moved = []
    for region in regions:
        mask, start = _shifted(region.mask.transpose(order), [region.box[axis].start for axis in order], shear)
        moved.append(Region.from_mask(region.name, mask, tuple((start - corner).tolist())))
    return _on(affine, array, image), [region for region in moved if region]


def _shifted(array: NDArray[Any], start: Sequence[int], shear: Floats) -> tuple[NDArray[Any], NDArray[np.intp]]:
    """A box of stored voxels on the rectangular grid, and its first voxel there. What was not scanned is NaN."""
    depth, height, width = array.shape
    slices, rows = np.ogrid[start[0] : start[0] + depth, start[1] : start[1] + height]
    tops = start[1] + np.round(shear[1, 0] * slices[:, 0]).astype(int)
    lefts = start[2] + np.round(shear[2, 0] * slices + shear[2, 1] * rows).astype(int)
    corner = np.array([start[0], tops.min(), lefts.min()])
    shape = (depth, height + np.ptp(tops), width + np.ptp(lefts))
    check_voxels("The image, on a rectangular grid,", shape[::-1])
    result = np.zeros(shape, bool) if array.dtype == bool else blank(shape, array)
    for plane, stored, top, offsets in zip(result, array, tops - corner[1], lefts - corner[2], strict=True):
        for left in np.unique(offsets):
            (chosen,) = np.nonzero(offsets == left)
            plane[top + chosen, left : left + width] = stored[chosen]
    return result, corner


def _on(affine: Floats, array: NDArray[Any], image: Volume) -> Volume:
    return replace(grid_of(array.shape, affine), array=array, modality=image.modality)
