"""Which features a patient lacks. A model can recognise the values that stand in for them."""

from __future__ import annotations

import pandas as pd

from EntropyRadiomicsLib.learning.data.predictors import is_our_table
from EntropyRadiomicsLib.learning.data.study import StudyData
from EntropyRadiomicsLib.stats.arrays import Integers

MOST_PATTERNS = 4
"""Each one that is tested may divide the patients by chance."""


def has_gaps(data: StudyData) -> bool:
    """Tell whether another tool's table has missing values.

    In ours, a value is undefined because of the lesion itself, and a missing sequence is already part of acquisition.
    """
    ours = is_our_table([*data.diagnostics.columns, *data.features.columns])
    return not ours and bool(data.features.isna().to_numpy().any())


def unit_gaps(data: StudyData, rows: pd.Index, unit: Integers) -> pd.DataFrame:
    """Give each unit its share of missing values, and say whether it lacks the features that have the most gaps.

    Features that are missing in the same rows count as one.
    """
    if not has_gaps(data):
        return pd.DataFrame()
    missing = data.features.isna()
    shares = missing.loc[rows, missing.any()].groupby(unit).mean()
    patterns: dict[bytes, list[str]] = {}
    for name in sorted(shares.columns):
        patterns.setdefault(shares[name].to_numpy().tobytes(), []).append(name)
    largest = sorted(patterns.values(), key=lambda names: -len(names) * shares[names[0]].sum())[:MOST_PATTERNS]
    each = {f"missing values of {names[0]}": shares[names[0]] for names in largest if len(patterns) > 1}
    return pd.DataFrame({"missing values": shares.mean(axis=1).round(12)} | each)
