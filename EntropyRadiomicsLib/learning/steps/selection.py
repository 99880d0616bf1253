"""Choosing features by their relation to the response. Columns have mean zero and variance one here."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import lasso_path

from EntropyRadiomicsLib.learning.data.rows import Rows
from EntropyRadiomicsLib.learning.estimators.forest import forest_importance
from EntropyRadiomicsLib.learning.steps.base import Fold
from EntropyRadiomicsLib.learning.steps.floating import floating_subsets
from EntropyRadiomicsLib.protocol.estimators import Selector
from EntropyRadiomicsLib.stats.arrays import Floats, Integers

MAX_FLOATING_FEATURES = 160
"""Floating selection starts from at most this many features, those with the largest F statistic."""


class SelectionMethod(NamedTuple):
    """A way to select. `detail` follows the title in the methods text, filled in from the selector's settings."""

    title: str
    subsets: Callable[[Rows, Selector, int], dict[int, Integers]]
    detail: str = ""


def select(fold: Fold, selector: Selector) -> dict[int, Integers]:
    """Narrow the fold's kept columns as a `Screen` does, to each of the selector's sizes. One run serves all sizes."""
    if selector.method == "none" or len(fold.kept) <= min(selector.size):
        return dict.fromkeys(selector.size, fold.kept)
    subsets = SELECTORS[selector.method].subsets(fold.rows.of(fold.kept), selector, fold.settings.seed)
    return {size: fold.kept[subset] for size, subset in subsets.items()}


def explained_variance(rows: Rows) -> Floats:
    """Give the share of each column's variance that the response explains. It ranks as the F statistic does."""
    weighted = rows.response.T * rows.weights / rows.weights.sum()
    return (np.square(weighted @ rows.values) / (weighted * rows.response.T).sum(axis=1, keepdims=True)).sum(axis=0)


def _univariate(rows: Rows, selector: Selector, seed: int) -> dict[int, Integers]:
    return _top(explained_variance(rows), *selector.size)


def _forest(rows: Rows, selector: Selector, seed: int) -> dict[int, Integers]:
    return _top(forest_importance(rows, trees=selector.trees, seed=seed), *selector.size)


def _lasso(rows: Rows, selector: Selector, seed: int) -> dict[int, Integers]:
    """Rank by the penalty at which a column joins the LASSO of any response column; then by explained variance."""
    root = np.sqrt(rows.weights / rows.weights.mean())[:, None]
    responses = (rows.response - np.average(rows.response, axis=0, weights=rows.weights)) * root
    values = np.asfortranarray(rows.values * root)
    entry, steps = np.zeros(values.shape[1]), np.geomspace(1, 0.05, 30)
    for response in responses.T[1:] if rows.mirrored else responses.T:
        largest = max(np.abs(response @ values).max() / len(response), 1e-12)
        path = lasso_path(values, response, alphas=largest * steps, tol=1e-3)[1]
        entry = np.maximum(entry, ((path != 0) * steps).max(axis=1))
    return _top(entry + 1e-6 * explained_variance(rows), *selector.size)


def _floating(rows: Rows, selector: Selector, seed: int) -> dict[int, Integers]:
    most = max(MAX_FLOATING_FEATURES, *selector.size)
    start = _top(explained_variance(rows), most)[most]
    subsets = floating_subsets(rows.of(start), min(selector.size))
    return {size: start[subsets[min(size, len(start))]] for size in selector.size}


def _top(scores: Floats, *sizes: int) -> dict[int, Integers]:
    ranking = (-scores).argsort(kind="stable")
    return {size: np.sort(ranking[:size]) for size in sizes}


SELECTORS = {
    "univariate": SelectionMethod("the F statistic", _univariate),
    "forest": SelectionMethod("forest importance", _forest, " ({trees} trees)"),
    "lasso": SelectionMethod("LASSO", _lasso),
    "floating": SelectionMethod("backward floating selection", _floating, ", judged by a ridge discriminant"),
}
