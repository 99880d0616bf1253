"""SHAP values of a model's outputs, by sampling orders of the predictors (Štrumbelj and Kononenko, 2014).

Each order is also walked backwards, which makes it exact for all effects of one or two predictors. The values of a
row always add up to its output less the baseline.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from EntropyRadiomicsLib.stats.arrays import Flags, Floats, Integers

Walk = Callable[[Floats, Floats, Flags], Floats]
"""From rows, a reference row and steps × columns that are taken from the rows, to rows × steps × outputs."""
MAX_NAMED = 30
BLOCK_CELLS = 4_000_000


def shapley_values(walk: Walk, rows: Floats, background: Floats, players: Integers, seed: int) -> Floats:
    """Estimate rows × players × outputs, with one order for each background row.

    Args:
        players: For each column, the number of the player that it belongs to.
    """
    count = int(players.max()) + 1
    random = np.random.default_rng(seed)
    step = max(1, BLOCK_CELLS // ((count + 1) * len(players)))
    total = np.zeros(())
    for reference in background:
        order = random.permutation(count)
        for turns in (order, count - 1 - order):
            taken = turns[players] < np.arange(count + 1)[:, None]
            along = [walk(rows[start : start + step], reference, taken) for start in range(0, len(rows), step)]
            total = total + np.diff(np.concatenate(along), axis=1)[:, turns]
    return total / (2 * len(background))


def walked(function: Callable[[Floats], Floats], rows: Floats, reference: Floats, taken: Flags) -> Floats:
    """Be the `Walk` of any function of rows, by calling it at every step."""
    points = np.where(taken, rows[:, None], reference).reshape(len(rows) * len(taken), len(reference))
    return function(points).reshape(len(rows), len(taken), -1)
