"""Multinomial logistic regression with the L2 penalty."""

from dataclasses import dataclass

import numpy as np

from EntropyRadiomicsLib.learning.estimators.base import Estimator, FitInput, with_first_class
from EntropyRadiomicsLib.learning.estimators.linear import FittedLinear
from EntropyRadiomicsLib.learning.stored import stored
from EntropyRadiomicsLib.stats.arrays import Floats, normalised, softmax


@stored("logistic", "coefficients", "intercepts")
@dataclass(frozen=True)
class FittedLogistic(FittedLinear):
    def outputs(self, sums: Floats) -> Floats:
        return softmax(sums)


def fit(given: FitInput, *, C: float) -> FittedLogistic:
    """Fit the regression. Without predictors, it predicts the class shares."""
    from sklearn.linear_model import LogisticRegression

    rows = given.rows
    if not rows.values.shape[1]:
        shares = normalised(rows.weights @ rows.response)
        return FittedLogistic(np.zeros((0, len(shares))), np.log(shares))
    # C multiplies the loss, and so do the weights; the parameter's own name differs between versions.
    model = LogisticRegression(solver="lbfgs", max_iter=500).fit(rows.values, rows.target, C * rows.weights)
    return FittedLogistic(with_first_class(model.coef_.T), with_first_class(model.intercept_))


LOGISTIC = Estimator("logistic regression", fit)
