"""Correlations over patients: of features with the label, and with each other."""

from __future__ import annotations

import numpy as np
import pandas as pd
from scipy import stats
from scipy.cluster import hierarchy

from EntropyRadiomicsLib.stats.arrays import Floats, varies
from EntropyRadiomicsLib.stats.hypotheses import FEWEST_PATIENTS, false_discovery_rates
from EntropyRadiomicsLib.stats.samples import Samples, complete_blocks, standardised


def label_correlations(samples: Samples, positive: str | None = None) -> pd.DataFrame:
    """One class against the rest: `feature`, `class`, and `pearson` and `spearman`, each with `_p` and `_q`.

    With two classes only the positive one, by default the second, is listed, as the other is its mirror image. Paired
    samples are not independent, so they get coefficients and no p-values.
    """
    values = samples.values.to_numpy(float)
    classes = (positive or samples.classes[1],) if len(samples.classes) == 2 else samples.classes
    member = (samples.labels[:, None] == np.array(classes, dtype=object)).astype(float)
    pearson, spearman = np.full((2, values.shape[1], len(classes)), np.nan)
    for rows, columns in complete_blocks(values):
        if rows.sum() >= FEWEST_PATIENTS:
            block = values[np.ix_(rows, columns)]
            pearson[columns] = _pearson(block, member[rows])
            spearman[columns] = _pearson(stats.rankdata(block, axis=0), member[rows])
    spearman[np.isnan(pearson)] = np.nan  # round-off has ranks too

    table = {"feature": samples.values.columns.repeat(len(classes)), "class": list(classes) * values.shape[1]}
    freedom = (~np.isnan(values)).sum(axis=0)[:, None] - 2
    for name, r in (("pearson", pearson), ("spearman", spearman)):
        p = np.full(r.size, np.nan) if samples.paired else stats.beta.cdf(1 - r**2, freedom / 2, 0.5).ravel()
        table |= {name: r.ravel(), f"{name}_p": p, f"{name}_q": false_discovery_rates(p)}
    return pd.DataFrame(table)


def correlation_matrix(samples: Samples) -> pd.DataFrame:
    """Pearson's r for each pair of features, over the patients who have both. NaN for a feature that does not vary."""
    values = samples.values.to_numpy(float)
    scaled = np.full(values.shape, np.nan)
    for rows, columns in complete_blocks(values):
        if rows.any():
            varying = np.array(columns)[varies(values[np.ix_(rows, columns)])]
            scaled[np.ix_(rows, varying)] = standardised(values[np.ix_(rows, varying)])
    return pd.DataFrame(scaled, columns=samples.values.columns).corr(min_periods=FEWEST_PATIENTS).clip(-1, 1)


def similar_together(matrix: pd.DataFrame) -> pd.DataFrame:
    """The matrix, reordered so that strongly correlated features are neighbours."""
    if len(matrix) < 3:
        return matrix
    distances = 1 - np.nan_to_num(np.abs(matrix.to_numpy()))[np.triu_indices(len(matrix), 1)]
    order = hierarchy.leaves_list(hierarchy.linkage(distances, "average", optimal_ordering=True))
    return matrix.iloc[order, order]


def _pearson(left: Floats, right: Floats) -> Floats:
    r = np.full((left.shape[1], right.shape[1]), np.nan)
    rows, columns = varies(left), varies(right)
    r[np.ix_(rows, columns)] = standardised(left[:, rows]).T @ standardised(right[:, columns]) / len(left)
    return np.clip(r, -1, 1)
