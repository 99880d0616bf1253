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


def area_estimate(area: delong.Area, counts: list[tuple[int, int]], patients: Integers, inflation: float) -> Estimate:
    """An AUC, or the mean of several, with the positives and negatives of each in `counts`.

    The variance varies with the true value as in Newcombe (Stat Med 2006, method 5), and is at least DeLong's.
    """
    if math.isnan(area.value):
        return UNDEFINED

    def variance(value: float) -> float:
        spread = (1 - value) / (2 - value) + value / (1 + value)
        each = [(1 + ((cases + controls) / 2 - 1) * spread) / (cases * controls) for cases, controls in counts]
        return value * (1 - value) * sum(each) / len(counts) ** 2

    return _score_interval(area.value, variance, area.influence, patients, inflation)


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
    """`variance` is scaled up, never down, to meet the variance observed between patients.

    A perfect result shows no variance, so each patient's lesions are then taken to be all alike.
    """
    lesions = np.bincount(patients)
    if 0 < value < 1:
        clustering = max(1, delong.variance(influence, patients) / variance(value))
    else:
        clustering = np.square(lesions).sum() / lesions.sum()
    factor = Z**2 * inflation * clustering

    def limit(outside: float) -> float:
        inside = value
        for _ in range(50):
            middle = (inside + outside) / 2
            inside, outside = (
                (middle, outside) if (value - middle) ** 2 <= factor * variance(middle) else (inside, middle)
            )
        return float(inside)

    return Estimate(value, limit(0), limit(1))
