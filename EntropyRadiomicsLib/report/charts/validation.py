"""The figures that show how the models performed."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

import pandas as pd

from EntropyRadiomicsLib.learning.outcomes.classification.performance import ClassPerformance
from EntropyRadiomicsLib.learning.results import StudyResult
from EntropyRadiomicsLib.report.charts.chart import Chart
from EntropyRadiomicsLib.report.description import GRID_METRICS
from EntropyRadiomicsLib.report.plots import performance as plots
from EntropyRadiomicsLib.report.wording import model_title, p_phrase, unit_name

FEWEST_TO_CLUSTER = 6


def validation_charts(result: StudyResult, grid: pd.DataFrame) -> Iterator[Chart]:
    yield from _discrimination(result, result.headline, "performance", "")
    yield from _probabilities(result, result.headline, "probabilities", "")
    for name, test in result.tests.items():
        yield from _discrimination(result, test, name, name)
        yield from _probabilities(result, test, name, name)
    if result.alternatives:
        yield from _comparisons(result)
    if result.permutation and result.permutation_p is not None:
        yield _permutation(result, result.permutation_p)
    if len(grid) >= FEWEST_TO_CLUSTER:
        yield _clusters(grid)


def _one_side(table: pd.DataFrame, classes: Sequence[str]) -> pd.DataFrame:
    """With two classes, one's curve mirrors the other's."""
    both = len(classes) == 2 and table["class"].nunique() == 2
    return table[table["class"] == classes[1]] if both else table


def _curves(performance: ClassPerformance, classes: Sequence[str]) -> pd.DataFrame:
    return _one_side(performance.roc, classes).merge(performance.per_class[["class", "auc"]], on="class")


def _discrimination(result: StudyResult, performance: ClassPerformance, section: str, test: str) -> Iterator[Chart]:
    classes, cohort = result.data.classes, test and f", {test} test"
    if not performance.roc.empty:
        caption = "Each class against the rest. " * (len(classes) > 2)
        caption += "The nearer a curve comes to the top left corner, the better; the diagonal is guessing."
        draw = partial(plots.roc, by="class", names=classes)
        yield Chart(section, f"roc {test}", f"ROC curve{cohort}", caption, _curves(performance, classes), draw)
    counts = performance.confusion.add_prefix("predicted ").rename_axis("true class").reset_index()
    caption = f"The {unit_name(result.data)}s of each true class, by the class predicted. The diagonal is right."
    yield Chart(section, f"confusion {test}", f"Confusion matrix{cohort}", caption, counts, plots.confusion)


def _probabilities(result: StudyResult, performance: ClassPerformance, section: str, test: str) -> Iterator[Chart]:
    classes, cohort = result.data.classes, test and f", {test} test"
    if not performance.calibration.empty:
        yield Chart(
            section,
            f"calibration {test}",
            f"Calibration{cohort}",
            "On the diagonal, a stated probability comes true as often as it says. "
            f"Brier score {performance.brier:.3f}; 0 is perfect.",
            _one_side(performance.calibration, classes),
            partial(plots.calibration, classes=classes),
        )
    if not performance.decision_curve.empty:
        yield Chart(
            section,
            f"decision curve {test}",
            f"Decision curve{cohort}",
            "The benefit of acting when a class's probability passes a threshold. The model helps where its line is "
            "above both acting on everyone (dashed) and on no one (zero).",
            _one_side(performance.decision_curve, classes),
            partial(plots.decision_curve, classes=classes),
        )


def _comparisons(result: StudyResult) -> Iterator[Chart]:
    classes = result.data.classes
    models = {model_title(key): model for key, model in ({"headline": result.headline} | result.alternatives).items()}
    commonest = result.headline.predictions["label"].value_counts(normalize=True).max()
    metrics = (
        ("auc", "AUC", 0.5),
        ("accuracy", "Accuracy", commonest),
        ("balanced_accuracy", "Balanced accuracy", 1 / len(classes)),
    )
    rows = [
        (title, name, *getattr(model, metric), chance)
        for metric, title, chance in metrics
        for name, model in models.items()
    ]
    numbers = pd.DataFrame(rows, columns=["metric", "model", "value", "low", "high", "chance"])
    caption = "Each model on the same folds, with its 95% interval. Dashed lines are what guessing can reach."
    yield Chart("comparisons", "comparison", "Models compared", caption, numbers, plots.estimates)

    curves = pd.concat(
        _curves(model, classes).assign(model=name, model_auc=model.auc.value) for name, model in models.items()
    )
    draw = partial(plots.roc, by="model", names=list(models))
    if len(classes) > 2:
        draw = partial(plots.roc_by_model, classes=classes)
    caption = "Each class against the rest." if len(classes) > 2 else "The diagonal is guessing."
    yield Chart("comparisons", "roc by model", "ROC curves of each model", caption, curves, draw)


def _permutation(result: StudyResult, p: float) -> Chart:
    labels = ["true"] + ["shuffled"] * len(result.permutation)
    numbers = pd.DataFrame({"labels": labels, "auc": [result.headline.auc.value, *result.permutation]})
    caption = f"The analysis was repeated {len(result.permutation):,} times on shuffled labels: {p_phrase(p)}."
    return Chart("permutation", "permutation", "Permutation test", caption, numbers, plots.permutation)


def _clusters(grid: pd.DataFrame) -> Chart:
    metrics = {f"{metric}_mean": GRID_METRICS[metric] for metric in ("accuracy", "f1", "recall", "specificity")}
    caption = (
        "Each dot is a configuration. Ward's method groups those with similar metrics; cluster 1 has the best AUC."
    )
    draw = partial(plots.clusters, metrics=metrics)
    return Chart("clusters", "configuration clusters", "Configurations clustered", caption, grid, draw)
