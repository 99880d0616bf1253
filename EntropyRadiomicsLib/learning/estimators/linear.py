"""What logistic, Cox and ridge regression share: weighted sums of the predictors."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from EntropyRadiomicsLib.learning.estimators.base import FitInput, Fitted
from EntropyRadiomicsLib.learning.stored import stored
from EntropyRadiomicsLib.stats.arrays import Flags, Floats, Integers
from EntropyRadiomicsLib.stats.newton import MOST_FOR_NEWTON

COVARIATE_PENALTY = 1.0
"""About one patient's weight: a covariate that the user named must not drown among hundreds of features."""
MOST_AXES = 1_000
"""To find more would cost more than the steps that they save, so a larger table gets only `LEADING_AXES`."""
LEADING_AXES = 64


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


def penalties(given: FitInput, penalty: float, width: int | None = None) -> Floats:
    """Give each column's ridge penalty. The features' grows with their number, to bound their joint effect.

    Args:
        width: The number of `Components`, where those stand for the columns.
    """
    features = given.rows.values.shape[1] - given.covariates
    count = features if width is None else width - given.covariates
    return np.r_[np.full(count, penalty * features), np.full(given.covariates, COVARIATE_PENALTY)]


class Components(NamedTuple):
    """The rows on the principal axes of their features, and then their covariates.

    A ridge fit to these is the fit to the columns. They are uncorrelated, so that a solver needs a few small steps
    where correlated features need hundreds.

    Attributes:
        turn_back: From the coefficients of the components to those of the features.
    """

    values: Floats
    turn_back: Callable[[Floats], Floats]
    covariates: int = 0

    def of_columns(self, coefficients: Floats) -> Floats:
        """Turn the coefficients of `values` into those of the original columns."""
        own, covariates = np.split(coefficients, [len(coefficients) - self.covariates])
        return np.concatenate([self.turn_back(own), covariates])


def components(given: FitInput) -> Components:
    """Turn many features to their principal axes, once for all fits to these rows. A few stay as they are."""
    features, covariates = np.split(given.rows.values, [given.rows.values.shape[1] - given.covariates], axis=1)
    if features.shape[1] < MOST_FOR_NEWTON:
        return Components(given.rows.values, lambda coefficients: coefficients)
    if "components" not in given.shared:
        turned = _all_axes(features) if min(features.shape) <= MOST_AXES else _leading_axes(features)
        given.shared["components"] = Components(
            np.hstack([turned.values, covariates]), turned.turn_back, given.covariates
        )
    return given.shared["components"]


def _all_axes(features: Floats) -> Components:
    wide = len(features) < features.shape[1]
    squares, vectors = np.linalg.eigh(features @ features.T if wide else features.T @ features)
    real = squares > 1e-12 * squares[-1]
    lengths, vectors = np.sqrt(squares[real]), vectors[:, real]
    if not wide:
        return Components(features @ vectors, lambda coefficients: vectors @ coefficients)
    inverse = vectors / lengths
    return Components(vectors * lengths, lambda coefficients: features.T @ (inverse @ coefficients))


def _leading_axes(features: Floats) -> Components:
    """Give the scores on the first axes, and what those leave of each feature. Rough axes give the same fit."""
    from sklearn.utils.extmath import randomized_svd

    axes = randomized_svd(features, LEADING_AXES, n_iter=1, random_state=0)[2]
    scores = features @ axes.T

    def turn_back(coefficients: Floats) -> Floats:
        leading, rest = np.split(coefficients, [len(axes)])
        return rest + axes.T @ (leading - axes @ rest)

    return Components(np.hstack([scores, features - scores @ axes]), turn_back)
