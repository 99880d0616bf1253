"""Declared charts, drawn with matplotlib."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure

from EntropyRadiomicsLib.report import palette
from EntropyRadiomicsLib.report.charts import Bars, Lines, Series
from EntropyRadiomicsLib.report.plots.canvas import (
    BESIDE_A_KEY,
    HALF,
    ROW,
    WIDTH,
    label_rows,
    lines_a_row,
    panels,
    rectangles,
    text_width,
)

_LINES = {"solid": "-", "dash": "--", "dot": ":", "dash-dot": "-.", "dash-dot-dot": (0, (5, 1, 1, 1, 1, 1)), "none": ""}
_MARKERS = {"circle": "o", "square": "s", "diamond": "D", "cross": "x", "plus": "+", "none": ""}


def lines(charts: Sequence[Lines]) -> Figure:
    """Draw panels of series under one key. The first panel sets the shape of all."""
    first, count = charts[0], len(charts)
    if first.rows:
        columns, width, height = min(count, 3), WIDTH, max(ROW * (lines_a_row(first.rows) * len(first.rows) + 1), 0.9)
    elif count == 1:
        columns, width, height = (1, HALF, 2.5) if first.square else (1, 0.7 * WIDTH, 1.5)
    elif first.square:
        columns = 2 if count in (2, 4) else 3
        width, height = columns * WIDTH / 3, 1.75
    else:
        columns, width, height = min(count, 4), WIDTH, 1.3
    key = [(_key_label(one), one.colour) for chart in charts for one in chart.series if one.keyed]
    dashes = {_key_label(one): _LINES[one.line] for one in first.series if one.line not in ("solid", "none")}
    figure, grid = panels(count, columns=columns, width=width, height=height, key=dict.fromkeys(key), dashes=dashes)
    for index, (axes, chart) in enumerate(zip(grid, charts, strict=True)):
        _draw_lines(axes, chart)
        if chart.square and count == 1:
            axes.locator_params(nbins=6)
        if chart.rows:
            axes.hlines(range(len(chart.rows)), *axes.get_xlim(), color=palette.PALE, lw=0.5, zorder=0)
            label_rows(axes, chart.rows, shown=index % columns == 0, lines=lines_a_row(chart.rows))
    return figure


def bars(charts: Sequence[Bars]) -> Figure:
    """Draw panels of horizontal bars. In several panels, the labels lie on pale bars so that three fit a page."""
    several, columns, most = len(charts) > 1, min(len(charts), 3), max(len(chart.labels) for chart in charts)
    highlight, plain = (palette.PALE_HIGHLIGHT, palette.PALE_PLAIN) if several else (palette.HIGHLIGHT, palette.PLAIN)
    has_kinds = any(any(chart.highlighted) for chart in charts)
    key = list(zip(charts[0].kinds, (highlight, plain), strict=True)) if has_kinds else []
    figure, grid = panels(len(charts), columns=columns, height=ROW * (most + 1), key=key)
    for axes, chart in zip(grid, charts, strict=True):
        rows, ends = np.arange(len(chart.values)), [0, chart.reach, *chart.values]
        fills = np.where(list(chart.highlighted) or [False], highlight, plain)
        corners = rectangles(0, chart.values, rows - 0.39, rows + 0.39)
        axes.add_collection(PolyCollection(list(corners), facecolors=list(fills), linewidths=0))
        label_rows(axes, chart.labels, bold=chart.highlighted, inside=WIDTH / columns - 0.25 if several else 0)
        axes.set(xlim=(1.04 * min(ends), 1.04 * max(ends) or 1), ylim=(most - 0.4, -0.6))
        axes.set(xlabel=chart.value_title, title=chart.title)
    return figure


def _key_label(series: Series) -> str:
    if not series.note:
        return series.label
    line = f"{series.label} ({series.note})"
    return line if text_width(line) <= HALF - BESIDE_A_KEY else f"{series.label}\n({series.note})"


def _draw_lines(axes: Axes, chart: Lines) -> None:
    for one in chart.series:
        if one.filled:
            axes.fill_between(one.x, one.y, color=one.colour, lw=0)
            continue
        (line,) = axes.plot(one.x, one.y, color=one.colour, ls=_LINES[one.line], marker=_MARKERS[one.marker], ms=3)
        # A point on the edge is drawn whole, and a guide lies under the data.
        line.set(lw=0.4 + 0.6 * one.width, clip_on=one.marker == "none", in_layout=False, zorder=2 + (one.width >= 1))
    for axis, limits in (("x", chart.x_range), ("y", chart.y_range)):
        if limits:
            margin = 0.015 * (limits[1] - limits[0]) if chart.square else 0
            axes.set(**{f"{axis}lim": (limits[0] - margin, limits[1] + margin)})
        if all(np.asarray(getattr(one, axis)).dtype.kind == "i" for one in chart.series):
            getattr(axes, f"{axis}axis").get_major_locator().set_params(integer=True)
    axes.set(xlabel=chart.x_title, ylabel=chart.y_title, title=chart.title)
    if chart.note:
        axes.text(0.97, 0.04, chart.note, ha="right", transform=axes.transAxes)
