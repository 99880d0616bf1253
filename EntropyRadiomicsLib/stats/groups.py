"""Each feature in each class: its summary, and whether the classes differ."""

from __future__ import annotations

import warnings

import numpy as np
import pandas as pd

from EntropyRadiomicsLib.protocol.names import ENTROPY_FAMILIES, parse
from EntropyRadiomicsLib.stats.arrays import ROUND_OFF
from EntropyRadiomicsLib.stats.hypotheses import compare_classes, false_discovery_rates
from EntropyRadiomicsLib.stats.samples import Samples, complete_blocks

QUANTILES = ("minimum", "lower_quartile", "median", "upper_quartile", "maximum")
MARK_LEVELS = (0.05, 0.01, 0.001, 0.0001)


def is_entropy(column: str) -> bool:
    """Whether a column is a pattern entropy. The histogram's and the texture matrices' entropies are classic."""
    name = parse(column)
    return name is not None and name.family in ENTROPY_FAMILIES


def group_tests(samples: Samples) -> pd.DataFrame:
    """Test each feature: `feature`, `test`, `normality_p`, `p`, `q` and `mark`, a star for each level that q passes.

    False discoveries are controlled among the entropies and among the other features separately, so that an
    entropy's mark does not depend on what else was measured.

    Example:
        >>> from EntropyRadiomicsLib.stats.samples import patient_samples
        >>> table = pd.DataFrame({"size": [1, 2, 4, 11, 12, 14], "patient": list("ABCDEF"), "grade": list("111222")})
        >>> samples = patient_samples(table[["size"]], table["patient"], table["grade"], ["1", "2"])
        >>> group_tests(samples).loc[0, ["test", "mark"]].tolist()
        ["Welch's t-test", '**']
    """
    tests = compare_classes(samples).rename_axis("feature").reset_index()
    entropy = np.array([is_entropy(column) for column in samples.values.columns], dtype=bool)
    p, q = tests["p"].to_numpy(), np.empty(len(tests))
    for family in (entropy, ~entropy):
        q[family] = false_discovery_rates(p[family])
    return tests.assign(q=q, mark=["*" * stars for stars in (q[:, None] < MARK_LEVELS).sum(axis=1)])


def class_summaries(samples: Samples) -> pd.DataFrame:
    """One row a feature and class: `feature`, `class`, `patients`, `mean`, `sd`, `cv`, and the `QUANTILES`.

    `cv`, the coefficient of variation, is SD over the absolute mean, and is missing where the mean is zero.
    """
    parts = []
    for name, values in zip(samples.classes, samples.groups(), strict=True):
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # too few values give NaN, rightly
            mean, sd = np.nanmean(values, axis=0), np.nanstd(values, axis=0, ddof=1)
        quantiles = np.full((len(QUANTILES), len(mean)), np.nan)
        for rows, columns in complete_blocks(values):
            if rows.any():
                quantiles[:, columns] = np.quantile(values[np.ix_(rows, columns)], np.linspace(0, 1, 5), axis=0)
        summary = {
            "feature": samples.values.columns,
            "class": name,
            "patients": (~np.isnan(values)).sum(axis=0),
            "mean": mean,
            "sd": sd,
            "cv": sd / np.where(np.abs(mean) > ROUND_OFF * sd, np.abs(mean), np.nan),
        }
        parts.append(pd.DataFrame(summary | dict(zip(QUANTILES, quantiles, strict=True))))
    return pd.concat(parts).sort_index(kind="stable").reset_index(drop=True)
