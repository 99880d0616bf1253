"""What every outcome provides. Folds, steps, the blend and the model know an outcome only through this."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, Generic, Self, TypeAlias, TypeVar

import numpy as np
import pandas as pd

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.io.tables.columns import find_column
from EntropyRadiomicsLib.learning.outcomes.predictions import Decision, Performance, Prediction
from EntropyRadiomicsLib.learning.outcomes.wording import Wording
from EntropyRadiomicsLib.protocol.analysis import AnalysisSettings
from EntropyRadiomicsLib.protocol.estimators import EstimatorSettings
from EntropyRadiomicsLib.stats.arrays import Flags, Floats, Integers, Strings, softmax
from EntropyRadiomicsLib.stats.association import association_p
from EntropyRadiomicsLib.stats.delong import Score
from EntropyRadiomicsLib.stats.intervals import Estimate

TRUST = 0.3
"""How much the logarithm of a configuration's weight in a blend rises with each standard error of its score."""
Target: TypeAlias = np.ndarray
"""Labels as numbers. The first axis runs over rows or units; the rest is the outcome's own."""
PerformanceT = TypeVar("PerformanceT", bound=Performance)


@dataclass(frozen=True)
class Outcome(ABC, Generic[PerformanceT]):
    """What a study predicts from a table's `column`. A row's known answer is its label, whatever the outcome.

    Attributes:
        kind: The outcome's name in results.json.
        chance: The score of guessing.
        judges_ranks: Whether the score depends only on the order of the predictions.
    """

    kind: ClassVar[str]
    chance: ClassVar[float]
    judges_ranks: ClassVar[bool] = True
    column: str

    @property
    def columns(self) -> tuple[str, ...]:
        """The columns that hold the labels. An outcome with several overrides this and `found_in`."""
        return (self.column,)

    @property
    def title(self) -> str:
        """What is predicted, for a heading."""
        return f"“{self.column}”"

    @property
    def text_columns(self) -> tuple[str, ...]:
        """Those of the columns that are read as text, though they may look like numbers."""
        return self.columns

    def found_in(self, columns: Collection[str]) -> Self:
        """Spell the outcome's columns as a table does. InputError if it lacks one."""
        return replace(self, column=find_column(columns, self.column))

    @abstractmethod
    def read(self, table: pd.DataFrame) -> pd.Series:
        """Read each row's label, as text, a number or a tuple; NaN where it has none."""

    @abstractmethod
    def check(self, patients: pd.Series, labels: pd.Series, settings: AnalysisSettings) -> None:
        """Refuse labels that cannot give a study."""

    def learned_from(self, labels: pd.Series) -> Self:
        """Record what `target` needs to know of a cohort, such as its classes."""
        return self

    @abstractmethod
    def target(self, labels: pd.Series) -> Target:
        """Turn labels into numbers. InputError for a label that the outcome does not have."""

    @property
    @abstractmethod
    def stratum_names(self) -> tuple[str, ...]:
        """The groups that folds and held-out sets keep in proportion."""

    @abstractmethod
    def strata(self, target: Target) -> Integers:
        """Give each row's place in `stratum_names`."""

    @abstractmethod
    def response(self, target: Target) -> Floats:
        """Give the orthogonal columns that selectors and forests fit by least squares, for training rows."""

    @abstractmethod
    def estimators(self, settings: AnalysisSettings) -> Sequence[EstimatorSettings]:
        """List the estimators to choose among."""

    @abstractmethod
    def plain_estimator(self) -> EstimatorSettings:
        """Name the estimator that stands in for any other where no predictor is left."""

    def sparse_estimator(self) -> EstimatorSettings:
        """Name the linear estimator of the published score."""
        return self.plain_estimator()

    @abstractmethod
    def score(self, target: Target, values: Floats) -> Score:
        """Score units × outputs, raw or calibrated. Higher is better, and 1 is perfect."""

    def score_within(self, target: Target, values: Floats, groups: Integers) -> Score:
        """Score the units within each group, so that differences between groups earn nothing. NaN if none can be."""
        value, influence, total = 0.0, np.zeros(len(groups)), 0
        for rows in (groups == group for group in np.unique(groups)):
            if len(np.unique(target[rows], axis=0)) == 1:
                continue
            score, count = self.score(target[rows], values[rows]), int(rows.sum())
            if not math.isnan(score.value):
                value, influence[rows], total = value + count * score.value, count * score.influence, total + count
        return Score(value / total, influence / total) if total else Score(math.nan, influence)

    def best(self, target: Target, raw: Floats, settings: AnalysisSettings) -> int:
        """Find the best configuration, from configurations × units × outputs."""
        return int(np.argmax([self.score(target, each).value for each in raw]))

    def weights(self, target: Target, raw: Floats) -> Floats:
        """Weigh configurations × units × outputs for a blend.

        The weights are nearly equal, unless a score stands several standard errors from the others: inner folds are
        too noisy to pick a winner from, but they do show a configuration that fails.
        """
        scores = np.array([self.score(target, each).value for each in raw])
        error = np.sqrt(max(scores.mean() * (1 - scores.mean()), 0.01) / len(target))
        return softmax(TRUST * scores / error)

    @abstractmethod
    def decide(self, target: Target, raw: Floats, shares: Floats, settings: AnalysisSettings) -> Decision:
        """Learn from raw outputs for unseen patients. `shares` are the strata's shares of the cohort."""

    @abstractmethod
    def fold_scores(self, target: Target, raw: Floats) -> dict[str, float]:
        """Measure one configuration in one fold, for the exploratory table."""

    @abstractmethod
    def evaluate(self, design: str, units: Units, prediction: Prediction, *, refitted: bool) -> PerformanceT:
        """Measure one prediction a unit, and score it within `units.groups`. `refitted` is for cross-validation."""

    @abstractmethod
    def prediction_columns(self, prediction: Prediction) -> dict[str, Any]:
        """Lay predictions out as a table's columns. ValueError if they cannot be of this outcome."""

    def explained_outputs(self, prediction: Prediction) -> Integers:
        """Give, for each prediction, the output that its contributions explain."""
        return np.zeros(len(prediction.values), np.int64)

    def link(self, values: Floats) -> Floats:
        """Turn calibrated outputs back into a linear model's sums."""
        return values

    def linear_outputs(self, sums: Floats) -> dict[str, Floats]:
        """Take, from rows × outputs of a linear model, the columns that a published score has, by name."""
        return {"": sums[:, 0]}

    def imagined_strata(self, target: Target) -> Integers:
        """Give a stratum for each row that a score rests on. A comparison imagines one more patient in each stratum."""
        return self.strata(target)

    @abstractmethod
    def effects(self, units: Units, columns: Floats, widening: float) -> dict[str, list[Estimate]]:
        """Regress the labels on a few columns, within the units' groups, and give the coefficients by output."""

    @abstractmethod
    def counts(self, target: Target) -> str:
        """Describe some units' labels in a few words, such as "12 events"."""

    def described(self, target: Target) -> str:
        """Describe a cohort's labels for the methods text."""
        return f"{self.title} ({self.counts(target)})"

    def amounts(self, labels: pd.Series) -> Floats | None:
        """Give each label's number, if it has one that could be mistyped."""
        return None

    def site_effect(self, patients: pd.Series, sites: pd.Series, labels: pd.Series) -> tuple[float, str]:
        """Test whether the rows' labels differ between two or more sites. Give p, and a sentence for if they do."""
        first = ~patients.duplicated()
        indicators, response = pd.get_dummies(sites[first]).to_numpy(float), self.response(self.target(labels[first]))
        p = association_p(indicators, response, np.zeros(len(response), np.int64))
        return p, f"The sites differ in {self.title} (p = {p:.2g})."

    @abstractmethod
    def wording(self, settings: AnalysisSettings) -> Wording:
        """Give the outcome's words under these settings."""


def refuse_smote(settings: AnalysisSettings) -> None:
    """Refuse to balance an outcome that has no classes."""
    if settings.smote:
        raise InputError("SMOTE balances classes, and this study has none. Turn `analysis.smote` off in the protocol.")


@dataclass(frozen=True)
class Units:
    """What gets one prediction each: patients or lesions, in the order of their names.

    Attributes:
        groups: Each unit's site or other group, as a number. A score compares only units of one group.
    """

    outcome: Outcome
    names: Strings
    patient_names: Strings
    patients: Integers
    target: Target
    groups: Integers | None = None

    def of(self, chosen: Flags) -> Units:
        own = replace(self, names=self.names[chosen], patients=self.patients[chosen], target=self.target[chosen])
        return own if self.groups is None else replace(own, groups=self.groups[chosen])

    def score(self, values: Floats) -> Score:
        """Score units × outputs, within the groups if there are any."""
        if self.groups is None:
            return self.outcome.score(self.target, values)
        return self.outcome.score_within(self.target, values, self.groups)

    @cached_property
    def strata(self) -> Integers:
        return self.outcome.strata(self.target)

    @property
    def are_lesions(self) -> bool:
        return bool((self.names != self.patient_names[self.patients]).any())

    def identity(self) -> dict[str, Strings]:
        """Name each unit, in the columns `patient` and, for lesions, `lesion`."""
        patients = self.patient_names[self.patients]
        if not self.are_lesions:
            return {"patient": patients}
        lesions = [name.removeprefix(f"{patient}/") for name, patient in zip(self.names, patients, strict=True)]
        return {"patient": patients, "lesion": np.array(lesions)}
