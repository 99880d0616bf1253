"""GLCM and GLRLM, counted together in one pass for each direction.

A voxel whose predecessor along the direction has another level counts as that pair. One whose predecessor has the same
level counts by its position in their run. So one table, with a row for each level, holds both matrices: the columns up
to the top level are pairs (0 is a predecessor outside the region), and column `top + n` has the runs of n or more.
"""

from __future__ import annotations

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from EntropyRadiomicsLib.core.volume import Vector
from EntropyRadiomicsLib.features import glcm
from EntropyRadiomicsLib.features.cells import CELL, Array, inner, leaf
from EntropyRadiomicsLib.features.glcm import glcm_features
from EntropyRadiomicsLib.features.neighbours import Shape, Stack, offsets
from EntropyRadiomicsLib.features.sizes import QUANTITIES, size_features
from EntropyRadiomicsLib.protocol.features import FeatureSettings

_PAIR_COLUMNS = len(glcm.COLUMNS)
_NORMS = {"manhattan": 1, "euclidean": 2, "infinity": math.inf}
_MCC = glcm.COLUMNS.index("MCC")


class Directions(NamedTuple):
    """Offsets, with the weight of each in the GLCM and in the GLRLM, which is 0 where it is not used."""

    offsets: Array
    weights: Array


@lru_cache(maxsize=256)
def directions(
    reach: Shape, distances: tuple[int, ...], runs: bool, weighting: str | None, spacing: Vector | None
) -> Directions:
    """The directions of pairs at these distances, and of runs."""
    every = offsets((*distances, 1) if runs else distances, reach)
    distance = np.abs(every).max(axis=1, initial=0)
    weights = np.stack([np.isin(distance, distances), (distance == 1) & runs], axis=1).astype(float)
    if weighting in _NORMS and spacing is not None:
        length = np.linalg.norm(every * spacing, _NORMS[weighting], axis=1) if len(every) else np.empty(0)
        nearest = length[weights[:, 0] > 0].min(initial=math.inf)  # only ratios matter, and so none underflows
        weights *= np.stack([np.exp(np.minimum(nearest**2 - length**2, 0)), length], axis=1)
    return Directions(every, weights)


def values_by_direction(stack: Stack, chosen: Directions, with_mcc: bool, settings: FeatureSettings) -> Array:
    """GLCM's columns and then GLRLM's, by direction and region; NaN where a direction has nothing to count.

    With weighting, the last direction has the values of the summed matrices.
    """
    top, longest, pooled = stack.top, max(stack.shape), settings.weighting is not None
    voxels = min(len(stack.at), math.prod(stack.shape))
    table_size = (top + 1) * (top + longest + 2)
    out = np.full((len(chosen.offsets), len(stack), _PAIR_COLUMNS + QUANTITIES), math.nan)
    _measure(
        *(stack.levels, stack.at, stack.starts, top, np.array(stack.shape), *chosen),
        *(pooled, settings.symmetrical_glcm, with_mcc, settings.convention == "pyradiomics"),
        np.empty(len(stack.levels), np.uint32),
        np.zeros((3 if pooled else 1, table_size), np.uint32),
        np.empty(min(voxels + 2 * top, table_size) + 1, np.uint32),
        np.empty(min(2 * voxels, table_size), CELL),
        np.empty((2, min(2 * voxels * len(chosen.offsets), table_size) if pooled else 0), CELL),
        glcm.work_space(max(top, longest)),
        out,
    )
    return out


def mean_over_directions(by_direction: Array, stack: Stack, settings: FeatureSettings) -> tuple[Array, Array]:
    """The GLCM and GLRLM values of each region, over the directions in which they are defined."""
    means = np.empty(by_direction.shape[1:])
    _mean_of_defined(by_direction, means)
    if settings.convention == "pyradiomics":  # its MCC of a region with a single level is 1
        single = (means[:, glcm.COLUMNS.index("ClusterTendency")] == 0) & (means[:, _MCC] == 0)
        for region in np.flatnonzero(single):
            levels = stack.levels[stack.at[stack.starts[region] : stack.starts[region + 1]]]
            means[region, _MCC] = levels.min() == levels.max()
    return means[:, :_PAIR_COLUMNS], means[:, _PAIR_COLUMNS:]


@leaf
def _mean_of_defined(by_direction: Array, means: Array) -> None:
    for region in range(means.shape[0]):
        for column in range(means.shape[1]):
            total = count = 0.0
            for direction in range(len(by_direction)):
                value = by_direction[direction, region, column]
                if not math.isnan(value):
                    total += value
                    count += 1
            means[region, column] = total / count if count else math.nan


@leaf
def _measure(
    levels: Array,
    at: Array,
    starts: Array,
    top: int,
    shape: Array,
    every: Array,
    weights: Array,
    pooled: bool,
    symmetrical: bool,
    with_mcc: bool,
    stand_ins: bool,
    run: Array,
    tables: Array,
    touched: Array,
    cells: Array,
    pools: Array,
    work: Array,
    out: Array,
) -> None:
    table = tables[0]
    width = len(table) // (top + 1)
    for region in range(len(starts) - 1):
        voxels = at[starts[region] : starts[region + 1]]
        pooled_pairs = pooled_runs = np.int64(0)
        for direction in range(len(every)):
            offset, row = every[direction], out[direction, region]
            step = (offset[0] * shape[1] + offset[1]) * shape[2] + offset[2]
            keys, adjacent = _count(levels, voxels, step, top, width, run, table, touched)
            last = direction == len(every) - 1
            found = cells[:0]
            if weights[direction, 1] and (adjacent or _share_a_line(levels, voxels, offset, step, shape)):
                found = cells[: _run_cells(table, touched[:keys], top, width, cells)]
            if pooled:
                pooled_runs = _pool(found, weights[direction, 1], pools[1], pooled_runs, tables[2], width, last)
                found = pools[1, : pooled_runs * last]
            if len(found):
                size_features(found, work[0], work[1], row[_PAIR_COLUMNS:])
            found = cells[: _pair_cells(table, touched[:keys], top, width, symmetrical, cells)]
            if not weights[direction, 0]:
                found = cells[:0]
            if pooled:
                pooled_pairs = _pool(found, weights[direction, 0], pools[0], pooled_pairs, tables[1], width, last)
                found = pools[0, : pooled_pairs * last]
            if len(found):
                glcm_features(found, top, with_mcc, stand_ins, work, row)


@inner
def _count(
    levels: Array, voxels: Array, step: int, top: int, width: int, run: Array, table: Array, touched: Array
) -> tuple[int, bool]:
    """Fill the table. Returns how many keys were touched, and whether any two voxels are adjacent."""
    keys = 0
    for voxel in voxels:  # free of branches, which would be as unpredictable as the texture
        here, before = np.uint64(voxel), np.uint64(voxel - step)
        level, other = np.int64(levels[here]), np.int64(levels[before])
        same = -np.int64(level == other)
        position = (run[before] & same) + 1
        run[here] = position
        key = np.uint64(level * width + other + ((top + position - other) & same))
        count = table[key]
        table[key] = count + 1
        touched[np.uint64(keys)] = key
        keys += count == 0
    adjacent = False
    for index in range(keys):  # what the pass implies: each pair starts a run, and each longer run has equal pairs
        level, column = divmod(np.int64(touched[index]), width)
        implied = level * width + (top + 1 if column <= top else level)
        touched[keys] = implied
        keys += table[implied] == 0
        table[implied] += table[touched[index]]
        adjacent |= column > 0
    return keys, adjacent


@inner
def _run_cells(table: Array, keys: Array, top: int, width: int, cells: Array) -> int:
    size = 0
    for key in keys:
        level, column = divmod(np.int64(key), width)
        if column > top and table[key] > table[key + 1]:
            cell = cells[size]
            cell["row"], cell["column"], cell["count"] = level, column - top, table[key] - table[key + 1]
            size += 1
    return size


@inner
def _pair_cells(table: Array, keys: Array, top: int, width: int, symmetrical: bool, cells: Array) -> int:
    """List the co-occurrences, and empty the table."""
    size = 0
    for key in keys:
        second, first = divmod(np.int64(key), width)
        count = float(table[key])
        if count and 0 < first <= top:
            if symmetrical:
                count += table[first * width + second]
                table[first * width + second] = 0
            if symmetrical and first != second:
                cell = cells[size]
                cell["row"], cell["column"], cell["count"] = second, first, count
                size += 1
            cell = cells[size]
            cell["row"], cell["column"], cell["count"] = first, second, count
            size += 1
        table[key] = 0
    return size


@inner
def _pool(cells: Array, weight: float, pool: Array, size: int, slots: Array, width: int, last: bool) -> int:
    """Add weighted cells to the first `size` of the pool, whose places `slots` keeps until the last direction."""
    for cell in cells:
        key = np.int64(cell["row"]) * width + cell["column"]
        if not slots[key]:
            new = pool[size]
            new["row"], new["column"], new["count"] = cell["row"], cell["column"], 0.0
            size += 1
            slots[key] = size
        pool[slots[key] - 1]["count"] += weight * cell["count"]
    if last:
        for cell in pool[:size]:
            slots[np.int64(cell["row"]) * width + cell["column"]] = 0
    return size


@inner
def _share_a_line(levels: Array, voxels: Array, offset: Array, step: int, shape: Array) -> bool:
    """Whether any two voxels lie on one line. If none do, the region is flat that way and has no runs to speak of."""
    for voxel in voxels:
        room, rest = len(levels), voxel
        for axis in range(2, -1, -1):
            rest, index = divmod(rest, shape[axis])
            if offset[axis]:
                room = min(room, shape[axis] - 1 - index if offset[axis] > 0 else index)
        for distance in range(2, room + 1):
            if levels[voxel + distance * step]:
                return True
    return False
