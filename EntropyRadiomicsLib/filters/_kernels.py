"""The filters' compiled loops. They are apart so that listing the filters does not import numba."""

import numpy as np
from numpy.typing import NDArray

from EntropyRadiomicsLib.core.arrays import Array, Floats
from EntropyRadiomicsLib.core.jit import kernel, leaf


@kernel(fastmath={"contract"})
def deriche(
    lines: Floats,
    start: int,
    centre: float,
    waves: Floats,
    results: NDArray[np.float32],
    column: int,
    room: Floats,
) -> None:
    """Filter each column, forwards then backwards, into the results from `column` on. Their first row is `start`.

    A line's end voxels repeat for ever. `room` has the columns of `lines`, and four rows more than the results.
    """
    a1, a2, p1, p2 = waves[0, 0], waves[0, 1], waves[0, 2], waves[0, 3]
    b1, b2, q1, q2 = waves[1, 0], waves[1, 1], waves[1, 2], waves[1, 3]
    length, count = lines.shape
    stop = start + len(results)
    states, forward = room[:4], room[4:]
    for backwards in range(2):
        first, last, step = (length - 1, start - 1, -1) if backwards else (0, stop, 1)
        for i in range(count):
            states[0, i] = states[1, i] = lines[first, i] / (1 - a1 - a2)
            states[2, i] = states[3, i] = lines[first, i] / (1 - b1 - b2)
        for place in range(first, last, step):
            # Each wave's two states take turns as the older one, which the new state replaces.
            old, new = place & 1, 1 - (place & 1)
            u1, u2, v1, v2, values = states[new], states[old], states[2 + new], states[2 + old], lines[place]
            if start <= place < stop:
                half, whole = forward[place - start], results[place - start, column:]
                if backwards:
                    for i in range(count):
                        whole[i] = half[i] + p1 * u1[i] + p2 * u2[i] + q1 * v1[i] + q2 * v2[i]
                else:
                    for i in range(count):
                        half[i] = centre * values[i] + p1 * u1[i] + p2 * u2[i] + q1 * v1[i] + q2 * v2[i]
            for i in range(count):
                u2[i] = values[i] + a1 * u1[i] + a2 * u2[i]
                v2[i] = values[i] + b1 * v1[i] + b2 * v2[i]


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
