"""What colours, palettes and transparency mean in an image, and in a mask."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.io.images.raster import NO_VALUE, Raster, blank, choice_advice
from EntropyRadiomicsLib.io.images.volumes import Stack, Unplaced

_NEEDS_GREY = "Features need grey values: export the original grey image without overlays."
COLOUR_ADVICE = f"{_NEEDS_GREY} {choice_advice(3)}"
_LOSSY_TINT = 12  # of 255: how far lossy compression moves a grey pixel's channels apart
_LUMA = (0.299, 0.587, 0.114)


def as_grey(raster: Raster) -> Raster:
    """The raster as an image. A pixel that is in colour or transparent, as annotations are, has no value."""
    array = raster.volume.array
    if array.ndim == 3:
        return (
            raster if array.dtype != bool else replace(raster, volume=raster.volume.with_array(array.astype(np.uint8)))
        )
    colours, alpha = _split_alpha(array)
    grey, is_grey = np.ascontiguousarray(colours[..., 0]), _grey_pixels(colours)
    is_display = isinstance(raster.volume, Unplaced) or array.dtype.kind == "u"
    if array.shape[-1] not in (1, 3, 4) or not is_display:
        is_grey &= is_grey.all() and alpha is None
    elif raster.is_lossy and colours.dtype == np.uint8 and not is_grey.all():
        grey, is_grey = np.round(colours @ _LUMA).astype(np.uint8), np.ptp(colours, axis=-1) <= _LOSSY_TINT
    if not is_grey.any():
        advice = f"{_NEEDS_GREY} {choice_advice(array.shape[-1])}"
        raise InputError(f"{raster.name} is in true colour, or has several values a voxel. {advice}")
    if alpha is not None:
        is_grey &= alpha == alpha.max()
    if is_grey.all():
        return replace(raster, volume=raster.volume.with_array(grey.astype(np.uint8) if grey.dtype == bool else grey))
    values = blank(grey.shape, grey)
    values[is_grey] = grey[is_grey]
    warning = f"the image has pixels in colour or transparent ones. {NO_VALUE}"
    return replace(
        raster, volume=raster.volume.with_array(values), has_colour=True, warnings=(*raster.warnings, warning)
    )


def label_values(raster: Raster) -> tuple[NDArray[Any], bool]:
    """The raster as a mask: one number a voxel, with 0 for background; and whether the numbers are colours."""
    labels, is_coloured = _shown_labels(raster)
    if not raster.is_picture_file:
        return labels, is_coloured
    # ImageJ shows a mask's 255 as black, and saves it so. Then the stored values are the ones with an empty rim.
    rim, stored = _filled_rim(labels), raster.stored
    if stored is not None and labels.any() and not labels.all():
        is_same_background = is_coloured and np.array_equal(stored == 0, labels == 0)
        if is_same_background or _filled_rim(stored) < rim - 0.5:
            return stored, False
    pictures = labels[:, None] if isinstance(raster.volume, Stack) else [labels]
    if any(_filled_rim(picture) == 1 and not picture.all() for picture in pictures):
        raise InputError(
            f"{raster.name} has no black anywhere on its edge, so it seems to be drawn on white. Save it as white "
            "on black or, if the region really is the outer part, as NRRD."
        )
    return labels, is_coloured


def _shown_labels(raster: Raster) -> tuple[NDArray[Any], bool]:
    array = raster.volume.array
    if array.ndim == 3:
        return array, False
    if array.shape[-1] > 4 or not (isinstance(raster.volume, Unplaced) or _grey_pixels(array).all()):
        raise InputError(f"{raster.name} has several values a voxel. Save it as a label map, or as a .seg.nrrd.")
    colours, alpha = _split_alpha(array)
    if alpha is not None:
        if (colours[alpha > 0] == colours[alpha > 0][0]).all():
            return alpha, False
        colours = colours * (alpha > 0)[..., None]
    if _grey_pixels(colours).all():
        return colours[..., 0], False
    if colours.dtype != np.uint8 or colours.any(axis=-1).all():
        raise InputError(f"{raster.name} is in colour, with no black background. Save the mask as white on black.")
    return colours.astype(np.int32) @ np.array([1 << 16, 1 << 8, 1], np.int32), True


def _filled_rim(labels: NDArray[Any]) -> float:
    """The share of the pixels around the edge of each slice that are not 0."""
    edges = np.concatenate([labels[:, 0], labels[:, -1], labels[:, :, 0], labels[:, :, -1]], axis=1)
    return np.count_nonzero(edges) / edges.size


def _split_alpha(array: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any] | None]:
    """The colour channels, and the opacity if it varies."""
    if array.shape[-1] not in (2, 4):
        return array, None
    alpha = array[..., -1]
    return array[..., :-1], (alpha if alpha.min() != alpha.max() else None)


def _grey_pixels(colours: NDArray[Any]) -> NDArray[np.bool_]:
    first = colours[..., 0]
    is_grey = np.ones(first.shape, bool)
    for channel in range(1, colours.shape[-1]):
        is_grey &= (colours[..., channel] == first) | (first != first)
    return is_grey
