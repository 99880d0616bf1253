"""Whether an image's intensities are in physical units, which mean the same on every scanner.

Leaving arbitrary units as they are can give a false finding, and normalising physical ones only loses some signal.
So a unit needs evidence: the header's word, or a name that the values bear out, or a CT's air.
"""

from __future__ import annotations

import re
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from EntropyRadiomicsLib.core.arrays import Floats
from EntropyRadiomicsLib.core.case import Source
from EntropyRadiomicsLib.core.volume import Volume
from EntropyRadiomicsLib.preprocess.acquisition import air_limit, percentile, sorted_sample

if TYPE_CHECKING:
    import pandas as pd

HU, SUV = "Hounsfield units", "SUV"
MAYBE_HU = "perhaps Hounsfield units"
"""Values that a CT could have, with neither air nor a name to show it."""

_STATED = {"CT": HU, "PT": SUV, "RTDOSE": "dose units"}
_ADC = {"ADC in mm²/s": 1e-3, "ADC in 10⁻³ mm²/s": 1.0, "ADC in 10⁻⁶ mm²/s": 1e3}  # by the value of soft tissue
_MOST_BODY_SUV = 30
_MOST_CROPPED_SUV = 100  # a crop may hold little but a hot lesion
_LEAST_QUARTILE = -0.1  # filtered back-projection leaves air a little below 0
_SCALED_TO = (1, 255)


def physical_unit(image: Volume, sequence: str, source: Source | None) -> str:
    """Name the image's unit, or give "" if it is arbitrary or unknown."""
    if image.modality in _STATED:
        return _STATED[image.modality]
    if image.array.itemsize == 1:  # bytes are a window for display
        return ""
    values = sorted_sample(image)
    if not values.size:
        return ""
    words = _words(sequence, source)
    body = _body_median(values)
    if "adc" in words:
        return next((unit for unit, tissue in _ADC.items() if 0.2 * tissue <= body <= 4 * tissue), "")
    if image.modality:
        return ""
    if _shows_air(values):
        return HU
    is_pet = bool(words & {"pet", "suv", "suvbw", "fdg", "psma"}) or sequence.lower() == "pt"
    if is_pet and values[0] > -5 and 0 < body < _MOST_BODY_SUV and (values % 1).any() and not why_not_suv(image):
        return SUV
    if image.array.dtype.kind != "u" and -1100 < percentile(values, 1) < 100 and np.ptp(values) > 50 and body < 300:
        return HU if words & {"ct", "cect", "ncct", "hu"} else MAYBE_HU
    return ""


def settled_units(units: pd.Series) -> pd.Series:
    """Settle the doubtful units among a sequence's scans: they are a CT's if half of the scans clearly are."""
    return units.replace(MAYBE_HU, HU if (units == HU).mean() >= 0.5 else "")


def why_not_suv(image: Volume) -> str:
    """Say what shows that an image which is given as a PET is not in SUV, or give ""."""
    if image.modality:  # one that states PET was converted or checked when it was read
        return "" if image.modality == "PT" else f"the image's modality is {image.modality}, not PET"
    values = sorted_sample(image)
    if image.array.dtype.kind != "f":
        sign = "it is stored as whole numbers"
    elif values.size and (body := _body_median(values)) > _MOST_CROPPED_SUV:
        sign = f"its body's median is {body:,.0f}"
    elif values.size and percentile(values, 25) < _LEAST_QUARTILE:
        sign = "a quarter of it is negative, as after a z-score"
    elif np.nanmax(image.array) in _SCALED_TO:
        sign = f"its maximum is exactly {np.nanmax(image.array):g}, as after scaling"
    else:
        return ""
    return f"the image does not seem to be in SUV: {sign}"


def _body_median(values: Floats) -> float:
    return percentile(values[np.searchsorted(values, air_limit(values)) :], 50)


def _words(sequence: str, source: Source | None) -> set[str]:
    """The words of the sequence's name or, where it has none, of its file's."""
    name = sequence or (Path(source).name if isinstance(source, str | Path) else "")
    return set(re.findall("[a-z]+", name.lower()))


def _shows_air(values: Floats) -> bool:
    """Whether many voxels lie near −1000 and few just below. Scanners pad with -2000 or less."""
    below, air = np.diff(np.searchsorted(values, (-1500, -1100, -850)))
    return bool(air >= 0.01 * values.size and air > 10 * below and values[-1] > -200)
