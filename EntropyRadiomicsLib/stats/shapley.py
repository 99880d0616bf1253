"""SHAP values of a model's outputs, by sampling orders of the predictors (Štrumbelj and Kononenko, 2014).

Each order is also walked backwards, which makes it exact for all effects of one or two predictors. The values of a
row always add up to its output less the baseline.
"""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from EntropyRadiomicsLib.stats.arrays import Floats, Integers

Function = Callable[[Floats], Floats]
MAX_NAMED = 30
BLOCK_CELLS = 4_000_000


def shapley_values(function: Function, rows: Floats, background: Floats, players: Integers, seed: int) -> Floats:
    """Estimate rows × players × outputs, with one order for each background row.

    Args:
        players: For each column, the number of the player that it belongs to.
    """
    count = int(players.max()) + 1
    random = np.random.default_rng(seed)
    step = max(1, BLOCK_CELLS // ((count + 1) * len(players)))
    total = np.zeros((len(rows), count, function(background[:1]).shape[1]))
    for reference in background:
        order = random.permutation(count)
        for turns in (order, count - 1 - order):
            taken = turns[players] < np.arange(count + 1)[:, None]
            for start in range(0, len(rows), step):
                walks = np.where(taken, rows[start : start + step, None], reference)
                along = function(walks.reshape(-1, len(players))).reshape(len(walks), count + 1, -1)
                total[start : start + step] += np.diff(along, axis=1)[:, turns]
    return total / (2 * len(background))
