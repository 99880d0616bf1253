"""Tables in: as text, or with their features as numbers."""

from __future__ import annotations

import os
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.io.limits import check_table
from EntropyRadiomicsLib.io.tables import numbers
from EntropyRadiomicsLib.io.tables.columns import match_column
from EntropyRadiomicsLib.io.tables.sheets import UNNAMED, Sheet, named_columns, read_sheet, sheet_of, text_of
from EntropyRadiomicsLib.protocol import names

TableSource: TypeAlias = "str | os.PathLike[str] | pd.DataFrame"

_FEWEST_TO_TELL_ROWS_APART = 5
_SUMMARY = re.compile(r"((grand )?totals?|sum|mean|average|median):?", re.IGNORECASE)


def read_table(path: str | os.PathLike[str]) -> pd.DataFrame:
    """Every cell as text. An empty cell is ""."""
    return pd.DataFrame(read_sheet(path).columns, dtype=str)


def read_features(source: TableSource, *, text_columns: Sequence[str] = ()) -> pd.DataFrame:
    """A feature table, with each feature as float64 and every other column as text.

    Where some columns are named as features, only they and numeric diagnostics are numbers. In any other table,
    every column that is mostly numbers is, except `patient`, `text_columns` and a row index with no name. A cell
    in such a column that is no number is an InputError.
    """
    sheet, ready, order = _feature_sheet(source, text_columns[0] if text_columns else "patient")
    kept = {match_column(order, name) for name in ("patient", *text_columns)}
    features = {name for name in order if names.parse(name)}
    mark = _table_mark(sheet, kept)
    columns: dict[str, Any] = {}
    for name in order:
        is_text = name in kept or name.startswith(UNNAMED)
        is_text |= bool(features) and name not in features and not name.startswith(names.DIAGNOSTICS)
        if name in ready:
            columns[name] = [text_of(value) for value in ready[name]] if is_text else _floats(ready[name])
        elif is_text:
            columns[name] = sheet.columns[name] if name in kept else _with_points(sheet.columns[name], mark)
        else:
            columns[name] = _parsed(sheet, name, mark, is_feature=name in features)
    frame = pd.DataFrame(columns)
    if not isinstance(source, pd.DataFrame):
        _refuse_duplicates(frame, sheet)
        _refuse_totals(sheet)
    return frame


def _feature_sheet(source: TableSource, hint: str) -> tuple[Sheet, dict[str, pd.Series], list[str]]:
    """The columns that are text, those that are numbers already, and the order of all."""
    if isinstance(source, pd.DataFrame):
        check_table("The table", *source.shape)
        columns = named_columns(source, "The table")
        ready = {name: cells for name, cells in columns.items() if cells.dtype.kind in "iuf"}
        sheet, order = sheet_of(source.loc[:, [name not in ready for name in columns]]), list(columns)
    else:
        sheet, ready = read_sheet(source, hint=hint), {}
        order = list(sheet.columns)
    require_rows(sheet)
    if sheet.short_rows:
        raise InputError(
            f"Row {sheet.short_rows[0]} of {sheet.name} has fewer cells than the header, so the file is truncated "
            "or its values are shifted. Export it again, or give each missing value an empty cell."
        )
    return sheet, ready, order


def require_rows(sheet: Sheet) -> None:
    if not sheet.rows:
        raise InputError(f"{sheet.name} has no rows below its column names. Add one row for each case.")


def _floats(cells: pd.Series) -> np.ndarray:
    return cells.to_numpy(dtype=np.float64, na_value=np.nan)


def _parsed(sheet: Sheet, name: str, mark: str | None, *, is_feature: bool) -> Any:
    cells = sheet.columns[name]
    is_diagnostic = name.startswith(names.DIAGNOSTICS)
    if is_diagnostic and name.endswith(("_modality", "_protocol")):
        return cells
    values = numbers.plain_numbers(cells) if mark in (".", None) else None
    if values is not None:
        return values
    try:
        return numbers.plain_numbers(numbers.respelled(cells, mark))
    except numbers.NotANumber as error:
        if is_diagnostic or not (is_feature or numbers.is_mostly_numbers(cells)):
            return cells
        where = f"Row {sheet.rows[error.position]}, column '{name}' of {sheet.name}"
        raise InputError(f"{where}: '{cells[error.position][:80]}' {error}.") from None


def _table_mark(sheet: Sheet, skipped: Collection[str | None]) -> str | None:
    """The decimal mark of nearly all columns of numbers, by their first rows."""
    starts = (cells[:20] for name, cells in sheet.columns.items() if name not in skipped)
    marks = [numbers.decimal_mark(cells) for cells in starts]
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


def _refuse_duplicates(frame: pd.DataFrame, sheet: Sheet) -> None:
    if len(sheet.columns) <= _FEWEST_TO_TELL_ROWS_APART:
        return
    first: dict[tuple[str, ...], int] = {}
    for number, cells in zip(sheet.rows, zip(*sheet.columns.values(), strict=True), strict=True):
        if first.setdefault(cells, number) != number:
            patient = match_column(frame.columns, "patient")
            whose = f" (patient {cells[list(frame.columns).index(patient)]})" if patient else ""
            raise InputError(f"Row {number} of {sheet.name}{whose} is a duplicate of row {first[cells]}. Remove one.")


def _refuse_totals(sheet: Sheet) -> None:
    first = next(iter(sheet.columns.values()))
    for number, cell in zip(sheet.rows[-3:], first[-3:], strict=True):
        if _SUMMARY.fullmatch(cell):
            raise InputError(f"Row {number} of {sheet.name} is a summary ('{cell}'), not a patient. Remove it.")
