"""How predicted classes and probabilities compare with the true classes."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from EntropyRadiomicsLib.learning.outcomes.base import Performance, Units
from EntropyRadiomicsLib.stats import delong
from EntropyRadiomicsLib.stats.arrays import Flags, Floats, Integers
from EntropyRadiomicsLib.stats.intervals import REFITTING, Estimate, auc_estimate, rate_estimate

DECISION_THRESHOLDS = np.arange(1, 100) / 100


@dataclass(frozen=True)
class ClassPerformance(Performance):
    """The measures of a classification. `predictions` has `label`, `predicted` and `p_<class>`.

    Attributes:
        auc: With more than two classes, the macro one-vs-rest mean.
        per_class: `class`, `count`, and `sensitivity`, `specificity`, `precision` and `auc`, each with `_low`, `_high`.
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
    inflation = REFITTING if refitted else 1.0
    labels, patients, classes = units.target, units.patients, list(units.outcome.stratum_names)
    of_class = [labels == label for label in range(len(classes))]
    counts = [(int(group.sum()), int((~group).sum())) for group in of_class if group.any()]
    auc = delong.macro_auc(labels, probabilities)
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
        auc=auc_estimate(auc, counts[:1] if len(classes) == 2 else counts, patients, inflation),
        accuracy=rate_estimate(predicted == labels, [np.ones(len(labels), bool)], patients, inflation),
        balanced_accuracy=rate_estimate(predicted == labels, of_class, patients, inflation),
        brier=float(brier(probabilities, labels).mean()),
        per_class=_per_class(units, probabilities, predicted, inflation),
        confusion=pd.DataFrame(confusion, index=classes, columns=classes),
        roc=curves(_roc),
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


def _per_class(units: Units, probabilities: Floats, predicted: Integers, inflation: float) -> pd.DataFrame:
    lines = []
    for label, name in enumerate(units.outcome.stratum_names):
        true, called = units.target == label, predicted == label
        auc = delong.auc(true, probabilities[:, label])
        estimates = {
            "sensitivity": rate_estimate(called, [true], units.patients, inflation),
            "specificity": rate_estimate(~called, [~true], units.patients, inflation),
            "precision": rate_estimate(true, [called], units.patients, inflation),
            "auc": auc_estimate(auc, [(int(true.sum()), int((~true).sum()))], units.patients, inflation),
        }
        line = {"class": name, "count": int(true.sum())}
        for measure, (value, low, high) in estimates.items():
            line |= {measure: value, f"{measure}_low": low, f"{measure}_high": high}
        lines.append(line)
    return pd.DataFrame(lines)


def _roc(positive: Flags, scores: Floats) -> dict[str, np.ndarray]:
    false = true = scores[:0]
    if positive.any() and not positive.all():
        false, true = (np.r_[0, rates] for rates in roc_points(positive, scores)[1:])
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
