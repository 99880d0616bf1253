"""Sequential backward floating selection (Pudil, Novovičová and Kittler, 1994).

A subset is judged by the squared error of a ridge discriminant in folds of the training patients. One table then
gives the error of every possible removal or return at once, where a wrapper would refit for each.
"""

from __future__ import annotations

import numpy as np
from scipy.linalg.blas import dger

from EntropyRadiomicsLib.learning.data.rows import Rows
from EntropyRadiomicsLib.stats.arrays import Floats, Integers

FOLDS = 4
RIDGE = 0.1
"""The penalty, as a share of a standardised column's variance."""


def floating_subsets(rows: Rows, smallest: int) -> dict[int, Integers]:
    """The best subset found of each size, from all of the centred columns down to `smallest`."""
    fits, count = Discriminants(rows), rows.values.shape[1]
    best = {count: (-np.inf, np.arange(count))}

    def improves(column: np.intp) -> bool:
        subset = np.flatnonzero(fits.kept ^ (np.arange(count) == column))
        better = len(subset) not in best or fits.errors[column] < best[len(subset)][0] - 1e-9
        if better:
            best[len(subset)] = fits.errors[column], subset
        return better

    while fits.kept.sum() > smallest:
        leaving = np.where(fits.kept, fits.errors, np.inf).argmin()
        improves(leaving)
        fits.switch(leaving)
        while fits.kept.sum() < count - 2 and improves(back := np.where(fits.kept, np.inf, fits.errors).argmin()):
            fits.switch(back)
    return {size: subset for size, (_, subset) in best.items()}


def fold_numbers(rows: Rows) -> Integers:
    """Each row's fold: patients are dealt out stratum by stratum."""
    _, first, patient = np.unique(rows.patients, return_index=True, return_inverse=True)
    return rows.strata[first].argsort(kind="stable").argsort()[patient] % FOLDS


class Discriminants:
    """Each fold's ridge discriminant on the `kept` columns, at first all of them.

    A fold's table holds the training rows' products of the columns with the columns and the response, swept on the
    kept columns (Goodnight, 1979). Under them lie the test rows, which the same sweeps turn into their residuals.

    Attributes:
        errors: For each column, the test error if it alone were removed or returned.
    """

    def __init__(self, rows: Rows) -> None:
        shares, folds, count = rows.weights / rows.weights.sum(), fold_numbers(rows), rows.values.shape[1]
        both = np.hstack([rows.values, rows.response - shares @ rows.response]) * np.sqrt(shares)[:, None]
        # A triangular factor has the products of its rows, and is no taller than it is wide.
        tests = [np.linalg.qr(both[folds == fold], mode="r") for fold in range(FOLDS)]
        self._tables = np.zeros((FOLDS, count + max(map(len, tests)), both.shape[1]))
        products = both[:, :count].T @ both + RIDGE * np.eye(count, both.shape[1])
        for table, test in zip(self._tables, tests, strict=True):
            table[:count], table[count : count + len(test)] = products - test[:, :count].T @ test, test
        self.kept = np.zeros(count, bool)
        for column in range(count):
            self._sweep(column)
        self.errors = self._errors()

    def switch(self, column: int | np.intp) -> None:
        """Remove a column that is kept, or return one that is not."""
        self._sweep(column)
        self.errors = self._errors()

    def _sweep(self, column: int | np.intp) -> None:
        for table in self._tables:
            pivot, down = table[column, column], table[:, column].copy()
            across = table[column] / pivot
            dger(-1.0, across, down, a=table.T, overwrite_a=True)
            table[column], table[:, column] = across, -down / pivot
            table[column, column] = 1 / pivot
        self.kept[column] ^= True

    def _errors(self) -> Floats:
        count = len(self.kept)
        columns, residuals = self._tables[:, count:, :count], self._tables[:, count:, count:]
        steps = self._tables[:, :count, count:] / np.diagonal(self._tables, axis1=1, axis2=2)[:, :count, None]
        squares = np.einsum("frc,frc->fc", columns, columns)[:, :, None]
        return np.square(residuals).sum() + (steps * (squares * steps - 2 * (columns.mT @ residuals))).sum(axis=(0, 2))
