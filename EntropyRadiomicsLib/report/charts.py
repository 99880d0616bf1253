"""Line, point and bar charts as data. `plots.charts` draws them with matplotlib, and `render.scene` for Slicer."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from EntropyRadiomicsLib.report.palette import GREY, PLAIN, Colour

Range: TypeAlias = tuple[float, float]


@dataclass(frozen=True, eq=False)
class Series:
    """A line, a set of points, or both.

    Attributes:
        line: "solid", "dash", "dot", "dash-dot", "dash-dot-dot" or "none".
        marker: "circle", "square", "diamond", "cross", "plus" or "none".
        width: The line's width, as a multiple of the usual one.
        note: Follows the label in the key, and is never shortened.
        keyed: Whether a figure's key names it. Slicer's legend names every series, except in a chart of rows.
        filled: Whether a figure fills the area under it.
    """

    label: str
    x: ArrayLike
    y: ArrayLike
    colour: Colour = PLAIN
    line: str = "solid"
    marker: str = "none"
    width: float = 1.0
    note: str = ""
    keyed: bool = True
    filled: bool = False


@dataclass(frozen=True, eq=False)
class Lines:
    """A panel of series.

    Attributes:
        name: The chart's name in Slicer, if that is not its title.
        rows: Names for y = 0, 1, 2 and so on, from the top down.
        note: A few words in the bottom right corner.

    Example:
        >>> chart = Lines("Features kept", "AUC", [Series("Best", [5, 10], [0.7, 0.8], marker="circle")])
    """

    x_title: str
    y_title: str
    series: Sequence[Series]
    title: str = ""
    name: str = ""
    x_range: Range | None = None
    y_range: Range | None = None
    square: bool = False
    rows: Sequence[str] = ()
    note: str = ""


@dataclass(frozen=True, eq=False)
class Bars:
    """A panel with a bar for each label.

    Attributes:
        highlighted: For each bar, whether a figure sets it apart. `kinds` names those that are, then the others.
        reach: A value that the axis reaches even if no bar does.
    """

    value_title: str
    labels: Sequence[str]
    values: Sequence[float]
    title: str = ""
    name: str = ""
    highlighted: Sequence[bool] = ()
    kinds: tuple[str, str] = ("Highlighted", "Others")
    reach: float = 0.0


Chart: TypeAlias = Lines | Bars


def round_marks(low: float, high: float, count: int) -> NDArray[np.float64]:
    """Give about `count` round numbers that span a range."""
    from matplotlib.ticker import MaxNLocator

    return np.array(MaxNLocator(count, steps=[1, 2, 5, 10]).tick_values(low, high))


def guide(label: str, x: ArrayLike, y: ArrayLike, colour: str = GREY, line: str = "dash") -> Series:
    """Make a thin line of reference, such as chance."""
    return Series(label, x, y, colour, line, width=0.5, keyed=False)
