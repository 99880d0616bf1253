"""Imputation, harmonisation and scaling. Each treats a column by itself, so all configurations share them."""

from __future__ import annotations

from dataclasses import dataclass, replace
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from EntropyRadiomicsLib.learning.data.matrix import Rows
from EntropyRadiomicsLib.learning.steps.combat import Harmonisation, fit_combat
from EntropyRadiomicsLib.protocol.analysis import AnalysisSettings
from EntropyRadiomicsLib.stats.arrays import Flags, Floats, Integers, moments, quantiles

KNOT_SCORES = np.linspace(-2.5, 2.5, 21)
_KNOT_LEVELS = np.array([NormalDist().cdf(score) for score in KNOT_SCORES])


@dataclass(frozen=True)
class Preparation:
    """From measured values to what classifiers take. The last axis of each array runs over the columns.

    Attributes:
        knots: Training quantiles, and `scores` the normal score of each. Both are empty for plain standardisation.
    """

    fill: Floats
    harmonisation: Harmonisation
    knots: Floats
    scores: Floats
    centre: Floats
    spread: Floats

    def apply(self, values: Floats, sites: NDArray[np.str_]) -> Floats:
        values = self.harmonisation.apply(values, sites)
        return (
            _scored(np.where(np.isnan(values), self.fill, values), self.knots, self.scores) - self.centre
        ) / self.spread

    def of(self, columns: Integers) -> Preparation:
        sites = self.harmonisation
        return Preparation(
            self.fill[columns],
            replace(sites, gain=sites.gain[:, columns], offset=sites.offset[:, columns]),
            *(array[..., columns] for array in (self.knots, self.scores, self.centre, self.spread)),
        )


def fit_preparation(
    rows: Rows, sites: NDArray[np.str_], covariates: Flags, settings: AnalysisSettings
) -> tuple[Preparation, Floats, Flags]:
    """The preparation, the prepared training values, and the columns that vary and are defined often enough."""
    values, weights = rows.values, rows.weights
    missing = np.isnan(values)
    fill = _typical(values, weights, settings.imputation)
    filled = np.where(missing, fill, values)
    harmonisation = fit_combat(
        rows._replace(values=filled), sites if settings.combat else np.full(len(sites), ""), ~covariates
    )
    if harmonisation.sites:
        filled = np.where(missing, fill, harmonisation.apply(values, sites))

    extent = np.ptp(filled, axis=0)
    usable = extent > 1e-12 * np.abs(filled).max(axis=0)
    usable &= covariates | (weights @ missing <= (settings.screening.max_missing + 1e-9) * weights.sum())
    if settings.screening.min_variance:
        usable &= covariates | (moments(filled, weights)[1] >= settings.screening.min_variance * extent**2)

    knots = scores = filled[:0]
    if settings.scaling == "normal-scores":
        knots, scores = _knots(filled, weights)
    scored = _scored(filled, knots, scores)
    centre, variance = moments(scored, weights)
    spread = np.sqrt(np.where(usable, variance, 1))
    return Preparation(fill, harmonisation, knots, scores, centre, spread), (scored - centre) / spread, usable


def _typical(values: Floats, weights: Floats, imputation: str) -> Floats:
    if imputation == "median":
        return np.nan_to_num(quantiles(values, weights, np.array([0.5]))[0])
    return weights @ np.nan_to_num(values) / np.maximum(weights @ ~np.isnan(values), 1e-300)


def _knots(values: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Quantiles from the least value to the greatest, and their scores. Equal quantiles share their mean score."""
    knots = quantiles(values, weights, np.r_[0, _KNOT_LEVELS[1:-1], 1])
    equal = knots[:, None] == knots
    return knots, np.einsum("ijc,j->ic", equal, KNOT_SCORES) / equal.sum(axis=1)


def _scored(values: Floats, knots: Floats, scores: Floats) -> Floats:
    if not len(knots):
        return values
    return np.stack([np.interp(*column) for column in zip(values.T, knots.T, scores.T, strict=True)], axis=1)
