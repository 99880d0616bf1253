"""Which predictors a patient lacks. A model can recognise the values that stand in for them."""

from __future__ import annotations

import numpy as np
import pandas as pd

from EntropyRadiomicsLib.core.wording import listed
from EntropyRadiomicsLib.learning.data.encoding import categories, covariate_inputs, encode
from EntropyRadiomicsLib.learning.data.predictors import is_our_table
from EntropyRadiomicsLib.learning.data.study import StudyData
from EntropyRadiomicsLib.learning.data.unrecorded import covariate_codes, unanswered
from EntropyRadiomicsLib.protocol.names import parse
from EntropyRadiomicsLib.stats.arrays import Flags, Integers

GAPS = "missing values"
GAPS_OF = f"{GAPS} of "
"""How the name of each column of `unit_gaps` starts."""
FEWEST_UNITS = 3
"""A pattern in fewer teaches a model nothing, and its test would not hold."""
_FEATURE_CODES = (-99999, -9999, -999, 999, 9999, 99999)


def has_gaps(data: StudyData) -> bool:
    return bool(_feature_gaps(data).size or _covariate_gaps(data, data).size)


def unit_gaps(data: StudyData, rows: pd.Index, unit: Integers, trained: StudyData) -> pd.DataFrame:
    """Give each unit its shares of missing features and covariates, and its part in each pattern of gaps.

    Args:
        trained: The cohort whose categories the model knows.
    """
    columns = {}
    for kind, gaps in (("the features", _feature_gaps(data)), ("the covariates", _covariate_gaps(data, trained))):
        own = gaps.loc[rows]
        patterns, share = _patterns(own.groupby(unit).mean()), (own > 0).mean(axis=1).groupby(unit).mean().round(12)
        repeats_a_pattern = len(patterns) == 1 and share.nunique() <= 2
        if np.count_nonzero(share) >= FEWEST_UNITS and not repeats_a_pattern:
            columns[GAPS_OF + kind] = share
        columns |= patterns
    return pd.DataFrame(columns)


def _feature_gaps(data: StudyData) -> pd.DataFrame:
    """Mark the empty or coded cells of another tool's features, in the columns that have any.

    In ours, a value is undefined because of the lesion itself, and a missing sequence is already part of acquisition.
    """
    ours = is_our_table([*data.diagnostics.columns, *data.features.columns])
    features = data.features[[name for name in data.features.columns if not (ours and parse(name))]]
    missing, coded = features.isna(), features.isin(_FEATURE_CODES)
    for name in coded.columns[coded.sum() >= FEWEST_UNITS]:
        missing[name] |= coded[name] & covariate_codes(features[name])
    return missing.loc[:, missing.any()]


def _covariate_gaps(data: StudyData, trained: StudyData) -> pd.DataFrame:
    """Give 0 to a value, 1 to what the model imputes, and a number of its own to each word or code for no value.

    The model tells those apart, so one class may be known by its "unknown" where the other's cells are empty.
    """
    inputs = tuple(covariate_inputs(trained.covariates, trained.patients))
    imputed = dict(zip((each.column for each in inputs), np.isnan(encode(data.covariates, inputs)).T, strict=True))
    kinds = dict(_kinds(data.covariates[name], empty) for name, empty in imputed.items())
    return pd.DataFrame({name: cells for name, cells in kinds.items() if cells.any()}, index=data.features.index)


def _kinds(cells: pd.Series, imputed: Flags) -> tuple[str, Integers]:
    """The name says which cells counted that are not empty, since a -1 may be a true answer."""
    text = categories(cells)
    kinds, words = text.where(unanswered(cells) & ~imputed).factorize(sort=True)
    taken = [*(f"“{word}”" for word in words), *["rare categories"] * bool(text[imputed].any())]
    name = f"{cells.name} (counting {listed(taken)})" if taken else str(cells.name)
    return name, np.where(kinds < 0, imputed, kinds + 2)


def _patterns(shares: pd.DataFrame) -> dict[str, pd.Series]:
    """Columns that are missing in the same units count as one."""
    patterns: dict[bytes, str] = {}
    for name in sorted(shares.columns[(shares > 0).sum() >= FEWEST_UNITS]):
        patterns.setdefault(shares[name].to_numpy().tobytes(), name)
    return {GAPS_OF + name: shares[name] for name in patterns.values()}
