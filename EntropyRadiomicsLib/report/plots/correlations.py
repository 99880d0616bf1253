"""Correlations with the label, and between features."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from EntropyRadiomicsLib.protocol.names import parse
from EntropyRadiomicsLib.report.plots.canvas import (
    FONT,
    GREY,
    PALE,
    ROW,
    WIDTH,
    colours,
    feature_labels,
    fitted,
    label_margin,
    label_rows,
    panels,
)

MOST_NAMED = 30


def with_label(numbers: pd.DataFrame, *, classes: Sequence[str]) -> Figure:
    features, colour = list(numbers["feature"].unique()), colours(classes)
    labels, dots = feature_labels(features), numbers.groupby("class", sort=False)
    key = {name: colour[name] for name, _ in dots}
    figure, grid = panels(2, columns=2, height=ROW * (len(labels) + 1), left=label_margin(labels), gap=0.3, key=key)
    for axes, (column, title) in zip(grid, (("pearson", "Pearson's r"), ("spearman", "Spearman's ρ")), strict=True):
        axes.hlines(range(len(labels)), -1, 1, color=PALE, lw=0.5, zorder=0)
        axes.axvline(0, color=GREY, lw=0.6, zorder=0)
        for name, rows in dots:
            axes.plot(rows[column], rows["feature"].map(features.index), "o", color=colour[name], ms=3.5, clip_on=False)
        label_rows(axes, labels, shown=axes is grid[0])
        axes.set(xlim=(-1, 1), title=title)
        axes.spines["left"].set_visible(False)
    return figure


def matrix(numbers: pd.DataFrame) -> Figure:
    """The first column names the features. Where they are too many to name, their families are named."""
    features, values = numbers.iloc[:, 0].tolist(), numbers.iloc[:, 1:].to_numpy(float)
    named = len(features) <= MOST_NAMED
    labels = [f"{label}  {index}" for index, label in enumerate(feature_labels(features), 1)]
    left = label_margin(labels if named else [family(column) for column in features])
    side = min(WIDTH - left - 0.15, max(1.5, 0.3 * len(features)))
    figure, (axes,) = panels(width=left + side + 0.15, height=side, left=left, top=0.1, bottom=0.75)
    shades = colormaps["RdBu_r"].with_extremes(bad="#b4bbc4")
    image = axes.imshow(values, cmap=shades, vmin=-1, vmax=1, interpolation="none", aspect="auto")
    label_rows(axes, labels, shown=named)
    if named:
        for index in range(len(features)):
            axes.text(
                index,
                -0.05 / side,
                str(index + 1),
                size=FONT - 2,
                ha="center",
                va="top",
                transform=axes.get_xaxis_transform(),
            )
    else:
        _name_families(axes, features, side)
    axes.set(xticks=[], ylim=(len(features) - 0.5, -0.5), frame_on=False)
    scale = axes.inset_axes((0.2, -0.36 / side, 0.6, 0.08 / side))
    figure.colorbar(image, scale, orientation="horizontal", ticks=[-1, 0, 1], label="Pearson's r").outline.set(lw=0)
    return figure


def family(column: str) -> str:
    name = parse(column)
    return " ".join(filter(None, name[:4])) if name else "other"


def _name_families(axes: Axes, features: Sequence[str], side: float) -> None:
    start, last = 0, -np.inf
    for name, members in groupby(map(family, features)):
        end = start + len(list(members))
        middle = (start + end - 1) / 2
        if (middle - last) * side / len(features) >= 0.09:  # or it would overlap the name above
            place = axes.get_yaxis_transform()
            axes.text(-0.01, middle, fitted(name, 3), size=FONT - 1, ha="right", va="center", transform=place)
            last = middle
        axes.axhline(start - 0.5, color="white", lw=0.6)
        axes.axvline(start - 0.5, color="white", lw=0.6)
        start = end
