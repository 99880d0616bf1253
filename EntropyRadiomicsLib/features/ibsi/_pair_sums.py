"""Exact sums over all pairs of a region's voxels, weighted by 1 / their distance, without visiting the pairs.

The weight depends only on the offset between two voxels, and not on its signs. So along each axis it is a series of
cosines, and cos k(x − x') = cos kx cos kx' + sin kx sin kx' parts the two voxels. A sum over pairs is then a sum over
frequencies, as in convolution by FFT. The transforms are matrix products, which need no padding, and two symmetries
cut their work:

1. With x counted from the middle of the box, cosines see only the even part of the values and sines only the odd.
2. The upper half of the frequencies repeats the lower, with the sign of every other voxel turned. So each slice is
   split into four lattices, of even or odd rows and columns, which are transformed apart for the lower half only.
"""

import math
from collections.abc import Iterator
from functools import lru_cache
from itertools import product

import numpy as np

from EntropyRadiomicsLib.core.arrays import Array, Mask
from EntropyRadiomicsLib.core.jit import kernel, leaf
from EntropyRadiomicsLib.core.volume import Vector

_BLOCK = 1 << 12  # frequencies handled at once, so that they stay in the cache
# Sums are vectorised only if their terms may be regrouped.
_long_sums = kernel(fastmath={"reassoc", "contract"})


def pair_sums(mask: Mask, values: Array, spacing: Vector) -> tuple[float, float, float]:
    """Sum w, w × a × b and w × a² over the ordered pairs (a, b) of the mask's values, which are in storage order.

    A region that is tiny, or has few voxels for its box, such as small pieces far apart, is quicker pair by pair.
    """
    if 2 * len(values) ** 2 < mask.size * (sum(mask.shape) + 400) + 2_000_000:  # measured, in about 0.1 ns
        return by_pairs(mask, values, spacing)
    return by_frequencies(mask, values, spacing)


def by_pairs(mask: Mask, values: Array, spacing: Vector) -> tuple[float, float, float]:
    z, y, x = (index * float(step) for index, step in zip(mask.nonzero(), spacing, strict=True))
    return _visit_pairs(z, y, x, values)


def by_frequencies(mask: Mask, values: Array, spacing: Vector) -> tuple[float, float, float]:
    slices, rows, columns = mask.shape
    shape = slices, rows | 3, columns | 3  # so that each half of a slice splits into equal lattices
    inside, plain = np.zeros(shape, bool), np.zeros(shape)
    inside[:, :rows, :columns] = mask
    plain[inside] = values
    spectrum, sums = _weight_spectrum(shape, spacing), np.zeros(3)
    part, line = np.empty((3, 2, 2, (slices + 1) // 2, rows // 4 + 1, columns // 4 + 1)), np.empty((3, shape[2]))
    for signs in product(*((1.0, -1.0)[:size] for size in shape)):
        _fold(inside, plain, signs, line, part)
        waves = (_waves(size)[sign < 0] for size, sign in zip(shape, signs, strict=True))
        for weights, block in zip(spectrum, _transform(part, *waves), strict=True):
            sums += _weighted_sums(weights[0], block)
    return float(sums[0]), float(sums[1]), float(sums[2])


@leaf
def _fold(inside: Mask, plain: Array, signs: tuple[float, float, float], line: Array, part: Array) -> None:
    """Write the lattices of 1, the value and its square, plus or minus their mirror images, on half of each axis."""
    slices, rows, columns = plain.shape
    for z in range(slices // 2, slices):
        for y in range(rows // 2, rows):
            up, back = slices - 1 - z, rows - 1 - y
            mirrors = (z, y, 1.0), (up, y, signs[0]), (z, back, signs[1]), (up, back, signs[0] * signs[1])
            for x in range(columns):
                ones = values = squares = 0.0
                for a, b, sign in mirrors:
                    value = plain[np.uint64(a), np.uint64(b), x]
                    ones += sign * inside[np.uint64(a), np.uint64(b), x]
                    values += sign * value
                    squares += sign * value * value
                line[0, x], line[1, x], line[2, x] = ones, values, squares
            row, middle = y - rows // 2, columns // 2
            for field in range(3):
                even, odd = (
                    part[field, row & 1, 0, z - slices // 2, row >> 1],
                    part[field, row & 1, 1, z - slices // 2, row >> 1],
                )
                right, left = line[field, middle:], line[field, middle::-1]
                for x in range(len(even)):
                    even[x] = right[2 * x] + signs[2] * left[2 * x]
                    odd[x] = right[2 * x + 1] + signs[2] * left[2 * x + 1]


def _transform(lattices: Array, deep: Array, high: Array, wide: Array) -> Iterator[Array]:
    """Transform by a matrix of (frequency, position) for each axis. Gives blocks of (field, lattice, frequency).

    Args:
        lattices: By field, parity of the row, parity of the column, slice, row and column.
    """
    count, _, _, slices, rows, columns = lattices.shape
    by_plane = (deep @ lattices.reshape(count, 2, 2, slices, -1)).reshape(count, 2, 2, -1, rows, columns)
    high, wide = (np.stack([own[: len(own) // 2 + 1, first::2] for first in (0, 1)]) for own in (high, wide))
    planes, wide = max(1, _BLOCK // (high.shape[1] * wide.shape[1])), wide.transpose(0, 2, 1).copy()
    for start in range(0, len(deep), planes):
        by_row = high[:, None, None] @ by_plane[:, :, :, start : start + planes]
        yield (by_row.reshape(count, 2, 2, -1, columns) @ wide).reshape(count, 4, -1)


@lru_cache(maxsize=16)
def _waves(size: int) -> tuple[Array, Array]:
    """The cosines and the sines, by frequency and by position in the upper half of an axis."""
    positions = np.arange(size // 2, size) - (size - 1) / 2
    angles = np.outer(np.arange(size), positions) * (math.pi / max(size - 1, 1))
    return np.cos(angles) * np.where(positions, 1, 0.5), np.sin(angles)  # folding counts the middle twice


def _weight_spectrum(shape: tuple[int, ...], spacing: Vector) -> list[Array]:
    """The coefficients of 1 / distance as a series of cosines, for each lattice of offsets within the box."""
    deep, high, wide = _cosine_transform(shape[0]), *map(_for_lattices, shape[1:])
    z, y, x = (
        np.arange(matrix.shape[1]) * float(step) for matrix, step in zip((deep, high, wide), spacing, strict=True)
    )
    y, x = y.reshape(-1, 2).T[:, None, None, :, None], x.reshape(-1, 2).T[:, None, None, :]
    weights = np.add(z[:, None, None] ** 2, y**2 + x**2, order="C")
    weights.flat[0] = math.inf  # a voxel is no pair with itself
    np.reciprocal(np.sqrt(weights, out=weights), out=weights)
    return list(_transform(weights[None], deep, high, wide))


@lru_cache(maxsize=16)
def _cosine_transform(size: int) -> Array:
    """The matrix from values at 0 to size − 1 to the coefficients of their series: an inverse DCT of type I."""
    if size == 1:
        return np.ones((1, 1))
    index, ends = np.arange(size), np.r_[0.5, np.ones(size - 2), 0.5]
    return np.cos(np.outer(index, index) * (math.pi / (size - 1))) * np.outer(ends, ends) * (2 / (size - 1))


@lru_cache(maxsize=16)
def _for_lattices(size: int) -> Array:
    """The same with an even number of positions. Each frequency but the middle one stands for its mirror image too."""
    return np.pad(_cosine_transform(size), ((0, 0), (0, 1))) * np.where(np.arange(size) == size // 2, 1, 2)[:, None]


@_long_sums
def _weighted_sums(weights: Array, fields: Array) -> tuple[float, float, float]:
    """Sum over the frequencies and the pairs of lattices, whose offsets lie on the lattice `one ^ other`."""
    total = products = squares = 0.0
    for one in range(4):
        for at in range(weights.shape[1]):
            ones = plain = 0.0
            for other in range(4):
                ones += weights[one ^ other, at] * fields[0, other, at]
                plain += weights[one ^ other, at] * fields[1, other, at]
            total += ones * fields[0, one, at]
            products += plain * fields[1, one, at]
            squares += ones * fields[2, one, at]
    return total, products, squares


@_long_sums
def _visit_pairs(z: Array, y: Array, x: Array, values: Array) -> tuple[float, float, float]:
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
