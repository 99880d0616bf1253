"""The figures' look and layout.

Panels are placed by arithmetic, in inches: a layout engine would measure every label again for each saved format.
"""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from itertools import zip_longest
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from EntropyRadiomicsLib.protocol.names import parse

WIDTH = 7.2  # two columns of a journal
FONT, SMALLEST_FONT = 7.0, 4.8
ROW = 0.135  # the height of a line of text
BOLD = 1.15  # how much wider bold text is
_WIDEST_LABEL = 3.0
INK, GREY, PALE = "#1d2733", "#7a8594", "#dfe4ea"
ENTROPY, CLASSIC = "#c8452f", "#5b84b1"
_COLOUR_BLIND_SAFE = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#6a4c93", "#555555")

STYLE: dict[str, Any] = {
    "font.size": FONT,
    "text.color": INK,
    "text.parse_math": False,  # a class called "$5" is not a formula
    "text.hinting": "no_hinting",
    "svg.fonttype": "none",
    "svg.hashsalt": "figure",
    "axes.titlesize": FONT + 0.5,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.titley": 1.0,
    "axes.titlepad": 5,
    "axes.labelcolor": INK,
    "axes.edgecolor": GREY,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.useoffset": False,
    "axes.formatter.limits": (-4, 5),
    "lines.linewidth": 1.3,
    "legend.frameon": False,
} | {
    f"{axis}tick.{key}": value
    for axis in "xy"
    for key, value in {"color": GREY, "labelcolor": INK, "major.size": 2.5, "major.width": 0.6, "major.pad": 2}.items()
}


def colours(names: Sequence[str]) -> dict[str, str]:
    if len(names) <= len(_COLOUR_BLIND_SAFE):
        return dict(zip(names, _COLOUR_BLIND_SAFE, strict=False))
    return dict(zip(names, map(to_hex, colormaps["turbo"](np.linspace(0.03, 0.97, len(names)))), strict=True))


def text_width(text: str) -> float:
    """About how many inches a line takes."""
    return sum(map(_ems, text)) * FONT / 72


def _ems(character: str) -> float:
    if character in "MWmw@%…" or unicodedata.east_asian_width(character) in "WF":
        return 1.05
    return 0.36 if character in " .,:;'()-/Ifijlrt" else 0.72 if character.isupper() else 0.63


def fitted(text: str, inches: float) -> str:
    """A user's text as one line that SVG can hold, with its middle cut out if it is too long."""
    line = "".join(character if character.isprintable() else " " for character in text)
    keep = min(len(line) // 2, int(inches * 20))
    short = line
    while keep > 1 and text_width(short) > inches:
        keep -= 1
        short = f"{line[:keep]}…{line[-keep:]}"
    return short


def squeezed(text: str, inches: float) -> tuple[str, float]:
    """The text and a font size at which it fits. Feature names differ in their middles, so shrinking comes first."""
    line = fitted(text, inches * FONT / SMALLEST_FONT)
    return line, FONT * min(1, inches / (text_width(line) or 1))


def feature_labels(columns: Iterable[str]) -> list[str]:
    """Column names as words. "original" is left out where no image was filtered."""
    names = [(column, parse(column)) for column in columns]
    unfiltered = all(name.image_type == "original" for _, name in names if name)
    return [without_image_type(column) if unfiltered else _words(column) for column, _ in names]


def without_image_type(column: str) -> str:
    name = parse(column)
    return _words(column).replace(f"{name.image_type} {name.family} ", f"{name.family} ", 1) if name else column


def _words(column: str) -> str:
    return column.replace("_", " ") if parse(column) else column


def panels(
    count: int = 1,
    *,
    columns: int = 1,
    width: float = WIDTH,
    height: float,
    left: float = 0.5,
    gap: float = 0.55,
    top: float = 0.25,
    bottom: float = 0.42,
    key: Mapping[str, str] | None = None,
) -> tuple[Figure, list[Axes]]:
    """A figure with a grid of axes, each `height` tall, under a key of labels and their colours."""
    labels = [fitted(label, width - 0.5) for label in key or ()]
    key_columns = max(1, int((width - 0.1) / (max(map(text_width, labels), default=0) + 0.3)))
    key_height = -(-len(labels) // key_columns) * (ROW + 0.01) + 0.08 * bool(labels)
    cell_width, cell_height = (width - left - 0.15 - gap * (columns - 1)) / columns, top + height + bottom
    total = key_height + -(-count // columns) * cell_height
    figure = Figure(figsize=(width, total))
    grid = []
    for row, column in (divmod(index, columns) for index in range(count)):
        x, y = left + column * (cell_width + gap), total - key_height - (row + 1) * cell_height + bottom
        axes = figure.add_axes((x / width, y / total, cell_width / width, height / total))
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
        axes.xaxis.set_label_coords(0.5, (0.2 - bottom) / height)
        axes.yaxis.set_label_coords((0.17 - (gap if column else left)) / cell_width, 0.5)
        grid.append(axes)
    if key:
        handles = [Patch(color=colour) for colour in key.values()]
        figure.legend(
            handles,
            labels,
            loc="upper center",
            ncols=key_columns,
            handlelength=0.9,
            handletextpad=0.5,
            columnspacing=1.4,
            borderaxespad=0.2,
        )
    return figure, grid


def set_title(axes: Axes, title: str) -> None:
    axes.set_title(fitted(title, axes.bbox.width / axes.figure.dpi / BOLD))


def label_margin(labels: Sequence[str], *, bold: Sequence[bool] = ()) -> float:
    """The room that `label_rows` needs."""
    widths = (text_width(label) * (BOLD if heavy else 1) for label, heavy in zip_longest(labels, bold))
    return min(max(widths), _WIDEST_LABEL) + 0.15


def label_rows(axes: Axes, labels: Sequence[str], *, bold: Sequence[bool] = (), shown: bool = True) -> None:
    """Make y count rows from the top, and write their labels at the left. Plain text is much cheaper than ticks."""
    axes.set(ylim=(len(labels) - 0.4, -0.6), yticks=[])
    x, place = -0.05 * axes.figure.dpi / axes.bbox.width, axes.get_yaxis_transform()
    for row, (label, heavy) in enumerate(zip_longest(labels, bold) if shown else ()):
        weight = "bold" if heavy else "normal"
        text, size = squeezed(label, _WIDEST_LABEL / (BOLD if heavy else 1))
        axes.text(x, row, text, size=size, ha="right", va="center_baseline", weight=weight, transform=place)


def rectangles(left: Any, right: Any, low: Any, high: Any) -> np.ndarray:
    """Corners for a PolyCollection, which draws many bars or boxes as one artist."""
    left, right, low, high = np.broadcast_arrays(left, right, low, high)
    return np.array([[left, low], [right, low], [right, high], [left, high]]).transpose(2, 0, 1)
