"""All the entropies of one region."""

import math
from collections.abc import Iterable

import numpy as np

from EntropyRadiomicsLib.core.arrays import Array, Floats, Mask
from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.measurements import Measurements
from EntropyRadiomicsLib.core.volume import Region, Volume
from EntropyRadiomicsLib.entropy import geometry
from EntropyRadiomicsLib.entropy.conventions import entropyhub, lesion
from EntropyRadiomicsLib.entropy.families import column_name, column_names
from EntropyRadiomicsLib.entropy.templates import Undefined
from EntropyRadiomicsLib.entropy.volume_bias import FOLLOWS_VOLUME, holds_enough, volume_warnings
from EntropyRadiomicsLib.protocol.entropy import EntropySettings

CONVENTIONS = {"lesion": lesion, "entropyhub": entropyhub}


def measure(image: Volume, mask: Mask, settings: EntropySettings, *, flat_axis: int | None = None) -> Measurements:
    """Compute each measure at each scale, from the voxels inside the mask alone.

    Args:
        flat_axis: The array axis along which the slices were acquired, if the image's geometry no longer shows it.

    Example:
        >>> measure(Volume(pixels), mask, EntropySettings()).values["entropy_SampEn2D_s1"]
    """
    result = measure_scales(image, mask, settings, range(1, settings.scales + 1), flat_axis=flat_axis)
    return summarised(result, settings)


def measure_scales(
    image: Volume, mask: Mask, settings: EntropySettings, scales: Iterable[int], *, flat_axis: int | None = None
) -> Measurements:
    """Compute each measure at the given scales."""
    axis = geometry.template_axis(image, settings, flat_axis)
    array, inside = cropped(image, mask, axis)
    if settings.convention == "lesion":
        array, inside = geometry.canonical(array, inside, settings.dimensions)
    inside = inside.copy()
    convention = CONVENTIONS[settings.convention]
    result = Measurements(warnings=geometry.plane_warnings(image, axis, settings) + volume_warnings(settings))
    with np.errstate(all="ignore"):  # undefined values pass through as NaN, and each is given its reason
        regions = convention.Regions(masked(array, inside)[None], inside[None], settings)
        for scale in scales:
            coarse = convention.Scale(regions, scale)
            for name in settings.measures:
                column = column_name(settings, name, scale)
                try:
                    value, note = coarse.measure(name)
                except Undefined as reason:
                    result.undefined(column, str(reason))
                    continue
                if not holds_enough(inside[None], name, scale, settings):
                    result.undefined(column, FOLLOWS_VOLUME)
                    continue
                result.values[column] = float(value[0])
                if note:
                    result.estimates[column] = note
    return result


def summarised(result: Measurements, settings: EntropySettings) -> Measurements:
    """The values of all scales in the catalogue's order, with their summaries if the settings ask for them."""
    scales = range(1, settings.scales + 1)
    for name in settings.measures if settings.summaries else ():
        columns = [column_name(settings, name, scale) for scale in scales]
        curve = np.array([result.values[column] for column in columns])
        for summary, weights in summary_weights(settings.scales).items():
            column = column_name(settings, name, summary)
            result.values[column] = value = float((curve * weights).sum())
            if math.isnan(value):
                result.undefined(column, f"{name} is undefined at scale {np.isnan(curve).argmax() + 1}")
            elif result.estimates.keys() & columns:
                result.estimates[column] = "made from values that are estimates, each to within 0.1%"
    result.values = {column: result.values[column] for column in column_names(settings)}
    return result


def summary_weights(scales: int) -> dict[str, Floats]:
    """Each summary is a weighted sum of the values at the scales."""
    centred = np.arange(scales) - (scales - 1) / 2
    return {"ComplexityIndex": np.ones(scales), "Slope": centred / (centred @ centred)}


def usable_scales(image: Volume, mask: Mask, settings: EntropySettings, *, flat_axis: int | None = None) -> int:
    """Find the coarsest of the settings' scales that the region is large enough for, or 0."""
    axis = geometry.template_axis(image, settings, flat_axis)
    inside = np.moveaxis(_region(image, mask).mask, axis, 0)[None]
    fits = CONVENTIONS[settings.convention].fits
    for scale in range(settings.scales, 0, -1):
        if all(
            fits(inside, name, scale, settings) and holds_enough(inside, name, scale, settings)
            for name in settings.measures
        ):
            return scale
    return 0


def cropped(image: Volume, mask: Mask, axis: int) -> tuple[Array, Mask]:
    """Views of the intensities and the mask on the mask's bounding box, with the slices first."""
    region = _region(image, mask)
    return np.moveaxis(image.array[region.box], axis, 0), np.moveaxis(region.mask, axis, 0)


def masked(array: Array, inside: Mask) -> Floats:
    """The intensities in double precision. Outside the mask is 0."""
    values = np.zeros(inside.shape)
    np.copyto(values, array, where=inside)
    if array.dtype.kind == "f" and not np.isfinite(values).all():
        raise InputError("The region has NaN or infinite intensities. Leave those pixels out of the mask.")
    return values


def _region(image: Volume, mask: Mask) -> Region:
    if mask.shape != image.array.shape:
        raise InputError(f"The mask has the shape {mask.shape}, but the image has {image.array.shape}.")
    region = Region.from_mask("", mask.astype(bool, copy=False))
    if region is None:
        raise InputError("The mask is empty, so there is nothing to measure.")
    return region
