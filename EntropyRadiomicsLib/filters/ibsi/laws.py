"""Laws' texture kernels, scaled to unit length, and their energy images."""

import math
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from EntropyRadiomicsLib.core.arrays import Array
from EntropyRadiomicsLib.filters.base import Filter, FilterInput, Standard
from EntropyRadiomicsLib.filters.ibsi.boundary import reach_under
from EntropyRadiomicsLib.filters.ibsi.mean import cube
from EntropyRadiomicsLib.filters.ibsi.naming import fitting, padding_text, pooled_name, pooled_text
from EntropyRadiomicsLib.filters.ibsi.separable import Stencil, pooled, response
from EntropyRadiomicsLib.preprocess.boxes import grown, within
from EntropyRadiomicsLib.protocol.filters import FilterSettings, Pooling

# Level, edge, spot, wave and ripple, as they are convolved.
_KERNELS = {
    "L3": (1, 2, 1),
    "E3": (-1, 0, 1),
    "S3": (-1, 2, -1),
    "L5": (1, 4, 6, 4, 1),
    "E5": (-1, -2, 0, 2, 1),
    "S5": (-1, 0, 2, 0, -1),
    "W5": (-1, 2, 0, -2, 1),
    "R5": (1, -4, 6, -4, 1),
}


def _kernels(given: FilterInput) -> Sequence[str]:
    length = 2 * len(given.axes)
    suited = [kernel for kernel in given.settings.laws_kernels if len(kernel) == length]
    return fitting(given, "laws_kernels", suited, "L5E5E5"[:length])


def _names(given: FilterInput) -> list[str]:
    distance = given.settings.laws_energy_distance
    ending = pooled_name(given.settings.laws_pooling) + ("" if distance is None else f"-energy-{distance}")
    return [f"laws-{kernel}{ending}" for kernel in _kernels(given)]


@cache
def _stencil(kernel: str, axes: tuple[int, ...], pooling: Pooling) -> Stencil:
    lines = [_KERNELS[kernel[at : at + 2]][::-1] for at in range(0, len(kernel), 2)]
    return pooled([(taps,) for taps in lines], axes, pooling, 1 / math.prod(math.hypot(*taps) for taps in lines))


def _images(given: FilterInput) -> Iterator[Array]:
    settings = given.settings
    for kernel in _kernels(given):
        stencil = _stencil(kernel, given.axes, settings.laws_pooling)
        if settings.laws_energy_distance is None:
            yield response(given.array, given.box, stencil, settings.laws_boundary)
        else:
            yield _energy(given, stencil, cube(2 * settings.laws_energy_distance + 1, given.axes))


def _energy(given: FilterInput, stencil: Stencil, mean: Stencil) -> Array:
    """Average the magnitude of the pooled response, which is padded as the image was."""
    shape, boundary, margins = given.array.shape, given.settings.laws_boundary, mean.margins
    if boundary == "periodic":  # a mean that crosses the edge reads the far side's response
        sides = zip(given.box, margins, shape, strict=True)
        margins = tuple(size if side.start < by or side.stop + by > size else by for side, by, size in sides)
    outer = grown(given.box, margins, shape)
    values = response(given.array, outer, stencil, boundary)
    return response(np.abs(values, out=values), within(given.box, outer), mean, boundary)


def _describe(settings: FilterSettings) -> str:
    distance = settings.laws_energy_distance
    energy = "" if distance is None else f", then the energy within {distance} voxels"
    return (
        f"laws is the response to the Laws kernels{pooled_text(settings.laws_pooling)}{energy}, with "
        f"{padding_text(settings.laws_boundary)}"
    )


FILTER = Filter(
    "laws",
    _images,
    _names,
    describe=_describe,
    reach=lambda settings: reach_under(settings.laws_boundary, voxels=2 + (settings.laws_energy_distance or 0)),
    standard=Standard("Laws kernels", "JTXT", "A kernel along each axis; energy is the mean magnitude nearby"),
)
