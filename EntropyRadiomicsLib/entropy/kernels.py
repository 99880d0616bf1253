"""The loops over pairs of templates. The distance of a pair is its largest difference at any position.

Each kernel takes the tiles `part`, `part + parts` and so on, and compares each template in them with all earlier
templates of its group, a tile at a time. It skips a template that is too far from a tile's box to matter.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from EntropyRadiomicsLib.core.jit import kernel
from EntropyRadiomicsLib.entropy.lanes import (
    WIDTH,
    Lanes,
    bits,
    convert,
    fused,
    greatest,
    larger,
    least,
    load,
    lowest_bit,
    magnitude,
    reinterpret,
    smaller,
    spread,
    store,
    total,
    within,
    zeros,
)

FAR = 2**31 - 2**8
"""The distance of a lane that holds no earlier template. A little can be added to it without overflow."""
SMALLEST_POWER = 100
"""Similarities are never taken below 2 to the minus this."""

_NEGLIGIBLE = 2.0**-24
_LANE = np.arange(WIDTH, dtype=np.int32)
_UNUSED = np.repeat(np.array([0, FAR], np.int32), WIDTH)
_ROUNDER = 1.5 * 2**23 + 127  # in a float32 sum, leaves the other term's nearest integer as a biased exponent


@kernel(inline="always")
def _distances(codes: Any, tile: int, row: int, other: int) -> Lanes:
    """From one template to each template of another tile."""
    distance = load(_UNUSED, (WIDTH - row if other == tile else 0,))
    for k in range(codes.shape[1]):
        distance = larger(distance, magnitude(load(codes, (other, k, 0)) - spread(codes, (tile, k, row))))
    return distance


@kernel(inline="always")
def _gaps(codes: Any, boxes: Any, tile: int, other: int) -> Lanes:
    """From each template of a tile to the nearest point of another tile's box."""
    gap = zeros(np.int32)
    for k in range(codes.shape[1]):
        code = load(codes, (tile, k, 0))
        gap = larger(gap, larger(spread(boxes, (other, k, 0)) - code, code - spread(boxes, (other, k, 1))))
    return gap


@kernel()
def count_matches(
    codes: Any, boxes: Any, layout: Any, part: int, parts: int, out: Any, lows: Any, spans: Any, needed: int, skip: bool
) -> None:
    """By group: the pairs that match at `needed` positions or more and, unless `skip`, all matching positions.

    A code matches those from its entry in `lows` up to, but not including, that plus its entry in `spans`.
    """
    for tile in range(part, len(codes), parts):
        group, first, count = layout[tile, 0], layout[tile, 1], layout[tile, 2]
        for other in range(first, tile + 1):
            possible = zeros(np.int32)
            for k in range(codes.shape[1]):
                low = load(lows, (tile, k, 0))
                reached = spread(boxes, (other, k, 0)) < low + load(spans, (tile, k, 0))
                possible = possible + convert(reached & (low - 1 < spread(boxes, (other, k, 1))), np.int32)
            rows = bits(load(_LANE, (0,)) < count) & ~bits(possible < (needed if skip else 0))
            pairs, positions = zeros(np.int32), zeros(np.int32)
            while rows:
                row = lowest_bit(rows)
                rows ^= 1 << row
                hits = zeros(np.int32) - load(_UNUSED, (WIDTH - row if other == tile else 0,))
                for k in range(codes.shape[1]):
                    above = load(codes, (other, k, 0)) - spread(lows, (tile, k, row))
                    hits = hits + convert(within(above, spread(spans, (tile, k, row))), np.int32)
                pairs = pairs + convert(zeros(np.int32) + (needed - 1) < hits, np.int32)
                positions = positions + larger(hits, 0)
            out[group, 0] += total(pairs)
            out[group, 1] += total(positions)


@kernel()
def count_below(
    codes: Any, boxes: Any, layout: Any, part: int, parts: int, out: Any, origin: int, shift: int, bins: Any
) -> None:
    """By group and bin: the pairs in that bin or a lower one. A distance d is in bin (d − origin) >> shift."""
    edges = out.shape[1]
    for tile in range(part, len(codes), parts):
        group, first, count = layout[tile, 0], layout[tile, 1], layout[tile, 2]
        for other in range(first, tile + 1):
            lowest = max(0, (least(_gaps(codes, boxes, tile, other)) - origin) >> shift)
            if lowest >= edges:
                continue
            highest = zeros(np.int8)
            for row in range(count):
                found = convert(smaller((_distances(codes, tile, row, other) - origin) >> shift, edges), np.int8)
                store(found, bins, (part, row, 0))
                highest = larger(highest, found)
            last = greatest(highest)
            for edge in range(lowest, last):
                below = zeros(np.int8)
                for row in range(count):
                    below = below + convert(load(bins, (part, row, 0)) < edge + 1, np.int8)
                out[group, edge] += total(convert(below, np.int16))
            for edge in range(last, edges):
                out[group, edge] += count * WIDTH


@kernel()
def sum_gaussians(
    codes: Any, boxes: Any, layout: Any, part: int, parts: int, out: Any, rate: float, pairs: Any
) -> None:
    """By group: the sum of 2^(−rate × d²). All that is skipped adds up to less than 2⁻²⁴ of the sum."""
    ceiling = int(min(math.sqrt(SMALLEST_POWER / rate), FAR))
    falling = np.float32(-rate)
    for tile in range(part, len(codes), parts):
        group, first, count = layout[tile, 0], layout[tile, 1], layout[tile, 2]
        reach = ceiling
        for other in range(tile, first - 1, -1):
            rows = bits((load(_LANE, (0,)) < count) & (_gaps(codes, boxes, tile, other) - 1 < reach))
            similarity = zeros(np.float32)
            while rows:
                row = lowest_bit(rows)
                rows ^= 1 << row
                distance = convert(smaller(_distances(codes, tile, row, other), ceiling), np.float32)
                scaled = distance * falling
                whole = fused(scaled, distance, _ROUNDER)
                x = fused(scaled, distance, zeros(np.float32) + _ROUNDER - whole)
                power = fused(fused(zeros(np.float32) + 1.32764720e-3, x, 9.67554133e-3), x, 5.55071327e-2)
                power = fused(fused(fused(power, x, 2.40221197e-1), x, 6.93146967e-1), x, 1.00000007)
                similarity = fused(power, reinterpret(reinterpret(whole, np.int32) << 23, np.float32), similarity)
            out[group] += total(similarity)
            if other == tile and out[group] > 0:
                reach = int(min(math.sqrt(math.log2(1 + pairs[group] / (out[group] * _NEGLIGIBLE)) / rate), ceiling))


@kernel()
def find_nearest(codes: Any, boxes: Any, layout: Any, out: Any, slack: int) -> None:
    """By template: the distance to the nearest earlier one, if within `slack` of the closest pair's; else more."""
    reach, template = FAR, 0
    for tile in range(len(codes)):
        first, count = layout[tile, 1], layout[tile, 2]
        for other in range(tile, first - 1, -1):
            if reach == 0:
                return
            rows = bits((load(_LANE, (0,)) < count) & (_gaps(codes, boxes, tile, other) < reach))
            while rows:
                row = lowest_bit(rows)
                rows ^= 1 << row
                distance = least(_distances(codes, tile, row, other))
                out[template + row] = min(out[template + row], distance)
                reach = min(reach, distance + slack)
        template += count


@kernel()
def list_distances(pixels: Any, starts: Any, templates: Any, out: Any) -> None:
    """In double precision, one template after another: its distance to each from its start up to itself."""
    at = 0
    for i in range(len(templates)):
        target = out[at : at + templates[i] - starts[i]]
        for k in range(len(pixels)):
            source, pixel = pixels[k, starts[i] :], pixels[k, templates[i]]
            for j in range(len(target)):
                difference = abs(source[j] - pixel)
                target[j] = difference if difference > target[j] else target[j]
        at += len(target)
