"""GLCM and GLRLM values, for each direction and averaged over them."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from EntropyRadiomicsLib.core.arrays import Array
from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.jit import leaf
from EntropyRadiomicsLib.core.volume import Vector
from EntropyRadiomicsLib.features.layout import Shape
from EntropyRadiomicsLib.features.texture import glcm
from EntropyRadiomicsLib.features.texture.kernels.glcm import glcm_features, work_space
from EntropyRadiomicsLib.features.texture.kernels.neighbours import Stack, offsets
from EntropyRadiomicsLib.features.texture.kernels.pair_counts import COPIES, KEYS, count_direction
from EntropyRadiomicsLib.features.texture.kernels.pair_table import (
    add_implied,
    pair_cells,
    pool_cells,
    run_cells,
    share_a_line,
)
from EntropyRadiomicsLib.features.texture.kernels.size_formulas import QUANTITIES, size_features
from EntropyRadiomicsLib.features.texture.kernels.sparse_matrix import CELL
from EntropyRadiomicsLib.protocol.features import FeatureSettings

_NORMS = {"manhattan": 1, "euclidean": 2, "infinity": math.inf}
_MCC = glcm.FAMILY.outputs["MCC"].column
_MOST_COPIED = 1 << 16  # cells of a table whose copies still fit the cache


class Directions(NamedTuple):
    """Offsets, with the weight of each in the GLCM and in the GLRLM, which is 0 where it is not used."""

    offsets: Array
    weights: Array
    with_pairs: bool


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
    return Directions(every, weights, bool(distances))


def values_by_direction(
    stack: Stack, chosen: Directions, wanted: int, with_mcc: bool, settings: FeatureSettings
) -> Array:
    """GLRLM's columns and then any of GLCM's, by direction and region; NaN where a direction has nothing to count.

    With weighting, the last direction has the values of the summed matrices.
    """
    top, longest, pooled = stack.top, max(stack.shape), settings.weighting is not None
    voxels = min(len(stack.at), math.prod(stack.shape))
    table_size = _table_size(top, longest)
    with_copies = table_size < min(len(stack.at) // len(stack), _MOST_COPIED)
    every_run = settings.glrlm_every_direction or stack.of_slices
    columns = QUANTITIES + len(glcm.COLUMNS) if chosen.with_pairs else QUANTITIES
    out = np.full((len(chosen.offsets), len(stack), columns), math.nan)
    _measure(
        (stack.levels, stack.at, stack.strips, stack.strips.searchsorted(stack.starts), top, np.array(stack.shape)),
        chosen.offsets,
        chosen.weights,
        (pooled, settings.symmetrical_glcm, with_mcc, settings.convention == "pyradiomics", every_run, wanted),
        (
            np.empty(len(stack.levels), np.uint16 if longest < 1 << 16 else np.uint32),
            np.empty(KEYS, np.uint32),
            np.empty(min(voxels + 2 * top, table_size) + 1, np.uint32),
            np.zeros((table_size if with_copies else 0, COPIES), np.uint32),
        ),
        np.zeros((3 if pooled else 1, table_size), np.uint32),
        (
            np.empty(min(2 * voxels, table_size) + 1, CELL),
            np.empty((2, min(2 * voxels * len(chosen.offsets), table_size) if pooled else 0), CELL),
            work_space(max(top, longest)),
        ),
        out,
    )
    return out


def _table_size(top: int, longest: int) -> int:
    """Count the cells of `pair_table`'s table, whose keys have 32 bits."""
    size = (top + 1) * (top + longest + 2)
    if size > 1 << 32:
        raise InputError(
            f"The region is too long for a GLCM or a GLRLM of {top:,} grey levels. Use fewer levels, or crop it."
        )
    return size


def mean_over_directions(by_direction: Array, stack: Stack, settings: FeatureSettings) -> tuple[Array, Array]:
    """The GLCM and GLRLM values of each region, over the directions in which they are defined.

    Slices give one row, in which each direction of each slice counts once.
    """
    means = mean_of_defined(by_direction.reshape(-1, 1, by_direction.shape[2]) if stack.of_slices else by_direction)
    pairs = means[:, QUANTITIES:]
    if pairs.size and settings.convention == "pyradiomics" and not pairs[:, _MCC].all():
        levels, starts = stack.levels[stack.at], stack.starts[: len(means)]
        single = np.minimum.reduceat(levels, starts) == np.maximum.reduceat(levels, starts)
        pairs[single & (pairs[:, _MCC] == 0), _MCC] = 1  # its stand-in for a region with a single level
    return pairs, means[:, :QUANTITIES]


def mean_of_defined(values: Array) -> Array:
    """Average along the first of three axes, without the NaNs."""
    means = np.empty(values.shape[1:])
    _mean_of_defined(values, means)
    return means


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
    regions: tuple[Array, Array, Array, Array, int, Array],
    every: Array,
    weights: Array,
    options: tuple[bool, bool, bool, bool, bool, int],
    counting: tuple[Array, Array, Array, Array],
    tables: Array,
    listing: tuple[Array, Array, Array],
    out: Array,
) -> None:
    levels, at, every_strip, starts, top, shape = regions
    pooled, symmetrical, with_mcc, stand_ins, every_run, wanted = options
    cells, pools, work = listing
    table, touched = tables[0], counting[2]
    width = len(table) // (top + 1)
    for region in range(len(starts) - 1):
        strips = every_strip[starts[region] : starts[region + 1] + 1]
        voxels = at[strips[0] : strips[-1]]
        pooled_pairs = pooled_runs = np.int64(0)
        for direction in range(len(every)):
            offset, row, last = every[direction], out[direction, region], direction == len(every) - 1
            pair_weight, run_weight = weights[direction, 0], weights[direction, 1]
            step = (offset[0] * shape[1] + offset[1]) * shape[2] + offset[2]
            along_row, layout = offset[0] == offset[1] == 0, (top, width, pair_weight > 0)
            counted = count_direction((levels, at, strips), step, along_row, layout, counting, table)
            keys = touched[: add_implied(counted, top, width, table, touched) if pair_weight > 0 else counted]

            has_runs = run_weight > 0 and (every_run or share_a_line(levels, voxels, offset, step, shape))
            found = cells[: run_cells(table, keys, top, width, cells) if has_runs else 0]
            if pooled:
                pooled_runs = pool_cells(found, run_weight, pools[1], pooled_runs, tables[2], width, last)
                found = pools[1, : pooled_runs * last]
            if len(found):
                size_features(found, wanted, work[0], work[1], row)

            found = cells[: pair_cells(table, keys, top, width, symmetrical, cells) if pair_weight > 0 else 0]
            if pooled:
                pooled_pairs = pool_cells(found, pair_weight, pools[0], pooled_pairs, tables[1], width, last)
                found = pools[0, : pooled_pairs * last]
            if len(found):
                glcm_features(found, top, with_mcc, stand_ins, work, row[QUANTITIES:])
            for key in keys:
                table[key] = 0
