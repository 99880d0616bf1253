"""Rows that summarise the others, such as totals and means, and so are no patients."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from EntropyRadiomicsLib.io.tables.sheets import Sheet

_WORDS = (
    r"(sub-?)?totals?|sums?|means?|averages?|avg|medians?|overall|summary|minimum|maximum|variance|std?\.? ?dev"
    r"|standard deviation|gesamt|gesamtergebnis|summe|mittelwert|moyenne|somme|totale|totaal|promedio"
    r"|合计|总计|合計|平均"
)
_SUMMARY = re.compile(rf"[*( ]*(.+ )?({_WORDS})(\W*|[ :(/±].*)", re.IGNORECASE)
_NAME_OR_SUMMARY = re.compile(r"(sd|std|se|sem|min|max|n|count|all|range|iqr|\d\d%)[.:]?", re.IGNORECASE)
_NUMBERED = re.compile(r"[\w ]+ \d+")  # "Total 3" and "Sum 12" are IDs


def worded_summaries(sheet: Sheet, key: str | None) -> dict[int, str]:
    """The positions of the rows that call themselves a summary, each with its words.

    Words count in a column of IDs or row numbers, and in any column of a row with no ID: elsewhere, "total" may be
    a kind of resection. "SD" or "Max" may be a patient, and counts only next to another summary.
    """
    texts = {name: cells for name, cells in sheet.columns.items() if not isinstance(cells, np.ndarray)}
    first = next(iter(sheet.columns))
    naming = [texts[key]] if key else []
    if first != key and first in texts and (key is None or texts[first][0].isdigit()) and _is_varied(texts[first]):
        naming.append(texts[first])
    found = {at: cell for cells in naming for at, cell in enumerate(cells) if _is_summary(cell)}
    if len(found) > max(len(sheet.rows) / 2, 3):  # such names as "total hip A"
        return {}
    unnamed = [at for cells in naming[:1] for at, cell in enumerate(cells) if not cell]
    found |= {at: cells[at] for cells in texts.values() for at in unnamed if _is_summary(cells[at])}
    for cells in naming if found else ():
        for at in (*range(len(cells)), *reversed(range(len(cells)))):
            if (at - 1 in found or at + 1 in found) and _NAME_OR_SUMMARY.fullmatch(cells[at]):
                found[at] = cells[at]
    return dict(sorted(found.items()))


def without_summaries(sheet: Sheet, key: str, is_patient: Callable[[int], bool]) -> tuple[Sheet, list[str]]:
    """The sheet less its summary rows, and a warning for each. `is_patient` vouches for a row by its position."""
    found = {at: words for at, words in worded_summaries(sheet, key).items() if not is_patient(at)}
    kept = [at for at in range(len(sheet.rows)) if at not in found]
    columns = {name: [cells[at] for at in kept] for name, cells in sheet.columns.items()}
    warnings = [f"{summary_text(sheet, at, words)}, and is left out." for at, words in found.items()]
    return replace(sheet, columns=columns, rows=[sheet.rows[at] for at in kept]), warnings


def summary_text(sheet: Sheet, at: int, words: str) -> str:
    return f"Row {sheet.rows[at]} of {sheet.name} is a summary ('{words}'), not a patient"


def computed_summary(values: np.ndarray, unnamed: Sequence[int]) -> tuple[int, str] | None:
    """The position of a row whose numbers are the sum or the mean of the others, and which of the two.

    Args:
        values: Rows × columns.
        unnamed: The rows with no ID. For these two columns are proof; for the last two rows of the table, five.
    """
    last = range(max(len(values) - 2, 0), len(values))
    for at in dict.fromkeys([*unnamed[-10:], *last]):
        columns = np.flatnonzero(np.isfinite(values[at]))[:50]
        others = np.delete(values[:, columns], [*unnamed, *(last[last.index(at) :] if at in last else ())], axis=0)
        others = np.ma.masked_invalid(others)
        if len(others) < 4:
            continue
        with np.errstate(all="ignore"):
            slack = abs(others - others.mean(axis=0)).mean(axis=0) / 50  # for the rounding of a spreadsheet's display
            varied = np.ma.filled(others.max(axis=0) > others.min(axis=0), False)
            for word, summary in (("sum", others.sum(axis=0)), ("mean", others.mean(axis=0))):
                agree = np.ma.filled(abs(values[at, columns] - summary) <= slack, False)[varied]
                if agree.sum() >= max(2 if at in unnamed else 5, 0.8 * len(agree)):
                    return at, word
    return None


def _is_summary(cell: str) -> bool:
    return len(cell) < 60 and bool(_SUMMARY.fullmatch(cell)) and not _NUMBERED.fullmatch(cell)


def _is_varied(cells: Sequence[str]) -> bool:
    """Whether the column names rows and not categories, or else has a summary's word in its last row alone."""
    return 4 * len(set(cells)) > len(cells) or (sum(map(_is_summary, cells)) == 1 and _is_summary(cells[-1]))
