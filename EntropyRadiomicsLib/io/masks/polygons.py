"""Filling outlines. A pixel is inside an outline if its centre is."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.volume import Region
from EntropyRadiomicsLib.io.limits import MAX_VOXELS

Outline = NDArray[np.float64]
"""Vertices as (row, column), with pixel centres at whole numbers."""
Filler = Callable[[list[Outline], tuple[int, ...]], NDArray[np.bool_]]
"""Gives the pixels, of a plane of that shape, that its outlines enclose together."""

_NEARLY_NESTED = 0.9  # of an outline's pixels
_THINNEST_WALL = 0.5  # pixels; an outline that runs closer to another than this repeats it


def fill_region(planes: Sequence[tuple[int, list[Outline]]], filler: Filler) -> Region | None:
    """The union of planes, each given as its slice and its outlines. It may reach past any image."""
    vertices = np.concatenate([outline for _, outlines in planes for outline in outlines])
    slices = [index for index, _ in planes]
    low = np.array([min(slices), *np.floor(vertices.min(axis=0))])
    size = np.array([max(slices), *np.ceil(vertices.max(axis=0))]) - low + 1
    if not size.prod() <= MAX_VOXELS:
        raise InputError(f"spans more than the limit of {MAX_VOXELS:,} voxels. Check that it belongs to this image.")
    mask = np.zeros(size.astype(int), bool)
    for index, outlines in planes:
        rounded = [np.round(outline, 6) - low[1:] for outline in outlines]  # round-off must not decide an edge
        mask[index - int(low[0])] |= filler(rounded, mask.shape[1:])
    return Region.from_mask("", mask, tuple(low.astype(int).tolist()))


def nested(outlines: list[Outline], shape: tuple[int, ...]) -> NDArray[np.bool_]:
    """An outline within another is a hole, and one within a hole an island. Those that overlap or repeat are united."""
    if len(outlines) == 1:
        return even_odd(outlines, shape)
    depth, areas = np.zeros(shape, np.int32), np.zeros(shape)  # of the innermost outline around each pixel
    for area, outline in sorted(((_area(one), one) for one in outlines), key=lambda pair: -pair[0]):
        (top, left), (bottom, right) = np.floor(outline.min(axis=0)).astype(int), np.ceil(outline.max(axis=0)) + 1
        box = slice(top, int(bottom)), slice(left, int(right))
        inside = even_odd([outline - (top, left)], depth[box].shape)
        if not inside.any():
            continue
        depths = depth[box][inside]
        around, usual = int(depths.min()), int(np.bincount(depths).argmax())
        perimeter = np.linalg.norm(outline - np.roll(outline, 1, axis=0), axis=1).sum()
        if usual and areas[box][inside][depths == usual].min() - area < _THINNEST_WALL * perimeter:
            own = usual
        elif usual > around and np.mean(depths >= usual) > _NEARLY_NESTED:
            raise InputError(
                "has a contour that lies almost wholly within another but crosses it, so it is not clear whether it is "
                "a hole. Correct the two, or export the segment as a label map."
            )
        else:
            own = around + 1
        new = inside & (depth[box] <= own if own % 2 else depth[box] == own - 1)
        areas[box][new & (depth[box] != own)] = area
        depth[box][new] = own
    return depth % 2 == 1


def _area(outline: Outline) -> float:
    rows, columns = outline.T
    return float(abs(rows @ np.roll(columns, 1) - columns @ np.roll(rows, 1)) / 2)


def through_centres(outlines: list[Outline], shape: tuple[int, ...]) -> NDArray[np.bool_]:
    """For outlines that run through the centres of a region's own edge pixels, around its holes too."""
    corners = [np.round(outline) for outline in outlines]
    mask = even_odd(list({corner.tobytes(): corner for corner in corners}.values()), shape)
    for starts in (corner.astype(int) for corner in corners):
        runs = np.roll(starts, -1, axis=0) - starts
        counts = np.maximum(np.gcd(*runs.T), 1)  # the centres on each edge, less its last
        edges = np.repeat(np.arange(counts.size), counts)
        along = np.arange(edges.size) - (np.cumsum(counts) - counts)[edges]
        mask[tuple((starts[edges] + along[:, None] * (runs // counts[:, None])[edges]).T)] = True
    return mask


def even_odd(outlines: list[Outline], shape: tuple[int, ...]) -> NDArray[np.bool_]:
    """The pixels inside an odd number of outlines, found by counting the edges that cross each one's row to its left.

    A centre exactly on an edge is inside if that edge is at the right or the bottom, as in ImageJ.
    """
    starts = np.concatenate(outlines)
    ends = np.concatenate([np.roll(outline, -1, axis=0) for outline in outlines])
    first = np.floor(np.minimum(starts[:, 0], ends[:, 0])).astype(int) + 1
    counts = np.floor(np.maximum(starts[:, 0], ends[:, 0])).astype(int) + 1 - first
    edges = np.repeat(np.arange(counts.size), counts)
    rows = first[edges] + np.arange(edges.size) - (np.cumsum(counts) - counts)[edges]
    start, run = starts[edges], (ends - starts)[edges]
    crossings = start[:, 1] + (rows - start[:, 0]) * run[:, 1] / run[:, 0]
    toggles = np.zeros((shape[0], shape[1] + 1), np.uint8)
    np.add.at(toggles, (rows, np.floor(crossings + 1e-9).astype(int) + 1), 1)
    return np.logical_xor.accumulate(toggles[:, :-1] & 1, axis=1, dtype=bool)
