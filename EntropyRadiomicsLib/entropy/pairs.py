"""Totals over the pairs of templates in each group, on all cores.

`pixels` is by position and template, and `bounds` says where each group starts. The work is split by its size alone, so
a result does not depend on the number of cores.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from EntropyRadiomicsLib.core.threads import thread_map
from EntropyRadiomicsLib.entropy import kernels
from EntropyRadiomicsLib.entropy.lanes import WIDTH
from EntropyRadiomicsLib.entropy.templates import Floats, Integers, pair_counts
from EntropyRadiomicsLib.entropy.tiles import Tiles, make_tiles

MOST_BINS = 127
SMALLEST_SUM = 2.0**-40
"""A smaller sum of similarities has lost its precision."""

_PAIRS_A_PART = 8_000_000
_MOST_PARTS = 64
_LISTED_AT_ONCE = 1 << 18
_EDGE_SLACK = 2  # codes are rounded, so a distance that is exactly on an edge may come out this much lower


def matches(
    codes: Floats, bounds: Integers, reach: Callable[[Any], tuple[Any, Any]], needed: int, *, positions: bool = False
) -> Integers:
    """By group: the pairs that match at `needed` positions or more and, if asked for, all matching positions.

    The codes are whole numbers. `reach` gives, for an array of them, the first code that each matches and how many.
    """
    tiles = make_tiles(codes, bounds, factor=1)
    lows, spans = (np.ascontiguousarray(side, np.int32) for side in reach(tiles.codes))
    counts = _run(kernels.count_matches, tiles, bounds, (2,), np.int64, lows, spans, needed, not positions)
    return counts if positions else counts[:, :1]


def positions_needed(positions: int, share: float) -> int:
    """The fewest positions that make up at least this share of a template."""
    return next(count for count in range(1, positions + 1) if count / positions >= share)


def histogram(pixels: Floats, bounds: Integers, *, start: float, width: float, bins: int) -> Integers:
    """By group: the pairs in each bin of distances. None may be below `start`; the last bin is open-ended."""
    low, high = pixels.min(), pixels.max()
    shift = math.floor(math.log2(0.99 * kernels.FAR * width / max(high - low, start + bins * width)))
    factor = 2**shift / width
    tiles = make_tiles(pixels, bounds, factor=factor, origin=low)
    origin = round(start * factor) - _EDGE_SLACK
    scratch = np.empty((_parts(bounds), WIDTH, WIDTH), np.int8)
    below = _run(kernels.count_below, tiles, bounds, (bins - 1,), np.int64, origin, shift, scratch)
    return np.diff(below, axis=1, prepend=0, append=pair_counts(np.diff(bounds))[:, None])


def gaussian_sums(pixels: Floats, bounds: Integers, divisor: float) -> Floats:
    """By group: the sum of exp(−d² / divisor)."""
    tiles, factor = _finest_tiles(pixels, bounds, at_least=math.sqrt(kernels.SMALLEST_POWER * divisor))
    rate = math.log2(math.e) / (divisor * factor**2)
    return _run(kernels.sum_gaussians, tiles, bounds, (), np.float64, rate, pair_counts(np.diff(bounds)))


def closest(pixels: Floats, bounds: Integers, *, slack: float = 0.0) -> Integers:
    """The later template of the closest pair, and of every pair whose distance exceeds that by less than `slack`."""
    tiles, factor = _finest_tiles(pixels, bounds, at_least=slack)
    nearest = np.full(pixels.shape[1], kernels.FAR)
    kernels.find_nearest(*tiles, nearest, math.ceil(slack * factor))
    return np.flatnonzero(nearest <= nearest.min() + slack * factor) if slack else nearest.argmin(keepdims=True)


def distances(pixels: Floats, bounds: Integers, templates: Integers | None = None) -> Iterator[tuple[Floats, Integers]]:
    """The distance from each template to each earlier one of its group, in pieces, with the number that each has."""
    templates = np.arange(pixels.shape[1]) if templates is None else templates
    starts = bounds[np.searchsorted(bounds, templates, "right") - 1]
    templates, starts = templates[templates > starts], starts[templates > starts]
    counts = templates - starts
    cuts = np.flatnonzero(np.diff(np.cumsum(counts) // _LISTED_AT_ONCE)) + 1
    for piece in map(slice, [0, *cuts], [*cuts, None]):
        listed = np.zeros(counts[piece].sum())
        kernels.list_distances(pixels, starts[piece], templates[piece], listed)
        yield listed, counts[piece]


def _finest_tiles(pixels: Floats, bounds: Integers, *, at_least: float) -> tuple[Tiles, float]:
    """Tiles whose 30 bits span the pixels' range, or `at_least` if that is more, and the codes to a unit."""
    low = pixels.min()
    factor = 2.0 ** (30 - math.frexp(max(pixels.max() - low, at_least))[1])
    return make_tiles(pixels, bounds, factor=factor, origin=low), factor


def _parts(bounds: Integers) -> int:
    return min(_MOST_PARTS, 1 + int(pair_counts(np.diff(bounds)).sum()) // _PAIRS_A_PART)


def _run(
    kernel: Callable[..., None], tiles: Tiles, bounds: Integers, shape: tuple[int, ...], dtype: type, *arguments: Any
) -> NDArray[Any]:
    parts = _parts(bounds)
    results = np.zeros((parts, len(bounds) - 1, *shape), dtype)
    thread_map(lambda part: kernel(*tiles, part, parts, results[part], *arguments), range(parts))
    return results.sum(axis=0)
