"""The loops over pairs of templates. The distance of a pair is its largest difference at any position.

Each kernel takes the tiles `part`, `part + parts` and so on, and compares each template in them with all earlier
templates of its group, a tile at a time. Most skip a template that is too far from a tile's box to matter.
"""

import math
from typing import Any

import numpy as np

from EntropyRadiomicsLib.core.jit import inner, kernel, leaf
from EntropyRadiomicsLib.core.lanes import (
    WIDTH,
    Lanes,
    apart,
    bit_count,
    bits,
    convert,
    fused,
    greatest,
    larger,
    least,
    load,
    lowest_bit,
    reinterpret,
    smaller,
    spread,
    store,
    total,
    within,
    zeros,
)
from EntropyRadiomicsLib.entropy._pairs.tiles import Tiles

SMALLEST_POWER = 100
"""Similarities are never taken below 2 to the minus this."""

_NEGLIGIBLE = 2.0**-21
_ROUNDER = 1.5 * 2**23 + 127  # in a float32 sum, leaves the other term's nearest integer as a biased exponent


@kernel(inline="always")
def _distances(codes: Any, positions: int, ramp: Any, tile: int, row: int, other: int, summed: bool) -> Lanes:
    """Measure from one template to each earlier template of another tile; FAR in the other lanes.

    If `summed`, the sum of the differences takes the place of the largest.
    """
    distance = apart(load(codes, (other, 0, 0)), spread(codes, (tile, 0, row)))
    for k in range(1, positions):
        difference = apart(load(codes, (other, k, 0)), spread(codes, (tile, k, row)))
        distance = distance + difference if summed else larger(distance, difference)
    return larger(distance, load(ramp, (WIDTH - row,))) if other == tile else distance


@kernel(inline="always")
def _excess(codes: Any, positions: int, tile: int, row: int, other: int) -> Lanes:
    """`_distances` to a tile whose box is below this one's at every position, so that no difference is negative."""
    distance = spread(codes, (tile, 0, row)) - load(codes, (other, 0, 0))
    for k in range(1, positions):
        distance = larger(distance, spread(codes, (tile, k, row)) - load(codes, (other, k, 0)))
    return distance


@kernel(inline="always")
def _gaps(codes: Any, positions: int, boxes: Any, ramp: Any, tile: int, count: int, other: int) -> Lanes:
    """Measure from each template of a tile to the nearest point of another tile's box; FAR in the spare lanes."""
    gap = load(ramp, (WIDTH - count,))
    for k in range(positions):
        code = load(codes, (tile, k, 0))
        gap = larger(gap, larger(spread(boxes, (other, k, 0)) - code, code - spread(boxes, (other, k, 1))))
    return gap


@kernel(inline="always")
def advance(found: Lanes, x: Lanes, whole: Lanes, near: Lanes, falling: float) -> tuple[Lanes, Lanes, Lanes]:
    """Take two terms of a sum of 2^(falling × near²) a stage further. Gives the next `found`, `x` and `whole`.

    The earlier term is whole × 2^x, and is added, to within 3e-7, by a polynomial that is exact at 0. The later is
    split into that form. As neither waits for the other, nor for the next distances, the processor stays busy.
    """
    power = fused(fused(zeros(np.float32) + 1.32764720e-3, x, 9.67554133e-3), x, 5.55071327e-2)
    power = fused(fused(fused(power, x, 2.40221197e-1), x, 6.93146967e-1), x, 1.0)
    found, scaled = fused(power, whole, found), near * falling
    rounded = fused(scaled, near, _ROUNDER)
    x = fused(scaled, near, zeros(np.float32) + _ROUNDER - rounded)
    return found, x, reinterpret(reinterpret(rounded, np.int32) << 23, np.float32)


@inner
def _is_wider(boxes: Any, tile: int, other: int) -> bool:
    """Whether the sides of a tile's box add up to more than another's."""
    excess = 0
    for k in range(boxes.shape[1]):
        excess += (boxes[tile, k, 1] - boxes[tile, k, 0]) - (boxes[other, k, 1] - boxes[other, k, 0])
    return excess > 0


@inner
def _matched(table: Any, steps: int, array: Any, index: tuple[int, int, int]) -> tuple[Lanes, Lanes]:
    """The first code that one code matches, and how many it matches, in every lane."""
    if table is None:
        return spread(array, index) - steps, zeros(array.dtype) + (2 * steps + 1)
    return spread(table, (array[index], 0)), spread(table, (array[index], 1))


@leaf
def count_matches(
    tiles: Tiles, part: int, parts: int, out: Any, table: Any, steps: int, needed: int, skip: bool
) -> None:
    """Count by group the pairs that match at `needed` positions or more and, unless `skip`, all matching positions.

    Codes match as `table` says or, if that is None, where they differ by at most `steps`.
    """
    codes, boxes, layout, ramp, unrolled = tiles
    size = len(unrolled) or codes.shape[1]
    for tile in range(part, len(codes), parts):
        group, first, count = layout[tile, 0], layout[tile, 1], layout[tile, 2]
        for other in range(first, tile + 1):
            misses = zeros(codes.dtype)
            for k in range(size):
                lowest = _matched(table, steps, boxes, (other, k, 0))[0]
                low, span = _matched(table, steps, boxes, (other, k, 1))
                code = load(codes, (tile, k, 0))
                misses = misses + convert((code < lowest) | (low + span - 1 < code), codes.dtype)
            allowed = size - (needed if skip else 0)
            rows = bits((misses < allowed + 1) & (load(ramp, (WIDTH - count,)) < 1))
            pairs, positions = 0, zeros(codes.dtype)
            while rows:
                row = lowest_bit(rows)
                rows &= rows - 1
                hits = zeros(codes.dtype)
                for k in range(size):
                    low, span = _matched(table, steps, codes, (tile, k, row))
                    hits = hits + convert(within(load(codes, (other, k, 0)) - low, span), codes.dtype)
                if other == tile:
                    hits = hits * convert(load(ramp, (WIDTH - row,)) < 1, codes.dtype)
                pairs += WIDTH - bit_count(bits(hits < needed))
                positions = positions + hits
            out[group, 0] += pairs
            if not skip:
                out[group, 1] += total(convert(positions, np.int32))


@leaf
def count_bins(
    tiles: Tiles, part: int, parts: int, out: Any, origin: int, shift: int, bin_of: Any, tops: Any, scratch: Any
) -> None:
    """Count the pairs by group and bin. The last bin also gets the lanes that hold no pair.

    A distance d becomes the byte (d − origin) >> shift, unless it is a byte already. `bin_of` gives a byte's bin, and
    `tops` the first byte above each bin.
    """
    codes, boxes, layout, ramp, unrolled = tiles
    size = len(unrolled) or codes.shape[1]
    for tile in range(part, len(codes), parts):
        group, first, count = layout[tile, 0], layout[tile, 1], layout[tile, 2]
        for other in range(first, tile + 1):
            lowest, highest = zeros(np.uint8) + 255, zeros(np.uint8)
            above = other < tile
            for k in range(size):
                above &= boxes[tile, k, 0] >= boxes[other, k, 1]
            for row in range(count):
                if above:
                    distance = _excess(codes, size, tile, row, other)
                else:
                    distance = _distances(codes, size, ramp, tile, row, other, False)
                if codes.itemsize > 1:
                    distance = smaller((distance - origin) >> shift, 255)
                found = convert(distance, np.uint8)
                store(found, scratch, (part, row, 0))
                lowest, highest = smaller(lowest, found), larger(highest, found)
            last, counted = bin_of[greatest(highest)], 0
            for edge in range(bin_of[least(lowest)], last):
                top, below = spread(tops, (edge,)), 0
                for row in range(count):
                    below += bit_count(bits(load(scratch, (part, row, 0)) < top))
                out[group, edge] += below - counted
                counted = below
            out[group, last] += count * WIDTH - counted


@leaf
def sum_gaussians(
    tiles: Tiles, part: int, parts: int, out: Any, rate: float, skip: bool, weights: Any, summed: Any, scratch: Any
) -> None:
    """Sum by group 2^(−rate × d²), times both templates' weights if there are any.

    With `skip`, pairs are left out whose terms are negligible beside the mean term of the tile. `weights` and `summed`
    are None unless they apply, so that each case is compiled without the others' branches. Distances wait for their
    turn in `scratch`: without that store, the compiler copies a whole tile to the stack, where it is not aligned.
    """
    codes, boxes, layout, ramp, unrolled = tiles
    size, falling = len(unrolled) or codes.shape[1], np.float32(-rate)
    ceiling = int(min(math.sqrt(SMALLEST_POWER / rate) + 1, ramp[WIDTH]))
    for tile in range(part, len(codes), parts):
        group, first, count = layout[tile, 0], layout[tile, 1], layout[tile, 2]
        reach, found, all_rows = ceiling, 0.0, bits(load(ramp, (WIDTH - count,)) < 1)
        for other in range(tile, first - 1, -1):
            down, across, rows = tile, other, all_rows
            if skip:
                if count == WIDTH and _is_wider(boxes, other, tile):  # more rows miss the narrower box
                    down, across = other, tile
                rows = bits(_gaps(codes, size, boxes, ramp, down, count, across) < reach)
            if rows:
                similarity, x, whole, weight = zeros(np.float32), zeros(np.float32), zeros(np.float32), np.float32(0)
                store(zeros(np.float32) + ceiling, scratch, (part, 0))
                while rows:
                    row = lowest_bit(rows)
                    rows &= rows - 1
                    similarity, x, whole = advance(similarity, x, whole, load(scratch, (part, 0)), falling)
                    if weights is not None:
                        whole, weight = whole * weight, weights[layout[down, 3] + row]
                    distance = _distances(codes, size, ramp, down, row, across, summed is not None)
                    store(convert(smaller(distance, ceiling), np.float32), scratch, (part, 0))
                for _ in range(2):
                    similarity, x, whole = advance(similarity, x, whole, load(scratch, (part, 0)), falling)
                    whole = whole * weight if weights is not None else whole
                found += total(similarity * load(weights, (layout[across, 3],)) if weights is not None else similarity)
            if skip and (tile - other) % 8 == 0 and found > 0:
                terms = count * WIDTH * (tile - first + 1)
                reach = int(min(math.sqrt(math.log2(1 + terms / (found * _NEGLIGIBLE)) / rate) + 1, ceiling))
        out[group] += found


@leaf
def find_nearest(tiles: Tiles, out: Any, slack: int) -> None:
    """Find each template's distance to the nearest earlier one, if within `slack` of the closest pair's; else more."""
    codes, boxes, layout, ramp, unrolled = tiles
    size = len(unrolled) or codes.shape[1]
    reach = int(ramp[WIDTH])
    for tile in range(len(codes)):
        first, count, start = layout[tile, 1], layout[tile, 2], layout[tile, 3]
        for other in range(tile, first - 1, -1):
            if reach == 0:
                return
            rows = bits(_gaps(codes, size, boxes, ramp, tile, count, other) < reach)
            while rows:
                row = lowest_bit(rows)
                rows &= rows - 1
                distance = least(_distances(codes, size, ramp, tile, row, other, False))
                out[start + row] = min(out[start + row], distance)
                reach = min(reach, distance + slack)


@leaf
def list_distances(pixels: Any, starts: Any, templates: Any, out: Any) -> None:
    """List, in double precision, each template's distance to each from its start up to itself."""
    at = 0
    for i in range(len(templates)):
        target = out[at : at + templates[i] - starts[i]]
        for k in range(len(pixels)):
            source, pixel = pixels[k, starts[i] :], pixels[k, templates[i]]
            for j in range(len(target)):
                difference = abs(source[j] - pixel)
                target[j] = difference if difference > target[j] else target[j]
        at += len(target)
