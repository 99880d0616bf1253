"""The study's model against simpler models, and against shuffled labels."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from EntropyRadiomicsLib.learning.outcomes.classification.performance import ClassPerformance
from EntropyRadiomicsLib.learning.results import StudyResult
from EntropyRadiomicsLib.report.charts import Lines, Series, guide
from EntropyRadiomicsLib.report.document import Block, Figure, Section, Table
from EntropyRadiomicsLib.report.findings import Findings
from EntropyRadiomicsLib.report.palette import HIGHLIGHT, INK, colours
from EntropyRadiomicsLib.report.sections.classes import measures
from EntropyRadiomicsLib.report.wording import interval, model_title, p_phrase, p_value, percents, unit_name


def models(findings: Findings) -> Iterator[Section]:
    """Compare the study's model with each alternative."""
    result, differences = findings.result, _differences(findings.result)
    blocks: list[Block] = []
    if result.alternatives:
        note = f"Sensitivity and specificity are given for {', '.join(result.data.classes)}, in that order."
        roc = _roc_by_model(_titled(result), result.data.classes)
        blocks = [differences, _estimates(result), roc, Table("Each model", _measures(result), note)]
    yield Section(
        "Comparisons",
        blocks,
        "against simpler models, on the same folds",
        sheets={"Comparisons": result.comparisons},
        results={
            "alternatives": {name: measures.performance_results(model) for name, model in result.alternatives.items()},
            "comparisons": result.comparisons.to_dict("records"),
        },
        scene=[differences],
    )


def permutation(findings: Findings) -> Iterator[Section]:
    """Show the AUC of the true labels among those of the shuffles."""
    result, blocks, summary = findings.result, [], None
    auc, shuffled, p = result.headline.auc.value, result.permutation, result.permutation_p
    if shuffled:
        summary = {"shuffles": len(shuffled), "p": p}
    if shuffled and p is not None:
        numbers = pd.DataFrame({"labels": ["true"] + ["shuffled"] * len(shuffled), "auc": [auc, *shuffled]})
        counts, edges = np.histogram(shuffled, np.linspace(0, 1, 51))
        top = max(int(counts.max()), 1)
        series = [
            Series("Shuffled labels", edges.repeat(2), np.pad(counts.repeat(2), 1), filled=True),
            Series("True labels", [auc, auc], [0, top], HIGHLIGHT, width=1.5),
        ]
        chart = Lines("AUC", "Shuffles", series, x_range=(0, 1), y_range=(0, 1.05 * top))
        caption = f"The analysis was repeated {len(shuffled):,} times on shuffled labels: {p_phrase(p)}."
        blocks.append(Figure("permutation", "Permutation test", caption, numbers, [chart]))
    hint = "what shuffled labels achieve"
    yield Section("Permutation test", blocks, hint, sheets={}, results={"permutation": summary}, scene=[])


def metrics_table(result: StudyResult) -> Table:
    """Tabulate each model for Slicer, whose tables have no notes: the headings give the order of the classes."""
    return Table("Metrics", _measures(result, f" ({', '.join(result.data.classes)})"))


def _titled(result: StudyResult) -> dict[str, ClassPerformance]:
    return {model_title(key): model for key, model in ({"headline": result.headline} | result.alternatives).items()}


def _measures(result: StudyResult, order: str = "") -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Model": title,
            "AUC": interval(*model.auc),
            "Accuracy": interval(*model.accuracy, percent=True),
            f"Sensitivity{order}": percents(model.per_class["sensitivity"]),
            f"Specificity{order}": percents(model.per_class["specificity"]),
        }
        for title, model in _titled(result).items()
    )


def _differences(result: StudyResult) -> Table:
    rows = pd.DataFrame(
        {
            "Model": model_title(row.first),
            "Against": model_title(row.second),
            "Difference (95% interval)": interval(row.difference, row.low, row.high, signed=True),
            "DeLong's p": p_value(row.p),
        }
        for row in result.comparisons.itertuples()
    )
    note = f"Differences are paired by {unit_name(result.data)}. The p-values are not adjusted for their number."
    note += " A model that did worse than chance counts as chance."
    if result.by_site:
        note += " AUCs are within sites, except that acquisition, and the difference from it, are over all patients."
    return Table("Differences in AUC", rows, note, words=2)


def _estimates(result: StudyResult) -> Figure:
    chance = {
        "auc": 0.5,
        "accuracy": measures.commonest_share(result.headline),
        "balanced_accuracy": 1 / len(result.data.classes),
    }
    lines = [
        (title, name, *model.estimates[metric], chance[metric])
        for metric, title in measures.TITLES.items()
        for name, model in _titled(result).items()
    ]
    numbers = pd.DataFrame(lines, columns=["metric", "model", "value", "low", "high", "chance"])
    panels = []
    for metric, rows in numbers.groupby("metric", sort=False):
        series = [guide("Chance", rows["chance"].iloc[[0, 0]], [-1, len(rows)])]
        for y, row in enumerate(rows.itertuples()):
            series.append(Series(row.model, [row.low, row.high], [y, y], width=2, keyed=False))
        series.append(Series("Estimate", rows["value"], range(len(rows)), INK, "none", "circle", keyed=False))
        lowest = max(0, rows[["low", "value", "chance"]].min(axis=None) - 0.05)
        panels.append(Lines("", "", series, metric, x_range=(lowest, 1), rows=list(rows["model"])))
    caption = "Each model on the same folds, with its 95% interval. Dashed lines are what guessing can reach."
    return Figure("comparison", "Models compared", caption, numbers, panels)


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
            panels.append(replace(chart, series=series, title=name, note=measures.auc_note(titled[name].auc.value)))
    return Figure("roc by model", "ROC curves of each model", caption, curves, panels)
