"""Which predictors a patient lacks. A model can recognise the values that stand in for them."""

from __future__ import annotations

import numpy as np
import pandas as pd

from EntropyRadiomicsLib.learning.data.encoding import categories, covariate_inputs, encode
from EntropyRadiomicsLib.learning.data.predictors import is_our_table
from EntropyRadiomicsLib.learning.data.study import StudyData
from EntropyRadiomicsLib.learning.data.unrecorded import unanswered
from EntropyRadiomicsLib.protocol.names import parse
from EntropyRadiomicsLib.stats.arrays import Integers

GAPS = "missing values"
"""How the name of each column of `unit_gaps` starts."""
FEWEST_UNITS = 3
"""A pattern in fewer teaches a model nothing, and its test would not hold."""


def has_gaps(data: StudyData) -> bool:
    return bool(_feature_gaps(data).size or _covariate_gaps(data, data).size)


def unit_gaps(data: StudyData, rows: pd.Index, unit: Integers, trained: StudyData) -> pd.DataFrame:
    """Give each unit its share of missing features, and its part in each pattern of gaps.

    Args:
        trained: The cohort whose categories the model knows.
    """
    found = _feature_gaps(data), _covariate_gaps(data, trained)
    features, covariates = (gaps.loc[rows].groupby(unit).mean() for gaps in found)
    share = {GAPS: features.mean(axis=1).round(12)} if features.size else {}
    patterns = _patterns(features)
    return pd.DataFrame(share | (patterns if len(patterns) > 1 else {}) | _patterns(covariates))


def _feature_gaps(data: StudyData) -> pd.DataFrame:
    """Mark the empty cells of another tool's features, in the columns that have any.

    In ours, a value is undefined because of the lesion itself, and a missing sequence is already part of acquisition.
    """
    missing, ours = data.features.isna(), is_our_table([*data.diagnostics.columns, *data.features.columns])
    return missing[[name for name in missing.columns[missing.any()] if not (ours and parse(name))]]


def _covariate_gaps(data: StudyData, trained: StudyData) -> pd.DataFrame:
    """Give 0 to a value, 1 to what the model imputes, and a number of its own to each word or code for no value.

    The model tells those apart, so one class may be known by its "unknown" where the other's cells are empty.
    """
    inputs = tuple(covariate_inputs(trained.covariates, trained.patients))
    imputed = dict(zip((each.column for each in inputs), np.isnan(encode(data.covariates, inputs)).T, strict=True))
    kinds = {name: np.where(empty, 1, _stand_ins(data.covariates[name])) for name, empty in imputed.items()}
    return pd.DataFrame({name: cells for name, cells in kinds.items() if cells.any()}, index=data.features.index)


def _stand_ins(cells: pd.Series) -> Integers:
    kinds = categories(cells).where(unanswered(cells)).factorize(sort=True)[0]
    return np.where(kinds < 0, 0, kinds + 2)


def _patterns(shares: pd.DataFrame) -> dict[str, pd.Series]:
    """Columns that are missing in the same units count as one."""
    patterns: dict[bytes, str] = {}
    for name in sorted(shares.columns[(shares > 0).sum() >= FEWEST_UNITS]):
        patterns.setdefault(shares[name].to_numpy().tobytes(), name)
    return {f"{GAPS} of {name}": shares[name] for name in patterns.values()}
