"""The stationary wavelet transform: separable, undecimated, and with each level's taps twice as far apart."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import product

import numpy as np

from EntropyRadiomicsLib.core.arrays import Array
from EntropyRadiomicsLib.filters.base import Filter, FilterInput, Standard
from EntropyRadiomicsLib.filters.ibsi.boundary import reach_under
from EntropyRadiomicsLib.filters.ibsi.naming import fitting, numbers_text, padding_text, pooled_name, pooled_text
from EntropyRadiomicsLib.filters.ibsi.separable import Stencil, Taps, pooled, response
from EntropyRadiomicsLib.protocol.filters import FilterSettings, Pooling


def _bands(given: FilterInput) -> Sequence[str]:
    settings, count = given.settings, len(given.axes)
    if settings.swt_bands:
        return fitting(given, "swt_bands", [band for band in settings.swt_bands if len(band) == count], "H" * count)
    if settings.swt_pooling == "none":
        return ["".join(letters) for letters in product("LH", repeat=count)]
    return ["L" * (count - high) + "H" * high for high in range(count + 1)]


def _names(given: FilterInput) -> list[str]:
    settings, ending = given.settings, pooled_name(given.settings.swt_pooling)
    return [
        f"swt-{settings.swt_wavelet.replace('.', '-')}-level-{level}-{band}{ending}"
        for level, band in product(settings.swt_levels, _bands(given))
    ]


def _images(given: FilterInput) -> Iterator[Array]:
    settings = given.settings
    for level, band in product(settings.swt_levels, _bands(given)):
        stencil = _stencil(settings.swt_wavelet, level, band, given.axes, settings.swt_pooling)
        yield response(given.array, given.box, stencil, settings.swt_boundary)


@lru_cache(maxsize=256)
def _stencil(wavelet: str, level: int, band: str, axes: tuple[int, ...], pooling: Pooling) -> Stencil:
    import pywt

    low, high = pywt.Wavelet(wavelet).filter_bank[:2]
    earlier = [_dilated(low, each) for each in range(1, level)]
    return pooled([(*earlier, _dilated(low if letter == "L" else high, level)) for letter in band], axes, pooling)


def _dilated(kernel: list[float], level: int) -> Taps:
    """Put zeros after each weight, and one more to give the kernel a centre. Convolution reverses it."""
    step = 2 ** (level - 1)
    taps = np.zeros(len(kernel) * step + 1)
    taps[:-1:step] = kernel
    return tuple(taps[::-1].tolist())


def _describe(settings: FilterSettings) -> str:
    return (
        f"swt is the undecimated separable wavelet {settings.swt_wavelet} at level "
        f"{numbers_text(settings.swt_levels)}{pooled_text(settings.swt_pooling)}, with "
        f"{padding_text(settings.swt_boundary)}"
    )


FILTER = Filter(
    "swt",
    _images,
    _names,
    describe=_describe,
    reach=lambda settings: reach_under(settings.swt_boundary, voxels=settings.swt_reach),
    standard=Standard("Separable wavelet", "25BO", "The low or high pass along each axis, dilated at each level"),
)
