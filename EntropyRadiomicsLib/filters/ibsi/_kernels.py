"""The compiled loops of separable filtering. Each voxel's sum runs in one order, wherever the voxel lies."""

import numpy as np

from EntropyRadiomicsLib.core.arrays import Array, Integers
from EntropyRadiomicsLib.core.jit import kernel, leaf

_BLOCK = 1024


@kernel(no_cpython_wrapper=True, fastmath={"contract"})
def _correlate(values: Array, stride: int, weights: Array, places: Integers, count: int, result: Array) -> None:
    """Sum the values at `places` strides ahead. The taps come in fives, and a block stays in the processor's cache."""
    for start in range(0, result.size, _BLOCK):
        sums = result[start : start + _BLOCK]
        for tap in range(0, count, 5):
            p, q, r, s, t = weights[tap], weights[tap + 1], weights[tap + 2], weights[tap + 3], weights[tap + 4]
            a, b = values[start + places[tap] * stride :], values[start + places[tap + 1] * stride :]
            c, d = values[start + places[tap + 2] * stride :], values[start + places[tap + 3] * stride :]
            e = values[start + places[tap + 4] * stride :]
            if tap:
                for i in range(sums.size):
                    sums[i] = sums[i] + p * a[i] + q * b[i] + r * c[i] + s * d[i] + t * e[i]
            else:
                for i in range(sums.size):
                    sums[i] = np.float32(0) + p * a[i] + q * b[i] + r * c[i] + s * d[i] + t * e[i]


@leaf
def separable(
    window: Array,
    row: int,
    weights: Array,
    places: Integers,
    counts: Integers,
    signs: Array,
    largest: bool,
    scale: float,
    planes: Array,
    result: Array,
) -> None:
    """Filter a plane at a time with each term, and keep their sum or the largest.

    Args:
        window: The result's voxels and their margins, flat, in rows of length `row`.
        weights, places, counts: By term and axis, the taps. A count of 0 reuses the last term's pass.
        signs: By term, the two factors with which it competes for the largest.
        planes: Room for four of the window's planes, each flat.
    """
    depth, height, width = result.shape
    area, factor = planes.shape[1], np.float32(scale)
    size = (height - 1) * row + width
    across, down, along, pooled = planes[0], planes[1, : height * row], planes[2, :size], planes[3, :size]
    for z in range(depth):
        for term in range(len(counts)):
            _correlate(window[z * area :], area, weights[term, 0], places[term, 0], counts[term, 0], across)
            _correlate(across, row, weights[term, 1], places[term, 1], counts[term, 1], down)
            first = term == 0 and not largest
            _correlate(down, 1, weights[term, 2], places[term, 2], counts[term, 2], pooled if first else along)
            if largest:
                one, other = signs[term, 0], signs[term, 1]
                if term == 0:
                    pooled[:] = -np.inf
                for i in range(size):
                    value, best = along[i], pooled[i]
                    best = one * value if one * value > best else best
                    best = other * value if other * value > best else best
                    pooled[i] = best + (value - value)  # NaN for NaN or infinity, and it stays
            elif term:
                for i in range(size):
                    pooled[i] += along[i]
        for y in range(height):
            line, source = result[z, y], pooled[y * row :]
            for i in range(width):
                line[i] = source[i] * factor + (source[i] - source[i])
