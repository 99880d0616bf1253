"""The outcome whose labels are a measured value."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.wording import counted, listing
from EntropyRadiomicsLib.io.tables.values import number_table, text_of
from EntropyRadiomicsLib.learning.outcomes.base import Outcome, Target, Units, refuse_smote
from EntropyRadiomicsLib.learning.outcomes.inner_folds import likelihood_weights
from EntropyRadiomicsLib.learning.outcomes.predictions import Prediction
from EntropyRadiomicsLib.learning.outcomes.value import decision, performance
from EntropyRadiomicsLib.learning.outcomes.wording import Wording
from EntropyRadiomicsLib.learning.stored import stored
from EntropyRadiomicsLib.protocol.analysis import AnalysisSettings
from EntropyRadiomicsLib.protocol.estimators import EstimatorSettings, Ridge
from EntropyRadiomicsLib.stats.arrays import Floats, Integers, band_means
from EntropyRadiomicsLib.stats.delong import Score
from EntropyRadiomicsLib.stats.effects import linear_effects
from EntropyRadiomicsLib.stats.intervals import REFITTED, Estimate

FEWEST_PATIENTS = 20
FEWEST_IN_A_RANGE = 10
_RANGES = {1: ("all",), 2: ("low", "high"), 3: ("low", "middle", "high")}


@stored("value", "column", "edges")
@dataclass(frozen=True)
class Value(Outcome[performance.ValuePerformance]):
    """The target is the value, and so is the one output. The strata are its ranges.

    Attributes:
        edges: Where the ranges meet. Each is a mean of several patients' values.
    """

    kind = "value"
    chance = 0.0
    judges_ranks = False
    edges: tuple[float, ...] = ()

    @property
    def text_columns(self) -> tuple[str, ...]:
        return ()

    def read(self, table: pd.DataFrame) -> pd.Series:
        return number_table(table, [self.column])[self.column]

    def check(self, patients: pd.Series, labels: pd.Series, settings: AnalysisSettings) -> None:
        refuse_smote(settings)
        if labels.nunique() < 3:
            raise InputError(
                f"Column '{self.column}' holds only {listing([text_of(each) for each in np.unique(labels)])}. "
                "A measured value takes many numbers; give two classes as --label."
            )
        count = patients.nunique()
        if (training := count - settings.validation.held_out_of(count)) < FEWEST_PATIENTS:
            left = f", of whom {training} are not held out" if training < count else ""
            raise InputError(
                f"Too few patients: column '{self.column}' has a value for {counted(count, 'patient')}{left}. A study "
                f"of a value needs at least {FEWEST_PATIENTS}."
            )

    def learned_from(self, labels: pd.Series) -> Self:
        """Divide the values into thirds, or into fewer ranges where a third would be small."""
        values = self.target(labels)
        for count in (3, 2):
            half = max(0.05, 3 / len(values))
            bands = [np.array([place / count - half, place / count + half]) for place in range(1, count)]
            edges = tuple(band_means(values[:, None], np.ones(len(values)), band).item() for band in bands)
            divided = replace(self, edges=edges)
            if np.bincount(divided.strata(values), minlength=count).min() >= FEWEST_IN_A_RANGE:
                return divided
        return replace(self, edges=())

    def target(self, labels: pd.Series) -> Target:
        return labels.to_numpy(float)

    @property
    def stratum_names(self) -> tuple[str, ...]:
        return _RANGES[len(self.edges) + 1]

    def strata(self, target: Target) -> Integers:
        return np.searchsorted(self.edges, target)

    def response(self, target: Target) -> Floats:
        """Give the values' standardised ranks, so that no outlier chooses the features."""
        ranks = pd.Series(target).rank(pct=True).to_numpy()
        return (ranks - ranks.mean())[:, None] / (ranks.std() or 1)

    def estimators(self, settings: AnalysisSettings) -> Sequence[EstimatorSettings]:
        return settings.regressors

    def plain_estimator(self) -> EstimatorSettings:
        return Ridge(link=("identity", "log"))

    def sparse_estimator(self) -> EstimatorSettings:
        return Ridge(penalty=(0.3,))

    def score(self, target: Target, values: Floats) -> Score:
        return performance.r_squared(target, values[:, 0])

    def score_within(self, target: Target, values: Floats, groups: Integers) -> Score:
        return performance.r_squared(target, values[:, 0], groups)

    def weights(self, target: Target, raw: Floats) -> Floats:
        return likelihood_weights(target, raw)

    def decide(self, target: Target, raw: Floats, shares: Floats, settings: AnalysisSettings) -> decision.ValueDecision:
        return decision.decide(target, raw, settings)

    def fold_scores(self, target: Target, raw: Floats) -> dict[str, float]:
        return {"r2": self.score(target, raw).value}

    def evaluate(
        self, design: str, units: Units, prediction: Prediction, *, refitted: bool
    ) -> performance.ValuePerformance:
        return performance.performance(design, units, prediction, refitted=refitted)

    def prediction_columns(self, prediction: Prediction) -> dict[str, Any]:
        """Give `predicted`, and its 95% prediction interval as `predicted_low` and `predicted_high`."""
        return performance.value_columns(prediction)

    def imagined_strata(self, target: Target) -> Integers:
        return np.zeros(len(target), np.int64)

    def effects(self, units: Units, columns: Floats, widening: float) -> dict[str, list[Estimate]]:
        return {"": linear_effects(columns, units.target, units.groups, widening)}

    def counts(self, target: Target) -> str:
        return f"mean {target.mean():.3g}, SD {target.std(ddof=1):.3g}" if len(target) > 1 else ""

    def amounts(self, labels: pd.Series) -> Floats:
        return self.target(labels)

    def wording(self, settings: AnalysisSettings) -> Wording:
        line = "Predictions were calibrated by a straight line fitted on the inner folds."
        sentences = [
            "Features were selected by their relation to the ranks of the value.",
            *([line] if settings.calibrate else []),
            "95% prediction intervals are conformal, from the absolute errors in the inner folds, and widen with the "
            "prediction where those errors did.",
            "R² is one less the squared error over the variance of the value. 95% confidence intervals are over "
            f"patients; under cross-validation their variance was widened by a factor of {REFITTED.at_chance:g} for R² "
            f"and {REFITTED.at_perfect:g} for the errors, to allow for refitting.",
        ]
        return Wording(
            stratum="range",
            strata="ranges",
            outputs="predictions",
            estimators="regressions",
            score="R²",
            criterion="R²",
            test="a paired test of the squared errors",
            importance="mean change in the prediction",
            sentences=sentences,
            weighing="tempered likelihood",
            within_sites="For R², differences between the sites' means were taken out of the values and the errors",
        )
