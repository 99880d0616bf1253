"""Box plots by class."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure

from EntropyRadiomicsLib.report.palette import GREY, INK, colours
from EntropyRadiomicsLib.report.plots.canvas import FONT, WIDTH, panels, rectangles
from EntropyRadiomicsLib.report.wording import feature_labels
from EntropyRadiomicsLib.stats.groups import MARK_LEVELS

_BOXES_ACROSS = 84
_MARKS = (f"{'*' * stars}\u00a0q\u00a0<\u00a0{level:g}" for stars, level in enumerate(MARK_LEVELS, 1))
LEGEND = (
    "Boxes span the middle half of the patients, with the median; whiskers reach the extremes, or end in an arrow if "
    f"those lie far off. Stars mark a difference between classes after false-discovery control: {', '.join(_MARKS)}."
)


def entropy_by_scale(numbers: pd.DataFrame, *, classes: Sequence[str]) -> Figure:
    """Draw a panel for each measure, and in it a box for each scale and class."""
    measures = numbers.groupby("measure", sort=False)
    boxes = numbers["scale"].nunique() * (len(classes) + 1)
    columns, key = min(measures.ngroups, 3, max(1, _BOXES_ACROSS // boxes)), colours(classes)
    width = min(WIDTH, 4 * columns)
    figure, grid = panels(measures.ngroups, columns=columns, width=width, height=1.5, key=key.items())
    for axes, (measure, rows) in zip(grid, measures, strict=True):
        _boxes(axes, rows, rows["scale"].to_numpy(float), key)
        scales = rows["scale"].unique()
        axes.set(xticks=scales[:: math.ceil(len(scales) / 12)], xlabel="Scale", title=measure)
    return figure


def features_by_class(numbers: pd.DataFrame, *, classes: Sequence[str]) -> Figure:
    """Draw a panel for each feature."""
    features = numbers.groupby("feature", sort=False)
    columns, key = min(3, features.ngroups), colours(classes)
    figure, grid = panels(features.ngroups, columns=columns, width=2.4 * columns, height=1.15, key=key.items())
    for axes, label, (_, rows) in zip(grid, feature_labels(numbers["feature"].unique()), features, strict=True):
        _boxes(axes, rows, np.zeros(len(rows)), key)
        axes.set_xticks([])
        axes.set_xlabel("\n".join(_in_two(label)))
    return figure


def _in_two(label: str) -> list[str]:
    return label.rsplit(" ", 1) if len(label) > 32 else [label]


def _boxes(axes: Axes, rows: pd.DataFrame, centres: np.ndarray, key: Mapping[str, str]) -> None:
    step = 0.8 / len(key)
    x = centres + (rows["class"].map(list(key).index).to_numpy(float) - (len(key) - 1) / 2) * step
    axes.set_xlim(centres.min() - 0.55, centres.max() + 0.55)
    measured = (rows["patients"] > 0).to_numpy()
    if not measured.any():
        axes.text(0.5, 0.5, "undefined for every patient", color=GREY, ha="center", transform=axes.transAxes)
        axes.set_yticks([])
        return
    rows, x, centres = rows[measured], x[measured], centres[measured]
    low, lower, median, upper, high = (
        rows[["minimum", "lower_quartile", "median", "upper_quartile", "maximum"]].to_numpy(float).T
    )
    low, high = _within_reach(axes, x, low, lower, upper, high)
    left, right, fills = x - 0.42 * step, x + 0.42 * step, rows["class"].map(key).tolist()
    axes.add_collection(LineCollection(list(rectangles(x, x, low, high)[:, 1:3]), colors=fills, linewidths=0.7))
    axes.add_collection(PolyCollection(list(rectangles(left, right, lower, upper)), color=fills, lw=0.3, zorder=3))
    medians = rectangles(left, right, median, median)[:, :2]
    axes.add_collection(LineCollection(list(medians), colors=INK, linewidths=0.9, zorder=4))
    span = (high.max() - low.min()) or abs(high.max()) or 1
    axes.set_ylim(low.min() - 0.05 * span, high.max() + 0.15 * span)
    for centre, mark in dict(zip(centres, rows["mark"], strict=True)).items():
        if mark:
            axes.text(centre, high.max() + 0.03 * span, mark, ha="center", size=FONT + 0.5)


def _within_reach(
    axes: Axes, x: np.ndarray, low: np.ndarray, lower: np.ndarray, upper: np.ndarray, high: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Give the whiskers' ends. One wild value would flatten every box, so its whisker ends early, in an arrowhead."""
    reach = 2 * (upper.max() - lower.min()) or np.inf
    ends = np.maximum(low, lower.min() - reach), np.minimum(high, upper.max() + reach)
    for end, true, arrow in zip(ends, (low, high), "v^", strict=True):
        if (cut := end != true).any():
            axes.plot(x[cut], end[cut], arrow, color=INK, ms=2.5, mew=0)
    return ends
