"""Adding rows to a user's CSV or TSV file, and leaving the rest of it as they saved it."""

from __future__ import annotations

import csv
import io
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from EntropyRadiomicsLib.core.files import write_whole
from EntropyRadiomicsLib.io.tables.delimited import delimiter_of
from EntropyRadiomicsLib.io.tables.escaping import cleaned
from EntropyRadiomicsLib.io.tables.sheets import Sheet
from EntropyRadiomicsLib.io.tables.write import csv_field

_MARK = "\ufeff"


def append_rows(path: Path, sheet: Sheet, added: Sequence[Mapping[str, str]], dropped: Collection[int]) -> None:
    """Add rows at the end, and remove those of these numbers. A column that the table lacks is added at its right.

    Args:
        sheet: The file, as `read_sheet` gives it.
    """
    text = path.read_bytes().decode()
    lines = io.StringIO(text.removeprefix(_MARK), newline="").readlines()
    delimiter, newline = delimiter_of(lines), "\r\n" if lines[0].endswith("\r\n") else "\n"
    records = _records(lines, delimiter)
    names = records[sheet.header_row - 1][1]
    width = max(len(records[number - 1][1]) for number in (sheet.header_row, *sheet.rows))
    header = [*cleaned(names), *[""] * (width - len(names))]
    new = [name for name in added[0] if name not in header]
    kept, body = [], set(sheet.rows)
    for number, (line, cells) in enumerate(records, 1):
        if new and (cells == names or number in body):
            more = [""] * (width - len(cells)) + [csv_field(name) if cells == names else "" for name in new]
            line = delimiter.join([line, *more])
        if number not in dropped:
            kept.append(line)
    kept += [delimiter.join(csv_field(row.get(name, "")) for name in (*header, *new)) for row in added]
    content = newline.join(kept) + newline
    needs_mark = text.startswith(_MARK) or (text.isascii() and not content.isascii())
    write_whole(path, _MARK * needs_mark + content)


def _records(lines: list[str], delimiter: str) -> list[tuple[str, list[str]]]:
    """The text and the cells of each row, which a quoted cell may spread over several lines."""
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    records, start = [], 0
    for cells in reader:
        records.append(("".join(lines[start : reader.line_num]).rstrip("\r\n"), cells))
        start = reader.line_num
    return records
