"""The decision curve of any outcome, from plain net benefits."""

from collections.abc import Collection, Mapping

import numpy as np
from numpy.typing import ArrayLike

from EntropyRadiomicsLib.report.charts import Lines, Series
from EntropyRadiomicsLib.report.palette import GREY, INK, colour

CAPTION = (
    "The net benefit of treating those whose predicted probability reaches a threshold. A model helps where its line "
    "is above both “treat all” and “treat none”."
)


def clinical_rival(models: Collection[str]) -> str | None:
    """Name the fullest of the models that have no radiomic feature but size."""
    return next((name for name in ("clinical", "covariates", "size") if name in models), None)


def decision_chart(
    thresholds: ArrayLike, models: Mapping[str, ArrayLike], treat_all: ArrayLike, title: str = ""
) -> Lines:
    """Chart each named model's net benefit at the thresholds, against treating all and treating none.

    Example:
        >>> chart = decision_chart([0.1, 0.5], {"The study's model": [0.35, 0.2]}, treat_all=[0.33, -0.2])
        >>> [series.label for series in chart.series]
        ["The study's model", 'Treat all', 'Treat none']
    """
    series = [
        Series(name, thresholds, benefit, colour(number + 2) if number else colour(0), width=1 if number else 1.5)
        for number, (name, benefit) in enumerate(models.items())
    ]
    series += [
        Series("Treat all", thresholds, treat_all, GREY, "dash", width=0.7),
        Series("Treat none", [0.0, 1.0], [0.0, 0.0], INK, "dot", width=0.7),
    ]
    best = float(np.nanmax(np.concatenate([[0.05], *(np.asarray(one.y, float) for one in series)])))
    y_range = (-0.15 * best, 1.08 * best)
    return Lines("Threshold probability", "Net benefit", series, title, x_range=(0, 1), y_range=y_range, square=True)
