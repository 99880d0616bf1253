"""Whether estimates from separate patients differ by more than chance."""

from __future__ import annotations

import math
from collections.abc import Iterable

import numpy as np

from EntropyRadiomicsLib.stats.intervals import Estimate, Z

_STEPS = 2001


def heterogeneity_p(estimates: Iterable[Estimate]) -> float:
    """Give the p-value of Cochran's Q, or NaN if fewer than two estimates have an interval.

    Each standard error is read from the side of the estimate's interval that faces the common value. So a perfect
    score in a few patients, whose sample variance is zero, weighs as little as it should.
    """
    from scipy.special import chdtrc

    defined = [each for each in estimates if all(map(math.isfinite, each)) and each.low < each.high]
    if len(defined) < 2:
        return math.nan
    values, lows, highs = np.transpose(defined)
    gaps = np.linspace(values.min(), values.max(), _STEPS)[:, None] - values
    errors = np.maximum(np.where(gaps > 0, highs - values, values - lows) / Z, 1e-12)
    return float(chdtrc(len(defined) - 1, np.square(gaps / errors).sum(axis=1).min()))
