"""The cells of a CSV, TSV or xlsx file, as text, under their header."""

from __future__ import annotations

import csv
import datetime
import gzip
import itertools
import os
import re
import statistics
import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import numpy as np

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.wording import listing
from EntropyRadiomicsLib.io.formats import damaged, existing, head
from EntropyRadiomicsLib.io.limits import MAX_LINE_CHARACTERS, check_table
from EntropyRadiomicsLib.io.tables.escaping import unescape

if TYPE_CHECKING:
    import pandas as pd

Line = tuple[int, list[str]]

UNNAMED = "Unnamed: "
_SAMPLE = 40
_DELIMITERS = ",;\t|"


@dataclass(frozen=True)
class Sheet:
    """A table by column.

    Attributes:
        name: What a message calls it.
        rows: The number that each row has in the file, as a spreadsheet or an editor shows it.
        short_rows: Those that end before the header does.
    """

    name: str
    columns: dict[str, Sequence[str]]
    rows: Sequence[int]
    short_rows: Sequence[int] = ()


def read_sheet(source: str | os.PathLike[str], *, hint: str = "patient", most_rows: int | None = None) -> Sheet:
    """The table, without titles above it and without empty rows. `hint` is a column that marks the header."""
    path = existing(source)
    with closing(_lines(path)) as lines:
        sample = list(itertools.islice(lines, _SAMPLE))
        if not sample:
            raise InputError(f"{path} is empty. A table needs a row of column names, and rows below it.")
        at = _header_position([cells for _, cells in sample], hint)
        header = [unescape(cell.strip()) for cell in sample[at][1]]
        body = itertools.islice(itertools.chain(sample[at + 1 :], lines), most_rows)
        rows, numbers, short = _rectangle(str(path), sample[at][1], body)
    columns: dict[str, Sequence[str]] = {}
    for position, (name, cells) in enumerate(itertools.zip_longest(header, zip(*rows, strict=True), fillvalue=())):
        if name in columns:
            raise InputError(f"{path} has two columns named '{name}'. Rename or remove one.")
        if name or any(map(str.strip, cells)):
            columns[str(name or f"{UNNAMED}{position}")] = _cleaned(cells)
    return Sheet(str(path), columns, numbers, short)


def sheet_of(frame: pd.DataFrame, name: str = "The table") -> Sheet:
    check_table(name, *frame.shape)
    columns = {key: [text_of(cell) for cell in cells] for key, cells in named_columns(frame, name).items()}
    return Sheet(name, dict(columns), range(1, len(frame) + 1))


def named_columns(frame: pd.DataFrame, name: str) -> dict[str, pd.Series]:
    columns = {str(key).strip(): cells for key, cells in frame.items()}
    if len(columns) < frame.shape[1]:
        twice = [key for key, count in Counter(str(key).strip() for key in frame.columns).items() if count > 1]
        raise InputError(f"{name} has two columns named {listing(twice)}. Rename or remove one.")
    return columns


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


def _cleaned(cells: Sequence[str]) -> Sequence[str]:
    stripped = tuple(map(str.strip, cells))
    return tuple(map(unescape, stripped)) if "'" in "".join(stripped) else stripped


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


def _extent(cells: list[str]) -> int:
    return next((count for count in range(len(cells), 0, -1) if cells[count - 1].strip()), 0)


def _header_position(rows: list[list[str]], hint: str) -> int:
    """The first row that is about as wide and full as the data, unless a fuller one names the hinted column."""
    filled = [sum(bool(cell.strip()) for cell in cells) for cells in rows]
    data = slice(len(rows) // 2, None)
    usual, extent = statistics.median_low(filled[data]), statistics.median_low(map(_extent, rows[data]))
    full = [at for at, count in enumerate(filled) if count > usual / 2]
    first = next((at for at in full if _extent(rows[at]) >= extent), full[0])
    key = hint.casefold()
    fuller = (at for at in full if at <= first + 5 and filled[at] > filled[first] + (not rows[first][0].strip()))
    return next((at for at in fuller if key in (cell.strip().casefold() for cell in rows[at])), first)


def _lines(path: Path) -> Any:
    """The rows that hold anything, with their numbers."""
    start = head(path, 4) if path.is_file() else None
    if start is None or start == b"\xd0\xcf\x11\xe0" or path.suffix.lower() == ".ods":
        raise InputError(f"{path} is not a table that can be read. Save it as CSV UTF-8, or as xlsx with no password.")
    if start == b"PK\x03\x04":
        from EntropyRadiomicsLib.io.tables.xlsx import workbook_lines

        lines = workbook_lines(path)
    else:
        lines = _text_lines(path, is_gzip=start[:2] == b"\x1f\x8b")
    for number, cells in lines:
        check_table(str(path), number - 1, len(cells))
        if any(map(str.strip, cells)):
            yield number, cells


def _text_lines(path: Path, *, is_gzip: bool) -> Iterator[Line]:
    number = 0
    try:
        with (gzip.open if is_gzip else open)(path, "rt", encoding="utf-8-sig", newline="") as stream:
            lines = _bounded_lines(stream, path)
            sample = list(itertools.islice(lines, 2 * _SAMPLE))
            declared = re.fullmatch(r'"?sep=(.)"?\s*', sample[0]) if sample else None
            if declared:
                sample[0] = "\n"
            delimiter = declared[1] if declared else _delimiter(sample)
            reader = csv.reader(itertools.chain(sample, lines, ["\0"]), delimiter=delimiter, skipinitialspace=True)
            for cells in reader:
                if cells and cells[-1].endswith("\0"):  # the mark of the end, alone unless a quote swallowed it
                    if cells != ["\0"]:
                        raise csv.Error("a quote is never closed")
                    return
                number += 1
                if number == 2 * _SAMPLE:
                    _check_size(path, delimiter, is_gzip=is_gzip)
                yield number, cells
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it as 'CSV UTF-8', or as xlsx.") from error
    except csv.Error as error:
        raise InputError(f"Row {number + 1} of {path} cannot be read: {error}. Check its quotes.") from error
    except (OSError, EOFError, zlib.error) as error:
        raise damaged(path, str(error)) from error


def _check_size(path: Path, delimiter: str, *, is_gzip: bool) -> None:
    """Count a long table's rows and cells in its bytes, which takes no memory and little time."""
    rows = cells = 0
    with gzip.open(path) if is_gzip else path.open("rb") as stream:
        while block := stream.read(1 << 22):
            rows += max(block.count(b"\n"), block.count(b"\r"))
            cells += block.count(delimiter.encode())
            check_table(str(path), rows - 1, cells // max(rows, 1))


def _bounded_lines(stream: IO[str], path: Path) -> Iterator[str]:
    while line := stream.readline(MAX_LINE_CHARACTERS):
        if "\0" in line:
            raise InputError(f"{path} is not UTF-8 text. Save it as 'CSV UTF-8', or as xlsx.")
        if len(line) == MAX_LINE_CHARACTERS:
            raise InputError(f"{path} has a line past the limit of {MAX_LINE_CHARACTERS:,} characters. Split it.")
        yield line


def _delimiter(sample: list[str]) -> str:
    """The separator that most lines hold equally often. Commas lose a tie, as they may be decimal marks."""
    lines = [line for line in re.sub(r'"[^"]*"', "x", "".join(sample)).splitlines() if line.strip()]

    def agreement(delimiter: str) -> tuple[int, int, bool, int]:
        counts = Counter(filter(None, (line.count(delimiter) for line in lines)))
        count, agreeing = counts.most_common(1)[0] if counts else (0, 0)
        return agreeing, counts.total(), bool(count) and delimiter != ",", count

    return max(_DELIMITERS, key=agreement)
