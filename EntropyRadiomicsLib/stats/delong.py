"""The area under the ROC curve and DeLong's variance, for rows that cluster in patients.

DeLong, DeLong and Clarke-Pearson, Biometrics 1988; the sums within patients follow Obuchowski, Biometrics 1997.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Area(NamedTuple):
    """An AUC, and each row's part in its sampling error. Means and differences of areas carry over to the parts."""

    value: float
    influence: NDArray[np.float64]


def area(positive: NDArray[np.bool_], scores: NDArray[np.float64]) -> Area:
    """The chance that a positive row scores above a negative one, ties counting half. NaN without both kinds."""
    cases, controls = scores[positive], scores[~positive]
    influence = np.zeros(len(scores))
    if not len(cases) or not len(controls):
        return Area(math.nan, influence)
    beats, beaten = _share_below(cases, controls), 1 - _share_below(controls, cases)
    value = float(beats.mean())
    for rows, placements in ((positive, beats), (~positive, beaten)):
        influence[rows] = (placements - value) / math.sqrt(len(placements) * max(len(placements) - 1, 1))
    return Area(value, influence)


def macro_area(labels: NDArray[np.int64], probabilities: NDArray[np.float64]) -> Area:
    """The mean one-vs-rest AUC of the classes that are present; with two classes, the second's."""
    present = [1] if probabilities.shape[1] == 2 else np.unique(labels)
    areas = [area(labels == label, probabilities[:, label]) for label in present]
    return Area(sum(each.value for each in areas) / len(areas), np.mean([each.influence for each in areas], axis=0))


def variance(influence: NDArray[np.float64], patients: NDArray[np.int64]) -> float:
    """The variance of an estimate, from each row's influence and its patient's number."""
    return float(np.square(np.bincount(patients, influence)).sum())


def p_value(difference: float, difference_variance: float) -> float:
    """The two-sided p-value of a difference between two areas of the same rows."""
    if difference_variance == 0:
        return 1.0 if difference == 0 else math.nan
    return math.erfc(abs(difference) / math.sqrt(2 * difference_variance))


def _share_below(scores: NDArray[np.float64], others: NDArray[np.float64]) -> NDArray[np.float64]:
    others = np.sort(others)
    return (others.searchsorted(scores, "left") + others.searchsorted(scores, "right")) / (2 * len(others))
