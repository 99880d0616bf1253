"""Numbers as people type them. Each is parsed exactly, and one that could mean two things is not guessed."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from EntropyRadiomicsLib.io.tables.values import NO_NUMBER, is_flaw

EITHER = ".,"
"""Stands for the decimal mark of a table that uses both."""
_OTHER = {".": ",", ",": "."}
_SPELLINGS = {
    mark: re.compile(
        rf"[+-]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[{other} ']\d{{3}})+)(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][+-]?\d+)?",
        re.ASCII,
    )
    for mark, other in _OTHER.items()
}
_TYPOGRAPHY = str.maketrans("−\u00a0\u202f\u2009’", "-   '")


class NotANumber(ValueError):
    """The cell at this position of a column is no number, or could be two."""

    def __init__(self, position: int, problem: str) -> None:
        super().__init__(problem)
        self.position = position


def plain_numbers(cells: Sequence[str]) -> NDArray[np.float64] | None:
    """The column, if it is spelled as programs write numbers, with empty cells for missing ones."""
    if "_" in "".join(cells):  # Python would read 1_0 as 10
        return None
    try:
        return np.array([cell or "nan" for cell in cells] if "" in cells else cells, dtype=np.float64)
    except ValueError:
        return None


def readings(cell: str) -> dict[str, str]:
    """For each decimal mark under which the cell is a number, that number in plain spelling."""
    text = cell.translate(_TYPOGRAPHY)
    if text.lower().lstrip("+-") in ("inf", "infinity"):
        return dict.fromkeys(_OTHER, text)
    return {
        mark: re.sub(f"[{other} ']", "", text).replace(mark, ".")
        for mark, other in _OTHER.items()
        if _SPELLINGS[mark].fullmatch(text)
    }


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The mark of the first cell that can be read in only one way."""
    return next((next(iter(found)) for cell in cells if len(found := readings(cell)) == 1), None)


def respelled(cells: Sequence[str], table_mark: str | None) -> list[str]:
    """The column in plain spelling, with missing cells empty. Its own cells decide its mark, or else the table's."""
    mark = decimal_mark(cells) or table_mark
    chosen, plain = "," if mark == "," else ".", []
    for position, cell in enumerate(cells):
        found = readings(cell)
        if not found and cell.lower() not in NO_NUMBER:
            raise NotANumber(position, "is not a number. Correct it, or leave the cell empty if the value is unknown")
        if len(set(found.values())) > 1 and (mark == EITHER or (mark is None and "," in cell)):
            raise NotANumber(
                position, f"could be {found[',']} or {found['.']}. Use one decimal mark, and no thousands marks"
            )
        if found and chosen not in found:
            raise NotANumber(position, f"does not use '{mark}' as its decimal mark, as other cells do. Use one mark")
        plain.append(found[chosen] if found else "")
    return plain


def is_mostly_numbers(cells: Sequence[str]) -> bool:
    filled = [cell for cell in cells if cell.lower() not in NO_NUMBER and not is_flaw(cell)]
    return 2 * sum(bool(readings(cell)) for cell in filled) >= len(filled)
