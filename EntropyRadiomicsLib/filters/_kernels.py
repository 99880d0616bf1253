"""The filters' compiled loops. They are apart so that listing the filters does not import numba."""

import numpy as np
from numpy.typing import NDArray

from EntropyRadiomicsLib.core.arrays import Array, Floats
from EntropyRadiomicsLib.core.jit import inner, leaf
from EntropyRadiomicsLib.core.lanes import WIDTH, fused, load, store


@leaf
def deriche(
    lines: Floats,
    less: float,
    start: int,
    centre: float,
    waves: Floats,
    results: NDArray[np.float32],
    columns: tuple[int, int],
    sums: Floats,
) -> None:
    """Filter each column, less a constant, into these columns of the results. Their first row is `start`.

    A line's end voxels repeat for ever. The rows of `lines` are a multiple of `WIDTH` long, and `sums` has `WIDTH`
    columns for each row of the results.
    """
    length, stop = len(lines), start + len(results)
    first, end = columns
    for column in range(0, end - first, WIDTH):
        _sweep(lines, column, less, (0, stop, 1), start, centre, waves, sums)
        _sweep(lines, column, less, (length - 1, start - 1, -1), start, centre, waves, sums)
        for row in range(len(results)):
            target = results[row, first + column : min(first + column + WIDTH, end)]
            for index in range(len(target)):
                target[index] = sums[row, index]


@inner
def _sweep(
    lines: Floats,
    column: int,
    less: float,
    places: tuple[int, int, int],
    start: int,
    centre: float,
    waves: Floats,
    sums: Floats,
) -> None:
    """Run both waves along `WIDTH` lines. Forwards this starts the sums, and backwards it adds to them."""
    a1, a2, p1, p2 = waves[0, 0], waves[0, 1], waves[0, 2], waves[0, 3]
    b1, b2, q1, q2 = waves[1, 0], waves[1, 1], waves[1, 2], waves[1, 3]
    first, last, step = places
    edge = load(lines, (first, column)) - less
    u1 = u2 = edge * (1 / (1 - a1 - a2))
    v1 = v2 = edge * (1 / (1 - b1 - b2))
    for place in range(first, last, step):
        values, row = load(lines, (place, column)) - less, place - start
        if 0 <= row < len(sums):
            total = values * centre if step > 0 else load(sums, (row, 0))
            store(fused(v2, q2, fused(v1, q1, fused(u2, p2, fused(u1, p1, total)))), sums, (row, 0))
        u1, u2 = fused(u2, a2, fused(u1, a1, values)), u1
        v1, v2 = fused(v2, b2, fused(v1, b1, values)), v1


@leaf
def convolve(lines: Array, taps: Array, stride: int, result: Array) -> None:
    """Convolve each line with taps that lie `stride` apart, in blocks that stay in the processor's cache."""
    for line in range(result.shape[0]):
        for start in range(0, result.shape[1], 1024):
            sums = result[line, start : start + 1024]
            for i in range(sums.size):
                sums[i] = 0
            for tap in range(0, taps.size, 2):
                first, second = taps[tap], taps[tap + 1]
                ahead = lines[line, start + (taps.size - 1 - tap) * stride :]
                behind = lines[line, start + (taps.size - 2 - tap) * stride :]
                for i in range(sums.size):
                    sums[i] = sums[i] + first * ahead[i] + second * behind[i]
