"""What colours, palettes and transparency mean in an image, and in a mask."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.volume import Volume
from EntropyRadiomicsLib.io.images.raster import Raster, Unplaced


def grey_values(raster: Raster) -> Volume:
    """The raster as an image."""
    volume, array = raster.volume, raster.volume.array
    if array.ndim == 4:
        colours, alpha = _split_alpha(array)
        if not _is_grey(colours) or (alpha is not None and array.shape[-1] == 2):
            raise InputError(
                f"{raster.name} is in true colour, or has several values a voxel. Features need grey values: "
                "export the original grey image without overlays, or save one channel."
            )
        if alpha is not None:
            raise InputError(f"{raster.name} is partly transparent. Save it without transparency, and give a mask.")
        array = np.ascontiguousarray(colours[..., 0])
    if array.dtype == bool:
        array = array.astype(np.uint8)
    return volume if array is volume.array else volume.with_array(array)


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
    if rim == 1 and not labels.all():
        raise InputError(
            f"{raster.name} has no black anywhere on its edge, so it seems to be drawn on white. Save it as white "
            "on black or, if the region really is the outer part, as NRRD."
        )
    return labels, is_coloured


def _shown_labels(raster: Raster) -> tuple[NDArray[Any], bool]:
    array = raster.volume.array
    if array.ndim == 3:
        return array, False
    if array.shape[-1] > 4 or not (isinstance(raster.volume, Unplaced) or _is_grey(array)):
        raise InputError(f"{raster.name} has several values a voxel. Save it as a label map, or as a .seg.nrrd.")
    colours, alpha = _split_alpha(array)
    if alpha is not None:
        if (colours[alpha > 0] == colours[alpha > 0][0]).all():
            return alpha, False
        colours = colours * (alpha > 0)[..., None]
    if _is_grey(colours):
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


def _is_grey(colours: NDArray[Any]) -> bool:
    first = colours[..., 0]
    return all(((colours[..., n] == first) | (first != first)).all() for n in range(1, colours.shape[-1]))
