"""Named predictors as the columns of one matrix."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.io.tables.values import as_category, number_table
from EntropyRadiomicsLib.learning.data.groups import shared_names
from EntropyRadiomicsLib.learning.stored import stored
from EntropyRadiomicsLib.stats.arrays import Floats

MAX_LEVELS = 50


@stored("input", "column", "level", "covariate")
@dataclass(frozen=True)
class Input:
    """A column of numbers, or, with `level`, whether a column of categories holds that one."""

    column: str
    level: str | None = None
    covariate: bool = False

    @property
    def name(self) -> str:
        return self.column if self.level is None else f"{self.column} = {self.level}"


def covariate_inputs(covariates: pd.DataFrame, patients: pd.Series) -> list[Input]:
    """Give an input for each number, and for each category that is not so rare as to single out its patients."""
    inputs = []
    for column, cells in covariates.items():
        levels = [None] if pd.api.types.is_numeric_dtype(cells) else sorted(set(categories(cells)) - {""})
        if len(levels) > MAX_LEVELS:
            raise InputError(
                f"Covariate '{column}' has {len(levels):,} categories. Group them into {MAX_LEVELS} at most."
            )
        shared = [None, *shared_names(categories(cells), patients)]
        inputs += [Input(str(column), level, covariate=True) for level in levels if level in shared]
    return inputs


def categories(cells: pd.Series, known: Collection[str] = ()) -> pd.Series:
    """The cells as the levels of an `Input`, in which letter case does not count."""
    return as_category(cells, known).str.casefold()


def encode(table: pd.DataFrame, inputs: tuple[Input, ...]) -> Floats:
    """Rows × inputs. An empty cell, an absent column and an unknown category are NaN."""
    table = table.reindex(columns=list(dict.fromkeys(each.column for each in inputs)))
    matrix = np.empty((len(table), len(inputs)))
    numeric = [place for place, each in enumerate(inputs) if each.level is None]
    matrix[:, numeric] = number_table(table, [inputs[place].column for place in numeric])
    for column in {each.column for each in inputs if each.level is not None}:
        places = [place for place, each in enumerate(inputs) if each.column == column]
        levels = [str(inputs[place].level) for place in places]
        matches = categories(table[column], levels).to_numpy()[:, None] == np.array(levels)
        matrix[:, places] = np.where(matches.any(axis=1, keepdims=True), matches, np.nan)
    return matrix
