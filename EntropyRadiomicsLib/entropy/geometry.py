"""The plane of square templates, and an orientation that does not depend on how an image is stored."""

import itertools
from functools import reduce

import numpy as np

from EntropyRadiomicsLib.core.arrays import Array, Mask
from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.volume import Volume
from EntropyRadiomicsLib.preprocess.orientation import slice_axis
from EntropyRadiomicsLib.protocol.entropy import EntropySettings

MOST_ANISOTROPY = 1.1
"""Spacings within this ratio of each other count as equal."""

_NORMALS = {"sagittal": 0, "coronal": 1, "axial": 2}


def template_axis(image: Volume, settings: EntropySettings, flat_axis: int | None = None) -> int:
    """The array axis that square templates lie across. Refuses cubic templates on an anisotropic grid."""
    if settings.dimensions == 3:
        if min(image.array.shape) > 1 and max(image.spacing) > MOST_ANISOTROPY * min(image.spacing):
            raise InputError(
                f"3D entropy needs cubic voxels, but these are {_millimetres(image.spacing)}. "
                "Resample to one spacing, or set entropy's `dimensions` to 2."
            )
        return 0
    if settings.plane == "acquisition":
        return slice_axis(image) if flat_axis is None else flat_axis
    return max(range(3), key=lambda axis: abs(image.axes[axis][_NORMALS[settings.plane]]))


def plane_warnings(image: Volume, axis: int, settings: EntropySettings) -> list[str]:
    spacing = [step for other, step in enumerate(image.spacing) if other != axis]
    if settings.dimensions == 3 or max(spacing) <= MOST_ANISOTROPY * min(spacing):
        return []
    return [f"Entropy's templates are oblong, because the pixels in their plane are {_millimetres(spacing)}."]


def canonical(values: Array, mask: Mask, dimensions: int) -> tuple[Array, Mask]:
    """The one of a region's flipped and transposed forms that comes first in dictionary order, as views.

    The estimators are symmetric by themselves. This makes their round-off and their seeded samples symmetric too.
    """
    orders = [order for order in itertools.permutations(range(3)) if dimensions == 3 or order[0] == 0]
    turns = [(values.transpose(order), mask.transpose(order)) for order in orders]
    shape = min(inside.shape for _, inside in turns)
    flips = list(itertools.product(*([slice(None), slice(None, None, -1)][:length] for length in shape)))
    return reduce(_earlier, ((turn[f], inside[f]) for turn, inside in turns if inside.shape == shape for f in flips))


def _earlier(a: tuple[Array, Mask], b: tuple[Array, Mask]) -> tuple[Array, Mask]:
    """Compare two forms, where what is outside the mask is infinite."""
    for index in range(len(a[0])):
        plane_a, plane_b = (np.where(inside[index], values[index], np.float64(np.inf)) for values, inside in (a, b))
        differ = plane_a != plane_b
        if differ.flat[at := differ.argmax()]:
            return a if plane_a.flat[at] < plane_b.flat[at] else b
    return a


def _millimetres(spacing: tuple[float, ...] | list[float]) -> str:
    return " × ".join(f"{step:.3g}" for step in spacing) + " mm"
