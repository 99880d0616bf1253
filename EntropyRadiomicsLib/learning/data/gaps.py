"""Which predictors a patient lacks. A model can recognise the values that stand in for them."""

from __future__ import annotations

import pandas as pd

from EntropyRadiomicsLib.io.tables.values import as_category
from EntropyRadiomicsLib.learning.data.predictors import is_our_table
from EntropyRadiomicsLib.learning.data.study import StudyData
from EntropyRadiomicsLib.stats.arrays import Integers

GAPS = "missing values"
"""How the name of each column of `unit_gaps` starts."""
MOST_PATTERNS = 4
"""Each one that is tested may divide the patients by chance."""


def has_gaps(data: StudyData) -> bool:
    return bool(_feature_gaps(data).size or _covariate_gaps(data).size)


def unit_gaps(data: StudyData, rows: pd.Index, unit: Integers) -> pd.DataFrame:
    """Give each unit its share of missing features, and say whether it lacks the predictors that have the most gaps."""
    features, covariates = (each(data).loc[rows].groupby(unit).mean() for each in (_feature_gaps, _covariate_gaps))
    share = {GAPS: features.mean(axis=1).round(12)} if features.size else {}
    patterns = _largest_patterns(features)
    return pd.DataFrame(share | (patterns if len(patterns) > 1 else {}) | _largest_patterns(covariates))


def _feature_gaps(data: StudyData) -> pd.DataFrame:
    """Mark the empty cells of another tool's features, in the columns that have any.

    In ours, a value is undefined because of the lesion itself, and a missing sequence is already part of acquisition.
    """
    if is_our_table([*data.diagnostics.columns, *data.features.columns]):
        return pd.DataFrame(index=data.features.index)
    missing = data.features.isna()
    return missing.loc[:, missing.any()]


def _covariate_gaps(data: StudyData) -> pd.DataFrame:
    """Likewise. A test cohort's covariates are still as they were typed."""
    missing = {name: as_category(cells) == "" for name, cells in data.covariates.items()}
    return pd.DataFrame({name: cells for name, cells in missing.items() if cells.any()}, index=data.features.index)


def _largest_patterns(shares: pd.DataFrame) -> dict[str, pd.Series]:
    """Columns that are missing in the same units count as one."""
    patterns: dict[bytes, list[str]] = {}
    for name in sorted(shares.columns):
        patterns.setdefault(shares[name].to_numpy().tobytes(), []).append(name)
    largest = sorted(patterns.values(), key=lambda names: -len(names) * shares[names[0]].sum())[:MOST_PATTERNS]
    return {f"{GAPS} of {names[0]}": shares[names[0]] for names in largest}
