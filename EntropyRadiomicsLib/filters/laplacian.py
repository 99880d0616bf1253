"""The Laplacian of Gaussian, with the values of SimpleITK's LaplacianRecursiveGaussian.

Both run Deriche's recursive filters along each axis in turn. Here a pass keeps only the box's part of its axis, and
runs many lines side by side. The passes come in SimpleITK's order and, like its own, round to single precision, so
that voxels stay in the same bins.
"""

from __future__ import annotations

import math
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from EntropyRadiomicsLib.core.jit import kernel
from EntropyRadiomicsLib.core.threads import thread_map
from EntropyRadiomicsLib.core.volume import Box, Volume
from EntropyRadiomicsLib.filters.window import around, filled

_REACH = 21
"""In sigmas. The responses fall by a factor of e in 0.73 sigmas, so the rest weighs under 1e-12."""
_NEGLIGIBLE = 1e-10
"""The total weight that missing voxels may have in a value: far below what single precision shows."""
_NARROWEST = 0.01
"""In voxels. Below this sigma the responses no longer change, and then underflow."""
_CHUNK = 1 << 16

# Deriche's fit: two damped waves. Their complex rates, and amplitudes for the Gaussian and its second derivative.
_RATES = np.array([-1.3932 + 0.6681j, -1.3732 + 2.0787j])
_GAUSSIAN = np.array([1.3530 - 1.8151j, -0.3531 - 0.0902j])
_SECOND_DERIVATIVE = np.array([-1.3563 - 5.2318j, 0.3446 + 2.2355j])


class _Response(NamedTuple):
    """A symmetric filter: the centre's weight, and for each of two waves its two feedback and two output weights."""

    centre: float
    waves: NDArray[np.float64]


class _Responses(NamedTuple):
    """The Gaussian, σ² times its second derivative, and a bound on the size of both."""

    smooth: _Response
    curve: _Response
    influence: _Response


def of_gaussian(image: Volume, box: Box, *, sigma: float) -> NDArray[np.float32]:
    """σ² ∇²(G ∗ image) on the box, with σ in millimetres. An axis of one voxel takes no part."""
    shape = image.array.shape
    result = np.zeros(image.array[box].shape, np.float32)
    widths = [sigma / step for step in image.spacing]
    if all(width > length - 1 for width, length in zip(widths, shape, strict=True)):
        return result + np.float32(np.nan)
    outer, inner = around(box, [math.ceil(_REACH * width) + 1 for width in widths], shape)
    window, missing = filled(image.array[outer])
    responses = {axis: _responses(sigma, widths[axis]) for axis in (2, 1, 0) if shape[axis] > 1}
    for axis in responses:
        # A constant has no curvature. Taking one off makes a flat image give zero, and not round-off.
        term = _along(window, axis, inner[axis], responses[axis].curve, less=float(window[inner].flat[0]))
        for other in responses:
            if other != axis:
                term = _along(term, other, inner[other], responses[other].smooth)
        result += term.astype(np.float64) * (1 / image.spacing[axis] ** 2)
    if missing is not None:
        influence: NDArray[Any] = missing
        for axis in responses:
            influence = _along(influence, axis, inner[axis], responses[axis].influence)
        result[influence > _NEGLIGIBLE] = np.nan
    return result


@lru_cache(maxsize=64)
def _responses(sigma: float, width: float) -> _Responses:
    """A weight n voxels from the centre is Re Σ amplitude × poleⁿ, so its sums are geometric series."""
    poles = np.exp(_RATES / max(width, _NARROWEST))
    sides, moments = 2 * poles / (1 - poles), poles * (1 + poles) / (1 - poles) ** 3
    smooth = _GAUSSIAN / (_GAUSSIAN @ (1 + sides)).real  # sums to 1
    curve = _SECOND_DERIVATIVE - (_SECOND_DERIVATIVE @ (1 + sides)).real * smooth  # sums to 0
    curve /= (curve @ moments).real  # turns x² into 2
    smooth_centre, curve_centre = smooth.sum().real, -(curve @ sides).real
    bound = np.abs(smooth) + width**2 * np.abs(curve)
    return _Responses(
        _response(smooth_centre, smooth, poles),
        _response(sigma**2 * curve_centre, sigma**2 * curve, poles),
        _response(abs(smooth_centre) + width**2 * abs(curve_centre), bound, np.abs(poles)),
    )


def _response(centre: float, amplitudes: NDArray[Any], poles: NDArray[Any]) -> _Response:
    squares = np.abs(poles) ** 2
    waves = [2 * poles.real, -squares, (amplitudes * poles).real, -squares * amplitudes.real]
    return _Response(float(centre), np.array(waves).T.copy())


def _along(
    array: NDArray[Any], axis: int, kept: slice, response: _Response, *, less: float = 0.0
) -> NDArray[np.float32]:
    """One pass, in double precision, over a few planes at a time. The result stays in the pass's memory order."""
    order = sorted(range(3), key=lambda other: (other != axis, -array.strides[other]))
    source = array.transpose(order)
    target = np.empty((kept.stop - kept.start, *source.shape[1:]), np.float32)
    step = max(_CHUNK // source[:, 0].size, 1)

    def fill(first: int) -> None:
        lines = source[:, first : first + step].astype(np.float64, order="C")
        if less:
            lines -= less
        results = target.reshape(len(target), -1)
        _filter(lines.reshape(len(lines), -1), kept.start, *response, results, first * target.shape[2])

    thread_map(fill, range(0, source.shape[1], step))
    return target.transpose(np.argsort(order))


@kernel(fastmath={"contract"})
def _filter(
    lines: NDArray[np.float64],
    start: int,
    centre: float,
    waves: NDArray[np.float64],
    results: NDArray[np.float32],
    column: int,
) -> None:
    """Filter each column, forwards then backwards, into the results from `column` on. Their first row is `start`.

    A line's end voxels repeat for ever.
    """
    a1, a2, p1, p2 = waves[0, 0], waves[0, 1], waves[0, 2], waves[0, 3]
    b1, b2, q1, q2 = waves[1, 0], waves[1, 1], waves[1, 2], waves[1, 3]
    length, count = lines.shape
    stop = start + len(results)
    states, forward = np.empty((4, count)), np.empty((len(results), count))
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
