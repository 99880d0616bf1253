"""ComBat, fitted on training patients and applied unchanged to others (Johnson, Li and Rabinovic, 2007)."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from EntropyRadiomicsLib.learning.data.matrix import Rows
from EntropyRadiomicsLib.stats.arrays import Floats, moments

MIN_SITE_PATIENTS = 3


@dataclass(frozen=True)
class Harmonisation:
    """Each site's values become `gain × value + offset`. Rows of any other site stay as they are."""

    sites: tuple[str, ...]
    gain: Floats
    offset: Floats

    def apply(self, values: Floats, sites: NDArray[np.str_]) -> Floats:
        values = values.copy()
        for site, gain, offset in zip(self.sites, self.gain, self.offset, strict=True):
            values[sites == site] = gain * values[sites == site] + offset
        return values


def fit_combat(rows: Rows, sites: NDArray[np.str_], columns: NDArray[np.bool_]) -> Harmonisation:
    """Parametric empirical-Bayes ComBat of these columns. It never sees the labels, which a new case does not have."""
    counts = {str(site): len(np.unique(rows.patients[sites == site])) for site in np.unique(sites) if site}
    names = tuple(site for site, count in counts.items() if count >= MIN_SITE_PATIENTS)
    gain, offset = np.ones((len(names), len(columns))), np.zeros((len(names), len(columns)))
    if len(names) < 2:
        return Harmonisation((), gain[:0], offset[:0])
    patients = np.array([counts[site] for site in names])
    means, variances = np.stack([moments(rows.values[sites == site], rows.weights[sites == site]) for site in names], 1)
    columns = columns & (variances > 1e-20 * means**2).all(axis=0)
    means, variances = means[:, columns], variances[:, columns]
    centre, spread = patients @ means / patients.sum(), np.sqrt(patients @ variances / patients.sum())
    for site, count in enumerate(patients):
        shift, scale = _shrunk((means[site] - centre) / spread, variances[site] / spread**2, count)
        gain[site, columns] = 1 / np.sqrt(scale)
        offset[site, columns] = centre - (centre + shift * spread) / np.sqrt(scale)
    return Harmonisation(names, gain, offset)


def _shrunk(mean: Floats, variance: Floats, count: int) -> tuple[Floats, Floats]:
    """A site's standardised means and variances, drawn towards those of its other features."""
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
