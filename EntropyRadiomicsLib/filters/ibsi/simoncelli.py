"""Simoncelli's isotropic wavelet: a band of frequencies two octaves wide, which each level halves.

IBSI's reference maps sample the band at N evenly spaced points from −π to π, both included, and give those gains to
the N frequencies of the image. With the true frequencies, level 3 is off by 8% of its range, so we do the same.
"""

import math
from collections.abc import Iterator
from functools import lru_cache
from itertools import groupby

import numpy as np

from EntropyRadiomicsLib.core.arrays import Array
from EntropyRadiomicsLib.filters.base import WHOLE_IMAGE, Filter, FilterInput, Standard
from EntropyRadiomicsLib.filters.ibsi.fourier import MISSING_ANYWHERE, Gains, Spectrum
from EntropyRadiomicsLib.filters.ibsi.naming import numbers_text, padding_text
from EntropyRadiomicsLib.protocol.filters import Boundary, FilterSettings

TOO_SMALL = "the image is too small along an axis for this level (lower it, or set features.force_2d)"


def name(level: int, given: FilterInput) -> str:
    return f"simoncelli-level-{level}-{len(given.axes)}D"


def margin(level: int, boundary: Boundary) -> int:
    """The padding: the band's longest wavelength."""
    return 0 if boundary == "periodic" else 4 << level


def band(shape: tuple[int, int, int], level: int) -> Array | None:
    """Give the values of `Gains`, or None if the grid is so coarse that they would pass a constant."""
    grids = [np.fft.ifftshift(np.linspace(-1, 1, length) * (length > 1)) * 2**level for length in shape]
    squares = [(grid**2).astype(np.float32) for grid in grids]
    if sum(each[0] for each in squares) > 0.25:
        return None
    # The response is the real part, so a frequency has the mean of its own gain and its opposite's.
    opposite = [np.roll(each[::-1], 1) for each in squares]
    kept = np.count_nonzero(np.minimum(squares[2], opposite[2])[: shape[2] // 2 + 1] <= 4)
    gains = np.zeros((shape[0], shape[1], kept), np.float32)
    for z, y, x in (squares, opposite):
        plane = y[:, None] + x[:kept]
        for index in np.flatnonzero(z < 4):
            square = plane + z[index]
            inside = (square > 0.25) & (square < 4)
            gains[index] += np.cos(np.log2(square.clip(0.25, 4)) * (math.pi / 4)) * inside / 2
    return gains if gains.any() else None


@lru_cache(maxsize=2)  # a scan's lesions, and the copies of each, come in a row
def _gains(shape: tuple[int, int, int], level: int) -> Gains | None:
    values = band(shape, level)
    return None if values is None else Gains(values)


def _images(given: FilterInput) -> Iterator[Array]:
    boundary = given.settings.simoncelli_boundary
    for pad, group in groupby(given.settings.simoncelli_levels, lambda level: margin(level, boundary)):
        spectrum, levels = Spectrum(given, [pad] * len(given.axes), boundary), list(group)
        for level in levels:
            yield spectrum.filtered(_gains(spectrum.shape, level), last=level == levels[-1])


def _describe(settings: FilterSettings) -> str:
    return (
        f"simoncelli is the Simoncelli wavelet of the whole image at level "
        f"{numbers_text(settings.simoncelli_levels)}, with {padding_text(settings.simoncelli_boundary)}"
    )


FILTER = Filter(
    "simoncelli",
    _images,
    lambda given: [name(level, given) for level in given.settings.simoncelli_levels],
    undefined_where={"simoncelli": f"{TOO_SMALL}, or {MISSING_ANYWHERE}"},
    describe=_describe,
    reach=lambda settings: WHOLE_IMAGE,
    standard=Standard(
        "Simoncelli wavelet", "PRT7", "A gain of cos(π/2 log₂(2ν/B)) from ν = B/4 to B; B is π at level 1"
    ),
)
