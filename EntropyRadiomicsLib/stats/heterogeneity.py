"""Whether estimates from separate patients differ by more than chance."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable

import numpy as np

from EntropyRadiomicsLib.stats.arrays import Integers
from EntropyRadiomicsLib.stats.intervals import Estimate, Z

_STEPS = 2001
MOST_SHUFFLES, ENOUGH = 999, 20


def cochran_p(estimates: Iterable[Estimate]) -> float:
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


def shuffled_p(
    statistic: Callable[[Integers], float], groups: Integers, blocks: Integers, random: np.random.Generator
) -> float:
    """Give the chance that shuffling the `groups` within `blocks` reaches their statistic.

    It stops once `ENOUGH` shuffles have, so a large p costs little (Besag and Clifford, Biometrika 1991).
    """
    observed, places, reached = statistic(groups), blocks.argsort(kind="stable"), 0
    for count in range(1, MOST_SHUFFLES + 1):
        shuffled = np.empty_like(groups)
        shuffled[places] = groups[np.lexsort((random.random(len(groups)), blocks))]
        reached += statistic(shuffled) >= observed - 1e-12
        if reached == ENOUGH:
            return ENOUGH / count
    return (reached + 1) / (MOST_SHUFFLES + 1)
