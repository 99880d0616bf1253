"""Newton's method for a concave likelihood with a ridge penalty."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from EntropyRadiomicsLib.stats.arrays import Floats

MOST_STEPS = 60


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
