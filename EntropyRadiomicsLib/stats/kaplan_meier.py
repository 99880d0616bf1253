"""Kaplan and Meier's estimate of survival, that of censoring, and the log-rank test."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from EntropyRadiomicsLib.stats.arrays import Flags, Floats, Integers
from EntropyRadiomicsLib.stats.intervals import UNDEFINED, Estimate, Z


class Curve(NamedTuple):
    """At each distinct time, the share that is still free of the event, and Greenwood's variance of its logarithm."""

    times: Floats
    survival: Floats
    variance: Floats

    def limits(self) -> tuple[Floats, Floats]:
        """Give the 95% limits, found on the log(−log) scale. They are NaN where survival is 0 or 1."""
        with np.errstate(divide="ignore", invalid="ignore"):
            factor = np.exp(Z * np.sqrt(self.variance) / -np.log(self.survival))
            inside = np.where((self.survival > 0) & (self.survival < 1), self.survival, np.nan)
            return inside**factor, inside ** (1 / factor)

    def at(self, time: float) -> Estimate:
        """Read the curve. It is undefined past the last row, unless none is left."""
        if not len(self.times) or (time > self.times[-1] and self.survival[-1] > 0):
            return UNDEFINED
        if not (place := int(self.times.searchsorted(time, "right"))):
            return Estimate(1.0, math.nan, math.nan)
        return Estimate(*(float(values[place - 1]) for values in (self.survival, *self.limits())))

    def median(self) -> float:
        """Give the first time at which half have had the event, or NaN if that is not reached."""
        reached = self.times[self.survival <= 0.5 + 1e-12]
        return float(reached[0]) if len(reached) else math.nan


def kaplan_meier(times: Floats, events: Flags) -> Curve:
    """Estimate survival. A row that is censored at the time of an event was still at risk of it.

    Example:
        >>> kaplan_meier(np.array([1.0, 2, 3, 4]), np.array([True, False, True, False])).at(3).value
        0.375
    """
    distinct, at_risk, happened, _ = _life_table(times, events)
    with np.errstate(divide="ignore"):
        variance = np.cumsum(happened / (at_risk * (at_risk - happened)))
    return Curve(distinct, np.cumprod(1 - happened / at_risk), variance)


def uncensored_before(times: Floats, events: Flags, moments: Floats) -> Floats:
    """Estimate the chance of still being followed up just before each moment."""
    distinct, at_risk, happened, censored = _life_table(times, events)
    followed = np.cumprod(1 - censored / np.maximum(at_risk - happened, 1))
    return np.r_[1.0, followed][distinct.searchsorted(moments)]


def at_risk(times: Floats, moments: Floats) -> Integers:
    """Count the rows that are followed up to each moment."""
    return len(times) - np.sort(times).searchsorted(moments)


def log_rank(times: Floats, events: Flags, arms: Integers, strata: Integers | None = None) -> tuple[float, int]:
    """Give the log-rank test's chi-squared and its degrees of freedom, comparing the arms within each stratum."""
    count, strata = int(arms.max()) + 1, np.zeros(len(times), np.int64) if strata is None else strata
    excess, covariance = np.zeros(count), np.zeros((count, count))
    for rows in (strata == stratum for stratum in np.unique(strata)):
        distinct, total, happened, _ = _life_table(times[rows], events[rows])
        shares = np.array([at_risk(times[rows & (arms == arm)], distinct) for arm in range(count)]) / total
        spread = happened * (total - happened) / np.maximum(total - 1, 1)
        excess += np.bincount(arms[rows], events[rows], count) - shares @ happened
        covariance += np.diag(shares @ spread) - (shares * spread) @ shares.T
    variances, axes = np.linalg.eigh(covariance)
    kept = variances > 1e-9
    return float((np.square(excess @ axes[:, kept]) / variances[kept]).sum()), int(kept.sum())


def _life_table(times: Floats, events: Flags) -> tuple[Floats, Floats, Floats, Floats]:
    """Give the distinct times and, at each, the rows at risk, the events and the censored rows."""
    distinct, place, counts = np.unique(times, return_inverse=True, return_counts=True)
    happened = np.bincount(place, events, len(distinct)).astype(float)
    return distinct, counts[::-1].cumsum()[::-1].astype(float), happened, counts - happened
