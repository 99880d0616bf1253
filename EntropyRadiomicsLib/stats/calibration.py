"""The calibration slope and intercept of predicted probabilities (Van Calster et al., BMC Med 2019)."""

import math

import numpy as np

from EntropyRadiomicsLib.stats.arrays import Flags, Floats
from EntropyRadiomicsLib.stats.effects import TINY_PENALTY, logistic_derivatives, logistic_effects
from EntropyRadiomicsLib.stats.intervals import UNDEFINED, Estimate, Z
from EntropyRadiomicsLib.stats.newton import maximise

SUREST = 1e-6
"""How near to 0 or 1 a probability is taken to be. A vote or a tree can give either, which has no log odds."""


def calibration_line(positive: Flags, probabilities: Floats, widening: float = 1.0) -> tuple[Estimate, Estimate]:
    """Regress the outcome on the predicted log odds: the slope, and the intercept with the slope held at one.

    They have Wald's intervals, whose variances are multiplied by `widening`. Both are undefined for rows of one kind,
    and the slope also where the probabilities are all equal or separate the two kinds perfectly.
    """
    if positive.all() or not positive.any():
        return UNDEFINED, UNDEFINED
    bounded, ones = probabilities.clip(SUREST, 1 - SUREST), np.ones((len(positive), 1))
    odds = np.log(bounded / (1 - bounded))
    fitted = maximise(lambda shift: logistic_derivatives(ones, positive, odds + shift), np.full(1, TINY_PENALTY))
    shift, information = fitted.item(), logistic_derivatives(ones, positive, odds + fitted).information.item()
    reach = Z * math.sqrt(widening / information)
    overlap = odds[positive].min() < odds[~positive].max() and odds[~positive].min() < odds[positive].max()
    slope = logistic_effects(odds[:, None], positive, widening=widening)[0] if overlap else UNDEFINED
    return slope, Estimate(shift, shift - reach, shift + reach)
