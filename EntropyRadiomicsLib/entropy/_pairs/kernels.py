"""The loops over pairs of templates. The distance of a pair is its largest difference at any position.

Each kernel takes the tiles `part`, `part + parts` and so on, and compares each template in them with all earlier
templates of its group, a tile at a time. Most skip a template that is too far from a tile's box to matter.
"""

import math
from typing import Any

import numpy as np

from EntropyRadiomicsLib.core.jit import kernel, leaf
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
def _distances(codes: Any, ramp: Any, tile: int, row: int, other: int) -> Lanes:
    """Measure from one template to each earlier template of another tile; FAR in the other lanes."""
    distance = apart(load(codes, (other, 0, 0)), spread(codes, (tile, 0, row)))
    if codes.shape[1] == 4:  # the same loop, which the compiler can now unroll
        for k in range(1, 4):
            distance = larger(distance, apart(load(codes, (other, k, 0)), spread(codes, (tile, k, row))))
    else:
        for k in range(1, codes.shape[1]):
            distance = larger(distance, apart(load(codes, (other, k, 0)), spread(codes, (tile, k, row))))
    return larger(distance, load(ramp, (WIDTH - row,))) if other == tile else distance


@kernel(inline="always")
def _summed_distances(codes: Any, ramp: Any, tile: int, row: int, other: int) -> Lanes:
    """`_distances` of three positions, with the sum of the differences in place of the largest."""
    distance = zeros(codes.dtype)
    for k in range(3):
        distance = distance + apart(load(codes, (other, k, 0)), spread(codes, (tile, k, row)))
    return larger(distance, load(ramp, (WIDTH - row,))) if other == tile else distance


@kernel(inline="always")
def _gaps(codes: Any, boxes: Any, ramp: Any, tile: int, count: int, other: int) -> Lanes:
    """Measure from each template of a tile to the nearest point of another tile's box; FAR in the spare lanes."""
    gap = load(ramp, (WIDTH - count,))
    for k in range(codes.shape[1]):
        code = load(codes, (tile, k, 0))
        gap = larger(gap, larger(spread(boxes, (other, k, 0)) - code, code - spread(boxes, (other, k, 1))))
    return gap


@kernel(inline="always")
def power_of_two(a: Lanes, b: Lanes) -> tuple[Lanes, Lanes]:
    """Two factors of 2^(a × b), to within 3e-7: a polynomial that is exact at 0, and a whole power of two."""
    whole = fused(a, b, _ROUNDER)
    x = fused(a, b, zeros(np.float32) + _ROUNDER - whole)
    power = fused(fused(zeros(np.float32) + 1.32764720e-3, x, 9.67554133e-3), x, 5.55071327e-2)
    power = fused(fused(fused(power, x, 2.40221197e-1), x, 6.93146967e-1), x, 1.0)
    return power, reinterpret(reinterpret(whole, np.int32) << 23, np.float32)


@leaf
def count_matches(
    tiles: Tiles, part: int, parts: int, out: Any, lows: Any, spans: Any, needed: int, skip: bool
) -> None:
    """Count by group the pairs that match at `needed` positions or more and, unless `skip`, all matching positions.

    A code matches those from its entry in `lows` up to, but not including, that plus its entry in `spans`.
    """
    codes, boxes, layout, ramp = tiles
    for tile in range(part, len(codes), parts):
        group, first, count = layout[tile, 0], layout[tile, 1], layout[tile, 2]
        for other in range(first, tile + 1):
            misses = zeros(codes.dtype)
            for k in range(codes.shape[1]):
                low = load(lows, (tile, k, 0))
                high = low + load(spans, (tile, k, 0)) - 1
                missed = (spread(boxes, (other, k, 1)) < low) | (high < spread(boxes, (other, k, 0)))
                misses = misses + convert(missed, codes.dtype)
            allowed = codes.shape[1] - (needed if skip else 0)
            rows = bits((misses < allowed + 1) & (load(ramp, (WIDTH - count,)) < 1))
            pairs, positions = 0, zeros(codes.dtype)
            while rows:
                row = lowest_bit(rows)
                rows ^= 1 << row
                hits = zeros(codes.dtype)
                for k in range(codes.shape[1]):
                    above = load(codes, (other, k, 0)) - spread(lows, (tile, k, row))
                    hits = hits + convert(within(above, spread(spans, (tile, k, row))), codes.dtype)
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
    codes, _, layout, ramp = tiles
    for tile in range(part, len(codes), parts):
        group, first, count = layout[tile, 0], layout[tile, 1], layout[tile, 2]
        for other in range(first, tile + 1):
            lowest, highest = zeros(np.uint8) + 255, zeros(np.uint8)
            for row in range(count):
                distance = _distances(codes, ramp, tile, row, other)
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
def sum_gaussians(tiles: Tiles, part: int, parts: int, out: Any, rate: float, weights: Any, summed: bool) -> None:
    """Sum by group 2^(−rate × d²), times both templates' weights if there are any.

    Pairs are skipped whose terms are negligible beside the mean term of the tile.
    """
    codes, boxes, layout, ramp = tiles
    ceiling = int(min(math.sqrt(SMALLEST_POWER / rate) + 1, ramp[WIDTH]))
    falling, weighted = np.float32(-rate), len(weights) > 0
    for tile in range(part, len(codes), parts):
        group, first, count, start = layout[tile, 0], layout[tile, 1], layout[tile, 2], layout[tile, 3]
        reach, found = ceiling, 0.0
        for other in range(tile, first - 1, -1):
            rows = bits(_gaps(codes, boxes, ramp, tile, count, other) < reach)
            similarity = zeros(np.float32)
            while rows:
                row = lowest_bit(rows)
                rows ^= 1 << row
                if summed:
                    distance = _summed_distances(codes, ramp, tile, row, other)
                else:
                    distance = _distances(codes, ramp, tile, row, other)
                near = convert(smaller(distance, ceiling), np.float32)
                fraction, whole = power_of_two(near * falling, near)
                if weighted:
                    whole = whole * spread(weights, (start + row,))
                similarity = fused(fraction, whole, similarity)
            found += total(similarity * load(weights, (layout[other, 3],)) if weighted else similarity)
            if (tile - other) % 8 == 0 and found > 0:
                terms = count * WIDTH * (tile - first + 1)
                reach = int(min(math.sqrt(math.log2(1 + terms / (found * _NEGLIGIBLE)) / rate) + 1, ceiling))
        out[group] += found


@leaf
def find_nearest(tiles: Tiles, out: Any, slack: int) -> None:
    """Find each template's distance to the nearest earlier one, if within `slack` of the closest pair's; else more."""
    codes, boxes, layout, ramp = tiles
    reach = int(ramp[WIDTH])
    for tile in range(len(codes)):
        first, count, start = layout[tile, 1], layout[tile, 2], layout[tile, 3]
        for other in range(tile, first - 1, -1):
            if reach == 0:
                return
            rows = bits(_gaps(codes, boxes, ramp, tile, count, other) < reach)
            while rows:
                row = lowest_bit(rows)
                rows ^= 1 << row
                distance = least(_distances(codes, ramp, tile, row, other))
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
