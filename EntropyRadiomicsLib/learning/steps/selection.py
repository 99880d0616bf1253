"""Choosing features by their relation to the response. Columns have mean zero and variance one here."""

from collections.abc import Callable
from functools import partial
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
_LASSO_STEPS = np.geomspace(1, 0.05, 30)[1:]
"""Shares of the largest penalty. At that one itself, only round-off could let a column join."""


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
    entries = [_entries(values, each.copy(), max(selector.size)) for each in responses.T[rows.mirrored :]]
    return _top(np.max(entries, axis=0) + 1e-6 * explained_variance(rows), *selector.size)


def _entries(values: Floats, response: Floats, wanted: int) -> Floats:
    """Give the share of the largest penalty at which each column joins, or zero once `wanted` others have.

    The rest of the path would change no choice, and costs ten times as much.
    """
    products, (entries, coefficients) = response @ values, np.zeros((2, values.shape[1]))
    largest = max(np.abs(products).max() / len(response), 1e-12)
    gram = values.T @ values if len(values) > values.shape[1] else False
    solve = partial(lasso_path, values, response, precompute=gram, Xy=products, tol=1e-3, check_input=False)
    for step in _LASSO_STEPS:
        coefficients = solve(alphas=[largest * step], coef_init=coefficients)[1][:, 0]
        entries[(coefficients != 0) & (entries == 0)] = step
        if np.count_nonzero(entries) >= wanted:
            break
    return entries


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
