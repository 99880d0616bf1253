"""The classifiers that a study compares, side by side."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import pandas as pd

from EntropyRadiomicsLib.learning.outcomes.classification.performance import ClassPerformance
from EntropyRadiomicsLib.learning.results import StudyResult
from EntropyRadiomicsLib.report.document import Block, Figure, Table
from EntropyRadiomicsLib.report.palette import colours
from EntropyRadiomicsLib.report.sections.classes import measures
from EntropyRadiomicsLib.report.sections.presenter import titled_models
from EntropyRadiomicsLib.report.wording import interval, percents


def each_model(result: StudyResult) -> list[Block]:
    """Give each model's ROC curves and measures."""
    note = f"Sensitivity and specificity are given for {', '.join(result.data.classes)}, in that order."
    return [_roc_by_model(titled_models(result), result.data.classes), Table("Each model", _measures(result), note)]


def metrics_table(result: StudyResult) -> Table:
    """Tabulate each model for Slicer, whose tables have no notes: the headings give the order of the classes."""
    return Table("Metrics", _measures(result, f" ({', '.join(result.data.classes)})"))


def _measures(result: StudyResult, order: str = "") -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Model": title,
            "AUC": interval(*model.auc),
            "Accuracy": interval(*model.accuracy, percent=True),
            f"Sensitivity{order}": percents(model.per_class["sensitivity"]),
            f"Specificity{order}": percents(model.per_class["specificity"]),
        }
        for title, model in titled_models(result).items()
    )


def _roc_by_model(titled: Mapping[str, ClassPerformance], classes: Sequence[str]) -> Figure:
    """Draw two classes in one panel, with a curve for each model. More get a panel for each model."""
    curves = pd.concat(
        measures.roc_curves(model).assign(model=name, model_auc=model.auc.value) for name, model in titled.items()
    )
    if len(classes) == 2:
        caption, panels = "The diagonal is guessing.", [measures.roc_chart(curves, colours(titled), by="model")]
    else:
        caption, panels = "Each class against the rest.", []
        for name, rows in curves.groupby("model", sort=False):
            chart = measures.roc_chart(rows, colours(classes))
            series = [replace(one, note="", width=min(one.width, 1)) for one in chart.series]
            panels.append(
                replace(chart, series=series, title=name, note=measures.auc_note(*titled[name].auc).replace(", ", "\n"))
            )
    return Figure("roc by model", "ROC curves of each model", caption, curves, panels)
