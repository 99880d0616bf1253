"""What a study found, as plain tables. The report, the study folder and Slicer all draw on these."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

OTHER_PREDICTORS = "other predictors"


class Estimate(NamedTuple):
    """A value and its 95% interval over patients."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class StudyData:
    """The labelled rows of a feature table. Every member has the same row index as that table.

    Attributes:
        label_column: The name of the column that `labels` came from.
        features: The radiomic predictors as floats, NaN where undefined.
        covariates: The clinical predictors, numeric or text. It may have no columns.
        size: The columns that state a region's size. It may have no columns.
        units: What gets one prediction: the patient, or the patient's lesion where a patient has several labels.
        exclusions: One line for each thing that was left out: `what`, `count`, `reason`.
        diagnostics: The table's columns of size, spacing and modality, which a model compares new cases with.
    """

    label_column: str
    classes: tuple[str, ...]
    patients: pd.Series
    labels: pd.Series
    units: pd.Series
    features: pd.DataFrame
    covariates: pd.DataFrame
    size: pd.DataFrame
    site: pd.Series | None
    exclusions: pd.DataFrame
    diagnostics: pd.DataFrame = field(default_factory=pd.DataFrame)


@dataclass(frozen=True)
class Performance:
    """How predictions for unseen patients compare with their labels.

    Attributes:
        design: How the patients were kept unseen, as a phrase: "nested 5-fold cross-validation".
        predictions: `patient`, `label`, `predicted`, `p_<class>`; one row a unit. Where labels are per lesion, also
            `lesion`.
        auc: With more than two classes, the macro one-vs-rest mean.
        per_class: `class`, `count`, and `sensitivity`, `specificity`, `precision` and `auc`, each with `_low`, `_high`.
        confusion: Counts, with true classes as the index and predicted ones as the columns.
        roc: One-vs-rest curves: `class`, `false_positive_rate`, `true_positive_rate`.
        calibration: `class`, `predicted`, `observed`, `count`.
        decision_curve: `class`, `threshold`, `net_benefit`, `treat_all`.
    """

    design: str
    predictions: pd.DataFrame
    auc: Estimate
    accuracy: Estimate
    balanced_accuracy: Estimate
    brier: float
    per_class: pd.DataFrame
    confusion: pd.DataFrame
    roc: pd.DataFrame
    calibration: pd.DataFrame
    decision_curve: pd.DataFrame


@dataclass(frozen=True)
class Explanation:
    """SHAP values of the final model's probabilities, for a sample of rows.

    Attributes:
        inputs: The explained rows, with the model's predictors as columns. Of a model with many, those of least
            effect are explained together, in a last column `OTHER_PREDICTORS` that holds NaN.
        labels: Those rows' true classes.
        values: Rows × predictors × classes.
        baseline: Each class's probability before any contribution.
    """

    inputs: pd.DataFrame
    labels: pd.Series
    values: NDArray[np.float64]
    baseline: NDArray[np.float64]


@dataclass(frozen=True)
class StudyResult:
    """A finished analysis. A table that does not apply is empty.

    Attributes:
        headline: The nested estimate of choosing and fitting a model.
        tests: The final model on patients kept apart from the start, under "held-out" and "external".
        final_model: The configuration that was fitted on all training patients, in words.
        grid: Exploratory; one row a configuration: `image_type`, `feature_set`, `selector`, `classifier`,
            `parameters`, `chosen` (the outer folds whose model had it), `weight` (its mean weight there), and
            `accuracy`, `precision`, `recall`,
            `specificity`, `f1` and `auc`, each as `_mean` and `_sd` over folds.
        importance: `image_type`, `feature_set`, `feature`, `importance` (a random forest's Gini importance), and
            `final` (true for the final model's predictors).
        stability: `feature`, and `share`: the share of outer folds whose model selected it.
        alternatives: Models of one kind of predictor, on the headline's folds, under "size", "covariates",
            "classic", "entropy", "both" and so on.
        comparisons: Paired differences in AUC: `first`, `second` (keys of `alternatives`, or "headline"),
            `difference`, `low`, `high`, `p` (DeLong's test, allowing for refitting) and `p_uncorrected`.
        subset_sizes: Where the folds choose among sizes of a selection: `size`, and `score`, the best out-of-fold AUC.
        permutation: The headline AUC under each shuffle of the labels, and `permutation_p` its p-value.
        methods: Sentences that say what ran, in order.
    """

    data: StudyData
    headline: Performance
    final_model: str
    tests: dict[str, Performance] = field(default_factory=dict)
    grid: pd.DataFrame = field(default_factory=pd.DataFrame)
    importance: pd.DataFrame = field(default_factory=pd.DataFrame)
    stability: pd.DataFrame = field(default_factory=pd.DataFrame)
    alternatives: dict[str, Performance] = field(default_factory=dict)
    comparisons: pd.DataFrame = field(default_factory=pd.DataFrame)
    subset_sizes: pd.DataFrame = field(default_factory=pd.DataFrame)
    permutation: tuple[float, ...] = ()
    permutation_p: float | None = None
    explanation: Explanation | None = None
    methods: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()
