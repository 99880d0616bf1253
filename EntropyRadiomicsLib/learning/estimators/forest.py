"""Forests of scikit-learn's trees that draw rows by patient weight."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
from sklearn.tree import DecisionTreeRegressor

from EntropyRadiomicsLib.learning.data.matrix import Rows
from EntropyRadiomicsLib.learning.estimators.predictors import Trees, single_precision
from EntropyRadiomicsLib.stats.arrays import Floats

DRAWS_PER_PATIENT = 5
"""Slices and augmented copies of a patient are much alike, so a tree learns little from more of them than this."""


def grow(
    rows: Rows,
    *,
    trees: int,
    seed: int,
    extra: bool = False,
    split_features: float | str = "sqrt",
    depth: int | None = None,
    leaf: int = 1,
) -> Iterator[Any]:
    """The `tree_` of each tree.

    The squared error of class indicators is the Gini impurity, and a regression tree starts in a fraction of the time
    of a classification tree, which is most of the cost in a small cohort.
    """
    values = np.asfortranarray(single_precision(rows.values))
    targets = rows.indicators
    targets = np.ascontiguousarray(targets[:, 1:] if targets.shape[1] == 2 else targets)
    draws = min(len(values), DRAWS_PER_PATIENT * len(np.unique(rows.patients)))
    random = np.random.RandomState(seed)
    tree = DecisionTreeRegressor(
        splitter="random" if extra else "best",
        max_features=min(split_features, values.shape[1]) if isinstance(split_features, int) else split_features,
        max_depth=depth,
        min_samples_leaf=leaf,
        random_state=random,
    )
    shares = rows.weights / rows.weights.sum()
    for _ in range(trees):
        weights = rows.weights if extra and draws == len(values) else random.multinomial(draws, shares).astype(float)
        yield tree.fit(values, targets, sample_weight=weights, check_input=False).tree_


def gini_importance(rows: Rows, *, trees: int, seed: int) -> Floats:
    """Each column's mean share of the impurity that a random forest removes."""
    total = np.sum([tree.compute_feature_importances() for tree in grow(rows, trees=trees, seed=seed)], axis=0)
    return total / (total.sum() or 1)


def as_arrays(trees: list[Any]) -> Trees:
    """Regression trees of class indicators, or classification trees, as one predictor."""
    roots = np.cumsum([0] + [tree.node_count for tree in trees[:-1]])
    shares = np.concatenate([tree.value.reshape(tree.node_count, -1) for tree in trees])
    children = [np.stack([tree.children_left, tree.children_right], axis=1) for tree in trees]
    return Trees(
        roots=roots,
        feature=np.concatenate([tree.feature for tree in trees]),
        threshold=np.concatenate([tree.threshold for tree in trees]),
        children=np.concatenate([pairs + root for pairs, root in zip(children, roots, strict=True)]),
        shares=np.clip(np.hstack([1 - shares, shares]) if shares.shape[1] == 1 else shares, 0, 1),
    )
