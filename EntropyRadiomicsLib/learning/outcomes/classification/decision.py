"""From a blend's mean probabilities to calibrated ones, and on to a class."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from EntropyRadiomicsLib.learning.outcomes.base import Decision, Prediction
from EntropyRadiomicsLib.learning.outcomes.classification.performance import roc_points
from EntropyRadiomicsLib.learning.stored import stored
from EntropyRadiomicsLib.protocol.analysis import AnalysisSettings
from EntropyRadiomicsLib.stats.arrays import Floats, Integers, normalised, softmax

FLOOR = 0.002
"""Added to probabilities before their logarithm, since a forest or kNN may give exactly zero."""
INVERSE_TEMPERATURES = np.geomspace(1 / 16, 16, 161)


@stored("class-decision", "fitted_shares", "shares", "inverse_temperature", "cutoffs")
@dataclass(frozen=True)
class ClassDecision(Decision):
    """Temperature scaling and cut-offs. A prediction's details are its probabilities less their cut-offs.

    Attributes:
        fitted_shares: The class shares that the classifiers saw, which SMOTE makes equal, and `shares` the true ones.
        inverse_temperature: The power of a probability over its class's share. None leaves probabilities alone.
        cutoffs: The class whose probability is furthest above its cut-off is predicted.
    """

    fitted_shares: Floats
    shares: Floats
    inverse_temperature: float | None
    cutoffs: Floats

    def predict(self, raw: Floats) -> Prediction:
        probabilities = raw if self.inverse_temperature is None else self.scaled(raw, self.inverse_temperature)
        return Prediction(probabilities, probabilities - self.cutoffs.reshape(raw.shape[1]))

    def scaled(self, raw: Floats, inverse_temperature: float | Floats) -> Floats:
        return softmax(np.log(self.shares) + inverse_temperature * np.log(raw / self.fitted_shares + FLOOR))


def decide(labels: Integers, raw: Floats, shares: Floats, settings: AnalysisSettings) -> ClassDecision:
    """Fit the temperature and the cut-offs to units × classes of probabilities for unseen patients."""
    equal = normalised(np.ones(len(shares)))
    decision = ClassDecision(equal if settings.smote else shares, shares, None, equal)
    if settings.calibrate:
        decision = replace(decision, inverse_temperature=_inverse_temperature(decision, raw, labels))
    if settings.threshold == "youden":
        return replace(decision, cutoffs=_youden(decision.predict(raw).values, labels))
    if settings.smote and settings.calibrate:
        return replace(decision, cutoffs=shares)  # or calibration would undo the balance that SMOTE is for
    return decision


def sentences(settings: AnalysisSettings) -> Iterator[str]:
    """Say what `decide` does under these settings."""
    if settings.calibrate:
        yield "Probabilities were calibrated by temperature scaling on the inner folds."
    if settings.threshold == "youden":
        yield "Cut-offs were set by Youden's index on the inner folds."
    elif settings.smote and settings.calibrate:
        yield "The class whose probability was furthest above its share of the cohort was predicted."
    else:
        yield "The most probable class was predicted."


def _inverse_temperature(decision: ClassDecision, raw: Floats, labels: Integers) -> float:
    """Find the posterior's peak. The prior keeps a small cohort's near one, and its tails yield to clear evidence."""
    from scipy.stats import t as student

    prior = student.logpdf(np.log(INVERSE_TEMPERATURES), df=4, scale=0.25)
    likelihoods = decision.scaled(raw, INVERSE_TEMPERATURES[:, None, None])[:, np.arange(len(labels)), labels]
    return float(INVERSE_TEMPERATURES[(prior + np.log(likelihoods).sum(axis=1)).argmax()])


def _youden(probabilities: Floats, labels: Integers) -> Floats:
    """Cut each class from the rest midway between the probabilities where sensitivity + specificity peaks."""
    cutoffs = []
    for label, scores in enumerate(probabilities.T):
        thresholds, false_rate, true_rate = roc_points(labels == label, scores)
        peak = (true_rate - false_rate).round(12).argmax()
        cutoffs.append(thresholds[peak : peak + 2].mean())
    return np.array([1 - cutoffs[1], cutoffs[1]] if len(cutoffs) == 2 else cutoffs)
