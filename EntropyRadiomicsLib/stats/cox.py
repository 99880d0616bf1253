"""Cox's proportional hazards model, with Efron's handling of ties (Cox, JRSS B 1972; Efron, JASA 1977)."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from EntropyRadiomicsLib.stats.arrays import Flags, Floats, Integers
from EntropyRadiomicsLib.stats.newton import Derivatives, maximise_any_size

WIDEST_SPAN = 250
"""Scores that lie further apart cannot share a scale for their exponentials."""


class RiskSets:
    """Who was at risk at each event, among some `rows` of a table. The arguments of its methods have all rows."""

    def __init__(self, times: Floats, events: Flags, weights: Floats | None = None, rows: Flags | None = None) -> None:
        self._table = times, weights
        own = np.arange(len(times)) if rows is None else np.flatnonzero(rows)
        self.order = own[times[own].argsort(kind="stable")]
        self.weights = np.ones(len(own)) if weights is None else weights[self.order]
        self.events = np.flatnonzero(events[self.order])
        times = times[self.order]
        self.event_times = times[self.events]
        _, self._firsts, self._tie, counts = np.unique(
            self.event_times, return_index=True, return_inverse=True, return_counts=True
        )
        self._starts, self._passed = times.searchsorted(self.event_times), self.event_times.searchsorted(times, "right")
        self._fractions = (np.arange(len(self.events)) - self._firsts[self._tie]) / counts[self._tie]
        self._tie_sizes = counts[self._tie]
        self._mean_weights = self._over_ties(self.weights[self.events]) / self._tie_sizes

    def parts(self, scores: Floats) -> Iterator[RiskSets]:
        """Divide the events so that, in each part, the highest scores at risk lie within `WIDEST_SPAN`."""
        if not len(self.events) or not np.ptp(scores) > WIDEST_SPAN:
            yield self
            return
        (times, weights), places = self._table, np.arange(len(scores))
        highest = np.maximum.accumulate(scores[self.order][::-1])[::-1][self._starts]
        levels = (highest[0] - highest) // WIDEST_SPAN
        for own in (levels == level for level in np.unique(levels)):
            events, rows = self.order[self.events[own]], self.order[self._starts[own][0] :]
            yield RiskSets(times, np.isin(places, events), weights, np.isin(places, rows))

    def likelihood(self, scores: Floats) -> tuple[float, Floats]:
        """Give the log partial likelihood, and the martingale residuals in `order`, which are its gradient."""
        scores = scores[self.order] - scores[self.order].max()
        risks = self._risks(scores)
        totals = self._at_risk(risks)
        residuals = -self._expected(risks, totals)
        residuals[self.events] += self.weights[self.events]
        return float(self.weights[self.events] @ scores[self.events] - self._mean_weights @ np.log(totals)), residuals

    def information(self, values: Floats, scores: Floats) -> Floats:
        """Give minus the Hessian of the likelihood in the coefficients."""
        values, risks = values[self.order], self._risks(scores[self.order] - scores[self.order].max())
        totals = self._at_risk(risks)
        means = self._at_risk(values.T * risks) / totals
        return (values.T * self._expected(risks, totals)) @ values - (means * self._mean_weights) @ means.T

    def schoenfeld(self, values: Floats, scores: Floats) -> Floats:
        """Give events × columns: each event's values less the mean of those at risk."""
        values, risks = values[self.order], self._risks(scores[self.order] - scores[self.order].max())
        means = self._at_risk(values.T * risks) / self._at_risk(risks)
        return values[self.events] - (self._over_ties(means) / self._tie_sizes).T

    def baseline_hazard(self, scores: Floats, moments: Floats) -> Floats:
        """Give the cumulative hazard of a score of zero at each moment."""
        steps = self._mean_weights / self._at_risk(self._risks(scores[self.order]))
        return np.r_[0, steps.cumsum()][self.event_times.searchsorted(moments, "right")]

    def _risks(self, scores: Floats) -> Floats:
        return self.weights * np.exp(scores.clip(-300, 300))

    def _over_ties(self, values: Floats) -> Floats:
        return np.add.reduceat(values, self._firsts, axis=-1)[..., self._tie] if len(self._firsts) else values

    def _at_risk(self, values: Floats) -> Floats:
        """Sum the last axis over each event's risk set, which the events that tie with it leave by equal steps."""
        tails = values[..., ::-1].cumsum(axis=-1)[..., ::-1]
        return tails[..., self._starts] - self._fractions * self._over_ties(values[..., self.events])

    def _expected(self, risks: Floats, totals: Floats) -> Floats:
        steps = self._mean_weights / totals
        hazards = np.concatenate([[0], steps.cumsum()])[self._passed]
        hazards[self.events] -= self._over_ties(self._fractions * steps)
        return risks * hazards


def stratified(times: Floats, events: Flags, strata: Integers | None) -> list[RiskSets]:
    """Give each stratum its own risk sets, and so its own baseline hazard."""
    if strata is None:
        return [RiskSets(times, events)]
    return [RiskSets(times, events, rows=strata == stratum) for stratum in np.unique(strata)]


def derivatives(values: Floats, strata: Sequence[RiskSets], coefficients: Floats) -> Derivatives:
    """Give the log partial likelihood at these coefficients, its gradient and its information."""
    scores = values @ coefficients
    information = np.sum([each.information(values, scores) for each in _parts(strata, scores)], axis=0)
    return Derivatives(*_gradient(values, strata, coefficients), information)


def fit_cox(values: Floats, strata: Sequence[RiskSets], penalties: Floats) -> Floats:
    """Find the coefficients that maximise the partial likelihood, less half of each one's square times its penalty."""
    events = sum(each.weights[each.events].sum() for each in strata)
    slope, curvatures = partial(_gradient, values, strata), events * values.var(axis=0)
    return maximise_any_size(slope, partial(derivatives, values, strata), penalties, curvatures)


def proportional_hazards(values: Floats, strata: Sequence[RiskSets], coefficients: Floats) -> Floats:
    """Test each column for an effect that drifts with the rank of time, and give the p-values.

    Grambsch and Therneau's test of the scaled Schoenfeld residuals (Biometrika 1994).
    """
    from scipy.special import chdtrc
    from scipy.stats import rankdata

    strata = _parts(strata, values @ coefficients)
    residuals = np.vstack([each.schoenfeld(values, values @ coefficients) for each in strata])
    ranks = rankdata(np.concatenate([each.event_times for each in strata]))
    ranks -= ranks.mean()
    covariance = np.linalg.pinv(derivatives(values, strata, coefficients).information, hermitian=True)
    variances = np.diag(covariance) * np.square(ranks).mean()
    return chdtrc(1, np.square(ranks @ residuals @ covariance) / np.where(variances > 0, variances, np.nan))


def _gradient(values: Floats, strata: Sequence[RiskSets], coefficients: Floats) -> tuple[float, Floats]:
    scores, total, residuals = values @ coefficients, 0.0, np.zeros(len(values))
    for each in _parts(strata, scores):
        likelihood, own = each.likelihood(scores)
        total += likelihood
        residuals[each.order] += own
    return total, residuals @ values


def _parts(strata: Sequence[RiskSets], scores: Floats) -> list[RiskSets]:
    return [part for each in strata for part in each.parts(scores)]
