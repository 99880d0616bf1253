"""Exact sums over all pairs of a region's voxels, weighted by 1 / their distance, without visiting the pairs.

The weight depends only on the offset between two voxels, and not on its signs. So along each axis it is a series of
cosines, and cos k(x − x') = cos kx cos kx' + sin kx sin kx' parts the two voxels. A sum over pairs is then a sum over
frequencies, as in convolution by FFT. With x counted from the middle of the box, the cosines see only the even part of
the values and the sines only the odd part. The transforms are matrix products, which need no padding.
"""

import math
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from EntropyRadiomicsLib.core.arrays import Array, Mask
from EntropyRadiomicsLib.core.jit import leaf, summing
from EntropyRadiomicsLib.core.volume import Vector

_BLOCK = 1 << 14  # frequencies handled at once, so that they stay in the cache
_PAIR_COST = 2.5  # of a pair, in the transforms' time for one voxel of the box and one of its edges


def pair_sums(mask: Mask, values: Array, spacing: Vector) -> tuple[float, float, float]:
    """Sum w, w × a × b and w × a² over the ordered pairs (a, b) of the mask's values, which are in storage order.

    A region with few voxels for its box, such as small pieces far apart, is quicker pair by pair.
    """
    if _PAIR_COST * len(values) ** 2 < mask.size * (sum(mask.shape) + 500):
        return by_pairs(mask, values, spacing)
    return by_frequencies(mask, values, spacing)


def by_pairs(mask: Mask, values: Array, spacing: Vector) -> tuple[float, float, float]:
    z, y, x = (index * step for index, step in zip(mask.nonzero(), spacing, strict=True))
    return _visit_pairs(z, y, x, values)


def by_frequencies(mask: Mask, values: Array, spacing: Vector) -> tuple[float, float, float]:
    fields = np.zeros((3, *mask.shape))
    fields[0], fields[1][mask] = mask, values
    np.square(fields[1], out=fields[2])
    spectrum, sums = _weight_spectrum(mask.shape, spacing), np.zeros(3)
    planes = max(1, _BLOCK // spectrum[0].size)
    for part, (deep, high, wide) in _parities(fields):
        by_plane = (deep @ part.reshape(3, part.shape[1], -1)).reshape(3, len(deep), *part.shape[2:])
        for start in range(0, len(deep), planes):
            by_row = high @ by_plane[:, start : start + planes]
            ones, plain, squares = (by_row.reshape(-1, part.shape[3]) @ wide.T).reshape(3, -1)
            sums += _weighted_sums(spectrum[start : start + planes].ravel(), ones, plain, squares)
    return float(sums[0]), float(sums[1]), float(sums[2])


def _parities(fields: Array, axis: int = 1) -> Iterator[tuple[Array, list[Array]]]:
    """Give each part of the fields that is even or odd along every axis, on half of each, with its waves."""
    if axis == fields.ndim:
        yield fields, []
        return
    size, before = fields.shape[axis], (slice(None),) * axis
    upper, lower = fields[*before, size // 2 :], fields[*before, (size - 1) // 2 :: -1]
    for fold, waves in zip((np.add, np.subtract)[:size], _waves(size), strict=False):
        for part, others in _parities(fold(upper, lower), axis + 1):
            yield part, [waves, *others]


@lru_cache(maxsize=32)
def _waves(size: int) -> tuple[Array, Array]:
    """The cosines and the sines, by frequency and by position in the upper half of an axis."""
    positions = np.arange(size // 2, size) - (size - 1) / 2
    angles = np.outer(np.arange(size), positions) * (math.pi / max(size - 1, 1))
    return np.cos(angles) * np.where(positions, 1, 0.5), np.sin(angles)  # folding counts the middle twice


def _weight_spectrum(shape: tuple[int, ...], spacing: Vector) -> Array:
    """The coefficients of 1 / distance as a series of cosines, for every offset within the box."""
    z, y, x = ((np.arange(size) * step) ** 2 for size, step in zip(shape, spacing, strict=True))
    weights = z[:, None, None] + (y[:, None] + x)
    weights[0, 0, 0] = math.inf  # a voxel is no pair with itself
    np.reciprocal(np.sqrt(weights, out=weights), out=weights)
    deep, high, wide = map(_cosine_transform, shape)
    weights = (weights.reshape(-1, shape[2]) @ wide.T).reshape(shape)
    return (deep @ (high @ weights).reshape(shape[0], -1)).reshape(shape)


@lru_cache(maxsize=32)
def _cosine_transform(size: int) -> Array:
    """The matrix from values at 0 to size − 1 to the coefficients of their series: an inverse DCT of type I."""
    if size == 1:
        return np.ones((1, 1))
    index, ends = np.arange(size), np.r_[0.5, np.ones(size - 2), 0.5]
    return np.cos(np.outer(index, index) * (math.pi / (size - 1))) * np.outer(ends, ends) * (2 / (size - 1))


@leaf
def _weighted_sums(weights: Array, ones: Array, plain: Array, squares: Array) -> tuple[float, float, float]:
    return _products(weights, ones, plain, squares)


@summing
def _products(weights: Array, ones: Array, plain: Array, squares: Array) -> tuple[float, float, float]:
    total = products = powers = 0.0
    for index in range(len(weights)):
        total += weights[index] * ones[index] * ones[index]
        products += weights[index] * plain[index] * plain[index]
        powers += weights[index] * ones[index] * squares[index]
    return total, products, powers


@leaf
def _visit_pairs(z: Array, y: Array, x: Array, values: Array) -> tuple[float, float, float]:
    return _pairs(z, y, x, values)


@summing
def _pairs(z: Array, y: Array, x: Array, values: Array) -> tuple[float, float, float]:
    total = products = powers = 0.0
    for a in range(len(values)):
        weights = plain = squares = 0.0
        for b in range(a):
            weight = 1 / math.sqrt((z[a] - z[b]) ** 2 + (y[a] - y[b]) ** 2 + (x[a] - x[b]) ** 2)
            weights += weight
            plain += weight * values[b]
            squares += weight * values[b] * values[b]
        total += 2 * weights
        products += 2 * values[a] * plain
        powers += squares + weights * values[a] * values[a]
    return total, products, powers
