"""Tables and charts as plain data, from which the Slicer module makes its nodes.

Slicer's charts have lines and markers, a legend in the top right corner, and no text on their axes' ticks.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from EntropyRadiomicsLib.report.charts import Bars, Chart, Lines, Range, Series
from EntropyRadiomicsLib.report.document import Figure, Section, Summary, Table, by_name
from EntropyRadiomicsLib.report.palette import colour, rgb
from EntropyRadiomicsLib.report.wording import cell_text

MOST_WARNINGS = 6
# Performance is shown first, whatever the page's order is. Any others follow these.
_ORDER = (
    *(("Metrics", "Confusion matrix", "ROC curves"), "Differences in", "Feature importance"),
    *("Entropy by class", "Predictions", "Left out"),
)


@dataclass(frozen=True)
class Page:
    """All that one run shows. The first table and the first chart are shown first.

    Attributes:
        details: Further sentences, which are folded away.
        values: Which of the tables a script is given.
    """

    summary: list[str]
    warnings: list[str]
    tables: list[dict[str, Any]]
    charts: list[dict[str, Any]]
    details: list[str] = field(default_factory=list)
    values: int = 0
    files: dict[str, str] = field(default_factory=dict)
    directory: str = ""
    has_report: bool = False


def page(summary: Summary, tables: Iterable[Table], charts: Iterable[Chart] = (), *, notes: str = "Notes") -> Page:
    """Lay out a run. Of many warnings it shows the first, and points to the table named `notes`."""
    warnings = list(summary.warnings)
    if (more := len(warnings) - MOST_WARNINGS) > 1:
        warnings[MOST_WARNINGS:] = [f"{more:,} more are in the table “{notes}”"]
    return Page(
        summary=list(summary.lead),
        warnings=[line if line.endswith(".") else f"{line}." for line in warnings],
        tables=[_table(table) for table in tables],
        charts=[_lines(chart) if isinstance(chart, Lines) else _bars(chart) for chart in charts],
        details=list(summary.details),
    )


def notes_table(warnings: Sequence[str]) -> Table:
    return Table("Notes", pd.DataFrame({"Note": pd.Series(warnings, dtype=object)}))


def sections_page(sections: Iterable[Section]) -> Page:
    """Render each section's `scene`, or else its tables and its line, point and bar charts."""
    items = [item for section in sections for item in _items(section)]
    summaries = [item for item in items if isinstance(item, Summary)]
    summary = Summary(
        [line for each in summaries for line in each.lead],
        [line for each in summaries for line in each.details],
        list(dict.fromkeys(line for each in summaries for line in each.warnings)),
    )
    tables = [*(item for item in items if isinstance(item, Table)), notes_table(summary.warnings)]
    named_tables = by_name(((table.title, table) for table in tables if not table.frame.empty), _ORDER)
    charts = by_name(((item.name or item.title, item) for item in items if isinstance(item, Chart)), _ORDER)
    return page(summary, named_tables.values(), charts.values())


def _items(section: Section) -> Iterator[Table | Chart | Summary]:
    if section.scene is not None:
        yield from section.scene
        return
    yield from (Table(title, frame) for title, frame in section.frames().items())
    for block in section.walk():
        if isinstance(block, Figure) and not callable(block.drawing):
            for panel in block.drawing:
                yield replace(panel, title=f"{block.title}: {panel.title}" if panel.title else block.title)


def _table(table: Table) -> dict[str, Any]:
    columns = []
    for heading, cells in table.frame.items():
        numeric = table.exact and pd.api.types.is_float_dtype(cells)
        shown = cells.tolist() if numeric else [cell_text(cell) for cell in cells.astype(object)]
        columns.append({"name": str(heading), "numeric": numeric, "cells": shown})
    return {"name": table.title, "columns": columns}


def _lines(chart: Lines) -> dict[str, Any]:
    """Leave room for the legend: above the series if the chart fixes its x range, and otherwise beside them."""
    series = [one for one in map(_series, chart.series) if one["x"]]
    xs, ys = ([value for one in series for value in one[axis]] or [0.0] for axis in "xy")
    left, right = chart.x_range or (min(xs), max(xs))
    low, high = chart.y_range or (min(ys), max(ys))
    width, height = right - left or 1.0, high - low or 1.0
    if chart.x_range:
        ranges = (left - 0.02 * width, right + 0.02 * width), _below_legend(low, high, len(series))
    else:
        share = min(0.13 + 0.016 * max((len(one["name"]) for one in series), default=0), 0.6)
        x_range = (left - 0.05 * width, right + 1.1 * width * share / (1 - share))
        ranges = x_range, (low - 0.08 * height, high + 0.08 * height)
    return _chart(chart, (chart.x_title, chart.y_title), ranges, series)


def _bars(chart: Bars) -> dict[str, Any]:
    """Draw bars as thick lines, from left to right in the order of the legend above them, which names them."""
    series = [
        _series(Series(label, [number + 1, number + 1], [0, value], colour(number), width=8))
        for number, (label, value) in enumerate(zip(chart.labels, chart.values, strict=True))
    ]
    heights = [0.0, chart.reach, *chart.values]
    ranges = (0, len(series) + 1), _below_legend(min(heights), max(heights), len(series))
    return _chart(chart, (chart.label_title, chart.value_title), ranges, series)


def _chart(chart: Chart, titles: tuple[str, str], ranges: tuple[Range, Range], series: list[Any]) -> dict[str, Any]:
    axes = {"x_title": titles[0], "y_title": titles[1], "x_range": ranges[0], "y_range": ranges[1]}
    return {"name": chart.name or chart.title, "title": chart.title, **axes, "series": series}


def _series(series: Series) -> dict[str, Any]:
    points = np.array([series.x, series.y], dtype=float)
    x, y = points[:, np.isfinite(points).all(axis=0)].tolist()
    name = f"{series.label}: {series.note}" if series.note else series.label
    look = {"colour": rgb(series.colour), "line": series.line, "marker": series.marker, "width": 2 * series.width}
    return {"name": name, "x": x, "y": y, **look}


def _below_legend(low: float, high: float, entries: int) -> Range:
    share = min(0.04 + 0.048 * entries, 0.6)
    height = high - low or 1.0
    return low - 0.02 * height, high + height * share / (1 - share)
