"""The flow diagram of patients."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from EntropyRadiomicsLib.report.palette import GREY, INK, PALE_PLAIN
from EntropyRadiomicsLib.report.plots.canvas import BOLD, DPI, ROW, WIDTH, fitted, text_width, wrapped

SOURCE, EXCLUDED, INCLUDED, TRAINING, HELD_OUT, EXTERNAL = (
    *("In the source", "Excluded", "Included"),
    *("Training set", "Held-out test set", "External test set"),
)
MOST_GROUPS = 8
_PLACES = {SOURCE: (0, 0), EXCLUDED: (1, 1), INCLUDED: (2, 0), TRAINING: (3, 0), HELD_OUT: (3, 1), EXTERNAL: (3, 0)}
_GAP, _PAD = 0.2, 0.06
_INDENT = "\N{NO-BREAK SPACE}" * 2


class _Box(NamedTuple):
    left: float
    top: float
    width: float
    height: float

    @property
    def centre(self) -> float:
        return self.left + self.width / 2


def diagram(numbers: pd.DataFrame) -> Figure:
    """Draw a column of boxes for each `cohort`. Each `step` has a line with its total, then one for each `group`."""
    cohorts = list(numbers["cohort"].unique())
    pitch = min(WIDTH / (2 * len(cohorts)), 2.4)
    steps = {key: _texts(lines, pitch - 4 * _PAD) for key, lines in numbers.groupby(["cohort", "step"], sort=False)}
    heights = [0.0] * 4
    for (_, step), lines in steps.items():
        row = _PLACES[step][0]
        heights[row] = max(heights[row], _height(lines) + _GAP * (1.6 if row == 2 else 1))
    figure = Figure((2 * len(cohorts) * pitch, sum(heights) + ROW), DPI)
    axes = figure.add_axes(
        (0, 0, 1, 1), xlim=(0, figure.get_figwidth()), ylim=(sum(heights) - _GAP / 2, -ROW - _GAP / 2)
    )
    axes.set(xticks=[], yticks=[], frame_on=False)
    for place, cohort in enumerate(cohorts):
        boxes = {}
        for step in (step for own, step in steps if own == cohort):
            (row, column), lines = _PLACES[step], steps[cohort, step]
            left = (2 * place + column) * pitch + _PAD
            boxes[step] = _Box(left, sum(heights[:row]), pitch - 2 * _PAD, _height(lines))
            _draw(axes, boxes[step], step, lines)
        axes.text(boxes[SOURCE].centre, -_PAD, fitted(cohort, pitch / BOLD), ha="center", va="bottom", weight="bold")
        _connect(axes, boxes)
    return figure


def _texts(lines: pd.DataFrame, room: float) -> list[tuple[str, str]]:
    """Give each line of a box as words and a count. A long name goes on in lines that have no count."""
    step, total = lines[["step", "count"]].iloc[0]
    groups = [
        (group, f"{count:,}" if unit == "patient" else f"{count:,} {unit}s")
        for group, count, unit in lines[["group", "count", "unit"]][1:].itertuples(index=False)
    ]
    if len(groups) > MOST_GROUPS:
        groups[MOST_GROUPS - 1 :] = [(f"and {len(groups) - MOST_GROUPS + 1} more groups", "")]
    texts = [(step, f"{total:,}")]
    for group, count in groups:
        first, *others = wrapped(group, room - text_width(_INDENT + count) - _PAD)
        texts += [(first, count), *((_INDENT + line, "") for line in others)]
    return texts


def _height(texts: Sequence[tuple[str, str]]) -> float:
    return ROW * len(texts) + 2 * _PAD


def _draw(axes: Axes, box: _Box, step: str, texts: Sequence[tuple[str, str]]) -> None:
    fill = PALE_PLAIN if step in (TRAINING, HELD_OUT, EXTERNAL) else "white"
    axes.add_patch(Rectangle((box.left, box.top), box.width, box.height, facecolor=fill, edgecolor=GREY, lw=0.6))
    for line, (words, count) in enumerate(texts):
        y = box.top + _PAD + ROW * (line + 0.5)
        style: dict[str, Any] = {"va": "center_baseline", "weight": "normal" if line else "bold"}
        axes.text(box.left + _PAD, y, words, **style)
        axes.text(box.left + box.width - _PAD, y, count, ha="right", **style)


def _connect(axes: Axes, boxes: dict[str, _Box]) -> None:
    spine, side = [box for step, box in boxes.items() if not _PLACES[step][1]], boxes[EXCLUDED]
    x = spine[0].centre
    for upper, lower in pairwise(spine):
        _arrow(axes, [(x, upper.top + upper.height), (x, lower.top)])
    _arrow(axes, [(x, side.top + side.height / 2), (side.left, side.top + side.height / 2)])
    if held_out := boxes.get(HELD_OUT):
        y = held_out.top - _GAP
        _arrow(axes, [(x, y), (held_out.centre, y), (held_out.centre, held_out.top)])


def _arrow(axes: Axes, points: Sequence[tuple[float, float]]) -> None:
    axes.plot(*zip(*points[:-1], strict=True), color=INK, lw=0.6)
    style = {"arrowstyle": "-|>", "color": INK, "lw": 0.6, "shrinkA": 0, "shrinkB": 0}
    axes.annotate("", points[-1], points[-2], arrowprops=style)
