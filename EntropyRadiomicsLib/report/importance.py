"""The predictors that mattered most to the final model."""

from __future__ import annotations

import pandas as pd

from EntropyRadiomicsLib.learning.results import StudyResult
from EntropyRadiomicsLib.stats.groups import is_entropy


def final_importance(result: StudyResult) -> pd.DataFrame:
    """`feature`, `importance` and `entropy` (whether it is one), the most important first."""
    if result.importance.empty:
        return pd.DataFrame(columns=["feature", "importance", "entropy"])
    return ranked(result.importance.loc[result.importance["final"], ["feature", "importance"]], "importance")


def ranked(features: pd.DataFrame, by: str) -> pd.DataFrame:
    """The rows in falling order of a column, with `entropy` added."""
    rows = features.sort_values(by, ascending=False, kind="stable", ignore_index=True)
    return rows.assign(entropy=[is_entropy(column) for column in rows["feature"]])
