"""Joining a second table, of labels, on the patients' IDs."""

from __future__ import annotations

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.wording import listing
from EntropyRadiomicsLib.io.tables.columns import find_column, match_column
from EntropyRadiomicsLib.io.tables.features import carried_columns
from EntropyRadiomicsLib.io.tables.sheets import UNNAMED, Sheet, TableSource, read_sheet, sheet_of
from EntropyRadiomicsLib.io.tables.totals import without_summaries
from EntropyRadiomicsLib.io.tables.values import as_category, refuse_flaws, text_of

_SEPARATORS = re.compile(r"[\s_./\-\u2010-\u2015]+")


def join_labels(
    frame: pd.DataFrame, labels: TableSource, *, patient: str = "patient", elsewhere: Collection[str] = ()
) -> tuple[pd.DataFrame, list[str]]:
    """The frame with a second table's columns, as text, joined on the ID; and warnings that list the unmatched.

    The second table's IDs are in the column `patient` names, or else in "patient", or else in its first column.
    It may also list the patients `elsewhere`, in a study's other cohort, without a warning.
    """
    sheet = (
        sheet_of(labels, "The label table") if isinstance(labels, pd.DataFrame) else read_sheet(labels, hint=patient)
    )
    sheet.require_rows()
    ids = [text_of(value) for value in frame[find_column(frame.columns, patient)]]
    named = match_column(sheet.columns, patient) or match_column(sheet.columns, "patient")
    key = named or next(iter(sheet.columns))
    if not named and _is_row_index(key, sheet.columns[key]):
        raise InputError(
            f"{sheet.name} has no column '{patient}', and its first seems to be a saved row index, not the IDs. "
            f"Name the column of IDs '{patient}'."
        )
    sheet, warnings = without_summaries(sheet, key, lambda at: sheet.columns[key][at] in filter(None, ids))
    columns, rows = carried_columns(sheet, [key]), _rows_by_id(sheet, key)
    if not named:
        warnings.append(f"{sheet.name} has no column '{patient}', so its first, '{key}', gives the IDs.")
    if respelt := _respelt(ids, rows):
        theirs, own = next(iter(respelt.items()))
        warnings.append(
            f"IDs in {sheet.name} that match a patient apart from separators and letter case ({len(respelt):,}), such "
            f"as {theirs} for {own}, are taken for that patient."
        )
        rows = {respelt.get(one, one): at for one, at in rows.items()}
    warnings += _unmatched(ids, rows, sheet.name, key, set(map(plain_id, elsewhere)))
    joined = frame.copy()
    for name, cells in columns.items():
        if name != key:
            values = [cells[rows[one]] if one in rows else "" for one in ids]
            twin = match_column(frame.columns, name)
            is_shared = twin and name not in sheet.twice
            joined[twin or name] = _combined(frame[twin], values, ids, sheet.name) if is_shared else values
    return joined, warnings


def _is_row_index(name: str, cells: Sequence[str]) -> bool:
    """Whether it is a column of numbers with no name of its own. R's read.csv calls such a column X."""
    return (name == "X" or bool(UNNAMED.fullmatch(name))) and all(map(str.isdecimal, cells))


def _combined(own: pd.Series, joined: list[str], ids: list[str], name: str) -> list[str]:
    """A column that both tables have: each fills what the other is missing, and they must not disagree."""
    cells = [*map(text_of, own), *joined]
    mine, theirs = as_category(pd.Series(cells, dtype=object)).to_numpy().reshape(2, -1)
    for at in np.flatnonzero((mine != theirs) & (mine != "") & (theirs != "")):
        raise InputError(
            f"Patient {ids[at]} has '{mine[at]}' as {own.name}, but '{theirs[at]}' in {name}. "
            "Correct one, or keep that column in one table only."
        )
    return [cells[at] if mine[at] else joined[at] or cells[at] for at in range(len(joined))]


def _rows_by_id(sheet: Sheet, key: str) -> dict[str, int]:
    refuse_flaws(sheet.columns[key])
    rows: dict[str, int] = {}
    for at, one in enumerate(sheet.columns[key]):
        if not one:
            raise InputError(
                f"Row {sheet.rows[at]} of {sheet.name} has no ID in '{key}'. Fill it in or remove the row."
            )
        first = rows.setdefault(one, at)
        if first != at and any(cells[first] != cells[at] for cells in sheet.columns.values()):
            raise InputError(
                f"Rows {sheet.rows[first]} and {sheet.rows[at]} of {sheet.name} are duplicates of patient {one} "
                "that disagree. Keep one row for each patient."
            )
    return rows


def _respelt(ids: list[str], rows: Collection[str]) -> dict[str, str]:
    """The patient that each ID of the labels stands for, where they differ and neither side has another like it."""
    spellings: dict[str, tuple[set[str], set[str]]] = defaultdict(lambda: (set(), set()))
    for side, names in enumerate((rows, ids)):
        for name in names:
            spellings[plain_id(name)][side].add(name)
    pairs = (pair for plain, pair in spellings.items() if plain and len(pair[0]) == len(pair[1]) == 1)
    return {theirs: own for (theirs,), (own,) in pairs if theirs != own}


def plain_id(name: str) -> str:
    """An ID without letter case or separators. One between digits counts, as P1_1 is not P11."""
    marked = _SEPARATORS.sub("_", unicodedata.normalize("NFC", name).casefold())
    return re.sub(r"(?<!\d)_|_(?!\d)", "", marked)


def _unmatched(ids: list[str], rows: dict[str, int], name: str, key: str, elsewhere: set[str]) -> list[str]:
    patients = dict.fromkeys(ids)
    unlabelled = [one for one in patients if one not in rows]
    unused = [one for one in rows if one not in patients and plain_id(one) not in elsewhere]
    if len(unlabelled) == len(patients):
        is_start = any(one.startswith(label) for one in ids[:20] for label in rows if len(label) > 2)
        hint = " To leave the end of a folder's name out of the ID, use `cohort` with a pattern such as {patient}_*."
        raise InputError(
            f"No ID in column '{key}' of {name} ({listing(rows, 3)}) is one of the patients ({listing(patients, 3)}). "
            f"Apart from separators and letter case, IDs must match exactly, in leading zeros too.{hint * is_start}"
        )
    found = (("Patients with no row in", unlabelled, 200), ("IDs that match no patient in", unused, 12))
    return [f"{what} {name} ({len(which):,}): {listing(which, most)}." for what, which, most in found if which]
