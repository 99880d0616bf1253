"""Kaplan–Meier curves, with the numbers at risk."""

from collections.abc import Sequence

import pandas as pd
from matplotlib.figure import Figure

from EntropyRadiomicsLib.report.charts import round_marks
from EntropyRadiomicsLib.report.palette import colours
from EntropyRadiomicsLib.report.plots.canvas import ROW, WIDTH, label_rows, panels

HEIGHT = 2.2
MOST_TIMES = 9


def kaplan_meier(numbers: pd.DataFrame, *, groups: Sequence[str], time_title: str, note: str) -> Figure:
    """Draw each `group`'s `survival` between `low` and `high`, mark the `censored`, and tabulate `at_risk` below."""
    colour, curves = colours(groups), dict(list(numbers.groupby("group", sort=False)))
    key, table_height = [(f"{name} risk", colour[name]) for name in curves], 1.2 * ROW * len(curves)
    figure, (axes, table) = panels(2, width=0.62 * WIDTH, height=(HEIGHT + table_height) / 2, key=key)
    axes.get_subplotspec().get_gridspec().set_height_ratios([HEIGHT, table_height])  # type: ignore[union-attr]
    end = float(numbers["time"].max())
    ticks = [tick for tick in round_marks(0, end, MOST_TIMES) if 0 <= tick <= end]
    for row, (name, steps) in enumerate(curves.items()):
        low, high = steps["low"].ffill(), steps["high"].ffill()  # a fall to zero has none, yet ends the last step
        axes.fill_between(steps["time"], low, high, step="post", color=colour[name], alpha=0.15, lw=0)
        axes.step(steps["time"], steps["survival"], where="post", color=colour[name])
        censored = steps[steps["censored"] > 0]
        axes.plot(censored["time"], censored["survival"], "|", color=colour[name], ms=3.5, mew=0.6)
        for tick in ticks:
            count = steps["at_risk"][steps["time"] >= tick].to_numpy().max(initial=0)
            table.text(tick, row, f"{count:,}", ha="center", va="center_baseline")
    limits = (-0.05 * end, 1.03 * end)
    axes.set(xlim=limits, xticks=ticks, ylim=(0, 1.02), xlabel=time_title, ylabel="Survival")
    axes.locator_params("y", nbins=6)
    axes.text(0.03, 0.04, note, transform=axes.transAxes)
    table.set(xlim=limits, xticks=[], title="Number at risk", frame_on=False)
    label_rows(table, list(curves))
    return figure
