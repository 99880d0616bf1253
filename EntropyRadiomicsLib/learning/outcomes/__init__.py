"""What a study predicts, and how predictions of it are judged. Each kind of outcome is listed here."""

from EntropyRadiomicsLib.learning.outcomes.base import Outcome, Target, Units
from EntropyRadiomicsLib.learning.outcomes.classification.outcome import Classification
from EntropyRadiomicsLib.learning.outcomes.predictions import Decision, Performance, Prediction
from EntropyRadiomicsLib.learning.outcomes.survival.outcome import Survival
from EntropyRadiomicsLib.learning.outcomes.value.outcome import Value

__all__ = ["Classification", "Decision", "Outcome", "Performance", "Prediction", "Survival", "Target", "Units", "Value"]
