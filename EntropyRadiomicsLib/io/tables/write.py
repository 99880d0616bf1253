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
from numpy.typing import NDArray
from pydantic_core import to_json

from EntropyRadiomicsLib.core.arrays import Floats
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
    is_float = (frame.dtypes == np.float64).to_numpy()
    floats, others = frame.iloc[:, is_float].to_numpy(np.float64), frame.iloc[:, ~is_float]
    for start in range(0, len(frame), step):
        rows = slice(start, start + step)
        cells = np.empty((len(floats[rows]), len(is_float)), object)
        cells[:, is_float] = _spelled(floats[rows])
        cells[:, ~is_float] = [list(map(csv_field, row)) for row in others.iloc[rows].to_numpy(dtype=object).tolist()]
        yield from cells.tolist()


def _spelled(floats: Floats) -> NDArray[np.object_]:
    """Give each number's shortest exact digits. The JSON writer finds them eight times as fast as `repr`."""
    text = to_json(floats.ravel().tolist(), inf_nan_mode="constants").decode()[1:-1]
    cells = text.replace("NaN", "").replace("Infinity", "inf").split(",")
    return np.fromiter(cells, object, floats.size).reshape(floats.shape)


def csv_field(value: Any) -> str:
    if isinstance(value, float | np.floating):
        return "" if value != value else repr(float(value))
    text = escape(value if isinstance(value, str) else text_of(value))
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
