"""Which columns of a table are its features."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

import numpy as np
import pandas as pd

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.wording import listing
from EntropyRadiomicsLib.io.tables.sheets import UNNAMED
from EntropyRadiomicsLib.io.tables.values import SPREADSHEET_DAYS, as_numbers
from EntropyRadiomicsLib.learning.data import headings
from EntropyRadiomicsLib.learning.outcomes.survival.outcome import FEWEST_EVENTS
from EntropyRadiomicsLib.protocol.names import DIAGNOSTICS, parse
from EntropyRadiomicsLib.stats.concordance import harrell_c

SOME_FEATURES = 10
FULL_TABLE = 50
FEWEST_ROWS = 12
"""In fewer, a measurement may well look like a counter or like the label."""
MOST_LEVELS = 10
ALIKE = 0.995
"""The rank correlation from which a column is a number of the label in other units."""
FEWEST_ORDERS = 500
"""A column whose levels can fall on the rows in fewer ways may be in the label's order by luck."""
_COMPACT_DATE = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])([0-2]\d|3[01])(\d{4}|\d{6})?")

_OTHER, _TEXT, _RECODED, _UNMATCHED, _EXCLUDED = "other", "text", "recoded", "unmatched", "excluded"
_GUARDED = (headings.IDENTIFIER, headings.DATE, headings.OUTCOME, _RECODED)
_REASONS = {
    headings.IDENTIFIER: "identifiers or row numbers, which predict only if named in --features",
    headings.DATE: "dates, which predict only if named in --features",
    headings.OUTCOME: "outcomes, which predict only if named in --features",
    _RECODED: "the label in another form, which predicts only if named in --features",
    headings.CLINICAL: "clinical, which predict only as --covariates",
    _OTHER: "not named as features or as covariates",
    _TEXT: "not numeric, or unnamed",
    _UNMATCHED: "not among --features",
    _EXCLUDED: "left out by --exclude",
}

Exclusion = tuple[str, int, str]


class Wanted(NamedTuple):
    """The user's patterns of columns to take, by default the usual ones, and to leave out."""

    features: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()


class Predictors(NamedTuple):
    """The `chosen` columns, the `usual` ones that would be without patterns, and why the others are left out."""

    chosen: list[str]
    usual: list[str]
    exclusions: list[Exclusion]


def is_our_table(columns: Sequence[str]) -> bool:
    """Whether this library measured the table, so that any column not named as a feature came from the cohort."""
    marked = any(re.fullmatch(rf"{DIAGNOSTICS}(protocol|(.+_)?size)", column) for column in columns)
    return marked and any(map(parse, columns))


def predictors(
    table: pd.DataFrame, free: Sequence[str], patients: pd.Series, labels: pd.Series, wanted: Wanted
) -> Predictors:
    """Choose the features among the `free` columns, which have no other role."""
    reasons = _usual_reasons(table, free, patients, labels)
    usual = [column for column in free if not reasons[column]]
    if wanted.features:
        taken = {column for pattern in wanted.features for column in _taken(pattern, table, reasons)}
        reasons = {column: "" if column in taken else reason or _UNMATCHED for column, reason in reasons.items()}
    for pattern in wanted.exclude:
        matches = _matching(pattern, list(table.columns), "--exclude")
        reasons |= {column: _EXCLUDED for column in matches if column in reasons}
    left_out = {text: [column for column in free if reasons[column] == key] for key, text in _REASONS.items()}
    exclusions = [("columns", len(names), f"{text}: {listing(names, 20)}") for text, names in left_out.items()]
    return Predictors([column for column in free if not reasons[column]], usual, exclusions)


def _matching(pattern: str, columns: Sequence[str], option: str) -> list[str]:
    """Find the column of that name, or else those that the pattern matches in any letter case."""
    if pattern in columns:
        return [pattern]
    parts = [part.strip().casefold() for part in pattern.split(",") if part.strip()]
    found = {part: [name for name in columns if _matches(name.casefold(), part)] for part in parts}
    if unmatched := [part for part in parts if not found[part]]:
        raise InputError(
            f"No column matches '{unmatched[0]}' of {option}. Give a column's name, in which * stands for anything "
            f"and ? for one character. There are: {listing(columns, 10)}."
        )
    return [name for names in found.values() for name in names]


def _matches(name: str, pattern: str) -> bool:
    return name == pattern or fnmatchcase(name, pattern)


def _taken(pattern: str, table: pd.DataFrame, reasons: dict[str, str]) -> list[str]:
    """Find a pattern's columns. An identifier, date or outcome is taken if asked for, not if swept in with features."""
    if pattern not in table.columns and "," in pattern:
        return [column for part in filter(str.strip, pattern.split(",")) for column in _taken(part, table, reasons)]
    matches = _matching(pattern, list(table.columns), "--features")
    numeric = [name for name in matches if name in reasons and (parse(name) or _is_numeric(table[name]))]
    if not numeric:
        raise InputError(
            f"'{pattern}' of --features matches only {listing(matches)}, which has another role or holds no numbers. "
            "Give categories as --covariates."
        )
    return [name for name in numeric if reasons[name] not in (*_GUARDED, _TEXT)] or numeric


def _usual_reasons(table: pd.DataFrame, free: Sequence[str], patients: pd.Series, labels: pd.Series) -> dict[str, str]:
    """For each column, the key of the reason why it is no feature, or "" if it is one."""
    others = [column for column in free if not parse(column)]
    standard, ours = len(free) - len(others), is_our_table(list(table.columns))
    numeric = [column for column in others if not UNNAMED.fullmatch(column) and _is_numeric(table[column])]
    roles = {column: _role(column, as_numbers(table[column])[0], patients, labels) for column in numeric}
    plain = [column for column in numeric if not roles[column]]
    recognised = [] if ours else _recognised(plain)
    unknown = len(plain) - len(recognised)
    outnumbered = standard < FULL_TABLE and unknown > standard * (1 if standard < SOME_FEATURES else 3)
    taken = set(plain if not ours and (outnumbered or standard < min(SOME_FEATURES, len(recognised))) else recognised)
    if not standard and sum(map(headings.names_texture, plain)) < SOME_FEATURES:
        taken |= {column for column in numeric if roles[column] == headings.CLINICAL}
    reasons = dict.fromkeys(free, "") | dict.fromkeys(others, _OTHER if ours else _TEXT)
    reasons |= {column: "" if column in taken else roles[column] or _OTHER for column in numeric}
    return reasons


def _recognised(columns: Sequence[str]) -> list[str]:
    """Find the features that can stand beside PyRadiomics': named for a texture, or numbered as `deep_001` is."""
    stems = [re.sub(r"\d+", "0", column) for column in columns]
    counts = Counter(stems)
    return [
        column
        for column, stem in zip(columns, stems, strict=True)
        if counts[stem] >= SOME_FEATURES // 2 or headings.names_texture(column)
    ]


def _is_numeric(cells: pd.Series) -> bool:
    """Whether a column holds numbers. A stray word among them is refused later, rather than dropping it unseen."""
    if pd.api.types.is_numeric_dtype(cells):
        return True
    numbers, words = as_numbers(cells)
    return bool(numbers.count() > 9 * len(words))


def _role(column: str, numbers: pd.Series, patients: pd.Series, labels: pd.Series) -> str:
    """Say what a column of numbers is, by its heading and its values; "" for a measurement."""
    known = ~np.isnan(numbers.to_numpy())
    values, role = numbers.to_numpy()[known], headings.stated_role(column)
    whole = bool((values % 1 == 0).all())
    if role == headings.IDENTIFIER and not whole and not column.casefold().endswith("uid"):
        role = ""  # as Id, the GLCM's inverse difference, or a coordinate X
    if role not in ("", headings.CLINICAL) or len(values) < FEWEST_ROWS:
        return role
    parts = _parts(labels.to_numpy()[known])
    if any(_restates(values, part) for part in parts):
        return _RECODED
    if not headings.names_measurement(column) and _follows(values, parts):
        return _RECODED
    if role or not whole or headings.names_measurement(column):
        return role
    if _are_dates(values):
        return headings.DATE
    return headings.IDENTIFIER if _are_serial(values, patients.to_numpy()[known]) else ""


def _parts(labels: np.ndarray) -> list[np.ndarray]:
    """Split labels such as (time, event) into their columns."""
    return list(np.array(labels.tolist()).T) if isinstance(labels[0], tuple) else [labels]


def _follows(values: np.ndarray, parts: list[np.ndarray]) -> bool:
    """Whether a column was worked out from a numeric label. For a time, the rows with an event are enough to tell."""
    if parts[0].dtype.kind != "f":
        return False
    pairs = [(values, parts[0]), *((values[events > 0], parts[0][events > 0]) for events in parts[1:])]
    return any(
        _rescales(own, labels) or _bands(own, labels)
        for own, labels in pairs
        if len(own) >= FEWEST_EVENTS and np.ptp(own) and np.ptp(labels)
    )


def _rescales(values: np.ndarray, labels: np.ndarray) -> bool:
    """Whether a column puts the rows in the order of the label, as its logarithm or another unit would."""
    return bool(abs(pd.DataFrame(np.c_[values, labels]).rank().corr().iloc[0, 1]) >= ALIKE)


def _bands(values: np.ndarray, labels: np.ndarray) -> bool:
    """Whether a column's few levels are ranges of the label, such as high and low, beyond what luck could arrange."""
    counts = np.unique(values, return_counts=True)[1]
    orders = math.lgamma(len(values) + 1) - sum(map(math.lgamma, counts + 1))
    if len(counts) > MOST_LEVELS or orders < math.log(FEWEST_ORDERS):
        return False
    in_order = harrell_c(values, np.ones(len(values), bool), labels).value
    return max(in_order, 1 - in_order) >= ALIKE


def _restates(values: np.ndarray, labels: np.ndarray) -> bool:
    """Whether a column of few values follows from the label, or the label from it in nearly every row."""
    levels = len(np.unique(values))
    if not 1 < levels <= len(values) // 4:
        return False
    classes = Counter(labels)
    if not 1 < len(classes) <= len(values) // 4 or levels > max(len(classes), MOST_LEVELS):
        return False
    counts = pd.crosstab(values, pd.factorize(labels)[0]).to_numpy()
    wrong, wrong_blindly = len(values) - counts.max(axis=1).sum(), len(values) - max(classes.values())
    return bool((counts > 0).sum() == len(classes) or wrong <= wrong_blindly // 8)


def _are_dates(values: np.ndarray) -> bool:
    """Whether whole numbers are all years, a spreadsheet's days, or dates such as 20190131."""
    least, greatest = values.min(), values.max()
    if least == greatest:
        return False
    in_range = any(low <= least and greatest <= high for low, high in ((1900, 2040), SPREADSHEET_DAYS))
    return in_range or all(_COMPACT_DATE.fullmatch(f"{value:.0f}") for value in values)


def _are_serial(values: np.ndarray, patients: np.ndarray) -> bool:
    """Whether whole numbers name rows or patients: one each, and in order, close together or all as long."""
    distinct = pd.unique(values)
    by_patient = len(distinct) == len(set(patients)) == len(set(zip(values, patients, strict=True)))
    if len(distinct) < FEWEST_ROWS or not (by_patient or len(distinct) == len(values)) or distinct.min() < 0:
        return False
    steps, digits = np.diff(distinct), np.floor(np.log10(np.maximum(distinct, 1))) + 1
    ordered = (steps > 0).all() or (steps < 0).all()
    return bool(ordered or np.ptp(distinct) < 2 * len(distinct) or (np.ptp(digits) == 0 and digits[0] >= 5))
