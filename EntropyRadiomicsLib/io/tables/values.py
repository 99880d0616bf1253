"""A table's cells as text or as numbers."""

from __future__ import annotations

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from EntropyRadiomicsLib.core.errors import InputError

_DASHES = frozenset("-–—−")
_SPREADSHEET_ERRORS = "#n/a #div/0! #value! #ref! #name? #num! #null! #spill! #calc!"
MISSING = frozenset(("", *_DASHES, *f"na n/a n.a. nan -nan nat <na> null ? . {_SPREADSHEET_ERRORS}".split()))
"""The ways to write a missing value, in lower case."""
NO_NUMBER = MISSING | {"none"}
"""Where only a number can stand, Python's None is missing too. Among categories, "none" is an answer."""


def as_text(cells: pd.Series) -> pd.Series:
    """Trimmed text, "" where empty. A whole number reads the same whether it was stored as 1 or as 1.0."""

    def text(cell: object) -> str:
        if pd.isna(cell):
            return ""
        return str(int(cell)) if isinstance(cell, float) and cell.is_integer() else str(cell).strip()

    return pd.Series([text(cell) for cell in cells], index=cells.index, name=cells.name, dtype=object)


def as_category(cells: pd.Series, known: Collection[str] = ()) -> pd.Series:
    """As `as_text`, and "" for a missing value. Beside "+", a dash means negative and is kept.

    "1.0" is "1": pandas writes a column of whole numbers that way as soon as one of its cells is empty.

    Args:
        known: The classes, categories or sites of a trained model, which are kept however they are spelt.
    """
    text = as_text(cells)
    text = text.where(text.isin(known), text.str.replace(r"^(-?\d+)\.0$", r"\1", regex=True))
    missing = MISSING - {name.casefold() for name in known}
    if text.str.fullmatch(r"\d?\++").any():
        missing -= _DASHES
    return text.mask(text.str.casefold().isin(missing), "")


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
        if words := [word for word in words if word.casefold() not in NO_NUMBER]:
            raise InputError(
                f"Column '{column}' should hold numbers, but has '{words[0]}'. Correct or empty that cell."
            )
    values = chosen.to_numpy(float, na_value=np.nan)
    return pd.DataFrame(np.where(np.isinf(values), np.nan, values), index=table.index, columns=list(columns))
