"""GLSZM: connected zones of one grey level, found by joining each voxel to its earlier neighbours."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from EntropyRadiomicsLib.core.arrays import Array
from EntropyRadiomicsLib.core.jit import inner, leaf
from EntropyRadiomicsLib.features.texture.kernels.neighbours import STRETCH, Shape, Stack, offsets
from EntropyRadiomicsLib.features.texture.kernels.size_formulas import EVERY, QUANTITIES, size_features
from EntropyRadiomicsLib.features.texture.kernels.sparse_matrix import CELL

_SMALL_TABLE = 1 << 15  # up to this size, each level has room for any zone and no row need be placed


class Zones(NamedTuple):
    """The regions' `values`, and the zones of the last region.

    Attributes:
        labels: The piece at each position.
        parents: By piece. `root_of` follows them to the zone.
    """

    values: Array
    labels: Array
    parents: Array


def values(stack: Stack, wanted: int) -> Array:
    """The quantities of `size_features` for each region."""
    return zones(stack, wanted).values


def zones(stack: Stack, wanted: int = EVERY) -> Zones:
    voxels = min(len(stack.at), len(stack.levels) // len(stack))
    table = np.zeros(max(voxels + 1, min((stack.top + 1) * voxels + 1, _SMALL_TABLE)), np.uint32)
    out = np.empty((len(stack), QUANTITIES))
    labels, pieces = np.empty(len(stack.levels), np.uint32), np.empty((4, voxels + 1), np.uint32)
    _measure(
        (stack.levels, stack.at, stack.starts),
        (np.append(stack.steps((1,)), 0), _joins(stack.reach)),
        (np.zeros(len(stack.levels), np.uint16), labels),
        (pieces, np.arange(stack.top + 1, dtype=np.int64) * voxels),
        (table, np.empty(voxels + 1, CELL), np.zeros(stack.top + 1), np.zeros(voxels + 1)),
        wanted,
        out,
    )
    return Zones(out, labels, pieces[0])


@lru_cache(maxsize=64)
def _joins(reach: Shape) -> Array:
    """For each set of equal earlier neighbours, as bits: the one to join, and those that do not touch that one.

    The neighbours that do touch it are in its zone already, so most voxels need a single join. With the empty set, a
    voxel joins itself, by a step of 0 that follows the others.
    """
    every = offsets((1,), reach)
    sets = np.arange(1 << len(every))
    joins = np.zeros((len(sets), 2), np.uint16)
    joins[0, 0] = len(every)
    for bit in reversed(range(len(every))):
        touching = int((np.abs(every - every[bit]).max(axis=1) <= 1) @ (1 << np.arange(len(every))))
        has = (sets >> bit) & 1 == 1
        joins[has, 0], joins[has, 1] = bit, sets[has] & ~touching
    return joins


@leaf
def _measure(
    regions: tuple[Array, Array, Array],
    neighbours: tuple[Array, Array],
    by_position: tuple[Array, Array],
    work: tuple[Array, Array],
    counting: tuple[Array, Array, Array, Array],
    wanted: int,
    out: Array,
) -> None:
    levels, at, starts = regions
    steps, joins = neighbours
    equal, labels = by_position
    pieces, rows = work
    table, cells, by_level, by_size = counting
    parents, sizes, zone_levels, meetings = pieces[0], pieces[1], pieces[2], pieces[3]
    roomy = rows[-1] + len(parents) <= len(table)
    for first in range(at[0], at[-1] + 1, STRETCH):
        here, bits = levels[first : min(first + STRETCH, at[-1] + 1)], equal[first:]
        for bit in range(len(steps) - 1):
            before, flag = levels[first - steps[bit] :], np.uint16(1 << bit)
            for index in range(len(here)):
                bits[index] |= flag * np.uint16(here[index] == before[index])
    for region in range(len(starts) - 1):
        voxels = at[starts[region] : starts[region + 1]]
        end, met = _label(levels, voxels, neighbours, by_position, pieces)
        for voxel in meetings[:met]:
            label, rest = root_of(parents, labels[voxel]), joins[equal[voxel], 1]
            while rest:
                other = root_of(parents, labels[np.uint64(voxel - steps[joins[rest, 0]])])
                label, other = min(label, other), max(label, other)
                parents[other] = label
                rest = joins[rest, 1]
        start = _gather_zones(parents[:end], sizes, zone_levels)
        if not roomy:
            _pack_rows(sizes[start:end], zone_levels[start:end], rows)
        size = zone_cells(sizes[start:end], zone_levels[start:end], rows, table, cells)
        size_features(cells[:size], wanted, by_level, by_size, out[region])


@inner
def _label(
    levels: Array, voxels: Array, neighbours: tuple[Array, Array], by_position: tuple[Array, Array], pieces: Array
) -> tuple[int, int]:
    """Number the pieces that each voxel's first join makes, and list the voxels where pieces may meet.

    Returns how many there are of both. The texture would decide any branch here, so a new piece and a meeting are
    written at every voxel, and kept only if they are real.
    """
    steps, joins = neighbours
    equal, labels = by_position
    parents, sizes, zone_levels, meetings = pieces[0], pieces[1], pieces[2], pieces[3]
    count = met = np.uint64(0)
    for voxel in voxels:
        here = np.uint64(voxel)
        bits = equal[here]
        labels[here] = parents[count] = count
        sizes[count], zone_levels[count], meetings[met] = 0, levels[here], here
        label = labels[here] = labels[np.uint64(voxel - steps[joins[bits, 0]])]
        sizes[label] += 1
        count += np.uint64(bits == 0)
        met += np.uint64(joins[bits, 1] > 0)
    return int(count), int(met)


@inner
def root_of(parents: Array, label: np.uint32) -> np.uint32:
    """The first piece of a zone. It is seldom more than three steps away, and those cost less than a branch."""
    root = parents[parents[parents[label]]]
    while parents[root] != root:
        parents[root] = parents[parents[root]]
        root = parents[root]
    parents[label] = root
    return root


@inner
def _gather_zones(parents: Array, sizes: Array, levels: Array) -> int:
    """Replace the last pieces' sizes and levels by those of the whole zones. Returns where these start."""
    start = len(parents)
    for index in range(len(parents) - 1, -1, -1):
        label, place = np.uint64(index), np.uint64(start - 1)
        size, parent = sizes[label], parents[label]
        sizes[parent] += size
        sizes[place], levels[place] = size, levels[label]
        start -= parent == label
    return start


@inner
def _pack_rows(sizes: Array, levels: Array, rows: Array) -> None:
    """Make each level's row as long as it has voxels, which no zone exceeds. The table is then the region's size."""
    for level in range(len(rows)):
        rows[level] = 0
    for zone in range(len(sizes)):
        rows[levels[zone]] += sizes[zone]
    end = 0
    for level in range(len(rows)):
        rows[level], end = end, end + rows[level]


@inner
def zone_cells(sizes: Array, levels: Array, rows: Array, table: Array, cells: Array) -> int:
    """Count the zones by level and size. A level's row starts at `rows[level]`; the table is zero before and after."""
    found = 0
    for zone in range(len(sizes)):
        level, size = levels[zone], sizes[zone]
        key, cell = np.uint64(rows[level] + size), cells[np.uint64(found)]  # kept only if it is new
        cell["row"], cell["column"] = level, size
        found += table[key] == 0
        table[key] += 1
    for cell in cells[:found]:
        key = np.uint64(rows[cell["row"]] + cell["column"])
        cell["count"], table[key] = table[key], 0
    return found
