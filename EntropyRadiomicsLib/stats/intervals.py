"""95% intervals over patients.

Each is a score interval: the true values under which the estimate would lie within 1.96 standard errors. So it stays
inside 0–1, and has a width even when the estimate is perfect.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from EntropyRadiomicsLib.stats import delong
from EntropyRadiomicsLib.stats.arrays import Flags, Floats, Integers

Z = 1.959964
REFITTING = 2.0
"""The factor on a cross-validated estimate's variance.

Patient A helps to predict B, and B to predict A, so a chance likeness between them counts twice. Where the labels
carry no signal, such pairs are all of the variance, and it is up to twice that of independent predictions.
docs/validation.md gives the coverage that this reaches in simulation.
"""


class Estimate(NamedTuple):
    """A value and its 95% interval over patients."""

    value: float
    low: float
    high: float


UNDEFINED = Estimate(math.nan, math.nan, math.nan)


def auc_estimate(auc: delong.Score, counts: list[tuple[int, int]], patients: Integers, inflation: float) -> Estimate:
    """An AUC, or the mean of several, with the positives and negatives of each in `counts`.

    The variance varies with the true value as in Newcombe (Stat Med 2006, method 5), and is at least DeLong's.
    """
    if math.isnan(auc.value):
        return UNDEFINED

    def variance(value: float) -> float:
        spread = (1 - value) / (2 - value) + value / (1 + value)
        each = [(1 + ((cases + controls) / 2 - 1) * spread) / (cases * controls) for cases, controls in counts]
        return value * (1 - value) * sum(each) / len(counts) ** 2

    return _score_interval(auc.value, variance, auc.influence, patients, inflation)


def rate_estimate(hits: Flags, groups: list[Flags], patients: Integers, inflation: float) -> Estimate:
    """The share of hits in a group of units, or the mean of several groups' shares: Wilson's interval."""
    groups = [group for group in groups if group.any()]
    if not groups:
        return UNDEFINED
    value = float(np.mean([hits[group].mean() for group in groups]))
    influence: Floats = np.mean([group * (hits - hits[group].mean()) / group.sum() for group in groups], axis=0)
    scale = sum(1 / group.sum() for group in groups) / len(groups) ** 2
    return _score_interval(value, lambda rate: rate * (1 - rate) * scale, influence, patients, inflation)


def _score_interval(
    value: float, variance: Callable[[float], float], influence: Floats, patients: Integers, inflation: float
) -> Estimate:
    """Solve for the limits. `variance` is scaled up, never down, to meet the variance observed between patients.

    A perfect result shows no variance, so each patient's lesions are then taken to be all alike.
    """
    lesions = np.bincount(patients)
    if 0 < value < 1:
        clustering = max(1, delong.variance(influence, patients) / variance(value))
    else:
        clustering = np.square(lesions).sum() / lesions.sum()
    factor = Z**2 * inflation * clustering

    def limit(outside: float) -> float:
        """Bisect. Importing SciPy's solver would add 0.2 s to a prediction with labels."""
        inside = value
        for _ in range(50):
            middle = (inside + outside) / 2
            if (value - middle) ** 2 <= factor * variance(middle):
                inside = middle
            else:
                outside = middle
        return float(inside)

    return Estimate(value, limit(0), limit(1))


def paired_difference(
    first: delong.Score, second: delong.Score, patients: Integers, strata: Integers
) -> dict[str, float]:
    """Give the first cross-validated score less the second, with its interval and DeLong's test.

    Two models that rank these patients alike may not rank the next alike. So, as in Agresti and Min's interval for
    paired rates, the variance includes one imagined patient a stratum whom only one of them places better than chance.
    """
    difference = first.value - second.value
    variance = delong.variance(first.influence - second.influence, patients)
    counts = np.unique(strata, return_counts=True)[1]
    widened = REFITTING * (variance + float(np.square(1 / counts).sum() / len(counts) ** 2))
    reach = Z * math.sqrt(widened)
    return {
        "difference": difference,
        "low": max(difference - reach, -1),
        "high": min(difference + reach, 1),
        "p": delong.p_value(difference, widened),
        "p_uncorrected": delong.p_value(difference, variance),
    }
