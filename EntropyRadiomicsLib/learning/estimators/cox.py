"""Cox regression with the L2 penalty. Its output is the log hazard ratio against the average training patient."""

import numpy as np

from EntropyRadiomicsLib.learning.estimators.base import Estimator, FitInput
from EntropyRadiomicsLib.learning.estimators.linear import FittedLinear, penalties
from EntropyRadiomicsLib.stats.cox import RiskSets, fit_cox


def fit(given: FitInput, *, penalty: float) -> FittedLinear:
    """Fit the regression to a target of times and events."""
    rows = given.rows
    risk_sets = RiskSets(rows.target[:, 0], rows.target[:, 1] > 0, rows.weights)
    return FittedLinear(fit_cox(rows.values, [risk_sets], penalties(given, penalty))[:, None], np.zeros(1))


COX = Estimator("ridge Cox regression", fit)
