"""How well predictions match labels."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from EntropyRadiomicsLib.report.plots.canvas import (
    CLASSIC,
    ENTROPY,
    FONT,
    GREY,
    INK,
    PALE,
    ROW,
    WIDTH,
    colours,
    fitted,
    label_margin,
    label_rows,
    panels,
    set_title,
    text_width,
)
from EntropyRadiomicsLib.report.wording import scores

HALF = WIDTH / 2 - 0.1


def roc(numbers: pd.DataFrame, *, by: str, names: Sequence[str]) -> Figure:
    """One panel, with a curve for each value of the column `by`, coloured by its place in `names`."""
    curves, colour = numbers.groupby(by, sort=False), colours(names)
    labels = {name: f"{fitted(str(name), 2.1)} ({_auc(rows['auc'])})" for name, rows in curves}
    figure, (axes,) = _square({labels[name]: colour[name] for name in labels})
    for name, rows in curves:
        axes.plot(rows["false_positive_rate"], rows["true_positive_rate"], color=colour[name])
    _unit_square(axes, "1 − specificity", "Sensitivity")
    return figure


def roc_by_model(numbers: pd.DataFrame, *, classes: Sequence[str]) -> Figure:
    models, colour = numbers.groupby("model", sort=False), colours(classes)
    figure, grid = panels(models.ngroups, columns=3, height=1.75, key=colour)
    for axes, (model, curves) in zip(grid, models, strict=True):
        for name, rows in curves.groupby("class", sort=False):
            axes.plot(rows["false_positive_rate"], rows["true_positive_rate"], color=colour[name], lw=1)
        _unit_square(axes, "1 − specificity", "Sensitivity")
        axes.text(0.97, 0.04, _auc(curves["model_auc"]), ha="right")
        set_title(axes, str(model))
    return figure


def calibration(numbers: pd.DataFrame, *, classes: Sequence[str]) -> Figure:
    curves, colour = numbers.groupby("class", sort=False), colours(classes)
    figure, (axes,) = _square({name: colour[name] for name, _ in curves})
    for name, rows in curves:
        axes.plot(rows["predicted"], rows["observed"], "o-", color=colour[name], ms=3, lw=1, clip_on=False)
    _unit_square(axes, "Predicted probability", "Observed share")
    return figure


def decision_curve(numbers: pd.DataFrame, *, classes: Sequence[str]) -> Figure:
    curves, colour = numbers.groupby("class", sort=False), colours(classes)
    figure, (axes,) = _square({name: colour[name] for name, _ in curves})
    axes.axhline(0, color=GREY, lw=0.7)
    for name, rows in curves:
        axes.plot(rows["threshold"], rows["net_benefit"], color=colour[name])
        axes.plot(rows["threshold"], rows["treat_all"], "--", color=colour[name], lw=0.7)
    best = max(numbers[["net_benefit", "treat_all"]].max(axis=None), 0.05)
    axes.set(xlim=(0, 1), ylim=(-0.15 * best, 1.08 * best), xlabel="Threshold probability", ylabel="Net benefit")
    return figure


def confusion(numbers: pd.DataFrame) -> Figure:
    """The first column names the true classes; the others count the predicted ones, in the same order."""
    lines = [_wrapped(name) for name in numbers.iloc[:, 0]]
    labels, counts = ["\n".join(label) for label in lines], numbers.iloc[:, 1:].to_numpy(int)
    margin = max(text_width(line) for label in lines for line in label) + 0.38
    side = max(min(HALF - margin - 0.15, HALF - 0.9), (0.12 + 0.11 * max(map(len, lines))) * len(labels))
    upright = margin - 0.36 > side / len(labels)
    bottom = margin if upright else 0.33 + 0.12 * max(map(len, lines))
    figure, (axes,) = panels(width=margin + side + 0.15, height=side, left=margin, top=0.12, bottom=bottom)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    edges = np.arange(len(labels) + 1) - 0.5
    axes.pcolormesh(edges, edges, shares, cmap="Blues", vmin=-0.05, vmax=1.1, edgecolors="white", lw=1)
    roomy = side / len(labels) > 0.42
    for (row, column), count in np.ndenumerate(counts):
        if count or roomy:
            text = f"{count:,}\n{shares[row, column]:.0%}" if roomy else str(count)
            colour = "white" if shares[row, column] > 0.55 else INK
            axes.text(column, row, text, ha="center", va="center", color=colour, size=FONT + roomy)
    axes.set_xticks(range(len(labels)), labels, rotation=90 * upright)
    axes.set_yticks(range(len(labels)), labels)
    axes.set(xlabel="Predicted", ylabel="True class", ylim=(edges[-1], edges[0]), frame_on=False)
    axes.tick_params(length=0)
    return figure


def _wrapped(name: str) -> list[str]:
    """One line, or two."""
    first, *rest = textwrap.wrap(fitted(name, 2.1), 15, break_long_words=False) or [""]
    return [fitted(line, 1.2) for line in (first, " ".join(rest)) if line] or [""]


def estimates(numbers: pd.DataFrame) -> Figure:
    """Each model's value and interval, in a panel for each metric."""
    metrics, labels = numbers.groupby("metric", sort=False), list(numbers["model"].unique())
    height, left = 1.5 * ROW * (len(labels) + 0.5), label_margin(labels)
    figure, grid = panels(metrics.ngroups, columns=metrics.ngroups, height=height, left=left, gap=0.25)
    for axes, (metric, rows) in zip(grid, metrics, strict=True):
        y = np.arange(len(rows))
        axes.axvline(rows["chance"].iloc[0], color=GREY, lw=0.7, ls="--")
        axes.hlines(y, 0, 1, color=PALE, lw=0.5, zorder=0)
        axes.hlines(y, rows["low"], rows["high"], color=CLASSIC, lw=1.6)
        axes.plot(rows["value"], y, "o", color=INK, ms=3.5, clip_on=False)
        axes.set_xlim(max(0, rows[["low", "value", "chance"]].min(axis=None) - 0.05), 1)
        label_rows(axes, labels, shown=axes is grid[0])
        set_title(axes, str(metric))
    return figure


def permutation(numbers: pd.DataFrame) -> Figure:
    shuffled = numbers["labels"] == "shuffled"
    key = {"Shuffled labels": CLASSIC, "True labels": ENTROPY}
    figure, (axes,) = panels(width=WIDTH * 0.7, height=1.5, top=0.05, key=key)
    axes.stairs(*np.histogram(numbers["auc"][shuffled], np.linspace(0, 1, 51)), fill=True, color=CLASSIC)
    axes.axvline(numbers["auc"][~shuffled].item(), color=ENTROPY, clip_on=False)
    axes.set(xlim=(0, 1), xlabel="AUC", ylabel="Shuffles")
    axes.locator_params("y", integer=True)
    return figure


def subset_sizes(numbers: pd.DataFrame) -> Figure:
    figure, (axes,) = panels(width=WIDTH * 0.7, height=1.5, left=0.6, top=0.08)
    axes.plot(numbers["size"], numbers["score"], "o-", color=CLASSIC, ms=3.5)
    axes.set(xlabel="Features kept", ylabel="AUC")
    axes.locator_params("x", integer=True)
    return figure


def clusters(numbers: pd.DataFrame, *, metrics: dict[str, str]) -> Figure:
    """Each configuration's AUC against each of its other metrics."""
    groups = numbers.groupby("cluster")
    key = colours([f"Cluster {cluster} ({len(rows)})" for cluster, rows in groups])
    figure, grid = panels(len(metrics), columns=len(metrics), height=1.4, left=0.62, gap=0.25, key=key)
    for axes, (column, title) in zip(grid, metrics.items(), strict=True):
        for (_, rows), colour in zip(groups, key.values(), strict=True):
            axes.plot(rows[column], rows["auc_mean"], "o", color=colour, ms=3.5, alpha=0.8, mew=0)
        axes.set_xlabel(title)
        axes.locator_params("x", nbins=3)
        axes.tick_params(labelleft=axes is grid[0])
    grid[0].set_ylabel("AUC")
    return figure


def _auc(repeated: pd.Series) -> str:
    return f"AUC {scores(repeated.iloc[0])[0]}"


def _square(key: dict[str, str]) -> tuple[Figure, list[Axes]]:
    return panels(width=HALF, height=HALF - 1, top=0.08, key=key)


def _unit_square(axes: Axes, x: str, y: str) -> None:
    axes.plot([0, 1], [0, 1], "--", color=GREY, lw=0.7, zorder=1)
    axes.set(xlim=(-0.015, 1.015), ylim=(-0.015, 1.015), xlabel=x, ylabel=y, xticks=[0, 0.5, 1], yticks=[0, 0.5, 1])
