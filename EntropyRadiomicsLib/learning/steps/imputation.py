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
        values, weights = fold.rows.values, fold.rows.weights
        if fold.settings.imputation == "midmean":
            return cls(band_means(values, weights, np.array([0.25, 0.75]))[0])
        if fold.settings.imputation == "median":
            return cls(np.nan_to_num(quantiles(values, weights, np.array([0.5]))[0]))
        return cls(weights @ np.nan_to_num(values) / np.maximum(weights @ ~fold.missing, 1e-300))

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
