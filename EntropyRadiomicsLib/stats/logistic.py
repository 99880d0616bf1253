"""Multinomial logistic regression with a ridge penalty, as scikit-learn defines it."""

from functools import partial

import numpy as np

from EntropyRadiomicsLib.stats.arrays import Floats
from EntropyRadiomicsLib.stats.newton import Derivatives, maximise_any_size

INTERCEPT_PENALTY = 1e-10


def fit_logistic(values: Floats, classes: Floats, weights: Floats, penalty: float) -> tuple[Floats, Floats]:
    """Give columns × classes of coefficients, and the intercepts, for rows × classes of indicators.

    They maximise the weighted likelihood, less half of each coefficient's square times the penalty.
    """
    columns, contrasts = np.vstack([values.T, np.ones(len(values))]), _contrasts(classes.shape[1])
    count, given = contrasts.shape[1], (columns, np.ascontiguousarray(classes.T), weights, contrasts)
    penalties = np.full((count, len(columns)), float(penalty))
    penalties[:, -1] = INTERCEPT_PENALTY * min(penalty, 1)
    slope, derivatives = lambda each: _slope(*given, each)[:2], partial(_derivatives, *given)
    found = maximise_any_size(slope, derivatives, penalties.ravel(), np.tile(np.square(columns) @ weights / 8, count))
    coefficients = (contrasts @ found.reshape(count, -1)).T
    return coefficients[:-1], coefficients[-1]


def _contrasts(classes: int) -> Floats:
    """Give classes × free scores. Two classes have the second's log odds; more have Helmert's contrasts."""
    if classes == 2:
        return np.array([[0.0], [1.0]])
    earlier = np.arange(1, classes)
    contrasts = np.triu(np.ones((classes, classes - 1))) - np.eye(classes, classes - 1, -1) * earlier
    return contrasts / np.sqrt(earlier * (earlier + 1))


def _slope(
    columns: Floats, classes: Floats, weights: Floats, contrasts: Floats, coefficients: Floats
) -> tuple[float, Floats, Floats]:
    """Give the log likelihood, its gradient and the probabilities. The last axis of the arrays is the rows."""
    scores = contrasts @ (coefficients.reshape(-1, len(columns)) @ columns)
    scores -= scores.max(axis=0)
    shares = np.exp(scores)
    totals = shares.sum(axis=0)
    shares /= totals
    likelihood = weights @ ((classes * scores).sum(axis=0) - np.log(totals))
    return float(likelihood), (contrasts.T @ (classes - shares) * weights @ columns.T).ravel(), shares


def _derivatives(
    columns: Floats, classes: Floats, weights: Floats, contrasts: Floats, coefficients: Floats
) -> Derivatives:
    likelihood, gradient, shares = _slope(columns, classes, weights, contrasts, coefficients)
    centred = contrasts[:, :, None] - contrasts.T @ shares
    covariances = np.einsum("kir,kjr,kr->ijr", centred, centred, shares * weights)
    blocks = (covariances[:, :, None] * columns) @ columns.T
    return Derivatives(likelihood, gradient, blocks.swapaxes(1, 2).reshape(len(gradient), -1))
