"""How predicted classes and probabilities compare with the true classes."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from EntropyRadiomicsLib.learning.outcomes.base import Units
from EntropyRadiomicsLib.learning.outcomes.predictions import DECISION_THRESHOLDS, Performance
from EntropyRadiomicsLib.stats import delong
from EntropyRadiomicsLib.stats.arrays import Flags, Floats, Integers
from EntropyRadiomicsLib.stats.calibration import calibration_line
from EntropyRadiomicsLib.stats.intervals import (
    FIXED,
    REFITTED,
    REFITTED_IN_CLASS,
    Estimate,
    auc_estimate,
    design_effect,
    rate_estimate,
)

METHODS = (
    "Discrimination was measured by the area under the ROC curve (AUC), and the predicted classes by their "
    "sensitivity, specificity, precision, F1 score and accuracy. Calibration was assessed by the Brier score, a "
    "calibration plot, and the slope and intercept of a logistic regression on the predicted log odds (the intercept "
    "with the slope held at 1; both with Wald's intervals, whose variance was multiplied by "
    f"{REFITTED.at_chance:g} under cross-validation). Clinical usefulness was assessed by the net benefit."
)


@dataclass(frozen=True)
class ClassPerformance(Performance):
    """The measures of a classification. `predictions` has `label`, `predicted` and `p_<class>`.

    Attributes:
        auc: With more than two classes, the macro one-vs-rest mean. Every AUC and ROC curve is within the units'
            groups. Where no group has two classes, an AUC is NaN and its interval is 0 to 1.
        per_class: `class` and `count`; then, for it against the rest, `sensitivity`, `specificity`, `precision`, `auc`,
            `f1`, `accuracy`, `calibration_slope` and `calibration_intercept`, each with `_low` and `_high`.
        confusion: Counts, with true classes as the index and predicted ones as the columns.
        roc: One-vs-rest curves: `class`, `false_positive_rate`, `true_positive_rate`.
        calibration: `class`, `predicted`, `observed`, `count`.
        decision_curve: `class`, `threshold`, `net_benefit`, `treat_all`.
        positive: Of two classes, the one to be found.
    """

    auc: Estimate
    accuracy: Estimate
    balanced_accuracy: Estimate
    brier: float
    per_class: pd.DataFrame
    confusion: pd.DataFrame
    roc: pd.DataFrame
    calibration: pd.DataFrame
    decision_curve: pd.DataFrame
    positive: str | None = None

    @property
    def estimates(self) -> dict[str, Estimate]:
        return {"auc": self.auc, "accuracy": self.accuracy, "balanced_accuracy": self.balanced_accuracy}


def performance(
    design: str, units: Units, probabilities: Floats, predicted: Integers, *, refitted: bool
) -> ClassPerformance:
    """Take all measures of one prediction a unit. `refitted` says that they come from cross-validation."""
    inflation = REFITTED if refitted else FIXED
    labels, patients, classes = units.target, units.patients, list(units.outcome.stratum_names)
    of_class = [labels == label for label in range(len(classes))]
    confusion = np.zeros((len(classes), len(classes)), int)
    np.add.at(confusion, (labels, predicted), 1)
    columns = {"label": np.array(classes)[labels], **class_columns(classes, probabilities, predicted)}

    def curves(function: Callable[[Flags, Floats], dict[str, np.ndarray]]) -> pd.DataFrame:
        each = [
            pd.DataFrame({"class": name, **function(group, scores)})
            for name, group, scores in zip(classes, of_class, probabilities.T, strict=True)
        ]
        return pd.concat(each, ignore_index=True)

    return ClassPerformance(
        design=design,
        predictions=pd.DataFrame(units.identity() | columns),
        auc=_auc(units, units.score(probabilities), of_class[:1] if len(classes) == 2 else of_class, refitted),
        accuracy=rate_estimate(predicted == labels, [np.ones(len(labels), bool)], patients, inflation),
        balanced_accuracy=rate_estimate(predicted == labels, of_class, patients, inflation),
        brier=float(brier(probabilities, labels).mean()),
        per_class=_per_class(units, probabilities, predicted, refitted),
        confusion=pd.DataFrame(confusion, index=classes, columns=classes),
        roc=curves(partial(_roc, groups=units.groups)),
        calibration=curves(_calibration),
        decision_curve=curves(_net_benefit),
    )


def brier(probabilities: Floats, labels: Integers) -> Floats:
    """Each unit's squared error, summed over the classes and halved. With two classes, this is the usual score."""
    return np.square(probabilities - np.eye(probabilities.shape[-1])[labels]).sum(axis=-1) / 2


def fold_scores(labels: Integers, probabilities: Floats, positive: int = 1) -> dict[str, float]:
    """Measure one fold: the positive class where there are two, or else the mean over the classes."""
    predicted = probabilities.argmax(axis=1)
    classes = np.array([positive]) if probabilities.shape[1] == 2 else np.arange(probabilities.shape[1])
    true, called = labels == classes[:, None], predicted == classes[:, None]

    def mean(hits: Flags, totals: Integers) -> float:
        return float((hits.sum(axis=1)[totals > 0] / totals[totals > 0]).mean()) if totals.any() else math.nan

    return {
        "accuracy": float((predicted == labels).mean()),
        "precision": mean(true & called, called.sum(axis=1)),
        "recall": mean(true & called, true.sum(axis=1)),
        "specificity": mean(~true & ~called, (~true).sum(axis=1)),
        "f1": 2 * mean(true & called, true.sum(axis=1) + called.sum(axis=1)),
        "auc": delong.macro_auc(labels, probabilities).value,
    }


def roc_points(positive: Flags, scores: Floats) -> tuple[Floats, Floats, Floats]:
    """Each distinct score, falling, and the false and true positive rates of calling it and all above positive."""
    thresholds = np.unique(scores)[::-1]
    false, true = (
        1 - np.sort(group).searchsorted(thresholds) / len(group) for group in (scores[~positive], scores[positive])
    )
    return thresholds, false, true


def class_columns(classes: Sequence[str], probabilities: Floats, predicted: Integers) -> dict[str, np.ndarray]:
    """Lay predictions out as the columns `predicted` and `p_<class>`."""
    columns = {f"p_{name}": scores for name, scores in zip(classes, probabilities.T, strict=True)}
    return {"predicted": np.array(classes)[predicted], **columns}


def _auc(units: Units, auc: delong.Score, positives: list[Flags], refitted: bool) -> Estimate:
    if math.isnan(auc.value) and any(each.any() and not each.all() for each in positives):
        return Estimate(math.nan, 0.0, 1.0)
    return auc_estimate(auc, positives, units.groups, units.patients, REFITTED if refitted else FIXED)


def _per_class(units: Units, probabilities: Floats, predicted: Integers, refitted: bool) -> pd.DataFrame:
    lines, inflation = [], REFITTED_IN_CLASS if refitted else FIXED
    widening = design_effect(units.patients) * (REFITTED.at_chance if refitted else 1)
    overall, everyone = REFITTED if refitted else FIXED, [np.ones(len(predicted), bool)]
    for label, name in enumerate(units.outcome.stratum_names):
        true, called = units.target == label, predicted == label
        auc = delong.auc(true, probabilities[:, label], units.groups)
        slope, intercept = calibration_line(true, probabilities[:, label], widening)
        # F1 is 2J / (1 + J), where J is the share that is both of the units that are the class or are called it.
        both = rate_estimate(true & called, [true | called], units.patients, inflation)
        estimates = {
            "sensitivity": rate_estimate(called, [true], units.patients, inflation),
            "specificity": rate_estimate(~called, [~true], units.patients, inflation),
            "precision": rate_estimate(true, [called], units.patients, inflation),
            "auc": _auc(units, auc, [true], refitted),
            "f1": Estimate(*(2 * share / (1 + share) for share in both)),
            "accuracy": rate_estimate(true == called, everyone, units.patients, overall),
            "calibration_slope": slope,
            "calibration_intercept": intercept,
        }
        line = {"class": name, "count": int(true.sum())}
        for measure, (value, low, high) in estimates.items():
            line |= {measure: value, f"{measure}_low": low, f"{measure}_high": high}
        lines.append(line)
    return pd.DataFrame(lines)


def _roc(positive: Flags, scores: Floats, groups: Integers | None) -> dict[str, np.ndarray]:
    """With groups, their curves are averaged with the AUC's weights, so that the area is still the AUC."""
    pairs, curves = delong.pairs_of(positive, groups), []
    for group in pairs.groups:
        rows = slice(None) if groups is None else groups == group
        curves.append([np.r_[0, rates] for rates in roc_points(positive[rows], scores[rows])[1:]])
    false, true = curves[0] if curves else (scores[:0], scores[:0])
    if len(curves) > 1:
        false = np.unique(np.concatenate([curve[0] for curve in curves]).round(12)).repeat(2)
        either_side = false + np.resize([-1e-11, 1e-11], len(false))
        true = (pairs.weights @ [np.interp(either_side, *curve) for curve in curves]).round(9)
    return {"false_positive_rate": false, "true_positive_rate": true}


def _calibration(positive: Flags, scores: Floats) -> dict[str, np.ndarray]:
    """Up to ten bins of about equal count, and of ten units or more where there are enough."""
    edges = np.quantile(scores, np.linspace(0, 1, np.clip(len(scores) // 10, 2, 10) + 1)[1:-1])
    _, bins, counts = np.unique(edges.searchsorted(scores), return_inverse=True, return_counts=True)
    return {
        "predicted": np.bincount(bins, scores) / counts,
        "observed": np.bincount(bins, positive) / counts,
        "count": counts,
    }


def _net_benefit(positive: Flags, scores: Floats) -> dict[str, np.ndarray]:
    """Vickers and Elkin's decision curve: true positives, less false ones weighted by the threshold's odds."""
    gains = np.where(positive, 1, -(DECISION_THRESHOLDS / (1 - DECISION_THRESHOLDS))[:, None])
    treated = scores >= DECISION_THRESHOLDS[:, None]
    return {
        "threshold": DECISION_THRESHOLDS,
        "net_benefit": (gains * treated).mean(axis=1),
        "treat_all": gains.mean(axis=1),
    }
