"""The table that a folder amounts to, by the user's patterns or by the usual rules."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.wording import listing
from EntropyRadiomicsLib.io.cohort import exports
from EntropyRadiomicsLib.io.cohort.folders import GROUPINGS, read_folder
from EntropyRadiomicsLib.io.cohort.layout import FILE_COLUMN
from EntropyRadiomicsLib.io.cohort.matches import Match, find
from EntropyRadiomicsLib.io.cohort.pairing import Draft, has_strays, joined, pair, segmentations_apart, segmentations_of
from EntropyRadiomicsLib.io.cohort.patterns import Parts, Patterns, named_patterns
from EntropyRadiomicsLib.io.cohort.tree import Tree
from EntropyRadiomicsLib.io.formats import Absent, Undecided, data_files
from EntropyRadiomicsLib.io.tables.sheets import Sheet

_ONLY_PATIENT = re.compile(r"""[\s'"]*\{patient\}(#.*|[\s'"]*)""", re.IGNORECASE)


@dataclass
class Layout:
    """The rows, and how they came about."""

    rows: list[Draft]
    notes: list[str]
    has_masks: bool

    @cached_property
    def homes(self) -> dict[Parts, str]:
        """The patient of each folder that holds DICOM; "" for one that several share."""
        homes: dict[Parts, str] = {}
        for row in self.rows:
            patient = row.values["patient"]
            for home in (match.home for found in row.images.values() for match in found if match.series):
                homes[home] = patient if homes.get(home, patient) == patient else ""
        return homes


def by_patterns(tree: Tree, image: Patterns, mask: Patterns) -> Layout:
    wanted, drawn = named_patterns(image), named_patterns(mask)
    names = {name.casefold(): name for name, _ in reversed(wanted)}
    if not wanted:
        raise InputError("A mask pattern needs an image pattern. Add --image.")
    if "" in names and len(names) > 1:
        raise InputError("Some image patterns have a name, and one has none. Name each, as in t1={patient}/t1.nii.gz.")
    if strays := [name for name, _ in drawn if name and name.casefold() not in names]:
        raise InputError(f"There is a mask pattern for {listing(strays)}, but no image pattern of that name.")
    if all(_ONLY_PATIENT.fullmatch(text) for _, text in (*wanted, *drawn)):
        if not tree.is_by_header and exports.has_no_ids_in_paths(tree):
            tree.group_by_header()
    elif tree.is_by_header:
        raise InputError("With --patient header, a pattern has no path. Write each as in t1={patient}#T1*.")
    notes: list[str] = []
    images: dict[str, list[Match]] = {}
    masks: dict[str, list[Match]] = {}
    for name, text in drawn:
        masks.setdefault(names.get(name.casefold(), ""), []).extend(find(tree, text, notes, is_mask=True))
    whole = (match for found in masks.values() for match in found if match.series or not match.volume)
    taken = {file for match in whole for file in match.files}
    for name, text in wanted:
        images.setdefault(names[name.casefold()], []).extend(find(tree, text, notes, is_mask=False, taken=taken))
    return _paired(tree, images, masks, notes[:1])


def by_rules(tree: Tree, patient: str) -> Layout:
    """As any command reads the folder. A DICOM export that those rules leave open is read by its headers."""
    kinds = set(tree.formats.values()) - {None, "table"}
    is_export = "dicom" in kinds and kinds <= {"dicom", "picture", "imagej"} and patient.lower() not in GROUPINGS
    if tree.root is not None and not tree.is_by_header:
        try:
            layout = _of_sheet(tree, *read_folder(Path(tree.name), patient))
            if not is_export or _is_settled(tree, layout):
                return layout
        except InputError:
            if not is_export:
                raise
        if exports.has_no_ids_in_paths(tree):
            tree.group_by_header()
    homes = exports.patient_folders(tree)
    images = exports.usual_images(tree, homes)
    has_classes = not images or any("class" in dict(found[0].values) for found in images.values())
    offers = [f'--image "{one}"' for one in exports.offers(tree, homes, has_classes=has_classes)]
    if not images:
        raise InputError(
            f"No series is common to half of the patients in {tree.name}. Choose from: {listing(offers, 20)}."
        )
    note = (
        "The sequences are the series that at least half of the patients have, and that their segmentations reach: "
        f"{listing(images)}. To choose, give patterns such as {listing(offers[:1])}."
    )
    layout = _paired(tree, images, {}, [note])
    layout.homes = {home: home[-1] for home in homes}  # also those with none of the sequences
    return layout


def _paired(tree: Tree, images: dict[str, list[Match]], masks: dict[str, list[Match]], notes: list[str]) -> Layout:
    rows, has_masks = joined(images, masks), bool(masks)
    apart = [] if masks else segmentations_apart(tree, rows)
    for row in rows:
        beside = [] if masks else segmentations_of(tree, row, apart)
        pair(row, dict(row.masks) if masks else {"": beside}, are_named=bool(masks))
        has_masks |= bool(beside) or has_strays(row, apart)
    if masks and not any(any(row.masks.values()) for row in rows):
        examples = (listing(f"{k} {v}" for k, v in next(iter(side.values()))[0].values) for side in (images, masks))
        raise InputError(
            "No mask belongs to an image: the first image has {}, and the first mask {}.".format(*examples)
        )
    return Layout(rows, notes, has_masks)


def _is_settled(tree: Tree, layout: Layout) -> bool:
    """Whether each image is one series, the headers agree on who is one patient, and no mask lies elsewhere."""
    images = (match for row in layout.rows for found in row.images.values() for match in found)
    if not all(match.series for match in images) or exports.split_patients(tree, layout.homes):
        return False
    bare = [row for row in layout.rows if not any(row.masks.values())]
    apart = segmentations_apart(tree, layout.rows) if bare else []
    return not (apart and any(segmentations_of(tree, row, apart) for row in bare))


def _of_sheet(tree: Tree, sheet: Sheet, notes: list[str]) -> Layout:
    layout = Layout([], notes, has_masks=any(name.startswith("mask") for name in sheet.columns))
    lines = [dict(zip(sheet.columns, cells, strict=True)) for cells in zip(*sheet.columns.values(), strict=True)]
    listed = ((named["patient"], parts) for named in lines for found in _paths(named).values() for parts in found)
    tree.read(_home(tree, parts, patient) for patient, parts in listed if _is_dicom(tree, parts))
    for named in lines:
        row = Draft({name: cell for name, cell in named.items() if not FILE_COLUMN.fullmatch(name)})
        for (role, sequence), paths in _paths(named).items():
            found = [_match(tree, parts, named["patient"]) for parts in paths]
            (row.images if role == "image" else row.masks)[sequence] = found
        layout.rows.append(row)
    return layout


def _paths(cells: dict[str, str]) -> dict[tuple[str, str], list[Parts]]:
    """The paths that could fill each cell of a row, by "image" or "mask" and sequence."""
    found = {}
    for name, cell in cells.items():
        if column := FILE_COLUMN.fullmatch(name):
            paths = cell.choices if isinstance(cell, Undecided) else [] if isinstance(cell, Absent) else [cell]
            found[column[1], column[2] or ""] = [Path(path).parts for path in paths if path]
    return found


def _is_dicom(tree: Tree, parts: Parts) -> bool:
    return parts not in tree.files or tree.formats[tree.files[parts]] == "dicom"


def _home(tree: Tree, parts: Parts, patient: str) -> Parts:
    return parts[: parts.index(patient) + 1] if patient in parts else parts[: len(parts) - (parts in tree.files)]


def _match(tree: Tree, parts: Parts, patient: str) -> Match:
    """A path that the usual rules found, with its series if it has just one."""
    assert tree.root is not None
    path = tree.root.joinpath(*parts)
    if not _is_dicom(tree, parts):
        return Match((), str(path), [path, *data_files(path)])
    home, inside = _home(tree, parts, patient), set(tree.under[parts])
    found = [one for one in tree.series(home) if not inside.isdisjoint(one.files)]
    found = found if parts in tree.files else [one for one in found if not (one.is_mask or one.is_accessory)]
    if len(found) != 1:
        return Match((), str(path), tree.under[parts])
    return Match((), str(path), found[0].files, found[0], home)
