"""A neural network of rectified linear layers and a softmax."""

from dataclasses import dataclass

import numpy as np

from EntropyRadiomicsLib.learning.estimators.base import Estimator, FitInput, Fitted, with_first_class
from EntropyRadiomicsLib.learning.stored import stored
from EntropyRadiomicsLib.stats.arrays import Floats, softmax


@stored("network", "weights", "biases")
@dataclass(frozen=True)
class FittedNetwork(Fitted):
    weights: tuple[Floats, ...]
    biases: tuple[Floats, ...]

    def predict(self, values: Floats) -> Floats:
        for weights, bias in zip(self.weights[:-1], self.biases[:-1], strict=True):
            values = np.maximum(values @ weights + bias, 0)
        return softmax(values @ self.weights[-1] + self.biases[-1])


def fit(given: FitInput, *, layers: int, units: int, alpha: float) -> FittedNetwork:
    from sklearn.neural_network import MLPClassifier

    model = MLPClassifier((units,) * layers, alpha=alpha, solver="lbfgs", max_iter=60, random_state=given.seed)
    model.fit(given.rows.values, given.rows.target, sample_weight=given.rows.weights)
    weights, biases = model.coefs_, model.intercepts_
    return FittedNetwork((*weights[:-1], with_first_class(weights[-1])), (*biases[:-1], with_first_class(biases[-1])))


NETWORK = Estimator("neural network", fit)
