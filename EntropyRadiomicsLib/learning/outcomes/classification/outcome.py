"""The outcome whose labels are classes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.wording import counted, listing
from EntropyRadiomicsLib.io.tables.values import as_category
from EntropyRadiomicsLib.learning.outcomes.base import Outcome, Target, Units
from EntropyRadiomicsLib.learning.outcomes.classification import decision, performance
from EntropyRadiomicsLib.learning.outcomes.classification.positive import usual_positive
from EntropyRadiomicsLib.learning.outcomes.predictions import Prediction
from EntropyRadiomicsLib.learning.outcomes.wording import Wording
from EntropyRadiomicsLib.learning.stored import stored
from EntropyRadiomicsLib.protocol.analysis import MIN_TRAINING_PATIENTS, AnalysisSettings
from EntropyRadiomicsLib.protocol.estimators import EstimatorSettings, Logistic
from EntropyRadiomicsLib.stats.arrays import Floats, Integers
from EntropyRadiomicsLib.stats.delong import Score, macro_auc
from EntropyRadiomicsLib.stats.effects import logistic_effects
from EntropyRadiomicsLib.stats.intervals import REFITTED, REFITTED_IN_CLASS, Estimate

MAX_CLASSES = 30


@stored("classes", "column", "classes", "positive")
@dataclass(frozen=True)
class Classification(Outcome[performance.ClassPerformance]):
    """The target is each class's number, the strata are the classes, and the outputs are their probabilities.

    Attributes:
        positive: Of two classes, the one to be found. A model that names none has the second.
    """

    kind = "classes"
    chance = 0.5
    classes: tuple[str, ...] = ()
    positive: str = ""

    @property
    def positive_class(self) -> str | None:
        """The class that curves, sensitivity and precision are for. None where each is set against the rest."""
        return (self.positive or self.classes[1]) if len(self.classes) == 2 else None

    def read(self, table: pd.DataFrame) -> pd.Series:
        labels = as_category(table[self.column], self.classes)
        return labels.mask(labels == "")

    def check(self, patients: pd.Series, labels: pd.Series, settings: AnalysisSettings) -> None:
        counts = patients.groupby(labels.to_numpy()).nunique()
        column = f"Column '{self.column}'"
        if len(counts) == 1:
            raise InputError(f"{column} has only one class, '{counts.index[0]}'. A study needs two or more.")
        if len(counts) > MAX_CLASSES:
            raise InputError(
                f"{column} has {len(counts):,} different values ({listing(counts.index)}). A study takes up to "
                f"{MAX_CLASSES} classes: choose another column, or group a measurement into classes."
            )
        if alike := listing(counts.index[counts.index.str.casefold().duplicated(keep=False)]):
            raise InputError(f"{column} has classes that differ only in letter case: {alike}. Spell each one way.")
        self._named_positive(list(counts.index))
        fewest = settings.validation.min_patients
        while fewest - settings.validation.held_out_of(fewest) < MIN_TRAINING_PATIENTS:
            fewest += 1
        if small := [f"'{name}' has {count}" for name, count in counts.items() if count < fewest]:
            raise InputError(
                f"Too few patients: each class needs at least {fewest}, but {listing(small)}. Add patients, merge "
                "classes, or empty the label of those rows to leave them out."
            )

    def learned_from(self, labels: pd.Series) -> Self:
        classes = tuple(sorted(set(labels)))
        if len(classes) != 2:
            return replace(self, classes=classes)
        positive = self._named_positive(classes) or usual_positive(labels.value_counts().to_dict())
        return replace(self, classes=classes, positive=positive)

    def _named_positive(self, classes: Sequence[str]) -> str:
        """Spell the class that the user named, if any, as the labels do."""
        if not self.positive:
            return ""
        if len(classes) > 2:
            raise InputError(
                f"--positive chooses one of two classes, but column '{self.column}' has {listing(classes)}. Leave it "
                "out, and each class is judged against the rest."
            )
        wanted = as_category(pd.Series([self.positive]), classes)[0].casefold()
        if found := [name for name in classes if name.casefold() == wanted]:
            return found[0]
        raise InputError(f"There is no class '{self.positive}' for --positive. Choose from: {listing(classes)}.")

    def target(self, labels: pd.Series) -> Target:
        numbers = labels.str.casefold().map({name.casefold(): number for number, name in enumerate(self.classes)})
        if unknown := sorted(set(labels[numbers.isna()])):
            raise InputError(
                f"The model's classes are {listing(self.classes)}, but this cohort also has {listing(unknown)}. "
                "Rename those labels, or empty them to leave their rows out."
            )
        return numbers.to_numpy(np.int64)

    @property
    def stratum_names(self) -> tuple[str, ...]:
        return self.classes

    def strata(self, target: Target) -> Integers:
        return target

    def response(self, target: Target) -> Floats:
        return np.eye(len(self.classes))[target]

    def estimators(self, settings: AnalysisSettings) -> Sequence[EstimatorSettings]:
        return settings.classifiers

    def plain_estimator(self) -> EstimatorSettings:
        return Logistic()

    def sparse_estimator(self) -> EstimatorSettings:
        return Logistic(C=(0.3,))

    def score(self, target: Target, values: Floats) -> Score:
        return macro_auc(target, values)

    def score_within(self, target: Target, values: Floats, groups: Integers) -> Score:
        return macro_auc(target, values, groups)

    def best(self, target: Target, raw: Floats, settings: AnalysisSettings) -> int:
        """Find the best configuration. The Brier score breaks ties in AUC, which are common in a small cohort."""
        errors = performance.brier(raw, target).mean(axis=1)
        if settings.score == "brier":
            return int(errors.argmin())
        aucs = np.array([round(macro_auc(target, each).value, 12) for each in raw])
        return int(np.lexsort((errors, -aucs))[0])

    def decide(self, target: Target, raw: Floats, shares: Floats, settings: AnalysisSettings) -> decision.ClassDecision:
        return decision.decide(target, raw, shares, settings)

    def fold_scores(self, target: Target, raw: Floats) -> dict[str, float]:
        return performance.fold_scores(target, raw, 0 if self.positive_class == self.classes[0] else 1)

    def evaluate(
        self, design: str, units: Units, prediction: Prediction, *, refitted: bool
    ) -> performance.ClassPerformance:
        predicted = self.explained_outputs(prediction)
        measured = performance.performance(design, units, prediction.values, predicted, refitted=refitted)
        return replace(measured, positive=self.positive_class)

    def prediction_columns(self, prediction: Prediction) -> dict[str, Any]:
        if not np.allclose(prediction.values.sum(axis=1), 1):
            raise ValueError("the model gives no probabilities")
        return performance.class_columns(self.classes, prediction.values, self.explained_outputs(prediction))

    def explained_outputs(self, prediction: Prediction) -> Integers:
        """Give the predicted classes."""
        return prediction.details.argmax(axis=1)

    def link(self, values: Floats) -> Floats:
        return np.log(np.maximum(values, 1e-12))

    def linear_outputs(self, sums: Floats) -> dict[str, Floats]:
        """Give the log odds of the positive class or, of more than two, each one's sum."""
        if self.positive_class is None:
            return dict(zip(self.classes, sums.T, strict=True))
        place = self.classes.index(self.positive_class)
        return {self.positive_class: sums[:, place] - sums[:, 1 - place]}

    def effects(self, units: Units, columns: Floats, widening: float) -> dict[str, list[Estimate]]:
        """Give the log odds ratios of the positive class or, of more than two, of each against the rest."""
        names = [self.positive_class] if self.positive_class else self.classes
        members = {name: units.target == self.classes.index(name) for name in names}
        return {name: logistic_effects(columns, rows, units.groups, widening) for name, rows in members.items()}

    def counts(self, target: Target) -> str:
        return counted(len(self.classes), "class")

    def described(self, target: Target) -> str:
        counts = zip(self.classes, np.bincount(target), strict=True)
        return f"{self.title} ({'; '.join(f'{name}, n = {count:,}' for name, count in counts)})"

    def site_effect(self, patients: pd.Series, sites: pd.Series, labels: pd.Series) -> tuple[float, str]:
        from scipy.stats import chi2_contingency

        seen = pd.DataFrame({"patient": patients, "site": sites, "class": labels}).drop_duplicates()
        counts = pd.crosstab(seen["site"], seen["class"]).to_numpy()
        p, total = chi2_contingency(counts).pvalue, counts.sum()
        return p, (
            f"The site alone predicts the label (chi-squared test, p = {p:.2g}): each site's commonest class is right "
            f"for {counts.max(axis=1).sum() / total:.0%} of patients, against {counts.sum(axis=0).max() / total:.0%} "
            "for the commonest class overall."
        )

    def wording(self, settings: AnalysisSettings) -> Wording:
        macro = "The AUC is the mean over the classes, each against the rest. " if len(self.classes) > 2 else ""
        intervals = (
            f"{macro}95% intervals are score intervals over patients (Newcombe's for the AUC, Wilson's for rates); "
            "under cross-validation their variance was widened to allow for refitting, by a factor that falls from "
            f"{REFITTED.at_chance:g} at chance to {REFITTED.at_perfect:g} at a perfect result "
            f"({REFITTED_IN_CLASS.at_chance:g} to {REFITTED_IN_CLASS.at_perfect:g} for rates in one class)."
        )
        return Wording(
            stratum="class",
            strata="classes",
            outputs="probabilities",
            estimators="classifiers",
            score="AUC",
            criterion="AUC" if settings.score == "auc" else "Brier score",
            test="DeLong's paired test",
            importance="mean change in the probability",
            sentences=[*decision.sentences(settings), performance.METHODS, intervals],
            weighing="AUC",
            imagined="one pseudo-patient a class",
        )
