"""The first-order statistics, from sorted intensities."""

import math

import numpy as np

from EntropyRadiomicsLib.core.arrays import Array
from EntropyRadiomicsLib.core.jit import inner, leaf, summing
from EntropyRadiomicsLib.features.firstorder import COLUMNS, DISPERSIONS, FAMILY
from EntropyRadiomicsLib.features.intensity.levels import DOUBLE_ROUND_OFF, level_of, levels_per_unit
from EntropyRadiomicsLib.features.texture.kernels.sparse_matrix import count_log, entropy, store
from EntropyRadiomicsLib.protocol.features import FeatureSettings

FIRST_DISPERSION = len(COLUMNS) - len(DISPERSIONS)
_MEDIAN, _MEAN, _DEVIATION = (FAMILY.outputs[name].column for name in ("Median", "Mean", "StandardDeviation"))


def of_region(
    ordered: Array, edges: Array, voxel_volume: float, settings: FeatureSettings, *, with_dispersion: bool
) -> Array:
    """Compute COLUMNS for one region's sorted intensities."""
    sizes = np.array([len(ordered)])
    return values(ordered[None], sizes, edges, voxel_volume, settings, with_dispersion=with_dispersion)[0]


def values(
    ordered: Array, sizes: Array, edges: Array, voxel_volume: float, settings: FeatureSettings, *, with_dispersion: bool
) -> Array:
    """Compute COLUMNS for each row of `ordered`, which starts with a region's `sizes[row]` sorted intensities."""
    out = np.empty((len(ordered), len(COLUMNS)))
    flat = 0.0 if settings.convention == "pyradiomics" else math.nan
    excess = 3.0 if settings.convention == "ibsi" else 0.0
    _statistics(ordered, sizes, edges, voxel_volume, float(settings.voxel_shift), flat, excess, out)
    if with_dispersion:
        _dispersions(ordered, sizes, out)
    return out


@leaf
def _statistics(
    ordered: Array, sizes: Array, edges: Array, volume: float, shift: float, flat: float, excess: float, out: Array
) -> None:
    for region in range(len(sizes)):
        size = sizes[region]
        x = ordered[region, :size]
        low, high = x[0], x[size - 1]
        p10, p90 = _percentile(x, 0.1), _percentile(x, 0.9)
        quartiles = _percentile(x, 0.75) - _percentile(x, 0.25)
        mean, deviation, variance, third, fourth = _moments(x)
        middle = x[_count_below(x, p10) : _count_below(x, np.nextafter(p90, math.inf))]
        robust = _moments(middle)[1] if len(middle) else math.nan
        varies = high - low > DOUBLE_ROUND_OFF * max(-low, high)
        skewness = third / (variance * math.sqrt(variance)) if varies else flat
        kurtosis = fourth / (variance * variance) - excess if varies else flat
        square = variance + (mean + shift) * (mean + shift)
        bits, uniformity = _histogram_statistics(x, edges)
        row = out[region]
        store((low, p10, _percentile(x, 0.5), p90, high, quartiles, high - low), row)
        store((mean, deviation, robust, variance, math.sqrt(variance), skewness, kurtosis), row[7:])
        store((square * size, square * size * volume, math.sqrt(square), bits, uniformity), row[14:])


@leaf
def _dispersions(ordered: Array, sizes: Array, out: Array) -> None:
    """Add DISPERSIONS to the other statistics. A divisor that is only round-off counts as 0."""
    for region in range(len(sizes)):
        x, row = ordered[region, : sizes[region]], out[region]
        tiny = DOUBLE_ROUND_OFF * max(-x[0], x[-1])
        lower, upper = _percentile(x, 0.25), _percentile(x, 0.75)
        variation = row[_DEVIATION] / row[_MEAN] if abs(row[_MEAN]) > tiny else math.nan
        dispersion = (upper - lower) / (upper + lower) if abs(upper + lower) > tiny else math.nan
        store((_mean_distance(x, row[_MEDIAN]), variation, dispersion), row[FIRST_DISPERSION:])


@summing
def _mean_distance(x: Array, centre: float) -> float:
    total = 0.0
    for index in range(len(x)):
        total += abs(x[index] - centre)
    return total / len(x)


@inner
def _percentile(x: Array, share: float) -> float:
    """Interpolate a percentile of sorted values.

    It is rounded as numpy rounds it, since voxels are then compared with the result.
    """
    position = (len(x) - 1) * share
    below = int(position)
    part = position - below
    lower, upper = x[below], x[min(below + 1, len(x) - 1)]
    return lower + (upper - lower) * part if part < 0.5 else upper - (upper - lower) * (1 - part)


@inner
def _count_below(x: Array, limit: float) -> int:
    low, high = 0, len(x)
    while low < high:
        middle = (low + high) >> 1
        if x[middle] < limit:
            low = middle + 1
        else:
            high = middle
    return low


@summing
def _moments(x: Array) -> tuple[float, float, float, float, float]:
    """The mean, and the mean absolute, squared, cubed and fourth-power deviations from it."""
    size = len(x)
    total = 0.0
    for index in range(size):
        total += x[index]
    mean = total / size if x[0] < x[size - 1] else x[0]
    first = second = third = fourth = 0.0
    for index in range(size):
        deviation = x[index] - mean
        square = deviation * deviation
        first += abs(deviation)
        second += square
        third += square * deviation
        fourth += square * square
    return mean, first / size, second / size, third / size, fourth / size


@inner
def _histogram_statistics(x: Array, edges: Array) -> tuple[float, float]:
    """The entropy of the grey levels, and the sum of their squared shares."""
    per_unit = levels_per_unit(edges)
    size = float(len(x))
    logs = squares = 0.0
    while len(x):
        level = level_of(x[0], edges, per_unit)
        count = _count_below(x, edges[level]) if level < len(edges) else len(x)
        logs += count_log(float(count))
        squares += float(count) * count
        x = x[count:]
    return entropy(size, logs), squares / (size * size)
