"""A study's descriptive statistics, computed once for the page, the figures and the workbook."""

from __future__ import annotations

from dataclasses import dataclass

import pandas as pd

from EntropyRadiomicsLib.learning.data.study import StudyData
from EntropyRadiomicsLib.learning.results import StudyResult
from EntropyRadiomicsLib.stats.baseline import baseline_table
from EntropyRadiomicsLib.stats.clusters import metric_clusters
from EntropyRadiomicsLib.stats.correlation import label_correlations
from EntropyRadiomicsLib.stats.groups import class_summaries, group_tests
from EntropyRadiomicsLib.stats.samples import Samples, patient_samples
from EntropyRadiomicsLib.stats.scales import entropy_by_scale

GRID_METRICS = {
    "auc": "AUC",
    "accuracy": "Accuracy",
    "precision": "Precision",
    "recall": "Recall",
    "specificity": "Specificity",
    "f1": "F1",
}


@dataclass(frozen=True)
class Description:
    """The tables of the `stats` functions, and the study's grid with each configuration's `cluster`."""

    samples: Samples
    tests: pd.DataFrame
    summaries: pd.DataFrame
    scales: pd.DataFrame
    correlations: pd.DataFrame
    baseline: pd.DataFrame
    grid: pd.DataFrame


def describe_study(result: StudyResult) -> Description:
    data, grid = result.data, result.grid
    samples = patient_samples(data.features, data.patients, data.labels, data.classes)
    if not grid.empty:
        grid = grid.assign(cluster=metric_clusters(grid[[f"{metric}_mean" for metric in GRID_METRICS]]))
    return Description(
        samples=samples,
        tests=group_tests(samples).sort_values("p", kind="stable", ignore_index=True),
        summaries=class_summaries(samples),
        scales=entropy_by_scale(samples),
        correlations=label_correlations(samples),
        baseline=baseline_table(patient_samples(_characteristics(data), data.patients, data.labels, data.classes)),
        grid=grid,
    )


def _characteristics(data: StudyData) -> pd.DataFrame:
    table = pd.concat([data.covariates, data.size, *([] if data.site is None else [data.site])], axis=1)
    return table.loc[:, ~table.columns.duplicated()]
