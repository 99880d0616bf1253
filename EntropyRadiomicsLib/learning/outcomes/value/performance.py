"""How predicted values compare with the measured ones."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from EntropyRadiomicsLib.learning.outcomes.base import Units
from EntropyRadiomicsLib.learning.outcomes.predictions import Performance, Prediction
from EntropyRadiomicsLib.stats import delong
from EntropyRadiomicsLib.stats.arrays import ROUND_OFF, Floats, Integers, group_means
from EntropyRadiomicsLib.stats.effects import linear_effects
from EntropyRadiomicsLib.stats.intervals import (
    FIXED,
    REFITTED,
    UNDEFINED,
    Estimate,
    design_effect,
    mean_estimate,
    rate_estimate,
    reach_of,
)


@dataclass(frozen=True)
class ValuePerformance(Performance):
    """The measures of a value. `predictions` has `label`, `predicted`, `predicted_low` and `predicted_high`.

    Attributes:
        r2: One less the squared error over the variance, less the differences between the units' groups.
        mae_of_guessing: The mean absolute error of giving everyone the mean.
        calibration_slope: Of the measured on the predicted value; 1 is right.
        mean_error: The measured less the predicted value: calibration in the large.
        coverage: The share of the 95% prediction intervals that hold the measured value.
    """

    r2: Estimate
    mae: Estimate
    rmse: Estimate
    mae_of_guessing: float
    calibration_slope: Estimate
    mean_error: Estimate
    coverage: Estimate

    @property
    def estimates(self) -> dict[str, Estimate]:
        return {"r2": self.r2, "mae": self.mae, "rmse": self.rmse}


def r_squared(target: Floats, values: Floats, groups: Integers | None = None) -> delong.Score:
    """Give the share of the variance that is explained.

    With groups, the differences between their means are taken out first. An error that all of them share still counts.
    """
    errors, deviations = target - values, target - target.mean()
    bias = float(errors.mean())
    errors = errors - bias
    if groups is not None:
        both, places = np.c_[errors, deviations], np.unique(groups, return_inverse=True)[1]
        errors, deviations = (both - group_means(both, places)[places]).T
    if not (total := float(deviations @ deviations)) > ROUND_OFF**2 * float(target @ target):
        return delong.Score(math.nan, np.zeros(len(target)))
    squares = np.square(errors) + bias * (2 * (target - values) - bias)
    left = float(squares.sum()) / total
    return delong.Score(round(1 - left, 12), (left * np.square(deviations) - squares) / total)


def performance(design: str, units: Units, prediction: Prediction, *, refitted: bool) -> ValuePerformance:
    """Take all measures of one prediction a unit. `refitted` says that they come from cross-validation."""
    target, patients, values = units.target, units.patients, prediction.values[:, 0]
    errors, (low, high) = target - values, prediction.details.T
    widening = REFITTED.at_chance if refitted else 1.0
    # An error is mostly the patient's own noise, which refitting does not touch.
    spread = REFITTED.at_perfect if refitted else 1.0
    clustering, everyone = design_effect(patients), [np.ones(len(target), bool)]
    return ValuePerformance(
        design=design,
        predictions=pd.DataFrame(units.identity() | {"label": target} | value_columns(prediction)),
        r2=_r2_estimate(units, prediction, widening),
        mae=mean_estimate(np.abs(errors), patients, spread),
        rmse=Estimate(*map(math.sqrt, mean_estimate(np.square(errors), patients, spread))),
        mae_of_guessing=float(np.abs(target - target.mean()).mean()),
        calibration_slope=linear_effects(values[:, None], target, units.groups, widening * clustering)[0],
        mean_error=_mean_error(errors, patients),
        coverage=rate_estimate((low <= target) & (target <= high), everyone, patients, FIXED),
    )


def value_columns(prediction: Prediction) -> dict[str, Floats]:
    low, high = prediction.details.T
    return {"predicted": prediction.values[:, 0], "predicted_low": low, "predicted_high": high}


def _r2_estimate(units: Units, prediction: Prediction, widening: float) -> Estimate:
    """Find the limits for the logarithm of the unexplained share."""
    value, influence = units.score(prediction.values)
    if math.isnan(value):
        return Estimate(math.nan, -math.inf, 1.0) if units.groups is not None and np.ptp(units.target) else UNDEFINED
    left = max(1 - value, 1e-12)
    reach = min(reach_of(influence / left, units.patients, widening), 50)
    return Estimate(value, 1 - left * math.exp(reach), max(value, 1 - left * math.exp(-reach)))


def _mean_error(errors: Floats, patients: Integers) -> Estimate:
    mean = float(errors.mean())
    reach = reach_of((errors - mean) / len(errors), patients, 1.0)
    return Estimate(mean, mean - reach, mean + reach)
