"""The outcome whose labels are a time, and whether it ended in an event."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.wording import counted
from EntropyRadiomicsLib.io.tables.columns import find_column
from EntropyRadiomicsLib.learning.outcomes.base import Outcome, Target, Units, refuse_smote
from EntropyRadiomicsLib.learning.outcomes.inner_folds import likelihood_weights
from EntropyRadiomicsLib.learning.outcomes.predictions import Prediction
from EntropyRadiomicsLib.learning.outcomes.survival.decision import SurvivalDecision, decide
from EntropyRadiomicsLib.learning.outcomes.survival.labels import read_labels
from EntropyRadiomicsLib.learning.outcomes.survival.performance import SurvivalPerformance
from EntropyRadiomicsLib.learning.outcomes.survival.times import curve_times, horizon_of
from EntropyRadiomicsLib.learning.outcomes.wording import Wording
from EntropyRadiomicsLib.learning.stored import stored
from EntropyRadiomicsLib.protocol.analysis import AnalysisSettings
from EntropyRadiomicsLib.protocol.estimators import Cox, EstimatorSettings
from EntropyRadiomicsLib.stats.arrays import Flags, Floats, Integers
from EntropyRadiomicsLib.stats.concordance import harrell_c
from EntropyRadiomicsLib.stats.cox import RiskSets
from EntropyRadiomicsLib.stats.delong import Score
from EntropyRadiomicsLib.stats.effects import cox_effects
from EntropyRadiomicsLib.stats.intervals import REFITTED, Estimate
from EntropyRadiomicsLib.stats.kaplan_meier import kaplan_meier

FEWEST_EVENTS = 10
FEWEST_CENSORED_TO_STRATIFY = 10
AT_HORIZON, CURVE = "survival_at_", "curve_at_"
_GROUPS = {2: ("low", "high"), 3: ("low", "middle", "high"), 4: ("lowest", "low", "high", "highest")}


@stored("survival", "column", "event", "horizon", "times", "stratified")
@dataclass(frozen=True)
class Survival(Outcome[SurvivalPerformance]):
    """`column` holds the times. The target is rows × (time, 1 for an event), and the output is the risk.

    Attributes:
        event: The column that says whether the time ended in the event.
        horizon: The time at which survival is judged. None until a cohort has set it.
        times: Those of a predicted survival curve, the horizon among them.
        stratified: Whether enough patients are censored for folds to keep them in proportion.
    """

    kind = "survival"
    chance = 0.5
    event: str = ""
    horizon: float | None = None
    times: tuple[float, ...] = ()
    stratified: bool = True

    @property
    def columns(self) -> tuple[str, ...]:
        return self.column, self.event

    @property
    def title(self) -> str:
        return f"survival (“{self.column}”, “{self.event}”)"

    @property
    def text_columns(self) -> tuple[str, ...]:
        return (self.event,)

    def found_in(self, columns: Collection[str]) -> Self:
        found = replace(self, column=find_column(columns, self.column), event=find_column(columns, self.event))
        if found.column == found.event:
            raise InputError(f"--time and --event both name column '{found.column}'. Give two columns.")
        return found

    def read(self, table: pd.DataFrame) -> pd.Series:
        return read_labels(table[self.column], table[self.event])

    def check(self, patients: pd.Series, labels: pd.Series, settings: AnalysisSettings) -> None:
        refuse_smote(settings)
        events = patients[_parts(self.target(labels))[1]].nunique()
        if (training := events - settings.validation.held_out_of(events)) < FEWEST_EVENTS:
            left = f", of whom {training} are not held out" if 0 < training < events else ""
            raise InputError(
                f"Too few events: column '{self.event}' marks an event for {counted(events, 'patient')}{left}. A "
                f"survival study needs at least {FEWEST_EVENTS}, and many more for a firm answer."
            )
        self.learned_from(labels[~pd.DataFrame({"patient": patients.array, "label": labels.array}).duplicated().array])

    def learned_from(self, labels: pd.Series) -> Self:
        times, events = _parts(self.target(labels))
        if len(np.unique(times)) < 3:
            raise InputError(f"Column '{self.column}' has under three different times. Give the follow-up times.")
        horizon = horizon_of(times, events, self.column, self.horizon)
        stratified = bool((~events).sum() >= FEWEST_CENSORED_TO_STRATIFY)
        return replace(self, horizon=horizon, times=curve_times(times, self.column, horizon), stratified=stratified)

    def target(self, labels: pd.Series) -> Target:
        return np.array(labels.tolist(), float).reshape(len(labels), 2)

    @property
    def stratum_names(self) -> tuple[str, ...]:
        return ("censored", "event") if self.stratified else ("all",)

    def strata(self, target: Target) -> Integers:
        return target[:, 1].astype(np.int64) * self.stratified

    def response(self, target: Target) -> Floats:
        """Give the martingale residuals of no model: the events that were seen, less those that were expected."""
        risk_sets, residuals = RiskSets(*_parts(target)), np.empty(len(target))
        residuals[risk_sets.order] = risk_sets.likelihood(np.zeros(len(target)))[1]
        return residuals[:, None]

    def estimators(self, settings: AnalysisSettings) -> Sequence[EstimatorSettings]:
        return settings.survival_models

    def plain_estimator(self) -> EstimatorSettings:
        return Cox()

    def sparse_estimator(self) -> EstimatorSettings:
        return Cox(penalty=(3.0,))

    def score(self, target: Target, values: Floats) -> Score:
        return harrell_c(*_parts(target), values[:, 0])

    def score_within(self, target: Target, values: Floats, groups: Integers) -> Score:
        return harrell_c(*_parts(target), values[:, 0], groups)

    def weights(self, target: Target, raw: Floats) -> Floats:
        return likelihood_weights(self.response(target)[:, 0], raw)

    def decide(self, target: Target, raw: Floats, shares: Floats, settings: AnalysisSettings) -> SurvivalDecision:
        return decide(*_parts(target), raw, np.array(self.times), settings)

    def fold_scores(self, target: Target, raw: Floats) -> dict[str, float]:
        return {"c_index": self.score(target, raw).value}

    def evaluate(self, design: str, units: Units, prediction: Prediction, *, refitted: bool) -> SurvivalPerformance:
        (times, events), (group, names) = _parts(units.target), self._groups(prediction)
        columns = {name: cells for name, cells in self.prediction_columns(prediction).items() if CURVE not in name}
        lines = pd.DataFrame(units.identity() | {"time": times, "event": events.astype(int)} | columns)
        risks, survival = prediction.values[:, 0], prediction.details[:, self._horizon_place]
        horizon, until = self.times[self._horizon_place], min(self.times[-1], float(times.max()))
        return SurvivalPerformance(design, lines, units, refitted, horizon, until, risks, survival, group, names)

    def prediction_columns(self, prediction: Prediction) -> dict[str, Any]:
        """Give `risk`, `risk_group`, `survival_at_<horizon>` and, for each of the times, `curve_at_<time>`."""
        group, names = self._groups(prediction)
        curve = {f"{CURVE}{time:g}": prediction.details[:, place] for place, time in enumerate(self.times)}
        at_horizon = {f"{AT_HORIZON}{self.horizon:g}": prediction.details[:, self._horizon_place]}
        return {"risk": prediction.values[:, 0], "risk_group": np.array(names)[group], **at_horizon, **curve}

    def imagined_strata(self, target: Target) -> Integers:
        return np.zeros(max(int(target[:, 1].sum()), 1), np.int64)

    def effects(self, units: Units, columns: Floats, widening: float) -> dict[str, list[Estimate]]:
        return {"": cox_effects(columns, *_parts(units.target), units.groups, widening)}

    def counts(self, target: Target) -> str:
        return counted(int(target[:, 1].sum()), "event")

    def described(self, target: Target) -> str:
        times, events = _parts(target)
        followed = kaplan_meier(times, ~events).median()
        median = "" if np.isnan(followed) else f"; median follow-up {followed:g}, by the reverse Kaplan–Meier estimate"
        counts = f"{self.counts(target)}, {(~events).sum():,} censored"
        return f"the time “{self.column}” to the event “{self.event}” ({counts}{median})"

    def amounts(self, labels: pd.Series) -> Floats:
        return self.target(labels)[:, 0]

    def wording(self, settings: AnalysisSettings) -> Wording:
        slope = "scale of the risk, the " if settings.calibrate else ""
        within = "the median" if settings.risk_groups == 2 else "quantiles"
        sentences = [
            "Tied times were handled by Efron's method, and features were selected by their relation to the martingale "
            "residuals of a model without predictors.",
            f"The {slope}baseline hazard and the cut-offs of the {settings.risk_groups} risk groups ({within} of the "
            "risk) were taken from the inner folds, and so from training patients alone.",
            f"Discrimination was measured by Harrell's C, by Uno's C up to time {self.times[-1]:g}, and by the "
            f"cumulative/dynamic AUC at time {self.horizon:g}, where the Brier score, calibration and net benefit were "
            "also found. Censoring was allowed for by inverse probability weights or by the Kaplan–Meier estimate.",
            "Risk groups were compared by the log-rank test, and proportional hazards were checked by Grambsch and "
            "Therneau's test against the rank of time.",
            "95% intervals are over patients; under cross-validation their variance, and that of the log-rank test, "
            f"was widened by a factor of up to {REFITTED.at_chance:g} to allow for refitting.",
        ]
        return Wording(
            stratum="status",
            strata="statuses",
            outputs="risks",
            estimators="models",
            score="C-index",
            criterion="C-index",
            test="a paired test of U-statistics",
            importance="mean change in the risk",
            sentences=sentences,
            weighing="tempered likelihood",
            within_sites="The C-indices, the AUC, the hazard ratios and the tests compared only patients of one site",
        )

    @property
    def _horizon_place(self) -> int:
        return self.times.index(self.horizon)

    def _groups(self, prediction: Prediction) -> tuple[Integers, tuple[str, ...]]:
        margins = prediction.details[:, len(self.times) :]
        if margins.shape[1] + 1 not in _GROUPS:
            raise ValueError("the model gives no risk groups")
        return (margins > 0).sum(axis=1), _GROUPS[margins.shape[1] + 1]


def _parts(target: Target) -> tuple[Floats, Flags]:
    return target[:, 0], target[:, 1] > 0
