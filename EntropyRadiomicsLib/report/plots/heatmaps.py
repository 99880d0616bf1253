"""The confusion matrix and the correlation matrix."""

from collections.abc import Sequence
from itertools import groupby

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from EntropyRadiomicsLib.protocol.names import parse
from EntropyRadiomicsLib.report.palette import INK, UNDEFINED
from EntropyRadiomicsLib.report.plots.canvas import (
    FONT,
    HALF,
    ROW,
    WIDEST_LABEL,
    WIDTH,
    fitted,
    label_rows,
    panels,
    text_width,
    wrapped,
)
from EntropyRadiomicsLib.report.wording import feature_labels

MOST_NAMED = 30


def confusion(numbers: pd.DataFrame) -> Figure:
    """Draw counts of predictions. The first column names the true classes; the others are in the same order."""
    lines = _class_lines(list(numbers.iloc[:, 0]))
    labels, counts = ["\n".join(label) for label in lines], numbers.iloc[:, 1:].to_numpy(int)
    widest = max(text_width(line) for label in lines for line in label)
    width = max(HALF, widest + 0.4 + max(0.3, 1.1 * ROW * max(map(len, lines))) * len(labels))
    cell = (width - widest - 0.4) / len(labels)
    upright, roomy = widest > 0.95 * cell, cell > 0.42
    figure, (axes,) = panels(width=width, height=cell * len(labels) + (widest if upright else 0))
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    edges = np.arange(len(labels) + 1) - 0.5
    axes.pcolormesh(edges, edges, shares, cmap="Blues", vmin=-0.05, vmax=1.1, edgecolors="white", lw=1)
    for (row, column), count in np.ndenumerate(counts):
        if count or roomy:
            text, size = (f"{count:,}\n{shares[row, column]:.0%}", FONT + 1) if roomy else (str(count), FONT)
            colour = "white" if shares[row, column] > 0.55 else INK
            axes.text(column, row, text, ha="center", va="center", color=colour, size=size, in_layout=False)
    axes.set_xticks(range(len(labels)), labels, rotation=90 if upright else 0)
    axes.set_yticks(range(len(labels)), labels)
    axes.set(xlabel="Predicted", ylabel="True class", ylim=(edges[-1], edges[0]), frame_on=False)
    axes.tick_params(length=0)
    return figure


def _class_lines(names: Sequence[str]) -> list[list[str]]:
    """Wrap the names as narrowly as the height of a cell allows."""
    most = 4 if len(names) <= 4 else 2
    width = next((each for each in (1.1, 1.5, 2) if all(len(wrapped(name, each)) <= most for name in names)), 2.5)
    return [wrapped(name, width, most) for name in names]


def correlations(numbers: pd.DataFrame) -> Figure:
    """Draw a matrix whose first column names the features. Where they are too many to name, their families are."""
    features, values = numbers.iloc[:, 0].tolist(), numbers.iloc[:, 1:].to_numpy(float)
    named = len(features) <= MOST_NAMED
    labels = [f"{label}  {index}" for index, label in enumerate(feature_labels(features), 1)]
    widest = min(max(map(text_width, labels if named else map(family, features))), WIDEST_LABEL)
    side = min(WIDTH - widest, max(1.5, 0.3 * len(features)))
    figure, (axes,) = panels(width=widest + side, height=side)
    shades = ScalarMappable(Normalize(-1, 1), colormaps["RdBu_r"].with_extremes(bad=UNDEFINED))
    # Given the values, Matplotlib would colour every pixel, not every cell.
    axes.imshow(shades.to_rgba(values, bytes=True), interpolation="none", aspect="auto")
    label_rows(axes, labels, shown=named)
    if named:
        for index in range(len(features)):
            number = axes.text(index, len(features) - 0.3, str(index + 1), size=FONT - 2, ha="center", va="top")
            number.set_in_layout(index == len(features) - 1)
    else:
        _name_families(axes, features, side)
    axes.set(xticks=[], ylim=(len(features) - 0.5, -0.5), frame_on=False)
    scale = figure.colorbar(shades, ax=axes, location="bottom", shrink=0.6, aspect=30, pad=0.02, ticks=[-1, 0, 1])
    scale.set_label("Pearson's r")
    scale.outline.set(lw=0)
    return figure


def family(column: str) -> str:
    """Name a feature's sequence, ring, image type and family."""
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
