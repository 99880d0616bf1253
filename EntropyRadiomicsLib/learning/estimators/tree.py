"""A decision tree, split by entropy, and the arrays that hold any number of trees."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from EntropyRadiomicsLib.learning.estimators.base import Estimator, FitInput, Fitted
from EntropyRadiomicsLib.learning.stored import stored
from EntropyRadiomicsLib.stats.arrays import Floats, Integers


class Nodes(NamedTuple):
    """One tree, as in `FittedTrees`."""

    feature: Integers
    threshold: Floats
    children: Integers
    outputs: Floats


@stored("trees", "roots", "feature", "threshold", "children", "outputs")
@dataclass(frozen=True)
class FittedTrees(Fitted):
    """The nodes of all trees in one list. A leaf has a negative `feature`; children follow their parent."""

    roots: Integers
    feature: Integers
    threshold: Floats
    children: Integers
    outputs: Floats

    patient_data = "trees whose splits and leaves may describe single training patients"

    def __post_init__(self) -> None:
        splits, nodes = np.flatnonzero(self.feature >= 0), len(self.feature)
        if (self.children[splits] <= splits[:, None]).any():
            raise ValueError("a tree has a loop")
        if len(self.threshold) != nodes or len(self.outputs) != nodes or self.children.max() >= nodes:
            raise ValueError("a tree lacks nodes")

    def fits_width(self, columns: int) -> bool:
        return bool(self.feature.max() < columns)

    def predict(self, values: Floats) -> Floats:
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
        return self.outputs.take(leaves.reshape(len(values), -1).T, axis=0).mean(axis=0)


def single_precision(values: Floats) -> np.ndarray:
    """Round the values as scikit-learn's trees do."""
    return np.clip(values, -1e30, 1e30).astype(np.float32)


def joined(trees: Sequence[Nodes]) -> FittedTrees:
    """Put the nodes of all trees in one list."""
    sizes = [len(tree.feature) for tree in trees]
    roots = np.cumsum([0, *sizes[:-1]])
    feature, threshold, children, outputs = (np.concatenate(part) for part in zip(*trees, strict=True))
    return FittedTrees(roots, feature, threshold, children + roots.repeat(sizes)[:, None], outputs)


def nodes_of(tree: Any) -> Nodes:
    """Read the `tree_` of one of scikit-learn's trees."""
    children = np.stack([tree.children_left, tree.children_right], axis=1)
    return Nodes(tree.feature, tree.threshold, children, tree.value.reshape(tree.node_count, -1))


def fit(given: FitInput, *, depth: int | None, leaf: int) -> FittedTrees:
    from sklearn.tree import DecisionTreeClassifier

    tree = DecisionTreeClassifier(criterion="entropy", max_depth=depth, min_samples_leaf=leaf, random_state=given.seed)
    return joined([nodes_of(tree.fit(given.rows.values, given.rows.target, given.rows.weights).tree_)])


TREE = Estimator("decision tree", fit)
