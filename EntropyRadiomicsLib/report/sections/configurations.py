"""The configurations that the folds chose among: exploratory tables, and their clusters."""

from collections.abc import Iterator

import pandas as pd

from EntropyRadiomicsLib.report.charts import Lines, Series
from EntropyRadiomicsLib.report.document import Block, Figure, Section, Table
from EntropyRadiomicsLib.report.findings import Findings
from EntropyRadiomicsLib.report.palette import colour
from EntropyRadiomicsLib.report.sections.outcomes import presenter_of
from EntropyRadiomicsLib.report.wording import MISSING, first_of, model_title
from EntropyRadiomicsLib.stats.clusters import metric_clusters

MOST_CONFIGURATIONS = 12
FEWEST_TO_CLUSTER = 6
GRID_METRICS = {
    "auc": "AUC",
    "accuracy": "Accuracy",
    "precision": "Precision",
    "recall": "Recall",
    "specificity": "Specificity",
    "f1": "F1",
    "c_index": "C-index",
    "r2": "R²",
}
_CHOICES = {"image_type": "Image", "selector": "Selection", "classifier": "Model", "parameters": "Parameters"}


def tables(findings: Findings) -> Iterator[Section]:
    """Tabulate the configurations of each feature set, if there was a choice."""
    grid, blended = _clustered(findings.result.grid), findings.protocol.analysis.choice == "blend"
    blocks: list[Block] = []
    if len(grid) > 1:
        use = "“Chosen” counts the folds whose training patients picked a row."
        if blended:
            use = "The model blends them, with the weights shown, averaged over the folds."
        note = presenter_of(findings.result.data.outcome).grid_note(findings.result)
        blocks.append(
            "Mean ± SD over the folds. The best of many tries flatters a model, and an SD is not an interval: quote "
            f"the conclusion's figures, not these. Bold is a column's highest value. {use}{note}"
        )
        sets = grid.groupby("feature_set", sort=False)
        blocks += [_table(model_title(name) if sets.ngroups > 1 else "", rows, blended=blended) for name, rows in sets]
    title, sheets = f"The {len(grid)} configurations tried", {"Configurations": grid}
    yield Section(title, blocks, "Exploratory", sheets=sheets, results={}, scene=[], style="configurations")


def clusters(findings: Findings) -> Iterator[Section]:
    """Plot each configuration's AUC against its other metrics, coloured by cluster."""
    if len(findings.result.grid) < FEWEST_TO_CLUSTER:
        return
    grid, panels = _clustered(findings.result.grid), []
    for metric in ("accuracy", "f1", "recall", "specificity"):
        series = []
        for number, (cluster, rows) in enumerate(grid.groupby("cluster")):
            x, y = rows[f"{metric}_mean"], rows["auc_mean"]
            series.append(Series(f"Cluster {cluster} ({len(rows)})", x, y, colour(number), "none", "circle"))
        panels.append(Lines(GRID_METRICS[metric], "AUC", series))
    caption = (
        "Each dot is a configuration. Ward's method groups those with similar metrics; cluster 1 has the best AUC."
    )
    figure = Figure("configuration clusters", "Configurations clustered", caption, grid, panels)
    yield Section("Clusters of configurations", [figure], "which ones behave alike", sheets={}, results={}, scene=[])


def _clustered(grid: pd.DataFrame) -> pd.DataFrame:
    return grid.assign(cluster=metric_clusters(_means(grid))) if len(_metrics(grid)) > 1 else grid


def _metrics(grid: pd.DataFrame) -> list[str]:
    return [metric for metric in GRID_METRICS if f"{metric}_mean" in grid]


def _means(grid: pd.DataFrame) -> pd.DataFrame:
    return grid[[f"{metric}_mean" for metric in _metrics(grid)]]


def _table(title: str, every: pd.DataFrame, *, blended: bool) -> Table:
    """Tabulate the best rows. The last column says how much the folds relied on each."""
    rows = every if len(every) <= MOST_CONFIGURATIONS else every.nlargest(MOST_CONFIGURATIONS, _means(every).columns[0])
    choices = [column for column in _CHOICES if column == "classifier" or rows[column].nunique() > 1]
    if "parameters" in choices and rows.groupby("classifier")["parameters"].nunique().max() == 1:
        choices.remove("parameters")
    shown = rows[choices].rename(columns=_CHOICES)
    for metric in _metrics(rows):
        shown[GRID_METRICS[metric]] = list(map(_mean_sd, rows[f"{metric}_mean"], rows[f"{metric}_sd"]))
    if blended:
        shown["Weight"] = rows["weight"].map("{:.0%}".format)
    else:
        shown["Chosen"] = rows["chosen"]
    note = "" if "selector" in choices else f"Selection: {rows['selector'].iloc[0]}."
    note += first_of(len(rows), len(every), "Configurations", which="best")
    return Table(title, shown, note, len(choices), _highest(rows, len(choices)))


def _mean_sd(mean: float, sd: float) -> str:
    if pd.isna(mean):
        return MISSING
    return f"{mean:.2f}" if pd.isna(sd) else f"{mean:.2f} ± {sd:.2f}"


def _highest(rows: pd.DataFrame, first_column: int) -> frozenset[tuple[int, int]]:
    """Find the places of each metric's highest value, unless all are equal."""
    means = _means(rows).round(2)
    best = (means == means.max()) & (means > means.min())
    return frozenset((row, first_column + column) for row, column in zip(*best.to_numpy().nonzero(), strict=True))
