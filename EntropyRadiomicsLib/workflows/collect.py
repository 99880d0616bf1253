"""Working on a cohort by hand: see what it holds, open one case, add one case."""

from __future__ import annotations

import re
import shutil
from collections.abc import Mapping, Sequence
from itertools import count
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from EntropyRadiomicsLib.core.case import Case
from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.volume import Region, Volume
from EntropyRadiomicsLib.io.cohort.layout import FILE_COLUMN
from EntropyRadiomicsLib.io.cohort.table import read_cohort, source_kind
from EntropyRadiomicsLib.io.load_image import read_image
from EntropyRadiomicsLib.io.segmented import read_segmented
from EntropyRadiomicsLib.io.tables.appending import append_rows
from EntropyRadiomicsLib.io.tables.columns import find_column, match_column
from EntropyRadiomicsLib.io.tables.features import read_table
from EntropyRadiomicsLib.io.tables.join import join_labels
from EntropyRadiomicsLib.io.tables.sheets import Sheet, read_sheet
from EntropyRadiomicsLib.io.tables.write import write_table
from EntropyRadiomicsLib.protocol import names

_MOST_CLASSES = 5


class Outline(NamedTuple):
    """The columns that could be a label or a covariate, and a title for each case that has images."""

    columns: list[str]
    cases: list[str]
    warnings: list[str]


class OpenCase(NamedTuple):
    """A case's images and regions by sequence name."""

    patient: str
    images: dict[str, Volume]
    regions: dict[str, list[Region]]
    warnings: list[str]


def outline(source: str | Path, *, patient: str = "patient", labels: str | Path | None = None) -> Outline:
    """What a cohort or a feature table holds. No image is opened."""
    kind = source_kind(source)
    if kind == "image":
        raise InputError(f"{source} is one image. Choose a cohort table, a folder of patients or a feature table.")
    if kind == "features":
        frame, warnings = read_table(source), list[str]()
        if labels is not None:
            frame, warnings = join_labels(frame, labels, patient=patient)
        unusable = (match_column(frame.columns, patient), "slice")
        columns = [name for name in frame.columns if name not in unusable and not names.parse(name)]
        likeliest_first = sorted(_describing(columns), key=lambda name: frame[name].nunique() > _MOST_CLASSES)
        return Outline(likeliest_first, [], warnings)
    cohort = read_cohort(source, patient=patient, labels=labels)
    columns = list(dict.fromkeys(name for case in cohort.cases for name in case.cells))
    return Outline([*_describing(columns), "segment"], [_title(case) for case in cohort.cases], cohort.warnings)


def open_case(cohort: str | Path, which: int | str, *, patient: str = "patient") -> OpenCase:
    """The case at that position, counted from 0, or a patient's first case."""
    cases = read_cohort(cohort, patient=patient).cases
    case = next((case for number, case in enumerate(cases) if which in (number, case.patient)), None)
    if case is None:
        raise InputError(f"{cohort} has no case {which!r}. Give a patient's ID, or a number below {len(cases)}.")
    sources = {name: source for name, source in case.images.items() if source is not None}
    if not sources:
        raise InputError(f"Patient {case.patient} has no image in {cohort}.")
    opened = OpenCase(case.patient, {}, {}, [])
    for name, source in sources.items():
        if (mask := case.masks.get(name, case.masks.get(""))) is not None:
            try:
                found = read_segmented(source, mask, case.segments, align=True)
                opened.images[name], opened.regions[name] = found.together()
                opened.warnings.extend([*found.problems, *found.warnings])
            except InputError as error:  # the image is still worth seeing, to draw the mask again
                opened.warnings.append(str(error))
        if name not in opened.images:
            opened.images[name] = read_image(source)
    return opened


def add_case(
    table: Path,
    case: Case,
    segments: Sequence[str],
    cells: Mapping[str, str],
    *,
    replace: bool,
    patient_column: str = "patient",
) -> int:
    """Copy a case's files beside a cohort table, add a row for each segment, and return the number of patients.

    The table is made if it is not there, and otherwise keeps its separator, its columns and the text of its other rows.
    With `replace`, the rows take the place of the patient's rows of the same segments; no file is ever overwritten or
    removed.
    """
    patient = case.patient.strip()
    if not patient:
        raise InputError("The patient's ID is empty. Give the same ID to all of a patient's lesions.")
    if table.suffix.lower() not in (".csv", ".tsv"):
        raise InputError(f"Cases can be added only to a .csv or .tsv table, and {table} is not one. Save it as CSV.")
    sheet = read_sheet(table, hint=patient_column) if table.exists() else None
    if sheet and any(map(names.parse, sheet.columns)):
        raise InputError(f"{table} is a feature table. Cases can be added only to a cohort table.")
    reserved = [patient_column, "segment"]
    if taken := [name for name in cells if not _describing([name]) or match_column(reserved, name)]:
        raise InputError(f"'{taken[0]}' cannot name a label's column. Use a name such as 'diagnosis'.")
    folder = _new_folder(table.parent / "cases", patient)
    copies = _copies(case, folder)
    row = {patient_column: patient} | {
        name: to.relative_to(table.parent).as_posix() for name, (_, to) in copies.items()
    }
    added = [{**row, "segment": segment, **cells} for segment in segments]
    added, dropped = _fitted(sheet, added, patient_column, replace=replace) if sheet else (added, [])
    folder.mkdir(parents=True)
    try:
        for source, copy in copies.values():
            shutil.copyfile(source, copy)
        if sheet:
            append_rows(table, sheet, added, dropped)
        else:
            write_table(pd.DataFrame(added), table)
    except OSError:
        shutil.rmtree(folder)
        raise
    return len({patient, *(sheet.columns[find_column(sheet.columns, patient_column)] if sheet else ())})


def _describing(columns: Sequence[str]) -> list[str]:
    return [
        name for name in columns if name and not name.startswith(names.DIAGNOSTICS) and not FILE_COLUMN.fullmatch(name)
    ]


def _title(case: Case) -> str:
    image = next((Path(source).name for source in case.images.values() if isinstance(source, Path)), "")
    return " · ".join(filter(None, [case.patient, *case.segments, image]))


def _new_folder(parent: Path, patient: str) -> Path:
    name = re.sub(r"[^\w-]+", "_", patient)[:40]
    return next(folder for number in count(1) if not (folder := parent / f"{name}-{number}").exists())


def _copies(case: Case, folder: Path) -> dict[str, tuple[Path, Path]]:
    """Each file and its copy, by the cohort's column."""
    files = {f"image_{name}".rstrip("_"): Path(str(source)) for name, source in case.images.items()}
    files |= {f"mask_{name}".rstrip("_"): Path(str(source)) for name, source in case.masks.items()}
    return {column: (source, folder / source.name) for column, source in files.items()}


def _fitted(
    sheet: Sheet, added: list[dict[str, str]], patient: str, *, replace: bool
) -> tuple[list[dict[str, str]], list[int]]:
    """The rows in the table's own columns, and the numbers of those that they replace."""
    columns = list(sheet.columns)
    wanted = [patient, *(name for name in added[0] if name.startswith("image"))]
    if not all(match_column(columns, name) for name in wanted):
        raise InputError(
            f"This case needs the columns {', '.join(wanted)}, and the table has {', '.join(columns)}. "
            "Name the volumes as the cohort's sequences are named, or start another cohort."
        )
    own_masks = [match_column(columns, name.replace("image", "mask", 1)) for name in wanted[1:]]
    if "mask" in added[0] and not match_column(columns, "mask") and all(own_masks):
        added = [_without(row, "mask") | dict.fromkeys(filter(None, own_masks), row["mask"]) for row in added]
    segment, drawn = match_column(columns, "segment"), [row["segment"] for row in added]
    if segment is None:  # the saved mask holds just these segments, and a row that names none measures all
        added = [_without(added[0], "segment")]
    rows = zip(sheet.rows, sheet.columns[find_column(columns, patient)], strict=True)
    same = [
        number
        for at, (number, one) in enumerate(rows)
        if one == added[0][patient] and (segment is None or sheet.columns[segment][at] in (*drawn, ""))
    ]
    if same and not replace:
        way = "give the segment another name" if segment else "add a column 'segment' that names the first one's"
        raise InputError(
            f"Patient {added[0][patient]} is already in the cohort with this segment. Choose to replace it or, for "
            f"another lesion, {way}."
        )
    return [{match_column(columns, name) or name: cell for name, cell in row.items()} for row in added], same


def _without(row: dict[str, str], column: str) -> dict[str, str]:
    return {name: cell for name, cell in row.items() if name != column}
