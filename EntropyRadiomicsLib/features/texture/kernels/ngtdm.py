"""The NGTDM and its formulas."""

import math

import numpy as np

from EntropyRadiomicsLib.core.arrays import Array
from EntropyRadiomicsLib.core.jit import inner, leaf, summing
from EntropyRadiomicsLib.features.texture.kernels.neighbours import STRETCH, Stack, as_tuple
from EntropyRadiomicsLib.features.texture.kernels.sparse_matrix import store
from EntropyRadiomicsLib.features.texture.ngtdm import COLUMNS, FAMILY
from EntropyRadiomicsLib.protocol.features import FeatureSettings

_FLAT_COARSENESS = 1e6


def values(stack: Stack, wanted: int, settings: FeatureSettings) -> Array:
    """Compute the NGTDM's features of each region.

    A voxel with no neighbour has a difference of 0, except that IBSI leaves it out. A flat slice enters the mean
    over slices with IBSI's stand-ins, which are PyRadiomics' too.
    """
    out = np.empty((len(stack), len(COLUMNS)))
    _measure(
        *(stack.levels, stack.at, stack.starts, *stack.nines(settings.distances)),
        *(settings.convention != "ibsi", settings.convention == "pyradiomics" or stack.of_slices),
        wanted != FAMILY.outputs["Coarseness"].column,
        np.empty(STRETCH, np.uint32),
        np.empty(STRETCH, np.uint16),
        np.zeros((5, stack.top + 1)),
        out,
    )
    if stack.of_slices:
        out[np.isnan(out).any(axis=1)] = math.nan  # no voxel of that slice has a neighbour
    return out


@leaf
def _measure(
    levels: Array,
    at: Array,
    starts: Array,
    steps: Array,
    own: int,
    count_lonely: bool,
    stand_ins: bool,
    with_pairs: bool,
    totals: Array,
    neighbours: Array,
    work: Array,
    out: Array,
) -> None:
    voxels, differences, i, n, s = work[0], work[1], work[2], work[3], work[4]
    first = end = np.int64(0)
    for region in range(len(starts) - 1):
        for voxel in at[starts[region] : starts[region + 1]]:
            if voxel >= end:
                first = np.int64(voxel)
                end = min(first + STRETCH, np.int64(at[-1]) + 1)
                _sum_neighbours(levels, first, end, steps, totals, neighbours)
            index, level = np.uint64(voxel - first), levels[np.uint64(voxel)]
            count = np.int64(neighbours[index])
            if count > own:  # the voxel itself is in both sums, where it cancels
                voxels[level] += 1
                differences[level] += abs(level * count - totals[index]) / (count - own)
            elif count_lonely:
                voxels[level] += 1
        occupied = np.uint64(0)
        for level in range(1, len(voxels)):
            i[occupied], n[occupied], s[occupied] = level, voxels[level], differences[level]
            occupied += np.uint64(voxels[level] > 0)
            voxels[level] = differences[level] = 0
        _features(i[:occupied], n, s, stand_ins, with_pairs, out[region])


@inner
def _sum_neighbours(levels: Array, first: int, end: int, steps: Array, totals: Array, neighbours: Array) -> None:
    """For each position, in the region or not: the sum of the levels at these steps, and how many are not 0."""
    size = end - first
    for index in range(size):
        totals[index] = neighbours[index] = 0
    for row in range(len(steps)):
        nine = as_tuple(steps[row])
        for index in range(size):
            total = count = np.uint16(0)
            for step in nine:
                other = levels[np.uint64(first + step + index)]
                total, count = np.uint16(total + other), np.uint16(count + min(other, np.uint16(1)))
            totals[index] += total
            neighbours[index] += count


@summing
def _features(i: Array, n: Array, s: Array, stand_ins: bool, with_pairs: bool, out: Array) -> None:
    """Write COLUMNS, from each occupied level, its number of voxels and their summed differences.

    Only Coarseness can do without the pairs of levels.
    """
    total = differences = weighted = spread = change = complexity = strength = 0.0
    for a in range(len(i)):
        total += n[a]
        differences += s[a]
        weighted += n[a] * s[a]
        for b in range(a * with_pairs):  # each pair of levels once; these sums are doubled below
            gap = i[a] - i[b]
            spread += n[a] * n[b] * gap * gap
            change += abs(i[a] * n[a] - i[b] * n[b])
            complexity += gap * (n[a] * s[a] + n[b] * s[b]) / (n[a] + n[b])
            strength += (n[a] + n[b]) * gap * gap
    zero = 0.0 if stand_ins else math.nan
    coarseness = total / weighted if weighted else (_FLAT_COARSENESS if stand_ins else math.nan)
    pairs = len(i) * (len(i) - 1)
    contrast = 2 * spread * differences / (total * total * total * pairs) if pairs else zero
    busyness = weighted / (2 * change) if change else zero
    strength = 2 * strength / (total * differences) if differences else zero
    store((coarseness, contrast, busyness, 2 * complexity / total if total else math.nan, strength), out)
