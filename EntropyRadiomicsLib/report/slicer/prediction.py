"""What Slicer shows of a model and of its predictions."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import pandas as pd

from EntropyRadiomicsLib.extraction.catalogue import describe
from EntropyRadiomicsLib.learning.model.trained import TrainedModel
from EntropyRadiomicsLib.learning.outcomes.classification.performance import ClassPerformance
from EntropyRadiomicsLib.report.charts import Bars, Chart
from EntropyRadiomicsLib.report.document import Summary, Table
from EntropyRadiomicsLib.report.render.scene import Page, notes_table, page
from EntropyRadiomicsLib.report.sections.classes.measures import auc_and_accuracy, scene_items
from EntropyRadiomicsLib.report.wording import finding_sentences, scores
from EntropyRadiomicsLib.stats.intervals import Estimate

MOST_REGIONS_IN_WORDS = 6
_CONTRIBUTION = re.compile(r"(.+?) ([+-][\d.e+-]+)(?:; |$)")


class _Verdict(NamedTuple):
    title: str
    predicted: str
    shares: dict[str, float]


def model_sentences(model: TrainedModel) -> list[str]:
    """Say what the model predicts, and how well it did on patients that it had not seen."""
    summary = model.summary
    return [
        f"This model predicts {model.label_column} ({', '.join(model.classes)}).",
        f"Its study had {summary['patients']:,} patients and used {summary['design']}.",
        f"On patients that it had not seen, {_figures(summary)}; the brackets hold 95% intervals.",
        *(f"In the {name} test, {_figures(test)}." for name, test in summary["tests"].items()),
        *finding_sentences(summary),
        *filter(None, [model.decision_rule, model.privacy_notice]),
    ]


def _figures(summary: dict[str, Any]) -> str:
    auc = Estimate(**summary["auc"]) if summary["auc"] else None
    return auc_and_accuracy(auc, Estimate(**summary["accuracy"]))


def prediction_page(
    predictions: pd.DataFrame, model: TrainedModel, warnings: Sequence[str], validation: ClassPerformance | None
) -> Page:
    """Show each region's probabilities and main contributions, and the validation if the cases have labels."""
    verdicts = _verdicts(predictions, model.classes)
    reasons = _contributions(predictions)
    probabilities = [
        {"Region": title, "Predicted": predicted}
        | {f"Probability of {name}": scores(share, percent=True)[0] for name, share in shares.items()}
        for title, predicted, shares in verdicts
    ]
    tables = [
        Table("Probabilities", pd.DataFrame(probabilities)),
        Table("Main contributions", reasons),
        Table("Prediction table", predictions, exact=True),
    ]
    summary = [f"Scored {len(predictions):,} regions."]
    charts: list[Chart] = []
    if len(verdicts) <= MOST_REGIONS_IN_WORDS:
        summary = [_sentence(*verdict) for verdict in verdicts]
        charts = [_probability_chart(title, shares) for title, _, shares in verdicts]
    if len(predictions) <= MOST_REGIONS_IN_WORDS:
        charts += [_contribution_chart(title, rows) for title, rows in reasons.groupby("Region", sort=False)]
    if validation is not None:
        figures = auc_and_accuracy(validation.auc, validation.accuracy, verb="is")
        summary.append(f"Against these cases' own labels, {figures}.")
        by_class, confusion, roc = scene_items(validation, "patient")
        tables += [by_class, confusion]
        charts.insert(0, roc)
    summary += filter(None, [model.decision_rule, model.privacy_notice, "For research use only."])
    if warnings:
        tables.append(notes_table(warnings))
    return replace(page(Summary(summary, warnings=warnings), tables, charts), values=2)


def _title(row: dict[str, Any]) -> str:
    place = f"slice {row['slice']}" if row.get("slice") else ""
    return ", ".join(filter(None, (row["patient"], row.get("segment"), place)))


def _verdicts(predictions: pd.DataFrame, classes: Sequence[str]) -> list[_Verdict]:
    """List the predictions: pooled where the model was validated on pooled rows, and also singly if they are few."""
    rows = predictions.to_dict("records")

    def verdict(title: str, row: dict[str, Any], prefix: str) -> _Verdict:
        return _Verdict(title, row[f"{prefix}predicted"], {name: row[f"{prefix}p_{name}"] for name in classes})

    single = [verdict(_title(row), row, "") for row in rows]
    if "overall_predicted" not in predictions:
        return single
    units = defaultdict(list)
    for row in rows:
        units[row["patient"], *(row[f"overall_p_{name}"] for name in classes)].append(row)
    pooled = [
        verdict(
            f"{unit[0]['patient']}, {len(unit)} regions together" if unit[1:] else _title(unit[0]), unit[0], "overall_"
        )
        for unit in units.values()
    ]
    return pooled + single if len(pooled) == 1 and len(single) < MOST_REGIONS_IN_WORDS else pooled


def _sentence(title: str, predicted: str, shares: dict[str, float]) -> str:
    parts = (f"{name} {scores(share, percent=True)[0]}" for name, share in shares.items())
    return f"{title}: the model predicts {predicted}. Probabilities: {', '.join(parts)}."


def _contributions(predictions: pd.DataFrame) -> pd.DataFrame:
    lines = [
        (
            _title(row),
            row["predicted"],
            name,
            float(change),
            entry.formula if (entry := describe(name)) else "",
        )
        for row in predictions.to_dict("records")
        for name, change in _CONTRIBUTION.findall(row["contributions"])
    ]
    return pd.DataFrame(lines, columns=["Region", "Class", "Predictor", "Change in probability", "What it measures"])


def _probability_chart(title: str, shares: dict[str, float]) -> Bars:
    return Bars("Probability", [*shares], [*shares.values()], f"Probabilities: {title}", label_title="Class", reach=1.0)


def _contribution_chart(title: str, rows: pd.DataFrame) -> Bars:
    axis = f"Change in the probability of {rows['Class'].iloc[0]}"
    return Bars(axis, list(rows["Predictor"]), list(rows["Change in probability"]), f"Main contributions: {title}")
