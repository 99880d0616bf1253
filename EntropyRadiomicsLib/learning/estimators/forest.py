"""Random forests and extra trees that draw rows by patient weight."""

import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

import numpy as np

from EntropyRadiomicsLib.learning.data.rows import Rows
from EntropyRadiomicsLib.learning.estimators.base import Estimator, FitInput
from EntropyRadiomicsLib.learning.estimators.tree import FittedTrees, Nodes, joined, single_precision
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
) -> Iterator[tuple[Nodes, Floats]]:
    """Yield regression trees of the response, each with the squared error that each column removes in it.

    The squared error of class indicators is the Gini impurity.
    """
    from EntropyRadiomicsLib.learning.estimators._growing import LARGEST_DRAW, Limits, Room, Sorted, grow_tree

    (count, width), columns = rows.values.shape, Sorted.of(single_precision(rows.values))
    response = np.array(rows.response[:, 1:] if rows.mirrored else rows.response, float, order="C")
    limits = Limits(_tried(split_features, width), depth or count, leaf, extra)
    room, most = Room.of(count, width, response.shape[1]), 2 * count
    nodes = Nodes(
        np.zeros(most, np.int64), np.zeros(most), np.zeros((most, 2), np.int64), np.zeros((most, response.shape[1]))
    )
    draws = min(count, DRAWS_PER_PATIENT * len(np.unique(rows.patients)))
    random, shares = np.random.RandomState(seed), rows.weights / rows.weights.sum()
    for _ in range(trees):
        weights = (rows.weights if extra and draws == count else random.multinomial(draws, shares)).astype(float)
        room.random[0] = random.randint(LARGEST_DRAW) or 1
        size = grow_tree(columns, response, weights, weights.nonzero()[0], limits, room, nodes)
        yield Nodes._make(part[:size].copy() for part in nodes), room.gains.copy()


def _tried(split_features: float | str, width: int) -> int:
    if isinstance(split_features, int):
        return min(split_features, width)
    return max(1, int(np.sqrt(width) if isinstance(split_features, str) else split_features * width))


def forest_importance(rows: Rows, *, trees: int, seed: int) -> Floats:
    """Give each column's mean share of the impurity that a random forest removes."""
    total = np.sum([gains / (gains.sum() or 1) for _, gains in grow(rows, trees=trees, seed=seed)], axis=0)
    return total / (total.sum() or 1)


def fit(given: FitInput, *, trees: int, **parameters: Any) -> FittedTrees:
    """Grow a forest whose outputs are the classes' probabilities. A smaller one is the first trees of a larger."""
    fresh = grow(given.rows, trees=sys.maxsize, seed=given.seed, **parameters)
    grown, growing = given.shared.setdefault(("forest", *sorted(parameters.items())), ([], fresh))
    grown += [tree for tree, _ in islice(growing, max(trees - len(grown), 0))]
    forest = joined(grown[:trees])
    shares = np.hstack([1 - forest.outputs, forest.outputs]) if given.rows.mirrored else forest.outputs
    return replace(forest, outputs=np.clip(shares, 0, 1))


FOREST = Estimator("random forest", fit)
EXTRA_TREES = Estimator("extra trees", partial(fit, extra=True))
