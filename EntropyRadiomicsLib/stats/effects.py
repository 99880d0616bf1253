"""Unpenalised regressions of a few columns, for the coefficients that a paper reports, with 95% intervals.

Each group, such as a site, has its own baseline. `widening` multiplies the variances. A coefficient that the rows do
not determine, as when a column separates them perfectly, is undefined.
"""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from EntropyRadiomicsLib.stats import cox
from EntropyRadiomicsLib.stats.arrays import Flags, Floats, Integers, group_means, varies
from EntropyRadiomicsLib.stats.intervals import UNDEFINED, Estimate, Z
from EntropyRadiomicsLib.stats.newton import Derivatives, maximise

TINY_PENALTY = 1e-7
GREATEST_ERROR = 30
"""The standard error, for one SD of a column, beyond which only that penalty holds its coefficient."""


def cox_effects(
    columns: Floats, times: Floats, events: Flags, groups: Integers | None = None, widening: float = 1.0
) -> list[Estimate]:
    """Give each column's log hazard ratio, with Wald's interval."""
    strata, (values, spreads) = cox.stratified(times, events, groups), _standardised(columns)
    return _wald(lambda coefficients: cox.derivatives(values, strata, coefficients), len(spreads), spreads, widening)


def logistic_effects(
    columns: Floats, positive: Flags, groups: Integers | None = None, widening: float = 1.0
) -> list[Estimate]:
    """Give each column's log odds ratio, with Wald's interval."""
    values, spreads = _standardised(columns)
    places = _places(groups, len(values))
    values = np.c_[values, places[:, None] == np.arange(places.max() + 1)]

    return _wald(lambda each: logistic_derivatives(values, positive, values @ each), values.shape[1], spreads, widening)


def logistic_derivatives(values: Floats, positive: Flags, sums: Floats) -> Derivatives:
    """Differentiate a logistic regression by its columns' coefficients, where the rows have the log odds `sums`."""
    softplus = np.logaddexp(0, sums)
    shares = np.exp(sums - softplus)
    information = (values.T * shares * (1 - shares)) @ values
    return Derivatives(float(positive @ sums - softplus.sum()), (positive - shares) @ values, information)


def linear_effects(
    columns: Floats, target: Floats, groups: Integers | None = None, widening: float = 1.0
) -> list[Estimate]:
    """Give each column's slope, with an interval that holds under unequal spread (MacKinnon and White's HC3)."""
    from scipy.special import stdtrit

    (values, spreads), places = _standardised(columns), _places(groups, len(target))
    both = np.c_[values, target]
    both -= group_means(both, places)[places]
    values, target = both[:, :-1], both[:, -1]
    if (freedom := len(target) - places.max() - 1 - len(spreads)) < 1:
        return [UNDEFINED] * len(spreads)
    inverse = np.linalg.inv(values.T @ values + TINY_PENALTY * np.eye(len(spreads)))
    solver = inverse @ values.T
    slopes, leverages = solver @ target, (values * solver.T).sum(axis=1) + 1 / np.bincount(places)[places]
    errors = (target - values @ slopes) / np.maximum(1 - leverages, 1e-6)
    reaches = stdtrit(freedom, 0.975) * np.sqrt(widening * np.square(solver * errors).sum(axis=1))
    return _estimates(slopes / spreads, reaches / spreads, np.diag(inverse) < GREATEST_ERROR**2)


def _wald(derivatives: Callable[[Floats], Derivatives], count: int, spreads: Floats, widening: float) -> list[Estimate]:
    """Fit `count` coefficients, and give the first ones in the units of their columns."""
    penalties, shown = np.full(count, TINY_PENALTY), slice(len(spreads))
    coefficients = maximise(derivatives, penalties)
    errors = np.sqrt(np.diag(np.linalg.inv(derivatives(coefficients).information + np.diag(penalties))))[shown]
    return _estimates(
        coefficients[shown] / spreads, Z * math.sqrt(widening) * errors / spreads, errors < GREATEST_ERROR
    )


def _standardised(columns: Floats) -> tuple[Floats, Floats]:
    spreads = np.where(varies(columns), columns.std(axis=0), 1.0)
    return (columns - columns.mean(axis=0)) * varies(columns) / spreads, spreads


def _places(groups: Integers | None, rows: int) -> Integers:
    return np.zeros(rows, np.int64) if groups is None else np.unique(groups, return_inverse=True)[1]


def _estimates(values: Floats, reaches: Floats, determined: Flags) -> list[Estimate]:
    parts = zip(values.tolist(), reaches.tolist(), determined, strict=True)
    return [Estimate(value, value - reach, value + reach) if known else UNDEFINED for value, reach, known in parts]
