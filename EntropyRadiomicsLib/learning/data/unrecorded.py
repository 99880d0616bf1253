"""The words and numbers that stand for "not recorded" in a column of acquisition, or in a covariate."""

from __future__ import annotations

import re

import numpy as np
import pandas as pd

from EntropyRadiomicsLib.io.tables.values import as_numbers, as_text, text_of

_UNKNOWN = (
    r"unk(nown)?|missing|un(recorded|specified|available)|no data"
    r"|not[ _](known|recorded|reported|available|specified|stated)"
)
_WORDS = re.compile(
    rf"|\W*({_UNKNOWN}|others?|anonym(ous|i[sz]ed))\W*|−\d+|(0|[-−]\d+|999+)(\.0+)? ?(mm|t|kvp?|mas?|ms)",
    re.IGNORECASE,
)
_NO_ANSWER = re.compile(
    rf"'--|\W*({_UNKNOWN}|un(tested|determined)|pending|n\W?[dkr]|(not|cannot be)[ _-](done|tested|performed|measured"
    r"|assessed|evaluated|determined|collected|applicable))(\W*|( ?/| or ).+)",
    re.IGNORECASE,
)
"""In a covariate, "other" is an answer."""
_STAGE = r"([cp]?[tnmg])?"
"""Among stages and grades, an X after this could not be assessed. Elsewhere, Tx may be a treatment."""
_HIGH_CODE = re.compile(r"9+(\.9+)?|99+[78]|888+|777+")
_APART = 2
"""How many times greater than all other measurements a high code is. An echo time may well be 99 ms."""


def unrecorded(cells: pd.Series) -> pd.Series:
    """Tell which cells have no value, in a column of numbers whose codes are gone or in one of names."""
    if pd.api.types.is_numeric_dtype(cells):
        return cells.isna()
    said = said_missing(cells)
    return said | _name_codes(cells.mask(said))


def said_missing(cells: pd.Series) -> pd.Series:
    """Tell which cells are empty, or say in words that they have no value."""
    return cells.isna() | np.array([isinstance(cell, str) and bool(_WORDS.fullmatch(cell)) for cell in cells], bool)


def measurement_codes(numbers: pd.Series) -> pd.Series:
    """Find the codes in a quantity that is positive, such as a slice thickness: 0, -1, or a 999 far from the rest.

    A column of 0 and 1 answers a question, and one with negative fractions is on a scale of its own.

    Example:
        >>> measurement_codes(pd.Series([0, 1.5, 9, 999])).tolist()
        [True, False, False, True]
    """
    high, low = _look_high(numbers) & (numbers > 10), numbers <= 0
    if _answers_a_question(numbers) or (numbers[low] % 1 != 0).any():
        low = pd.Series(False, numbers.index)
    others = numbers[~high & ~low]
    return (low & others.notna().any()) | (high & (numbers > _APART * others.max()))


def unanswered(cells: pd.Series) -> pd.Series:
    """Tell which cells of a covariate have a word or a number that stands for no value.

    Example:
        >>> unanswered(pd.Series(["other", "Not done", "0", "-999"])).tolist()
        [False, True, False, True]
    """
    text = as_text(cells).str.casefold()
    unstaged = text.str.fullmatch(f"{_STAGE}x") & text.str.match(rf"{_STAGE}\d").any()
    return text.str.fullmatch(_NO_ANSWER) | unstaged | covariate_codes(as_numbers(cells)[0])


def covariate_codes(numbers: pd.Series) -> pd.Series:
    """Find one or two negative numbers among others, and a 9 or ±999 far from the rest. Zero may be a true count."""
    negatives = numbers[numbers < 0].nunique()
    is_signed = negatives > 2 or (negatives == 2 and numbers.min() == -numbers.max())
    low = measurement_codes(numbers) & (numbers < 0) & (not is_signed)
    sizes = numbers.abs()
    high = _look_high(sizes)
    return low | (high & (sizes > _APART * np.fmax(sizes[~high].max(), 1)))


def _name_codes(cells: pd.Series) -> pd.Series:
    """Find the numbers that name no scanner or site: one below zero, and a 0, 9 or 99 outside the others' count."""
    numbers, words = as_numbers(cells)
    high = _look_high(numbers)
    counted = numbers[~high & (numbers > 0)]
    if counted.empty:
        return (high | (numbers <= 0)) if words else (numbers < 0) | (high & (numbers == 0).any())
    negative = (numbers < 0) & (not _answers_a_question(numbers))
    return negative | ((numbers == 0) & (counted.min() > 1)) | (high & (numbers > counted.max() + 1))


def _look_high(numbers: pd.Series) -> pd.Series:
    return numbers.isin([number for number in numbers.unique() if _HIGH_CODE.fullmatch(text_of(number))])


def _answers_a_question(numbers: pd.Series) -> bool:
    return set(numbers.dropna()) in ({0, 1}, {-1, 1})
