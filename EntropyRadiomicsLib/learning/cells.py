"""A table's cells as text or as numbers."""

from __future__ import annotations

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from EntropyRadiomicsLib.core.errors import InputError

MISSING_WORDS = ("", "na", "n/a", "nan", "#n/a", "<na>")


def as_text(cells: pd.Series) -> pd.Series:
    """Trimmed text, "" where empty. A whole number reads the same whether it was stored as 1 or as 1.0."""

    def text(cell: object) -> str:
        if pd.isna(cell):
            return ""
        return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell).strip()

    return pd.Series([text(cell) for cell in cells], index=cells.index, name=cells.name, dtype=object)


def as_category(cells: pd.Series) -> pd.Series:
    """As `as_text`, and "" for the usual ways to write a missing value.

    "1.0" is "1": pandas writes a column of whole numbers that way as soon as one of its cells is empty.
    """
    text = as_text(cells).str.replace(r"^(-?\d+)\.0$", r"\1", regex=True)
    return text.mask(text.str.casefold().isin(MISSING_WORDS), "")


def as_numbers(cells: pd.Series) -> tuple[pd.Series, list[str]]:
    """The cells as floats, NaN where missing or infinite, and the cells that are neither numbers nor missing."""
    if pd.api.types.is_numeric_dtype(cells):
        numbers, words = cells.to_numpy(float, na_value=np.nan), []
    else:
        text = as_category(cells)
        numeric = pd.to_numeric(text, errors="coerce").notna().to_numpy()
        numbers = np.where(numeric, text, np.nan).astype(float)  # `float` rounds correctly; `to_numeric` may not
        words = list(text[~numeric & (text != "")])
    return pd.Series(np.where(np.isinf(numbers), np.nan, numbers), index=cells.index, name=cells.name), words


def number_table(table: pd.DataFrame, columns: Sequence[str]) -> pd.DataFrame:
    """The columns as floats, NaN where missing or infinite. Other text is refused."""
    chosen = table[list(columns)]
    for column in chosen.select_dtypes(exclude=["number", "bool"]):
        chosen[column], words = as_numbers(chosen[column])
        if words:
            raise InputError(
                f"Column '{column}' should hold numbers, but has '{words[0]}'. Correct or empty that cell."
            )
    values = chosen.to_numpy(float, na_value=np.nan)
    return pd.DataFrame(np.where(np.isinf(values), np.nan, values), index=table.index, columns=list(columns))


def named(columns: Collection[str], names: Sequence[str]) -> list[str]:
    """The columns that have one of these lower-case names, in any letter case."""
    return [column for name in names for column in columns if str(column).strip().casefold() == name]
