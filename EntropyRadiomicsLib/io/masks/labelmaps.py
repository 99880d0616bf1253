"""Binary masks, label maps and Slicer's layered .seg.nrrd."""

from __future__ import annotations

import re
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.volume import Box, Region
from EntropyRadiomicsLib.io.images.colours import label_values
from EntropyRadiomicsLib.io.images.raster import Raster, flat_axis_first
from EntropyRadiomicsLib.io.images.volumes import Nifti, Unplaced
from EntropyRadiomicsLib.io.limits import MAX_SEGMENTS
from EntropyRadiomicsLib.io.masks.align import Placement, placement_of
from EntropyRadiomicsLib.io.masks.segments import Segment, Target

_WHITE = (1, 255, 65535)
_DIMMEST_WHITE = 64
_FEW_LABELS = 8
_ROUND_OFF = 1e-3
_COARSEST_SCALE = 0.25


def label_segments(raster: Raster, target: Target) -> list[Segment]:
    target.warnings.extend(f"in the mask, {warning}" for warning in raster.warnings if isinstance(raster.volume, Nifti))
    if any(re.fullmatch(r"Segment\d+_(ID|Name)", key) for key in raster.metadata):
        return _slicer_segments(raster, target)
    labels, is_coloured = label_values(raster)
    grid = raster.volume.with_array(_unscaled(labels, raster.precision))
    if isinstance(grid, Unplaced) or isinstance(target.image, Unplaced):
        grid = flat_axis_first(grid)
    placement = placement_of(grid, target, raster.name)
    crop, offset = _occupied(grid.array)
    if crop.dtype.kind == "f":
        crop = np.where(np.isnan(crop), 0, crop)
    filled = crop if crop.dtype == bool else crop != 0
    if not filled.any():
        return []
    first = crop.flat[filled.argmax()]
    if np.array_equal(crop == first, filled):
        value = first.item()
        value = round(value) if 0.5 < abs(value) < 2**31 and abs(value - round(value)) < _ROUND_OFF else value
        # Label 2 must not pass for label 1 in the one case of a cohort that has no label 1.
        keys = ("1", f"{value:g}") if value in _WHITE or is_coloured or value % 1 else (f"{value:.0f}",)
        return [Segment(keys[0], partial(_draw, filled, offset, placement), keys)]
    crop, values = _checked_labels(crop, crop[filled], raster)
    boxes = _boxes(crop, values)
    return [
        Segment(
            f"#{value:06x}" if is_coloured else str(value), partial(_draw_label, crop, offset, value, box, placement)
        )
        for value, box in zip(values.tolist(), boxes, strict=True)
    ]


def _slicer_segments(raster: Raster, target: Target) -> list[Segment]:
    fields, array = raster.metadata, raster.volume.array
    layers = array if array.ndim == 4 else array[..., None]
    numbers = sorted({int(match[1]) for key in fields if (match := re.match(r"Segment(\d+)_", key))})
    placement = placement_of(raster.volume, target, raster.name)
    occupied = cache(lambda layer: _occupied(layers[..., layer]))

    def draw(number: int) -> Region | None:
        # Before Slicer 4.11, each segment had a layer to itself and no label value.
        layer, value = fields.get(f"Segment{number}_Layer", str(number)), fields.get(f"Segment{number}_LabelValue")
        if not layer.isdecimal() or int(layer) >= layers.shape[3] or not (value or "1").isdecimal():
            raise InputError("is in a layer that the file lacks. Save the segmentation again from Slicer.")
        crop, offset = occupied(int(layer))
        return _draw(crop != 0 if value is None else crop == int(value), offset, placement)

    names = [fields.get(f"Segment{n}_Name") or fields.get(f"Segment{n}_ID") or str(n + 1) for n in numbers]
    labels = [fields.get(f"Segment{n}_LabelValue") if fields.get(f"Segment{n}_Layer") == "0" else None for n in numbers]
    return [Segment(name, partial(draw, n), label=label) for name, n, label in zip(names, numbers, labels, strict=True)]


def _unscaled(labels: NDArray[Any], precision: float) -> NDArray[Any]:
    """Labels that were stored as scaled integers come back up to one step off, and the background's 0 too."""
    if not 0 < precision < _COARSEST_SCALE:
        return labels
    whole = np.round(labels)
    return whole if whole.any() and np.abs(labels - whole).max() <= precision else labels


def _draw(mask: NDArray[np.bool_], offset: tuple[int, ...], placement: Placement) -> Region | None:
    region = Region.from_mask("", mask, offset)
    return placement(region) if region else None


def _draw_label(crop: NDArray[Any], offset: tuple[int, ...], value: int, box: Box, to: Placement) -> Region | None:
    return _draw(crop[box] == value, tuple(at + (side.start or 0) for at, side in zip(offset, box, strict=True)), to)


def _occupied(array: NDArray[Any]) -> tuple[NDArray[Any], tuple[int, ...]]:
    """The box around everything that is not zero, and its corner, after one pass over the volume."""
    if array.flags.f_contiguous and not array.flags.c_contiguous:
        crop, offset = _occupied(array.T)
        return crop.T, offset[::-1]
    bits = array.view(f"u{array.itemsize}")  # numpy's fastest reduction is the maximum of unsigned integers
    first, last = _span(bits.max(axis=(1, 2)))
    shadow = bits[first:last].max(axis=0, initial=0)
    (top, bottom), (left, right) = _span(shadow.max(axis=1)), _span(shadow.max(axis=0))
    return array[first:last, top:bottom, left:right], (first, top, left)


def _span(profile: NDArray[Any]) -> tuple[int, int]:
    filled = profile.nonzero()[0]
    return (int(filled[0]), int(filled[-1]) + 1) if filled.size else (0, 0)


def _checked_labels(crop: NDArray[Any], inside: NDArray[Any], raster: Raster) -> tuple[NDArray[Any], NDArray[Any]]:
    """A crop of several values as integers, and its labels. Refused if the values are shades and not labels."""
    is_whole = True
    if crop.dtype.kind == "f":
        is_whole = bool(np.abs(inside).max() < 2**31 and np.abs(inside - np.round(inside)).max() < _ROUND_OFF)
        if is_whole:
            crop, inside = np.round(crop).astype(np.int32), np.round(inside).astype(np.int32)
    values, counts = np.unique(inside[inside != 0], return_counts=True)
    if raster.is_lossy or not is_whole or values.size > MAX_SEGMENTS or _is_shaded(crop, values, counts):
        raise InputError(
            f"{raster.name} is lossy, not a label map: it has {values.size:,} shades from {inside.min():g} to "
            f"{inside.max():g}, as JPEG compression, anti-aliasing or interpolation leave. Export the mask again as "
            "PNG or NRRD without smoothing, or threshold it. Check too that image and mask are not swapped."
        )
    return crop, values


def _is_shaded(crop: NDArray[Any], values: NDArray[Any], counts: NDArray[Any]) -> bool:
    """Whether most values below the brightest form specks and one-voxel rims, where true labels form patches."""
    if values.size < 2 or max(values[-1], -int(values[0])) < _DIMMEST_WHITE:
        return False
    corner = crop[:, :-1, :-1]
    is_patch = (corner != 0) & (corner == crop[:, 1:, :-1]) & (corner == crop[:, :-1, 1:]) & (corner == crop[:, 1:, 1:])
    patches = np.bincount(np.searchsorted(values, corner[is_patch]), minlength=values.size)
    return bool((patches[:-1] < 0.2 * counts[:-1]).mean() >= 0.5)


def _boxes(crop: NDArray[Any], values: NDArray[Any]) -> list[Box]:
    """A box around each label, so that many labels cost one pass and not one each."""
    if values.size <= _FEW_LABELS:
        return [(slice(None), slice(None), slice(None))] * values.size
    from scipy import ndimage

    if values[0] > 0 and values[-1] <= np.iinfo(np.uint16).max:
        boxes = ndimage.find_objects(crop)
        return [boxes[value - 1] for value in values]
    return ndimage.find_objects(np.where(crop != 0, np.searchsorted(values, crop) + 1, 0))
