"""Multinomial logistic regression with the L2 penalty."""

from dataclasses import dataclass

from EntropyRadiomicsLib.learning.estimators.base import Estimator, FitInput
from EntropyRadiomicsLib.learning.estimators.linear import FittedLinear, components
from EntropyRadiomicsLib.learning.stored import stored
from EntropyRadiomicsLib.stats.arrays import Floats, softmax
from EntropyRadiomicsLib.stats.logistic import fit_logistic


@stored("logistic", "coefficients", "intercepts")
@dataclass(frozen=True)
class FittedLogistic(FittedLinear):
    def outputs(self, sums: Floats) -> Floats:
        return softmax(sums)


def fit(given: FitInput, *, C: float) -> FittedLogistic:
    """Fit the regression. Without predictors, it predicts the class shares."""
    rows, turned = given.rows, components(given)
    coefficients, intercepts = fit_logistic(turned.values, rows.response, rows.weights, 1 / C)
    return FittedLogistic(turned.of_columns(coefficients), intercepts)


LOGISTIC = Estimator("logistic regression", fit)
