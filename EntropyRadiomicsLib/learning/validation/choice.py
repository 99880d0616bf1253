"""What the inner folds decide: the configurations' weights, the calibration and the cut-offs."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.stats import t as student

from EntropyRadiomicsLib.learning.model.ensemble import Decision
from EntropyRadiomicsLib.learning.outcomes.classification.performance import brier, roc_points
from EntropyRadiomicsLib.protocol.analysis import AnalysisSettings
from EntropyRadiomicsLib.stats.arrays import Floats, Integers, normalised, softmax
from EntropyRadiomicsLib.stats.delong import macro_area

SHARPNESSES = np.geomspace(1 / 16, 16, 161)
SHARPNESS_PENALTIES = -student.logpdf(np.log(SHARPNESSES), df=4, scale=0.25)
"""A prior that keeps a small cohort's sharpness near one, with tails that yield to clear evidence."""
TRUST = 0.3
"""How much the logarithm of a configuration's weight in a blend rises with each standard error of its AUC."""


class Choice(NamedTuple):
    weights: Floats
    decision: Decision


def choose(raw: Floats, labels: Integers, shares: Floats, settings: AnalysisSettings) -> Choice:
    """Decide from configurations × units × classes of probabilities for patients that their models had not seen."""
    weights = _best(raw, labels, settings.score) if settings.choice == "best" else _blend(raw, labels)
    mean = np.tensordot(weights, raw, axes=1)
    equal = normalised(np.ones(len(shares)))
    decision = Decision(equal if settings.smote else shares, shares, None, equal)
    if settings.calibrate:
        decision = replace(decision, sharpness=_sharpness(decision, mean, labels))
    if settings.threshold == "youden":
        decision = replace(decision, cutoffs=_youden(decision.calibrated(mean), labels))
    elif settings.smote and settings.calibrate:
        decision = replace(decision, cutoffs=shares)  # or calibration would undo the balance that SMOTE is for
    return Choice(weights, decision)


def _best(raw: Floats, labels: Integers, score: str) -> Floats:
    """The Brier score breaks ties in AUC, which are common in a small cohort."""
    errors = brier(raw, labels).mean(axis=1)
    areas = [round(macro_area(labels, each).value, 12) if score == "auc" else 0 for each in raw]
    return (np.arange(len(raw)) == np.lexsort((errors, np.negative(areas)))[0]).astype(float)


def _blend(raw: Floats, labels: Integers) -> Floats:
    """Nearly equal weights, unless a configuration's AUC stands several standard errors from the others'.

    Inner folds are too noisy to pick a winner from, but they do show a configuration that fails.
    """
    areas = np.array([macro_area(labels, each).value for each in raw])
    error = np.sqrt(max(areas.mean() * (1 - areas.mean()), 0.01) / len(labels))
    return softmax(TRUST * areas / error)


def _sharpness(decision: Decision, raw: Floats, labels: Integers) -> float:
    likelihoods = decision.sharpened(raw, SHARPNESSES[:, None, None])[:, np.arange(len(labels)), labels]
    costs = SHARPNESS_PENALTIES - np.log(likelihoods).sum(axis=1)
    return float(SHARPNESSES[costs.argmin()])


def _youden(probabilities: Floats, labels: Integers) -> Floats:
    """For each class against the rest, midway between the probabilities where sensitivity + specificity peaks."""
    cutoffs = []
    for label, scores in enumerate(probabilities.T):
        thresholds, false_rate, true_rate = roc_points(labels == label, scores)
        peak = (true_rate - false_rate).round(12).argmax()
        cutoffs.append(thresholds[peak : peak + 2].mean())
    return np.array([1 - cutoffs[1], cutoffs[1]] if len(cutoffs) == 2 else cutoffs)
