"""Tables and charts as plain data, from which the Slicer module makes its nodes.

Slicer's charts have only lines and markers. A chart's `rows` name y = 0, -1, -2 and so on, and the module puts the
legend beside the data.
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
    *(
        ("Metrics", "Confusion matrix", "ROC curves", "Kaplan", "Measured against"),
        "Differences in",
        "Feature importance",
    ),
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
    series = [_series(one, on_rows=bool(chart.rows)) for one in chart.series]
    series = [one for one in series if one["x"]]
    xs, ys = ([value for one in series for value in one[axis]] or [0.0] for axis in "xy")
    x_range = _padded(chart.x_range, 0.02) if chart.x_range else _padded((min(xs), max(xs)), 0.06)
    y_range = _padded(chart.y_range, 0.02) if chart.y_range else _padded((min(ys), max(ys)), 0.06)
    axes = {"x_title": chart.x_title, "y_title": chart.y_title, "x_range": x_range, "rows": list(chart.rows)}
    axes["y_range"] = (0.4 - len(chart.rows), 0.6) if chart.rows else y_range
    return {"name": chart.name or chart.title, "title": chart.title, **axes, "series": series}


def _bars(chart: Bars) -> dict[str, Any]:
    """Draw bars as thick lines, from the top down, each named on the axis."""
    series = [
        Series(label, [0, value], [number, number], colour(number), width=5, keyed=False)
        for number, (label, value) in enumerate(zip(chart.labels, chart.values, strict=True))
    ]
    ends = [0.0, chart.reach, *chart.values]
    x_range = min(ends), max(ends)
    return _lines(Lines(chart.value_title, "", series, chart.title, chart.name, x_range, rows=chart.labels))


def _series(series: Series, *, on_rows: bool) -> dict[str, Any]:
    points = np.array([series.x, series.y], dtype=float)
    if on_rows:
        points[1] = 0 - points[1]
    x, y = points[:, np.isfinite(points).all(axis=0)].tolist()
    name = f"{series.label}: {series.note}" if series.note else series.label
    look = {"colour": rgb(series.colour), "line": series.line, "marker": series.marker, "width": 2 * series.width}
    return {"name": name, "x": x, "y": y, "keyed": series.keyed or not on_rows, **look}


def _padded(limits: Range, share: float) -> Range:
    low, high = limits
    margin = share * (high - low or 1.0)
    return low - margin, high + margin
