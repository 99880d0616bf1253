"""What logistic, Cox and ridge regression share: weighted sums of the predictors."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from EntropyRadiomicsLib.learning.estimators.base import FitInput, Fitted
from EntropyRadiomicsLib.learning.stored import stored
from EntropyRadiomicsLib.stats.arrays import Flags, Floats, Integers
from EntropyRadiomicsLib.stats.newton import MOST_FOR_NEWTON

COVARIATE_PENALTY = 1.0
"""About one patient's weight: a covariate that the user named must not drown among hundreds of features."""


@stored("linear", "coefficients", "intercepts")
@dataclass(frozen=True)
class FittedLinear(Fitted):
    """Columns × outputs of `coefficients`, and an intercept for each output."""

    coefficients: Floats
    intercepts: Floats

    swaps_quickly = True

    def predict(self, values: Floats) -> Floats:
        return self.outputs(values @ self.coefficients + self.intercepts)

    def walk(self, rows: Floats, reference: Floats, taken: Flags) -> Floats:
        shifts = np.stack([(rows - reference) @ (taken * each).T for each in self.coefficients.T], axis=-1)
        return self.outputs(reference @ self.coefficients + self.intercepts + shifts)

    def predict_swapped(self, values: Floats, others: Floats, groups: Sequence[Integers]) -> Floats:
        changes = others - values
        shifts = np.stack([changes[:, columns] @ self.coefficients[columns] for columns in groups])
        return self.outputs(values @ self.coefficients + self.intercepts + shifts)

    def outputs(self, sums: Floats) -> Floats:
        """Turn the weighted sums into raw outputs."""
        return sums


def penalties(given: FitInput, penalty: float) -> Floats:
    """Give each column's ridge penalty. The features' grows with their number, to bound their joint effect."""
    features = given.rows.values.shape[1] - given.covariates
    return np.r_[np.full(features, penalty * features), np.full(given.covariates, COVARIATE_PENALTY)]


class Components(NamedTuple):
    """The rows on the principal axes of their features, and then their covariates.

    A ridge fit to these is the fit to the columns. They are no more than the rows, and uncorrelated, so that a solver
    needs a few small steps where correlated features need hundreds.

    Attributes:
        factors: Matrices whose product is features × components. It would cost more to form than all its uses do.
    """

    values: Floats
    factors: tuple[Floats, ...]

    def of_columns(self, coefficients: Floats) -> Floats:
        """Turn the coefficients of `values` into those of the original columns."""
        count = self.factors[-1].shape[1]
        return np.concatenate([np.linalg.multi_dot([*self.factors, coefficients[:count]]), coefficients[count:]])


def components(given: FitInput) -> Components:
    """Turn many features to their principal axes, once for all fits to these rows. A few stay as they are."""
    features, covariates = np.split(given.rows.values, [given.rows.values.shape[1] - given.covariates], axis=1)
    if features.shape[1] < MOST_FOR_NEWTON:
        return Components(given.rows.values, (np.eye(features.shape[1]),))
    if "components" not in given.shared:
        wide = len(features) < features.shape[1]
        squares, vectors = np.linalg.eigh(features @ features.T if wide else features.T @ features)
        real = squares > 1e-12 * squares[-1]
        lengths, vectors = np.sqrt(squares[real]), vectors[:, real]
        scores = vectors * lengths if wide else features @ vectors
        factors = (features.T, vectors / lengths) if wide else (vectors,)
        given.shared["components"] = Components(np.hstack([scores, covariates]), factors)
    return given.shared["components"]
