"""What Slicer shows of a model and of its predictions."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

import pandas as pd

from EntropyRadiomicsLib.extraction.catalogue import describe
from EntropyRadiomicsLib.learning.model import TrainedModel
from EntropyRadiomicsLib.learning.results import Performance
from EntropyRadiomicsLib.report import scene
from EntropyRadiomicsLib.report.scene import Chart, Page
from EntropyRadiomicsLib.report.scene_study import performance_tables, roc_chart
from EntropyRadiomicsLib.report.wording import interval, listed, scores

MOST_REGIONS_IN_WORDS = 6
_CONTRIBUTION = re.compile(r"(.+?) ([+-][\d.e+-]+)(?:; |$)")


def model_sentences(model: TrainedModel) -> list[str]:
    """What the model predicts, and how well it did on patients that it had not seen."""
    summary = model.summary
    return [
        f"This model predicts {model.label_column}: {listed(model.classes)}.",
        f"In {summary['design']} of {summary['patients']:,} patients, its AUC was {interval(**summary['auc'])} and its "
        f"accuracy {interval(**summary['accuracy'], percent=True)}, with 95% intervals.",
    ]


def prediction_page(
    predictions: pd.DataFrame, model: TrainedModel, warnings: Sequence[str], validation: Performance | None
) -> Page:
    verdicts = _verdicts(predictions, model.classes)
    reasons = _contributions(predictions)
    probabilities = [
        {"Region": title, "Predicted": predicted}
        | {f"Probability of {name}": scores(share, percent=True)[0] for name, share in shares.items()}
        for title, (predicted, shares) in verdicts.items()
    ]
    tables = [
        scene.readable_table("Probabilities", pd.DataFrame(probabilities)),
        scene.readable_table("Main contributions", reasons),
        scene.exact_table("Prediction table", predictions),
    ]
    summary, charts = [f"Scored {len(predictions):,} regions."], []
    if len(verdicts) <= MOST_REGIONS_IN_WORDS:
        summary = [_sentence(title, *verdict) for title, verdict in verdicts.items()]
        charts = [_probability_chart(title, shares) for title, (_, shares) in verdicts.items()]
    if len(predictions) <= MOST_REGIONS_IN_WORDS:
        charts += [_contribution_chart(title, rows) for title, rows in reasons.groupby("Region", sort=False)]
    if validation is not None:
        summary.append(
            f"Against these cases' own labels, the AUC is {interval(*validation.auc)} and the accuracy "
            f"{interval(*validation.accuracy, percent=True)}."
        )
        tables += performance_tables(validation, "patient")
        charts.insert(0, roc_chart(validation))
    if warnings:
        tables.append(scene.readable_table("Notes", pd.DataFrame({"Note": warnings})))
    return Page([*summary, "For research use only."], scene.shortened(warnings, "Notes"), tables, charts, values=2)


def _title(row: dict[str, Any], *, with_slice: bool = True) -> str:
    place = f"slice {row['slice']}" if with_slice and row.get("slice") else ""
    return ", ".join(filter(None, (row["patient"], row.get("segment"), place)))


def _verdicts(predictions: pd.DataFrame, classes: Sequence[str]) -> dict[str, tuple[str, dict[str, float]]]:
    """The class and the probabilities by region. Where a model pools a patient's rows, that is what was validated."""
    prefix = "overall_" if "overall_predicted" in predictions else ""
    rows = predictions.to_dict("records")
    verdicts: dict[tuple[Any, ...], list[str]] = {}
    for number, row in enumerate(rows):
        verdict = (
            row["patient"] if prefix else number,
            row[f"{prefix}predicted"],
            *(row[f"{prefix}p_{name}"] for name in classes),
        )
        verdicts.setdefault(verdict, []).append(_title(row, with_slice=not prefix))
    named: dict[str, tuple[str, dict[str, float]]] = {}
    for (_, predicted, *shares), titles in verdicts.items():
        title = listed(dict.fromkeys(titles), most=3) + " (pooled)" * (len(titles) > 1)
        title += f" (line {len(named) + 1})" * (title in named)
        named[title] = predicted, dict(zip(classes, shares, strict=True))
    return named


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


def _probability_chart(title: str, shares: dict[str, float]) -> Chart:
    name = f"Probabilities: {title}"
    return scene.bar_chart(name, name, "Probability", list(shares.items()), reach=1.0)


def _contribution_chart(title: str, rows: pd.DataFrame) -> Chart:
    bars = list(zip(rows["Predictor"], rows["Change in probability"], strict=True))
    name = f"Main contributions: {title}"
    return scene.bar_chart(name, name, f"Change in the probability of {rows['Class'].iloc[0]}", bars)
