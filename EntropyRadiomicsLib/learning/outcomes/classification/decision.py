"""From a blend's mean probabilities to calibrated ones, and on to a class."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np

from EntropyRadiomicsLib.learning.outcomes.classification.cutoffs import youden_cutoffs
from EntropyRadiomicsLib.learning.outcomes.predictions import Decision, Prediction
from EntropyRadiomicsLib.learning.stored import stored
from EntropyRadiomicsLib.protocol.analysis import AnalysisSettings
from EntropyRadiomicsLib.stats.arrays import Floats, Integers, normalised, softmax

FLOOR = 0.002
"""Added to probabilities before their logarithm, since a forest or kNN may give exactly zero."""
INVERSE_TEMPERATURES = np.geomspace(1 / 16, 16, 161)
MATCHING_ROUNDS = 30


@stored("class-decision", "fitted_shares", "shares", "inverse_temperature", "cutoffs", "compared_by")
@dataclass(frozen=True)
class ClassDecision(Decision):
    """Temperature scaling and cut-offs. A prediction's details are greatest for the predicted class.

    Attributes:
        fitted_shares: The class shares that the classifiers saw, which SMOTE makes equal.
        priors: What takes their place: the true shares, or under SMOTE those that make the mean probabilities true.
        inverse_temperature: The power of a probability over its class's share. None leaves probabilities alone.
        cutoffs: The class whose probability is furthest above its cut-off is predicted.
        compared_by: How "furthest" is measured. Models of format 1 take the difference.
    """

    fitted_shares: Floats
    priors: Floats
    inverse_temperature: float | None
    cutoffs: Floats
    compared_by: Literal["difference", "ratio"] = "difference"

    def predict(self, raw: Floats) -> Prediction:
        probabilities = raw if self.inverse_temperature is None else self.scaled(raw, self.inverse_temperature)
        cutoffs = self.cutoffs.reshape(raw.shape[1])
        if self.compared_by == "difference":
            return Prediction(probabilities, probabilities - cutoffs)
        return Prediction(probabilities, normalised(probabilities / cutoffs))

    def scaled(self, raw: Floats, inverse_temperature: float | Floats) -> Floats:
        return softmax(np.log(self.priors) + inverse_temperature * np.log(raw / self.fitted_shares + FLOOR))

    def split(self) -> tuple[float, float | Floats, Self]:
        """Leave out the floor, which a linear model's probabilities do not need."""
        if (power := self.inverse_temperature) is None:
            return 1.0, 0.0, self
        return power, np.log(self.priors) - power * np.log(self.fitted_shares), replace(self, inverse_temperature=None)

    def cutoffs_of(self, outputs: Sequence[str]) -> dict[str, float]:
        return {} if np.ptp(self.cutoffs) < 1e-9 else dict(zip(outputs, self.cutoffs.tolist(), strict=True))

    def rule(self, outputs: Sequence[str]) -> str:
        if not (cutoffs := self.cutoffs_of(outputs)):
            return ""
        if len(cutoffs) == 2:
            name = min(cutoffs, key=cutoffs.__getitem__)
            return (
                f"The model predicts {name} when its probability is above the cut-off of {_percent(cutoffs[name])}, "
                "even where the other class is more probable."
            )
        how = "is the greatest multiple of" if self.compared_by == "ratio" else "is furthest above"
        listed = ", ".join(f"{name} {_percent(cutoff)}" for name, cutoff in cutoffs.items())
        return (
            f"The model predicts the class whose probability {how} its cut-off ({listed}), which need not be the most "
            "probable one."
        )


def decide(labels: Integers, raw: Floats, shares: Floats, settings: AnalysisSettings) -> ClassDecision:
    """Fit the calibration and the cut-offs to units × classes of probabilities for unseen patients."""
    equal = normalised(np.ones(len(shares)))
    decision = ClassDecision(equal if settings.smote else shares, shares, None, equal, "ratio")
    if settings.calibrate or settings.smote:
        decision = _calibrated(decision, raw, labels, settings)
    if settings.threshold == "youden":
        return replace(decision, cutoffs=youden_cutoffs(decision.predict(raw).values, labels))
    if settings.smote:
        return replace(decision, cutoffs=shares)  # or true probabilities would undo the balance that SMOTE is for
    return decision


def sentences(settings: AnalysisSettings) -> Iterator[str]:
    """Say what `decide` does under these settings."""
    if settings.calibrate:
        yield "Probabilities were calibrated by temperature scaling on the inner folds."
    if settings.smote:
        yield "Each class's odds were rescaled so that its mean probability in the inner folds was its prevalence."
    if settings.threshold == "youden":
        yield (
            "Cut-offs were set jointly by Youden's index (the sum of the classes' sensitivities) on the inner folds, "
            "and left equal unless that gained more than one standard error."
        )
    elif settings.smote:
        yield "The class whose probability was the greatest multiple of its share of the cohort was predicted."
    else:
        yield "The most probable class was predicted."


def _calibrated(decision: ClassDecision, raw: Floats, labels: Integers, settings: AnalysisSettings) -> ClassDecision:
    """Take the temperature at the posterior's peak, with the priors that go with it.

    The prior keeps a small cohort's temperature near one, and its tails yield to clear evidence.
    """
    from scipy.stats import t as student

    powers = INVERSE_TEMPERATURES if settings.calibrate else np.ones(1)
    probabilities = decision.scaled(raw, powers[:, None, None])
    factors = np.ones((len(powers), 1, raw.shape[1]))
    if settings.smote:
        factors = _matching_factors(probabilities, labels, decision.priors)
        probabilities = normalised(probabilities * factors)
    likelihoods = np.log(probabilities[:, np.arange(len(labels)), labels]).sum(axis=1)
    best = (student.logpdf(np.log(powers), df=4, scale=0.25) + likelihoods).argmax()
    return replace(decision, priors=decision.priors * factors[best, 0], inverse_temperature=float(powers[best]))


def _matching_factors(probabilities: Floats, labels: Integers, shares: Floats) -> Floats:
    """Find, for each of several tables of probabilities, the factors on the odds that make its means the `shares`.

    Bayes' rule alone overshoots, because a flexible classifier learns only part of SMOTE's balance. The units are
    weighted to the shares, so that the factors do not tell which class the fold left out.
    """
    weights = normalised(shares[labels] / np.bincount(labels)[labels])
    factors = np.ones((len(probabilities), 1, len(shares)))
    for _ in range(MATCHING_ROUNDS):
        factors *= shares / (weights @ normalised(probabilities * factors))[:, None]
    return factors


def _percent(share: float) -> str:
    return f"{100 * share:.3g}%"
