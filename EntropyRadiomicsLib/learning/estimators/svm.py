"""An SVM for each pair of classes, coupled as by Price et al. (1994)."""

from abc import abstractmethod
from dataclasses import dataclass
from functools import lru_cache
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
FREQUENCIES = 128
"""Of the `fourier` kernel, which is then within about 0.06 of the RBF one. Stored models depend on this number."""


class PairwiseSVM(Fitted):
    """The SVMs of all pairs of classes."""

    @abstractmethod
    def margins(self, values: Floats) -> Floats:
        """Give rows × pairs. A pair's margin is positive for its first class."""

    def predict(self, values: Floats) -> Floats:
        odds = np.exp(np.clip(SLOPE * self.margins(values), -200, 200))
        classes = int(np.sqrt(2 * odds.shape[1])) + 1
        against = np.ones((len(values), classes))
        for pair, (first, second) in enumerate(combinations(range(classes), 2)):
            against[:, first] += 1 / odds[:, pair]
            against[:, second] += odds[:, pair]
        return normalised(1 / against)


@stored("svm", "points", "coefficients", "intercepts", "kernel", "gamma")
@dataclass(frozen=True)
class FittedSVM(PairwiseSVM):
    """SVMs as their support vectors. Only a model of format 1 has the linear kernel in this form."""

    support_vectors: Floats
    coefficients: Floats
    intercepts: Floats
    kernel: Literal["rbf", "linear"]
    gamma: float

    patient_data = "training patients' rows and classes, as an SVM's support vectors"

    def margins(self, values: Floats) -> Floats:
        if self.kernel == "linear":
            return self.gamma * (values @ self.support_vectors.T) @ self.coefficients + self.intercepts
        return _rbf(values, self.support_vectors, self.gamma) @ self.coefficients + self.intercepts


@stored("primal-svm", "weights", "intercepts", "kernel", "gamma", "seed", "width")
@dataclass(frozen=True)
class PrimalSVM(PairwiseSVM):
    """SVMs as one weight for each of the kernel's own features, into which the support vectors are summed."""

    weights: Floats
    intercepts: Floats
    kernel: Literal["fourier", "linear"]
    gamma: float
    seed: int
    width: int

    def fits_width(self, columns: int) -> bool:
        return columns == self.width

    def margins(self, values: Floats) -> Floats:
        return kernel_features(values, self.kernel, self.gamma, self.seed) @ self.weights + self.intercepts


def fit(given: FitInput, *, C: float, kernel: Any, gamma: float | str) -> PairwiseSVM:
    """Fit the SVMs. Consecutive fits that differ only in `C` share one kernel matrix."""
    from sklearn.svm import SVC

    rows = given.rows.thinned(MAX_KERNEL_ROWS)
    width = rows.values.shape[1]
    scale = 1 / width if gamma == "scale" else float(gamma)
    values = rows.values if kernel == "rbf" else kernel_features(rows.values, kernel, scale, given.seed)
    if len(values) > MAX_KERNEL_ROWS:
        model = SVC(C=C, kernel="rbf" if kernel == "rbf" else "linear", gamma=scale)
        model.fit(values, rows.target, rows.weights)
    else:
        if (kernel, scale) not in given.shared.get("kernel", {}):
            matrix = _rbf(values, values, scale) if kernel == "rbf" else values @ values.T
            given.shared["kernel"] = {(kernel, scale): matrix}
        model = SVC(C=C, kernel="precomputed").fit(given.shared["kernel"][kernel, scale], rows.target, rows.weights)
    points, classes = values[model.support_], rows.target[model.support_]
    pairs = list(combinations(range(len(model.classes_)), 2))
    duals = [
        (classes == first) * model.dual_coef_[second - 1] + (classes == second) * model.dual_coef_[first]
        for first, second in pairs
    ]
    sign = -1 if len(pairs) == 1 else 1  # with two classes, scikit-learn's margin is positive for the second
    coefficients, intercepts = sign * np.transpose(duals), sign * model.intercept_
    if kernel == "rbf":
        return FittedSVM(points, coefficients, intercepts, kernel, scale)
    return PrimalSVM(points.T @ coefficients, intercepts, kernel, scale, given.seed, width)


def kernel_features(values: Floats, kernel: str, gamma: float, seed: int) -> Floats:
    """Give the features whose dot products are the kernel: for `fourier`, Rahimi and Recht's (2007) random ones."""
    if kernel == "linear":
        return np.sqrt(gamma) * values
    # One tangent of half the phase gives both its cosine and its sine, and NumPy vectorises only the tangent.
    tangents = np.tan(np.sqrt(gamma / 2) * values @ _frequencies(values.shape[1], seed))
    features, unit = np.empty((len(values), 2 * FREQUENCIES)), 1 / np.sqrt(FREQUENCIES)
    cosines, sines = features[:, :FREQUENCIES], features[:, FREQUENCIES:]
    factors = np.square(tangents)
    factors += 1
    np.divide(2 * unit, factors, out=factors)
    np.subtract(factors, unit, out=cosines)
    np.multiply(factors, tangents, out=sines)
    return features


@lru_cache(maxsize=16)
def _frequencies(width: int, seed: int) -> Floats:
    """Draw with `RandomState`, whose stream NumPy never changes, so that a model need hold only the seed."""
    return np.random.RandomState(seed).standard_normal((width, FREQUENCIES))


def _rbf(first: Floats, second: Floats, gamma: float) -> Floats:
    exponents = squared_distances(first, second)
    exponents *= -gamma
    return np.exp(exponents, out=exponents)


SVM = Estimator("SVM", fit)
