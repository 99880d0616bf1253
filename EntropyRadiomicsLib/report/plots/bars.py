"""Features ranked by a number, with the entropies set apart."""

from __future__ import annotations

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure

from EntropyRadiomicsLib.report.plots.canvas import (
    CLASSIC,
    ENTROPY,
    FONT,
    ROW,
    WIDTH,
    feature_label,
    fitted,
    label_margin,
    label_rows,
    panels,
    rectangles,
    set_title,
)

_PALE_ENTROPY, _PALE_CLASSIC = "#f2b3a6", "#bcd1e8"


def ranking(numbers: pd.DataFrame, *, value: str, axis: str) -> Figure:
    labels = [feature_label(column) for column in numbers["feature"]]
    key = _key(numbers, ENTROPY, CLASSIC)
    figure, (axes,) = panels(height=ROW * (len(numbers) + 1), left=label_margin(labels), top=0.05, key=key)
    _bars(axes, numbers[value], np.where(numbers["entropy"], ENTROPY, CLASSIC))
    label_rows(axes, labels, bold=numbers["entropy"].tolist())
    axes.set_xlabel(axis)
    return figure


def rankings(numbers: pd.DataFrame) -> Figure:
    """A panel of importances for each feature set. The names lie on the bars, so that three panels fit a page."""
    sets = numbers.groupby("feature_set", sort=False)
    columns, most = min(3, sets.ngroups), int(sets.size().max())
    key = _key(numbers, _PALE_ENTROPY, _PALE_CLASSIC)
    figure, grid = panels(sets.ngroups, columns=columns, height=ROW * (most + 1), left=0.2, gap=0.25, key=key)
    for axes, (name, rows) in zip(grid, sets, strict=True):
        _bars(axes, rows["importance"], np.where(rows["entropy"], _PALE_ENTROPY, _PALE_CLASSIC))
        label_rows(axes, [""] * most, shown=False)
        for row, (label, entropy) in enumerate(zip(rows["label"], rows["entropy"], strict=True)):
            text, weight = fitted(label, WIDTH / columns + 0.15), "bold" if entropy else "normal"
            place = axes.get_yaxis_transform()
            axes.text(0.015, row, text, size=FONT - 1, va="center_baseline", weight=weight, transform=place)
        axes.set_xlabel("Gini importance")
        set_title(axes, str(name))
    return figure


def _key(numbers: pd.DataFrame, entropy: str, other: str) -> dict[str, str]:
    return {"Entropy": entropy, "Other predictors": other} if numbers["entropy"].any() else {}


def _bars(axes: Axes, values: pd.Series, fills: np.ndarray) -> None:
    rows = np.arange(len(values))
    corners = rectangles(0, values.to_numpy(float), rows - 0.39, rows + 0.39)
    axes.add_collection(PolyCollection(list(corners), facecolors=list(fills), linewidths=0))
    axes.set_xlim(min(0, values.min()) * 1.04, max(0, values.max()) * 1.04 or 1)
