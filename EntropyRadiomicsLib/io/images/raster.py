"""Voxels as a file or an object holds them, before they are taken as an image or as a mask."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.volume import Volume
from EntropyRadiomicsLib.io.images.volumes import Unplaced
from EntropyRadiomicsLib.io.limits import check_voxels, size_text

NO_VALUE = "Rings leave them out, and a filter that reaches from them into the region gives no features"
_SMALLEST_COLOUR_PICTURE = 16


@dataclass(frozen=True)
class Raster:
    """A volume whose array may have a fourth axis, of colours or layers.

    Attributes:
        name: What a message calls it.
        metadata: The header's fields, where they can name segments.
        stored: The values in a picture's file, where a palette or a tag shows them as the others in `volume`.
        precision: The step between values that were stored as scaled integers.
        has_colour: Whether an image's NaN voxels stand for pixels in colour, or transparent ones.
        has_two_axes: Whether it is stored as rows and columns alone, and not as a volume of one slice.
        order: For each axis of an image, the stored axis that it came from.
        warnings: What a user should know about how it was read.
    """

    name: str
    volume: Volume
    metadata: dict[str, str] = field(default_factory=dict)
    stored: NDArray[Any] | None = None
    precision: float = 0.0
    has_colour: bool = False
    is_picture_file: bool = False
    is_lossy: bool = False
    has_two_axes: bool = False
    order: tuple[int, int, int] = (0, 1, 2)
    warnings: tuple[str, ...] = ()


def from_array(array: NDArray[Any], name: str) -> Raster:
    """A bare array, as (row, column) or (slice, row, column), with or without a last axis of colours."""
    if array.dtype.kind not in "biuf" or array.ndim not in (2, 3, 4) or not array.size:
        raise InputError(
            f"{name} is an array of {array.dtype} with shape ({size_text(array.shape)}). "
            "Give real numbers as (row, column) or (slice, row, column)."
        )
    check_voxels(name, array.shape)
    if type(array) is not np.ndarray:
        array = np.asarray(np.ma.filled(array.astype(float), np.nan) if np.ma.is_masked(array) else array)
    has_colours = array.shape[-1] in (3, 4) and min(array.shape[:2]) >= _SMALLEST_COLOUR_PICTURE
    has_two_axes = array.ndim == 2 or (array.ndim == 3 and has_colours)
    return Raster(name, Unplaced(native(array[None] if has_two_axes else array)), has_two_axes=has_two_axes)


def check_size(name: str, size: tuple[int, ...], *, several: bool = False) -> None:
    """Refuse, from its header, an image that is too large, empty or, without `several`, more than one volume."""
    check_voxels(name, size)
    count = math.prod(size[3:])
    if min(size) < 1 or (count > 1 and not several):
        advice = choice_advice(count) if count > 1 else "Export it again."
        raise InputError(f"{name} has {size_text(size)} voxels, not one volume. {advice}")


def choice_advice(count: int) -> str:
    choices = f"#1 to #{count}" if count > 3 else "#1 or #2" if count == 2 else "#1, #2 or #3"
    return f"To measure one of its {count} channels or volumes, add {choices} to the file's path."


def one_volume(raster: Raster, number: int | None) -> Raster:
    """The volume or channel of that number, counting from 1, along the fourth axis. All of them for None."""
    array = raster.volume.array
    count = array.shape[3] if array.ndim == 4 else 1
    if number is not None and not 1 <= number <= count:
        advice = choice_advice(count) if count > 1 else f"It has only one, so leave out #{number}."
        raise InputError(f"{raster.name} has no channel or volume {number}. {advice}")
    if number is None or array.ndim == 3:
        return raster
    volume = raster.volume.with_array(np.ascontiguousarray(array[..., number - 1]))
    return replace(raster, name=f"{raster.name}#{number}", volume=volume, metadata={}, stored=None)


def real_voxels(array: NDArray[Any], name: str) -> NDArray[Any]:
    if array.dtype.kind == "c":
        raise InputError(f"{name} holds complex numbers. Save their magnitude as an image.")
    return array


def native(array: NDArray[Any]) -> NDArray[Any]:
    """The array in a type that compiled code takes; itself if it has one."""
    if array.dtype.kind == "f" and array.itemsize not in (4, 8):
        return array.astype(float)
    return array if array.dtype.isnative else array.astype(array.dtype.newbyteorder("="))


def flat_order(shape: tuple[int, ...]) -> tuple[int, int, int]:
    """The order of axes that brings one of a single voxel to the front."""
    if shape[0] == 1 or 1 not in shape:
        return 0, 1, 2
    return (1, 0, 2) if shape[1] == 1 else (2, 0, 1)


def flat_axis_first(volume: Volume) -> Volume:
    """A volume that is one voxel thick along any axis as one slice, at the same place in the patient."""
    a, b, c = flat_order(volume.array.shape)
    if a == 0:
        return volume
    array = volume.array.transpose(a, b, c)
    if isinstance(volume, Unplaced):
        return volume.with_array(array)
    spacing, axes = volume.spacing, volume.axes
    return replace(volume, array=array, spacing=(spacing[a], spacing[b], spacing[c]), axes=(axes[a], axes[b], axes[c]))


def blank(shape: Sequence[int], like: NDArray[Any]) -> NDArray[Any]:
    """NaN, in a type for the other array's values. Integers get doubles, which the filters treat as they do them."""
    return np.full(shape, np.nan, like.dtype if like.dtype.kind == "f" else np.float64)
