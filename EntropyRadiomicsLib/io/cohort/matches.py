"""What a pattern finds in a folder: files, stacks of pictures, DICOM series and segmentations."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.wording import listing
from EntropyRadiomicsLib.io.cohort.patterns import Parts, Pattern, fits, readings
from EntropyRadiomicsLib.io.cohort.tree import Tree
from EntropyRadiomicsLib.io.formats import data_files, file_format

if TYPE_CHECKING:
    from EntropyRadiomicsLib.io.dicom.inventory import Series

Values = tuple[tuple[str, str], ...]
"""What a path says: the patient and the other columns, by name."""


@dataclass(frozen=True)
class Match:
    """One image or mask.

    Attributes:
        path: Absolute, with its `{slice}` and `#`.
        files: Those that it is read from.
        home: The patient's folder, for DICOM.
        numbers: Those of a stack's slices, in order.
        volume: The `#` and number of the channel or volume, if one is chosen.
        is_partial: Whether the pattern matched only some files of the series, which no path can express.
    """

    values: Values
    path: str
    files: list[Path]
    series: Series | None = None
    home: Parts = ()
    numbers: list[int] = field(default_factory=list)
    volume: str = ""
    is_partial: bool = False


def find(tree: Tree, text: str, notes: list[str], *, is_mask: bool, taken: Collection[Path] = ()) -> list[Match]:
    """Everything that the pattern matches, other than the `taken` files. InputError if that is nothing."""
    for pattern in readings(text):
        pattern.check()
        depth = len(pattern.parts)
        hits = {parts: values for parts in tree.under if len(parts) == depth and (values := pattern.values(parts))}
        if hits:
            break
    else:
        examples = listing(map(tree.shown, list(tree.files.values())[:: len(tree.files) // 3 + 1]))
        raise InputError(f"The pattern '{text}' matches nothing in {tree.name}. Paths there look like {examples}.")
    notes += _doubt_on_ids(pattern, hits)
    formats = {parts: file_format(tree.files[parts]) if parts in tree.files else "dicom" for parts in hits}
    plain = {p: hits[p] for p, kind in formats.items() if kind not in (None, "table", "dicom")}
    found = list(_files(tree, pattern, {parts: one for parts, one in plain.items() if tree.files[parts] not in taken}))
    found += _dicom(tree, pattern, {p: hits[p] for p, kind in formats.items() if kind == "dicom"}, is_mask=is_mask)
    if not (found := [match for match in found if match.files[0] not in taken]):
        raise InputError(
            f"The pattern '{text}' finds no {'mask' if is_mask else 'image'}. {_way_out(tree, pattern, hits)}"
        )
    return found


def _way_out(tree: Tree, pattern: Pattern, hits: Collection[Parts]) -> str:
    homes = dict.fromkeys(_home(tree, pattern, parts) for parts in hits)
    tree.read(homes)
    if titles := dict.fromkeys(f"'{s.description}' ({s.modality})" for home in homes for s in tree.series(home)):
        return f"The series are {listing(titles, 30)}. After # give a description or a modality; * stands for anything."
    return f"It matches {listing(('/'.join(parts) for parts in hits), 3)}. Let it end in the name of each image's file."


def _doubt_on_ids(pattern: Pattern, hits: dict[Parts, dict[str, str]]) -> list[str]:
    for parts, values in hits.items():
        shortest = pattern.values(parts, shortest_id=True) or values
        if shortest["patient"] != values["patient"]:
            return [f"{{patient}} takes as much of a name as it can, so the first ID is {values['patient']}."]
    return []


def _values(values: dict[str, str]) -> Values:
    return tuple((name, value.strip()) for name, value in values.items() if name != "slice")


def _files(tree: Tree, pattern: Pattern, hits: dict[Parts, dict[str, str]]) -> Iterator[Match]:
    if hits and pattern.choice and not pattern.choice.isdecimal():
        raise InputError(f"'{pattern.path}' matches files that are not DICOM, so only a number can follow its #.")
    choice = f"#{pattern.choice}" if pattern.choice else ""
    stacks: dict[tuple[str, ...], Match] = {}
    for parts, values in hits.items():
        file = tree.files[parts]
        if "slice" not in values:
            yield Match(_values(values), f"{file}{choice}", [file, *data_files(file)], volume=choice)
            continue
        if file_format(file) != "picture" or tree.root is None:
            raise InputError(f"{{slice}} stacks PNG, BMP, TIFF or JPEG pictures, and {tree.shown(file)} is none.")
        *folders, name = pattern.stack(parts)
        first = Match(_values(values), f"{tree.root.joinpath(*folders, name)}{choice}", [], volume=choice)
        stack = stacks.setdefault((*folders, name.casefold()), first)
        stack.files.append(file)
        stack.numbers.append(int(values["slice"]))
    yield from (replace(stack, numbers=sorted(stack.numbers)) for stack in stacks.values())


def _home(tree: Tree, pattern: Pattern, parts: Parts) -> Parts:
    home = parts[: pattern.patient_depth]
    return home[:-1] if home in tree.files else home


def _dicom(tree: Tree, pattern: Pattern, hits: dict[Parts, dict[str, str]], *, is_mask: bool) -> Iterator[Match]:
    """The series in the folders that match, or those whose files match."""
    groups: dict[tuple[Parts, Values], set[Path]] = {}
    for parts, values in hits.items():
        groups.setdefault((_home(tree, pattern, parts), _values(values)), set()).update(tree.under[parts])
    tree.read(home for home, _ in groups)
    are_files = all(parts in tree.files for parts in hits)
    for (home, own), files in groups.items():
        inside = [series for series in tree.series(home) if not files.isdisjoint(series.files)]
        chosen, volume = _chosen(inside, pattern.choice, is_mask=is_mask, are_files=are_files)
        for series in chosen:
            members = [file for file in series.files if file in files]
            if len(members) == 1 or series.is_projections:
                yield from (Match(own, f"{file}{volume}", [file], series, home, volume=volume) for file in members)
            else:
                path = series_path(tree, series, home, volume)
                yield Match(own, path, members, series, home, volume=volume, is_partial=members != series.files)


def series_path(tree: Tree, series: Series, home: Parts, volume: str = "") -> str:
    """A volume's number comes after the series' own, so that it cannot be taken for that."""
    path = tree.address(series, home)
    return f"{path}#{series.number}{volume}" if volume and path == str(series.folder) else path + volume


def _chosen(inside: list[Series], choice: str, *, is_mask: bool, are_files: bool) -> tuple[list[Series], str]:
    """The series that the words after `#` leave, and the `#` and number of the volume that they choose."""
    scans, masks = ([one for one in inside if one.is_mask is wanted] for wanted in (False, True))
    usual = (masks or scans) if is_mask else [one for one in scans if not one.is_accessory or are_files] or scans
    if not choice:
        return usual, ""
    offered = inside if is_mask else scans
    if not (are_files and choice.isdecimal()) and (named := _named(offered, choice)):
        return named, ""
    if choice.isdecimal():
        return (usual if len(usual) == 1 and (are_files or usual[0].volumes) else []), f"#{choice}"
    match = re.fullmatch(r"(.+)(#\d+)", choice)
    return (_named(offered, match[1]), match[2]) if match else ([], "")


def _named(offered: list[Series], choice: str) -> list[Series]:
    """By number; or else by the very description, by modality, or by a description in which `*` is anything."""
    return (
        [one for one in offered if choice in (one.number, one.uid)]
        or [one for one in offered if choice.casefold() == one.description.casefold()]
        or [one for one in offered if choice.upper() == one.modality and not one.is_accessory]
        or [one for one in offered if fits(choice, one.description) and not one.is_accessory]
    )
