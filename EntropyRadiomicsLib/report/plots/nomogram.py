"""A nomogram: one ruled scale a row."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from EntropyRadiomicsLib.report.palette import INK
from EntropyRadiomicsLib.report.plots.canvas import (
    FONT,
    ROW,
    WIDEST_LABEL,
    WIDTH,
    fitted,
    label_rows,
    panels,
    text_width,
)

TICK = 0.1


def nomogram(numbers: pd.DataFrame) -> Figure:
    """Draw each `scale` with its marks at their `place`. A `label` goes below the line if there is no room above."""
    scales = dict(list(numbers.groupby("scale", sort=False)))
    figure, (axes,) = panels(height=3 * ROW * len(scales) - 0.4)
    inches = WIDTH - min(WIDEST_LABEL, max(map(text_width, scales))) - 0.6
    ticks = []
    for row, marks in enumerate(scales.values()):
        marks, free = marks.sort_values("place"), {-1: -1.0, 1: -1.0}
        axes.plot(marks["place"].iloc[[0, -1]], [row, row], color=INK, lw=0.8)
        for number, (label, place) in enumerate(zip(marks["label"], marks["place"], strict=True)):
            text = fitted(label, 1.0)
            half = (text_width(text) + 0.03) / inches / 2
            sides = [side for side in free if place - half > free[side]]
            if number < len(marks) - 1 and not sides:
                continue
            side = sides[0] if sides else min(free, key=free.__getitem__)
            free[side] = place + half
            ticks += [(place, row), (place, row + side * TICK), (np.nan, np.nan)]
            axes.text(
                place, row + side * 1.3 * TICK, text, size=FONT - 1, ha="center", va="top" if side > 0 else "bottom"
            )
    axes.plot(*np.transpose(ticks), color=INK, lw=0.6)
    axes.set(xlim=(-0.06, 1.06), xticks=[], frame_on=False)
    label_rows(axes, list(scales))
    return figure
