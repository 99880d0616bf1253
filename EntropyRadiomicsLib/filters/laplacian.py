"""The Laplacian of Gaussian, with the values of SimpleITK's LaplacianRecursiveGaussian.

SimpleITK runs Deriche's recursive filters over the whole image. Their impulse responses have a closed form, so here
each pass is a matrix product that gives the box's voxels only. The passes come in SimpleITK's order and, like its own,
round to single precision, so that no voxel changes bins.
"""

from __future__ import annotations

import math
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from EntropyRadiomicsLib.core.volume import Box, Volume
from EntropyRadiomicsLib.filters.window import filled, grown

_REACH = 21
"""In sigmas. The responses fall by a factor of e in 0.73 sigmas, so the rest weighs under 1e-12."""
_NEGLIGIBLE = 1e-10
"""The total weight that missing voxels may have in a value: far below what single precision shows."""
_BLOCK = 128
_CHUNK = 1 << 16

# Deriche's fit: two damped waves. Their complex rates, and amplitudes for the Gaussian and its second derivative.
_RATES = np.array([-1.3932 + 0.6681j, -1.3732 + 2.0787j])
_AMPLITUDES = np.array([[1.3530 - 1.8151j, -0.3531 - 0.0902j], [-1.3563 - 5.2318j, 0.3446 + 2.2355j]])


class _Block(NamedTuple):
    """Some outputs along an axis, the inputs that reach them, and the weights between the two for each response."""

    outputs: slice
    inputs: slice
    weights: NDArray[np.float64]


_SMOOTH, _CURVE, _INFLUENCE = range(3)


def of_gaussian(image: Volume, box: Box, *, sigma: float) -> NDArray[np.float32]:
    """σ² ∇²(G ∗ image) on the box, with σ in millimetres. An axis of one voxel takes no part."""
    shape = image.array.shape
    result = np.zeros(image.array[box].shape, np.float32)
    widths = [sigma / step for step in image.spacing]
    if all(width > length - 1 for width, length in zip(widths, shape, strict=True)):
        return result + np.float32(np.nan)
    outer, inner = grown(box, [_margin(width) for width in widths], shape)
    window, missing = filled(image.array[outer])
    axes = [axis for axis in (2, 1, 0) if shape[axis] > 1]
    blocks = {a: _blocks(sigma, widths[a], window.shape[a], inner[a].start, inner[a].stop) for a in axes}
    for axis in axes:
        # A constant has no curvature. Taking one off makes a flat image give zero, and not round-off.
        term = _along(window, axis, blocks[axis], _CURVE, less=float(window[inner].flat[0]))
        for other in axes:
            if other != axis:
                term = _along(term, other, blocks[other], _SMOOTH)
        result = (result + term.astype(np.float64) * (1 / image.spacing[axis] ** 2)).astype(np.float32)
    if missing is not None:
        influence: NDArray[Any] = missing
        for axis in axes:
            influence = _along(influence, axis, blocks[axis], _INFLUENCE)
        result[influence > _NEGLIGIBLE] = np.nan
    return result


def _margin(width: float) -> int:
    return math.ceil(_REACH * width) + 1


def _responses(sigma: float, width: float) -> NDArray[np.float64]:
    """From the centre outwards: the Gaussian, σ² times its second derivative, and a bound on the size of both."""
    steps = np.arange(2 * _margin(width) + 1)
    narrowest = 0.01  # below it the responses no longer change, and then underflow
    smooth, curve = (_AMPLITUDES @ np.exp(np.outer(_RATES, steps / max(width, narrowest)))).real
    smooth /= 2 * smooth.sum() - smooth[0]
    curve -= (2 * curve.sum() - curve[0]) * smooth
    curve[0] = -2 * curve[1:].sum()
    curve /= curve @ steps.astype(np.float64) ** 2
    return np.array([smooth, sigma**2 * curve, np.abs(smooth) + width**2 * np.abs(curve)])


@lru_cache(maxsize=32)
def _blocks(sigma: float, width: float, length: int, start: int, stop: int) -> tuple[_Block, ...]:
    """The banded matrices from a line of `length` voxels to those in `start:stop`. Its end voxels repeat for ever."""
    responses = _responses(sigma, width)
    tails = np.cumsum(responses[:, ::-1], axis=1)[:, ::-1]
    blocks = []
    for first in range(start, stop, _BLOCK):
        last = min(first + _BLOCK, stop)
        inputs = slice(max(first - _margin(width), 0), min(last + _margin(width), length))
        distances = np.abs(np.arange(first, last)[:, None] - np.arange(inputs.start, inputs.stop))
        weights = responses.take(distances, axis=1, mode="clip")
        for end in (0, -1):
            weights[:, :, end] = tails.take(distances[:, end], axis=1, mode="clip")
        blocks.append(_Block(slice(first - start, last - start), inputs, weights))
    return tuple(blocks)


def _along(
    array: NDArray[Any], axis: int, blocks: tuple[_Block, ...], response: int, *, less: float = 0.0
) -> NDArray[np.float32]:
    """One pass, in double precision, over a few planes at a time."""
    shape = list(array.shape)
    shape[axis] = blocks[-1].outputs.stop
    result = np.empty(shape, np.float32)
    source, target = (array.swapaxes(0, 1), result.swapaxes(0, 1)) if axis == 0 else (array, result)
    step = max(_CHUNK // source[0].size, 1)
    for first in range(0, len(source), step):
        planes = source[first : first + step].astype(np.float64, order="C")
        if less:
            planes -= less
        for outputs, inputs, weights in blocks:
            if axis == 2:
                rows = planes.reshape(-1, planes.shape[2])[:, inputs] @ weights[response].T
                target[first : first + step, :, outputs] = rows.reshape(*planes.shape[:2], -1)
            else:
                target[first : first + step, outputs] = weights[response] @ planes[:, inputs]
    return result
