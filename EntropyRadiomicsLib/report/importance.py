"""The predictors that mattered most to the final model."""

from __future__ import annotations

import pandas as pd

from EntropyRadiomicsLib.learning.results import StudyResult
from EntropyRadiomicsLib.stats.groups import is_entropy


def final_importance(result: StudyResult) -> pd.DataFrame:
    """`feature`, `importance` and `entropy` (whether it is one), the most important first."""
    if result.importance.empty:
        return pd.DataFrame(columns=["feature", "importance", "entropy"])
    final = result.importance[result.importance["final"]]  # a blend may hold a feature in several of its sets
    return ranked(final.groupby("feature", as_index=False, sort=False)["importance"].max(), "importance")


def ranked(features: pd.DataFrame, by: str) -> pd.DataFrame:
    """The rows in falling order of a column, with `entropy` added."""
    rows = features.sort_values(by, ascending=False, kind="stable", ignore_index=True)
    return rows.assign(entropy=[is_entropy(column) for column in rows["feature"]])
