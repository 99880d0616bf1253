"""Putting all columns on one scale."""

from dataclasses import dataclass
from statistics import NormalDist
from typing import Self

import numpy as np

from EntropyRadiomicsLib.learning.data.dataset import Dataset
from EntropyRadiomicsLib.learning.steps.base import Fold, Transform
from EntropyRadiomicsLib.learning.stored import stored
from EntropyRadiomicsLib.protocol.analysis import AnalysisSettings
from EntropyRadiomicsLib.stats.arrays import Flags, Floats, Strings, moments, quantiles

KNOT_SCORES = np.linspace(-2.5, 2.5, 21)
_KNOT_LEVELS = np.array([0, *(NormalDist().cdf(score) for score in KNOT_SCORES[1:-1]), 1])


@stored("normal-scores", "knots", "scores")
@dataclass(frozen=True)
class NormalScores(Transform):
    """Training quantiles from the least value to the greatest, and their scores. Equal ones share their mean score."""

    knots: Floats
    scores: Floats

    @classmethod
    def fit(cls, fold: Fold) -> Self | None:
        if fold.settings.scaling != "normal-scores":
            return None
        knots = quantiles(fold.rows.values, fold.rows.weights, _KNOT_LEVELS)
        equal = knots[:, None] == knots
        return cls(knots, np.einsum("ijc,j->ic", equal, KNOT_SCORES) / equal.sum(axis=1))

    def transform(self, values: Floats, sites: Strings, missing: Flags) -> Floats:
        columns = zip(values.T, self.knots.T, self.scores.T, strict=True)
        return np.stack([np.interp(*column) for column in columns], axis=1)


@stored("standardisation", "centre", "spread")
@dataclass(frozen=True)
class Standardisation(Transform):
    """Mean zero and variance one. A dropped column may be constant, so it is only centred."""

    centre: Floats
    spread: Floats

    @classmethod
    def fit(cls, fold: Fold) -> Self:
        centre, variance = moments(fold.rows.values, fold.rows.weights)
        spread = np.ones(len(centre))
        spread[fold.kept] = np.sqrt(variance[fold.kept])
        return cls(centre, spread)

    def transform(self, values: Floats, sites: Strings, missing: Flags) -> Floats:
        return (values - self.centre) / self.spread

    def sentence(self, dataset: Dataset, settings: AnalysisSettings) -> str:
        if settings.scaling == "normal-scores":
            return "Predictors were mapped to normal scores by their training quantiles and standardised."
        return "Predictors were standardised."
