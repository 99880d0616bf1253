"""Cut-offs by Youden's index, for any number of classes.

The class whose probability is the greatest multiple of its cut-off is predicted, and the cut-offs are set together.
Cut-offs of each class against the rest cannot be compared: a class that is hard to tell gets a low one, and then takes
cases from a class that the model finds without fail.
"""

import numpy as np

from EntropyRadiomicsLib.stats.arrays import Floats, Integers, normalised

LEAST_PROBABILITY = 1e-3
"""Smaller probabilities count as this while cut-offs are sought, since a tree or kNN may give exactly zero."""
MOST_ROUNDS = 10


def youden_cutoffs(probabilities: Floats, labels: Integers) -> Floats:
    """Find cut-offs, which sum to one, that raise the sum of the classes' sensitivities.

    They start equal, which predicts the most probable class. Each in turn moves to its best place, if that gains more
    than its standard error: a smaller gain is as likely to be the luck of a few patients.
    """
    scores = np.log(np.maximum(probabilities, LEAST_PROBABILITY))
    weights, offsets = 1 / np.bincount(labels)[labels], np.zeros(scores.shape[1])
    for _ in range(MOST_ROUNDS):
        before = offsets.copy()
        for moved in range(len(offsets)):
            offsets[moved] += _best_move(scores - offsets, labels, weights, moved)
        if (offsets == before).all():
            break
    return normalised(np.exp(offsets))


def _best_move(scores: Floats, labels: Integers, weights: Floats, moved: int) -> float:
    """Find how far to raise the logarithm of one class's cut-off: to the nearest best place between two units."""
    rivals = np.where(np.arange(scores.shape[1]) == moved, -np.inf, scores)
    leads, place = np.unique((scores[:, moved] - rivals.max(axis=1)).round(9), return_inverse=True)
    if len(leads) < 2:
        return 0.0
    losses = weights * ((labels == moved) * 1.0 - (labels == rivals.argmax(axis=1)))  # when the rival takes the unit
    yielded = scores.argmax(axis=1) != moved
    moves = (leads[:-1] + leads[1:]) / 2
    gains = losses[yielded].sum() - np.bincount(place, losses).cumsum()[:-1]
    best = np.lexsort((np.abs(moves), -gains.round(12)))[0]
    changed = (place <= best) != yielded
    return float(moves[best]) if gains[best] > np.linalg.norm(losses[changed]) + 1e-9 else 0.0
