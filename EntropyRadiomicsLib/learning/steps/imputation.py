"""Filling in undefined values."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from EntropyRadiomicsLib.learning.data.dataset import Dataset
from EntropyRadiomicsLib.learning.steps.base import Fold, Transform
from EntropyRadiomicsLib.learning.stored import stored
from EntropyRadiomicsLib.protocol.analysis import AnalysisSettings
from EntropyRadiomicsLib.stats.arrays import Flags, Floats, Strings, band_means, quantiles


@stored("imputation", "fill")
@dataclass(frozen=True)
class Imputation(Transform):
    """A typical training value of each column stands in for an undefined value."""

    fill: Floats

    @classmethod
    def fit(cls, fold: Fold) -> Self:
        values, weights = fold.rows.values[:, fold.gaps], fold.rows.weights
        fill = np.full(fold.rows.values.shape[1], np.nan)
        if fold.settings.imputation == "midmean":
            fill[fold.gaps] = band_means(values, weights, np.array([0.25, 0.75]))[0]
        elif fold.settings.imputation == "median":
            fill[fold.gaps] = np.nan_to_num(quantiles(values, weights, np.array([0.5]))[0])
        else:
            fill[fold.gaps] = weights @ np.nan_to_num(values) / np.maximum(weights @ ~np.isnan(values), 1e-300)
        return cls(fill)

    def transform(self, values: Floats, sites: Strings, missing: Flags) -> Floats:
        return np.where(missing, self.fill, values)

    def sentence(self, dataset: Dataset, settings: AnalysisSettings) -> str:
        if not np.isnan(dataset.values).any():
            return ""
        typical = "interquartile mean" if settings.imputation == "midmean" else settings.imputation
        return (
            f"Features undefined in more than {settings.screening.max_missing:.0%} of the training data were dropped, "
            f"and other missing values were replaced by the training {typical}."
        )
