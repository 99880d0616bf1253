"""The study's model against simpler models, and against shuffled labels."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from EntropyRadiomicsLib.learning.results import StudyResult
from EntropyRadiomicsLib.report.charts import Lines, Series
from EntropyRadiomicsLib.report.document import Figure, Section, Table
from EntropyRadiomicsLib.report.findings import Findings
from EntropyRadiomicsLib.report.metrics import METRICS
from EntropyRadiomicsLib.report.palette import HIGHLIGHT
from EntropyRadiomicsLib.report.sections.estimates import forest_plot
from EntropyRadiomicsLib.report.sections.outcomes import presenter_of
from EntropyRadiomicsLib.report.sections.presenter import Presenter, titled_models
from EntropyRadiomicsLib.report.wording import interval, model_title, p_phrase, p_value, unit_name


def models(findings: Findings) -> Iterator[Section]:
    """Compare the study's model with each alternative."""
    result, presenter = findings.result, presenter_of(findings.result.data.outcome)
    differences = _differences(result, presenter)
    blocks = [differences, _estimates(result, presenter), *presenter.each_model(result)] if result.alternatives else []
    yield Section(
        "Comparisons",
        blocks,
        "against simpler models, on the same folds",
        sheets={"Comparisons": result.comparisons},
        results={
            "alternatives": {name: presenter.results(model) for name, model in result.alternatives.items()},
            "comparisons": result.comparisons.to_dict("records"),
        },
        scene=[differences],
    )


def permutation(findings: Findings) -> Iterator[Section]:
    """Show the score of the true labels among those of the shuffles."""
    result, blocks, summary = findings.result, [], None
    score, shuffled, p = result.headline.score.value, result.permutation, result.permutation_p
    if shuffled:
        summary = {"shuffles": len(shuffled), "p": p}
    if shuffled and p is not None:
        key, least = next(iter(result.headline.estimates)), min(0, score, *shuffled)
        numbers = pd.DataFrame({"labels": ["true"] + ["shuffled"] * len(shuffled), key: [score, *shuffled]})
        counts, edges = np.histogram(shuffled, np.linspace(least, 1, 51))
        top = max(int(counts.max()), 1)
        series = [
            Series("Shuffled labels", edges.repeat(2), np.pad(counts.repeat(2), 1), filled=True),
            Series("True labels", [score, score], [0, top], HIGHLIGHT, width=1.5),
        ]
        chart = Lines(findings.words.score, "Shuffles", series, x_range=(least, 1), y_range=(0, 1.05 * top))
        caption = f"The analysis was repeated {len(shuffled):,} times on shuffled labels: {p_phrase(p)}."
        blocks.append(Figure("permutation", "Permutation test", caption, numbers, [chart]))
    hint = "what shuffled labels achieve"
    yield Section("Permutation test", blocks, hint, sheets={}, results={"permutation": summary}, scene=[])


def _differences(result: StudyResult, presenter: Presenter) -> Table:
    rows = pd.DataFrame(
        {
            "Model": model_title(row.first),
            "Against": model_title(row.second),
            "Difference (95% interval)": interval(row.difference, row.low, row.high, signed=True),
            presenter.test: p_value(row.p),
        }
        for row in result.comparisons.itertuples()
    )
    note = f"Differences are paired by {unit_name(result.data)}. The p-values are not adjusted for their number."
    note += " A model that did worse than chance counts as chance."
    if result.by_site:
        note += " Scores are within sites, except that acquisition, and the difference from it, are over all patients."
    return Table(f"Differences in {presenter.score}", rows, note, words=2)


def _estimates(result: StudyResult, presenter: Presenter) -> Figure:
    lines = [
        (METRICS[metric].title, name, *model.estimates[metric], chance)
        for metric, chance in presenter.chance(result).items()
        for name, model in titled_models(result).items()
    ]
    numbers = pd.DataFrame(lines, columns=["metric", "model", "value", "low", "high", "chance"])
    by_metric = numbers.groupby("metric", sort=False)
    panels = [forest_plot(rows, "model", rows["chance"].iloc[0], title=str(metric)) for metric, rows in by_metric]
    caption = "Each model on the same folds, with its 95% interval. Dashed lines are what guessing can reach."
    return Figure("comparison", "Models compared", caption, numbers, panels)
