"""Several performances side by side, whatever the outcome: as lines of numbers, and as a forest plot."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from EntropyRadiomicsLib.learning.outcomes import Performance
from EntropyRadiomicsLib.report.charts import Lines, Series, guide
from EntropyRadiomicsLib.report.palette import INK


def estimate_lines(performance: Performance) -> Iterator[dict[str, Any]]:
    """Yield the `count` of units with each `metric`, its `value`, `low` and `high`."""
    for metric, estimate in performance.estimates.items():
        yield {"count": len(performance.predictions), "metric": metric, **estimate._asdict()}


def score_frame(performances: Mapping[str, Performance], name: str) -> pd.DataFrame:
    """Give each key in the column `name`, with its score's `value`, `low` and `high`. No score has no interval."""
    frame = pd.DataFrame({name: key, **each.score._asdict()} for key, each in performances.items())
    frame.loc[frame["value"].isna(), ["low", "high"]] = float("nan")
    return frame


def forest_plot(rows: pd.DataFrame, name: str, reference: float, *, title: str = "", x_title: str = "") -> Lines:
    """Chart each row's `value` and interval, labelled by the column `name`, beside a dashed line at `reference`."""
    series = [guide("Reference", [reference, reference], [-1, len(rows)])]
    for y, (label, low, high) in enumerate(zip(rows[name], rows["low"], rows["high"], strict=True)):
        series.append(Series(label, [low, high], [y, y], width=2, keyed=False))
    series.append(Series("Estimate", rows["value"], range(len(rows)), INK, "none", "circle", keyed=False))
    lowest = min(reference, rows[["low", "value"]].min(axis=None)) - 0.05
    return Lines(x_title, "", series, title, x_range=(lowest, 1), rows=list(rows[name]))
