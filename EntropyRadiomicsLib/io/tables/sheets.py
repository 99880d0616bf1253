"""The cells of a file or a DataFrame, by column, under their header."""

from __future__ import annotations

import itertools
import os
import re
import statistics
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.wording import listing
from EntropyRadiomicsLib.io.formats import existing, head
from EntropyRadiomicsLib.io.limits import check_table
from EntropyRadiomicsLib.io.tables.delimited import plain_columns, text_rows
from EntropyRadiomicsLib.io.tables.escaping import cleaned
from EntropyRadiomicsLib.io.tables.values import BLANK, flaw, is_flaw, text_of

TableSource: TypeAlias = "str | os.PathLike[str] | pd.DataFrame"

UNNAMED = re.compile(r"(Unnamed: [\d.]+|\.\.\.\d+)?")
"""The names that we, pandas and R's readr give a column that has none, such as a saved row index."""
_SAMPLE = 40


@dataclass(frozen=True)
class Sheet:
    """A table by column.

    Attributes:
        name: What a message calls it.
        columns: Each is a sequence of text or, only from `numeric_sheet`, an array of floats.
        rows: The number that each row has in the file, as a spreadsheet or an editor shows it.
        short_rows: Those that end before the header does.
        header_row: The number of the row that has the columns' names.
        twice: The columns that share a name and differ. In `columns`, that name has cells that are refused if used.
    """

    name: str
    columns: dict[str, Any]
    rows: Sequence[int]
    short_rows: Sequence[int] = ()
    twice: dict[str, list[Sequence[str]]] = field(default_factory=dict)
    header_row: int = 1

    def require_rows(self) -> None:
        if not self.rows:
            raise InputError(f"{self.name} has no rows below its column names. Add one row for each case.")


def read_sheet(source: str | os.PathLike[str], *, hint: str = "patient", most_rows: int | None = None) -> Sheet:
    """The table, without titles above it and without empty rows. `hint` is a column that marks the header."""
    path = existing(source)
    with closing(_filled_rows(path)) as lines:
        sample = list(itertools.islice(lines, _SAMPLE))
        if not sample:
            raise InputError(f"{path} is empty. A table needs a row of column names, and rows below it.")
        at = _header_position([cells for _, cells in sample], hint)
        body = itertools.islice(itertools.chain(sample[at + 1 :], lines), most_rows)
        rows, numbers, short = _rectangle(str(path), sample[at][1], body)
    columns: dict[str, Sequence[str]] = {}
    twice: dict[str, list[Sequence[str]]] = {}
    named = itertools.zip_longest(cleaned(sample[at][1]), zip(*rows, strict=True), fillvalue=())
    for position, (name, cells) in enumerate(named):
        name = f"{name}.{position}" if name in columns and UNNAMED.fullmatch(str(name)) else name
        if name in columns:
            twice.setdefault(str(name), [columns[str(name)]]).append(cleaned(cells))
        elif any(map(_is_filled, itertools.chain([str(name)], cells))):
            columns[str(name or f"Unnamed: {position}")] = cleaned(cells)
    twice = {name: copies for name, copies in twice.items() if len(set(map(tuple, copies))) > 1}
    for name in twice:
        columns[name] = [flaw("DUPLICATED", " ".join(f"{path.name} has two columns named '{name}'".split()))] * len(
            rows
        )
    return Sheet(str(path), columns, numbers, short, twice, sample[at][0])


def numeric_sheet(source: TableSource, hint: str, numeric: Callable[[list[str]], set[str]]) -> Sheet:
    """The table, with columns of plain numbers already parsed where `numeric`, given all the names, allows it."""
    if isinstance(source, pd.DataFrame):
        return sheet_of(source, numeric=numeric([str(name).strip() for name in source.columns]))
    path = existing(source)
    plain = None if _is_workbook(path) else plain_columns(path, numeric)
    if plain is None:
        return read_sheet(path, hint=hint)
    unnamed = "Unnamed: 0.1" if "Unnamed: 0" in plain else "Unnamed: 0"
    columns = {name or unnamed: cells for name, cells in plain.items() if name or any(cells)}
    return Sheet(str(path), columns, range(2, len(next(iter(plain.values()))) + 2))


def sheet_of(frame: pd.DataFrame, name: str = "The table", numeric: Iterable[str] = ()) -> Sheet:
    """A DataFrame's cells as text, but for its columns of numbers that `numeric` names."""
    check_table(name, *frame.shape)
    columns: dict[str, Any] = named_columns(frame, name)
    ready = {key for key in numeric if columns[key].dtype.kind in "iuf"}
    for key, cells in columns.items():
        columns[key] = cells.to_numpy(np.float64, na_value=np.nan) if key in ready else list(map(text_of, cells))
    return Sheet(name, columns, range(1, len(frame) + 1))


def named_columns(frame: pd.DataFrame, name: str) -> dict[str, pd.Series]:
    columns = {str(key).strip(): cells for key, cells in frame.items()}
    if len(columns) < frame.shape[1]:
        twice = [key for key, count in Counter(str(key).strip() for key in frame.columns).items() if count > 1]
        raise InputError(f"{name} has two columns named {listing(twice)}. Rename or remove one.")
    return columns


def _rectangle(name: str, header: list[str], body: Any) -> tuple[list[list[str]], list[int], list[int]]:
    width, named = len(header), _extent(header)
    rows, numbers, short = [], [], []
    for number, cells in body:
        if cells == header:  # where tables were pasted one below another
            continue
        if len(cells) != width:
            if _extent(cells) > width:
                raise InputError(
                    f"Row {number} of {name} has {_extent(cells)} cells, but the header has {width}. "
                    "Put quotes around text that holds the separator, and give every column a name."
                )
            if len(cells) < named:
                short.append(number)
            cells = (cells + [""] * width)[:width]
        rows.append(cells)
        numbers.append(number)
        check_table(name, len(rows), width)
    return rows, numbers, short


def _is_filled(cell: str) -> bool:
    """Whether anything was typed in the cell, which is not so where a merged range only covers it."""
    return bool(cell.strip()) and not (cell.startswith("#MERGED") and is_flaw(cell))


def _extent(cells: list[str]) -> int:
    return next((count for count in range(len(cells), 0, -1) if _is_filled(cells[count - 1])), 0)


def _header_position(rows: list[list[str]], hint: str) -> int:
    """The first row that is about as wide and full as the data, unless a fuller one names the hinted column."""
    filled = [sum(map(_is_filled, cells)) for cells in rows]
    data = slice(len(rows) // 2, None)
    usual, extent = statistics.median_low(filled[data]), statistics.median_low(map(_extent, rows[data]))
    full = [at for at, count in enumerate(filled) if count > usual / 2]
    first = next((at for at in full if _extent(rows[at]) >= extent), full[0])
    key = hint.casefold()
    fuller = (at for at in full if at <= first + 5 and filled[at] > filled[first] + (not _is_filled(rows[first][0])))
    return next((at for at in fuller if key in (cell.strip().casefold() for cell in rows[at])), first)


def _is_workbook(path: Path) -> bool:
    start = head(path, 4) if path.is_file() else None
    if start is None or start == b"\xd0\xcf\x11\xe0" or path.suffix.lower() == ".ods":
        raise InputError(f"{path} is not a table that can be read. Save it as CSV UTF-8, or as xlsx with no password.")
    return start == b"PK\x03\x04"


def _filled_rows(path: Path) -> Any:
    """The rows that hold anything, with their numbers."""
    if _is_workbook(path):
        from EntropyRadiomicsLib.io.tables.xlsx import workbook_rows

        rows = workbook_rows(path)
    else:
        rows = text_rows(path)
    for number, cells in rows:
        check_table(str(path), number - 1, len(cells))
        if any(cell.strip() not in BLANK and _is_filled(cell) for cell in cells):
            yield number, cells
