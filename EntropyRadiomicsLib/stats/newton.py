"""Maximising a concave likelihood with a ridge penalty: by Newton's method, or for many coefficients by L-BFGS."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from EntropyRadiomicsLib.stats.arrays import Floats

MOST_STEPS = 60
MOST_FOR_NEWTON = 48
"""With more coefficients, the Hessian costs more than the steps that it saves."""


class Derivatives(NamedTuple):
    """A log likelihood, its gradient, and minus its Hessian."""

    likelihood: float
    gradient: Floats
    information: Floats


def maximise(derivatives: Callable[[Floats], Derivatives], penalties: Floats) -> Floats:
    """Find the coefficients with the greatest likelihood, less half of each one's square times its positive penalty."""
    best = coefficients = step = np.zeros(len(penalties))
    highest = -np.inf
    for _ in range(MOST_STEPS):
        likelihood, gradient, information = derivatives(coefficients)
        likelihood -= float(penalties @ np.square(coefficients)) / 2
        if not likelihood >= highest - 1e-9:
            step = step / 2
        else:
            best, highest, gradient = coefficients, likelihood, gradient - penalties * coefficients
            step = np.linalg.solve(information + np.diag(penalties), gradient)
            if step @ gradient < 1e-8:
                return best + step
        coefficients = best + step
    return best


def maximise_without_hessian(
    slope: Callable[[Floats], tuple[float, Floats]], penalties: Floats, curvatures: Floats
) -> Floats:
    """Find the same from the likelihood and its gradient. `curvatures` are roughly the information's diagonal."""
    from scipy.optimize import minimize

    scale = 1 / np.sqrt(penalties + curvatures)  # so that all coefficients converge together

    def loss(scaled: Floats) -> tuple[float, Floats]:
        coefficients = scale * scaled
        likelihood, gradient = slope(coefficients)
        pull = penalties * coefficients
        return float(pull @ coefficients) / 2 - likelihood, scale * (pull - gradient)

    options = {"ftol": 0, "gtol": 1e-7, "maxiter": 1_000}
    return scale * minimize(loss, np.zeros(len(scale)), jac=True, method="L-BFGS-B", options=options).x
