"""Maximising a concave likelihood with a ridge penalty: by Newton's method, or for many coefficients by L-BFGS."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from EntropyRadiomicsLib.stats.arrays import Floats

MOST_STEPS = 100
NEAR = 1e-2
"""How far from its best value a coefficient may be, where the likelihood is too flat to tell."""
MOST_FOR_NEWTON = 48
"""With more coefficients, the Hessian costs more than the steps that it saves."""
MOST_FOR_A_HESSIAN = 2_000
"""With more, each of Newton's steps would take seconds."""


class Derivatives(NamedTuple):
    """A log likelihood, its gradient, and minus its Hessian."""

    likelihood: float
    gradient: Floats
    information: Floats


def maximise(derivatives: Callable[[Floats], Derivatives], penalties: Floats, start: Floats | None = None) -> Floats:
    """Find the coefficients with the greatest likelihood, less half of each one's square times its positive penalty."""
    step = np.zeros(len(penalties))
    best = coefficients = step if start is None else start
    highest = -np.inf
    for _ in range(MOST_STEPS):
        likelihood, gradient, information = derivatives(coefficients)
        likelihood -= float(penalties @ np.square(coefficients)) / 2
        if not likelihood >= highest - 1e-9:
            step = step / 2
        else:
            best, highest, gradient = coefficients, likelihood, gradient - penalties * coefficients
            step = np.linalg.solve(information + np.diag(penalties), gradient)
            if step @ gradient < 1e-8 and np.abs(step).max(initial=0) < NEAR:
                return best + step
        coefficients = best + step
    return best


def maximise_any_size(
    slope: Callable[[Floats], tuple[float, Floats]],
    derivatives: Callable[[Floats], Derivatives],
    penalties: Floats,
    curvatures: Floats,
) -> Floats:
    """Find the same, for many coefficients from the likelihood and gradient that `slope` gives, if those are enough.

    Under a weak penalty, the likelihood is so flat that L-BFGS stops far off. Newton's method then goes on.

    Args:
        curvatures: Roughly the information's diagonal.
    """
    if len(penalties) <= MOST_FOR_NEWTON:
        return maximise(derivatives, penalties)
    from scipy.optimize import minimize

    scale = 1 / np.sqrt(penalties + curvatures)  # so that all coefficients converge together

    def loss(scaled: Floats) -> tuple[float, Floats]:
        coefficients = scale * scaled
        likelihood, gradient = slope(coefficients)
        pull = penalties * coefficients
        return float(pull @ coefficients) / 2 - likelihood, scale * (pull - gradient)

    options = {"ftol": 0, "gtol": 1e-7, "maxiter": 1_000}
    found = minimize(loss, np.zeros(len(scale)), jac=True, method="L-BFGS-B", options=options)
    farthest = np.abs(found.jac / scale).max() / np.median(penalties)  # were the penalty the only curvature
    if farthest < NEAR or len(penalties) > MOST_FOR_A_HESSIAN:
        return scale * found.x
    return maximise(derivatives, penalties, scale * found.x)
