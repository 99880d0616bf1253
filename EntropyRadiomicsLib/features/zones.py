"""GLSZM: connected zones of one grey level, found by joining each voxel to its earlier neighbours."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

import numpy as np

from EntropyRadiomicsLib.features.cells import CELL, Array, inner, leaf
from EntropyRadiomicsLib.features.neighbours import Shape, Stack, offsets
from EntropyRadiomicsLib.features.sizes import QUANTITIES, size_features


def values(stack: Stack) -> Array:
    """The quantities of `size_features` for each region."""
    voxels = min(len(stack.at), len(stack.levels) // len(stack))
    out = np.empty((len(stack), QUANTITIES))
    _measure(
        *(stack.levels, stack.at, stack.starts, stack.steps((1,)), _joins(stack.reach)),
        np.zeros(len(stack.levels), np.uint16),
        np.empty(len(stack.levels), np.uint32),
        np.empty((5, voxels + 1), np.uint32),
        np.empty(voxels, CELL),
        np.zeros(stack.top + 1),
        np.empty(voxels + 1),
        out,
    )
    return out


@lru_cache(maxsize=64)
def _joins(reach: Shape) -> Array:
    """For each set of equal earlier neighbours, as bits: the one to join, and those that do not touch that one.

    The neighbours that do touch it are in its zone already, so most voxels need a single join.
    """
    every = offsets((1,), reach)
    sets = np.arange(1 << len(every))
    joins = np.zeros((len(sets), 2), np.uint16)
    for bit in reversed(range(len(every))):
        touching = int((np.abs(every - every[bit]).max(axis=1) <= 1) @ (1 << np.arange(len(every))))
        has = (sets >> bit) & 1 == 1
        joins[has, 0], joins[has, 1] = bit, sets[has] & ~touching
    return joins


@leaf
def _measure(
    levels: Array,
    at: Array,
    starts: Array,
    steps: Array,
    joins: Array,
    equal: Array,
    labels: Array,
    work: Array,
    cells: Array,
    by_level: Array,
    by_size: Array,
    out: Array,
) -> None:
    first, end = at[0], at[-1] + 1
    here, bits = levels[first:end], equal[first:end]
    for bit in range(len(steps)):
        before, flag = levels[first - steps[bit] : end], np.uint16(1 << bit)
        for index in range(len(here)):
            bits[index] |= flag * np.uint16(here[index] == before[index])
    parents, sizes, zone_levels, heads, following = work[0], work[1], work[2], work[3], work[4]
    for region in range(len(starts) - 1):
        voxels = at[starts[region] : starts[region + 1]]
        count = _label(levels, voxels, steps, joins, equal, labels, parents, sizes, zone_levels)
        largest = _gather_sizes(count, parents, sizes)
        for size in range(largest + 1):  # only this much of their memory is ever touched
            heads[size] = by_size[size] = 0
        size = _zone_cells(count, largest, sizes, zone_levels, heads, following, by_level, cells)
        size_features(cells[:size], by_level, by_size, out[region])


@inner
def _label(
    levels: Array,
    voxels: Array,
    steps: Array,
    joins: Array,
    equal: Array,
    labels: Array,
    parents: Array,
    sizes: Array,
    zone_levels: Array,
) -> int:
    """Number pieces of zones from 1. A piece that has met an earlier one has it as its parent."""
    count = 0
    for voxel in voxels:
        here = np.uint64(voxel)
        rest = equal[here]
        if rest:
            label = labels[np.uint64(voxel - steps[joins[rest, 0]])]
            rest = joins[rest, 1]
            while rest:
                label, other = _root(parents, label), _root(parents, labels[np.uint64(voxel - steps[joins[rest, 0]])])
                label, other = min(label, other), max(label, other)
                parents[other] = label
                rest = joins[rest, 1]
            sizes[label] += 1
        else:
            count += 1
            label = np.uint32(count)
            parents[label], sizes[label], zone_levels[label] = label, 1, levels[here]
        labels[here] = label
    return count


@inner
def _root(parents: Array, label: np.uint32) -> np.uint32:
    while parents[label] != label:
        parents[label] = parents[parents[label]]
        label = parents[label]
    return label


@inner
def _gather_sizes(count: int, parents: Array, sizes: Array) -> int:
    """Move the size of each piece to the first piece of its zone. Returns the largest."""
    largest: Any = np.int64(0)
    for label in range(count, 0, -1):
        size = sizes[label]
        sizes[label] = 0
        sizes[parents[label]] += size
        largest = max(largest, np.int64(size))
    return largest


@inner
def _zone_cells(
    count: int, largest: int, sizes: Array, levels: Array, heads: Array, following: Array, by_level: Array, cells: Array
) -> int:
    """Chain the zones of each size together, then count each chain by level."""
    found = 0
    for label in range(1, count + 1):
        following[label], heads[sizes[label]] = heads[sizes[label]], label
    for size in range(1, largest + 1):
        label, first = heads[size], found
        while label:
            level = levels[label]
            if not by_level[level]:
                cell = cells[found]
                cell["row"], cell["column"] = level, size
                found += 1
            by_level[level] += 1
            label = following[label]
        for index in range(first, found):
            cell = cells[index]
            cell["count"] = by_level[cell["row"]]
            by_level[cell["row"]] = 0
    return found
