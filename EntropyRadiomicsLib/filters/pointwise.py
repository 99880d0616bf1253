"""Filters of one voxel at a time. Their scale comes from the whole image's finite voxels."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from EntropyRadiomicsLib.core.volume import Box


def normalize(array: NDArray[Any], box: Box) -> NDArray[np.float64]:
    """SimpleITK's Normalize: (x − mean) / SD, with the sample SD. NaN if the image is flat."""
    values = array[box].astype(np.float64)
    mean, variance = _mean_and_variance(array, 0.0)
    if variance < 1e-6 * mean**2:  # the sums have cancelled, so take them again about the mean
        shift, variance = _mean_and_variance(array, mean)
        mean += shift
    if not variance > (1e-14 * mean) ** 2:
        return np.full(values.shape, np.nan)
    return (values - mean) * (1 / math.sqrt(variance))


def curve(kind: str, array: NDArray[Any], box: Box) -> NDArray[np.float64]:
    """The square, square root, logarithm or exponential, scaled to keep the image's largest magnitude.

    The order of operations is PyRadiomics', because round-off decides the bin of a value that lies on an edge.
    """
    values = array[box].astype(np.float64)
    peak = _largest_magnitude(array) or 1.0
    if kind == "square":
        return (1 / np.sqrt(peak) * values) ** 2
    if kind == "squareroot":
        return np.sign(values) * np.sqrt(np.abs(values) * peak)
    if kind == "logarithm":
        # Adding 1 costs a very small value its digits.
        log = np.log1p if peak < 1e-6 else lambda magnitude: np.log(magnitude + 1)
        return np.sign(values) * log(np.abs(values)) * (peak / log(peak))
    return np.exp(np.log(peak) / peak * values)


def _largest_magnitude(array: NDArray[Any]) -> float:
    low, high = float(array.min()), float(array.max())
    if math.isfinite(low) and math.isfinite(high):
        return max(-low, high)
    return max(float(np.abs(values).max(initial=0)) for values in _finite_slices(array))


def _mean_and_variance(array: NDArray[Any], centre: float) -> tuple[float, float]:
    """Of the voxels less `centre`, by SimpleITK's formula, whose sums are exact for whole numbers."""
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
    """A slice at a time, so that a large image is never copied whole."""
    for plane in array:
        yield plane[np.isfinite(plane)] if plane.dtype.kind == "f" else plane
