"""How well the study's model predicts, in the folds and in the tests."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import pandas as pd

from EntropyRadiomicsLib.learning.outcomes.classification.performance import ClassPerformance
from EntropyRadiomicsLib.report.benefit import CAPTION, clinical_rival, decision_chart
from EntropyRadiomicsLib.report.charts import Series
from EntropyRadiomicsLib.report.document import Block, Figure, Section, Table
from EntropyRadiomicsLib.report.findings import Findings
from EntropyRadiomicsLib.report.palette import colours
from EntropyRadiomicsLib.report.plots import heatmaps
from EntropyRadiomicsLib.report.sections.classes import measures
from EntropyRadiomicsLib.report.sections.classes.comparisons import metrics_table
from EntropyRadiomicsLib.report.sections.measured import cards, performance_sheet, tested_once
from EntropyRadiomicsLib.report.wording import interval, model_title, unit_name


def headline(findings: Findings) -> Iterator[Section]:
    """Show the nested estimate. The workbook and results.json have every model's measures here."""
    result, unit = findings.result, unit_name(findings.result.data)
    nested = result.headline
    models = {"headline": nested} | result.tests | result.alternatives
    per_class = pd.concat({name: model.per_class for name, model in models.items()}, names=["model"])
    yield Section(
        "How well it predicts",
        [
            f"Each {unit} was predicted by a model that was chosen and fitted without that patient.",
            *_discrimination(nested, unit),
            measures.class_table(nested, unit),
        ],
        sheets={
            "Performance": performance_sheet(models),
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
    nested = findings.result.headline
    blocks = list(_probabilities(nested, findings.result.alternatives))
    yield Section("Calibration and decision curve", blocks, sheets={}, results={}, scene=[_calibration_table(nested)])


def tests(findings: Findings) -> Iterator[Section]:
    """Give the held-out and the external test a section each."""
    unit = unit_name(findings.result.data)
    for name, test in findings.result.tests.items():
        blocks: list[Block] = [
            tested_once(test, unit),
            cards(test),
            *_discrimination(test, unit, name),
            measures.class_table(test, unit),
            Section(
                f"Calibration and decision curve in the {name} test",
                list(_probabilities(test, findings.result.test_alternatives.get(name, {}), name)),
            ),
        ]
        yield Section(
            f"{name.capitalize()} test",
            blocks,
            sheets={f"Predictions, {name}": test.predictions},
            results={},
            scene=[*measures.scene_items(test, unit, f" ({name})"), _calibration_table(test, name)],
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


def _probabilities(
    performance: ClassPerformance, rivals: Mapping[str, ClassPerformance], test: str = ""
) -> Iterator[Figure | Table]:
    colour, cohort = colours(performance.confusion.index), f", {test} test" if test else ""
    bins = measures.of_shown_classes(performance.calibration, performance)
    caption = (
        "On the diagonal, a stated probability comes true as often as it says. Each point is a group of about equal "
        f"size. Brier score {performance.brier:.3f}; 0 is perfect.{_for_positive(performance)}"
    )
    panels = []
    for name, rows in bins.groupby("class", sort=False):
        points = Series(name, rows["predicted"], rows["observed"], colour[name], marker="circle", keyed=False)
        chart = measures.unit_square("Predicted probability", "Observed share", [points], diagonal="Perfect")
        panels.append(replace(chart, title=name))
    yield Figure(f"calibration {test}", f"Calibration{cohort}", caption, bins, panels)
    yield _decision_curve(performance, rivals, test)
    yield _calibration_table(performance, test)


def _calibration_table(performance: ClassPerformance, test: str = "") -> Table:
    lines = measures.of_shown_classes(performance.per_class, performance)
    rows = [
        [
            line["class"],
            *(interval(*measures.estimate_in(line, f"calibration_{name}")) for name in ("slope", "intercept")),
        ]
        for line in lines.to_dict("records")
    ]
    note = (
        "The slope should be 1: under it, the probabilities are too extreme. The intercept should be 0: under it, they "
        "are too high. 95% intervals are in brackets."
    )
    if not test:
        note += " Folds of one cohort keep the intercept near 0; only other patients can test it."
    if lines["calibration_slope"].isna().any():
        note += (
            " There is no slope where the probabilities are all equal or part the classes perfectly, or with one class."
        )
    title = f"Calibration slope and intercept{f' ({test})' if test else ''}"
    return Table(title, pd.DataFrame(rows, columns=["Class", "Slope", "Intercept"]), note)


def _decision_curve(performance: ClassPerformance, rivals: Mapping[str, ClassPerformance], test: str) -> Figure:
    """Give each shown class a panel with the clinical rival."""
    curves, columns = performance.decision_curve, {model_title("headline"): "net_benefit"}
    if clinical := clinical_rival(rivals):
        columns[model_title(clinical)] = f"net_benefit_{clinical}"
        curves = curves.assign(**{f"net_benefit_{clinical}": rivals[clinical].decision_curve["net_benefit"]})
    curves = measures.of_shown_classes(curves, performance)
    panels = [
        decision_chart(
            rows["threshold"],
            {title: rows[column] for title, column in columns.items()},
            rows["treat_all"],
            "" if performance.positive else name,
        )
        for name, rows in curves.groupby("class", sort=False)
    ]
    caption = CAPTION + (_for_positive(performance) or " Each panel is for treating one class.")
    return Figure(
        f"decision curve {test}", f"Decision curve{f', {test} test' if test else ''}", caption, curves, panels
    )


def _for_positive(performance: ClassPerformance) -> str:
    return f" The positive class is “{performance.positive}”." if performance.positive else ""
