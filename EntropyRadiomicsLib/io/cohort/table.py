"""A cohort's cases, from a table or a folder."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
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
from EntropyRadiomicsLib.io.formats import Absent
from EntropyRadiomicsLib.io.tables.columns import find_column, match_column
from EntropyRadiomicsLib.io.tables.features import carried_columns
from EntropyRadiomicsLib.io.tables.join import join_labels
from EntropyRadiomicsLib.io.tables.sheets import Sheet, TableSource, named_columns, read_sheet, sheet_of
from EntropyRadiomicsLib.io.tables.totals import without_summaries
from EntropyRadiomicsLib.io.tables.values import NO_NUMBER, SPREADSHEET_ERRORS, refuse_flaws
from EntropyRadiomicsLib.protocol import names

FILE_COLUMN = re.compile(r"(image|mask)(?:[_ ](.+))?", re.IGNORECASE)
SPACING_COLUMN = "picture_spacing"
CHOOSE = "CHOOSE:"
"""Starts a cell that lists several files, of which the user must leave one."""
_ROWS_TO_TELL = 30
_MOST_COHORT_COLUMNS = 12


@dataclass(frozen=True)
class Cohort:
    """The cases, in the order given, and what a user should know about how they were read."""

    cases: list[Case]
    warnings: list[str]


@dataclass(frozen=True)
class _Layout:
    """Which columns hold what. `images` and `masks` are by sequence."""

    patient: str
    segment: str | None
    images: dict[str, str]
    masks: dict[str, str]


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
        sheet, base, objects = sheet_of(first), Path.cwd(), _objects(first)
    if any(map(names.parse, sheet.columns)):
        return "features"
    if _file_columns(sheet, "image", base, objects):
        return "cohort"
    # With paths under another heading, it is a cohort whose refusal will say how to name them.
    is_narrow = len(sheet.columns) <= _MOST_COHORT_COLUMNS
    return "cohort" if is_narrow and any(_holds_paths(cells, None) for cells in sheet.columns.values()) else "features"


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
        objects = _objects(source)
    elif formats.existing(source).is_dir():
        (sheet, warnings), base = read_folder(Path(source), patient), Path(source).absolute()
        patient = "patient"
    else:
        sheet, base = read_sheet(source, hint=patient), Path(source).absolute().parent
    sheet.require_rows()
    sheet = _without_missing_paths(sheet, base)
    layout = _layout(sheet, patient, base, objects)
    patients, summaries = without_summaries(sheet, layout.patient, partial(_has_image, sheet, layout, base, objects))
    if objects:  # of a DataFrame, whose rows count from 1
        objects = {name: [cells[row - 1] for row in patients.rows] for name, cells in objects.items()}
    sheet = patients
    sheet.require_rows()
    cases = _cases(sheet, layout, base, objects)
    cases, repeats = _without_duplicates(cases, sheet)
    warnings += [*summaries, *repeats, *_doubts(sheet, layout)]
    if labels is not None:
        cases, unmatched = _labelled(cases, labels, layout.patient)
        warnings += unmatched
    return Cohort(cases, warnings)


def _objects(frame: pd.DataFrame) -> dict[str, list[Any]]:
    """The columns that hold images themselves."""
    columns = named_columns(frame, "The cohort")
    return {name: list(cells) for name, cells in columns.items() if any(map(_is_in_memory, cells))}


def _is_in_memory(cell: Any) -> bool:
    return getattr(cell, "ndim", 0) > 1 or hasattr(cell, "GetSize") or hasattr(cell, "affine")


def _holds_paths(cells: Sequence[str], base: Path | None) -> bool:
    """Whether any cell names an image file or, given the table's folder, anything that exists."""
    filled = list(filter(None, cells))
    if any(formats.split_suffix(address(Path(cell)).path.name)[1] not in (None, "table") for cell in filled):
        return True
    if any(cell.startswith(CHOOSE) for cell in filled):
        return True
    return base is not None and any(formats.exists(_resolve(cell, base)) for cell in filled)


def _file_columns(sheet: Sheet, role: str, base: Path, objects: dict[str, list[Any]]) -> dict[str, str]:
    """The columns of images or of masks, by sequence. `image_quality` is not one, as it holds no paths."""
    found: dict[str, str] = {}
    for column, cells in sheet.columns.items():
        match = FILE_COLUMN.fullmatch(column)
        if not match or match[1].lower() != role:
            continue
        sequence = match[2] or ""
        if sequence.casefold() in map(str.casefold, found):
            raise InputError(f"{sheet.name} has two columns named '{column}', apart from letter case. Rename one.")
        if not sequence or column in objects or role == "mask" or _holds_paths(cells, base):
            found[sequence] = column
    return found


def _without_missing_paths(sheet: Sheet, base: Path) -> Sheet:
    """The sheet, with NA and the like emptied where a file or a segment is named, unless a file has that name.

    An empty mask or segment cell widens what is measured. So there a broken formula stays, and fails its case, as do
    the words of a cohort that has nothing else for masks.
    """

    def emptied(name: str, missing: frozenset[str]) -> list[str]:
        cells = sheet.columns[name]
        words = {cell for cell in cells if cell.casefold() in missing and not formats.exists(base / cell)}
        return ["" if cell in words else cell for cell in cells]

    images, masks = (_file_columns(sheet, role, base, {}).values() for role in ("image", "mask"))
    columns = {name: emptied(name, NO_NUMBER - SPREADSHEET_ERRORS) for name in masks}
    if not any(map(any, columns.values())):
        columns = {}
    if segment := match_column(sheet.columns, "segment"):
        columns[segment] = emptied(segment, NO_NUMBER - SPREADSHEET_ERRORS)
    return replace(sheet, columns=sheet.columns | columns | {name: emptied(name, NO_NUMBER) for name in images})


def _has_image(sheet: Sheet, layout: _Layout, base: Path, objects: dict[str, list[Any]], at: int) -> bool:
    in_memory = any(_is_in_memory(cells[at]) for cells in objects.values())
    return in_memory or _holds_paths([sheet.columns[column][at] for column in layout.images.values()], base)


def _layout(sheet: Sheet, patient: str, base: Path, objects: dict[str, list[Any]]) -> _Layout:
    images = _file_columns(sheet, "image", base, objects)
    if not images:
        raise InputError(
            f"{sheet.name} has no column 'image' with paths; its columns are {listing(sheet.columns)}. Name the "
            "columns 'image' and 'mask' or, for several sequences, 'image_<name>' and 'mask_<name>'."
        )
    try:
        patient = find_column(sheet.columns, patient)
    except InputError as error:
        raise InputError(f"{sheet.name}: {error} Name the IDs' column 'patient', or give it with --patient.") from None
    sequences = {"": ""} | {sequence.casefold(): sequence for sequence in images}
    masks = {
        sequences[sequence.casefold()]: column
        for sequence, column in _file_columns(sheet, "mask", base, objects).items()
        if sequence.casefold() in sequences and (column in objects or any(sheet.columns[column]))
    }
    return _Layout(patient, match_column(sheet.columns, "segment"), images, masks)


def _resolve(cell: str, base: Path) -> Path:
    path = base / os.path.expanduser(cell)  # noqa: PTH111
    return base / cell.replace("\\", "/") if "\\" in cell and not formats.exists(path) else path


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


def _cases(sheet: Sheet, layout: _Layout, base: Path, objects: dict[str, list[Any]]) -> list[Case]:
    def source(column: str, at: int) -> Source | None:
        if column in objects and _is_in_memory(objects[column][at]):
            return objects[column][at]
        cell = sheet.columns[column][at]
        if cell.startswith(CHOOSE):
            choices = cell.removeprefix(CHOOSE).strip()
            return Absent(f"Several files fit {column}: {choices}. In the table, leave one of them in that cell.")
        if isinstance(cell, Absent) or not cell:
            return cell or None
        return _with_spacing(_resolve(cell, base), spacings[at] if column in layout.images.values() else "")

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


def _doubts(sheet: Sheet, layout: _Layout) -> list[str]:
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
            if _holds_paths(sheet.columns[name], None)
        ]
    return doubts


def _labelled(cases: list[Case], labels: TableSource, patient: str) -> tuple[list[Case], list[str]]:
    frame = pd.DataFrame([{patient: case.patient, **case.cells} for case in cases], dtype=object)
    joined, warnings = join_labels(frame, labels, patient=patient)
    rows = joined.drop(columns=patient).to_dict("records")
    return [replace(case, cells=cells) for case, cells in zip(cases, rows, strict=True)], warnings
