"""The AUC and DeLong's variance, for rows that cluster in patients.

DeLong, DeLong and Clarke-Pearson, Biometrics 1988; the sums within patients follow Obuchowski, Biometrics 1997.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from EntropyRadiomicsLib.stats.arrays import Flags, Floats, Integers


class Score(NamedTuple):
    """A measure such as the AUC, and each row's part in its sampling error. Means and differences carry over."""

    value: float
    influence: Floats


def auc(positive: Flags, scores: Floats) -> Score:
    """The chance that a positive row scores above a negative one, ties counting half. NaN without both kinds."""
    cases, controls = scores[positive], scores[~positive]
    influence = np.zeros(len(scores))
    if not len(cases) or not len(controls):
        return Score(math.nan, influence)
    beats, beaten = _share_below(cases, controls), 1 - _share_below(controls, cases)
    value = float(beats.mean())
    for rows, placements in ((positive, beats), (~positive, beaten)):
        influence[rows] = (placements - value) / math.sqrt(len(placements) * max(len(placements) - 1, 1))
    return Score(value, influence)


def macro_auc(labels: Integers, probabilities: Floats) -> Score:
    """The mean one-vs-rest AUC of the classes that are present; with two classes, the second's."""
    present = [1] if probabilities.shape[1] == 2 else np.unique(labels)
    aucs = [auc(labels == label, probabilities[:, label]) for label in present]
    return Score(sum(each.value for each in aucs) / len(aucs), np.mean([each.influence for each in aucs], axis=0))


def variance(influence: Floats, patients: Integers) -> float:
    """The variance of an estimate, from each row's influence and its patient's number."""
    return float(np.square(np.bincount(patients, influence)).sum())


def p_value(difference: float, difference_variance: float) -> float:
    """The two-sided p-value of a difference between two scores of the same rows."""
    if difference_variance == 0:
        return 1.0 if difference == 0 else math.nan
    return math.erfc(abs(difference) / math.sqrt(2 * difference_variance))


def _share_below(scores: Floats, others: Floats) -> Floats:
    others = np.sort(others)
    return (others.searchsorted(scores, "left") + others.searchsorted(scores, "right")) / (2 * len(others))
