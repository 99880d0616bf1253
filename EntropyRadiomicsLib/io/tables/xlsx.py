"""xlsx files. Text is stored as text, never as a formula, and numbers keep every bit."""

from __future__ import annotations

import itertools
import math
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

import numpy as np
import openpyxl
import pandas as pd
from openpyxl.cell import WriteOnlyCell
from openpyxl.reader.excel import ExcelReader
from openpyxl.utils import column_index_from_string, get_column_letter
from openpyxl.worksheet.cell_range import CellRange

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.io.formats import damaged
from EntropyRadiomicsLib.io.limits import MAX_SHEET_BYTES, MAX_WORKBOOK_TEXT_BYTES, check_table
from EntropyRadiomicsLib.io.tables.escaping import escape
from EntropyRadiomicsLib.io.tables.values import flaw, text_of

_MOST_ROWS, _MOST_COLUMNS = 1_048_575, 16_384
_BLOCK = 1 << 20
_REFERENCE = re.compile(rb' r="([A-Z]{1,3})(\d+)"')
_MALFORMED = (zipfile.BadZipFile, zlib.error, LookupError, SyntaxError, ValueError, OSError, EOFError, RuntimeError)
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_CODED = re.compile(r"_x([0-9A-Fa-f]{4})_")


@dataclass
class _Survey:
    """What a sheet's XML shows. Searching its bytes takes a hundredth of the time that parsing them does."""

    part: str
    full_rows: int = 0
    has_formulas: bool = False
    merged: list[CellRange] = field(default_factory=list)


def workbook_rows(path: Path) -> Iterator[tuple[int, list[str]]]:
    """Each row's number and cells, in the first visible sheet that holds a table."""
    try:
        with path.open("rb") as stream, warnings.catch_warnings(action="ignore"):
            survey, is_stale = _choose_sheet(stream, path)
            rows = _cells(stream, survey.part, data_only=True)
            formulas = _cells(stream, survey.part, data_only=False) if survey.has_formulas else itertools.repeat(())
            yield from _with_merged(_texts(rows, formulas, path.name, is_stale=is_stale), survey.merged, path.name)
    except InputError:
        raise
    except _MALFORMED as error:
        raise damaged(path, "it is not a whole xlsx workbook") from error


def _choose_sheet(stream: IO[bytes], path: Path) -> tuple[_Survey, bool]:
    """The sheet to read, and whether the workbook's writer left its formulas for a spreadsheet to calculate."""
    reader = ExcelReader(stream, read_only=True, keep_links=False)
    for part in reader.archive.infolist():
        if re.search(r"(sharedStrings|styles|workbook)\.xml$", part.filename, re.IGNORECASE):
            _check_bytes(path, part.file_size, MAX_WORKBOOK_TEXT_BYTES)
    reader.read_manifest()
    reader.read_workbook()
    surveys = []
    for sheet, link in reader.parser.find_sheets():
        if sheet.state == "visible" and link.Type.endswith("worksheet"):
            surveys.append(_survey(reader.archive, link.target, path))
            if surveys[-1].full_rows > 1:
                break
    is_stale = re.search(rb'fullCalcOnLoad="(1|true)"', reader.archive.read(reader.parser.workbook_part_name))
    return surveys[-1 if surveys[-1].full_rows > 1 else 0], bool(is_stale)


def _survey(archive: zipfile.ZipFile, part: str, path: Path) -> _Survey:
    """Refuses a sheet past the limit by the last cell of each row, as the size that it states may be wrong."""
    _check_bytes(path, archive.getinfo(part).file_size, MAX_SHEET_BYTES)
    survey, height, width = _Survey(part), 0, 0
    with archive.open(part) as stream:
        rest = stream.read(_BLOCK)
        close = b"</" + b"".join(re.findall(rb"<(\w+:)worksheet", rest)[:1])
        while (block := stream.read(max(_BLOCK, len(rest)))) or close + b"row>" in rest:
            rest += block
            survey.has_formulas |= close + b"f>" in rest
            *rows, rest = rest.split(close + b"row>")
            for row in rows:
                filled = row.rfind(close + b"c>")  # a cell that only has a colour has no closing tag
                last = _REFERENCE.match(row, max(row.rfind(b' r="', 0, max(filled, 0)), 0))
                height = max(height + 1, int(last[2]) if last else 0)
                width = max(width, column_index_from_string(last[1].decode()) if last else row.count(close + b"c>"))
                survey.full_rows += height <= 40 and row.count(close + b"v>") + row.count(close + b"is>") > 1
            check_table(str(path), height - 1, width)
            _check_bytes(path, len(rest), MAX_WORKBOOK_TEXT_BYTES)
    survey.merged = [CellRange(ref.decode()) for ref in re.findall(rb"""mergeCell\s+ref=["']([^"']+)""", rest)]
    return survey


def _check_bytes(path: Path, size: int, limit: int) -> None:
    if size > limit:
        raise InputError(f"{path} has a part that unpacks past the limit of {limit:,} bytes. Save the table as CSV.")


def _cells(stream: IO[bytes], part: str, *, data_only: bool) -> Iterator[Any]:
    """The rows of one sheet. The others are hidden from openpyxl, which might parse each to learn its size."""
    reader = ExcelReader(stream, read_only=True, data_only=data_only, keep_links=False)
    reader.valid_files = [part]
    reader.read()
    (sheet,) = reader.wb.worksheets
    sheet.reset_dimensions()
    return sheet.iter_rows()


def _texts(rows: Iterator[Any], formulas: Iterator[Any], name: str, *, is_stale: bool) -> Iterator[list[str]]:
    width = 0
    for row, sources in zip(rows, formulas, strict=False):
        texts = [_text(cell) for cell in row]
        for at, source in enumerate(sources):
            is_unset = row[at].value is None and row[at].data_type != "str"  # "str" is a result of ""
            if source.data_type == "f" and (is_unset or (is_stale and row[at].value == 0)):  # XlsxWriter stores 0
                texts[at] = flaw("UNCALCULATED", f"{source.coordinate} of {name}")
        while len(texts) > width and not texts[-1]:
            texts.pop()
        width = max(width, len(texts))
        yield texts + [""] * (width - len(texts))


def _with_merged(rows: Iterator[list[str]], merged: list[CellRange], name: str) -> Iterator[tuple[int, list[str]]]:
    """The rows with their numbers and their merged cells marked. A caption across three columns or more is left out."""
    waiting, active = sorted(merged, key=lambda span: -span.min_row), list[CellRange]()
    for number, cells in enumerate(rows, 1):
        active = [span for span in active if span.max_row >= number]
        while waiting and waiting[-1].min_row == number:
            span = waiting.pop()
            if any(cells[span.min_col - 1 : span.min_col]):
                active.append(span)
        if len(active) == 1 and active[0].size["columns"] > 2 and sum(map(bool, cells)) == 1:
            continue
        for span in active:
            for at in range(span.min_col - 1, min(span.max_col, len(cells))):
                cells[at] = cells[at] or flaw("MERGED", f"{get_column_letter(at + 1)}{number} in {span} of {name}")
        yield number, cells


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
