"""ComBat, fitted on training patients and applied unchanged to others (Johnson, Li and Rabinovic, 2007)."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Self

import numpy as np

from EntropyRadiomicsLib.learning.data.dataset import Dataset
from EntropyRadiomicsLib.learning.data.groups import group_size
from EntropyRadiomicsLib.learning.steps.base import Fold, Transform
from EntropyRadiomicsLib.learning.stored import stored
from EntropyRadiomicsLib.protocol.analysis import AnalysisSettings
from EntropyRadiomicsLib.stats.arrays import Flags, Floats, Strings, moments

MIN_SITE_PATIENTS = 3


@stored("combat", "sites", "gain", "offset", "has_small_site")
@dataclass(frozen=True)
class ComBat(Transform):
    """Each site's values become `gain × value + offset`. Imputed values and other sites' rows stay as they are."""

    sites: tuple[str, ...]
    gain: Floats
    offset: Floats
    has_small_site: bool = False

    @classmethod
    def fit(cls, fold: Fold) -> Self | None:
        """Fit parametric empirical-Bayes ComBat to the features, without the labels, which a new case does not have."""
        if not fold.settings.combat:
            return None
        sites = {str(site): fold.rows.take(fold.sites == site) for site in np.unique(fold.sites) if site}
        sites = {site: rows for site, rows in sites.items() if len(np.unique(rows.patients)) >= MIN_SITE_PATIENTS}
        if len(sites) < 2:
            return None
        patients = np.array([len(np.unique(rows.patients)) for rows in sites.values()])
        means, variances = np.stack([moments(rows.values, rows.weights) for rows in sites.values()], 1)
        gain, offset = np.ones(means.shape), np.zeros(means.shape)
        columns = ~fold.covariates & (variances > 1e-20 * means**2).all(axis=0)
        means, variances = means[:, columns], variances[:, columns]
        centre, spread = patients @ means / patients.sum(), np.sqrt(patients @ variances / patients.sum())
        for site, count in enumerate(patients):
            shift, scale = _shrunk((means[site] - centre) / spread, variances[site] / spread**2, count)
            gain[site, columns] = 1 / np.sqrt(scale)
            offset[site, columns] = centre - (centre + shift * spread) / np.sqrt(scale)
        return cls(tuple(sites), gain, offset, bool(patients.min() < group_size(len(np.unique(fold.rows.patients)))))

    def transform(self, values: Floats, sites: Strings, missing: Flags) -> Floats:
        harmonised = values.copy()
        for site, gain, offset in zip(self.sites, self.gain, self.offset, strict=True):
            harmonised[sites == site] = gain * values[sites == site] + offset
        return np.where(missing, values, harmonised)

    def sentence(self, dataset: Dataset, settings: AnalysisSettings) -> str:
        return f"Features were harmonised between {len(self.sites)} sites by parametric ComBat, without the labels."


def _shrunk(mean: Floats, variance: Floats, count: int) -> tuple[Floats, Floats]:
    """Draw a site's standardised means and variances towards those of its other features."""
    unbiased = variance * count / (count - 1)
    if len(mean) < 2 or not unbiased.var() > 0:
        return mean, unbiased
    prior_mean, prior_variance = mean.mean(), mean.var(ddof=1)
    shape = 2 + unbiased.mean() ** 2 / unbiased.var(ddof=1)
    rate = unbiased.mean() * (shape - 1)
    scale = unbiased
    for _ in range(50):
        shift = (count * prior_variance * mean + scale * prior_mean) / (count * prior_variance + scale)
        scale = (rate + count * (variance + (mean - shift) ** 2) / 2) / (count / 2 + shape - 1)
    return shift, scale
