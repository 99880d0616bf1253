"""The figures that show what the model relies on."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
import pandas as pd

from EntropyRadiomicsLib.core.wording import counted
from EntropyRadiomicsLib.learning.results import OTHER_PREDICTORS, Explanation, StudyResult
from EntropyRadiomicsLib.report.charts.chart import Chart
from EntropyRadiomicsLib.report.importance import final_importance, ranked
from EntropyRadiomicsLib.report.plots import bars, contributions
from EntropyRadiomicsLib.report.plots.performance import subset_sizes
from EntropyRadiomicsLib.report.wording import model_title

MOST_BARS = 40
MOST_BARS_IN_A_PANEL = 25
MOST_IMAGE_TYPES = 6
MOST_SHAP_FEATURES = 15


def explanation_charts(result: StudyResult) -> Iterator[Chart]:
    importance = final_importance(result)
    if not importance.empty:
        yield _importance(importance)
    if not result.importance.empty and not result.importance["final"].all():
        yield from _by_image_type(result.importance)
    if not result.stability.empty:
        shares = ranked(result.stability, "share")
        caption = "A feature that only a few folds chose may not be chosen again." + _first_of(shares, MOST_BARS)
        draw = partial(bars.ranking, value="share", axis="Share of the folds that selected it")
        yield Chart("stability", "stability", "Selection stability", caption, shares[:MOST_BARS], draw)
    if not result.subset_sizes.empty:
        caption = "Exploratory: the best cross-validated AUC of the configurations that keep so many features."
        yield Chart("stability", "subset size", "Size of the selection", caption, result.subset_sizes, subset_sizes)
    if result.explanation is not None:
        yield from _shap(result.explanation, result.data.classes)


def _importance(importance: pd.DataFrame) -> Chart:
    return Chart(
        "importance",
        "importance",
        "Importance of the final model's predictors",
        "A longer bar means that a random forest found the predictor more useful for "
        "telling the classes apart. Correlated features share their importance, and importance shows no cause."
        + _first_of(importance, MOST_BARS),
        importance[:MOST_BARS],
        partial(bars.ranking, value="importance", axis="Gini importance"),
    )


def _first_of(features: pd.DataFrame, most: int) -> str:
    return f" The first {most} of {len(features):,} are shown." * (len(features) > most)


def _by_image_type(importance: pd.DataFrame) -> Iterator[Chart]:
    caption = f"Up to {MOST_BARS_IN_A_PANEL} features of each feature set, ranked on all training patients."
    for image_type, rows in list(importance.groupby("image_type", sort=False))[:MOST_IMAGE_TYPES]:
        sets = rows.groupby("feature_set", sort=False)
        numbers = pd.concat(ranked(features, "importance")[:MOST_BARS_IN_A_PANEL] for _, features in sets)
        numbers["feature_set"] = numbers["feature_set"].map(model_title)
        title = f"Importance by feature set, {image_type} images"
        yield Chart("more importance", f"importance {image_type}", title, caption, numbers, bars.rankings)


def _shap(explanation: Explanation, classes: Sequence[str]) -> Iterator[Chart]:
    numbers = _contributions(explanation, classes)
    leading = numbers[numbers["leading"]].drop(columns=["leading", "label", "baseline"])
    yield Chart(
        "shap",
        "shap summary",
        "SHAP summary",
        f"How far each predictor moved each class's probability, in {counted(len(explanation.inputs), 'row')} that the "
        "final model was trained on. Colour is the third of the predictor's values in which a row lies.",
        leading,
        contributions.summary,
    )
    caption = "The same contributions as distributions."
    yield Chart("shap", "shap violin", "SHAP violin plot", caption, leading, contributions.violin)
    yield Chart(
        "shap",
        "shap decision",
        "SHAP decision plot",
        "Each line is one row, coloured by its true class. It starts at the bottom from the average probability, and "
        "each predictor moves it towards the model's answer at the top.",
        numbers.drop(columns="leading"),
        partial(contributions.decision, classes=classes),
    )


def _contributions(explanation: Explanation, classes: Sequence[str]) -> pd.DataFrame:
    """A line for each class, row and leading predictor. The other predictors are summed, so that nothing is lost."""
    shown = [1] if len(classes) == 2 else list(range(len(classes)))
    values = explanation.values[:, :, shown]
    pooled = explanation.inputs.columns == OTHER_PREDICTORS
    order = np.lexsort((-np.abs(values).mean(axis=(0, 2)), pooled))
    leading, others = np.split(order, [min(MOST_SHAP_FEATURES, (~pooled).sum())])
    names, shap = list(explanation.inputs.columns[leading]), values[:, leading]
    numeric = explanation.inputs[names].select_dtypes(["number", "bool"])
    if len(others):
        names.append(OTHER_PREDICTORS)
        shap = np.concatenate([shap, values[:, others].sum(axis=1, keepdims=True)], axis=1)
    ranks = ((numeric.rank() - 0.5) / numeric.count()).reindex(columns=names).to_numpy(float)
    which, row, feature = np.indices((len(shown), len(shap), len(names))).reshape(3, -1)
    return pd.DataFrame(
        {
            "class": np.array(classes, dtype=object)[shown][which],
            "row": row + 1,
            "label": explanation.labels.to_numpy()[row],
            "baseline": explanation.baseline[shown][which],
            "feature": np.array(names, dtype=object)[feature],
            "shap": shap[row, feature, which],
            "rank": ranks[row, feature],
            "leading": feature < len(leading),
        }
    )
