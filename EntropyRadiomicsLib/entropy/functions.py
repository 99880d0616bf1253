"""Entropy of plain arrays: the functions for scripts and notebooks.

`pixels` has two or three dimensions, and `mask` has its shape; without one, all pixels count. An option that is None
takes the convention's default. `parameters` holds any other setting of the convention, by its name in a protocol.
An undefined value is NaN.
"""

from __future__ import annotations

import warnings
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
from numpy.typing import ArrayLike
from pydantic import ValidationError

from EntropyRadiomicsLib.core.arrays import Array, Mask
from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.measurements import Measurements
from EntropyRadiomicsLib.core.volume import Volume
from EntropyRadiomicsLib.entropy.families import FAMILIES, column_name
from EntropyRadiomicsLib.entropy.measuring import measure, measure_scales
from EntropyRadiomicsLib.protocol.entropy import PARAMETER_PREFIXES, Convention, EntropySettings, Measure

if TYPE_CHECKING:
    import pandas as pd

_DEFAULTS = EntropySettings()


def multiscale(
    pixels: ArrayLike,
    mask: ArrayLike | None = None,
    scales: int = _DEFAULTS.scales,
    convention: Convention = _DEFAULTS.convention,
    *,
    measures: Sequence[Measure] = _DEFAULTS.measures,
    dimensions: int | None = None,
    spacing: Sequence[float] | None = None,
    exact: bool = _DEFAULTS.exact,
    parameters: Mapping[str, Any] | None = None,
) -> pd.DataFrame:
    """Compute the entropies at scales 1 to `scales`, with a row for each scale and a column for each measure.

    Args:
        dimensions: 3 for cubic templates, which is what `lesion` uses on a volume if not told; 2 for square ones in
            each slice.
        spacing: The distance between pixels along each axis of the array; equal if not given. Cubic templates are
            refused on thick slices.
        exact: Never estimate, however large the region.

    Returns:
        The table. Its `attrs["reasons"]` and `attrs["estimates"]` explain each value that is NaN or estimated,
        and `attrs["warnings"]` lists the doubts about all of them.

    Example:
        >>> multiscale(pixels, mask, parameters={"sample_r": 0.3}).loc[2, "SampEn"]
    """
    import pandas as pd

    image, inside = _image(pixels, mask, spacing)
    settings = _settings(image, convention, dimensions, parameters, scales=scales, measures=measures, exact=exact)
    result = measure(image, inside, settings)
    index = pd.RangeIndex(1, settings.scales + 1, name="scale")
    table = pd.DataFrame(np.reshape(list(result.values.values()), (-1, len(index))).T, index, list(settings.measures))
    table.attrs.update(reasons=result.reasons, estimates=result.estimates, warnings=result.warnings)
    return table


class OneMeasure(Protocol):
    def __call__(
        self,
        pixels: ArrayLike,
        mask: ArrayLike | None = None,
        *,
        scale: int = 1,
        convention: Convention = ...,
        m: int | tuple[int, int] | None = None,
        r: float | None = None,
        dimensions: int | None = None,
        spacing: Sequence[float] | None = None,
        exact: bool = ...,
        parameters: Mapping[str, Any] | None = None,
    ) -> float: ...


def _one_measure(name: Measure) -> OneMeasure:
    prefix = PARAMETER_PREFIXES[name]

    def entropy(
        pixels: ArrayLike,
        mask: ArrayLike | None = None,
        *,
        scale: int = 1,
        convention: Convention = _DEFAULTS.convention,
        m: int | tuple[int, int] | None = None,
        r: float | None = None,
        dimensions: int | None = None,
        spacing: Sequence[float] | None = None,
        exact: bool = _DEFAULTS.exact,
        parameters: Mapping[str, Any] | None = None,
    ) -> float:
        image, inside = _image(pixels, mask, spacing)
        chosen = {f"{prefix}_{key}": value for key, value in (("m", m), ("r", r)) if value is not None}
        chosen |= parameters or {}
        settings = _settings(image, convention, dimensions, chosen, scales=scale, measures=[name], exact=exact)
        result = measure_scales(image, inside, settings, [settings.scales])
        _warn(result)
        return result.values[column_name(settings, name, settings.scales)]

    formula = next(feature.formula for feature in FAMILIES[0].features if feature.name == f"{name}2D")
    entropy.__name__ = entropy.__qualname__ = f"{prefix}_entropy"
    entropy.__doc__ = (
        f"Compute {name} at one scale. {formula}\n\n`m` and `r` are short for the parameters `{prefix}_m` and "
        f"`{prefix}_r`, where the convention has them. The rest is as in `multiscale`. A warning explains a NaN or an "
        f"estimate.\n\nExample:\n    >>> {prefix}_entropy(pixels, mask, scale=2)"
    )
    return entropy


sample_entropy = _one_measure("SampEn")
fuzzy_entropy = _one_measure("FuzzEn")
permutation_entropy = _one_measure("PermEn")
dispersion_entropy = _one_measure("DispEn")
distribution_entropy = _one_measure("DistEn")
espinosa_entropy = _one_measure("EspEn")


def _image(pixels: ArrayLike, mask: ArrayLike | None, spacing: Sequence[float] | None) -> tuple[Volume, Mask]:
    array = np.asarray(pixels)
    if array.ndim not in (2, 3) or array.dtype.kind not in "biuf" or not array.size:
        raise InputError(f"Entropy needs a 2D or 3D array of real numbers, not {array.dtype} of shape {array.shape}.")
    if array.shape[2:] in ((3,), (4,)) and spacing is None and _has_colour_range(array):
        raise InputError("This looks like a colour picture. Convert it to grey or, if it is a volume, give `spacing`.")
    inside = np.ones(array.shape, bool) if mask is None else _inside(mask)
    if inside.shape != array.shape:
        raise InputError(f"The mask has the shape {inside.shape}, but the pixels have {array.shape}.")
    if np.ma.is_masked(pixels):
        inside &= ~np.ma.getmaskarray(pixels)
    steps = [1.0] * array.ndim if spacing is None else [float(step) for step in spacing]
    if len(steps) != array.ndim or not all(0 < step < np.inf for step in steps):
        raise InputError(f"`spacing` needs {array.ndim} positive numbers, one for each axis of the array.")
    if array.ndim == 2:
        array, inside = array[None], inside[None]
    return Volume(array, (steps[0], steps[-2], steps[-1])), inside


def _has_colour_range(array: Array) -> bool:
    """Picture readers give bytes, or floats from 0 to 1."""
    return array.dtype == np.uint8 or (array.dtype.kind == "f" and bool(array.min() >= 0 and array.max() <= 1))


def _inside(mask: ArrayLike) -> Mask:
    """Any positive value is inside. A map of probabilities is refused: nearly all of it would be."""
    array = np.asarray(mask)
    if array.dtype.kind not in "biuf":
        raise InputError(f"The mask must be an array of Booleans or whole numbers, not {array.dtype}.")
    inside = array > 0
    if array.dtype.kind == "f" and len(np.unique(array[inside])) > 1 and (array[inside] % 1).any():
        raise InputError("The mask holds fractions, as a map of probabilities does. Threshold it: `mask > 0.5`.")
    return inside


def _settings(
    image: Volume,
    convention: str,
    dimensions: int | None,
    parameters: Mapping[str, Any] | None,
    *,
    scales: int,
    measures: Sequence[str],
    exact: bool,
) -> EntropySettings:
    if dimensions is None:
        dimensions = 3 if convention == "lesion" and min(image.array.shape) > 1 else 2
    fields = {
        "convention": convention,
        "dimensions": dimensions,
        "scales": scales,
        "measures": measures,
        "exact": exact,
    }
    try:
        return EntropySettings.model_validate(fields | ({convention: parameters} if parameters else {}))
    except ValidationError as error:
        problems = [f"{'.'.join(map(str, item['loc'][:2]))}: {item['msg']}".lstrip(": ") for item in error.errors()]
        raise InputError("; ".join(problems)) from None


def _warn(result: Measurements) -> None:
    for column, reason in result.reasons.items():
        warnings.warn(f"{column} is undefined: {reason}", RuntimeWarning, stacklevel=3)
    for warning in result.warnings:
        warnings.warn(warning, RuntimeWarning, stacklevel=3)
    for column, note in result.estimates.items():
        warnings.warn(f"{column} is {note}; pass exact=True for the exact value", RuntimeWarning, stacklevel=3)
