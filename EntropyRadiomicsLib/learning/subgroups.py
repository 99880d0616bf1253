"""The nested predictions within subgroups of patients, and whether they differ there."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from EntropyRadiomicsLib.core.wording import listed
from EntropyRadiomicsLib.learning.comparators import Judged
from EntropyRadiomicsLib.learning.outcomes.wording import Wording
from EntropyRadiomicsLib.learning.results import Subgroups
from EntropyRadiomicsLib.stats.arrays import Integers
from EntropyRadiomicsLib.stats.heterogeneity import cochran_p, shuffled_p

MISSING, MIXED = "(missing)", "(mixed)"


def by_subgroup(headline: Judged, table: pd.DataFrame, unit: Integers, seed: int) -> dict[str, Subgroups]:
    """Judge the headline within the subgroups of each column. `unit` is that of each of the table's rows."""
    divided = {str(column): _divided(cells, unit) for column, cells in table.items()}
    performances = {
        column: {name: headline.of((names == name).to_numpy()).performance() for name in names.cat.categories}
        for column, (names, _) in divided.items()
    }
    p = pd.Series(
        {column: _heterogeneity_p(headline, names, seed) for column, (names, _) in divided.items()}, dtype=float
    )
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
        f"{listed(columns)}, without refitting. The subgroups were compared by Cochran's Q and by a permutation test, "
        f"taking the larger p-value{adjusted}."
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
        names, order = stated.first().fillna(MISSING).mask(stated.nunique() > 1, MIXED), _in_order(set(cells))
    present = [name for name in dict.fromkeys([*order, MIXED, MISSING]) if name in set(names)]
    return names.astype(pd.CategoricalDtype(present)), median


def _in_order(names: set[str]) -> list[str]:
    """Sort categories with the numbers in them as numbers, so that a score of 10 follows 9."""
    return sorted(names, key=lambda name: (re.sub(r"\d+", lambda digits: digits[0].zfill(20), name), name))


def _heterogeneity_p(headline: Judged, names: pd.Series, seed: int) -> float:
    """Give the larger p of two tests: Q is too ready in very small subgroups, and shuffling where lesions cluster.

    Q makes no allowance for refitting: the subgroups share their models, so that error moves them together.
    """
    stated = ~names.isin([MISSING, MIXED]).to_numpy()
    if not stated.any():
        return math.nan
    own, numbers = headline.of(stated)._replace(refitted=False), names[stated].factorize(sort=True)[0]
    p = cochran_p(own.of(numbers == number).performance().score for number in np.unique(numbers))
    if math.isnan(p):
        return p

    def spread(numbers: Integers) -> float:
        counts = np.bincount(numbers)
        scores = np.array([own.of(numbers == number).score.value for number in range(len(counts))])
        scored = ~np.isnan(scores)
        return float(np.cov(scores[scored], aweights=counts[scored], ddof=0)) if scored.any() else 0.0

    units = own.units
    sites = np.zeros(len(numbers), np.int64) if units.groups is None else units.groups
    alike = sites * len(units.outcome.stratum_names) + units.strata
    return max(p, shuffled_p(spread, numbers, alike, np.random.default_rng([seed, 3])))


def _holm(p: pd.Series) -> pd.Series:
    rising = p.sort_values()
    return (rising * np.arange(len(p), 0, -1)).cummax().clip(upper=1)
