"""Each classifier, fitted by scikit-learn and returned as plain arrays."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from itertools import combinations
from typing import Any

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from EntropyRadiomicsLib.learning.data.matrix import Rows
from EntropyRadiomicsLib.learning.estimators import forest
from EntropyRadiomicsLib.learning.estimators.predictors import (
    Gaussians,
    Layers,
    Margins,
    Predictor,
    Trees,
    Voters,
    kernel_matrix,
)
from EntropyRadiomicsLib.stats.arrays import Floats, normalised

MAX_KERNEL_ROWS = 6_000
"""Up to here an SVM gets its whole kernel matrix (288 MB), which BLAS computes many times faster than libsvm.

A larger table is thinned to this, unless it has more patients than that.
"""


class Trainer:
    """Fits classifiers to one set of rows. A kernel matrix serves consecutive SVMs."""

    def __init__(self, rows: Rows, seed: int) -> None:
        self.rows, self.seed = rows, seed
        self._kernel: dict[tuple[str, float], Floats] = {}

    def fit(self, method: str, parameters: dict[str, Any]) -> Predictor:
        if not self.rows.values.shape[1]:
            shares = normalised(self.rows.weights @ self.rows.indicators)
            return Layers((np.zeros((0, len(shares))),), (np.log(shares),))
        methods: dict[str, Callable[..., Predictor]] = {
            "logistic": self._logistic,
            "knn": self._neighbours,
            "svm": self._support_vectors,
            "forest": partial(self._forest, extra=False),
            "extra-trees": partial(self._forest, extra=True),
            "tree": self._tree,
            "bayes": self._bayes,
            "network": self._network,
        }
        return methods[method](**parameters)

    def _fitted(self, estimator: Any) -> Any:
        return estimator.fit(self.rows.values, self.rows.labels, sample_weight=self.rows.weights)

    def _logistic(self, *, C: float) -> Layers:
        values, labels, weights, _ = self.rows
        # C multiplies the loss, and so do the weights; the parameter's own name differs between versions.
        model = LogisticRegression(solver="lbfgs", max_iter=500).fit(values, labels, sample_weight=C * weights)
        return _layers([model.coef_.T], [model.intercept_])

    def _neighbours(self, *, k: int, metric: Any) -> Voters:
        rows = self.rows
        return Voters(rows.values, rows.indicators * rows.weights[:, None], min(k, len(rows.labels)), metric)

    def _support_vectors(self, *, C: float, kernel: Any, gamma: float | str) -> Margins:
        values, labels, weights, _ = self.rows.thinned(MAX_KERNEL_ROWS)
        scale = 1 / values.shape[1] if gamma == "scale" else float(gamma)
        if len(values) > MAX_KERNEL_ROWS:
            model = SVC(C=C, kernel="poly" if kernel == "linear" else kernel, degree=1, gamma=scale)
            model.fit(values, labels, sample_weight=weights)
        else:
            if (kernel, scale) not in self._kernel:
                self._kernel = {(kernel, scale): kernel_matrix(values, values, kernel, scale)}
            model = SVC(C=C, kernel="precomputed").fit(self._kernel[kernel, scale], labels, sample_weight=weights)
        classes = labels[model.support_]
        pairs = list(combinations(range(labels.max() + 1), 2))
        coefficients = [
            (classes == first) * model.dual_coef_[second - 1] + (classes == second) * model.dual_coef_[first]
            for first, second in pairs
        ]
        sign = -1 if len(pairs) == 1 else 1  # with two classes, scikit-learn's margin is positive for the second
        return Margins(
            values[model.support_], sign * np.transpose(coefficients), sign * model.intercept_, kernel, scale
        )

    def _forest(self, *, extra: bool, trees: int, split_features: float | str, depth: int | None, leaf: int) -> Trees:
        grown = forest.grow(
            self.rows, trees=trees, seed=self.seed, extra=extra, split_features=split_features, depth=depth, leaf=leaf
        )
        return forest.as_arrays(list(grown))

    def _tree(self, *, depth: int | None, leaf: int) -> Trees:
        tree = DecisionTreeClassifier(
            criterion="entropy", max_depth=depth, min_samples_leaf=leaf, random_state=self.seed
        )
        return forest.as_arrays([self._fitted(tree).tree_])

    def _bayes(self, *, smoothing: float) -> Gaussians:
        model = self._fitted(GaussianNB(var_smoothing=smoothing))
        return Gaussians(model.class_prior_, model.theta_, model.var_)

    def _network(self, *, layers: int, units: int, alpha: float) -> Layers:
        network = MLPClassifier((units,) * layers, alpha=alpha, solver="lbfgs", max_iter=60, random_state=self.seed)
        self._fitted(network)
        return _layers(network.coefs_, network.intercepts_)


def _layers(weights: list[Floats], biases: list[Floats]) -> Layers:
    """A single output is the second class's log-odds; the first class then gets a score of zero."""
    if len(biases[-1]) == 1:
        weights, biases = [*weights[:-1], np.pad(weights[-1], ((0, 0), (1, 0)))], [*biases[:-1], np.r_[0, biases[-1]]]
    return Layers(tuple(weights), tuple(biases))
