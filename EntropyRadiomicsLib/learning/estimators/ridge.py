"""Linear regression with the L2 penalty, of a value or of its logarithm."""

from dataclasses import dataclass

import numpy as np

from EntropyRadiomicsLib.learning.estimators.base import Estimator, FitInput
from EntropyRadiomicsLib.learning.estimators.linear import FittedLinear, penalties
from EntropyRadiomicsLib.learning.stored import stored
from EntropyRadiomicsLib.stats.arrays import Floats

SHIFT = 0.01
"""The share of the mean that is added before the logarithm, so that a value of zero has one."""


@stored("log-linear", "coefficients", "intercepts", "shift")
@dataclass(frozen=True)
class FittedLogLinear(FittedLinear):
    shift: float

    def outputs(self, sums: Floats) -> Floats:
        return np.exp(sums.clip(max=300)) - self.shift


def fit(given: FitInput, *, penalty: float, link: str) -> FittedLinear:
    """Fit the regression. Values below zero have no logarithm, so they are fitted as they are."""
    values, target, weights = given.rows.values, given.rows.target, given.rows.weights
    if link == "identity" or target.min() < 0 or not target.any():
        return _least_squares(values, target, weights, penalties(given, penalty))
    shift = SHIFT * float(np.average(target, weights=weights))
    line = _least_squares(values, np.log(target + shift), weights, penalties(given, penalty))
    # The mean of the logarithms is that of too small a value. This factor restores the training mean.
    factor = weights @ (target + shift) / (weights @ np.exp(line.predict(values)))
    return FittedLogLinear(line.coefficients, line.intercepts + np.log(factor), shift)


def _least_squares(values: Floats, target: Floats, weights: Floats, ridge: Floats) -> FittedLinear:
    """Solve among the columns or among the rows, whichever are fewer. The columns have mean zero."""
    mean, root = np.average(target, weights=weights), np.sqrt(weights)
    scaled, centred = values * root[:, None] / np.sqrt(ridge), (target - mean) * root
    if len(ridge) <= len(values):
        solution = np.linalg.solve(scaled.T @ scaled + np.eye(len(ridge)), centred @ scaled)
    else:
        solution = np.linalg.solve(scaled @ scaled.T + np.eye(len(values)), centred) @ scaled
    return FittedLinear((solution / np.sqrt(ridge))[:, None], np.array([mean]))


RIDGE = Estimator("ridge regression", fit)
