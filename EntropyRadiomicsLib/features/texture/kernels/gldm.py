"""The GLDM's counts."""

import numpy as np

from EntropyRadiomicsLib.core.arrays import Array
from EntropyRadiomicsLib.core.jit import inner, leaf
from EntropyRadiomicsLib.features.texture.kernels.neighbours import STRETCH, Stack, as_tuple
from EntropyRadiomicsLib.features.texture.kernels.size_formulas import QUANTITIES, size_features
from EntropyRadiomicsLib.features.texture.kernels.sparse_matrix import CELL, FEW
from EntropyRadiomicsLib.protocol.features import FeatureSettings


def values(stack: Stack, wanted: int, settings: FeatureSettings) -> Array:
    """The quantities of `size_features` for each region, and then DependenceEnergy."""
    steps, own = stack.nines(settings.distances)
    table = np.zeros((stack.top + 1, steps.size - own + 2), np.uint32)
    out = np.empty((len(stack), QUANTITIES + 1))
    _measure(
        *(stack.levels, stack.at, stack.starts, steps, own, min(settings.gldm_a, stack.top)),
        np.empty(STRETCH, np.int16),
        table,
        np.empty(min(table.size, len(stack.at)) + 1, CELL),
        np.zeros((2, max(table.shape))),
        wanted,
        out,
    )
    out[:, -2] = 1  # DependencePercentage: dependences do not divide the voxels among them, as runs and zones do
    return out


@leaf
def _measure(
    levels: Array,
    at: Array,
    starts: Array,
    steps: Array,
    own: int,
    tolerance: int,
    dependences: Array,
    table: Array,
    cells: Array,
    work: Array,
    wanted: int,
    out: Array,
) -> None:
    first = end = np.int64(0)
    for region in range(len(starts) - 1):
        size, few = 0, starts[region + 1] - starts[region] < FEW
        for voxel in at[starts[region] : starts[region + 1]]:
            if voxel >= end:
                first = np.int64(voxel)
                end = min(first + STRETCH, np.int64(at[-1]) + 1)
                _find_dependences(levels, first, end, steps, own, tolerance, dependences)
            level, dependence = levels[np.uint64(voxel)], np.uint16(dependences[np.uint64(voxel - first)])
            before = table[level, dependence]
            table[level, dependence] = before + 1
            if few or not before:  # among few voxels a new cell is too common to predict, and takes no branch
                cell = cells[np.uint64(size)]
                cell["row"], cell["column"] = level, dependence
                size += before == 0
        squares = 0.0
        for cell in cells[:size]:
            cell["count"] = table[cell["row"], cell["column"]]
            table[cell["row"], cell["column"]] = 0
            squares += cell["count"] * cell["count"]
        voxels = starts[region + 1] - starts[region]
        out[region, QUANTITIES] = squares / (voxels * voxels)
        size_features(cells[:size], wanted, work[0], work[1], out[region])


@inner
def _find_dependences(
    levels: Array, first: int, end: int, steps: Array, own: int, tolerance: int, dependences: Array
) -> None:
    """Count the dependent neighbours of each position, in the region or not.

    All sums are kept to 16 bits, to fill wide vectors.
    """
    here = levels[first:end]
    close = np.int16(tolerance)
    for index in range(len(here)):
        dependences[index] = 1 - own
    for row in range(len(steps)):
        nine = as_tuple(steps[row])
        for index in range(len(here)):
            level, near = np.int16(here[index]), np.int16(0)
            lowest, highest = max(np.int16(level - close), np.int16(1)), np.int16(level + close)
            for step in nine:
                other = np.int16(levels[np.uint64(first + step + index)])
                near = np.int16(near + ((other >= lowest) & (other <= highest)))
            dependences[index] += near
