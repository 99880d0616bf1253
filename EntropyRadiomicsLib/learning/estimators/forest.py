"""Random forests and extra trees, of scikit-learn's trees, that draw rows by patient weight."""

import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from EntropyRadiomicsLib.learning.data.rows import Rows
from EntropyRadiomicsLib.learning.estimators.base import Estimator, FitInput
from EntropyRadiomicsLib.learning.estimators.tree import FittedTrees, as_arrays, single_precision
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
    """Fit one regression tree to the response again and again, and yield it after each fit.

    The squared error of class indicators is the Gini impurity. In a small cohort a tree's cost is mostly that of
    starting it, which is least for a regression tree that does not check the same values each time.
    """
    from sklearn.tree import DecisionTreeRegressor

    values = np.asfortranarray(single_precision(rows.values))
    response = np.ascontiguousarray(rows.response[:, 1:] if rows.mirrored else rows.response)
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
        yield tree.fit(values, response, sample_weight=weights, check_input=False)


def forest_importance(rows: Rows, *, trees: int, seed: int) -> Floats:
    """Give each column's mean share of the impurity that a random forest removes."""
    total = np.sum([tree.feature_importances_ for tree in grow(rows, trees=trees, seed=seed)], axis=0)
    return total / (total.sum() or 1)


def fit(given: FitInput, *, trees: int, **parameters: Any) -> FittedTrees:
    """Grow a forest whose outputs are the classes' probabilities. A smaller one is the first trees of a larger."""
    fresh = grow(given.rows, trees=sys.maxsize, seed=given.seed, **parameters)
    grown, growing = given.shared.setdefault(("forest", *sorted(parameters.items())), ([], fresh))
    grown += [tree.tree_ for tree in islice(growing, max(trees - len(grown), 0))]
    forest = as_arrays(grown[:trees])
    shares = np.hstack([1 - forest.outputs, forest.outputs]) if given.rows.mirrored else forest.outputs
    return replace(forest, outputs=np.clip(shares, 0, 1))


FOREST = Estimator("random forest", fit)
EXTRA_TREES = Estimator("extra trees", partial(fit, extra=True))
