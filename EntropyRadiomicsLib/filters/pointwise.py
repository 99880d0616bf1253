"""Filters of one voxel at a time. Their scale comes from the whole image's finite voxels."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from EntropyRadiomicsLib.filters.base import Filter, FilterInput

Floats = NDArray[np.float64]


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


def _largest_magnitude(array: NDArray[Any]) -> float:
    low, high = float(array.min()), float(array.max())
    if math.isfinite(low) and math.isfinite(high):
        return max(-low, high)
    return max(float(np.abs(values).max(initial=0)) for values in _finite_slices(array))


def _mean_and_variance(array: NDArray[Any], centre: float) -> tuple[float, float]:
    """Measure the voxels less `centre`, by SimpleITK's formula, whose sums are exact for whole numbers."""
    count, total, squares = 0, 0.0, 0.0
    for values in _finite_slices(array):
        values = np.subtract(values, centre, dtype=np.float64)
        count += values.size
        total += float(values.sum())
        squares += float(np.square(values, out=values).sum())
    if count < 2:
        return math.nan, math.nan
    return total / count, (squares - total * total / count) / (count - 1)


def _finite_slices(array: NDArray[Any]) -> Iterator[NDArray[Any]]:
    """Yield the finite voxels a slice at a time, so that a large image is never copied whole."""
    for plane in array:
        yield plane[np.isfinite(plane)] if plane.dtype.kind == "f" else plane


ORIGINAL = Filter("original", lambda given: [given.array[given.box]])
NORMALIZE = Filter("normalize", _normalize, undefined_where={"normalize": "the image is flat"})
# The order of operations is PyRadiomics', because round-off decides the bin of a value that lies on an edge.
CURVES = (
    _curve("square", lambda values, peak: (1 / np.sqrt(peak) * values) ** 2),
    _curve("squareroot", lambda values, peak: np.sign(values) * np.sqrt(np.abs(values) * peak)),
    _curve("logarithm", _logarithm),
    _curve("exponential", lambda values, peak: np.exp(np.log(peak) / peak * values)),
)
