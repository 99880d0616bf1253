"""The Laplacian of Gaussian, with the values of SimpleITK's LaplacianRecursiveGaussian.

Both run Deriche's recursive filters along each axis in turn. Here a pass keeps only the box's part of its axis, and
runs many lines side by side. The passes come in SimpleITK's order and, like its own, round to single precision, so
that voxels stay in the same bins.
"""

import math
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from EntropyRadiomicsLib.core.arrays import Array, Floats
from EntropyRadiomicsLib.core.threads import thread_map
from EntropyRadiomicsLib.core.volume import Box, Volume
from EntropyRadiomicsLib.filters.base import Filter, FilterInput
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
    waves: Floats


class _Responses(NamedTuple):
    """The Gaussian, σ² times its second derivative, and a bound on the size of both."""

    smooth: _Response
    curve: _Response
    influence: _Response


def _names(given: FilterInput) -> list[str]:
    return [f"log-sigma-{str(sigma).replace('.', '-')}-mm-3D" for sigma in given.settings.log_sigmas]


def _images(given: FilterInput) -> Iterator[NDArray[np.float32]]:
    return (_of_gaussian(given.image, given.box, float(sigma)) for sigma in given.settings.log_sigmas)


def _of_gaussian(image: Volume, box: Box, sigma: float) -> NDArray[np.float32]:
    """Compute σ² ∇²(G ∗ image) on the box, with σ in millimetres. An axis of one voxel takes no part."""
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
        influence: Array = missing
        for axis in responses:
            influence = _along(influence, axis, inner[axis], responses[axis].influence)
        result[influence > _NEGLIGIBLE] = np.nan
    return result


@lru_cache(maxsize=64)
def _responses(sigma: float, width: float) -> _Responses:
    """Fit the filters to a width in voxels.

    A weight n voxels from the centre is Re Σ amplitude × poleⁿ, so its sums are geometric series.
    """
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


def _response(centre: float, amplitudes: Array, poles: Array) -> _Response:
    squares = np.abs(poles) ** 2
    waves = [2 * poles.real, -squares, (amplitudes * poles).real, -squares * amplitudes.real]
    return _Response(float(centre), np.array(waves).T.copy())


def _along(array: Array, axis: int, kept: slice, response: _Response, *, less: float = 0.0) -> NDArray[np.float32]:
    """Filter along one axis, in double precision, a few planes at a time. The result keeps that memory order."""
    from EntropyRadiomicsLib.core.lanes import WIDTH
    from EntropyRadiomicsLib.filters._kernels import deriche

    order = sorted(range(3), key=lambda other: (other != axis, -array.strides[other]))
    source = array.transpose(order)
    target = np.empty((kept.stop - kept.start, *source.shape[1:]), np.float32)
    step = max(_CHUNK // source[:, 0].size, 1)

    def fill(first: int) -> None:
        part, start = source[:, first : first + step], first * target.shape[2]
        count = part[0].size
        lines = np.empty((len(part), count + -count % WIDTH))
        lines[:, count:] = 0
        lines[:, :count].reshape(part.shape)[...] = part  # splitting one axis always gives a view
        results, sums = target.reshape(len(target), -1), np.empty((len(target), WIDTH))
        deriche(lines, less, kept.start, *response, results, (start, start + count), sums)

    thread_map(fill, range(0, source.shape[1], step))
    return target.transpose(np.argsort(order))


FILTER = Filter("log", _images, _names, undefined_where={"log-sigma": "sigma is wider than the image"})
