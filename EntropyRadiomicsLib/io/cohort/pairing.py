"""From what the patterns matched to the rows of a table, in which each image has its mask."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from EntropyRadiomicsLib.io.cohort.matches import Match, Values
from EntropyRadiomicsLib.io.cohort.patterns import Parts
from EntropyRadiomicsLib.io.cohort.tree import Tree

if TYPE_CHECKING:
    from EntropyRadiomicsLib.io.dicom.inventory import Series


@dataclass
class Draft:
    """A row. `images` and `masks` are by sequence, and have every match that could fill the cell."""

    values: dict[str, str]
    images: dict[str, list[Match]] = field(default_factory=dict)
    masks: dict[str, list[Match]] = field(default_factory=dict)

    @property
    def cells(self) -> dict[str, list[Match]]:
        sides = (("image", self.images), ("mask", self.masks))
        return {f"{role}_{name}" if name else role: found for role, side in sides for name, found in side.items()}


def joined(images: dict[str, list[Match]], masks: dict[str, list[Match]]) -> list[Draft]:
    """A row for each set of matches that agree in every name that they share. A mask alone makes no row."""
    rows: dict[str, list[Draft]] = defaultdict(list)
    for role, columns in (("images", images), ("masks", masks)):
        for name, matches in columns.items():
            for patient, groups in _by_patient(matches).items():
                rows[patient] = _extended(rows[patient], groups, role, name)
    return [row for own in rows.values() for row in own]


def _by_patient(matches: Iterable[Match]) -> dict[str, dict[Values, list[Match]]]:
    patients: dict[str, dict[Values, list[Match]]] = defaultdict(lambda: defaultdict(list))
    for match in {match.path: match for match in matches}.values():
        patients[dict(match.values)["patient"]][tuple(sorted(match.values))].append(match)
    return patients


def _extended(rows: list[Draft], groups: dict[Values, list[Match]], role: str, name: str) -> list[Draft]:
    """One patient's rows, with one more column."""

    def with_cell(row: Draft, values: Values) -> Draft:
        new = Draft(row.values | dict(values), dict(row.images), dict(row.masks))
        (new.images if role == "images" else new.masks)[name] = groups[values]
        return new

    extended, used = [], set()
    for row in rows:
        agreeing = [values for values in groups if all(row.values.get(key, one) == one for key, one in values)]
        extended += [with_cell(row, values) for values in agreeing] or [row]
        used.update(agreeing)
    return extended + [with_cell(Draft({}), values) for values in groups if values not in used and role == "images"]


def segmentations_of(tree: Tree, row: Draft, apart: list[Series]) -> list[Match]:
    """The RTSTRUCTs and SEGs in the folder of the row's patient, or else those filed apart that name its series."""
    masks = [series for home in _homes([row]) for series in tree.series(home) if series.is_mask]
    scans = [match.series for found in row.images.values() for match in found if match.series]
    masks = masks or [mask for mask in apart if any(mask.owner == one.owner and mask.is_drawn_on(one) for one in scans)]
    return [Match((), str(series.files[0]), series.files, series) for series in masks]


def has_strays(row: Draft, apart: list[Series]) -> bool:
    """Whether a mask that is filed apart names one of the row's series, even if under another patient's ID."""
    scans = [match.series for found in row.images.values() for match in found if match.series]
    return any(mask.is_drawn_on(scan) for mask in apart for scan in scans)


def segmentations_apart(tree: Tree, rows: list[Draft]) -> list[Series]:
    """The RTSTRUCTs and SEGs that are in no patient's folder, as in `masks/P01.dcm` beside `images/P01`."""
    if not (homes := _homes(rows)):
        return []
    from EntropyRadiomicsLib.io.dicom.files import role
    from EntropyRadiomicsLib.io.dicom.inventory import inventory

    inside = {file for home in homes for file in tree.under[home]}
    others = (file for file in tree.files.values() if file not in inside and tree.formats[file] == "dicom")
    return inventory(file for file in others if role(file) == "mask")


def _homes(rows: list[Draft]) -> list[Parts]:
    return list(dict.fromkeys(one.home for row in rows for found in row.images.values() for one in found if one.series))


def pair(row: Draft, offered: dict[str, list[Match]], *, are_named: bool) -> None:
    """Give each DICOM image those of the offered masks that belong to it.

    Args:
        offered: By sequence, or under "" for all.
        are_named: Whether the user's pattern matched them, so that one with no references is used too.
    """
    images = {name: found for name, found in row.images.items() if all(match.series for match in found)}
    own = {}
    for name, found in images.items():
        masks = offered.get(name, offered.get("", []))
        if masks and all(mask.series and mask.series.is_mask for mask in masks):
            own[name] = masks
            if not name or len({one.series.description for one in found if one.series}) == 1:  # a repeated scan
                row.images[name] = [one for one in found if _drawn_on(masks, [one])] or found
    in_use = [mask for name, masks in own.items() for mask in _drawn_on(masks, row.images[name])]
    for name, masks in own.items():
        found = row.images[name]
        near = [m for m in masks if any(m.series and one.series and m.series.shares_frame(one.series) for one in found)]
        shared = [mask for mask in near if mask in in_use] or near
        row.masks[name] = _drawn_on(masks, found) or shared or (masks if are_named else [])
    if own and "" not in own and own.keys() == row.images.keys():
        row.masks.pop("", None)


def _drawn_on(masks: list[Match], images: list[Match]) -> list[Match]:
    scans = [image.series for image in images if image.series]
    return [mask for mask in masks if mask.series and any(map(mask.series.is_drawn_on, scans))]
