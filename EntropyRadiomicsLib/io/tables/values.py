"""A table's cells as text or as numbers."""

from __future__ import annotations

import datetime
import os
import re
from collections.abc import Collection, Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from EntropyRadiomicsLib.core.errors import InputError

DASHES = frozenset("-–—−")
BLANK = DASHES | {""}
"""A row of nothing but these is an empty row."""
SPREADSHEET_ERRORS = frozenset(
    "#n/a #nv #n/d #n/b #div/0! #value! #wert! #valeur! #valore! #¡valor! #ref! #bezug! #¡ref! #name? #nom? #¿nombre? "  # noqa: SIM905
    "#num! #zahl! #nombre! #null! #spill! #calc! err:502 err:504 err:508 err:522".split()
)
MISSING = BLANK.union(SPREADSHEET_ERRORS, ("na", "n/a", "n.a.", "nan", "-nan", "nat", "<na>", "null", "?", "."))
"""The ways to write a missing value, in lower case."""
NO_NUMBER = MISSING | {"none"}
"""Where only a number can stand, Python's None is missing too. Among categories, "none" is an answer."""
SPREADSHEET_DAYS = (36_526, 51_136)
"""The years 2000 to 2039, as a spreadsheet counts days."""
_PLUS, _YES = r"\(?\d?\++\)?", "pos(itive)?|yes|y|present"
_FLAW = re.compile(r"#(MERGED|UNCALCULATED|DUPLICATED)\((.+)\)")
_REMEDIES = {
    "MERGED": "Cell {} is merged, so it has no value of its own. Unmerge the cells, and fill in each one.",
    "UNCALCULATED": (
        "Cell {} holds a formula that was never calculated. Open the workbook in a spreadsheet, and save it."
    ),
    "DUPLICATED": "{}, which differ. Rename or remove one.",
}


def flaw(kind: str, where: str) -> str:
    """The text that stands for a cell that has no one value. It is refused only where its column is used."""
    return f"#{kind}({where})"


def is_flaw(cell: str) -> bool:
    return cell.startswith("#") and bool(_FLAW.fullmatch(cell))


def refuse_flaws(cells: Iterable[str]) -> None:
    """Refuse the first cell that is merged, uncalculated, or in one of two columns that have one name."""
    if found := next(filter(None, map(_FLAW.fullmatch, cells)), None):
        raise InputError(_REMEDIES[found[1]].format(found[2]))


def text_of(value: Any) -> str:
    """A cell as a user would type it: nothing for a missing value or an image, and 7 for 7.0."""
    if isinstance(value, str):
        return value.strip()
    if isinstance(value, float | np.floating):
        return "" if np.isnan(value) else repr(float(value)).removesuffix(".0")
    if isinstance(value, datetime.date | datetime.time):
        return str(value).removesuffix(" 00:00:00") if value == value else ""
    is_plain = np.isscalar(value) or isinstance(value, os.PathLike | datetime.timedelta)
    return str(value) if is_plain else ""


def as_text(cells: pd.Series) -> pd.Series:
    """Each cell as `text_of` gives it. This is for IDs, where NA is a name and not a missing value."""
    text = [text_of(cell) for cell in cells]
    refuse_flaws(text)
    return pd.Series(text, index=cells.index, name=cells.name, dtype=object)


def as_category(cells: pd.Series, known: Collection[str] = ()) -> pd.Series:
    """As `as_text`, and "" for a missing value. A dash that can only mean negative is kept.

    "1.0" is "1": pandas writes a column of whole numbers that way as soon as one of its cells is empty. An accent
    is the same whether it is part of its letter or, as macOS may write it, a character of its own.

    Args:
        known: The classes, categories or sites of a trained model, which are kept however they are spelt.
    """
    text, kept = as_text(cells), {name.casefold() for name in known}
    usual = text.str.normalize("NFC").str.replace(r"^(-?\d+)\.0$", r"\1", regex=True)
    text, missing = text.where(text.str.casefold().isin(kept), usual), MISSING - kept
    has_plus, has_yes = (text.str.fullmatch(words, case=False).any() for words in (_PLUS, _YES))
    is_only_yes = has_yes and text[~text.str.casefold().isin(missing)].str.casefold().nunique() == 1
    if has_plus or (is_only_yes and not known):
        missing -= DASHES
    return text.mask(text.str.casefold().isin(missing), "")


def as_numbers(cells: pd.Series) -> tuple[pd.Series, list[str]]:
    """The cells as floats, NaN where missing or infinite, and the cells that are neither numbers nor missing."""
    if pd.api.types.is_numeric_dtype(cells):
        numbers, words = cells.to_numpy(float, na_value=np.nan), []
    else:
        text = pd.Series([text_of(cell) for cell in cells], dtype=object)
        numeric = pd.to_numeric(text, errors="coerce").notna().to_numpy()
        numbers = np.where(numeric, text, np.nan).astype(float)  # `float` rounds correctly; `to_numeric` may not
        words = list(text[~numeric & ~text.str.casefold().isin(MISSING)])
    return pd.Series(np.where(np.isinf(numbers), np.nan, numbers), index=cells.index, name=cells.name), words


def number_table(table: pd.DataFrame, columns: Sequence[str]) -> pd.DataFrame:
    """The columns as floats, NaN where missing or infinite. Other text is refused."""
    chosen = table[list(columns)]
    for column in chosen.select_dtypes(exclude=["number", "bool"]):
        chosen[column], words = as_numbers(chosen[column])
        refuse_flaws(words)
        if words := [word for word in words if word.casefold() not in NO_NUMBER]:
            raise InputError(
                f"Column '{column}' should hold numbers, but has '{words[0]}'. Correct or empty that cell."
            )
    values = chosen.to_numpy(float, na_value=np.nan)
    return pd.DataFrame(np.where(np.isinf(values), np.nan, values), index=table.index, columns=list(columns))
