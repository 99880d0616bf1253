"""The real EntropyHub, behind the interface of `entropy.measure`."""

import contextlib
import io
import math
from types import ModuleType
from typing import Any

import numpy as np

from EntropyRadiomicsLib.core.arrays import Floats, Mask
from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.measurements import Measurements
from EntropyRadiomicsLib.core.volume import Volume
from EntropyRadiomicsLib.entropy.conventions._memberships import SECOND_IS_A_DISTANCE
from EntropyRadiomicsLib.entropy.families import column_name
from EntropyRadiomicsLib.entropy.geometry import template_axis
from EntropyRadiomicsLib.entropy.measuring import cropped, masked, summarised
from EntropyRadiomicsLib.entropy.templates import FLAT_MEANS, NO_MATCH
from EntropyRadiomicsLib.protocol.entropy import PARAMETER_PREFIXES, EntropyHubParameters, EntropySettings

SHORTEST_SIDE = 11
"""EntropyHub refuses a smaller image, at any scale."""
MOST_PIXELS = 160 * 160
"""EntropyHub keeps every distance in memory: 2.6 GB at this size."""

_TWO_PARAMETERS = ("default", "bell", *SECOND_IS_A_DISTANCE)


def measure(image: Volume, mask: Mask, settings: EntropySettings, *, flat_axis: int | None = None) -> Measurements:
    """EntropyHub's values on the block means of a rectangle. Refuses any other region, convention or dimension."""
    pixels = _rectangle(image, mask, settings, flat_axis)
    hub, result = _package(), Measurements()
    for scale in range(1, settings.scales + 1):
        height, width = (length // scale for length in pixels.shape)
        means = pixels[: height * scale, : width * scale].reshape(height, scale, width, scale).mean(axis=(1, 3))
        for name in settings.measures:
            column = column_name(settings, name, scale)
            if not np.ptp(means):
                result.undefined(column, FLAT_MEANS)
            elif math.isfinite(value := _call(hub, name, means, settings.entropyhub)):
                result.values[column] = value + 0.0
            else:
                result.undefined(column, f"{NO_MATCH}: EntropyHub gives {value}")
    return summarised(result, settings)


def _package() -> ModuleType:
    try:
        import EntropyHub
    except ImportError:
        raise InputError('The reference engine needs EntropyHub: pip install "entropy-radiomics[reference]"') from None
    return EntropyHub


def _rectangle(image: Volume, mask: Mask, settings: EntropySettings, flat_axis: int | None) -> Floats:
    way_out = "Use the native engine."
    if settings.convention != "entropyhub" or settings.dimensions != 2:
        raise InputError(f"EntropyHub computes only the `entropyhub` convention, in 2D. {way_out}")
    values, inside = cropped(image, mask, template_axis(image, settings, flat_axis))
    if len(inside) > 1 or not inside.all():
        raise InputError(f"EntropyHub takes no mask, so the region must be a rectangle in one slice. {way_out}")
    size = "{} × {} pixels".format(*inside.shape[1:])
    if inside.size > MOST_PIXELS:
        raise InputError(f"At {size}, the region is over the {MOST_PIXELS:,} that EntropyHub has memory for. {way_out}")
    parameters = settings.entropyhub
    sides = [np.broadcast_to(getattr(parameters, f"{PARAMETER_PREFIXES[name]}_m"), 2) for name in settings.measures]
    if np.min(sides) < 2:
        raise InputError(f"EntropyHub needs m to be 2 or more. {way_out}")
    needed = np.maximum(SHORTEST_SIDE, np.max(sides, axis=0) * parameters.delay + 2) * settings.scales
    if (inside.shape[1:] < needed).any():
        raise InputError(
            f"EntropyHub needs {needed[0]} × {needed[1]} pixels at scale {settings.scales}, but the region has {size}. "
            "Use fewer scales, or the native engine."
        )
    return masked(values, inside)[0]


def _call(hub: ModuleType, name: str, means: Floats, parameters: EntropyHubParameters) -> float:
    size = getattr(parameters, f"{PARAMETER_PREFIXES[name]}_m")
    options = {"m": size, "tau": parameters.delay, "Lock": False, **_options(name, float(means.std()), parameters)}
    if parameters.log_base:
        options["Logx"] = parameters.log_base
    positions = int(np.prod(np.broadcast_to(size, 2)))
    if name == "DispEn" and parameters.dispersion_classes**positions > 10**16:
        raise InputError("EntropyHub's DispEn refuses over 10¹⁶ possible patterns. Use a smaller m or fewer classes.")
    with contextlib.redirect_stdout(io.StringIO()), np.errstate(all="ignore"):
        value = getattr(hub, f"{name}2D")(means, **options)
    if name == "PermEn" and parameters.permutation_normalised:  # EntropyHub's own division fails on NumPy 2
        value *= math.log(parameters.log_base or math.e) / math.lgamma(positions + 1)
    return float(value[0] if isinstance(value, tuple) else value)


def _options(name: str, deviation: float, p: EntropyHubParameters) -> dict[str, Any]:
    units = {"sd": deviation, "intensity": 1.0}
    r = p.fuzzy_r * units[p.fuzzy_r_unit]
    r2 = p.fuzzy_r2 * (units[p.fuzzy_r_unit] if p.fuzzy_membership in SECOND_IS_A_DISTANCE else 1)
    bins = p.distribution_bins
    options: dict[str, dict[str, Any]] = {
        "SampEn": {"r": p.sample_r * units[p.sample_r_unit]},
        "FuzzEn": {"Fx": p.fuzzy_membership, "r": (r, r2) if p.fuzzy_membership in _TWO_PARAMETERS else r},
        "PermEn": {"Norm": False},
        "DispEn": {"c": p.dispersion_classes, "Typex": p.dispersion_mapping, "Norm": p.dispersion_normalised},
        "DistEn": {"Bins": bins, "Norm": 2 if p.distribution_normalised else 1},
        "EspEn": {"r": p.espinosa_r * units[p.espinosa_r_unit], "ps": p.espinosa_share},
    }
    return options[name]
