"""How far to trust the inner folds of survival and of a value: in weighing configurations, and in their slope."""

import numpy as np

from EntropyRadiomicsLib.stats.arrays import Floats, softmax

TEMPER = 0.2
"""The power on a configuration's likelihood that gives its weight. The full likelihood would follow the folds' luck."""
LEAST_SLOPE = 0.05
"""A model that seems to run backwards is noise. Turning it round would fit the inner folds' luck."""


def likelihood_weights(response: Floats, raw: Floats) -> Floats:
    """Weigh configurations × units × 1 of outputs by how well a rising line through each fits the response."""
    outputs, response = raw[..., 0] - raw[..., 0].mean(axis=1, keepdims=True), response - response.mean()
    norms = np.linalg.norm(outputs, axis=1) * np.linalg.norm(response)
    correlations = (outputs @ response / np.where(norms > 0, norms, 1)).clip(0, 1 - 1e-12)
    return softmax(-TEMPER * len(response) / 2 * np.log1p(-np.square(correlations)))


def trusted_slope(slope: float, precision: float) -> float:
    """Draw a fitted slope towards one, as far as it is uncertain. `precision` is one over its variance."""
    return max((slope * precision + 1) / (precision + 1), LEAST_SLOPE)
