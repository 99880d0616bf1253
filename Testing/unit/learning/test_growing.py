"""The forests' own trees, against a search of every cut and against scikit-learn's."""

import numpy as np
import pytest
import sklearn
from packaging.version import Version
from sklearn.tree import DecisionTreeRegressor

from EntropyRadiomicsLib.learning.estimators import forest
from EntropyRadiomicsLib.learning.estimators._growing import Room, Sorted, _order_few, _order_many
from EntropyRadiomicsLib.learning.estimators.tree import nodes_of
from Testing.unit.learning.cohorts import prepared_rows

KINDS = pytest.mark.parametrize(("extra", "classes"), [(False, 2), (False, 3), (True, 2), (True, 3)])
LIMITS = pytest.mark.parametrize(
    ("tried", "depth", "leaf"), [("sqrt", None, 1), (0.5, 3, 1), (1, None, 4), (99, None, 2)]
)


def tied_rows(classes, count=80, weighted=False):
    """Some columns have ties, and are constant in some nodes."""
    rows = prepared_rows(count, 12, classes, weighted)
    rows.values[:, 1:8] = (rows.values[:, 1:8] * np.linspace(0, 1, 7)).round()
    return rows._replace(values=rows.values.astype(np.float32).astype(float))


def gains_of(lefts, response, weights, leaf):
    """The squared error that each of cuts × rows removes; -1 where it leaves too few rows on a side."""
    centred = (response - np.average(response, axis=0, weights=weights)) * weights[:, None]
    allowed = np.minimum(lefts.sum(axis=1), (~lefts).sum(axis=1)) >= leaf
    shares = np.where(allowed, (lefts @ weights) * (~lefts @ weights), 1) / weights.sum()
    return np.where(allowed, np.square(lefts @ centred).sum(axis=1) / shares, -1)


@KINDS
@LIMITS
def test_each_node_has_its_rows_mean_and_the_best_cut_of_the_columns_tried(extra, classes, tried, depth, leaf):
    rows = tied_rows(classes, 100, weighted=True)
    nodes, gains = next(forest.grow(rows, trees=1, seed=3, extra=extra, split_features=tried, depth=depth, leaf=leaf))
    weights = rows.weights if extra else np.random.RandomState(3).multinomial(100, rows.weights / rows.weights.sum())
    waiting, removed = [(0, weights.nonzero()[0], 0)], np.zeros(12)
    for node, own, level in waiting:
        values, response, column = rows.values[own], rows.response[own, int(classes == 2) :], nodes.feature[node]
        np.testing.assert_allclose(nodes.outputs[node], np.average(response, axis=0, weights=weights[own]))
        best = np.array([gains_of(each <= each[:, None], response, weights[own], leaf).max() for each in values.T])
        may_split = level != depth and np.ptp(response, axis=0).any()
        if column < 0:
            assert not may_split or best.max() < 0 or (leaf > 1 and (extra or tried != 99))
            continue
        left = values[:, column] <= nodes.threshold[node]
        (gain,) = gains_of(left[None], response, weights[own], leaf)
        assert may_split and gain >= 0
        assert extra or gain == pytest.approx(best.max() if tried == 99 else best[column])
        removed[column] += gain
        waiting += [(nodes.children[node, 0], own[left], level + 1), (nodes.children[node, 1], own[~left], level + 1)]
    assert len(waiting) == len(nodes.feature) > 7
    np.testing.assert_allclose(gains, removed, atol=1e-9)


@KINDS
def test_every_column_that_varies_is_drawn_equally_often(extra, classes):
    trees = forest.grow(tied_rows(classes), trees=1100, seed=0, extra=extra, split_features=1, depth=1)
    counts, varies = np.bincount([nodes.feature[0] for nodes, _ in trees]), np.ptp(tied_rows(classes).values, 0) > 0
    np.testing.assert_allclose(counts, 1100 * varies / varies.sum(), rtol=0.35)


@pytest.mark.skipif(
    Version(sklearn.__version__).release >= (1, 11), reason="scikit-learn may change the way it draws columns"
)
@KINDS
@LIMITS
def test_a_forest_has_the_trees_of_scikit_learn(extra, classes, tried, depth, leaf):
    rows = tied_rows(classes)
    random, response = np.random.RandomState(3), rows.response[:, 1] if classes == 2 else rows.response
    tree = DecisionTreeRegressor(
        splitter="random" if extra else "best",
        max_features=12 if tried == 99 else tried,
        max_depth=depth,
        min_samples_leaf=leaf,
        random_state=random,
    )
    for nodes, gains in forest.grow(rows, trees=4, seed=3, extra=extra, split_features=tried, depth=depth, leaf=leaf):
        tree.fit(rows.values, response, rows.weights if extra else random.multinomial(80, np.full(80, 1 / 80)))
        expected, splits = nodes_of(tree.tree_), nodes.feature >= 0
        np.testing.assert_array_equal(nodes.children, expected.children)
        np.testing.assert_array_equal(nodes.feature[splits], expected.feature[splits])
        np.testing.assert_allclose(nodes.threshold[splits], expected.threshold[splits], atol=1e-6)
        np.testing.assert_allclose(nodes.outputs, expected.outputs)
        np.testing.assert_allclose(gains / (gains.sum() or 1), tree.feature_importances_, atol=1e-12)


@pytest.mark.parametrize("count", [1, 2, 63, 64, 65, 299, 300])
def test_a_node_of_any_size_is_put_in_order(count):
    random, room = np.random.default_rng(count), Room.of(300, 1, 1)
    for _ in range(3):  # what the last node left behind must not matter
        ranks, rows = random.permutation(300).astype(np.uint16), random.permutation(300)[:count]
        if count < 64:
            _order_few.py_func(rows, ranks, room.ranks, room.rows)
        else:
            _order_many.py_func(rows, ranks, room.marks, room.ranks, room.rows)
        np.testing.assert_array_equal(room.rows[room.ranks[:count]], rows[ranks[rows].argsort()])


@pytest.mark.parametrize("count", [2**16, 2**16 + 1])
def test_the_ranks_of_many_rows_do_not_overflow(count):
    assert Sorted.of(np.arange(count, dtype=np.float32)[:, None]).ranks[0, -1] == count - 1
