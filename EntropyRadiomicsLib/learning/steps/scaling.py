"""Putting all columns on one scale."""

from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import Self

import numpy as np

from EntropyRadiomicsLib.learning.data.dataset import Dataset
from EntropyRadiomicsLib.learning.data.groups import extremes_left_out, group_size
from EntropyRadiomicsLib.learning.data.rows import Rows
from EntropyRadiomicsLib.learning.steps.base import Fold, Transform
from EntropyRadiomicsLib.learning.stored import stored
from EntropyRadiomicsLib.protocol.analysis import AnalysisSettings
from EntropyRadiomicsLib.stats.arrays import Flags, Floats, Strings, band_means, moments, quantiles, varies

KNOT_SCORES = np.linspace(-2.5, 2.5, 21)
_KNOT_LEVELS = np.array([0, *(NormalDist().cdf(score) for score in KNOT_SCORES[1:-1]), 1])
MOST_BANDS = 19
_CELLS_AT_ONCE = 30_000


@stored("normal-scores", "knots", "scores")
@dataclass(frozen=True)
class NormalScores(Transform):
    """Rising values of each column, and their normal scores. Equal ones share their mean score."""

    knots: Floats
    scores: Floats

    @classmethod
    def fit(cls, fold: Fold) -> Self | None:
        if fold.settings.scaling == "standard":
            return None
        if fold.settings.scaling == "grouped-scores":
            knots, scores = _grouped_knots(fold.rows)
        else:
            knots, scores = quantiles(fold.rows.values, fold.rows.weights, _KNOT_LEVELS), KNOT_SCORES
        equal = knots[:, None] == knots
        return cls(knots, np.einsum("ijc,j->ic", equal, scores) / equal.sum(axis=1))

    def apply(self, fold: Fold) -> Fold:
        """Also drop the columns that vary only in patients who are in no band."""
        return replace(super().apply(fold), kept=fold.kept[varies(self.knots)[fold.kept]])

    def transform(self, values: Floats, sites: Strings, missing: Flags) -> Floats:
        """Interpolate between each column's knots, as `np.interp` does for one."""
        knots, scores = np.ascontiguousarray(self.knots), np.ascontiguousarray(self.scores)
        runs, rises = (np.diff(each, axis=0, append=each[-1:]) for each in (knots, scores))
        slopes = rises / np.where(runs > 1e-300, runs, 1)
        found, width = np.empty(values.shape), values.shape[1]
        step = _CELLS_AT_ONCE // max(width, 1) + 1
        for start in range(0, len(values), step):
            block = values[start : start + step].clip(knots[0], knots[-1])
            passed = np.zeros(block.shape, np.uint8)
            for knot in knots[1:]:
                passed += (block >= knot).view(np.uint8)
            places = passed * np.int64(width) + np.arange(width)
            block -= knots.take(places)
            found[start : start + step] = slopes.take(places) * block + scores.take(places)
        return found


def _grouped_knots(rows: Rows) -> tuple[Floats, Floats]:
    """Give the means of bands of patients in order of value, and their scores. The outer slopes go on to the ends."""
    patients = len(np.unique(rows.patients))
    size = group_size(patients)
    left_out = int(extremes_left_out(patients, size))
    bands = np.clip((patients - 2 * left_out) // size, 2, MOST_BANDS)
    edges = np.linspace(left_out, patients - left_out, bands + 1) / patients
    means = band_means(rows.values, rows.weights, edges)
    scores = np.array([NormalDist().inv_cdf(level) for level in (edges[:-1] + edges[1:]) / 2])
    reach = (KNOT_SCORES[-1] - scores[-1]) / (scores[-1] - scores[-2])
    low, high = means[0] + reach * (means[0] - means[1]), means[-1] + reach * (means[-1] - means[-2])
    return np.vstack([low, means, high]), np.r_[KNOT_SCORES[0], scores, KNOT_SCORES[-1]]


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
        if settings.scaling == "grouped-scores":
            return (
                "Predictors were mapped to normal scores, through the means of groups of training patients in order "
                "of value, and standardised."
            )
        if settings.scaling == "normal-scores":
            return "Predictors were mapped to normal scores by their training quantiles and standardised."
        return "Predictors were standardised."
