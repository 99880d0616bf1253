"""Totals over the pairs of templates in each group, on all cores.

`pixels` is by position and template, and `bounds` says where each group starts. The work is split by its size alone, so
a result does not depend on the number of cores. The totals that may be estimated also take `abreast`'s pixels.
"""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from EntropyRadiomicsLib.core.arrays import Array, Floats, Integers
from EntropyRadiomicsLib.core.lanes import WIDTH
from EntropyRadiomicsLib.core.threads import thread_map
from EntropyRadiomicsLib.entropy._pairs import abreast, kernels
from EntropyRadiomicsLib.entropy._pairs.tiles import FAR, Tiles, aligned, alike_together, make_tiles
from EntropyRadiomicsLib.entropy.templates import Pixels, pair_counts

MOST_BINS = 256

_PAIRS_A_PART = 8_000_000
_MOST_PARTS = 64
_LISTED_AT_ONCE = 1 << 18
_LEAST_VARIANCE = 0.5  # as a share of the Gaussian's divisor; with less, hardly a pair is far enough to skip
_EDGE_SLACK = 2  # codes are rounded, so a distance that is exactly on an edge may come out this much lower


def matches(codes: Pixels, bounds: Integers, table: Array, needed: int) -> Integers:
    """Count by group the pairs that match at `needed` positions or more.

    The table's row for a code has the first code that it matches, and how many. Matching must be mutual.
    """
    largest = max(len(table) - 1, int(table.max()), len(codes) + 1)
    dtype = next(dtype for dtype, far in FAR.items() if largest <= far)
    tiles = make_tiles(codes, bounds, dtype)
    return _run(kernels.count_matches, tiles, bounds, (2,), np.int64, table.astype(dtype), 0, needed, True)[:, 0]


def matches_within(codes: Pixels, bounds: Integers, steps: int, needed: int, *, positions: bool = False) -> Integers:
    """Count by group the pairs that match at `needed` positions or more and, if asked for, all matching positions.

    The codes are whole, and match if they differ by at most `steps`.
    """
    if codes.ndim > 2:
        counts = abreast.matches_within(codes, bounds, steps, needed)
    else:
        short = max(codes.max(), -codes.min()) + steps < FAR[np.int16] // 2 and len(codes) * WIDTH < FAR[np.int16]
        tiles = make_tiles(codes, bounds, np.int16 if short else np.int32)
        counts = _run(kernels.count_matches, tiles, bounds, (2,), np.int64, None, steps, needed, not positions)
    return counts if positions else counts[:, :1]


def positions_needed(positions: int, share: float) -> int:
    """The fewest positions that make up at least this share of a template."""
    return next(count for count in range(1, positions + 1) if count / positions >= share)


def histogram(pixels: Pixels, bounds: Integers, *, start: float, width: float, bins: int) -> Integers:
    """Count by group the pairs in each bin of distances. None may be below `start`; the last bin is open-ended."""
    edges = np.arange(1, bins)
    whole_edges = np.ceil(np.round(start + edges * width, 9))
    if pixels.ndim > 2:
        return np.diff(abreast.pairs_below(pixels, bounds, whole_edges), prepend=0, append=pair_counts(bounds)[:, None])
    low = float(pixels.min())
    span = max(pixels.max() - low, start + bins * width)
    whole = pixels.dtype.kind == "i" and round(float(bins * width), 9).is_integer()
    if whole and round(span) <= FAR[np.uint8]:
        tiles, origin, shift = make_tiles(pixels, bounds, np.uint8, origin=low), 0, 0
        edges = whole_edges
    else:
        for dtype in (np.int16, np.int32):
            shift = math.floor(math.log2(0.99 * FAR[dtype] * width / span))
            factor = 2**shift / width
            unrounded = whole and shift >= 0 and factor.is_integer()
            # Between whole ends, a whole distance is on an edge or at least 1 / bins from it.
            if unrounded or (whole and factor >= 2 * _EDGE_SLACK * bins):
                break
        tiles = make_tiles(pixels, bounds, dtype, factor=factor, origin=low)
        origin = round(start * factor) - (0 if unrounded else _EDGE_SLACK)
    bin_of, tops = np.searchsorted(edges, np.arange(256), "right"), edges.astype(np.uint8)
    scratch = aligned((_parts(bounds), WIDTH, WIDTH), np.uint8)
    counts = _run(kernels.count_bins, tiles, bounds, (bins,), np.int64, origin, shift, bin_of, tops, scratch)
    counts[:, -1] = pair_counts(bounds) - counts[:, :-1].sum(axis=1)
    return counts


def gaussian_sums(pixels: Pixels, bounds: Integers, divisor: float, *, sort: bool = False) -> Floats:
    """Sum by group exp(−d² / divisor) over centred templates. Distances have about 30 bits of their range.

    Args:
        sort: Merge equal templates, and put like ones together so that far pairs can be skipped, where that pays.
    """
    if pixels.ndim > 2:
        return abreast.gaussian_sums(pixels, bounds, math.log2(math.e) / divisor)
    low, reach = float(pixels.min()), math.sqrt(kernels.SMALLEST_POWER * divisor)
    short = pixels.dtype.kind == "i" and divisor >= 1 and max(pixels.max() - low, reach) < FAR[np.int16]
    if short and sort and len(pixels) == 4 and len(bounds) == 2:
        return _merged_gaussian_sum(pixels, divisor)
    sort = sort and pixels[0].var() > _LEAST_VARIANCE * divisor
    if short:
        return _gaussian_sums(make_tiles(pixels, bounds, np.int16, origin=low, sort=sort), bounds, divisor, skip=sort)
    # Four numbers that add up to 0 are ±p ± q ± s, so the largest in size is |p| + |q| + |s|: a position less.
    if summed := len(pixels) == 4:
        pixels = (pixels[0] + pixels[1:]) / 2
        reach = max(reach, 2 * np.ptp(pixels))
    tiles, factor = _finest_tiles(pixels, bounds, at_least=reach, sort=sort)
    return _gaussian_sums(tiles, bounds, divisor * factor**2, skip=sort, summed=summed)


def closest(pixels: Pixels, bounds: Integers, *, slack: float = 0.0) -> Integers:
    """The later template of the closest pair, and of each pair whose d² exceeds that pair's by less than slack²."""
    tiles, factor = _finest_tiles(pixels, bounds, at_least=slack)
    nearest = np.full(pixels.shape[1], FAR[np.int32])
    kernels.find_nearest(tiles, nearest, math.ceil(slack * factor) + _EDGE_SLACK if slack else 0)
    if not slack:
        return nearest.argmin(keepdims=True)
    return np.flatnonzero(nearest < math.hypot(nearest.min(), slack * factor) + _EDGE_SLACK)


def distances(pixels: Pixels, bounds: Integers, templates: Integers | None = None) -> Iterator[tuple[Floats, Integers]]:
    """The distance from each template to each earlier one of its group, in pieces, with the number that each has."""
    pixels = np.ascontiguousarray(pixels, float)
    templates = np.arange(pixels.shape[1]) if templates is None else templates
    starts = bounds[np.searchsorted(bounds, templates, "right") - 1]
    templates, starts = templates[templates > starts], starts[templates > starts]
    counts = templates - starts
    cuts = np.flatnonzero(np.diff(np.cumsum(counts) // _LISTED_AT_ONCE)) + 1
    for piece in map(slice, [0, *cuts], [*cuts, None]):
        listed = np.zeros(counts[piece].sum())
        kernels.list_distances(pixels, starts[piece], templates[piece], listed)
        yield listed, counts[piece]


def _finest_tiles(pixels: Pixels, bounds: Integers, *, at_least: float, sort: bool = False) -> tuple[Tiles, float]:
    """Tiles whose 30 bits span the pixels' range, or `at_least` if that is more, and the codes to a unit."""
    low = float(pixels.min())
    factor = 2.0 ** (30 - math.frexp(max(pixels.max() - low, at_least))[1])
    return make_tiles(pixels, bounds, np.int32, factor=factor, origin=low, sort=sort), factor


def _merged_gaussian_sum(pixels: Pixels, divisor: float) -> Floats:
    """Sum as `gaussian_sums` does, but take each distinct template once, with a weight.

    Among four pixels of few grey levels, most recur.
    """
    packed = (pixels - pixels.min()).T.astype(np.int16, order="C").view(np.int64)
    distinct, copies = np.unique(packed, return_counts=True)
    pixels, bounds = distinct.view(np.int16).reshape(-1, 4).T.astype(np.int32, order="C"), np.array([0, len(copies)])
    order = alike_together(pixels, bounds)
    weights = np.concatenate((copies[order], np.zeros(WIDTH)), dtype=np.float32)
    tiles = make_tiles(pixels.take(order, axis=1), bounds, np.int16)
    return _gaussian_sums(tiles, bounds, divisor, weights, skip=True) + copies @ (copies - 1) / 2


def _gaussian_sums(
    tiles: Tiles, bounds: Integers, divisor: float, weights: Array | None = None, *, skip: bool, summed: bool = False
) -> Floats:
    rate = math.log2(math.e) / divisor
    scratch = aligned((_parts(bounds), 16 * WIDTH), np.float32)  # a page each, or threads would share cache lines
    return _run(
        kernels.sum_gaussians, tiles, bounds, (), np.float64, rate, bool(skip), weights, summed or None, scratch
    )


def _parts(bounds: Integers) -> int:
    return min(_MOST_PARTS, 1 + int(pair_counts(bounds).sum()) // _PAIRS_A_PART)


def _run(
    kernel: Callable[..., None], tiles: Tiles, bounds: Integers, shape: tuple[int, ...], dtype: type, *arguments: Any
) -> Array:
    parts = _parts(bounds)
    results: Array = np.zeros((parts, len(bounds) - 1, *shape), dtype)
    thread_map(lambda part: kernel(tiles, part, parts, results[part], *arguments), range(parts))
    return results.sum(axis=0)
