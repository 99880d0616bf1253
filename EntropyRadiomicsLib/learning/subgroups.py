"""The nested predictions within subgroups of patients, and whether they differ there."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import pandas as pd

from EntropyRadiomicsLib.core.wording import listed
from EntropyRadiomicsLib.learning.comparators import Judged
from EntropyRadiomicsLib.learning.outcomes.base import Wording
from EntropyRadiomicsLib.learning.results import Subgroups
from EntropyRadiomicsLib.stats.arrays import Integers
from EntropyRadiomicsLib.stats.heterogeneity import heterogeneity_p

MISSING, MIXED = "(missing)", "(mixed)"


def by_subgroup(headline: Judged, table: pd.DataFrame, unit: Integers) -> dict[str, Subgroups]:
    """Judge the headline within the subgroups of each column. `unit` is that of each of the table's rows."""
    divided = {str(column): _divided(cells, unit) for column, cells in table.items()}
    parts = {
        column: {name: headline.of((names == name).to_numpy()) for name in names.cat.categories}
        for column, (names, _) in divided.items()
    }
    performances = {column: {name: each.performance() for name, each in own.items()} for column, own in parts.items()}
    p = pd.Series({column: _heterogeneity_p(own) for column, own in parts.items()}, dtype=float)
    adjusted = _holm(p.dropna()).reindex(p.index)
    return {
        column: Subgroups(performances[column], median, float(p[column]), float(adjusted[column]))
        for column, (_, median) in divided.items()
    }


def sentences(found: dict[str, Subgroups], words: Wording) -> Iterator[str]:
    """Say what was done, for the methods text."""
    if not found:
        return
    columns = [name if each.median is None else f"{name} (cut at its median)" for name, each in found.items()]
    adjusted = ", with Holm's correction for the number of variables" if len(found) > 1 else ""
    yield (
        f"As an exploratory analysis, the out-of-fold {words.score} was computed within subgroups of "
        f"{listed(columns)}, without refitting, and the subgroups were compared by Cochran's Q{adjusted}."
    )


def _divided(cells: pd.Series, unit: Integers) -> tuple[pd.Series, float | None]:
    """Name each unit's subgroup, as categories in the order to show, and give the median that numbers were cut at."""
    median = None
    if pd.api.types.is_numeric_dtype(cells):
        values = cells.groupby(unit).median()
        median = float(values.median())
        is_greatest = median == values.max()
        order = [f"{sign} {median:g}" for sign in ("<≥" if is_greatest else "≤>")]
        above = values >= median if is_greatest else values > median
        names = pd.Series(np.where(above, order[1], order[0]), values.index).mask(values.isna(), MISSING)
    else:
        stated = cells.mask(cells == "").groupby(unit)
        names, order = stated.first().fillna(MISSING).mask(stated.nunique() > 1, MIXED), sorted(set(cells))
    present = [name for name in dict.fromkeys([*order, MIXED, MISSING]) if name in set(names)]
    return names.astype(pd.CategoricalDtype(present)), median


def _heterogeneity_p(parts: dict[str, Judged]) -> float:
    """Test without the allowance for refitting: the subgroups share their models, so that error moves them together."""
    stated = (each for name, each in parts.items() if name not in (MISSING, MIXED))
    return heterogeneity_p(each._replace(refitted=False).performance().score for each in stated)


def _holm(p: pd.Series) -> pd.Series:
    rising = p.sort_values()
    return (rising * np.arange(len(p), 0, -1)).cummax().clip(upper=1)
