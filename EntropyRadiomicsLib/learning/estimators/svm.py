"""An SVM for each pair of classes, coupled as by Price et al. (1994)."""

from dataclasses import dataclass
from itertools import combinations
from typing import Any, Literal

import numpy as np

from EntropyRadiomicsLib.learning.estimators.base import Estimator, FitInput, Fitted
from EntropyRadiomicsLib.learning.stored import stored
from EntropyRadiomicsLib.stats.arrays import Floats, normalised, squared_distances

SLOPE = 2.0
"""The log-odds at the margin, before calibration."""
MAX_KERNEL_ROWS = 6_000
"""Up to here an SVM gets its whole kernel matrix (288 MB), which BLAS computes many times faster than libsvm.

A larger table is thinned to this, unless it has more patients than that.
"""


@stored("svm", "points", "coefficients", "intercepts", "kernel", "gamma")
@dataclass(frozen=True)
class FittedSVM(Fitted):
    """A pair's margin is positive for its first class."""

    support_vectors: Floats
    coefficients: Floats
    intercepts: Floats
    kernel: Literal["rbf", "linear"]
    gamma: float

    def margins(self, values: Floats) -> Floats:
        return _kernel(values, self.support_vectors, self.kernel, self.gamma) @ self.coefficients + self.intercepts

    def predict(self, values: Floats) -> Floats:
        odds = np.exp(np.clip(SLOPE * self.margins(values), -200, 200))
        classes = int(np.sqrt(2 * len(self.intercepts))) + 1
        against = np.ones((len(values), classes))
        for pair, (first, second) in enumerate(combinations(range(classes), 2)):
            against[:, first] += 1 / odds[:, pair]
            against[:, second] += odds[:, pair]
        return normalised(1 / against)


def fit(given: FitInput, *, C: float, kernel: Any, gamma: float | str) -> FittedSVM:
    """Fit the SVMs. Consecutive fits that differ only in `C` share one kernel matrix."""
    from sklearn.svm import SVC

    rows = given.rows.thinned(MAX_KERNEL_ROWS)
    scale = 1 / rows.values.shape[1] if gamma == "scale" else float(gamma)
    if len(rows.values) > MAX_KERNEL_ROWS:
        model = SVC(C=C, kernel="poly" if kernel == "linear" else kernel, degree=1, gamma=scale)
        model.fit(rows.values, rows.target, rows.weights)
    else:
        if (kernel, scale) not in given.shared.get("kernel", {}):
            given.shared["kernel"] = {(kernel, scale): _kernel(rows.values, rows.values, kernel, scale)}
        model = SVC(C=C, kernel="precomputed").fit(given.shared["kernel"][kernel, scale], rows.target, rows.weights)
    points, classes = rows.values[model.support_], rows.target[model.support_]
    pairs = list(combinations(range(len(model.classes_)), 2))
    coefficients = [
        (classes == first) * model.dual_coef_[second - 1] + (classes == second) * model.dual_coef_[first]
        for first, second in pairs
    ]
    sign = -1 if len(pairs) == 1 else 1  # with two classes, scikit-learn's margin is positive for the second
    return FittedSVM(points, sign * np.transpose(coefficients), sign * model.intercept_, kernel, scale)


def _kernel(first: Floats, second: Floats, kernel: str, gamma: float) -> Floats:
    if kernel == "linear":
        return gamma * (first @ second.T)
    exponents = squared_distances(first, second)
    exponents *= -gamma
    return np.exp(exponents, out=exponents)


SVM = Estimator("SVM", fit)
