"""The words and tables of a study of a measured value."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, cast

import pandas as pd

from EntropyRadiomicsLib.learning.outcomes.value.decision import ValueDecision
from EntropyRadiomicsLib.learning.outcomes.value.performance import ValuePerformance
from EntropyRadiomicsLib.learning.results import PublishedScore, StudyResult
from EntropyRadiomicsLib.report.charts import Chart, Range, round_marks
from EntropyRadiomicsLib.report.document import Table
from EntropyRadiomicsLib.report.metrics import amount_interval, amounts
from EntropyRadiomicsLib.report.sections.presenter import Answer, JudgedCase, Presenter, unbeaten_rival
from EntropyRadiomicsLib.report.sections.value import measures
from EntropyRadiomicsLib.report.wording import cell_text, interval


class ValuePresenter(Presenter):
    score, a_score, labels = "R²", "an R²", "measured values"
    comparable = "patients with different values"
    purpose = "predicting the value"
    response = "the value's rank"
    least_scores = (0.8, 0.6, 0.3)
    effect, is_ratio = "Change", False
    wide = 0.35

    @property
    def subject(self) -> str:
        return f"the value of {self.outcome.column}"

    @property
    def goal(self) -> str:
        return f"predict “{self.outcome.column}”"

    def shown(self, result: StudyResult) -> str:
        return f"The model predicted “{self.outcome.column}” {self.graded(result)}{unbeaten_rival(result)}."

    def quality(self, result: StudyResult) -> str:
        found: ValuePerformance = result.headline
        return (
            f"The mean absolute error was {amount_interval(*found.mae)}; always predicting the mean would give "
            f"{amounts(found.mae_of_guessing)[0]}. The 95% prediction intervals held the measured value for "
            f"{interval(*found.coverage, percent=True)}."
        )

    def misfit(self, performance: ValuePerformance) -> str:
        error, low, high = performance.mean_error
        if not low * high > 0:
            return ""
        return f"Their predictions were too {'low' if error > 0 else 'high'} by {amounts(abs(error))[0]} on average."

    def may_be_in_another_unit(self, performance: ValuePerformance) -> bool:
        return abs(performance.mean_error.value) > performance.mae_of_guessing

    def results(self, performance: ValuePerformance) -> dict[str, Any]:
        estimates = ("calibration_slope", "mean_error", "coverage")
        return performance.summary() | {name: getattr(performance, name)._asdict() for name in estimates}

    def validation_items(self, performance: ValuePerformance) -> tuple[list[Table], Chart]:
        table = replace(measures.measure_table(performance), title="Metrics")
        return [table], measures.agreement_chart(performance, self.outcome.column)

    def answer(self, title: str, prediction: Mapping[str, Any]) -> Answer:
        value, low, high = amounts(*(prediction[key] for key in ("predicted", "predicted_low", "predicted_high")))
        return Answer(
            f"the model predicts {value} for {self.outcome.column}, with a 95% prediction interval of {low} to {high}.",
            {"Predicted": value, "95% prediction interval": f"{low} to {high}"},
        )

    def judged(self, predictions: pd.DataFrame) -> list[JudgedCase]:
        return [
            JudgedCase(f"Measured: {cell_text(label, 3)}", f"Predicted: {cell_text(value, 3)}", abs(label - value))
            for label, value in zip(predictions["label"], predictions["predicted"], strict=True)
        ]

    def explained(self, prediction: Mapping[str, Any]) -> str:
        return "the predicted value"

    @property
    def summed(self) -> str:
        return f"the predicted “{self.outcome.column}”"

    def conversion(self, score: PublishedScore) -> str:
        reach = amounts(cast(ValueDecision, score.decision).reach)[0]
        return f"For an average patient, the 95% prediction interval reaches {reach} to either side of the sum."

    def score_scale(self, score: PublishedScore, span: Range) -> tuple[str, dict[str, float]]:
        return f"Predicted {self.outcome.column}", {f"{mark:.6g}": mark for mark in round_marks(*span, 12)}
