"""The steps that are learned in each fold, before selection and the estimator. Each is listed here, in order."""

from EntropyRadiomicsLib.learning.steps.base import Step
from EntropyRadiomicsLib.learning.steps.combat import ComBat
from EntropyRadiomicsLib.learning.steps.imputation import Imputation
from EntropyRadiomicsLib.learning.steps.scaling import NormalScores, Standardisation
from EntropyRadiomicsLib.learning.steps.screening import CorrelationScreen, ICCScreen, TailScreen, VarianceScreen

STEPS: list[type[Step]] = [
    Imputation,
    ComBat,
    ICCScreen,
    VarianceScreen,
    NormalScores,
    Standardisation,
    TailScreen,
    CorrelationScreen,
]
