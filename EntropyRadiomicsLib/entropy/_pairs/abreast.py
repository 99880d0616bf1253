"""Totals over the pairs in many small groups, with a group in each lane.

An estimate compares templates within groups of about 64. In tiles, half of the lanes would hold no pair, and packing
would cost as much as comparing. Here `pixels` are whole, and by position, block of 64 groups, template and group.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from EntropyRadiomicsLib.core.arrays import Array, Floats, Integers
from EntropyRadiomicsLib.core.jit import kernel, leaf
from EntropyRadiomicsLib.core.lanes import (
    WIDTH,
    Lanes,
    apart,
    convert,
    larger,
    load,
    smaller,
    store,
    within,
    zeros,
)
from EntropyRadiomicsLib.entropy._pairs.kernels import SMALLEST_POWER, advance
from EntropyRadiomicsLib.entropy._pairs.tiles import FAR, aligned
from EntropyRadiomicsLib.entropy.templates import Pixels, pair_counts

Positions = tuple[int, ...]
"""A tuple's length is part of its type, so a loop over the positions is unrolled."""

_MOST_PIXELS = 4096  # in a group, so that a block stays in the cache and a template's counts fit in 16 bits


def suits(bounds: Integers, positions: int) -> bool:
    """Whether the groups are small, and so many and so alike in size that half of the lanes would hold a pair."""
    longest = _sizes(bounds).max(axis=1).astype(np.int64)
    filled = WIDTH * (longest @ longest) <= 4 * pair_counts(bounds).sum()
    return bool(filled and longest.max() * positions <= _MOST_PIXELS)


def gather(array: Array, anchors: Integers, offsets: Integers, bounds: Integers) -> Pixels:
    """The pixels of the templates at the anchors that the bounds cover. Spare places repeat other templates."""
    sizes = _sizes(bounds)
    rows = max(sizes.max(), 1)  # every group may be empty, as in the slices of a lesion's thin tail
    pixels = aligned((offsets.size, len(sizes), rows, WIDTH), array.dtype.type)
    places = np.empty(pixels.shape[2:], anchors.dtype)
    _gather(array.ravel(), anchors, offsets.ravel(), bounds, places, pixels)
    return pixels


def matches_within(pixels: Pixels, bounds: Integers, steps: int, needed: int) -> Integers:
    """Count by group the pairs that differ by at most `steps` at `needed` positions or more, and all such positions."""
    return _run(_count_matches, _codes(pixels, 2 * steps + 1), bounds, 2, np.int32, steps, needed).astype(np.int64)


def pairs_below(pixels: Pixels, bounds: Integers, edges: Floats) -> Integers:
    """Count by group and edge the pairs whose distance is less. The edges are whole and rising."""
    codes = _codes(pixels, edges[-1])
    room = aligned((pixels.shape[2], WIDTH), codes.dtype.type)
    return _run(_count_below, codes, bounds, len(edges), np.int32, edges.astype(np.int64), room).astype(np.int64)


def gaussian_sums(pixels: Pixels, bounds: Integers, rate: float) -> Floats:
    """Sum by group 2^(−rate × d²)."""
    ceiling = int(math.sqrt(SMALLEST_POWER / rate) + 1)
    return _run(_sum_gaussians, _codes(pixels, ceiling), bounds, 1, np.float64, rate, ceiling)[:, 0]


def _sizes(bounds: Integers) -> Array:
    """The number of templates, by block and group."""
    sizes = np.zeros((math.ceil((len(bounds) - 1) / WIDTH), WIDTH), np.int32)
    sizes.ravel()[: len(bounds) - 1] = bounds[1:] - bounds[:-1]
    return sizes


def _codes(pixels: Pixels, reach: float) -> Array:
    """The pixels in 16 bits, if those hold any distance plus the reach. Wrapping round leaves differences alone."""
    codes = aligned(
        pixels.shape, np.int16 if int(pixels.max()) - int(pixels.min()) + reach < FAR[np.int16] else np.int32
    )
    np.copyto(codes, pixels, "unsafe")
    return codes


def _run(count: Callable[..., None], codes: Array, bounds: Integers, columns: int, dtype: type, *given: Any) -> Array:
    sizes = _sizes(bounds)
    out: Array = np.zeros((columns, len(sizes), WIDTH), dtype)
    count(codes, tuple(range(len(codes))), sizes, sizes.max(axis=1), out, *given)
    return out.reshape(columns, -1).T[: len(bounds) - 1]


@leaf
def _gather(flat: Array, anchors: Array, offsets: Integers, bounds: Integers, places: Array, pixels: Pixels) -> None:
    last = len(anchors) - 1
    for block in range(pixels.shape[1]):
        for lane in range(WIDTH):
            start = bounds[min(block * WIDTH + lane, len(bounds) - 1)]
            for row in range(len(places)):
                places[row, lane] = anchors[np.uint64(min(start + row, last))]
        for k in range(len(offsets)):
            source, target = flat[offsets[k] :], pixels[k, block]
            for row in range(len(places)):
                for lane in range(WIDTH):
                    target[row, lane] = source[np.uint64(places[row, lane])]


@kernel(inline="always")
def _distances(codes: Array, positions: Positions, block: int, row: int, other: int) -> Lanes:
    distance = apart(load(codes, (0, block, row, 0)), load(codes, (0, block, other, 0)))
    for k in range(1, len(positions)):
        distance = larger(distance, apart(load(codes, (k, block, row, 0)), load(codes, (k, block, other, 0))))
    return distance


@kernel(inline="always")
def _add(found: Lanes, sizes: Array, block: int, row: int, out: Array, column: int) -> None:
    """Add what a row found to the totals of the groups that have such a row."""
    kept = convert(found, out.dtype) * convert(within(zeros(np.int32) + row, load(sizes, (block, 0))), out.dtype)
    store(load(out, (column, block, 0)) + kept, out, (column, block, 0))


@leaf
def _count_matches(
    codes: Array, positions: Positions, sizes: Array, longest: Array, out: Array, steps: int, needed: int
) -> None:
    for block in range(len(sizes)):
        for row in range(1, longest[block]):
            misses, found = zeros(codes.dtype), zeros(codes.dtype)
            for other in range(row):
                hits = zeros(codes.dtype)
                for k in range(len(positions)):
                    above = load(codes, (k, block, row, 0)) + steps - load(codes, (k, block, other, 0))
                    hits = hits + convert(within(above, 2 * steps + 1), codes.dtype)
                misses, found = misses + convert(hits < needed, codes.dtype), found + hits
            _add(zeros(codes.dtype) + row - misses, sizes, block, row, out, 0)
            _add(found, sizes, block, row, out, 1)


@leaf
def _count_below(
    codes: Array, positions: Positions, sizes: Array, longest: Array, out: Array, edges: Integers, room: Array
) -> None:
    for block in range(len(sizes)):
        for row in range(1, longest[block]):
            for other in range(row):
                store(_distances(codes, positions, block, row, other), room, (other, 0))
            for edge in range(len(edges)):
                below = zeros(codes.dtype)
                for other in range(row):
                    below = below + convert(load(room, (other, 0)) < edges[edge], codes.dtype)
                _add(below, sizes, block, row, out, edge)


@leaf
def _sum_gaussians(
    codes: Array, positions: Positions, sizes: Array, longest: Array, out: Array, rate: float, ceiling: int
) -> None:
    falling = np.float32(-rate)
    for block in range(len(sizes)):
        for row in range(1, longest[block]):
            similarity = x = whole = zeros(np.float32)
            near = zeros(np.float32) + ceiling
            for other in range(row):
                similarity, x, whole = advance(similarity, x, whole, near, falling)
                near = convert(smaller(_distances(codes, positions, block, row, other), ceiling), np.float32)
            for _ in range(2):
                similarity, x, whole = advance(similarity, x, whole, near, falling)
            _add(similarity, sizes, block, row, out, 0)
