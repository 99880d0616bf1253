"""The Laplacian of Gaussian, sampled from its formula and cut off at some sigmas.

IBSI defines it on cubic voxels, per voxel squared. On others it is the Laplacian in millimetres, times the square of
the shortest side.
"""

import math
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from EntropyRadiomicsLib.core.arrays import Array
from EntropyRadiomicsLib.core.volume import Vector
from EntropyRadiomicsLib.filters.base import Filter, FilterInput, Reach, Standard
from EntropyRadiomicsLib.filters.ibsi.boundary import kernel_radius, reach_under
from EntropyRadiomicsLib.filters.ibsi.naming import number, numbers_text, padding_text
from EntropyRadiomicsLib.filters.ibsi.separable import Stencil, response, term_of
from EntropyRadiomicsLib.protocol.filters import FilterSettings

_NARROWEST = 0.7
"""In voxels. At 0.5 the samples of a second derivative sum to −0.56 and not 0, so the intensity itself shows."""
TOO_NARROW = f"sigma is under {_NARROWEST} voxels along an axis (widen it, resample, or set features.force_2d)"


@lru_cache(maxsize=64)
def stencil(sigma: float, cutoff: float, spacing: Vector, axes: tuple[int, ...], setting: str) -> Stencil | None:
    """Make one term for each axis' second derivative, or None if the voxels are too large to sample it."""
    steps = [spacing[axis] for axis in axes]
    if sigma < _NARROWEST * max(steps):
        return None
    smooth, curved = [], []
    for step in steps:
        radius = kernel_radius(cutoff * sigma, step, setting)
        squares = (np.arange(-radius, radius + 1) * step / sigma) ** 2
        gaussian = np.exp(-squares / 2) * step / (sigma * math.sqrt(2 * math.pi))
        smooth.append((tuple(gaussian.tolist()),))
        curved.append((tuple(((squares - 1) * gaussian).tolist()),))
    terms = (term_of([*smooth[:at], curved[at], *smooth[at + 1 :]], axes) for at in range(len(axes)))
    return Stencil(tuple(terms), (min(steps) / sigma) ** 2)


def name(sigma: float, given: FilterInput) -> str:
    return f"laplacian-sigma-{number(sigma)}-mm-{len(given.axes)}D"


def _images(given: FilterInput) -> Iterator[Array]:
    settings = given.settings
    for sigma in settings.laplacian_sigmas:
        made = stencil(sigma, settings.laplacian_cutoff, given.image.spacing, given.axes, "laplacian_sigmas")
        yield response(given.array, given.box, made, settings.laplacian_boundary) if made else given.undefined()


def _describe(settings: FilterSettings) -> str:
    return (
        f"laplacian is the Laplacian of Gaussian of sigma {numbers_text(settings.laplacian_sigmas, ' mm')}, cut off "
        f"at {settings.laplacian_cutoff:g} sigma, with {padding_text(settings.laplacian_boundary)}"
    )


def _reach(settings: FilterSettings) -> Reach:
    millimetres = settings.laplacian_cutoff * max(settings.laplacian_sigmas)
    return reach_under(settings.laplacian_boundary, voxels=1, millimetres=millimetres)


FILTER = Filter(
    "laplacian",
    _images,
    lambda given: [name(sigma, given) for sigma in given.settings.laplacian_sigmas],
    undefined_where={"laplacian": TOO_NARROW},
    describe=_describe,
    reach=_reach,
    standard=Standard("Laplacian of Gaussian", "L6PA", "Convolution with the samples of ∇²G, per voxel squared"),
)
