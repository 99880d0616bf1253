"""Which of a cohort table's columns name images and masks."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.typed import as_meant
from EntropyRadiomicsLib.core.wording import listing
from EntropyRadiomicsLib.io import formats
from EntropyRadiomicsLib.io.addresses import address
from EntropyRadiomicsLib.io.tables.columns import find_column, match_column
from EntropyRadiomicsLib.io.tables.sheets import Sheet, named_columns
from EntropyRadiomicsLib.io.tables.values import NO_NUMBER, SPREADSHEET_ERRORS

FILE_COLUMN = re.compile(r"(image|mask)(?:[_ ](.+))?", re.IGNORECASE)
SPACING_COLUMN = "picture_spacing"
CHOOSE = "CHOOSE:"
"""Starts a cell that lists several files, of which the user must leave one."""


@dataclass(frozen=True)
class Layout:
    """Which columns hold what. `images` and `masks` are by sequence."""

    patient: str
    segment: str | None
    images: dict[str, str]
    masks: dict[str, str]


def images_in_memory(frame: pd.DataFrame) -> dict[str, list[Any]]:
    """The columns that hold images themselves."""
    columns = named_columns(frame, "The cohort")
    return {name: list(cells) for name, cells in columns.items() if any(map(is_in_memory, cells))}


def is_in_memory(cell: Any) -> bool:
    return getattr(cell, "ndim", 0) > 1 or hasattr(cell, "GetSize") or hasattr(cell, "affine")


def holds_paths(cells: Sequence[str], base: Path | None) -> bool:
    """Whether any cell names an image file or, given the table's folder, anything that exists."""
    filled = [as_meant(cell) for cell in cells if cell]
    if any(formats.split_suffix(address(Path(cell)).path.name)[1] not in (None, "table") for cell in filled):
        return True
    if any(cell.startswith(CHOOSE) for cell in filled):
        return True
    return base is not None and any(formats.exists(resolved(cell, base)) for cell in filled)


def file_columns(sheet: Sheet, role: str, base: Path, objects: dict[str, list[Any]]) -> dict[str, str]:
    """The columns of images or of masks, by sequence. `image_quality` is not one, as it holds no paths."""
    found: dict[str, str] = {}
    for column, cells in sheet.columns.items():
        match = FILE_COLUMN.fullmatch(column)
        if not match or match[1].lower() != role:
            continue
        sequence = match[2] or ""
        if sequence.casefold() in map(str.casefold, found):
            raise InputError(f"{sheet.name} has two columns named '{column}', apart from letter case. Rename one.")
        if not sequence or column in objects or role == "mask" or holds_paths(cells, base):
            found[sequence] = column
    return found


def without_missing_paths(sheet: Sheet, base: Path) -> Sheet:
    """The sheet, with NA and the like emptied where a file or a segment is named, unless a file has that name.

    An empty mask or segment cell widens what is measured. So there a broken formula stays, and fails its case, as do
    the words of a cohort that has nothing else for masks.
    """

    def emptied(name: str, missing: frozenset[str]) -> list[str]:
        cells = sheet.columns[name]
        words = {cell for cell in cells if cell.casefold() in missing and not formats.exists(base / cell)}
        return ["" if cell in words else cell for cell in cells]

    images, masks = (file_columns(sheet, role, base, {}).values() for role in ("image", "mask"))
    columns = {name: emptied(name, NO_NUMBER - SPREADSHEET_ERRORS) for name in masks}
    if not any(map(any, columns.values())):
        columns = {}
    if segment := match_column(sheet.columns, "segment"):
        columns[segment] = emptied(segment, NO_NUMBER - SPREADSHEET_ERRORS)
    return replace(sheet, columns=sheet.columns | columns | {name: emptied(name, NO_NUMBER) for name in images})


def has_image(sheet: Sheet, layout: Layout, base: Path, objects: dict[str, list[Any]], at: int) -> bool:
    in_memory = any(is_in_memory(cells[at]) for cells in objects.values())
    return in_memory or holds_paths([sheet.columns[column][at] for column in layout.images.values()], base)


def layout_of(sheet: Sheet, patient: str, base: Path, objects: dict[str, list[Any]]) -> Layout:
    images = file_columns(sheet, "image", base, objects)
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
        for sequence, column in file_columns(sheet, "mask", base, objects).items()
        if sequence.casefold() in sequences and (column in objects or any(sheet.columns[column]))
    }
    return Layout(patient, match_column(sheet.columns, "segment"), images, masks)


def resolved(cell: str, base: Path) -> Path:
    cell = as_meant(cell)
    path = base / os.path.expanduser(cell)  # noqa: PTH111
    return base / cell.replace("\\", "/") if "\\" in cell and not formats.exists(path) else path
