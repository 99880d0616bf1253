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

ALPHA = 0.05
Z = 1.959964


class Inflation(NamedTuple):
    """The factor on an estimate's variance, where the true value is a half or less and where it is 1."""

    at_chance: float
    at_perfect: float

    def at(self, value: float) -> float:
        return self.at_perfect + (self.at_chance - self.at_perfect) * min(1, 2 * (1 - value)) ** 2


FIXED = Inflation(1, 1)
"""For a model that none of the tested patients helped to fit."""
REFITTED = Inflation(1.9, 1.5)
"""For a cross-validated AUC or accuracy.

Patient A helps to predict B, and B to predict A, so a chance likeness between them counts twice. Where the labels
carry no signal, such pairs are all of the variance, and it is up to twice that of independent predictions. The
stronger the signal, the less they matter. docs/evidence.md gives the coverage that this reaches in simulation.
"""
REFITTED_IN_CLASS = Inflation(1.6, 1.1)
"""For a cross-validated rate in one class, such as a sensitivity, which holds fewer such pairs."""
REFITTED_DIFFERENCE = 2
"""For the difference between two cross-validated scores, either of which may hold no signal."""
ERRORS_TO_TRUST = 4
"""The errors that it takes to lower the design effect of lesions by one. With fewer, an error could raise a limit."""


class Estimate(NamedTuple):
    """A value and its 95% interval over patients."""

    value: float
    low: float
    high: float


UNDEFINED = Estimate(math.nan, math.nan, math.nan)


def auc_estimate(
    auc: delong.Score, positives: list[Flags], groups: Integers | None, patients: Integers, inflation: Inflation
) -> Estimate:
    """An AUC, or the mean of several, with the positive rows of each in `positives`. Rows are compared within `groups`.

    The variance varies with the true value as in Newcombe (Stat Med 2006, method 5), and is at least DeLong's.
    """
    if math.isnan(auc.value):
        return UNDEFINED
    pairs = [each for positive in positives if len((each := delong.pairs_of(positive, groups)).groups)]
    _, cases, controls, weights = map(np.concatenate, zip(*pairs, strict=True))
    shares = np.square(weights / len(pairs)) / (cases * controls)
    base, slope = float(shares.sum()), float(shares @ ((cases + controls) / 2 - 1))

    def variance(value: float) -> float:
        return value * (1 - value) * (base + slope * ((1 - value) / (2 - value) + value / (1 + value)))

    # In one AUC, a likeness between a patient's positive and negative lesions adds no variance.
    lesions = np.bincount(2 * patients + positives[0] if len(positives) == 1 else patients)
    return _score_interval(auc.value, variance, delong.variance(auc.influence, patients), lesions, inflation)


def rate_estimate(hits: Flags, groups: list[Flags], patients: Integers, inflation: Inflation) -> Estimate:
    """The share of hits in a group of units, or the mean of several groups' shares: Wilson's interval."""
    groups = [group for group in groups if group.any()]
    if not groups:
        return UNDEFINED
    value = float(np.mean([hits[group].mean() for group in groups]))
    influence: Floats = np.mean([group * (hits - hits[group].mean()) / group.sum() for group in groups], axis=0)
    scale = sum(1 / group.sum() for group in groups) / len(groups) ** 2
    observed, lesions = delong.variance(influence, patients), np.bincount(patients[np.any(groups, axis=0)])
    return _score_interval(value, lambda rate: rate * (1 - rate) * scale, observed, lesions, inflation)


def concordance_estimate(
    score: delong.Score, events: int, at_chance: float, patients: Integers, inflation: Inflation
) -> Estimate:
    """A C-index. Its variance is that between patients, which a few events can show as far too small.

    So it is never less than a perfect ranking of the events allows, nor, at 0.5, than the variance `at_chance`.
    """
    if math.isnan(score.value):
        return UNDEFINED
    observed, lesions = delong.variance(score.influence, patients), np.bincount(patients)
    seen = _score_interval(score.value, lambda value: value * (1 - value) / (4 * events), observed, lesions, inflation)
    least = _score_interval(score.value, lambda value: at_chance * (4 * value * (1 - value)) ** 2, 0, lesions, FIXED)
    return Estimate(score.value, min(seen.low, least.low), max(seen.high, least.high))


def mean_estimate(errors: Floats, patients: Integers, widening: float) -> Estimate:
    """The mean of errors, which are skewed and never negative, so the limits are found for its logarithm."""
    if not (mean := float(errors.mean())):
        return Estimate(0.0, 0.0, 0.0)
    factor = math.exp(reach_of((errors / mean - 1) / len(errors), patients, widening))
    return Estimate(mean, mean / factor, mean * factor)


def reach_of(influence: Floats, patients: Integers, widening: float) -> float:
    """Give half the width of Student's interval, from each row's influence. NaN for one patient."""
    from scipy.special import stdtrit

    if (count := len(np.unique(patients))) < 2:
        return math.nan
    variance = widening * delong.variance(influence, patients) * count / (count - 1)
    return float(stdtrit(count - 1, 0.975)) * math.sqrt(variance)


def design_effect(patients: Integers) -> float:
    """Give the factor on a variance if each patient's lesions were all alike."""
    return float(np.square(np.bincount(patients)).sum() / len(patients))


def _score_interval(
    value: float, variance: Callable[[float], float], observed: float, lesions: Integers, inflation: Inflation
) -> Estimate:
    """Solve for the limits. `variance` is scaled up, never down, to meet the variance `observed` between patients.

    A perfect result shows no variance, so each patient's `lesions` then count as all alike. That assumption fades
    as errors come in to show how alike they are.
    """
    assumed = np.square(lesions).sum() / lesions.sum() - min(value, 1 - value) * lesions.sum() / ERRORS_TO_TRUST
    clustering = max(1, assumed, observed / variance(value) if 0 < value < 1 else 1)
    factor = Z**2 * clustering

    def limit(outside: float) -> float:
        """Bisect. Importing SciPy's solver would add 0.2 s to a prediction with labels."""
        inside = value
        for _ in range(50):
            middle = (inside + outside) / 2
            if (value - middle) ** 2 <= factor * inflation.at(middle) * variance(middle):
                inside = middle
            else:
                outside = middle
        return float(inside)

    return Estimate(value, limit(0), limit(1))


def paired_difference(
    first: delong.Score, second: delong.Score, patients: Integers, strata: Integers, *, refitted: bool = True
) -> dict[str, float]:
    """Give the first score less the second, with its interval and DeLong's test. `refitted` is for cross-validation.

    Two models that rank these patients alike may not rank the next alike. So, as in Agresti and Min's interval for
    paired rates, the variance includes one imagined patient a stratum whom only one of them places better than chance.
    """
    difference = first.value - second.value
    if math.isnan(difference):
        return dict.fromkeys(("difference", "low", "high", "p", "p_uncorrected"), math.nan)
    variance = delong.variance(first.influence - second.influence, patients)
    counts = np.unique(strata, return_counts=True)[1]
    inflation = REFITTED_DIFFERENCE if refitted else 1
    widened = inflation * (variance + float(np.square(1 / counts).sum() / len(counts) ** 2))
    reach = Z * math.sqrt(widened)
    return {
        "difference": difference,
        "low": max(difference - reach, -1) if difference >= -1 else difference - reach,
        "high": min(difference + reach, 1) if difference <= 1 else difference + reach,
        "p": delong.p_value(difference, widened),
        "p_uncorrected": delong.p_value(difference, variance),
    }
