"""Choosing features from prepared training rows, whose columns have mean zero and variance one."""

from __future__ import annotations

import numpy as np
from sklearn.linear_model import lasso_path

from EntropyRadiomicsLib.learning.data.matrix import Rows
from EntropyRadiomicsLib.learning.estimators.forest import gini_importance
from EntropyRadiomicsLib.learning.steps.floating import floating_subsets
from EntropyRadiomicsLib.protocol.analysis import Selector
from EntropyRadiomicsLib.stats.arrays import Floats, Integers

MAX_FLOATING_FEATURES = 160
"""Floating selection starts from at most this many features, those with the largest F statistic."""


def select(rows: Rows, selector: Selector, seed: int) -> dict[int, Integers]:
    """The columns kept at each of the selector's sizes. One ranking serves all sizes."""
    count = rows.values.shape[1]
    if selector.method == "none" or count <= min(selector.size):
        return dict.fromkeys(selector.size, np.arange(count))
    if selector.method == "floating":
        start = _top(explained_variance(rows), max(MAX_FLOATING_FEATURES, *selector.size))
        subsets = floating_subsets(rows.of(start), min(selector.size))
        return {size: start[subsets[min(size, len(start))]] for size in selector.size}
    if selector.method == "forest":
        scores = gini_importance(rows, trees=selector.trees, seed=seed)
    else:
        scores = explained_variance(rows) if selector.method == "univariate" else lasso_entry(rows)
    return {size: _top(scores, size) for size in selector.size}


def explained_variance(rows: Rows) -> Floats:
    """The share of each column's variance that lies between the classes. It ranks as the F statistic does."""
    shares = rows.indicators.T * rows.weights / rows.weights.sum()
    return (np.square(shares @ rows.values) / shares.sum(axis=1, keepdims=True)).sum(axis=0)


def lasso_entry(rows: Rows) -> Floats:
    """The penalty at which each column joins a least-squares LASSO of some class's indicator.

    Columns that join together, or never, are ordered by their explained variance.
    """
    root = np.sqrt(rows.weights / rows.weights.mean())[:, None]
    targets = (rows.indicators - np.average(rows.indicators, axis=0, weights=rows.weights)) * root
    values = np.asfortranarray(rows.values * root)
    entry = np.zeros(values.shape[1])
    for target in targets.T[1:] if targets.shape[1] == 2 else targets.T:
        largest = max(np.abs(target @ values).max() / len(target), 1e-12)
        steps = np.geomspace(1, 0.05, 30)
        path = lasso_path(values, target, alphas=largest * steps, tol=1e-3)[1]
        entry = np.maximum(entry, ((path != 0) * steps).max(axis=1))
    return entry + 1e-6 * explained_variance(rows)


def uncorrelated(rows: Rows, limit: float) -> Integers:
    """Columns of which no two correlate above the limit. Of such a pair, the one less like all others stays."""
    weighted = rows.values * np.sqrt(rows.weights / rows.weights.sum())[:, None]
    correlations = np.abs(weighted.T @ weighted)
    kept = np.zeros(len(correlations), bool)
    for column in correlations.sum(axis=0).round(9).argsort(kind="stable"):
        kept[column] = not (correlations[column, kept] > limit).any()
    return np.flatnonzero(kept)


def _top(scores: Floats, count: int) -> Integers:
    return np.sort((-scores).argsort(kind="stable")[:count])
