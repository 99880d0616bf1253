"""From a blend's mean output to a calibrated value and its prediction interval."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from EntropyRadiomicsLib.learning.outcomes.inner_folds import trusted_slope
from EntropyRadiomicsLib.learning.outcomes.predictions import Decision, Prediction
from EntropyRadiomicsLib.learning.stored import stored
from EntropyRadiomicsLib.protocol.analysis import AnalysisSettings
from EntropyRadiomicsLib.stats.arrays import Floats

COVERAGE = 0.95
NARROWEST = 0.3
"""The least width of an interval, as a share of that for an average prediction."""


@stored("value-decision", "slope", "offset", "centre", "reach", "widening")
@dataclass(frozen=True)
class ValueDecision(Decision):
    """A prediction's details are the two ends of its interval.

    Attributes:
        reach: Half the interval's width, for a prediction at the `centre`.
        widening: The share by which it widens for each unit that the prediction is greater.
    """

    slope: float
    offset: float
    centre: float
    reach: float = 1.0
    widening: float = 0.0

    def split(self) -> tuple[float, float, Self]:
        return self.slope, self.offset, replace(self, slope=1.0, offset=0.0)

    def predict(self, raw: Floats) -> Prediction:
        values = self.slope * raw.reshape(len(raw), 1) + self.offset
        reach = self.reach * np.maximum(1 + self.widening * (values - self.centre), NARROWEST)
        return Prediction(values, np.hstack([values - reach, values + reach]))


def decide(target: Floats, raw: Floats, settings: AnalysisSettings) -> ValueDecision:
    """Fit the line and a conformal interval to units × 1 of outputs for unseen patients."""
    decision = ValueDecision(1.0, 0.0, float(target.mean()))
    if settings.calibrate:
        slope = trusted_slope(*_slope(raw[:, 0], target))
        decision = replace(decision, slope=slope, offset=float(target.mean() - slope * raw.mean()))
    values = decision.predict(raw).values[:, 0]
    errors = np.abs(target - values)
    growth, precision = _slope(values, errors)
    if growth**2 * precision > 4:  # the errors clearly grow or shrink with the prediction
        decision = replace(decision, widening=growth / float(errors.mean()))
    relative = np.sort(errors / (decision.predict(raw).details[:, 1] - values))
    return replace(decision, reach=float(relative[min(math.ceil(COVERAGE * (len(errors) + 1)), len(errors)) - 1]))


def _slope(x: Floats, y: Floats) -> tuple[float, float]:
    """Give the least-squares slope, and one over its variance."""
    x, y = x - x.mean(), y - y.mean()
    if not (spread := float(x @ x)) > 1e-20 * float(y @ y) > 0:
        return 0.0, 0.0
    slope = float(x @ y) / spread
    return slope, spread / max(float(np.square(y - slope * x).mean()), 1e-12 * float(y.var()))
