"""Tables out: whole or not at all, in full precision, and with users' text kept as text."""

from __future__ import annotations

import gzip
import itertools
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.files import replacing
from EntropyRadiomicsLib.core.wording import listing
from EntropyRadiomicsLib.io.tables.escaping import escape
from EntropyRadiomicsLib.io.tables.values import text_of

if TYPE_CHECKING:
    import pandas as pd

TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".csv.gz", ".tsv.gz")
_NEEDS_QUOTES = re.compile(r'[",;|\t\r\n]')  # each separator that a spreadsheet might split on
_CELLS_AT_ONCE = 200_000


def check_table_path(path: str | os.PathLike[str]) -> None:
    """Refuse a name that `write_table` would refuse, before the work that fills the table."""
    if not Path(path).name.lower().endswith(TABLE_SUFFIXES):
        raise InputError(f"{path} cannot hold a table. End its name with one of {listing(TABLE_SUFFIXES)}.")


def write_table(frame: pd.DataFrame, path: str | os.PathLike[str]) -> None:
    """Write the columns, without the index, in the format that the name ends in."""
    check_table_path(path)
    name = Path(path).name.lower()
    if name.endswith(".xlsx"):
        write_workbook({"table": frame}, path)
        return
    delimiter = "\t" if name.removesuffix(".gz").endswith(".tsv") else ","
    opener: Any = gzip.open if name.endswith(".gz") else open
    # Excel reads UTF-8 only after a byte-order mark. Some programs trip on one, so it is written only where needed.
    encoding = "utf-8" if name.endswith(".gz") or _is_ascii(frame) else "utf-8-sig"
    with replacing(Path(path)) as partial, opener(partial, "wt", encoding=encoding, newline="") as stream:
        stream.writelines(delimiter.join(cells) + "\n" for cells in _rows(frame))


def write_workbook(sheets: Mapping[str, pd.DataFrame], path: str | os.PathLike[str]) -> None:
    """Write each table as a sheet of that name."""
    from EntropyRadiomicsLib.io.tables.xlsx import save_workbook

    with replacing(Path(path)) as partial:
        save_workbook(sheets, partial)


def _is_ascii(frame: pd.DataFrame) -> bool:
    text = frame.select_dtypes(exclude="number").to_numpy(dtype=object).flat
    return all(csv_field(cell).isascii() for cell in itertools.chain(map(str, frame.columns), text))


def _rows(frame: pd.DataFrame) -> Iterator[list[str]]:
    yield [csv_field(str(name)) for name in frame.columns]
    step = max(_CELLS_AT_ONCE // max(frame.shape[1], 1), 1)
    for start in range(0, len(frame), step):
        for row in frame.iloc[start : start + step].to_numpy(dtype=object).tolist():
            yield [repr(value) if type(value) is float and value == value else csv_field(value) for value in row]


def csv_field(value: Any) -> str:
    if isinstance(value, float | np.floating):
        return "" if value != value else repr(float(value))
    text = escape(value if isinstance(value, str) else text_of(value))
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
