"""Numbers and names as the report writes them."""

from __future__ import annotations

import math
from collections.abc import Iterable

from EntropyRadiomicsLib.learning.data.study import StudyData

MISSING = "–"
_MODELS = {
    "headline": "The study's model",
    "size": "Size alone",
    "covariates": "Covariates alone",
    "classic": "Classic features",
    "entropy": "Entropy features",
    "both": "Classic and entropy",
    "firstorder-shape": "First-order and shape",
}


def model_title(key: str) -> str:
    """The name of a set of predictors, or of a model that was fitted on it."""
    return _MODELS.get(key, key[:1].upper() + key[1:] if key.partition(" ")[0].islower() else key)


def unit_name(data: StudyData) -> str:
    """What gets one prediction."""
    return "patient" if data.units.nunique() == data.patients.nunique() else "lesion"


def listed(items: Iterable[object], *, most: int = 12) -> str:
    """As in "a, b and c"."""
    words = [str(item) for item in items]
    if len(words) > most:
        words[most - 1 :] = [f"{len(words) - most + 1:,} more"]
    return " and ".join(filter(None, (", ".join(words[:-1]), *words[-1:])))


def scores(*values: float, percent: bool = False, signed: bool = False) -> list[str]:
    """To two places, or to three where two would pass a value off as none, chance or perfect."""
    landmarks = (0,) if signed else (0, 1) if percent else (0, 0.5, 1)
    places = 3 if any(round(value, 2) in landmarks and round(value, 9) not in landmarks for value in values) else 2
    form = f".{places - 2}%" if percent else f"{'+' * signed}.{places}f"
    shown = (0.999 if 0.999 < round(value, 9) < 1 else value + 0.0 for value in values)
    texts = (format(value, form if value else form.lstrip("+")) if math.isfinite(value) else MISSING for value in shown)
    return [text.replace("-", "−") for text in texts]


def interval(value: float, low: float, high: float, *, percent: bool = False, signed: bool = False) -> str:
    """As in "0.82 (0.75 to 0.88)"."""
    middle, *ends = scores(value, low, high, percent=percent, signed=signed)
    return middle if MISSING in ends else f"{middle} ({ends[0]} to {ends[1]})"


def p_value(p: float) -> str:
    if not math.isfinite(p):
        return MISSING
    return "< 0.001" if p < 0.001 else f"{p:.3f}" if p < 0.1 else f"{p:.2f}"


def p_phrase(p: float) -> str:
    return f"p {p_value(p)}" if p < 0.001 else f"p = {p_value(p)}"
