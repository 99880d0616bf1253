"""Entropy in a sliding window."""

from collections.abc import Callable
from contextlib import suppress

import numpy as np

from EntropyRadiomicsLib.core.arrays import Floats, Integers, Mask
from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.threads import thread_map
from EntropyRadiomicsLib.core.volume import Volume
from EntropyRadiomicsLib.entropy import geometry
from EntropyRadiomicsLib.entropy.conventions import lesion
from EntropyRadiomicsLib.entropy.families import SUMMARIES, column_name
from EntropyRadiomicsLib.entropy.measuring import CONVENTIONS, masked, measure_scales, summary_weights
from EntropyRadiomicsLib.entropy.templates import Undefined, template_shape
from EntropyRadiomicsLib.protocol.entropy import PARAMETER_PREFIXES, EntropySettings
from EntropyRadiomicsLib.protocol.maps import LARGEST_RADIUS

_PIXELS_AT_ONCE = 1 << 16


def window_function(
    image: Volume, mask: Mask, radius: int, name: str, settings: EntropySettings, *, flat_axis: int | None = None
) -> Callable[[Integers], Floats]:
    """A function from centres to the named entropy of the mask's part in the window of each; NaN where undefined.

    A window reaches `radius` voxels to each side: it is a square in the slice for a 2D name, and a cube for a 3D one.
    Each is measured exactly, and as if it were the whole region. The name gives the convention and the dimensions.
    """
    settings, weights = _parse(name, settings)
    axis = geometry.template_axis(image, settings, flat_axis)
    _check_radius(radius, name, max(weights), settings)
    array, mask = np.moveaxis(image.array, axis, 0), np.moveaxis(mask, axis, 0)
    order = [axis, *(other for other in range(3) if other != axis)]
    shape = template_shape(2 * radius + 1, settings.dimensions)
    steps = np.indices(shape) - np.array(shape)[:, None, None, None] // 2

    def piece(chosen: Integers) -> Floats:
        wanted = [chosen[:, order[k], None, None, None] + steps[k] for k in range(3)]
        z, y, x = (np.clip(place, 0, length - 1) for place, length in zip(wanted, mask.shape, strict=True))
        inside = mask[z, y, x] & (z == wanted[0]) & (y == wanted[1]) & (x == wanted[2])
        measured = _lesion_windows if settings.convention == "lesion" else _windows_one_by_one
        return measured(masked(array[z, y, x], inside), inside, list(weights), settings) @ list(weights.values())

    def values(centres: Integers) -> Floats:
        count = max(1, _PIXELS_AT_ONCE // steps[0].size)
        return np.concatenate([[], *thread_map(piece, (centres[i : i + count] for i in range(0, len(centres), count)))])

    return values


def _parse(name: str, settings: EntropySettings) -> tuple[EntropySettings, dict[int, float]]:
    """The settings that measure this one name, and the weight of each scale in it."""
    family, _, rest = name.partition("_")
    convention = "entropyhub" if family == "entropyhub" else "lesion"
    measure, dimensions, last = rest.partition("3D_" if "3D_" in rest else "2D_")
    scale = int(last[1:]) if last[1:].isdecimal() else 0
    if measure in PARAMETER_PREFIXES and dimensions and (scale > 0 or (last in SUMMARIES and settings.scales > 1)):
        changes = {"convention": convention, "dimensions": int(dimensions[0]), "measures": (measure,), "exact": True}
        settings = settings.model_copy(update=changes)
        if name == column_name(settings, measure, scale or last):
            return settings, {scale: 1.0} if scale else dict(enumerate(summary_weights(settings.scales)[last], 1))
    raise InputError(f"There is no entropy named {name}. The names are like entropy_SampEn2D_s1.")


def _check_radius(radius: int, name: str, scale: int, settings: EntropySettings) -> None:
    def fits(radius: int) -> bool:
        window = np.ones((1, *template_shape(2 * radius + 1, settings.dimensions)), bool)
        return CONVENTIONS[settings.convention].fits(window, settings.measures[0], scale, settings)

    if not 1 <= radius <= LARGEST_RADIUS:
        raise InputError(f"An entropy map needs a radius from 1 to {LARGEST_RADIUS} voxels, not {radius}.")
    if not fits(radius):
        needed = next(filter(fits, range(radius + 1, LARGEST_RADIUS + 1)), None)
        way_out = f"Use a radius of {needed} or more." if needed else "Use a finer scale."
        raise InputError(f"A window of radius {radius} is too small for {name}. {way_out}")


def _lesion_windows(values: Floats, inside: Mask, scales: list[int], settings: EntropySettings) -> Floats:
    result = np.full((len(values), len(scales)), np.nan)
    with np.errstate(all="ignore"):
        regions = lesion.Regions(values, inside, settings)
        for column, scale in enumerate(scales):
            with suppress(Undefined):
                result[:, column] = lesion.Scale(regions, scale).measure(settings.measures[0])[0]
    return result


def _windows_one_by_one(values: Floats, inside: Mask, scales: list[int], settings: EntropySettings) -> Floats:
    result = np.full((len(values), len(scales)), np.nan)
    for window in np.flatnonzero(inside.any(axis=(1, 2, 3))):
        measured = measure_scales(Volume(values[window]), inside[window], settings, scales, flat_axis=0)
        result[window] = list(measured.values.values())
    return result
