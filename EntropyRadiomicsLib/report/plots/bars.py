"""Features ranked by a number, with the entropies set apart."""

from __future__ import annotations

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure

from EntropyRadiomicsLib.protocol.names import parse
from EntropyRadiomicsLib.report.plots.canvas import (
    BOLD,
    CLASSIC,
    ENTROPY,
    FONT,
    ROW,
    WIDTH,
    feature_labels,
    label_margin,
    label_rows,
    panels,
    rectangles,
    set_title,
    squeezed,
    without_image_type,
)

_PALE_ENTROPY, _PALE_CLASSIC = "#f2b3a6", "#bcd1e8"


def ranking(numbers: pd.DataFrame, *, value: str, axis: str) -> Figure:
    labels = feature_labels(numbers["feature"])
    key, bold = _key(numbers, ENTROPY, CLASSIC), numbers["entropy"].tolist()
    figure, (axes,) = panels(height=ROW * (len(numbers) + 1), left=label_margin(labels, bold=bold), top=0.05, key=key)
    _bars(axes, numbers[value], np.where(numbers["entropy"], ENTROPY, CLASSIC))
    label_rows(axes, labels, bold=bold)
    axes.set_xlabel(axis)
    return figure


def rankings(numbers: pd.DataFrame) -> Figure:
    """A panel of importances for each feature set. The names lie on the bars, so that three panels fit a page."""
    sets = numbers.groupby("feature_set", sort=False)
    columns, most = min(3, sets.ngroups), int(sets.size().max())
    one_image_type = len({name.image_type for name in map(parse, numbers["feature"]) if name}) == 1
    key = _key(numbers, _PALE_ENTROPY, _PALE_CLASSIC)
    figure, grid = panels(sets.ngroups, columns=columns, height=ROW * (most + 1), left=0.2, gap=0.25, key=key)
    for axes, (name, rows) in zip(grid, sets, strict=True):
        _bars(axes, rows["importance"], np.where(rows["entropy"], _PALE_ENTROPY, _PALE_CLASSIC))
        label_rows(axes, [""] * most, shown=False)
        labels = map(without_image_type, rows["feature"]) if one_image_type else feature_labels(rows["feature"])
        for row, (label, entropy) in enumerate(zip(labels, rows["entropy"], strict=True)):
            text, size = squeezed(label, (WIDTH / columns - 0.2) / (BOLD if entropy else 1))
            weight, place = "bold" if entropy else "normal", axes.get_yaxis_transform()
            axes.text(0.015, row, text, size=min(size, FONT - 1), va="center_baseline", weight=weight, transform=place)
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
