"""Numbers and names as the report writes them."""

import math
import re
from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from EntropyRadiomicsLib.core.wording import listed
from EntropyRadiomicsLib.learning.data.gaps import GAPS, GAPS_OF
from EntropyRadiomicsLib.learning.data.study import StudyData
from EntropyRadiomicsLib.protocol.names import DIAGNOSTICS, parse

MISSING = "–"
RESEARCH_ONLY = "For research use only: this model is not for decisions about patients."
SYNTHETIC = "These lesions are synthetic. The study shows how the software works, and says nothing about any disease."
_FINDINGS = {
    "shown": "Its study showed that it predicts better than chance.",
    "not shown": "Its study did not show that it predicts better than chance.",
    "confounded": "Its study was confounded: it may recognise only how a patient was scanned or recorded.",
}
_MODELS = {
    "headline": "The study's model",
    "size": "Size alone",
    "covariates": "Covariates alone",
    "clinical": "Covariates and size",
    "acquisition": "Acquisition alone",
    "score": "The score",
    "classic": "Classic features",
    "entropy": "Entropy features",
    "both": "Classic and entropy",
    "firstorder-shape": "First-order and shape",
}


def model_title(key: str) -> str:
    """Name a set of predictors, or a model that was fitted on it."""
    return _MODELS.get(key, key[:1].upper() + key[1:] if key.partition(" ")[0].islower() else key)


def finding_sentences(summary: Mapping[str, Any]) -> list[str]:
    """Say what a model's study found, if its summary records that."""
    return [text for finding, text in _FINDINGS.items() if finding == summary.get("finding")]


def acquisition_words(columns: Iterable[str]) -> str:
    """List columns of acquisition for a sentence.

    Example:
        >>> acquisition_words(["diagnostics_t1_spacing_x", "diagnostics_t1_spacing_y", "scanner"])
        't1 spacing and scanner'
        >>> acquisition_words(["missing values of cea", "scanner", "missing values of psa"])
        'scanner and missing values of cea and psa'
    """
    names = [re.sub(r"(?<=pacing)_[xyz]$", "", column.replace(DIAGNOSTICS, "")).replace("_", " ") for column in columns]
    scans, lacked = _scans_and_gaps(names)
    gaps = [GAPS_OF + listed(lacked, most=3)] if lacked else []
    return listed(dict.fromkeys(scans + gaps), most=4)


def confounder(columns: Iterable[str]) -> str:
    """Name the kind of these confounders."""
    scans, lacked = _scans_and_gaps(columns)
    if not lacked:
        return "acquisition"
    return f"acquisition and {GAPS}" if scans else GAPS


def likeness(columns: Iterable[str]) -> str:
    """Say what patients share who do not differ in these confounders, to follow "who were"."""
    scans, lacked = _scans_and_gaps(columns)
    if not lacked:
        return "scanned alike"
    return f"alike in scan and in {GAPS}" if scans else f"alike in their {GAPS}"


def _scans_and_gaps(columns: Iterable[str]) -> tuple[list[str], list[str]]:
    """Part confounders into the columns of acquisition, and the predictors whose values are missing."""
    names = list(columns)
    lacked = [name.removeprefix(GAPS_OF) for name in names if name.startswith(GAPS_OF)]
    return [name for name in names if not name.startswith(GAPS_OF)], lacked


def unit_name(data: StudyData) -> str:
    """Name what gets one prediction: "patient" or "lesion"."""
    return "patient" if data.units.nunique() == data.patients.nunique() else "lesion"


def feature_labels(columns: Iterable[str]) -> list[str]:
    """Write column names as words. "original" is left out where no image was filtered."""
    names = [(column, parse(column)) for column in columns]
    if all(name.image_type == "original" for _, name in names if name):
        return [without_image_type(column) for column, _ in names]
    return [column.replace("_", " ") if name else column for column, name in names]


def without_image_type(column: str) -> str:
    if (name := parse(column)) is None:
        return column
    return column.replace("_", " ").replace(f"{name.image_type} {name.family} ", f"{name.family} ", 1)


def in_words(frame: pd.DataFrame) -> pd.DataFrame:
    """Give a frame headings such as "Grey levels" for `grey_levels`."""
    return frame.rename(
        columns=lambda name: name.replace("_", " ").capitalize().replace("Auc", "AUC").replace(" auc", " AUC")
    )


def first_of(shown: int, total: int, sheet: str, which: str = "first") -> str:
    """Say where the rest of a shortened table is. Nothing, if the table is whole."""
    if total <= shown:
        return ""
    return f" The {which} {shown} of {total:,} are shown; results.xlsx has all, under “{sheet}”."


def cell_text(value: Any, digits: int = 4) -> str:
    """Write a cell for reading. An undefined value is empty."""
    if pd.isna(value):
        return ""
    if isinstance(value, float):
        return f"{value:.0f}" if 10**digits <= abs(value) < 1e12 else f"{value:.{digits}g}"
    return str(value)


def scores(*values: float, percent: bool = False, signed: bool = False) -> list[str]:
    """Round values alike: to two places, or to three where two would pass one off as none, chance or perfect.

    Example:
        >>> scores(0.8234, 0.75), scores(0.8234, 0.997)
        (['0.82', '0.75'], ['0.823', '0.997'])
    """
    landmarks = [0.0]
    if not signed:
        landmarks += [1] if percent else [0.5, 1]
    places = 3 if any(round(value, 2) in landmarks and round(value, 9) not in landmarks for value in values) else 2
    return [_score(value, places, percent=percent, signed=signed) for value in values]


def _score(value: float, places: int, *, percent: bool, signed: bool) -> str:
    if not math.isfinite(value):
        return MISSING
    size = 0.999 if 0.999 < round(value, 9) < 1 else abs(value)
    text = f"{size:.{places - 2}%}" if percent else f"{size:.{places}f}"
    if round(value, 9) < 0:
        return f"−{text}"
    return f"+{text}" if signed and value > 0 else text


def interval(value: float, low: float, high: float, *, percent: bool = False, signed: bool = False) -> str:
    """Write an estimate with its interval, if it has one.

    Example:
        >>> interval(0.82, 0.75, 0.88, percent=True)
        '82% (75% to 88%)'
    """
    middle, *ends = scores(value, low, high, percent=percent, signed=signed)
    return middle if MISSING in ends else f"{middle} ({ends[0]} to {ends[1]})"


def percents(shares: Iterable[float]) -> str:
    return ", ".join(MISSING if pd.isna(share) else f"{share:,.0%}" for share in shares)


def p_value(p: float) -> str:
    if not math.isfinite(p):
        return MISSING
    if p < 0.001:
        return "< 0.001"
    return f"{p:.3f}" if p < 0.1 else f"{p:.2f}"


def p_phrase(p: float) -> str:
    return f"p {p_value(p)}" if p < 0.001 else f"p = {p_value(p)}"
