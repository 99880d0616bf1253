"""The modulus of the response to a Gabor kernel, exp(−(u² + γ²v²) / 2σ² + 2πiu / λ), in each slice.

The kernel passes a narrow band of frequencies, so only that band is transformed back. Moving the band to frequency
zero changes the response's phase and not its modulus.
"""

import math
from collections.abc import Iterator
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np

from EntropyRadiomicsLib.core.arrays import Array, Integers
from EntropyRadiomicsLib.core.threads import thread_map
from EntropyRadiomicsLib.filters.base import Filter, FilterInput, Reach, Standard
from EntropyRadiomicsLib.filters.ibsi.boundary import kernel_radius, padded, reach_under
from EntropyRadiomicsLib.filters.ibsi.naming import number, numbers_text, padding_text, pooled_name, pooled_text
from EntropyRadiomicsLib.filters.window import filled, near
from EntropyRadiomicsLib.protocol.filters import FilterSettings

_CUTOFF = 5.5
"""In sigmas of the envelope, and of its spectrum. There each is 3e-7 of its peak."""
_CHUNK = 1 << 17  # padded pixels that are transformed at a time
_ALIASED = "the wavelength is under two voxels (lengthen it, or resample)"


class _Wave(NamedTuple):
    sigma: float
    wavelength: float
    gamma: float
    angles: tuple[float, ...]


class _Band(NamedTuple):
    """The places in a flat spectrum that one direction passes, and its gain at each. Both are (x, y)."""

    places: Integers
    gains: Array


def _waves(settings: FilterSettings) -> list[_Wave]:
    groups = [(one,) for one in settings.gabor_angles] if settings.gabor_pooling == "none" else [settings.gabor_angles]
    choices = product(settings.gabor_sigmas, settings.gabor_wavelengths, groups)
    return [_Wave(sigma, wavelength, settings.gabor_gamma, angles) for sigma, wavelength, angles in choices]


def _planes(given: FilterInput) -> tuple[int, ...]:
    """The axis across each plane that is filtered."""
    return (0, 1, 2) if given.plane_axis is None and given.settings.gabor_three_planes else (given.plane_axis or 0,)


def _names(given: FilterInput) -> list[str]:
    pooling, dimensions = pooled_name(given.settings.gabor_pooling), 3 if len(_planes(given)) == 3 else 2
    return [
        f"gabor-sigma-{number(wave.sigma)}-mm-wavelength-{number(wave.wavelength)}-mm"
        f"{pooling or f'-angle-{number(wave.angles[0])}'}-{dimensions}D"
        for wave in _waves(given.settings)
    ]


def _images(given: FilterInput) -> Iterator[Array]:
    first, *others = _planes(given)
    for wave in _waves(given.settings):
        result = np.ascontiguousarray(_in_planes(given, wave, first))
        for across in others:
            result += _in_planes(given, wave, across)
        yield result / 3 if others else result


def _in_planes(given: FilterInput, wave: _Wave, across: int) -> Array:
    """Give the pooled modulus on the box, filtering the planes across one axis."""
    from scipy.fft import next_fast_len

    order = (across, *(axis for axis in range(3) if axis != across))
    array, (slices, rows, columns) = given.array.transpose(order), (given.box[axis] for axis in order)
    steps = given.image.spacing[order[1]], given.image.spacing[order[2]]
    if wave.wavelength < 1.99 * max(steps):
        return given.undefined()
    radii = tuple(kernel_radius(_extent(wave.sigma, wave.gamma), step, "gabor_sigmas") for step in steps)
    height, width = rows.stop - rows.start, columns.stop - columns.start
    lengths = next_fast_len(height + 2 * radii[0]), next_fast_len(width + 2 * radii[1])
    bands, depth = _bands(wave, steps, radii, lengths), max(1, _CHUNK // math.prod(lengths))
    result = np.empty((slices.stop - slices.start, height, width), np.float32)

    def filter_chunk(first: int) -> None:
        part, start = result[first : first + depth], slices.start + first
        box = slice(start, start + len(part)), rows, columns
        window, missing = filled(padded(array, box, (0, *radii), given.settings.gabor_boundary))
        part[:] = _pooled(window, bands, lengths, (height, width), given.settings.gabor_pooling == "max")
        if missing is not None:
            part[near(missing, (0, *radii))[:, radii[0] :, radii[1] :][:, :height, :width]] = np.nan

    thread_map(filter_chunk, range(0, len(result), depth))
    return result.transpose(np.argsort(order))


def _pooled(window: Array, bands: list[_Band], lengths: tuple[int, int], size: tuple[int, int], largest: bool) -> Array:
    """Pool the directions. Each inverse transform runs along the last axis, where it is quickest."""
    from scipy.fft import fft2, ifft

    spectrum = fft2(window, lengths).reshape(len(window), -1)
    result = np.zeros((len(window), *size), np.float32)
    for band in bands:
        passed = spectrum.take(band.places, axis=1, mode="clip")
        passed *= band.gains
        lines = ifft(passed, lengths[0], norm="forward", overwrite_x=True)[..., : size[0]]
        values = ifft(lines.swapaxes(1, 2), lengths[1], norm="forward", overwrite_x=True)[..., : size[1]]
        (np.maximum if largest else np.add)(result, np.abs(values), out=result)
    flat = (window == window[:, :1, :1]).all(axis=(1, 2))
    result[flat] = result[flat, :1, :1]  # or round-off would pass for texture
    return result if largest else result / len(bands)


@lru_cache(maxsize=8)
def _bands(wave: _Wave, steps: tuple[float, float], radii: tuple[int, ...], lengths: tuple[int, int]) -> list[_Band]:
    """Transform each direction's kernel, placed so that the box's first voxel comes first in the result."""
    from scipy.fft import fft2

    y, x = np.ix_(*(np.arange(-radius, radius + 1) * step for radius, step in zip(radii, steps, strict=True)))
    bands = []
    for angle in np.radians(wave.angles):
        u, v = x * np.cos(angle) + y * np.sin(angle), y * np.cos(angle) - x * np.sin(angle)
        kernel = np.zeros(lengths, complex)
        exponent = -(u**2 + (wave.gamma * v) ** 2) / (2 * wave.sigma**2) + 2j * np.pi * u / wave.wavelength
        kernel[np.ix_(*(np.arange(-2 * radius, 1) for radius in radii))] = np.exp(exponent)
        gains = fft2(kernel, norm="forward")
        passed = np.abs(gains) > math.exp(-(_CUTOFF**2) / 2) * np.abs(gains).max()
        rows, columns = _arc(passed.any(axis=1)), _arc(passed.any(axis=0))[:, None]
        bands.append(_Band(rows * lengths[1] + columns, gains[rows, columns].astype(np.complex64, order="C")))
    return bands


def _arc(passed: Array) -> Integers:
    """The shortest run of frequencies, round the circle, that holds all those that pass."""
    places = np.flatnonzero(passed)
    gaps = np.diff(places, prepend=places[-1] - len(passed))
    return (places[gaps.argmax()] + np.arange(len(passed) - gaps.max() + 1)) % len(passed)


def _extent(sigma: float, gamma: float) -> float:
    return _CUTOFF * sigma / min(gamma, 1)


def _describe(settings: FilterSettings) -> str:
    angles = numbers_text(settings.gabor_angles, "°")
    planes = ", in a volume averaged over three orthogonal planes" if settings.gabor_three_planes else ""
    return (
        f"gabor is the modulus of the Gabor filter of sigma {numbers_text(settings.gabor_sigmas, ' mm')}, "
        f"wavelength {numbers_text(settings.gabor_wavelengths, ' mm')} and gamma {settings.gabor_gamma:g}"
        f"{pooled_text(settings.gabor_pooling, angles) or f', at {angles}'}{planes}, with "
        f"{padding_text(settings.gabor_boundary)}"
    )


def _reach(settings: FilterSettings) -> Reach:
    millimetres = _extent(max(settings.gabor_sigmas), settings.gabor_gamma)
    return reach_under(settings.gabor_boundary, voxels=1, millimetres=millimetres)


FILTER = Filter(
    "gabor",
    _images,
    _names,
    undefined_where={"gabor": _ALIASED},
    describe=_describe,
    reach=_reach,
    standard=Standard("Gabor filter", "Q88H", "The modulus of convolution with exp(−(u² + γ²v²) / 2σ² + 2πiu / λ)"),
)
