"""A nomogram: one ruled scale a row."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from EntropyRadiomicsLib.report.palette import INK
from EntropyRadiomicsLib.report.plots.canvas import FONT, ROW, WIDEST_LABEL, WIDTH, label_rows, panels, text_width

TICK = 0.1
ABOVE, BELOW = -1, 1
_MARGIN = 0.06
_WIDEST_CATEGORY = 0.55  # half of it fits in the margin


class _Mark(NamedTuple):
    label: str
    place: float
    side: int
    right: float


def nomogram(numbers: pd.DataFrame) -> Figure:
    """Draw each `scale` with its marks at their `place`. No `category` is left out, though a number may be."""
    scales = list(_rows(numbers))
    titles = [title for title, _ in scales]
    figure, (axes,) = panels(height=3 * ROW * len(scales) - 0.4)
    inches = _length(max(map(text_width, titles)))
    ticks = []
    for row, (_, marks) in enumerate(scales):
        ends = [0 if len(marks) == 1 else marks["place"].min(), marks["place"].max()]
        axes.plot(ends, [row, row], color=INK, lw=0.8)
        for label, place, side, _ in _placed(marks, inches):
            ticks += [(place, row), (place, row + side * TICK), (np.nan, np.nan)]
            anchor = "top" if side == BELOW else "bottom"
            axes.text(place, row + side * 1.3 * TICK, label, size=FONT - 1, ha="center", va=anchor)
    axes.plot(*np.transpose(ticks), color=INK, lw=0.6)
    axes.set(xlim=(-_MARGIN, 1 + _MARGIN), xticks=[], frame_on=False)
    label_rows(axes, titles, lines=2)
    return figure


def _length(widest_title: float) -> float:
    return WIDTH - min(WIDEST_LABEL, widest_title) - 0.6


def _rows(numbers: pd.DataFrame) -> Iterator[tuple[str, pd.DataFrame]]:
    """Give each scale a row. Categories that do not fit on one get a row each, marked with their points."""
    for title, unordered in numbers.groupby("scale", sort=False):
        marks = unordered.sort_values("place")
        is_wide = max(map(text_width, marks["label"])) > _WIDEST_CATEGORY
        if marks["category"].all() and (is_wide or len(_placed(marks, _length(WIDEST_LABEL))) < len(marks)):
            for label, points, place in marks[["label", "points", "place"]].itertuples(index=False):
                yield f"{title}: {label}", pd.DataFrame({"label": [f"{points:.0f}"], "place": [place]})
        else:
            yield title, marks


def _placed(marks: pd.DataFrame, inches: float) -> list[_Mark]:
    """Put each label above the line, or else below it, or else leave it out. Both ends keep theirs."""
    placed: list[_Mark] = []
    for number, (label, place) in enumerate(zip(marks["label"], marks["place"], strict=True), 1):
        half = (text_width(label) + 0.03) / inches / 2
        in_the_way = [mark for mark in placed if mark.right >= place - half]
        if free := [side for side in (ABOVE, BELOW) if all(mark.side != side for mark in in_the_way)]:
            placed.append(_Mark(label, place, free[0], place + half))
        elif number == len(marks):
            placed = [mark for mark in placed if mark.side == ABOVE or mark not in in_the_way]
            placed.append(_Mark(label, place, BELOW, place + half))
    return placed
