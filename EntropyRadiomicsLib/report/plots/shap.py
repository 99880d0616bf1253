"""SHAP plots. Each takes a line for each `class`, `row` and `feature`, with its `shap` value and its `rank`.

`rank` places the row's value of that feature among the other rows', from 0 to 1.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.figure import Figure
from matplotlib.ticker import ScalarFormatter

from EntropyRadiomicsLib.report.palette import GREY, HIGH, LOW, MIDDLING, UNDEFINED, colours
from EntropyRadiomicsLib.report.plots.canvas import ROW, label_rows, panels
from EntropyRadiomicsLib.report.wording import feature_labels

Panel = tuple[Axes, np.ndarray, np.ndarray]
_VALUES = {"Low value": LOW, "Middling": MIDDLING, "High value": HIGH, "Missing": UNDEFINED}


def summary(numbers: pd.DataFrame, *, axis: str = "") -> Figure:
    """Draw a dot for each row and feature, spread sideways where dots crowd. An `axis` is not in percent."""
    figure, parts = _changes_by_class(numbers)
    for axes, shap, rank in parts:
        if axis:
            axes.set(xlabel=axis, title="")
            axes.xaxis.set_major_formatter(ScalarFormatter())
        shade = _shades(rank)
        y = np.arange(len(shap))[:, None] + _spread(shap)
        for index, colour in enumerate(_VALUES.values()):
            chosen = shade == index
            axes.plot(shap[chosen], y[chosen], "o", color=colour, ms=2.3, mew=0, alpha=0.75, rasterized=True)
    return figure


def violin(numbers: pd.DataFrame) -> Figure:
    """Draw the smoothed distribution of each feature's contributions, in layers by the feature's value."""
    figure, parts = _changes_by_class(numbers)
    for axes, shap, rank in parts:
        outlines, fills = [], []
        for row, (values, shade) in enumerate(zip(shap, _shades(rank), strict=True)):
            width = max(0.7 * values.std() * len(values) ** -0.2, np.ptp(shap) / 150, 1e-9)
            x = np.linspace(values.min() - 1.5 * width, values.max() + 1.5 * width, 40)
            bumps = np.exp(-0.5 * ((x[:, None] - values) / width) ** 2)
            for index, colour in reversed(list(enumerate(_VALUES.values()))):
                if (shade == index).any():
                    half = 0.42 * bumps[:, shade <= index].sum(axis=1) / bumps.sum(axis=1).max()
                    outlines.append(np.column_stack([np.r_[x, x[::-1]], row + np.r_[half, -half[::-1]]]))
                    fills.append(colour)
        axes.add_collection(PolyCollection(outlines, facecolors=fills, linewidths=0))
    return figure


def decision(numbers: pd.DataFrame, *, classes: Sequence[str]) -> Figure:
    """Draw a line for each row, from the `baseline` up to its probability, coloured by `label`."""
    key = colours(classes)
    figure, parts = _by_class(numbers, key, "Probability (%)")
    line_colours = numbers.drop_duplicates("row")["label"].map(key).tolist()
    for (axes, shap, _), baseline in zip(parts, numbers.drop_duplicates("class")["baseline"], strict=True):
        x = baseline + np.vstack([np.zeros(shap.shape[1]), shap[::-1].cumsum(axis=0)])
        y = np.broadcast_to(np.arange(len(shap), -1, -1)[:, None] - 0.5, x.shape)
        paths = list(np.stack([x.T, y.T], axis=-1))
        axes.add_collection(LineCollection(paths, colors=line_colours, linewidths=0.5, alpha=0.55))
        axes.axvline(baseline, color=GREY, lw=0.6, zorder=0)
    return figure


def _by_class(numbers: pd.DataFrame, key: dict[str, str], axis: str) -> tuple[Figure, list[Panel]]:
    """Make a panel for each class, with its SHAP values and ranks as features × rows."""
    labels = feature_labels(numbers["feature"].unique())
    classes = numbers.groupby("class", sort=False)
    columns = 2 if classes.ngroups == 4 else min(3, classes.ngroups)
    height = 1.35 * ROW * (len(labels) + 0.5)
    figure, grid = panels(classes.ngroups, columns=columns, height=height, key=key.items())
    parts = []
    for index, (axes, (name, rows)) in enumerate(zip(grid, classes, strict=True)):
        label_rows(axes, labels, shown=index % columns == 0)
        axes.set(xlabel=axis, title=name)
        axes.locator_params("x", nbins=7 - columns)
        axes.xaxis.set_major_formatter(lambda share, _: f"{share * 100:.4g}".replace("-", "−"))
        axes.spines["left"].set_visible(False)
        shap, rank = (rows[column].to_numpy(float).reshape(-1, len(labels)).T for column in ("shap", "rank"))
        parts.append((axes, shap, rank))
    return figure, parts


def _changes_by_class(numbers: pd.DataFrame) -> tuple[Figure, list[Panel]]:
    """Make the panels on one scale, so that the classes can be compared."""
    key = {label: colour for label, colour in _VALUES.items() if colour != UNDEFINED or numbers["rank"].isna().any()}
    figure, parts = _by_class(numbers, key, "Change (% points)")
    reach = 1.12 * numbers["shap"].abs().max() or 0.01
    for axes, _, _ in parts:
        axes.set_xlim(-reach, reach)
        axes.axvline(0, color=GREY, lw=0.6, zorder=0)
    return figure, parts


def _shades(rank: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(rank), 3, np.digitize(rank, [1 / 3, 2 / 3]))


def _spread(shap: np.ndarray) -> np.ndarray:
    """Give offsets that stack the dots of a narrow band of values above and below their line."""
    bands = np.round((shap - shap.min()) / (np.ptp(shap) or 1) * 60)
    place = np.array([pd.Series(band).groupby(band).cumcount() for band in bands])
    return (place + 1) // 2 * (-1.0) ** place * 0.76 / np.maximum(place.max(axis=1, keepdims=True) + 1, 8)
