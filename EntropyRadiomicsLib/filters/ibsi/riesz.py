"""Riesz transforms of the Laplacian of Gaussian and of the Simoncelli wavelet, along the image's axes.

A transform of order L has the gain (−i)ᴸ √(L! / l₁! l₂! l₃!) ν₁ˡ¹ ν₂ˡ² ν₃ˡ³ / |ν|ᴸ. IBSI has no reference for
transforms that are steered to the local structure.
"""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np

from EntropyRadiomicsLib.core.arrays import Array
from EntropyRadiomicsLib.core.volume import Vector
from EntropyRadiomicsLib.filters.base import WHOLE_IMAGE, Filter, FilterInput, Standard
from EntropyRadiomicsLib.filters.ibsi import exact_laplacian, simoncelli
from EntropyRadiomicsLib.filters.ibsi.fourier import MISSING_ANYWHERE, Gains, Spectrum
from EntropyRadiomicsLib.filters.ibsi.naming import fitting, numbers_text, padding_text
from EntropyRadiomicsLib.filters.ibsi.separable import Stencil
from EntropyRadiomicsLib.protocol.filters import FilterSettings

_CUTOFF = 4.0
_TAIL = 12  # voxels of padding beyond the wavelet's own, since the transform's kernel never ends


def _orders(given: FilterInput) -> Sequence[str]:
    suited = [order for order in given.settings.riesz_orders if len(given.axes) == 3 or "z" not in order]
    return fitting(given, "riesz_orders", suited, "x")


def _names(given: FilterInput) -> list[str]:
    wavelets = [exact_laplacian.name(sigma, given) for sigma in given.settings.riesz_sigmas]
    wavelets += [simoncelli.name(level, given) for level in given.settings.riesz_levels]
    return [f"riesz-{order}-{wavelet}" for wavelet in wavelets for order in _orders(given)]


def _images(given: FilterInput) -> Iterator[Array]:
    settings, boundary, orders = given.settings, given.settings.riesz_boundary, _orders(given)
    x, y, z = (*(given.image.spacing[axis] for axis in given.axes), math.inf)[:3]
    axes = (2, 1, 0)[: len(given.axes)]  # as a spectrum has them
    for sigma in settings.riesz_sigmas:
        stencil = exact_laplacian.stencil(sigma, _CUTOFF, (z, y, x), axes, "riesz_sigmas")
        spectrum = Spectrum(given, [stencil.margins[axis] + _TAIL if stencil else 0 for axis in axes], boundary)
        for order in orders:
            gains = _of_laplacian(spectrum.shape, stencil, (z, y, x), order) if stencil else None
            yield spectrum.filtered(gains, last=order == orders[-1])
    for level in settings.riesz_levels:
        spectrum = Spectrum(given, [simoncelli.margin(level, boundary) + _TAIL] * len(axes), boundary)
        for order in orders:
            yield spectrum.filtered(_of_simoncelli(spectrum.shape, level, order), last=order == orders[-1])


@lru_cache(maxsize=1)
def _of_laplacian(shape: tuple[int, int, int], stencil: Stencil, spacing: Vector, order: str) -> Gains:
    z, y, x = (
        np.stack([_cosine_sum(term[axis][0][0], cycles) for term in stencil.terms])
        for axis, cycles in enumerate(_frequencies(shape))
    )
    gains = np.einsum("tzy,tx->zyx", (z * y)[..., 0] * stencil.scale, x[:, 0, 0])
    return _transformed(gains, shape, spacing, order)


@lru_cache(maxsize=1)
def _of_simoncelli(shape: tuple[int, int, int], level: int, order: str) -> Gains | None:
    gains = simoncelli.band(shape, level)
    return None if gains is None else _transformed(gains, shape, (1.0, 1.0, 1.0), order)


def _frequencies(shape: tuple[int, int, int]) -> tuple[Array, ...]:
    """In cycles per voxel, shaped to broadcast."""
    return np.ix_(np.fft.fftfreq(shape[0]), np.fft.fftfreq(shape[1]), np.fft.rfftfreq(shape[2]))


def _cosine_sum(taps: tuple[float, ...], frequencies: Array) -> Array:
    """The gains of symmetric taps."""
    places = np.arange(len(taps)) - len(taps) // 2
    return np.asarray(np.cos(2 * np.pi * frequencies[..., None] * places) @ taps, np.float32)


def _transformed(gains: Array, shape: tuple[int, int, int], spacing: Vector, order: str) -> Gains:
    """Multiply the gains in place by the transform's. An odd order drops the highest frequency, which has no sign."""
    powers, kept = [order.count(letter) for letter in "zyx"], gains.shape[2]
    squares, factors = [], []
    for cycles, step, power in zip(_frequencies(shape), spacing, powers, strict=True):
        along = (cycles * (min(spacing) / step))[..., :kept].astype(np.float32)
        squares.append(along**2)
        factors.append(along**power * ((np.abs(cycles[..., :kept]) < 0.4999999) | (power % 2 == 0)))
    norm = math.sqrt(math.factorial(len(order)) / math.prod(map(math.factorial, powers))) * (-1) ** (len(order) // 2)
    in_plane, factor = (squares[1] + squares[2])[0], (factors[1] * factors[2] * norm)[0]
    for plane, square, across in zip(gains, squares[0], factors[0], strict=True):
        lengths = np.sqrt(np.maximum(in_plane + square, 1e-16))  # at frequency zero the factor is zero
        plane *= factor * across / lengths ** len(order)
    return Gains(gains, -1j if len(order) % 2 else 1)


def _describe(settings: FilterSettings) -> str:
    wavelets = []
    if settings.riesz_sigmas:
        sigmas = numbers_text(settings.riesz_sigmas, " mm")
        wavelets.append(f"Laplacian of Gaussian of sigma {sigmas}, cut off at {_CUTOFF:g} sigma")
    if settings.riesz_levels:
        wavelets.append(f"Simoncelli wavelet at level {numbers_text(settings.riesz_levels)}")
    return (
        f"riesz is the Riesz transform, not steered, of the whole image's {', and of its '.join(wavelets)}, with "
        f"{padding_text(settings.riesz_boundary)}"
    )


FILTER = Filter(
    "riesz",
    _images,
    _names,
    undefined_where={"riesz": f"{exact_laplacian.TOO_NARROW}, or {simoncelli.TOO_SMALL}, or {MISSING_ANYWHERE}"},
    describe=_describe,
    reach=lambda settings: WHOLE_IMAGE,
    standard=Standard("Riesz transform", "AYRS", "A gain of −i ν₁ / |ν| for each order along x, and so on for y and z"),
)
