"""What logistic, Cox and ridge regression share: weighted sums of the predictors."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from EntropyRadiomicsLib.learning.estimators.base import FitInput, Fitted
from EntropyRadiomicsLib.learning.stored import stored
from EntropyRadiomicsLib.stats.arrays import Floats, Integers

COVARIATE_PENALTY = 1.0
"""About one patient's weight: a covariate that the user named must not drown among hundreds of features."""


@stored("linear", "coefficients", "intercepts")
@dataclass(frozen=True)
class FittedLinear(Fitted):
    """Columns × outputs of `coefficients`, and an intercept for each output."""

    coefficients: Floats
    intercepts: Floats

    swaps_quickly = True

    def predict(self, values: Floats) -> Floats:
        return self.outputs(values @ self.coefficients + self.intercepts)

    def predict_swapped(self, values: Floats, others: Floats, groups: Sequence[Integers]) -> Floats:
        changes = others - values
        shifts = np.stack([changes[:, columns] @ self.coefficients[columns] for columns in groups])
        return self.outputs(values @ self.coefficients + self.intercepts + shifts)

    def outputs(self, sums: Floats) -> Floats:
        """Turn the weighted sums into raw outputs."""
        return sums


def penalties(given: FitInput, penalty: float) -> Floats:
    """Give each column's ridge penalty. The features' grows with their number, to bound their joint effect."""
    features = given.rows.values.shape[1] - given.covariates
    return np.r_[np.full(features, penalty * features), np.full(given.covariates, COVARIATE_PENALTY)]
