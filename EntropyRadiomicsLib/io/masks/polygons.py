"""Filling outlines, by the even-odd rule at pixel centres."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.volume import Region
from EntropyRadiomicsLib.io.limits import MAX_VOXELS

Outline = NDArray[np.float64]
"""Vertices as (row, column), with pixel centres at whole numbers."""


def fill_region(outlines: Sequence[tuple[int, Outline]]) -> Region | None:
    """The region inside outlines, each given with its slice. It may reach past any image."""
    by_slice = defaultdict(list)
    for index, outline in outlines:
        by_slice[index].append(np.round(outline, 6))  # so that round-off does not decide a centre on an edge
    vertices = np.concatenate([outline for _, outline in outlines])
    low = np.array([min(by_slice), *np.floor(vertices.min(axis=0))])
    size = np.array([max(by_slice), *np.ceil(vertices.max(axis=0))]) - low + 1
    if not size.prod() <= MAX_VOXELS:
        raise InputError(f"spans more than the limit of {MAX_VOXELS:,} voxels. Check that it belongs to this image.")
    mask = np.zeros(size.astype(int), bool)
    for index, group in by_slice.items():
        mask[index - int(low[0])] = _fill([outline - low[1:] for outline in group], mask.shape[1:])
    return Region.from_mask("", mask, tuple(low.astype(int).tolist()))


def _fill(outlines: list[Outline], shape: tuple[int, ...]) -> NDArray[np.bool_]:
    """Mark where each edge crosses each row, then count the crossings to the left of each pixel.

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
