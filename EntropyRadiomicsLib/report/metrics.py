"""Each outcome's main measures, as the report names and writes them."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

from EntropyRadiomicsLib.report.wording import MISSING, interval, scores
from EntropyRadiomicsLib.stats.intervals import UNDEFINED, Estimate

MOST_DIGITS = 9


class Metric(NamedTuple):
    """A measure's heading, its name in a sentence, and whether it is a "score", a "share" or in the label's "unit"."""

    title: str
    phrase: str
    scale: str = "score"


METRICS = {
    "auc": Metric("AUC", "the AUC"),
    "accuracy": Metric("Accuracy", "the accuracy", "share"),
    "balanced_accuracy": Metric("Balanced accuracy", "the balanced accuracy", "share"),
    "c_index": Metric("C-index", "the C-index"),
    "uno_c": Metric("Uno's C", "Uno's C"),
    "auc_at_horizon": Metric("AUC at the horizon", "the AUC at the horizon"),
    "r2": Metric("R²", "the R²"),
    "mae": Metric("Mean absolute error", "the mean absolute error", "unit"),
    "rmse": Metric("RMSE", "the root mean squared error", "unit"),
}


def amounts(*values: float) -> list[str]:
    """Write numbers of any size to three digits, or to as many more as it takes to tell them apart.

    Example:
        >>> amounts(1.00021, 1.00008, 1.00034)
        ['1.00021', '1.00008', '1.00034']
    """
    known = [value for value in values if math.isfinite(value)] or [0.0]
    closeness = max(map(abs, known)) / spread if (spread := max(known) - min(known)) else 1
    digits = min(max(math.ceil(math.log10(closeness) + 1.7), 3), MOST_DIGITS)
    whole = 10 ** (digits - 1) - 0.05
    texts = (f"{value:.0f}" if whole <= abs(value) < 1e12 or not value else f"{value:#.{digits}g}" for value in values)
    return [
        text.replace("-", "−") if math.isfinite(value) else MISSING for text, value in zip(texts, values, strict=True)
    ]


def amount_interval(value: float, low: float, high: float) -> str:
    """Write an estimate of any size with its interval, if it has one.

    Example:
        >>> amount_interval(1234.5, 0.012345, 2000)
        '1234 (0.0123 to 2000)'
    """
    middle, *ends = amounts(value, low, high)
    return middle if MISSING in ends else f"{middle} ({ends[0]} to {ends[1]})"


def parts(key: str, estimate: Estimate) -> list[str]:
    """Write a measure's value and the two ends of its interval."""
    scale = METRICS[key].scale
    return amounts(*estimate) if scale == "unit" else scores(*estimate, percent=scale == "share")


def written(key: str, estimate: Estimate) -> str:
    scale = METRICS[key].scale
    return amount_interval(*estimate) if scale == "unit" else interval(*estimate, percent=scale == "share")


def two_measures(estimates: Mapping[str, Estimate], verb: str = "was") -> str:
    """Write the first two, as "the AUC was 0.82 (0.75 to 0.88) and the accuracy 77% (70% to 83%)"."""
    (first, one), (second, other), *_ = (
        (METRICS[key].phrase, "undefined" if math.isnan(each.value) else written(key, each))
        for key, each in estimates.items()
    )
    return f"{first} {verb} {one} and {second} {other}"


def recorded(summary: Mapping[str, Any]) -> dict[str, Estimate]:
    """Read the estimates of a model's summary."""
    return {key: Estimate(**summary[key]) if summary[key] else UNDEFINED for key in METRICS if key in summary}
