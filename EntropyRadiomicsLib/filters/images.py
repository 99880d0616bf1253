"""The image types of a protocol, computed on a box alone."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from EntropyRadiomicsLib.core.volume import Box, Volume
from EntropyRadiomicsLib.filters import lbp2d, lbp3d, neighbourhood, pointwise
from EntropyRadiomicsLib.filters.names import names_of
from EntropyRadiomicsLib.protocol.filters import FilterName, FilterSettings


def filtered_images(
    image: Volume,
    box: Box,
    settings: FilterSettings,
    *,
    mask: NDArray[np.bool_] | None = None,
    flat_axis: int | None = None,
) -> Iterator[tuple[str, Volume]]:
    """Each filtered image's name and its values on the box, as if the whole image had been filtered.

    A voxel is NaN where the filter has no value; `missing_reason` says why that can be.

    Args:
        image: The whole image, in its own pixel type. With an axis of one voxel it is a picture, filtered in 2D.
        mask: The voxels of the box that will be measured. `lbp-3D` is slow, and leaves the others NaN.
        flat_axis: Keep wavelets, `lbp-2D` and the median inside the slices across this axis. An axis in a picture's
            plane keeps only its wavelets to lines, as in PyRadiomics.
    """
    shape = image.array.shape
    z, y, x = (slice(*side.indices(length)[:2]) for side, length in zip(box, shape, strict=True))
    box = (z, y, x)
    dimensions = 2 if 1 in shape else 3
    named_axis = flat_axis
    if dimensions == 2 and not image.is_picture:
        flat_axis, named_axis = shape.index(1), None
    cropped = image.crop(box)
    for kind in settings.types:
        names = names_of(kind, settings, dimensions, named_axis)
        if names:
            for name, array in zip(names, _arrays(kind, image, box, settings, mask, flat_axis), strict=True):
                yield name, cropped.with_array(array)


def _arrays(
    kind: FilterName,
    image: Volume,
    box: Box,
    settings: FilterSettings,
    mask: NDArray[np.bool_] | None,
    flat_axis: int | None,
) -> Iterable[NDArray[Any]]:
    array = image.array
    plane = 0 if image.is_picture else flat_axis
    match kind:
        case "original":
            return [array[box]]
        case "normalize":
            return [pointwise.normalize(array, box)]
        case "median":
            return [neighbourhood.median(array, box, radius=settings.median_radius, flat_axis=plane)]
        case "gradient":
            spacing = image.spacing if settings.gradient_uses_spacing else (1.0, 1.0, 1.0)
            return [neighbourhood.gradient(array, box, spacing=spacing)]
        case "log":
            from EntropyRadiomicsLib.filters import laplacian  # imports numba

            return (laplacian.of_gaussian(image, box, sigma=float(sigma)) for sigma in settings.log_sigmas)
        case "wavelet":
            from EntropyRadiomicsLib.filters import wavelet  # imports PyWavelets and numba

            return wavelet.bands(array, box, settings, flat_axis=flat_axis)
        case "lbp-2D":
            return [lbp2d.patterns(array, box, settings, flat_axis=plane or 0)]
        case "lbp-3D":
            return lbp3d.patterns(array, box, settings, mask=mask)
        case _:
            return [pointwise.curve(kind, array, box)]
