"""The words and tables of a study of survival."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, cast

import numpy as np
import pandas as pd

from EntropyRadiomicsLib.core.wording import counted, listed
from EntropyRadiomicsLib.learning.outcomes import Units
from EntropyRadiomicsLib.learning.outcomes.survival.decision import SurvivalDecision
from EntropyRadiomicsLib.learning.outcomes.survival.outcome import AT_HORIZON, CURVE
from EntropyRadiomicsLib.learning.outcomes.survival.performance import SurvivalPerformance
from EntropyRadiomicsLib.learning.results import PublishedScore, StudyResult
from EntropyRadiomicsLib.report.charts import Chart, Lines, Range, Series
from EntropyRadiomicsLib.report.document import Table
from EntropyRadiomicsLib.report.metrics import amount_interval
from EntropyRadiomicsLib.report.sections.presenter import Answer, JudgedCase, Presenter, chance_marks, unbeaten_rival
from EntropyRadiomicsLib.report.sections.survival import measures
from EntropyRadiomicsLib.report.wording import cell_text, interval, p_phrase, scores
from EntropyRadiomicsLib.stats.arrays import Floats
from EntropyRadiomicsLib.stats.cox import proportional_hazards, stratified
from EntropyRadiomicsLib.stats.intervals import ALPHA

UNIT_RATIO = 3
"""The hazard ratio between cohorts from which their units of time may differ. Weeks and months are the closest."""


class SurvivalPresenter(Presenter):
    score, a_score, labels = "C-index", "a C-index", "survival times"
    comparable = "an event and a patient who outlasted it"
    purpose = "ranking the patients by risk"
    response = "the excess of events (the martingale residual), so positive means a higher risk"
    least_scores = (0.8, 0.7, 0.62)
    effect = "Hazard ratio"
    wide = 0.15

    @property
    def subject(self) -> str:
        return f"survival ({self.outcome.column}, {self.outcome.event})"

    @property
    def goal(self) -> str:
        return "rank patients by their risk"

    def shown(self, result: StudyResult) -> str:
        return f"The model ranked patients by their risk {self.graded(result)}{unbeaten_rival(result)}."

    def quality(self, result: StudyResult) -> str:
        found: SurvivalPerformance = result.headline
        highest, lowest = found.group_names[-1], found.group_names[0]
        ratio, text = found.hazard_ratios[highest], f"There were {counted(int(found.events.sum()), 'event')}."
        if not math.isnan(found.auc_at_horizon.value):
            text += f" At time {found.horizon:g}, the AUC was {interval(*found.auc_at_horizon)}."
        test = "" if math.isnan(found.log_rank_p) else f" (log-rank {p_phrase(found.log_rank_p)})"
        if math.isnan(ratio.value):
            return f"{text} These patients do not determine a hazard ratio between the risk groups{test}."
        text += (
            f" The {highest}-risk group had a hazard ratio of {amount_interval(*ratio)} against the {lowest}-risk "
            f"group{test}."
        )
        if (p := found.proportional_hazards_p) < ALPHA:
            text += f" The hazards were not proportional ({p_phrase(p)}), so that ratio is a mean over the follow-up."
        return text

    def misfit(self, performance: SurvivalPerformance) -> str:
        observed, predicted = 1 - performance.observed_survival.value, 1 - float(performance.survival.mean())
        horizon = f"time {performance.horizon:g}"
        if math.isnan(observed):
            return (
                f"Their follow-up ends at {performance.times.max():g}, so the predicted survival at {horizon} could "
                f"not be tested."
            )
        if not performance.is_off_in_the_large:
            return ""
        shares = scores(observed, predicted, percent=True)
        return (
            f"The predicted survival does not hold for them: by {horizon}, {shares[0]} had an event where the model "
            f"expected {shares[1]}."
        )

    def may_be_in_another_unit(self, performance: SurvivalPerformance) -> bool:
        observed, predicted = performance.observed_survival.value, float(performance.survival.mean())
        return not predicted**UNIT_RATIO < observed < predicted ** (1 / UNIT_RATIO)

    def results(self, performance: SurvivalPerformance) -> dict[str, Any]:
        estimates = ("brier", "calibration_slope", "observed_to_expected")
        return {
            **performance.summary(),
            "events": int(performance.events.sum()),
            **{name: getattr(performance, name)._asdict() for name in estimates},
            "hazard_ratio_per_sd": performance.hazard_ratios[""]._asdict(),
            "risk_groups": measures.risk_groups(performance).to_dict("records"),
            "log_rank_p": performance.log_rank_p,
            "proportional_hazards_p": performance.proportional_hazards_p,
        }

    def identity(self, performance: SurvivalPerformance) -> dict[str, Any]:
        return {"time": self.outcome.column, "event": self.outcome.event, "horizon": performance.horizon}

    def row(self, performance: SurvivalPerformance, unit: str) -> dict[str, str]:
        count, *others = super().row(performance, unit).items()
        return dict([count, ("Events", f"{performance.events.sum():,}"), *others])

    def chance(self, result: StudyResult) -> dict[str, float]:
        return dict.fromkeys(result.headline.estimates, 0.5)

    def validation_items(self, performance: SurvivalPerformance) -> tuple[list[Table], Chart]:
        tables = [replace(measures.measure_table(performance), title="Metrics"), measures.group_table(performance)]
        return tables, measures.curve_chart(performance, self.outcome.column)

    def answer(self, title: str, prediction: Mapping[str, Any]) -> Answer:
        horizon, times, group = f"{self.outcome.horizon:g}", self.outcome.times, prediction["risk_group"]
        survival, risk = scores(prediction[f"{AT_HORIZON}{horizon}"], percent=True)[0], f"{prediction['risk']:+.2f}"
        curve = Series(
            "Predicted", [0.0, *times], [1.0, *(prediction[f"{CURVE}{time:g}"] for time in times)], width=1.5
        )
        name = f"Survival curve: {title}"
        return Answer(
            f"the model predicts a {survival} chance of no event by time {horizon} ({self.outcome.column}). The risk "
            f"is {risk}, in the {group}-risk group; 0 is that of an average training patient.",
            {"Risk": risk, "Risk group": group, f"Survival at {horizon}": survival},
            Lines(self.outcome.column, "Survival", [curve], name, x_range=(0, times[-1]), y_range=(0, 1)),
        )

    def judged(self, predictions: pd.DataFrame) -> list[JudgedCase]:
        """The error is the number of others with whom the order of the risks is known to be wrong."""
        times, risks = predictions[["time", "risk"]].to_numpy(float).T
        events, cases = predictions["event"].to_numpy(bool), []
        for time, event, risk, group in zip(times, events, risks, predictions["risk_group"], strict=True):
            wrong = (event & (times > time) & (risks > risk)) | (events & (times < time) & (risks < risk))
            known = f"{'Event' if event else 'Censored'} at {cell_text(time)}"
            cases.append(JudgedCase(known, f"Risk: {risk:.2f} ({group})", float(wrong.sum())))
        return cases

    def explained(self, prediction: Mapping[str, Any]) -> str:
        return "the risk"

    @property
    def summed(self) -> str:
        return "the log hazard ratio against an average patient"

    def conversion(self, score: PublishedScore) -> str:
        decision = cast(SurvivalDecision, score.decision)
        baseline = zip(self.outcome.times, np.exp(-decision.hazards), strict=True)
        return (
            "Survival at a time is S to the power exp(sum), where S is "
            f"{listed((f'{share:.4f} at {time:g}' for time, share in baseline), most=20)}. The risk groups divide at a "
            f"sum of {listed(f'{cutoff:.4f}' for cutoff in decision.cutoffs)}."
        )

    def score_scale(self, score: PublishedScore, span: Range) -> tuple[str, dict[str, float]]:
        hazard = cast(SurvivalDecision, score.decision).hazards[self.outcome.times.index(self.outcome.horizon)]
        sums = chance_marks(lambda share: math.log(-math.log(share) / hazard), span) if hazard else {}
        return f"Survival at time {self.outcome.horizon:g}", sums

    def effect_checks(self, units: Units, columns: Floats, coefficients: Floats) -> dict[str, Floats]:
        known, p = ~np.isnan(coefficients), np.full(len(coefficients), np.nan)
        if known.any():
            strata = stratified(units.target[:, 0], units.target[:, 1] > 0, units.groups)
            values = columns[:, known] - columns[:, known].mean(axis=0)
            spreads = values.std(axis=0)
            p[known] = proportional_hazards(values / spreads, strata, coefficients[known] * spreads)
        return {"proportional_hazards_p": p}
