"""Dropping features without looking at the labels."""

from typing import Self

import numpy as np

from EntropyRadiomicsLib.learning.data.dataset import Dataset
from EntropyRadiomicsLib.learning.steps.base import Fold, Screen
from EntropyRadiomicsLib.protocol.analysis import AnalysisSettings
from EntropyRadiomicsLib.stats.arrays import moments, varies
from EntropyRadiomicsLib.stats.icc import icc

NORMAL_MIDDLE = 3.29
"""The SDs that the middle 90% of a normal distribution spans."""


class VarianceScreen(Screen):
    """Drops constant columns, and features that are too often undefined or vary too little."""

    @classmethod
    def fit(cls, fold: Fold) -> Self:
        values, weights, limits = fold.rows.values, fold.rows.weights, fold.settings.screening
        passes = weights @ fold.missing <= (limits.max_missing + 1e-9) * weights.sum()
        if limits.min_variance:
            passes &= moments(values, weights)[1] >= limits.min_variance * np.ptp(values, axis=0) ** 2
        usable = varies(values) & (passes | fold.covariates)
        return cls(fold.kept[usable[fold.kept]])

    def sentence(self, dataset: Dataset, settings: AnalysisSettings) -> str:
        limit = settings.screening.min_variance
        return f"Features whose variance, on a range of 0 to 1, was below {limit:g} were dropped." if limit else ""


class TailScreen(Screen):
    """Drops features whose spread is mostly that of a few outliers, which would rule a model of their raw values."""

    features_only = True

    @classmethod
    def fit(cls, fold: Fold) -> Self | None:
        if (limit := fold.settings.screening.max_tails) is None:
            return None
        values = fold.measurements[0][:, fold.kept]
        gaps = np.isnan(values).any(axis=0)
        values[:, gaps] = np.where(np.isnan(values[:, gaps]), np.nanmean(values[:, gaps], axis=0), values[:, gaps])
        # These are `np.quantile`'s, whose partitions take several times as long as a sort.
        ordered, places = np.sort(values, axis=0), np.array([0.05, 0.95]) * (len(values) - 1)
        below, above = ordered[np.floor(places).astype(int)], ordered[np.ceil(places).astype(int)]
        low, high = below + (above - below) * (places % 1)[:, None]
        passes = values.std(axis=0) <= limit * (high - low) / NORMAL_MIDDLE
        return cls(fold.kept[passes] if passes.any() else fold.kept)

    def sentence(self, dataset: Dataset, settings: AnalysisSettings) -> str:
        return (
            f"Features whose SD was over {settings.screening.max_tails:g} times that of their middle 90% were dropped."
        )


class ICCScreen(Screen):
    """Drops features that other masks of the same regions do not reproduce."""

    features_only = True

    @classmethod
    def fit(cls, fold: Fold) -> Self | None:
        if (limit := fold.settings.screening.min_icc) is None:
            return None
        return cls(fold.kept[icc(fold.measurements.take(fold.kept, axis=2)) >= limit])

    def sentence(self, dataset: Dataset, settings: AnalysisSettings) -> str:
        limit, masks = settings.screening.min_icc, 1 + len(dataset.repeats)
        return f"Features with an ICC(2,1) below {limit:g} between {masks} masks of each region were dropped."


class CorrelationScreen(Screen):
    """Of two standardised features that correlate above the limit, keeps the one less like all others."""

    features_only = True

    @classmethod
    def fit(cls, fold: Fold) -> Self | None:
        if (limit := fold.settings.screening.max_correlation) is None:
            return None
        rows = fold.rows.of(fold.kept)
        weighted = rows.values * np.sqrt(rows.weights / rows.weights.sum())[:, None]
        correlations = np.abs(weighted.T @ weighted)
        stays = np.zeros(len(correlations), bool)
        for column in correlations.sum(axis=0).round(9).argsort(kind="stable"):
            stays[column] = not (correlations[column, stays] > limit).any()
        return cls(fold.kept[stays])

    def sentence(self, dataset: Dataset, settings: AnalysisSettings) -> str:
        return f"Of each pair of features correlated above {settings.screening.max_correlation:g}, one was dropped."
