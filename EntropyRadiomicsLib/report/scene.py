"""Tables and charts as plain data, for the Slicer module to draw.

Slicer's charts have lines and markers, a legend in the top right corner, and no text on their axes' ticks.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

Colour = Sequence[float]

MOST_WARNINGS = 6
_PALETTE = (
    *((0.0, 0.45, 0.70), (0.84, 0.37, 0.0), (0.0, 0.62, 0.45), (0.80, 0.47, 0.65), (0.90, 0.62, 0.0)),
    *((0.34, 0.71, 0.91), (0.2, 0.2, 0.2), (0.53, 0.13, 0.33), (0.6, 0.6, 0.2), (0.6, 0.6, 0.6)),
)


@dataclass(frozen=True)
class Column:
    name: str
    numeric: bool
    cells: list[Any]


@dataclass(frozen=True)
class Table:
    name: str
    columns: list[Column]


@dataclass(frozen=True)
class Series:
    """`line` and `marker` are Slicer's names for their styles."""

    name: str
    x: list[float]
    y: list[float]
    colour: Colour
    line: str = "solid"
    marker: str = "none"
    width: float = 2.0


@dataclass(frozen=True)
class Chart:
    name: str
    title: str
    x_title: str
    y_title: str
    x_range: tuple[float, float]
    y_range: tuple[float, float]
    series: list[Series]


@dataclass(frozen=True)
class Page:
    """All that one run shows. The first table and the first chart are shown first.

    Attributes:
        details: Further sentences, which are folded away.
        values: Which of the tables a script is given.
    """

    summary: list[str]
    warnings: list[str]
    tables: list[Table]
    charts: list[Chart]
    details: list[str] = field(default_factory=list)
    values: int = 0
    files: dict[str, str] = field(default_factory=dict)
    directory: str = ""
    has_report: bool = False


def colour(number: int) -> Colour:
    return _PALETTE[number % len(_PALETTE)]


def text(value: Any, digits: int = 4) -> str:
    """A cell for reading. An undefined value is empty."""
    if pd.isna(value):
        return ""
    if isinstance(value, float):
        return f"{value:.0f}" if 10**digits <= abs(value) < 1e12 else f"{value:.{digits}g}"
    return str(value)


def readable_table(name: str, frame: pd.DataFrame, digits: int = 4) -> Table:
    """A table of text, with headings in words."""
    columns = [
        Column(str(heading), False, [text(cell, digits) for cell in cells.astype(object)])
        for heading, cells in frame.items()
    ]
    return Table(name, columns)


def exact_table(name: str, frame: pd.DataFrame) -> Table:
    """A table whose numbers stay numbers."""
    columns = [
        Column(str(heading), True, cells.tolist())
        if pd.api.types.is_float_dtype(cells)
        else Column(str(heading), False, [text(cell) for cell in cells.astype(object)])
        for heading, cells in frame.items()
    ]
    return Table(name, columns)


def in_words(frame: pd.DataFrame) -> pd.DataFrame:
    """The frame with headings such as "Grey levels" for `grey_levels`."""
    return frame.rename(
        columns=lambda name: name.replace("_", " ").capitalize().replace("Auc", "AUC").replace(" auc", " AUC")
    )


def shortened(warnings: Sequence[str], table: str) -> list[str]:
    """The first few warnings, and where to find the rest."""
    more = len(warnings) - MOST_WARNINGS
    shown = [*warnings[:MOST_WARNINGS], f"{more:,} more are in the table “{table}”"] if more > 1 else warnings
    return [line if line.endswith(".") else f"{line}." for line in shown]


def line_chart(name: str, axes: tuple[str, str], series: list[Series]) -> Chart:
    """A chart with empty room on the right for its legend."""
    xs, ys = [x for one in series for x in one.x], [y for one in series for y in one.y]
    width, height = max(xs) - min(xs) or 1.0, max(ys) - min(ys) or 1.0
    legend_share = min(0.13 + 0.016 * max(len(one.name) for one in series), 0.6)
    x_range = (min(xs) - 0.05 * width, max(xs) + 1.1 * width * legend_share / (1 - legend_share))
    return Chart(name, name, *axes, x_range, (min(ys) - 0.08 * height, max(ys) + 0.08 * height), series)


def bar_chart(name: str, axes: tuple[str, str], bars: Sequence[tuple[str, float]], reach: float = 0.0) -> Chart:
    """Bars as thick lines, from left to right in the order of the legend above them, which names them."""
    series = [
        Series(label, [number + 1.0] * 2, [0.0, value], colour(number), width=16)
        for number, (label, value) in enumerate(bars)
    ]
    heights = [0.0, reach, *(value for _, value in bars)]
    return Chart(name, name, *axes, (0, len(bars) + 1), below_legend(min(heights), max(heights), len(bars)), series)


def below_legend(low: float, high: float, entries: int) -> tuple[float, float]:
    """A vertical range with empty room at the top for a legend."""
    share = min(0.04 + 0.048 * entries, 0.6)
    height = high - low or 1.0
    return low - 0.02 * height, high + height * share / (1 - share)
