"""The score by each setting that the folds chose among, and how alike the selected features are."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from EntropyRadiomicsLib.learning.results import StudyResult
from EntropyRadiomicsLib.report.charts import Lines, Series
from EntropyRadiomicsLib.report.document import Figure, Section
from EntropyRadiomicsLib.report.findings import Findings
from EntropyRadiomicsLib.report.plots import heatmaps
from EntropyRadiomicsLib.report.sections.importance import final_importance
from EntropyRadiomicsLib.report.wording import model_title
from EntropyRadiomicsLib.stats.correlation import FEWEST_PATIENTS, similar_together

_TITLES = {"trees": "Trees", "split_features": "Features tried at a split"}
_WIDE = 50
"""Values that span this factor are drawn by their logarithms."""
_MARGIN = 0.03
"""Room above and below the scores, or a thousandth would fill the axis."""


def curves(findings: Findings) -> Iterator[Section]:
    """Plot the score by each parameter that had three values or more."""
    numbers, score = findings.result.tuning, findings.words.score
    if numbers.empty:
        return
    panels, y_range = [], (numbers["score"].min() - _MARGIN, numbers["score"].max() + _MARGIN)
    for (estimator, parameter), rows in numbers.groupby(["estimator", "parameter"], sort=False):
        x, title = rows["value"], _TITLES.get(str(parameter), str(parameter))
        if x.max() >= _WIDE * x.min():
            x, title = np.log10(x), f"{title} (log10)"
        line = Series(score, x, rows["score"], marker="circle", keyed=False)
        panels.append(Lines(title, score, [line], model_title(str(estimator)), y_range=y_range))
    caption = (
        f"Exploratory: the best cross-validated {score} of the configurations that have each value. Differences of a "
        "few hundredths are usually noise."
    )
    figure = Figure("tuning", f"{score} by parameter", caption, numbers, panels)
    yield Section("Tuning", [figure], "did the settings matter?", sheets={"Tuning": numbers}, results={}, scene=[])


def selected(findings: Findings) -> Iterator[Section]:
    """Show the correlations between the features of a final model that selected a few."""
    result = findings.result
    names = final_importance(result)["feature"]
    names = list(names[names.isin(result.data.features.columns)])
    if result.stability.empty or not 1 < len(names) < min(heatmaps.MOST_NAMED + 1, result.data.features.shape[1]):
        return
    matrix = similar_together(_training_means(result, names).corr(min_periods=FEWEST_PATIENTS))
    caption = (
        f"Pearson's r between the {len(names)} features of the final model, in its training patients. Dark cells are "
        "pairs that say much the same."
    )
    numbers = matrix.rename_axis("feature").reset_index(allow_duplicates=True)
    title = "Correlations of the selected features"
    figure = Figure("correlation selected", title, caption, numbers, heatmaps.correlations)
    yield Section("The selected features", [figure], "do they repeat each other?", sheets={}, results={}, scene=[])


def _training_means(result: StudyResult, names: list[str]) -> pd.DataFrame:
    data = result.data
    trained = data.patients.isin(result.headline.predictions["patient"])
    return data.features.loc[trained, names].groupby(data.units[trained]).mean()
