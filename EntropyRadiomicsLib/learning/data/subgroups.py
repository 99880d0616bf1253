"""The columns by which a study's patients are divided when its predictions are judged."""

from __future__ import annotations

from collections.abc import Sequence

import pandas as pd

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.wording import listing
from EntropyRadiomicsLib.io.tables.columns import find_column
from EntropyRadiomicsLib.io.tables.values import as_category, as_numbers, number_table
from EntropyRadiomicsLib.learning.outcomes import Outcome

MOST_CODES = 5
"""A column with so few different numbers holds categories, such as a stage."""
MOST_SUBGROUPS = 20


def subgroup_table(table: pd.DataFrame, names: Sequence[str], outcome: Outcome) -> pd.DataFrame:
    """Read the named columns: a measurement as floats, and categories as text that is "" where missing."""
    columns = list(dict.fromkeys(find_column(table.columns, name) for name in names))
    if labels := [name for name in columns if name in outcome.found_in(table.columns).columns]:
        raise InputError(f"'{labels[0]}' is what the study predicts, so it cannot give subgroups. Leave it out.")
    return pd.DataFrame({name: _read(table[name]) for name in columns}, index=table.index)


def _read(cells: pd.Series) -> pd.Series:
    numbers, words = as_numbers(cells)
    if numbers.nunique() > (MOST_SUBGROUPS // 2 if words else MOST_CODES):
        return number_table(cells.to_frame(), [str(cells.name)]).iloc[:, 0]
    text = as_category(cells)
    text = text.groupby(text.str.casefold()).transform("min")  # letter case does not count
    found = sorted(set(text) - {""})
    if len(found) < 2:
        has = f"only '{found[0]}'" if found else "no value"
        raise InputError(f"Column '{cells.name}' has {has}, so it gives no subgroups. Leave it out of --subgroups.")
    if len(found) > MOST_SUBGROUPS:
        raise InputError(
            f"Column '{cells.name}' has {len(found):,} categories ({listing(found)}). For --subgroups, group them "
            f"into {MOST_SUBGROUPS} at most."
        )
    return text
