"""A cohort's cases, from a table or a folder."""

from __future__ import annotations

import os
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from EntropyRadiomicsLib.core.case import Case, Source
from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.wording import listing
from EntropyRadiomicsLib.io import formats
from EntropyRadiomicsLib.io.addresses import address, spacing_text
from EntropyRadiomicsLib.io.cohort.folders import is_series_folder, read_folder
from EntropyRadiomicsLib.io.cohort.layout import (
    CHOOSE,
    FILE_COLUMN,
    SPACING_COLUMN,
    Layout,
    file_columns,
    has_image,
    holds_paths,
    images_in_memory,
    is_in_memory,
    layout_of,
    resolved,
    without_missing_paths,
)
from EntropyRadiomicsLib.io.formats import Absent
from EntropyRadiomicsLib.io.tables.columns import match_column
from EntropyRadiomicsLib.io.tables.features import carried_columns
from EntropyRadiomicsLib.io.tables.join import join_labels
from EntropyRadiomicsLib.io.tables.sheets import Sheet, TableSource, read_sheet, sheet_of
from EntropyRadiomicsLib.io.tables.totals import without_summaries
from EntropyRadiomicsLib.io.tables.values import NO_NUMBER, refuse_flaws
from EntropyRadiomicsLib.protocol import names

_ROWS_TO_TELL = 30
_MOST_COHORT_COLUMNS = 12


@dataclass(frozen=True)
class Cohort:
    """The cases, in the order given, and what a user should know about how they were read.

    Attributes:
        id_column: The column that held the IDs, which is also looked for in a table of labels.
    """

    cases: list[Case]
    warnings: list[str]
    id_column: str = "patient"


def source_kind(source: TableSource) -> Literal["image", "cohort", "features"]:
    """What a path or a DataFrame holds, from its name and, for a table, its first rows."""
    if isinstance(source, str | os.PathLike):
        path = formats.existing(source)
        if path.is_dir():
            return "image" if is_series_folder(path) else "cohort"
        if formats.file_format(path) != "table":
            return "image"
        sheet, base, objects = read_sheet(path, most_rows=_ROWS_TO_TELL), path.parent, {}
    else:
        first = source.iloc[:_ROWS_TO_TELL]
        sheet, base, objects = sheet_of(first), Path.cwd(), images_in_memory(first)
    if any(map(names.parse, sheet.columns)):
        return "features"
    if file_columns(sheet, "image", base, objects):
        return "cohort"
    # With paths under another heading, it is a cohort whose refusal will say how to name them.
    is_narrow = len(sheet.columns) <= _MOST_COHORT_COLUMNS
    return "cohort" if is_narrow and any(holds_paths(cells, None) for cells in sheet.columns.values()) else "features"


def read_cohort(source: TableSource, *, patient: str = "patient", labels: TableSource | None = None) -> Cohort:
    """The cases of a table or a folder. No image is opened, so a bad file fails later, and only its own case.

    Args:
        source: In a DataFrame, paths are relative to the working directory, and a cell may hold the image itself.
        patient: The column of IDs. For a folder: "folder", "subfolder", "prefix", "numbered" or "file".
        labels: A second table, whose columns are joined on the ID.
    """
    objects: dict[str, list[Any]] = {}
    warnings: list[str] = []
    if not isinstance(source, str | os.PathLike):
        sheet, base = sheet_of(source, "The cohort"), Path.cwd()
        objects = images_in_memory(source)
    elif formats.existing(source).is_dir():
        (sheet, warnings), base = read_folder(Path(source), patient), Path(source).absolute()
        patient = "patient"
    else:
        sheet, base = read_sheet(source, hint=patient), Path(source).absolute().parent
    sheet.require_rows()
    sheet = without_missing_paths(sheet, base)
    layout = layout_of(sheet, patient, base, objects)
    patients, summaries = without_summaries(sheet, layout.patient, partial(has_image, sheet, layout, base, objects))
    if objects:  # of a DataFrame, whose rows count from 1
        objects = {name: [cells[row - 1] for row in patients.rows] for name, cells in objects.items()}
    sheet = patients
    sheet.require_rows()
    cases = _cases(sheet, layout, base, objects)
    cases, repeats = _without_duplicates(cases, sheet)
    warnings += [*summaries, *repeats, *_doubts(sheet, layout)]
    return labelled(Cohort(cases, warnings, layout.patient), labels)


def labelled(cohort: Cohort, labels: TableSource | None, elsewhere: Collection[str] = ()) -> Cohort:
    """The cohort with a second table's columns, if there is one, joined on the ID."""
    if labels is None:
        return cohort
    frame = pd.DataFrame([{cohort.id_column: case.patient, **case.cells} for case in cohort.cases], dtype=object)
    joined, warnings = join_labels(frame, labels, patient=cohort.id_column, elsewhere=elsewhere)
    if ignored := [name for name in ("segment", SPACING_COLUMN) if match_column(joined.columns, name)]:
        warnings.append(
            f"In the table of labels, {listing(ignored)} changes no measurement. Put it in the cohort for that."
        )
    rows = joined.drop(columns=cohort.id_column).to_dict("records")
    cases = [replace(case, cells=cells) for case, cells in zip(cohort.cases, rows, strict=True)]
    return replace(cohort, cases=cases, warnings=[*cohort.warnings, *warnings])


def _spacings(sheet: Sheet) -> list[str]:
    """Each row's voxel size for pictures, as it is written in a path."""
    column = match_column(sheet.columns, SPACING_COLUMN)
    cells = sheet.columns[column] if column else [""] * len(sheet.rows)
    refuse_flaws(cells)
    spacings = []
    for row, cell in zip(sheet.rows, cells, strict=True):
        try:
            spacings.append("" if cell.casefold() in NO_NUMBER else spacing_text(cell))
        except InputError as error:
            raise InputError(f"Row {row}, column '{column}' of {sheet.name}: {error}") from None
    return spacings


def _with_spacing(path: Path, spacing: str) -> Path:
    if not spacing or (found := address(path)).spacing or formats.split_suffix(found.path.name)[1] != "picture":
        return path
    return Path(f"{path}@{spacing}")


def _cases(sheet: Sheet, layout: Layout, base: Path, objects: dict[str, list[Any]]) -> list[Case]:
    def source(column: str, at: int) -> Source | None:
        if column in objects and is_in_memory(objects[column][at]):
            return objects[column][at]
        cell = sheet.columns[column][at]
        if cell.startswith(CHOOSE):
            choices = cell.removeprefix(CHOOSE).strip()
            return Absent(f"Several files fit {column}: {choices}. In the table, leave one of them in that cell.")
        if isinstance(cell, Absent) or not cell:
            return cell or None
        return _with_spacing(resolved(cell, base), spacings[at] if column in layout.images.values() else "")

    spacings = _spacings(sheet)
    renamed = {column: f"image_{sequence}".rstrip("_") for sequence, column in layout.images.items()}
    renamed |= {column: f"mask_{sequence}".rstrip("_") for sequence, column in layout.masks.items()}
    used = [name for name in (layout.patient, layout.segment, *renamed) if name]
    refuse_flaws(cell for name in used for cell in sheet.columns[name])
    carried = carried_columns(sheet, used)
    read = (layout.patient, layout.segment, match_column(sheet.columns, SPACING_COLUMN))
    carried = {name: cells for name, cells in carried.items() if name not in read}
    renamed |= {name: f"cohort_{name}" for name in carried if name.casefold() == "patient"}
    cases = []
    for at, (row, patient) in enumerate(zip(sheet.rows, sheet.columns[layout.patient], strict=True)):
        if not patient:
            raise InputError(
                f"Row {row} of {sheet.name} has no ID in '{layout.patient}'. Fill it in or remove the row."
            )
        images = {sequence: source(column, at) for sequence, column in layout.images.items()}
        masks = {name: mask for name, column in layout.masks.items() if (mask := source(column, at)) is not None}
        for sequence, image in images.items():
            if image is not None and layout.masks and not masks.keys() & {sequence, ""}:
                masks[sequence] = Absent("This case has no mask, though others have one. Give it one, or remove it.")
        segment = sheet.columns[layout.segment][at] if layout.segment else ""
        cells = {renamed.get(name, name): column[at] for name, column in carried.items()}
        cases.append(Case(patient, images, masks, (segment,) if segment else (), cells))
    return cases


def _without_duplicates(cases: list[Case], sheet: Sheet) -> tuple[list[Case], list[str]]:
    """A repeated row counts once. The same files under another patient or label would leak between folds."""
    first: dict[object, tuple[int, Case]] = {}
    kept, warnings = [], []
    for row, case in zip(sheet.rows, cases, strict=True):
        files = [*case.images.values(), *case.masks.values()]
        if all(image is None for image in case.images.values()):
            kept.append(case)
            continue
        # Paths, unlike their text, are equal in any letter case on Windows.
        key = (*(Path(os.path.normpath(file)) if isinstance(file, Path) else id(file) for file in files), case.segments)
        earlier_row, earlier = first.setdefault(key, (row, case))
        differing = [n for n, cell in case.cells.items() if cell != earlier.cells[n] and not FILE_COLUMN.fullmatch(n)]
        if earlier is case:
            kept.append(case)
        elif earlier.patient == case.patient and not differing:
            warnings.append(
                f"Row {row} (patient {case.patient}) is a duplicate of row {earlier_row}, and counts once. Remove it."
            )
        else:
            raise InputError(
                f"Row {row} (patient {case.patient}) of {sheet.name} is a duplicate of row {earlier_row} (patient "
                f"{earlier.patient}): the same files, with another {listing(differing) or 'patient'}. Correct or "
                "remove one."
            )
    return kept, warnings


def _doubts(sheet: Sheet, layout: Layout) -> list[str]:
    doubts = []
    spellings: dict[str, list[str]] = {}
    for patient in dict.fromkeys(sheet.columns[layout.patient]):
        spellings.setdefault(patient.casefold(), []).append(patient)
    if alike := [" and ".join(group) for group in spellings.values() if len(group) > 1]:
        doubts.append(f"These IDs differ only in letter case, and count as different patients: {listing(alike)}.")
    if not layout.masks:
        unused = [name for name in sheet.columns if name not in (layout.patient, *layout.images.values())]
        doubts += [
            f"The column '{name}' holds file names, but no mask is used: each image is measured whole. "
            "If these are the masks, name the column 'mask'."
            for name in unused
            if holds_paths(sheet.columns[name], None)
        ]
    return doubts
