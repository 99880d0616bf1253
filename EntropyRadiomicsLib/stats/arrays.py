"""Array types, and summaries of columns."""

from __future__ import annotations

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.int64]
Flags: TypeAlias = NDArray[np.bool_]
Strings: TypeAlias = NDArray[np.str_]
ROUND_OFF = 1e-12
_CELLS_IN_CACHE = 30_000


def moments(values: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """The weighted mean and variance of each column."""
    shares = weights / weights.sum()
    mean = shares @ values
    return mean, shares @ np.square(values - mean)


def quantiles(values: Floats, weights: Floats, levels: Floats) -> Floats:
    """Levels × columns: the first value at which a column's cumulative weight reaches each level, skipping NaN."""
    columns = np.ascontiguousarray(values.T)
    order = columns.argsort(axis=1)
    ordered = np.take_along_axis(columns, order, axis=1)
    cumulative = np.where(np.isnan(ordered), 0, weights[order]).cumsum(axis=1)
    reached = np.maximum(levels - 1e-9, 1e-12)  # a level met exactly must not hang on round-off
    found = [
        column[totals.searchsorted(reached * totals[-1])] for column, totals in zip(ordered, cumulative, strict=True)
    ]
    return np.reshape(found, (len(columns), len(levels))).T


def band_means(values: Floats, weights: Floats, edges: Floats) -> Floats:
    """Bands × columns: the weighted mean of a column's values between each two quantile levels, skipping NaN.

    A row that straddles an edge shares its weight between the bands. A column with no value gives zeros.
    """
    blocks = np.array_split(values.T, values.size // _CELLS_IN_CACHE + 1)
    return np.concatenate([_band_means(np.ascontiguousarray(columns), weights, edges) for columns in blocks]).T


def _band_means(columns: Floats, weights: Floats, edges: Floats) -> Floats:
    order = columns.argsort(axis=1)
    ordered = np.take_along_axis(columns, order, axis=1)
    shares = np.where(np.isnan(ordered), 0, weights[order])
    shares /= np.maximum(shares.sum(axis=1, keepdims=True), 1e-300)
    ordered[np.isnan(ordered)] = 0
    reached = shares.cumsum(axis=1)
    levels = np.r_[edges[:-1] + 1e-9, edges[1:] - 1e-9]  # an edge met exactly must not hang on round-off
    places = np.array([totals.searchsorted(levels) for totals in reached], np.int64).reshape(len(columns), len(levels))
    first, last = np.split(places.clip(max=len(weights) - 1), 2, axis=1)
    each = np.arange(len(columns))[:, None]
    least, greatest = ordered[each, first], ordered[each, last]
    ordered[(reached < edges[0]) | (reached - shares > edges[-1])] = 0  # so that no outlier costs the sums precision
    sums = (shares * ordered).cumsum(axis=1)
    inside = sums[each, last] - sums[each, first]
    inside += (reached[each, first] - edges[:-1]) * least - (reached[each, last] - edges[1:]) * greatest
    return np.clip(inside / np.diff(edges), least, greatest)


def group_means(values: Floats, groups: Integers) -> Floats:
    """The mean of each group's rows, in the order of the groups' numbers."""
    order = groups.argsort(kind="stable")
    _, starts, counts = np.unique(groups[order], return_index=True, return_counts=True)
    return np.add.reduceat(values[order], starts) / counts[:, None]


def normalised(values: Floats) -> Floats:
    """Scaled so that the last axis sums to one."""
    return values / values.sum(axis=-1, keepdims=True)


def softmax(scores: Floats) -> Floats:
    """As `scipy.special.softmax` on the last axis, whose import would slow the start of every prediction."""
    first = np.ascontiguousarray(scores.T)  # NumPy reduces a short last axis ten times more slowly
    shares = np.exp(first - first.max(axis=0))
    return np.ascontiguousarray((shares / shares.sum(axis=0)).T)


def varies(values: Floats) -> Flags:
    """Whether each column differs between rows by more than round-off."""
    return np.ptp(values, axis=0) > ROUND_OFF * np.abs(values).max(axis=0)


def distinct_counts(values: Floats) -> Integers:
    """How many different values each column has, other than NaN."""
    ordered = np.sort(values, axis=0)
    return (ordered[1:] > ordered[:-1]).sum(axis=0) + ~np.isnan(ordered).all(axis=0)


def squared_distances(first: Floats, second: Floats) -> Floats:
    distances = first @ second.T
    distances *= -2
    distances += np.einsum("ij,ij->i", first, first)[:, None]
    distances += np.einsum("ij,ij->i", second, second)
    return np.maximum(distances, 0, out=distances)


def crossed(first: Floats, second: Floats) -> Floats:
    """Multiply each column of one array by each column of the other, as an interaction does."""
    return (first[:, :, None] * second[:, None, :]).reshape(len(first), -1)
