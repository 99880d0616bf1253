"""GLDM and NGTDM, which both compare each voxel with all its neighbours at once."""

from __future__ import annotations

import math

import numpy as np

from EntropyRadiomicsLib.features.cells import CELL, Array, inner, leaf, store, summing
from EntropyRadiomicsLib.features.neighbours import Stack
from EntropyRadiomicsLib.features.sizes import QUANTITIES, size_features
from EntropyRadiomicsLib.protocol.features import FeatureSettings

NGTDM_COLUMNS = ("Coarseness", "Contrast", "Busyness", "Complexity", "Strength")
_STRETCH = 1024  # positions whose sums are formed together; they stay in the fastest cache
_FLAT_COARSENESS = 1e6


def values(stack: Stack, settings: FeatureSettings) -> tuple[Array, Array]:
    """For each region, GLDM's quantities of `size_features`, and NGTDM_COLUMNS."""
    steps = stack.steps(settings.distances)
    table = np.zeros((stack.top + 1, 2 * len(steps) + 2), np.uint32)
    out = np.empty((len(stack), QUANTITIES + len(NGTDM_COLUMNS)))
    _measure(
        *(stack.levels, stack.at, stack.starts, steps, min(settings.gldm_a, stack.top)),
        *(settings.convention == "ibsi", settings.convention == "pyradiomics"),
        np.empty((3, _STRETCH), np.int32),
        table,
        np.empty(min(table.size, len(stack.at)), CELL),
        np.zeros((5, max(table.shape))),
        out,
    )
    return out[:, :QUANTITIES], out[:, QUANTITIES:]


@leaf
def _measure(
    levels: Array,
    at: Array,
    starts: Array,
    steps: Array,
    tolerance: int,
    skip_lonely: bool,
    stand_ins: bool,
    sums: Array,
    table: Array,
    cells: Array,
    work: Array,
    out: Array,
) -> None:
    voxels, differences = work[0], work[1]
    totals, neighbours, dependents = sums[0], sums[1], sums[2]
    first = end = 0
    for region in range(len(starts) - 1):
        size = 0
        for voxel in at[starts[region] : starts[region + 1]]:
            if voxel >= end:
                first, end = voxel, min(voxel + _STRETCH, at[-1] + 1)
                _sum_neighbours(levels, first, end, steps, tolerance, totals, neighbours, dependents)
            index, level = np.uint64(voxel - first), levels[np.uint64(voxel)]
            dependence = np.uint32(dependents[index] + 1)
            if not table[level, dependence]:
                cell = cells[size]
                cell["row"], cell["column"] = level, dependence
                size += 1
            table[level, dependence] += 1
            if neighbours[index]:
                voxels[level] += 1
                differences[level] += abs(level - totals[index] / neighbours[index])
            elif not skip_lonely:
                voxels[level] += 1
        for cell in cells[:size]:
            cell["count"] = table[cell["row"], cell["column"]]
            table[cell["row"], cell["column"]] = 0
        _ngtdm_features(voxels, differences, stand_ins, work[2], work[3], work[4], out[region, QUANTITIES:])
        size_features(cells[:size], voxels, differences, out[region])


@inner
def _sum_neighbours(
    levels: Array,
    first: int,
    end: int,
    steps: Array,
    tolerance: int,
    totals: Array,
    neighbours: Array,
    dependents: Array,
) -> None:
    """For each position, in the region or not: the sum and number of its neighbours, and how many are close to it."""
    here = levels[first:end]
    close = np.int32(tolerance)
    for index in range(len(here)):
        totals[index] = neighbours[index] = dependents[index] = 0
    for step in steps:
        before, after = levels[first - step :], levels[first + step :]
        for index in range(len(here)):
            level, one, other = np.int32(here[index]), np.int32(before[index]), np.int32(after[index])
            lowest, highest = max(np.int32(level - close), np.int32(1)), np.int32(level + close)
            totals[index] += one + other
            neighbours[index] += np.int32(one > 0) + np.int32(other > 0)
            dependents[index] += np.int32((one >= lowest) & (one <= highest))
            dependents[index] += np.int32((other >= lowest) & (other <= highest))


@summing
def _ngtdm_features(
    voxels: Array, differences: Array, stand_ins: bool, i: Array, n: Array, s: Array, out: Array
) -> None:
    """Write NGTDM_COLUMNS, from each level's voxels and summed differences, which are then zeroed."""
    occupied = 0
    total = all_differences = weighted = 0.0
    for level in range(len(voxels)):
        if voxels[level]:
            i[occupied], n[occupied], s[occupied] = level, voxels[level], differences[level]
            total += voxels[level]
            all_differences += differences[level]
            weighted += voxels[level] * differences[level]
            voxels[level] = differences[level] = 0
            occupied += 1
    spread = change = complexity = strength = 0.0
    for a in range(occupied):  # each pair of levels once; the sums are doubled below
        for b in range(a):
            gap = i[a] - i[b]
            spread += n[a] * n[b] * gap * gap
            change += abs(i[a] * n[a] - i[b] * n[b])
            complexity += gap * (n[a] * s[a] + n[b] * s[b]) / (n[a] + n[b])
            strength += (n[a] + n[b]) * gap * gap
    zero = 0.0 if stand_ins else math.nan
    coarseness = total / weighted if weighted else (_FLAT_COARSENESS if stand_ins else math.nan)
    pairs = occupied * (occupied - 1)
    contrast = 2 * spread * all_differences / (total * total * total * pairs) if pairs else zero
    busyness = weighted / (2 * change) if change else zero
    strength = 2 * strength / (total * all_differences) if all_differences else zero
    store((coarseness, contrast, busyness, 2 * complexity / total if total else math.nan, strength), out)
