"""How a model is fitted and validated."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from EntropyRadiomicsLib.protocol.base import Settings
from EntropyRadiomicsLib.protocol.estimators import (
    SVM,
    Classifier,
    Cox,
    EstimatorSettings,
    Grid,
    Logistic,
    Ridge,
    Selector,
)

FeatureSet = Literal["classic", "entropy", "both", "firstorder-shape"]
Comparison = Literal["size", "covariates", "sequences", "classifiers", "selectors"] | FeatureSet
MAX_CONFIGURATIONS = 2_000
MIN_TRAINING_PATIENTS = 3
"""Of each class: one to test, one for the inner fold and one to learn from."""


class Validation(Settings):
    """How patients are kept unseen. All rows of a patient stay together."""

    design: Literal["folds", "leave-one-patient-out", "leave-one-site-out"] = Field(
        default="folds", description="The outer folds: stratified by class, one a patient, or one a site."
    )
    folds: int = Field(
        default=5, ge=3, le=20, description="The outer folds of `folds`. The others of them are the inner ones."
    )
    repeats: Annotated[int, Field(ge=1, le=100)] | Literal["auto"] = Field(
        default="auto",
        description="How often `folds` is drawn; a patient's predictions are averaged. `auto` is three times for up "
        "to 1,000 rows, where the luck of one draw matters most, and otherwise once.",
    )
    inner_folds: int = Field(default=4, ge=2, le=20, description="The inner folds of the two leave-one-out designs.")
    held_out: float = Field(
        default=0, ge=0, le=0.5, description="The share of patients set aside to test the final model."
    )
    permutations: int = Field(
        default=0, ge=0, le=10_000, description="Reruns on shuffled labels, for a permutation test."
    )
    min_patients: int = Field(
        default=4, ge=MIN_TRAINING_PATIENTS, description="A class with fewer patients is refused."
    )

    def held_out_of(self, patients: int) -> int:
        """How many of a class's patients are set aside."""
        return max(1, round(self.held_out * patients)) if self.held_out else 0

    def repeats_for(self, rows: int) -> int:
        if self.repeats != "auto":
            return self.repeats
        return 3 if rows <= 1_000 else 1


class Screening(Settings):
    """Filters that drop features before selection, without looking at the labels."""

    max_missing: float = Field(default=0.5, ge=0, lt=1, description="Drop a feature undefined in more than this share.")
    min_variance: float = Field(
        default=0, ge=0, lt=0.25, description="Drop a feature whose variance, rescaled to the range 0–1, is below this."
    )
    max_tails: float | None = Field(
        default=None,
        gt=1,
        le=100,
        description="Drop a feature whose SD is this many times that which its middle 90% implies, unless all are so.",
    )
    max_correlation: float | None = Field(
        default=None, gt=0, lt=1, description="Drop one of each pair whose absolute Pearson correlation is above this."
    )
    min_icc: float | None = Field(
        default=None, gt=0, lt=1, description="Drop a feature whose ICC(2,1) between masks or readers is below this."
    )
    perturbed_masks: int = Field(
        default=3,
        ge=0,
        le=20,
        description="The perturbed masks measured for `min_icc`; 0 where a second reader is given.",
    )


_FEW = (Selector(method="lasso", size=(16,)), Selector(method="forest", size=(8, 32)))
_BLEND = (
    Logistic(C=(0.01, 0.3)),
    Logistic(C=(0.3,), selectors=_FEW),
    SVM(kernel=("fourier",), selectors=_FEW),
)
"""The default classifiers: linear ones with and without selection, and non-linear ones with it. None keeps a patient's
row. A small cohort cannot tell which kind suits it, so all are blended."""
_FEWER = (Selector(method="lasso", size=(1, 2, 3, 4, 6, 8, 16)),)
_COX_BLEND = (Cox(penalty=(0.3, 2.0, 10.0)), Cox(penalty=(3.0,), selectors=_FEWER))
_RIDGE_BLEND = (
    Ridge(penalty=(0.1, 1.0, 10.0), link=("identity", "log")),
    Ridge(penalty=(0.3,), link=("identity", "log"), selectors=_FEWER),
)


class AnalysisSettings(Settings):
    """How a model is fitted and validated."""

    seed: int = Field(default=42, ge=0, lt=2**31, description="Seeds the folds and every random step.")
    labels_per: Literal["auto", "patient", "lesion"] = Field(
        default="auto",
        description="What has one label. `auto` is the patient, unless a patient's labels differ between the lesions "
        "that a `lesion` or `segment` column names.",
    )
    validation: Validation = Field(default=Validation(), description="How patients are kept unseen.")
    screening: Screening = Field(default=Screening(), description="Filters that drop features before selection.")
    imputation: Literal["midmean", "median", "mean"] = Field(
        default="midmean",
        description="What stands in for an undefined value. `midmean` is the mean of the middle half; the median is "
        "one patient's value.",
    )
    combat: bool = Field(
        default=False, description="Harmonise features between the training patients' sites with ComBat."
    )
    scaling: Literal["standard", "grouped-scores", "normal-scores"] = Field(
        default="grouped-scores",
        description="Standardise each feature, or first map it to a normal distribution: through the means of groups "
        "of patients, or (`normal-scores`) through quantiles, which are single patients' values.",
    )
    smote: bool = Field(default=False, description="Balance the training classes with SMOTE.")
    image_types: Literal["together", "separately"] = Field(
        default="together", description="Whether all image types feed one model, or each is a configuration of its own."
    )
    feature_sets: Grid[FeatureSet] = Field(default=("both",), description="The sets of features to choose among.")
    selectors: Grid[Selector] = Field(default=(Selector(),), description="The selectors to choose among.")
    classifiers: Grid[Classifier] = Field(
        default=_BLEND,
        description="The classifiers to choose among, each with its grid.",
    )
    survival_models: Grid[Cox] = Field(default=_COX_BLEND, description="The models to choose among for survival.")
    regressors: Grid[Ridge] = Field(default=_RIDGE_BLEND, description="The models to choose among for a value.")
    choice: Literal["best", "blend"] = Field(
        default="blend",
        description="Take the configuration that scores best in the inner folds, or a weighted mean of all.",
    )
    score: Literal["auc", "brier"] = Field(default="auc", description="What `best` classifier is judged by.")
    calibrate: bool = Field(default=True, description="Rescale predictions to fit the inner folds' outcomes.")
    threshold: Literal["most-probable", "youden"] = Field(
        default="most-probable",
        description="Predict the most probable class, or use Youden's cut-offs from the inner folds.",
    )
    risk_groups: int = Field(default=2, ge=2, le=4, description="The groups of equal size that risks are divided into.")
    score_sizes: tuple[Annotated[int, Field(ge=1, le=30)], ...] = Field(
        default=(1, 2, 4, 8),
        max_length=30,
        description="The numbers of features that the score to publish chooses among. With none, there is no score.",
    )
    comparisons: tuple[Comparison, ...] = Field(
        default=("size", "covariates", "classic", "entropy", "both", "sequences"),
        description="The predictors that also get a model of their own on the same folds, where the table has them. "
        "`sequences`, `classifiers` and `selectors` give one to each of those, and `selectors` its SHAP values too.",
    )
    explained_rows: int = Field(default=100, ge=0, le=5_000, description="The rows that get SHAP values; 0 for none.")

    @property
    def perturbations(self) -> int:
        """The perturbed masks that extraction must measure for each case."""
        return 0 if self.screening.min_icc is None else self.screening.perturbed_masks

    @model_validator(mode="after")
    def _limit_the_grid(self) -> Self:
        count = max(map(self._count, (self.classifiers, self.survival_models, self.regressors)))
        if count > MAX_CONFIGURATIONS:
            raise ValueError(
                f"the grid has {count:,} configurations; list fewer values, for {MAX_CONFIGURATIONS:,} at most"
            )
        return self

    def _count(self, estimators: Sequence[EstimatorSettings]) -> int:
        count = 0
        for estimator in estimators:
            combinations = sum(len(selector.size) for selector in estimator.selectors or self.selectors)
            for name, values in estimator:
                combinations *= 1 if name in ("method", "selectors") else len(values)
            count += combinations * len(self.feature_sets)
        return count
