"""A fitted model as plain arrays: from prepared values to probabilities and a class."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from EntropyRadiomicsLib.learning.estimators.predictors import Predictor, Trees, probabilities
from EntropyRadiomicsLib.stats.arrays import Floats, Integers, softmax

FLOOR = 0.002
"""Added to probabilities before their logarithm, since a forest or a vote of neighbours may give exactly zero."""


@dataclass(frozen=True)
class Member:
    """A classifier, and the columns that it takes."""

    columns: Integers
    predictor: Predictor

    def __post_init__(self) -> None:
        if isinstance(self.predictor, Trees) and self.predictor.feature.max() >= len(self.columns):
            raise ValueError("a tree splits on a column that it is not given")

    def probabilities(self, prepared: Floats) -> Floats:
        return probabilities(self.predictor, prepared, self.columns)


@dataclass(frozen=True)
class Decision:
    """From the members' mean probabilities to calibrated ones, and on to a class.

    Attributes:
        fitted_shares: The class shares that the members saw, which SMOTE makes equal, and `shares` the true ones.
        sharpness: The power of the evidence, a probability over its class's share. None leaves probabilities alone.
        cutoffs: The class whose probability is furthest above its cut-off is predicted.
    """

    fitted_shares: Floats
    shares: Floats
    sharpness: float | None
    cutoffs: Floats

    def calibrated(self, raw: Floats) -> Floats:
        return raw if self.sharpness is None else self.sharpened(raw, self.sharpness)

    def sharpened(self, raw: Floats, sharpness: float | Floats) -> Floats:
        return softmax(np.log(self.shares) + sharpness * np.log(raw / self.fitted_shares + FLOOR))

    def margins(self, calibrated: Floats) -> Floats:
        """Largest for the predicted class."""
        return calibrated - self.cutoffs


@dataclass(frozen=True)
class Ensemble:
    members: tuple[Member, ...]
    weights: Floats
    decision: Decision

    def raw(self, prepared: Floats) -> Floats:
        """The members' weighted mean. Rows of one patient are averaged at this stage, before calibration."""
        return np.tensordot(self.weights, [member.probabilities(prepared) for member in self.members], axes=1)

    def probabilities(self, prepared: Floats) -> Floats:
        return self.decision.calibrated(self.raw(prepared))
