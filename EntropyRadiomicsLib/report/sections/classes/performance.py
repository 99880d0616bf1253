"""How well the study's model predicts, in the folds and in the tests."""

from collections.abc import Iterator

import pandas as pd

from EntropyRadiomicsLib.learning.outcomes.classification.performance import ClassPerformance
from EntropyRadiomicsLib.report.charts import Lines, Series, guide
from EntropyRadiomicsLib.report.document import Block, Figure, Section, Table
from EntropyRadiomicsLib.report.findings import Findings
from EntropyRadiomicsLib.report.palette import colours
from EntropyRadiomicsLib.report.plots import heatmaps
from EntropyRadiomicsLib.report.sections.classes import measures
from EntropyRadiomicsLib.report.sections.classes.comparisons import metrics_table
from EntropyRadiomicsLib.report.wording import unit_name


def headline(findings: Findings) -> Iterator[Section]:
    """Show the nested estimate. The workbook and results.json have every model's measures here."""
    result, unit = findings.result, unit_name(findings.result.data)
    nested = result.headline
    models = {"headline": nested} | result.tests | result.alternatives
    estimates = [
        (name, model.design, metric, *estimate)
        for name, model in models.items()
        for metric, estimate in model.estimates.items()
    ]
    per_class = pd.concat({name: model.per_class for name, model in models.items()}, names=["model"])
    yield Section(
        "How well it predicts",
        [
            f"Each {unit} was predicted by a model that was chosen and fitted without that patient.",
            *_discrimination(nested, unit),
            measures.class_table(nested, unit),
        ],
        sheets={
            "Performance": pd.DataFrame(estimates, columns=["model", "design", "metric", "value", "low", "high"]),
            "Classes": per_class.reset_index("model"),
            "Confusion": measures.confusion_frame(nested),
            "Predictions": nested.predictions,
        },
        results={
            "classes": list(result.data.classes),
            "positive": nested.positive,
            **measures.performance_results(nested),
            "tests": {name: measures.performance_results(test) for name, test in result.tests.items()},
        },
        scene=[metrics_table(result), *measures.scene_items(nested, unit), Table("Predictions", nested.predictions)],
    )


def probabilities(findings: Findings) -> Iterator[Section]:
    """Show the calibration and the decision curve of the nested predictions."""
    blocks = list(_probabilities(findings.result.headline))
    hint = "can its probabilities be trusted, and would they help?"
    yield Section("Calibration and decision curve", blocks, hint, sheets={}, results={}, scene=[])


def tests(findings: Findings) -> Iterator[Section]:
    """Give the held-out and the external test a section each."""
    unit = unit_name(findings.result.data)
    for name, test in findings.result.tests.items():
        blocks: list[Block] = [
            measures.score_cards(test),
            *_discrimination(test, unit, name),
            *_probabilities(test, name),
            measures.class_table(test, unit),
        ]
        yield Section(
            f"{name.capitalize()} test",
            blocks,
            "patients kept apart from the start",
            sheets={f"Predictions, {name}": test.predictions},
            results={},
            scene=measures.scene_items(test, unit, f" ({name})"),
        )


def _discrimination(performance: ClassPerformance, unit: str, test: str = "") -> Iterator[Figure]:
    classes, cohort = list(performance.confusion.index), f", {test} test" if test else ""
    if not (curves := measures.roc_curves(performance)).empty:
        caption = "The nearer a curve comes to the top left corner, the better; the diagonal is guessing."
        if len(classes) > 2:
            caption = f"Each class against the rest. {caption}"
        caption += _for_positive(performance)
        chart = measures.roc_chart(curves, colours(classes))
        yield Figure(f"roc {test}", f"ROC curve{cohort}", caption, curves, [chart])
    caption = f"The {unit}s of each true class, by the class predicted. The diagonal is right."
    counts = measures.confusion_frame(performance)
    yield Figure(f"confusion {test}", f"Confusion matrix{cohort}", caption, counts, heatmaps.confusion)


def _probabilities(performance: ClassPerformance, test: str = "") -> Iterator[Figure]:
    colour, cohort = colours(performance.confusion.index), f", {test} test" if test else ""
    if not (bins := measures.of_shown_classes(performance.calibration, performance)).empty:
        caption = (
            "On the diagonal, a stated probability comes true as often as it says. "
            f"Brier score {performance.brier:.3f}; 0 is perfect.{_for_positive(performance)}"
        )
        series = [
            Series(name, rows["predicted"], rows["observed"], colour[name], marker="circle")
            for name, rows in bins.groupby("class", sort=False)
        ]
        chart = measures.unit_square("Predicted probability", "Observed share", series, diagonal="Perfect")
        yield Figure(f"calibration {test}", f"Calibration{cohort}", caption, bins, [chart])
    if not (curves := measures.of_shown_classes(performance.decision_curve, performance)).empty:
        caption = (
            "The benefit of acting when a class's probability passes a threshold. The model helps where its line is "
            f"above both acting on everyone (dashed) and on no one (zero).{_for_positive(performance)}"
        )
        yield Figure(f"decision curve {test}", f"Decision curve{cohort}", caption, curves, [_benefit(curves, colour)])


def _for_positive(performance: ClassPerformance) -> str:
    return f" The positive class is “{performance.positive}”." if performance.positive else ""


def _benefit(curves: pd.DataFrame, colour: dict[str, str]) -> Lines:
    series = [guide("No one", [0.0, 1.0], [0.0, 0.0], line="solid")]
    for name, rows in curves.groupby("class", sort=False):
        series.append(Series(name, rows["threshold"], rows["net_benefit"], colour[name], width=1.5))
        series.append(guide(f"{name}, everyone", rows["threshold"], rows["treat_all"], colour[name]))
    best = max(curves[["net_benefit", "treat_all"]].max(axis=None), 0.05)
    y_range = (-0.15 * best, 1.08 * best)
    return Lines("Threshold probability", "Net benefit", series, x_range=(0, 1), y_range=y_range, square=True)
