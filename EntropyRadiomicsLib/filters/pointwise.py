"""Filters of one voxel at a time. Their scale comes from the whole image's finite voxels."""

import math
from collections.abc import Callable

import numpy as np

from EntropyRadiomicsLib.core.arrays import Array, Floats
from EntropyRadiomicsLib.filters.base import Filter, FilterInput
from EntropyRadiomicsLib.preprocess.intensities import finite_slices


def _normalize(given: FilterInput) -> list[Floats]:
    """Compute (x − mean) / SD with the sample SD, as SimpleITK's Normalize does. It is NaN if the image is flat."""
    values = given.array[given.box].astype(np.float64)
    mean, variance = _mean_and_variance(given.array, 0.0)
    if variance < 1e-6 * mean**2:  # the sums have cancelled, so take them again about the mean
        shift, variance = _mean_and_variance(given.array, mean)
        mean += shift
    if not variance > (1e-14 * mean) ** 2:
        return [np.full(values.shape, np.nan)]
    return [(values - mean) * (1 / math.sqrt(variance))]


def _curve(name: str, formula: Callable[[Floats, float], Floats]) -> Filter:
    """Make a filter from a formula of the values and of the image's largest magnitude, which the formula keeps."""

    def apply(given: FilterInput) -> list[Floats]:
        return [formula(given.array[given.box].astype(np.float64), _largest_magnitude(given.array) or 1.0)]

    return Filter(name, apply)


def _logarithm(values: Floats, peak: float) -> Floats:
    log = np.log1p if peak < 1e-6 else lambda size: np.log(size + 1)  # adding 1 costs a very small value its digits
    return np.sign(values) * log(np.abs(values)) * (peak / log(peak))


def _largest_magnitude(array: Array) -> float:
    low, high = float(array.min()), float(array.max())
    if math.isfinite(low) and math.isfinite(high):
        return max(-low, high)
    return max(float(np.abs(values).max(initial=0)) for values in finite_slices(array))


def _mean_and_variance(array: Array, centre: float) -> tuple[float, float]:
    """Measure the voxels less `centre`, by SimpleITK's formula, whose sums are exact for whole numbers."""
    count, total, squares = 0, 0.0, 0.0
    for values in finite_slices(array):
        values = np.subtract(values, centre, dtype=np.float64)
        count += values.size
        total += float(values.sum())
        squares += float(np.square(values, out=values).sum())
    if count < 2:
        return math.nan, math.nan
    return total / count, (squares - total * total / count) / (count - 1)


ORIGINAL = Filter("original", lambda given: [given.array[given.box]])
NORMALIZE = Filter("normalize", _normalize, undefined_where={"normalize": "the image is flat"})
# The order of operations is PyRadiomics', because round-off decides the bin of a value that lies on an edge.
CURVES = (
    _curve("square", lambda values, peak: (1 / np.sqrt(peak) * values) ** 2),
    _curve("squareroot", lambda values, peak: np.sign(values) * np.sqrt(np.abs(values) * peak)),
    _curve("logarithm", _logarithm),
    _curve("exponential", lambda values, peak: np.exp(np.log(peak) / peak * values)),
)
