"""Cox regression with the L2 penalty. Its output is the log hazard ratio against the average training patient."""

import numpy as np

from EntropyRadiomicsLib.learning.estimators.base import Estimator, FitInput
from EntropyRadiomicsLib.learning.estimators.linear import FittedLinear, components, penalties
from EntropyRadiomicsLib.stats.cox import RiskSets, fit_cox


def fit(given: FitInput, *, penalty: float) -> FittedLinear:
    """Fit the regression to a target of times and events."""
    rows = given.rows
    risk_sets = RiskSets(rows.target[:, 0], rows.target[:, 1] > 0, rows.weights)
    turned = components(given)
    ridge = penalties(given, penalty, turned.values.shape[1])
    return FittedLinear(turned.of_columns(fit_cox(turned.values, [risk_sets], ridge))[:, None], np.zeros(1))


COX = Estimator("ridge Cox regression", fit)
