"""From a blend's mean log hazard to a calibrated risk, a survival curve and a risk group."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from EntropyRadiomicsLib.learning.outcomes.inner_folds import trusted_slope
from EntropyRadiomicsLib.learning.outcomes.predictions import Decision, Prediction
from EntropyRadiomicsLib.learning.stored import stored
from EntropyRadiomicsLib.protocol.analysis import AnalysisSettings
from EntropyRadiomicsLib.stats.arrays import Flags, Floats
from EntropyRadiomicsLib.stats.cox import RiskSets, derivatives, fit_cox


@stored("survival-decision", "slope", "offset", "hazards", "cutoffs")
@dataclass(frozen=True)
class SurvivalDecision(Decision):
    """A prediction's value is the risk. Its details are survival at each time, then the risk less each cut-off.

    Attributes:
        hazards: The cumulative hazard of a risk of zero, at each of the outcome's times.
        cutoffs: The risks that divide the risk groups, rising.
    """

    slope: float
    offset: float
    hazards: Floats
    cutoffs: Floats

    def split(self) -> tuple[float, float, Self]:
        return self.slope, self.offset, replace(self, slope=1.0, offset=0.0)

    def predict(self, raw: Floats) -> Prediction:
        risks = self.slope * raw.reshape(len(raw), 1) + self.offset
        survival = np.exp(-self.hazards * np.exp(risks.clip(max=300)))
        return Prediction(risks, np.hstack([survival, risks - self.cutoffs]))


def decide(times: Floats, events: Flags, raw: Floats, moments: Floats, settings: AnalysisSettings) -> SurvivalDecision:
    """Fit the slope, the baseline hazard and the cut-offs to units × 1 of log hazards for unseen patients."""
    centred, risk_sets, slope = raw - raw.mean(), RiskSets(times, events), 1.0
    if settings.calibrate:
        fitted = fit_cox(centred, [risk_sets], np.full(1, 1e-3))
        slope = trusted_slope(fitted.item(), derivatives(centred, [risk_sets], fitted).information.item())
    risks = slope * centred[:, 0]
    cutoffs = np.quantile(risks, np.arange(1, settings.risk_groups) / settings.risk_groups)
    return SurvivalDecision(slope, -slope * float(raw.mean()), risk_sets.baseline_hazard(risks, moments), cutoffs)
