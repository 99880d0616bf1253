"""Fitted classifiers as plain arrays.

Validation and the model file both predict with these, so a saved model needs no scikit-learn and does not change
with its version.
"""

from __future__ import annotations

from dataclasses import dataclass
from itertools import combinations
from typing import Literal, TypeAlias

import numpy as np

from EntropyRadiomicsLib.stats.arrays import Floats, Integers, normalised, softmax

SVM_SLOPE = 2.0
"""The log-odds at an SVM's margin, before calibration."""


@dataclass(frozen=True)
class Layers:
    """Rectified linear layers and a softmax. With one layer, this is logistic regression."""

    weights: tuple[Floats, ...]
    biases: tuple[Floats, ...]
    kind: Literal["layers"] = "layers"

    def probabilities(self, values: Floats) -> Floats:
        for weights, bias in zip(self.weights[:-1], self.biases[:-1], strict=True):
            values = np.maximum(values @ weights + bias, 0)
        return softmax(values @ self.weights[-1] + self.biases[-1])


@dataclass(frozen=True)
class Voters:
    """Nearest neighbours. `votes` holds each training row's weight under its class."""

    points: Floats
    votes: Floats
    k: int
    metric: Literal["euclidean", "manhattan"]
    kind: Literal["neighbours"] = "neighbours"

    def probabilities(self, values: Floats) -> Floats:
        if self.metric == "euclidean":
            distances = squared_distances(values, self.points)
        else:
            from scipy.spatial.distance import cdist

            distances = cdist(values, self.points, "cityblock")
        last = np.partition(distances, self.k - 1, axis=1)[:, [self.k - 1]]
        return normalised((distances <= last * (1 + 1e-9) + 1e-9) @ self.votes)


@dataclass(frozen=True)
class Margins:
    """An SVM for each pair of classes, coupled as by Price et al. (1994). A margin is positive for the pair's first."""

    points: Floats
    coefficients: Floats
    intercepts: Floats
    kernel: Literal["rbf", "linear"]
    gamma: float
    kind: Literal["margins"] = "margins"

    def probabilities(self, values: Floats) -> Floats:
        margins = kernel_matrix(values, self.points, self.kernel, self.gamma) @ self.coefficients + self.intercepts
        odds = np.exp(np.clip(SVM_SLOPE * margins, -200, 200))
        classes = int(np.sqrt(2 * len(self.intercepts))) + 1
        against = np.ones((len(values), classes))
        for pair, (first, second) in enumerate(combinations(range(classes), 2)):
            against[:, first] += 1 / odds[:, pair]
            against[:, second] += odds[:, pair]
        return normalised(1 / against)


@dataclass(frozen=True)
class Trees:
    """Decision trees, with their nodes in one list. A leaf has a negative `feature`; children follow their parent."""

    roots: Integers
    feature: Integers
    threshold: Floats
    children: Integers
    shares: Floats
    kind: Literal["trees"] = "trees"

    def __post_init__(self) -> None:
        splits = np.flatnonzero(self.feature >= 0)
        if (self.children[splits] <= splits[:, None]).any():
            raise ValueError("a tree has a loop")
        if len({len(self.feature), len(self.threshold), len(self.shares)}) > 1 or self.children.max() >= len(
            self.feature
        ):
            raise ValueError("a tree lacks nodes")

    def probabilities(self, values: Floats) -> Floats:
        cells, children = single_precision(values).ravel(), self.children.ravel()
        leaves = np.tile(self.roots, len(values))
        places, nodes = np.arange(len(leaves)), leaves.copy()
        starts = places // len(self.roots) * values.shape[1]
        while len(nodes):
            leaves[places] = nodes
            features = self.feature[nodes]
            going = np.flatnonzero(features >= 0)
            places, nodes, starts = places[going], nodes[going], starts[going]
            nodes = children[2 * nodes + (cells[starts + features[going]] > self.threshold[nodes])]
        return self.shares.take(leaves.reshape(len(values), -1).T, axis=0).mean(axis=0)


@dataclass(frozen=True)
class Gaussians:
    """Naive Bayes, with a mean and a variance for each class and column."""

    priors: Floats
    means: Floats
    variances: Floats
    kind: Literal["gaussians"] = "gaussians"

    def probabilities(self, values: Floats) -> Floats:
        distances = (np.square(values[:, None] - self.means) / self.variances + np.log(self.variances)).sum(axis=2)
        return softmax(np.log(self.priors) - distances / 2)


Predictor: TypeAlias = Layers | Voters | Margins | Trees | Gaussians


def probabilities(predictor: Predictor, values: Floats, columns: Integers) -> Floats:
    """Rows × classes from these columns, a few rows at a time so that memory stays small."""
    blocks = [values[start : start + 512].take(columns, axis=1) for start in range(0, len(values), 512)]
    return np.concatenate([predictor.probabilities(block) for block in blocks])


def single_precision(values: Floats) -> np.ndarray:
    """The values as scikit-learn's trees see them."""
    return np.clip(values, -1e30, 1e30).astype(np.float32)


def squared_distances(first: Floats, second: Floats) -> Floats:
    distances = first @ second.T
    distances *= -2
    distances += np.einsum("ij,ij->i", first, first)[:, None]
    distances += np.einsum("ij,ij->i", second, second)
    return np.maximum(distances, 0, out=distances)


def kernel_matrix(first: Floats, second: Floats, kernel: str, gamma: float) -> Floats:
    if kernel == "linear":
        return gamma * (first @ second.T)
    exponents = squared_distances(first, second)
    exponents *= -gamma
    return np.exp(exponents, out=exponents)
