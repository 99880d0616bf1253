"""The figures' look, and their grid of panels. Matplotlib's constrained layout places everything."""

import math
import unicodedata
from collections.abc import Collection, Mapping, Sequence
from itertools import accumulate, zip_longest
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import ScaledTranslation

from EntropyRadiomicsLib.report.palette import GREY, INK, Colour

WIDTH, HALF = 7.2, 3.5  # two columns of a journal, and one
DPI = 300
FONT, SMALLEST_FONT = 7.0, 4.8
ROW = 0.135  # the height of a line of text
BOLD = 1.15  # how much wider bold text is
WIDEST_LABEL = 3.0
BESIDE_A_KEY = 0.5  # the width of its patch and the margins
_AROUND_A_PANEL = 0.55  # the height of a title, ticks and an axis label
_SHRINKAGE = FONT / SMALLEST_FONT
MOST_LINES = 6  # of a user's text; only a longer one is cut
_MOST_PASSES = 3
_OVERHANG = 0.1  # how much longer than its axis a label may be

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
    "figure.constrained_layout.w_pad": 0.07,
    "figure.constrained_layout.h_pad": 0.07,
    "legend.frameon": False,
    "legend.handlelength": 1.2,
    "legend.handletextpad": 0.5,
    "legend.columnspacing": 1.4,
    "legend.borderaxespad": 0.2,
} | {
    f"{axis}tick.{key}": value
    for axis in "xy"
    for key, value in {"color": GREY, "labelcolor": INK, "major.size": 2.5, "major.width": 0.6, "major.pad": 2}.items()
}


def text_width(text: str) -> float:
    """Estimate a line's width in inches, to decide how far to shorten it."""
    return sum(map(_ems, text)) * FONT / 72


def _ems(character: str) -> float:
    if character in "MWmw@%…" or unicodedata.east_asian_width(character) in "WF":
        return 1.05
    if character in " .,:;'()-/Ifijlrt":
        return 0.36
    return 0.72 if character.isupper() else 0.63


def _printable(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)


def fitted(text: str, inches: float) -> str:
    """Make a user's text one line that SVG can hold, and cut out its middle if it is too long."""
    short = line = _printable(text)
    keep = min(len(line) // 2, int(inches * 20))
    while keep > 1 and text_width(short) > inches:
        keep -= 1
        short = f"{line[:keep]}…{line[-keep:]}"
    return short


def wrapped(text: str, inches: float, most: int = MOST_LINES) -> list[str]:
    """Break a user's text into `most` lines or fewer. The last takes what remains, and is `fitted`.

    Example:
        >>> wrapped("glioma IDH_wildtype_grade_4", 1)
        ['glioma', 'IDH_wildtype_', 'grade_4']
    """
    lines: list[str] = []
    rest = _printable(text)
    while len(lines) < most - 1 and text_width(rest) > inches:
        end = _line_end(rest, inches)
        lines.append(rest[:end].rstrip())
        rest = rest[end:].lstrip()
    return [*lines, fitted(rest, inches)]


def _line_end(text: str, inches: float) -> int:
    """Find where to break: at the last space that fits, or else after a mark such as a hyphen, or else anywhere."""
    room = max(sum(width <= inches for width in accumulate(map(text_width, text))), 1)
    space, mark = text.rfind(" ", 1, room + 1), max(text.rfind(each, 1, room) for each in "_-./,")
    return space if space > 0 else mark + 1 if mark > 0 else room


def _wrapped_lines(text: str, inches: float) -> str:
    return "\n".join(line for part in text.split("\n") for line in wrapped(part, inches))


def panels(
    count: int = 1,
    *,
    columns: int = 1,
    width: float = WIDTH,
    height: float,
    key: Collection[tuple[str, Colour]] = (),
    dashes: Mapping[str, Any] | None = None,
) -> tuple[Figure, list[Axes]]:
    """Make a figure with a grid of axes, each about `height` inches tall, under a key of labels and their colours.

    A label with a line style in `dashes` is keyed by such a line, and any other by a patch.
    """
    labels = [_wrapped_lines(label, width - BESIDE_A_KEY) for label, _ in key]
    lines = [line for label in labels for line in label.split("\n")]
    key_columns = max(1, int((width - 0.1) / (max(map(text_width, lines), default=0) + 0.3)))
    rows, key_rows = math.ceil(count / columns), math.ceil(len(lines) / key_columns)
    figure = Figure((width, rows * (height + _AROUND_A_PANEL) + 1.1 * ROW * key_rows), DPI, layout="constrained")
    places = figure.add_gridspec(rows, columns)
    grid = [figure.add_subplot(places[index]) for index in range(count)]
    for axes in grid:
        axes.spines[:].set_in_layout(False)  # measuring a spine would place its ticks again
        axes.xaxis.set_major_locator(MaxNLocator(min(5, 7 - columns), steps=[1, 2, 5, 10]))
        axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    if key:
        handles = [
            Line2D([], [], color=colour, ls=dashes[label], lw=0.8)
            if dashes and label in dashes
            else Patch(color=colour)
            for label, colour in key
        ]
        figure.legend(handles, labels, loc="outside upper center", ncols=key_columns)
    return figure, grid


def lay_out(figure: Figure) -> None:
    """Run the layout engine, and switch it off so that saving does not run it again for each format.

    The engine needs only the height of titles and axis labels. If one takes several lines, the figure grows, and the
    engine runs again.
    """
    if not (engine := figure.get_layout_engine()):
        return
    texts = {axes: (axes.get_title("left"), axes.get_xlabel(), axes.get_ylabel()) for axes in figure.axes}
    for axes, (title, *labels) in texts.items():
        axes.set_title(fitted(title, 0.5))
        for axis, label in zip((axes.xaxis, axes.yaxis), labels, strict=True):
            if not label:
                axis.set_label_coords(0.5, 0.5)  # or each pass would measure the ticks again, to place nothing
    height = figure.get_figheight() - ROW * _title_lines(figure)
    for _ in range(_MOST_PASSES):
        engine.execute(figure)
        changed = [_write_titles(axes, *own) for axes, own in texts.items()]
        if not any(changed):
            break
        figure.set_figheight(height + ROW * _title_lines(figure))
    figure.set_layout_engine(None)


def _title_lines(figure: Figure) -> int:
    """Count the line breaks of titles and x labels, in the panel of each row that has most."""
    rows: dict[range, int] = {}
    for axes in figure.axes:
        if place := axes.get_subplotspec():
            breaks = (axes.get_title("left") + axes.get_xlabel()).count("\n")
            rows[place.rowspan] = max(rows.get(place.rowspan, 0), breaks)
    return sum(rows.values())


def _write_titles(axes: Axes, title: str, x_label: str, y_label: str) -> bool:
    """Wrap a panel's title and axis labels to its size, and say whether that changed the number of lines."""
    width, height = (pixels / axes.figure.dpi for pixels in axes.bbox.size)
    before = axes.get_title("left") + axes.get_xlabel() + axes.get_ylabel()
    title, x_label, y_label = (
        _wrapped_lines(text, room)
        for text, room in ((title, width / BOLD), (x_label, width + _OVERHANG), (y_label, height + _OVERHANG))
    )
    axes.set(title=title, xlabel=x_label, ylabel=y_label)
    return (title + x_label + y_label).count("\n") != before.count("\n")


def lines_a_row(labels: Sequence[str]) -> int:
    """Count the lines that `label_rows` needs for each row, so as to cut no label."""
    if max(map(text_width, labels)) <= WIDEST_LABEL * _SHRINKAGE:
        return 1
    return max(len(wrapped(label, WIDEST_LABEL)) for label in labels)


def label_rows(
    axes: Axes,
    labels: Sequence[str],
    *,
    bold: Sequence[bool] = (),
    shown: bool = True,
    inside: float = 0,
    lines: int = 1,
) -> None:
    """Make y count rows from the top, and label them: at the left, or in the first `inside` inches of the panel.

    Plain text is much quicker than ticks. Feature names differ in their middles, so they shrink before they are cut.
    """
    axes.set(ylim=(len(labels) - 0.4, -0.6), yticks=[])
    place = axes.get_yaxis_transform() + ScaledTranslation(0.03 if inside else -0.05, 0, axes.figure.dpi_scale_trans)
    side, largest = ("left", FONT - 1) if inside else ("right", FONT)
    for row, (label, heavy) in enumerate(zip_longest(labels, bold) if shown else ()):
        room = (inside or WIDEST_LABEL) / (BOLD if heavy else 1)
        parts = wrapped(label, room, lines) if lines > 1 else [fitted(label, room * _SHRINKAGE)]
        size, weight = min(largest, FONT * room / (max(map(text_width, parts)) or 1)), "bold" if heavy else "normal"
        text = "\n".join(parts)
        written = axes.text(0, row, text, size=size, weight=weight, ha=side, va="center_baseline", transform=place)
        written.set_in_layout(not inside)


def rectangles(left: Any, right: Any, low: Any, high: Any) -> np.ndarray:
    """Give the corners for a PolyCollection, which draws many bars or boxes as one artist."""
    left, right, low, high = np.broadcast_arrays(left, right, low, high)
    return np.array([[left, low], [right, low], [right, high], [left, high]]).transpose(2, 0, 1)
