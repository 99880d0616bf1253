"""Seeded alterations: augmented copies of an image, and perturbed masks. Both work within the acquired slices."""

import math

import numpy as np
from numpy.random import Generator
from scipy import ndimage

from EntropyRadiomicsLib.core.arrays import Array, Floats, Mask
from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.volume import Region, Volume
from EntropyRadiomicsLib.preprocess.boxes import corner, grown, mask_on
from EntropyRadiomicsLib.preprocess.orientation import Turn, slice_axis
from EntropyRadiomicsLib.preprocess.resampling import gaps_filled
from EntropyRadiomicsLib.preprocess.rings import layers
from EntropyRadiomicsLib.protocol.augmentation import AugmentationSettings

_WAVES = 8
_FILTER_REACH = 24  # voxels


def perturbed(image: Volume, region: Region, pixels: float, random: Generator) -> Region:
    """The region as another reader might draw it: grown or shrunk, with an outline that wanders smoothly.

    The two add up to a shift whose standard deviation is `pixels`. A slice never loses more than half its depth.
    """
    across = slice_axis(image)
    reach = math.ceil(3 * pixels)
    box = grown(region.box, [0 if axis == across else reach for axis in range(3)], image.array.shape)
    mask = mask_on(region, box).copy()
    places = [(np.arange(size) - (size - 1) / 2) * step for size, step in zip(mask.shape, image.spacing, strict=True)]
    points = list(np.ix_(*places))
    wander = _smooth_field(points, 2 * _radius(image, region, across), random)
    shift = np.clip(pixels * math.sqrt(0.5) * (random.normal() + wander), -reach, reach)
    for plane, moves in zip(np.moveaxis(mask, across, 0), np.moveaxis(shift, across, 0), strict=True):
        if plane.any():
            padded = np.pad(plane, 1)
            inward, outward = (ndimage.distance_transform_edt(side)[1:-1, 1:-1] - 0.5 for side in (padded, ~padded))
            plane[...] = np.where(plane, inward > np.minimum(-moves, inward.max() / 2), outward < moves)
    moved = Region.from_mask(region.name, mask & np.isfinite(image.array[box]), corner(box))
    assert moved is not None
    return moved


def augmentation_reach(image: Volume, region: Region, settings: AugmentationSettings) -> float:
    """How many millimetres beyond its bounding box an augmented region may lie."""
    return _radius(image, region, slice_axis(image)) * (1 + 2 * (settings.scale + settings.shear + settings.elastic))


def augmented(
    image: Volume, region: Region, across: int, settings: AugmentationSettings, random: Generator, *, room: float = 0
) -> tuple[Volume, Region]:
    """A deformed copy with altered intensities, on the same grid.

    Generators with the same seed give the sequences of a case the same deformation, even on different grids.

    Args:
        across: The axis across the acquired slices.
        room: Millimetres around the region that will be measured. Voxels far beyond that are left as they are.
    """
    reach = layers(room + augmentation_reach(image, region, settings), image.spacing)
    box = grown(region.box, [count + _FILTER_REACH for count in reach], image.array.shape)
    swap = Turn(((0, 1, 2), (1, 0, 2), (2, 1, 0))[across])  # each is its own inverse
    near = swap.image(image.with_array(mask_on(region, box)))
    values, mask = _altered(near, image.array[box].transpose(swap.order), settings, random)
    moved = Region.from_mask(region.name, mask.transpose(swap.order), corner(box))
    if moved is None:
        raise InputError("the region is too thin to survive this copy's deformation")
    whole = image.array.astype(np.float64)
    whole[box] = values.transpose(swap.order)
    return image.with_array(whole), moved


def _altered(drawn: Volume, array: Array, settings: AugmentationSettings, random: Generator) -> tuple[Floats, Mask]:
    """The new values and mask, from a mask and values whose first axis lies across the slices."""
    region = Region.from_mask("", drawn.array)
    assert region is not None
    source = _source_pixels(drawn, region, settings, random)
    mask = drawn.array if drawn.array.all() else _warped(drawn.array, source, order=1, mode="grid-constant") >= 0.5
    gaps = ~np.isfinite(array)
    values = _warped(gaps_filled(array, gaps) if gaps.any() else array, source, order=3, mode="reflect")
    values = _retouched(values, array[drawn.array], settings, random)
    if array.dtype.kind != "f":
        values = np.rint(values)  # or only the copies would lack ties
    if gaps.any():
        values[(_warped(gaps, source, order=0, mode="reflect") > 0) & ~mask] = np.nan
    return values, mask


def _source_pixels(image: Volume, region: Region, settings: AugmentationSettings, random: Generator) -> Array:
    """For each pixel of a slice, the row and column that it is read from."""
    angle, scale, shear, elastic, side = random.uniform(-1, 1, 5)
    angle = math.radians(angle * settings.rotation)
    rotation = np.array([[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]])
    mirror = -1 if settings.flip and side < 0 else 1
    matrix = rotation @ [[1, shear * settings.shear], [0, mirror]] / (1 + scale * settings.scale)

    spacing = np.array(image.spacing[1:])[:, None, None]
    centre = np.array([(side.start + side.stop - 1) / 2 for side in region.box[1:]])[:, None, None]
    points = (np.indices(image.array.shape[1:]) - centre) * spacing
    radius = _radius(image, region, 0)
    bend = np.array([_smooth_field(list(points), 2 * radius, random) for _ in range(2)])
    return centre + (np.tensordot(matrix, points, 1) + elastic * settings.elastic * radius * bend) / spacing


def _warped(array: Array, source: Array, *, order: int, mode: str) -> Floats:
    return np.stack([ndimage.map_coordinates(plane.astype(float), source, order=order, mode=mode) for plane in array])


def _retouched(values: Floats, inside: Array, settings: AugmentationSettings, random: Generator) -> Floats:
    blur, noise = random.uniform(0, (settings.blur, settings.noise))
    contrast, brightness = random.uniform(-1, 1, 2) * (settings.contrast, settings.brightness)
    mean, deviation = inside.mean(), inside.std()
    values = ndimage.gaussian_filter(values, (0, blur, blur))
    values += contrast * (values - mean) + deviation * (brightness + noise * random.normal(size=values.shape))
    return values


def _smooth_field(points: list[Array], wavelength: float, random: Generator) -> Floats:
    """A sum of random plane waves at the points, with mean 0 and variance 1. It does not depend on any grid."""
    frequencies = random.normal(size=(_WAVES, len(points))) * 2 * math.pi / wavelength / math.sqrt(len(points))
    phases = random.uniform(0, 2 * math.pi, _WAVES)
    field = np.zeros(np.broadcast_shapes(*(axis.shape for axis in points)))
    for frequency, phase in zip(frequencies, phases, strict=True):
        field += np.cos(sum((part * axis for part, axis in zip(frequency, points, strict=True)), phase))
    return field * math.sqrt(2 / _WAVES)


def _radius(image: Volume, region: Region, across: int) -> float:
    """Half the longer side of the region's bounding box within the slices, in millimetres."""
    return max(region.mask.shape[axis] * image.spacing[axis] for axis in range(3) if axis != across) / 2
