"""What a study found, as plain tables. The report, the study folder and Slicer all draw on these."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Generic

import pandas as pd

from EntropyRadiomicsLib.learning.data.study import StudyData
from EntropyRadiomicsLib.learning.model.formula import Formula
from EntropyRadiomicsLib.learning.outcomes.base import PerformanceT, Units
from EntropyRadiomicsLib.learning.outcomes.predictions import Decision
from EntropyRadiomicsLib.stats.arrays import Floats
from EntropyRadiomicsLib.stats.intervals import Estimate

OTHER_PREDICTORS = "other predictors"
MOST_COMPARED = 50
"""The predictors that are explained one by one where models with and without selection are compared."""
RADIOMIC_SCORE = "radiomic score"


@dataclass(frozen=True)
class PublishedScore:
    """A sparse linear model, fitted on the training `units`. Its validation is the alternative "score".

    Attributes:
        decision: What turns the formula's sums into predictions, such as the baseline hazard.
        values: Units × the formula's inputs.
        shares: For each feature, the share of the outer folds whose formula had it.
        joint: For each output, a row a unit: `RADIOMIC_SCORE`, out of fold and in SDs, and the covariates.
    """

    formula: Formula
    decision: Decision
    units: Units
    values: Floats
    shares: dict[str, float]
    joint: dict[str, pd.DataFrame]


@dataclass(frozen=True)
class Explanation:
    """SHAP values of the final model's outputs, such as the classes' probabilities, for some rows.

    Attributes:
        inputs: The explained rows, with the model's predictors as columns. Of a model with many, those of least
            effect are explained together, in a last column `OTHER_PREDICTORS` that holds NaN.
        labels: Those rows' labels.
        values: Rows × predictors × outputs.
        baseline: Each output before any contribution.
    """

    inputs: pd.DataFrame
    labels: pd.Series
    values: Floats
    baseline: Floats


@dataclass(frozen=True)
class Confounding(Generic[PerformanceT]):
    """Acquisition that goes with both the labels and the predictions.

    Attributes:
        columns: The columns that do, of `StudyData.acquisition` or of `unit_gaps`, or the site's.
        pooled: The score over all patients together, which credits those columns.
        within: The performance among patients who are alike in them and in their site.
    """

    columns: tuple[str, ...]
    pooled: Estimate
    within: PerformanceT


@dataclass(frozen=True)
class Subgroups(Generic[PerformanceT]):
    """The nested predictions within the subgroups of one column.

    Attributes:
        median: Where the column holds a measurement, the value that it was cut at.
        p: That of the test of equal scores, and `p_adjusted` after Holm's correction for the number of columns.
            NaN if fewer than two subgroups have a score.
    """

    performances: dict[str, PerformanceT]
    median: float | None
    p: float
    p_adjusted: float


@dataclass(frozen=True)
class StudyResult(Generic[PerformanceT]):
    """A finished analysis. A table that does not apply is empty. A score is the outcome's: for classes, the AUC.

    Attributes:
        headline: The nested estimate of choosing and fitting a model. Its score is within sites, if there are any.
        by_site: The same predictions at each site, where there are several.
        by_subgroup: The same within subgroups, by the column that gives them.
        left_sites_out: Whether each site was predicted by models of the others.
        confounding: None where no column of acquisition is a confounder. `external_confounding` is that of the
            external test.
        tests: The final model on patients kept apart from the start, under "held-out" and "external".
        test_alternatives: For each of the `tests`, the `alternatives` fitted on all training patients and scored there.
            A comparator whose inputs that cohort lacks is left out.
        test_comparisons: As `comparisons`, with the `test` that each is in. Here `p` allows for no refitting.
        final_model: The configuration that was fitted on all training patients, in words.
        grid: Exploratory; one row a configuration: `image_type`, `feature_set`, `selector`, `classifier`,
            `parameters`, `chosen` (the outer folds whose model had it), `weight` (its mean weight there), and the
            outcome's `fold_scores`, each as `_mean` and `_sd` over folds.
        importance: `image_type`, `feature_set`, `feature`, `importance` (the mean change in the outputs when the
            predictor is shuffled), and
            `final` (true for the final model's predictors).
        stability: `feature`, and `share`: the share of outer folds whose model selected it.
        alternatives: Models of one kind of predictor, on the headline's folds, under "size", "covariates",
            "clinical", "acquisition", "score", "classic", "entropy", "both" and so on.
        comparisons: Paired differences in score: `first`, `second` (keys of `alternatives`, or "headline"),
            `difference`, `low`, `high`, `p` (DeLong's test, allowing for refitting) and `p_uncorrected`.
        subset_sizes: Where the folds choose among sizes of a selection: `size`, and `score`, the best out-of-fold one.
        tuning: Likewise for a parameter with three values or more: `estimator`, `parameter`, `value` and `score`.
        selector_explanations: Where selectors are compared, the SHAP values of each one's final model.
        permutation: The headline score under each shuffle of the labels, and `permutation_p` its p-value.
        cutoffs: `class`, the final model's `cutoff`, and `folds_least` and `folds_greatest`.
        decision_rule: The final model's cut-offs in words, and `privacy_notice` what it holds of patients; or "".
        paragraphs: Sentences that say what ran, under the headings of a paper's methods.
        external: The rows of the external test, and `external_site` the site that they are, if one was held out.
        robustness: Where features were measured with several masks: `feature`, `icc`, `masks` and `regions`.
        second_reader: Whether the other masks were a reader's, and not perturbed ones.
    """

    data: StudyData
    headline: PerformanceT
    final_model: str
    tests: dict[str, PerformanceT] = field(default_factory=dict)
    grid: pd.DataFrame = field(default_factory=pd.DataFrame)
    importance: pd.DataFrame = field(default_factory=pd.DataFrame)
    stability: pd.DataFrame = field(default_factory=pd.DataFrame)
    alternatives: dict[str, PerformanceT] = field(default_factory=dict)
    comparisons: pd.DataFrame = field(default_factory=pd.DataFrame)
    subset_sizes: pd.DataFrame = field(default_factory=pd.DataFrame)
    permutation: tuple[float, ...] = ()
    permutation_p: float | None = None
    explanation: Explanation | None = None
    cutoffs: pd.DataFrame = field(default_factory=pd.DataFrame)
    decision_rule: str = ""
    privacy_notice: str = ""
    paragraphs: dict[str, tuple[str, ...]] = field(default_factory=dict)
    external: StudyData | None = None
    robustness: pd.DataFrame = field(default_factory=pd.DataFrame)
    second_reader: bool = False
    warnings: tuple[str, ...] = ()
    by_site: dict[str, PerformanceT] = field(default_factory=dict)
    score: PublishedScore | None = None
    left_sites_out: bool = False
    confounding: Confounding[PerformanceT] | None = None
    test_alternatives: dict[str, dict[str, PerformanceT]] = field(default_factory=dict)
    test_comparisons: pd.DataFrame = field(default_factory=pd.DataFrame)
    by_subgroup: dict[str, Subgroups[PerformanceT]] = field(default_factory=dict)
    external_site: str = ""
    tuning: pd.DataFrame = field(default_factory=pd.DataFrame)
    selector_explanations: dict[str, Explanation] = field(default_factory=dict)
    external_confounding: Confounding[PerformanceT] | None = None

    @property
    def methods(self) -> tuple[str, ...]:
        """The sentences of all `paragraphs`, in order."""
        return tuple(sentence for sentences in self.paragraphs.values() for sentence in sentences)
