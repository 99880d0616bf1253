"""xlsx files. Text is stored as text, never as a formula, and numbers keep every bit."""

from __future__ import annotations

import math
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import openpyxl
from openpyxl.cell import WriteOnlyCell

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.io.formats import damaged
from EntropyRadiomicsLib.io.limits import MAX_CELLS
from EntropyRadiomicsLib.io.tables.escaping import escape
from EntropyRadiomicsLib.io.tables.sheets import Line, text_of

if TYPE_CHECKING:
    import pandas as pd

_MOST_ROWS, _MOST_COLUMNS = 1_048_575, 16_384
_BYTES_A_CELL = 60
_MALFORMED = (zipfile.BadZipFile, zlib.error, LookupError, SyntaxError, ValueError, OSError, EOFError, RuntimeError)
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_CODED = re.compile(r"_x([0-9A-Fa-f]{4})_")


def workbook_lines(path: Path) -> Iterator[Line]:
    """The rows of the first visible sheet that holds a table."""
    try:
        with path.open("rb") as stream, warnings.catch_warnings(action="ignore"):
            if sum(part.file_size for part in zipfile.ZipFile(stream).infolist()) > MAX_CELLS * _BYTES_A_CELL:
                raise InputError(f"{path} is past the limit of {MAX_CELLS:,} cells. Split it into smaller tables.")
            book = openpyxl.load_workbook(stream, read_only=True, data_only=True)
            sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            for sheet in sheets:
                sheet.reset_dimensions()
            sheet = next(filter(_holds_table, sheets), sheets[0])
            width = 0
            for number, row in enumerate(sheet.iter_rows(), 1):
                width = max(width, len(row))
                yield number, [_text(cell) for cell in row] + [""] * (width - len(row))
    except InputError:
        raise
    except _MALFORMED as error:
        raise damaged(path, "it is not a whole xlsx workbook") from error


def _holds_table(sheet: Any) -> bool:
    return sum(len(row) - row.count(None) > 1 for row in sheet.iter_rows(max_row=40, values_only=True)) > 1


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, str):  # escaped as a CSV cell is, for both are unescaped alike
        return escape(_CODED.sub(lambda match: chr(int(match[1], 16)), value).strip())
    if isinstance(value, int) and re.fullmatch("00+", cell.number_format):
        return str(value).zfill(len(cell.number_format))  # an ID that the sheet shows as 007
    return text_of(value)


def save_workbook(sheets: Mapping[str, pd.DataFrame], path: Path) -> None:
    for frame in sheets.values():
        if frame.shape[0] > _MOST_ROWS or frame.shape[1] > _MOST_COLUMNS:
            raise InputError(f"A sheet holds {_MOST_ROWS:,} rows of {_MOST_COLUMNS:,} columns at most. Write CSV.")
    book = openpyxl.Workbook(write_only=True)
    for title, frame in sheets.items():
        sheet = book.create_sheet(re.sub(r"[\\/*?:\[\]'\x00-\x1f]", "_", title)[:31])
        sheet.freeze_panes = "A2"
        sheet.append([_cell(sheet, str(name)) for name in frame.columns])
        for row in frame.to_numpy(dtype=object):
            sheet.append([_cell(sheet, value) for value in row])
    book.save(path)


def _cell(sheet: Any, value: Any) -> Any:
    if isinstance(value, bool | int | np.bool_ | np.integer):
        return value.item() if isinstance(value, np.generic) else value
    if isinstance(value, float | np.floating) and math.isfinite(value):
        text, kind = repr(float(value)), "n"  # given a float, openpyxl writes 16 digits of the 17
    else:
        text, kind = _UNWRITABLE.sub(lambda match: f"_x{ord(match[0]):04X}_", text_of(value)), "s"
    if not text:
        return None
    cell = WriteOnlyCell(sheet, text)
    cell.data_type = kind
    return cell
