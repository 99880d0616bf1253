"""The scales of a score's nomogram."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from EntropyRadiomicsLib.learning.results import PublishedScore
from EntropyRadiomicsLib.report.charts import round_marks
from EntropyRadiomicsLib.report.sections.presenter import Presenter
from EntropyRadiomicsLib.report.wording import feature_labels
from EntropyRadiomicsLib.stats.arrays import Floats

POINTS = 100
MIDDLE = (0.025, 0.975)


class _Scale(NamedTuple):
    """A predictor's marks, and what each adds to the score."""

    title: str
    labels: Sequence[str]
    terms: Floats


def scales(score: PublishedScore, presenter: Presenter) -> pd.DataFrame:
    """Give each mark's `scale`, `label` and `points`, and its `place` from 0 to 1. Empty if nothing varies."""
    every = _predictors(score)
    predictors = [scale for scale in every if np.ptp(scale.terms) > 0]
    if not predictors:
        return pd.DataFrame()
    per_point = max(np.ptp(scale.terms) for scale in predictors) / POINTS
    lines = [("Points", f"{points}", points, points / POINTS) for points in range(0, POINTS + 1, 10)]
    for title, labels, terms in predictors:
        points = (terms - terms.min()) / per_point
        lines += [(title, label, each, each / POINTS) for label, each in zip(labels, points, strict=True)]
    least = score.formula.intercepts[0] + sum(scale.terms.min() for scale in every)
    totals = round_marks(0, sum(np.ptp(scale.terms) for scale in predictors) / per_point, 10)
    lines += [("Total points", f"{total:g}", total, total / totals[-1]) for total in totals]
    title, sums = presenter.score_scale(score, (least, least + per_point * totals[-1]))
    for label, value in sums.items():
        if 0 <= (total := (value - least) / per_point) <= totals[-1]:
            lines.append((title, label, total, total / totals[-1]))
    return pd.DataFrame(lines, columns=["scale", "label", "points", "place"])


def _predictors(score: PublishedScore) -> list[_Scale]:
    """Give each covariate a scale. The features share one if there are covariates, and otherwise have their own."""
    formula, found = score.formula, []
    values, coefficients = formula.filled(score.values), formula.coefficients[:, 0]
    features = [place for place, each in enumerate(formula.inputs) if not each.covariate]
    if features and len(features) < len(formula.inputs):
        found.append(_numeric("Sum of the features' terms", values[:, features] @ coefficients[features], 1.0))
    else:
        titles = feature_labels(formula.inputs[place].column for place in features)
        found += map(_numeric, titles, values.T, coefficients)
    for column in dict.fromkeys(each.column for each in formula.inputs if each.covariate):
        own = [place for place, each in enumerate(formula.inputs) if each.column == column]
        if formula.inputs[own[0]].level is None:
            found.append(_numeric(column, values[:, own[0]], coefficients[own[0]]))
        else:
            found.append(_Scale(column, [str(formula.inputs[place].level) for place in own], coefficients[own]))
    return found


def _numeric(title: str, values: Floats, coefficient: float) -> _Scale:
    marks = np.unique([float(f"{value:.9g}") for value in values])
    if len(marks) > 5:
        low, high = np.quantile(values, MIDDLE)
        marks = round_marks(low, high, 6) if high > low else round_marks(marks[0], marks[-1], 6)
    return _Scale(title, [f"{mark:.6g}".replace("-", "−") for mark in marks], coefficient * marks)
