"""Gaussian naive Bayes, with a mean and a variance for each class and column."""

from dataclasses import dataclass

import numpy as np

from EntropyRadiomicsLib.learning.estimators.base import Estimator, FitInput, Fitted
from EntropyRadiomicsLib.learning.stored import stored
from EntropyRadiomicsLib.stats.arrays import Floats, softmax


@stored("bayes", "priors", "means", "variances")
@dataclass(frozen=True)
class FittedBayes(Fitted):
    priors: Floats
    means: Floats
    variances: Floats

    def predict(self, values: Floats) -> Floats:
        distances = (np.square(values[:, None] - self.means) / self.variances + np.log(self.variances)).sum(axis=2)
        return softmax(np.log(self.priors) - distances / 2)


def fit(given: FitInput, *, smoothing: float) -> FittedBayes:
    from sklearn.naive_bayes import GaussianNB

    model = GaussianNB(var_smoothing=smoothing).fit(given.rows.values, given.rows.target, given.rows.weights)
    return FittedBayes(model.class_prior_, model.theta_, model.var_)


BAYES = Estimator("naive Bayes", fit)
