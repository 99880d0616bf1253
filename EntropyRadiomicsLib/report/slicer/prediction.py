"""What Slicer shows of a model and of its predictions."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import pandas as pd

from EntropyRadiomicsLib.extraction.catalogue import describe
from EntropyRadiomicsLib.learning.model.trained import TrainedModel
from EntropyRadiomicsLib.learning.outcomes import Performance
from EntropyRadiomicsLib.report.charts import Bars, Chart
from EntropyRadiomicsLib.report.document import Summary, Table
from EntropyRadiomicsLib.report.metrics import recorded, two_measures
from EntropyRadiomicsLib.report.render.scene import Page, notes_table, page
from EntropyRadiomicsLib.report.sections.outcomes import presenter_of
from EntropyRadiomicsLib.report.sections.presenter import Presenter
from EntropyRadiomicsLib.report.slicer.naming import readable
from EntropyRadiomicsLib.report.slicer.standing import standing
from EntropyRadiomicsLib.report.wording import finding_sentences

MOST_REGIONS_IN_WORDS = 6
POOLED = "overall_"
_CONTRIBUTION = re.compile(r"(.+?) ([+-][\d.e+-]+)(?:; |$)")

Row = dict[str, Any]


def model_sentences(model: TrainedModel) -> list[str]:
    """Say what the model predicts, and how well it did on patients that it had not seen."""
    summary = model.summary
    return [
        f"This model predicts {presenter_of(model.outcome).subject}.",
        f"Its study had {summary['patients']:,} patients and used {summary['design']}.",
        f"On patients that it had not seen, {two_measures(recorded(summary))}; the brackets hold 95% intervals.",
        *(f"In the {name} test, {two_measures(recorded(test))}." for name, test in summary["tests"].items()),
        *finding_sentences(summary),
        *filter(None, [model.decision_rule, model.privacy_notice]),
    ]


def prediction_page(
    predictions: pd.DataFrame,
    model: TrainedModel,
    warnings: Sequence[str],
    validation: Performance | None,
    features: pd.DataFrame | None = None,
) -> Page:
    """Show each region's prediction and main contributions, and the validation if the cases have labels.

    With the regions' `features`, also show where a few lesions lie among the training classes.
    """
    presenter = presenter_of(model.outcome)
    answers = [(title, presenter.answer(title, row)) for title, row in _shown_rows(predictions)]
    reasons = _contributions(predictions, presenter)
    tables = [
        Table(presenter.answers, pd.DataFrame({"Region": title} | answer.cells for title, answer in answers)),
        Table("Main contributions", reasons),
        Table("Prediction table", predictions, exact=True),
    ]
    summary = [f"Scored {len(predictions):,} regions."]
    charts: list[Chart] = []
    if len(answers) <= MOST_REGIONS_IN_WORDS:
        summary = [f"{title}: {answer.sentence}" for title, answer in answers]
        charts = [answer.chart for _, answer in answers if answer.chart]
    if len(predictions) <= MOST_REGIONS_IN_WORDS:
        charts += [_contribution_chart(title, rows) for title, rows in reasons.groupby("Region", sort=False)]
    if features is not None and len(answers) <= MOST_REGIONS_IN_WORDS and features["patient"].nunique() == 1:
        comparison, spreads = standing(model, features)
        tables, charts = [*tables, *comparison], [*charts, *spreads]
    if validation is not None:
        summary.append(f"Against these cases' own labels, {two_measures(validation.estimates, verb='is')}.")
        measures, chart = presenter.validation_items(validation)
        tables, charts = [*tables, *measures], [chart, *charts]
    summary += filter(None, [model.decision_rule, model.privacy_notice, "For research use only."])
    if warnings:
        tables.append(notes_table(warnings))
    return replace(page(Summary(summary, warnings=warnings), tables, charts), values=2)


def _title(row: Row) -> str:
    place = f"slice {row['slice']}" if row.get("slice") else ""
    return ", ".join(filter(None, (row["patient"], row.get("segment"), place)))


def _shown_rows(predictions: pd.DataFrame) -> list[tuple[str, Row]]:
    """Title the predictions: pooled where the model was validated on pooled rows, and also singly if they are few."""
    rows, columns = predictions.to_dict("records"), [name for name in predictions if name.startswith(POOLED)]
    single = [(_title(row), row) for row in rows]
    if not columns:
        return single
    units = defaultdict(list)
    for row in rows:
        units[row["patient"], *(str(row[name]) for name in columns)].append(row)
    pooled = [
        (
            f"{first['patient']}, {1 + len(others)} regions together" if others else _title(first),
            {name.removeprefix(POOLED): first[name] for name in columns},
        )
        for first, *others in units.values()
    ]
    return pooled + single if len(pooled) == 1 and len(single) < MOST_REGIONS_IN_WORDS else pooled


def _contributions(predictions: pd.DataFrame, presenter: Presenter) -> pd.DataFrame:
    lines = [
        (_title(row), name, float(change), presenter.explained(row), entry.formula if (entry := describe(name)) else "")
        for row in predictions.to_dict("records")
        for name, change in _CONTRIBUTION.findall(row["contributions"])
    ]
    return pd.DataFrame(lines, columns=["Region", "Predictor", "Change", "In", "What it measures"])


def _contribution_chart(title: str, rows: pd.DataFrame) -> Bars:
    axis = f"Change in {rows['In'].iloc[0]}"
    return Bars(
        axis, [readable(name) for name in rows["Predictor"]], list(rows["Change"]), f"Main contributions: {title}"
    )
