"""Tables in: as text, or with their features as numbers."""

from __future__ import annotations

import os
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.io.tables import numbers
from EntropyRadiomicsLib.io.tables.columns import match_column
from EntropyRadiomicsLib.io.tables.sheets import UNNAMED, Sheet, TableSource, numeric_sheet, read_sheet
from EntropyRadiomicsLib.io.tables.totals import computed_summary, summary_text, worded_summaries
from EntropyRadiomicsLib.io.tables.values import DASHES, NO_NUMBER, refuse_flaws
from EntropyRadiomicsLib.protocol import names

_FEWEST_TO_TELL_ROWS_APART = 5


def read_table(path: str | os.PathLike[str]) -> pd.DataFrame:
    """Every cell as text. An empty cell is ""."""
    return pd.DataFrame(read_sheet(path).columns, dtype=str)


def read_features(source: TableSource, *, text_columns: Sequence[str] = ()) -> pd.DataFrame:
    """A feature table, with each feature as float64 and every other column as text.

    Where some columns are named as features, only they and numeric diagnostics are numbers. In any other table,
    every column that is mostly numbers is, except `patient`, `text_columns` and a row index with no name. A cell
    in such a column that is no number is an InputError.
    """
    asked = (*text_columns, "patient")
    sheet = numeric_sheet(source, asked[0], partial(_numeric_names, asked=asked))
    sheet.require_rows()
    key = match_column(sheet.columns, asked[0]) or match_column(sheet.columns, "patient")
    for at, words in worded_summaries(sheet, key).items():
        if not _is_measured(sheet, at):
            raise InputError(f"{summary_text(sheet, at, words)}. Remove it or, if it is a patient, rename it.")
    if sheet.short_rows:
        raise InputError(
            f"Row {sheet.short_rows[0]} of {sheet.name} has fewer cells than the header, so the file is truncated "
            "or its values are shifted. Export it again, or give each missing value an empty cell."
        )
    refuse_flaws(sheet.columns[key] if key else ())
    columns = _typed_columns(sheet, asked)
    texts = {name: cells for name, cells in columns.items() if not isinstance(cells, np.ndarray)}
    numeric = [name for name in columns if name not in texts]
    values = np.array([columns[name] for name in numeric]).reshape(len(numeric), len(sheet.rows)).T
    _refuse_computed(sheet, key, values)
    if not isinstance(source, pd.DataFrame) and len(columns) > _FEWEST_TO_TELL_ROWS_APART:
        _refuse_duplicates(sheet, key, list(texts.values()), values)
    parts = [pd.DataFrame(values, columns=pd.Index(numeric, dtype=str), copy=False), pd.DataFrame(texts)]
    return pd.concat(parts, axis=1)[list(columns)]


def _numeric_names(columns: list[str], asked: Sequence[str]) -> set[str]:
    """The columns that are read as numbers, if that is what they hold."""
    numeric = {name for name in columns if names.parse(name)}
    numeric = numeric or {name for name in columns if not UNNAMED.fullmatch(name)}
    diagnostics = {name for name in columns if name.startswith(names.DIAGNOSTICS)}
    words = {name for name in diagnostics if name.endswith(("_modality", "_unit", "_protocol"))}
    return (numeric | diagnostics) - words - {match_column(columns, name) for name in asked}


def _typed_columns(sheet: Sheet, asked: Sequence[str]) -> dict[str, Any]:
    kept = {match_column(sheet.columns, name) for name in asked}
    numeric, mark = _numeric_names(list(sheet.columns), asked), _table_mark(sheet, kept)
    for name in numeric.intersection(sheet.twice):
        if names.parse(name) or any(map(numbers.is_mostly_numbers, sheet.twice[name])):
            refuse_flaws(sheet.columns[name])
    columns, numeric = dict(sheet.columns), numeric.difference(sheet.twice)
    for name, cells in columns.items():
        if name not in kept and not isinstance(cells, np.ndarray):
            columns[name] = _parsed(sheet, name, mark) if name in numeric else _with_points(cells, mark)
    refuse_flaws(name for name, cells in columns.items() if isinstance(cells, np.ndarray))
    return columns


def _parsed(sheet: Sheet, name: str, mark: str | None) -> Any:
    cells = sheet.columns[name]
    values = numbers.plain_numbers(cells) if mark in (".", None) else None
    if values is not None:
        return values
    if not names.parse(name) and DASHES.intersection(cells) and all(cell.lower() in NO_NUMBER for cell in cells):
        return cells  # it may be a covariate that is negative in each of these patients
    try:
        return numbers.plain_numbers(numbers.respelled(cells, mark))
    except numbers.NotANumber as error:
        if name.startswith(names.DIAGNOSTICS) or not (names.parse(name) or numbers.is_mostly_numbers(cells)):
            return cells
        refuse_flaws(cells)
        where = f"Row {sheet.rows[error.position]}, column '{name}' of {sheet.name}"
        raise InputError(f"{where}: '{cells[error.position][:80]}' {error}.") from None


def _table_mark(sheet: Sheet, skipped: Collection[str | None]) -> str | None:
    """The decimal mark of nearly all columns of numbers, by their first rows."""
    starts = (cells[:20] for name, cells in sheet.columns.items() if name not in skipped)
    marks = [numbers.decimal_mark(cells) for cells in starts if not isinstance(cells, np.ndarray)]
    commas, points = marks.count(","), marks.count(".")
    if min(commas, points) > max(commas, points) / 10:
        return numbers.EITHER
    return None if commas == points else "," if commas > points else "."


def _with_points(cells: Sequence[str], mark: str | None) -> Sequence[str]:
    """A column of numbers with decimal commas, respelled; any other column as it is."""
    if mark not in (".", None) or any("," in cell for cell in cells):
        with suppress(numbers.NotANumber):
            return [new or old for new, old in zip(numbers.respelled(cells, mark), cells, strict=True)]
    return cells


def carried_columns(sheet: Sheet, verbatim: Collection[str | None]) -> dict[str, Sequence[str]]:
    """The columns as text, with decimal points for decimal commas in all but those named."""
    mark = _table_mark(sheet, verbatim)
    return {name: cells if name in verbatim else _with_points(cells, mark) for name, cells in sheet.columns.items()}


def _is_measured(sheet: Sheet, at: int) -> bool:
    """Whether the row carries the stamp of a protocol, and so came from an image, whatever it is called."""
    stamps = sheet.columns.get(f"{names.DIAGNOSTICS}protocol")
    return bool(stamps and ":" in stamps[at])


def _refuse_computed(sheet: Sheet, key: str | None, values: np.ndarray) -> None:
    unnamed = [at for at, one in enumerate(sheet.columns[key] if key else ()) if not one]
    if (found := computed_summary(values, unnamed)) and not _is_measured(sheet, found[0]):
        raise InputError(
            f"Row {sheet.rows[found[0]]} of {sheet.name} holds the {found[1]} of the other rows, so it is a summary, "
            "not a patient. Remove it."
        )


def _refuse_duplicates(sheet: Sheet, key: str | None, texts: list[Sequence[str]], values: np.ndarray) -> None:
    if texts and len(set(zip(*texts, strict=True))) == len(values):
        return
    first: dict[tuple[Any, ...], int] = {}
    for at, number in enumerate(sheet.rows):
        earlier = first.setdefault((hash(values[at].tobytes()), *(cells[at] for cells in texts)), number)
        if earlier != number:
            whose = f" (patient {sheet.columns[key][at]})" if key else ""
            raise InputError(f"Row {number} of {sheet.name}{whose} is a duplicate of row {earlier}. Remove one.")
