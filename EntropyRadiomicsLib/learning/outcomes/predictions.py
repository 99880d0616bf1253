"""An outcome's predictions: what they are, what decides them, and how they performed."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from EntropyRadiomicsLib.stats.arrays import Floats
from EntropyRadiomicsLib.stats.intervals import Estimate

DECISION_THRESHOLDS = np.arange(1, 100) / 100


class Prediction(NamedTuple):
    """Units × outputs of calibrated `values`, and units × any number of `details`. Repeats average both."""

    values: Floats
    details: Floats

    def rounded(self) -> Prediction:
        """Round, so that predictions which are equal but for round-off tie."""
        return Prediction(self.values.round(12), self.details.round(12))


class Decision(ABC):
    """What the inner folds teach about a model's raw outputs: their calibration, and any cut-offs."""

    @abstractmethod
    def predict(self, raw: Floats) -> Prediction:
        """Calibrate units × outputs."""

    def split(self) -> tuple[float, float | Floats, Self]:
        """Give the slope and offset that calibrate a linear model's sums, and the decision that is left after them."""
        return 1.0, 0.0, self

    def cutoffs_of(self, outputs: Sequence[str]) -> dict[str, float]:
        """Give the named outputs' cut-offs, if they can overrule the calibrated values."""
        return {}

    def rule(self, outputs: Sequence[str]) -> str:
        """Say how those cut-offs decide a prediction, or return ""."""
        return ""


@dataclass(frozen=True)
class Performance(ABC):
    """How predictions for unseen patients compare with their labels. Each outcome adds its own measures.

    Attributes:
        design: How the patients were kept unseen, as a phrase: "nested 5-fold cross-validation".
        predictions: One row a unit: `patient`, `lesion` where labels are per lesion, and the outcome's columns.
    """

    design: str
    predictions: pd.DataFrame

    @property
    @abstractmethod
    def estimates(self) -> dict[str, Estimate]:
        """The main measures by name, the outcome's score first."""

    @property
    def score(self) -> Estimate:
        """The outcome's score, such as the AUC."""
        return next(iter(self.estimates.values()))

    def summary(self) -> dict[str, Any]:
        """Give the design, the number of patients and the estimates, as a model and results.json record them."""
        estimates = {name: estimate._asdict() for name, estimate in self.estimates.items()}
        return {"design": self.design, "patients": int(self.predictions["patient"].nunique()), **estimates}
