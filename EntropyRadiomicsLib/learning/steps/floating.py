"""Sequential backward floating selection (Pudil, Novovičová and Kittler, 1994).

A subset is judged by the squared error of a ridge discriminant in folds of the training patients. One inverse matrix
then gives the error of every possible removal or return at once, where a wrapper would refit for each.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from EntropyRadiomicsLib.learning.data.rows import Rows
from EntropyRadiomicsLib.stats.arrays import Floats, Integers

FOLDS = 4
RIDGE = 0.1
"""The penalty, as a share of a standardised column's variance."""


class _Sums(NamedTuple):
    """Weighted products of columns with columns and with the response; the first axis runs over the folds."""

    train_xx: Floats
    train_xy: Floats
    test_xx: Floats
    test_xy: Floats


def floating_subsets(rows: Rows, smallest: int) -> dict[int, Integers]:
    """The best subset found of each size, from all of the centred columns down to `smallest`."""
    sums = fold_sums(rows)
    everything = kept = np.arange(rows.values.shape[1])
    best = {len(kept): (-np.inf, kept)}

    def improves(subset: Integers, error: float) -> bool:
        better = len(subset) not in best or error < best[len(subset)][0] - 1e-9
        if better:
            best[len(subset)] = error, subset
        return better

    while len(kept) > smallest:
        errors = errors_without(sums, kept)
        kept = np.delete(kept, errors.argmin())
        improves(kept, errors.min())
        while len(kept) < len(everything) - 2:
            dropped = np.setdiff1d(everything, kept)
            errors = errors_with(sums, kept, dropped)
            larger = np.union1d(kept, dropped[[errors.argmin()]])
            if not improves(larger, errors.min()):
                break
            kept = larger
    return {size: subset for size, (_, subset) in best.items()}


def fold_numbers(rows: Rows) -> Integers:
    """Each row's fold: patients are dealt out stratum by stratum."""
    _, first, patient = np.unique(rows.patients, return_index=True, return_inverse=True)
    return rows.strata[first].argsort(kind="stable").argsort()[patient] % FOLDS


def fold_sums(rows: Rows) -> _Sums:
    shares = rows.weights / rows.weights.sum()
    response = rows.response - shares @ rows.response
    folds = fold_numbers(rows)
    weighted = [(rows.values[folds == fold].T * shares[folds == fold], folds == fold) for fold in range(FOLDS)]
    xx = np.stack([columns @ rows.values[chosen] for columns, chosen in weighted])
    xy = np.stack([columns @ response[chosen] for columns, chosen in weighted])
    return _Sums(xx.sum(axis=0) - xx + RIDGE * np.eye(xx.shape[1]), xy.sum(axis=0) - xy, xx, xy)


def errors_without(sums: _Sums, kept: Integers) -> Floats:
    """The error, less a constant, after removing each of the kept columns."""
    inverse = np.linalg.inv(sums.train_xx[:, kept][:, :, kept])
    coefficients = inverse @ sums.train_xy[:, kept]
    steps = -coefficients / np.diagonal(inverse, axis1=1, axis2=2)[:, :, None]
    return _errors(sums, kept, coefficients, inverse, steps)


def errors_with(sums: _Sums, kept: Integers, dropped: Integers) -> Floats:
    """The error, less the same constant, after returning each of the dropped columns."""
    train_xx = sums.train_xx[:, kept]
    cross = train_xx[:, :, dropped]
    solved = np.linalg.solve(train_xx[:, :, kept], np.concatenate([cross, sums.train_xy[:, kept]], axis=2))
    projections, coefficients = solved[:, :, : len(dropped)], solved[:, :, len(dropped) :]
    residual_variance = sums.train_xx[:, dropped, dropped] - (cross * projections).sum(axis=1)
    steps = (sums.train_xy[:, dropped] - cross.mT @ coefficients) / residual_variance[:, :, None]
    directions = np.concatenate([-projections, np.tile(np.eye(len(dropped)), (FOLDS, 1, 1))], axis=1)
    coefficients = np.pad(coefficients, ((0, 0), (0, len(dropped)), (0, 0)))
    return _errors(sums, np.r_[kept, dropped], coefficients, directions, steps)


def _errors(sums: _Sums, columns: Integers, coefficients: Floats, directions: Floats, steps: Floats) -> Floats:
    """The test error after the coefficients move, in turn, along each direction by its step."""
    xx, xy = sums.test_xx[:, columns][:, :, columns], sums.test_xy[:, columns]
    slope = xx @ coefficients - xy
    curvature = (directions * (xx @ directions)).sum(axis=1)
    change = 2 * (steps * (directions.mT @ slope)).sum(axis=2) + curvature * np.square(steps).sum(axis=2)
    return (coefficients * (slope - xy)).sum() + change.sum(axis=0)
