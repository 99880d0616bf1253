"""Writing the cohort table that a folder amounts to."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.files import file_digest, same_file, write_whole
from EntropyRadiomicsLib.core.typed import as_meant
from EntropyRadiomicsLib.core.wording import counted, listing
from EntropyRadiomicsLib.core.workers import Progress, Workers
from EntropyRadiomicsLib.io.addresses import spacing_text
from EntropyRadiomicsLib.io.cohort import exports, review
from EntropyRadiomicsLib.io.cohort.building import Layout, by_patterns, by_rules
from EntropyRadiomicsLib.io.cohort.layout import CHOOSE, SPACING_COLUMN
from EntropyRadiomicsLib.io.cohort.matches import Match
from EntropyRadiomicsLib.io.cohort.pairing import Draft
from EntropyRadiomicsLib.io.cohort.patterns import Patterns, named_patterns
from EntropyRadiomicsLib.io.cohort.tree import Tree, absolute
from EntropyRadiomicsLib.io.formats import split_suffix
from EntropyRadiomicsLib.io.limits import check_table
from EntropyRadiomicsLib.io.outputs import Output, guard_outputs
from EntropyRadiomicsLib.io.tables.write import check_table_path, write_table
from EntropyRadiomicsLib.workflows.progress import shown

_CHANGED_BY_SPREADSHEETS = re.compile(r"0\d+|\d{12,}|\d+[eE]\d+|\d{1,4}[-/.]\d{1,4}([-/.]\d{1,4})?")


def cohort(
    folder: str | Path | Mapping[str, Sequence[str | Path]],
    output: str | Path | None = None,
    *,
    image: Patterns = None,
    mask: Patterns = None,
    spacing: str | Sequence[float] | None = None,
    patient: str = "patient",
    overwrite: bool = False,
    jobs: int | None = None,
    progress: Progress | bool | None = True,
) -> pd.DataFrame:
    """Build the cohort table of a folder. Only names and DICOM headers are read.

    Args:
        folder: Or each patient's DICOM files, by ID.
        output: The table to write. Its paths are relative to it.
        image, mask: A pattern, a list of `NAME=PATTERN`, or patterns by sequence name. A pattern is a path under the
            folder, with `*`, `{patient}`, `{slice}` and any `{column}`. After `#` comes the number of a series, a
            channel or a volume, or a series' description. With none, the folder is read by the usual rules.
        spacing: The size of the pictures' voxels along x, y and z, in mm.
        patient: Without patterns, how files are grouped: "folder", "subfolder", "prefix", "numbered" or "file".
            "header" takes the IDs in the DICOM headers, also with patterns such as `{patient}#T1*`.
        overwrite: Also replace a file that this function did not write, or that was edited since.
        jobs: The cores that read the headers of a large export; all by default.

    Returns:
        A row for each case, with absolute paths, which `extract` and `run_study` take as it is.
        Its `attrs` has `notes`; `problems`, the cases that fail as they stand; `unmatched`, the
        files that are in no row or listed series; and for DICOM `series`, a dict for each, and `offers`, a pattern for
        each description.

    Example:
        >>> cohort("download", "cohort.csv", image="{patient}/*_{slice}.tif#2", mask="{patient}/*_{slice}_mask.tif")
    """
    folder, output = as_meant(folder), as_meant(output)
    size = spacing_text(spacing, " x ") if spacing is not None and len(spacing) else ""
    if output is not None:
        check_table_path(output)
        guard_outputs([Output(Path(output), "a cohort table", _is_unedited)], overwrite=overwrite)
    with shown(progress) as callback:
        tree = Tree(folder, Workers(jobs, progress=callback))
        if patient.lower() == "header" and tree.root is not None:
            tree.group_by_header()
        layout = (
            by_patterns(tree, image, mask) if named_patterns(image) + named_patterns(mask) else by_rules(tree, patient)
        )
    layout.rows.sort(key=lambda row: [_in_order(value) for value in _identity(row).values()])
    table = _table(layout, None, size)
    unused = [file for file in review.unused_files(tree, layout) if output is None or not same_file(output, file)]
    series = exports.series_lines(tree, layout.homes, layout.rows)
    table.attrs = {
        "notes": [*layout.notes, *review.doubts(layout), *_advice(tree, layout, table, unused, output)],
        "problems": review.problems(tree, layout),
        "unmatched": list(map(tree.shown, unused)),
        "series": sorted(series, key=lambda line: _in_order(line["patient"])),
        "offers": _offers(tree, layout),
    }
    if output is not None:
        write_table(_table(layout, absolute(Path(output).parent), size), output)
        write_whole(_digest_file(Path(output)), file_digest(Path(output)))
    return table


def _offers(tree: Tree, layout: Layout) -> dict[str, str]:
    if not layout.homes or not all(layout.homes.values()):
        return {}
    has_classes = len(set(layout.homes.values())) == len(layout.homes) or "class" in layout.rows[0].values
    return exports.offers(tree, list(layout.homes), has_classes=has_classes)


def summary(table: pd.DataFrame) -> str:
    """What a table that `cohort` built holds, and what it leaves out."""
    text = f"{counted(len(table), 'case')} of {counted(table['patient'].nunique(), 'patient')}."
    if unmatched := table.attrs["unmatched"]:
        files = listing(_by_folder(unmatched) if len(unmatched) > 12 else unmatched)
        text += f" {counted(len(unmatched), 'file')} matched nothing: {files}."
    return text


def _by_folder(paths: list[str]) -> list[str]:
    folders: dict[str, list[str]] = {}
    for path in paths:
        folders.setdefault(Path(path).parent.as_posix(), []).append(path)
    return [own[0] + (f" and {len(own) - 1:,} beside it" if own[1:] else "") for own in folders.values()]


def _digest_file(table: Path) -> Path:
    """A cohort table is there to be edited, and looks like one made by hand. Only this tells that it holds no work."""
    return table.with_name(f".{table.name}.sha256")


def _is_unedited(table: Path) -> bool:
    return _digest_file(table).read_text() == file_digest(table)


def _identity(row: Draft) -> dict[str, str]:
    return {"patient": row.values["patient"]} | row.values


def _in_order(text: str) -> list[str | int]:
    """P2 comes before P10."""
    return [int(part) if at % 2 else part.casefold() for at, part in enumerate(re.split("([0-9]+)", text))]


def _table(layout: Layout, base: Path | None, spacing: str) -> pd.DataFrame:
    rows = layout.rows
    check_table("The cohort", len(rows), 1)
    sequences = list(dict.fromkeys(name for row in rows for name in row.images))
    lines = [_identity(row) | {name: _cell(found, base) for name, found in row.cells.items()} for row in rows]
    files = [
        f"{role}_{name}" if name else role for role in ("image", "mask") for name in dict.fromkeys([*sequences, ""])
    ]
    table = pd.DataFrame(lines, dtype=str).fillna("")
    table = table[[*table.columns.difference(files, sort=False), *(name for name in files if name in table)]]
    masks = [name for name in files if name.startswith("mask") and name in table]
    if layout.has_masks and not table[masks].to_numpy().any():
        raise InputError(
            "No image has a mask, though the folder holds some. Name them with --image and --mask or, where the "
            "headers pair them, give each the patient ID of its image."
        )
    table = _with_one_mask(table, masks, rows, base)
    if not spacing:
        return table
    if not any(map(_has_pictures, rows)):
        raise InputError("--spacing is for PNG, BMP, TIFF and JPEG, and these images state their own. Leave it out.")
    return table.assign(**{SPACING_COLUMN: [spacing * _has_pictures(row) for row in rows]})


def _with_one_mask(table: pd.DataFrame, masks: list[str], rows: list[Draft], base: Path | None) -> pd.DataFrame:
    """One column `mask`, if the sequences of each row share one."""
    own = [
        {_cell(row.masks.get(name) or row.masks.get("", []), base) for name, found in row.images.items() if found}
        for row in rows
    ]
    if not masks or any(len(cells) != 1 for cells in own):
        return table
    return table.drop(columns=masks).assign(mask=[cells.pop() for cells in own])


def _has_pictures(row: Draft) -> bool:
    return any(split_suffix(one.files[0].name)[1] == "picture" for found in row.images.values() for one in found)


def _cell(found: list[Match], base: Path | None) -> str:
    paths = " | ".join(_relative(match.path, base) for match in found)
    return f"{CHOOSE} {paths}" if len(found) > 1 or any(match.is_partial for match in found) else paths


def _relative(path: str, base: Path | None) -> str:
    if base is None:
        return path
    file = Path(path)
    if not file.is_relative_to(base):  # `..` leads out of a folder's real place
        file, base = file.parent.resolve() / file.name, base.resolve()
    if not file.is_relative_to(base.anchor):  # on another drive
        return path
    relative = Path(os.path.relpath(file, base)).as_posix()
    return f"./{relative}" if relative[0] in "~ " else relative


def _advice(
    tree: Tree, layout: Layout, table: pd.DataFrame, unused: list[Path], output: str | Path | None
) -> list[str]:
    advice = exports.doubts_on_patients(tree, layout.homes)
    if SPACING_COLUMN not in table and any(
        one.numbers for row in layout.rows for f in row.images.values() for one in f
    ):
        advice.append(
            "The slices count as 1 mm apart, and so do the pixels unless the pictures are calibrated. For true sizes, "
            "shapes and rings, give --spacing."
        )
    fragile = list(filter(_CHANGED_BY_SPREADSHEETS.fullmatch, table["patient"]))
    if fragile and output is not None and Path(output).suffix.lower() != ".xlsx":
        advice.append(f"A spreadsheet would change IDs such as {fragile[0]} in a CSV file. To edit it, write .xlsx.")
    if tables := [
        tree.shown(file) for file in unused if split_suffix(file.name)[1] == "table" and file.suffix != ".txt"
    ]:
        advice.append(f"If the labels are in {listing(tables, 3)}, give that as the study's label table (--labels).")
    return advice
