"""Numbered pictures as the slices of one volume."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.io.addresses import check_numbers, stack_files
from EntropyRadiomicsLib.io.formats import existing, split_suffix
from EntropyRadiomicsLib.io.images.pictures import read_picture
from EntropyRadiomicsLib.io.images.raster import Raster, one_volume
from EntropyRadiomicsLib.io.images.volumes import Stack
from EntropyRadiomicsLib.io.limits import check_voxels, size_text


def read_stack(stack: Path, channel: int | None) -> Raster:
    """The pictures in numeric order, or one channel of each. InputError unless they are alike, and none is missing."""
    if split_suffix(stack.name)[1] != "picture":
        raise InputError(f"{stack}: {{slice}} stacks PNG, BMP, TIFF or JPEG pictures. For DICOM, give the folder.")
    numbers, paths = zip(*stack_files(stack), strict=True)
    check_numbers(stack, numbers)
    pictures: list[Raster] = []
    for path in paths:
        pictures.append(one_volume(read_picture(existing(path), several=channel is not None), channel))
        check_voxels(str(stack), (*pictures[0].volume.array.shape[2:0:-1], len(paths)))
        _check_alike(pictures[-1], pictures[0])
    shown = _joined([picture.volume.array for picture in pictures])
    volume = Stack(shown, pictures[0].volume.spacing, numbers=numbers)
    is_lossy = any(picture.is_lossy for picture in pictures)
    stored = _stored(pictures, shown)
    return Raster(
        str(stack), volume, stored=stored, is_picture_file=True, is_lossy=is_lossy, has_two_axes=len(paths) < 2
    )


def _check_alike(picture: Raster, first: Raster) -> None:
    if len(picture.volume.array) > 1:
        raise InputError(f"{picture.name} has several pages, so it is no slice. Give it alone, without {{slice}}.")
    if _kind(picture) != _kind(first):
        raise InputError(
            f"{picture.name} has {_kind(picture)}, and {first.name} has {_kind(first)}, so they are not slices of one "
            "volume. Export them alike."
        )


def _kind(picture: Raster) -> str:
    array, (_, down, across) = picture.volume.array, picture.volume.spacing
    alpha = " with transparency" if array.shape[3:] in ((2,), (4,)) else ""
    return f"{size_text(array.shape[2:0:-1])} pixels of {across:g}×{down:g} mm in {array.dtype}{alpha}"


def _joined(arrays: list[NDArray[Any]]) -> NDArray[Any]:
    """A program may save a slice as grey, and the next, which has some colour, as RGB."""
    shapes = {array.shape for array in arrays}
    if len({shape[3:] for shape in shapes} - {()}) > 1:
        raise InputError("The pictures of the stack differ in their number of channels. Export them alike.")
    if len(shapes) > 1:
        arrays = [np.broadcast_to(array.reshape(*array.shape[:3], -1), max(shapes)) for array in arrays]
    return np.concatenate(arrays)


def _stored(pictures: list[Raster], shown: NDArray[Any]) -> NDArray[Any] | None:
    """The palette's indices, if each stands for one colour throughout."""
    parts = [picture.stored for picture in pictures if picture.stored is not None]
    if len(parts) < len(pictures):
        return None
    stored = np.concatenate(parts)
    palette = np.zeros((int(stored.max()) + 1, *shown.shape[stored.ndim :]), shown.dtype)
    palette[stored] = shown
    return stored if np.array_equal(palette[stored], shown) else None
