"""A DICOM export: where its patients are, what they have, and which series to take where the user does not say."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.wording import listing
from EntropyRadiomicsLib.io.cohort.matches import Match, series_path
from EntropyRadiomicsLib.io.cohort.pairing import Draft
from EntropyRadiomicsLib.io.cohort.patterns import Parts
from EntropyRadiomicsLib.io.cohort.tree import Tree

if TYPE_CHECKING:
    from EntropyRadiomicsLib.io.dicom.inventory import Sample, Series

SERIES_COLUMNS = ("patient", "series", "modality", "size", "description", "drawn_on", "segments", "column")
_SAMPLES = 64  # headers that are read to find the patients, unless the folders are many


def patient_folders(tree: Tree) -> list[Parts]:
    """The folders at the first level where most hold one patient, by the ID in some of each folder's files."""
    if tree.root is None or tree.is_by_header:
        homes = dict.fromkeys(parts[:1] for parts, file in tree.files.items() if tree.formats[file] == "dicom")
        if found := [home for home in homes if home[0]]:
            return found
    if not (samples := _samples(tree)):
        raise InputError(f"There are no DICOM images in {tree.name}.")
    for depth in range(1, min(map(len, samples)) + 1):
        owners: dict[Parts, set[bytes]] = defaultdict(set)
        for folder, own in samples.items():
            owners[folder[:depth]] |= {series.owner for series in own}
        if 2 * sum(len(own) > 1 for own in owners.values()) < len(owners):
            return list(owners)
    raise InputError(
        f"The DICOM files in {tree.name} are not in a folder for each patient. Give the folder above, say where the "
        "patients are with a pattern such as {patient}/*, or take the IDs in the headers with --patient header."
    )


def has_no_ids_in_paths(tree: Tree) -> bool:
    """Whether several patients' images lie in one folder, or in a folder for each series with none above it."""
    samples = _samples(tree) if tree.root else {}
    if len({series.owner for own in samples.values() for series in own}) < 2:
        return False
    if len(samples) == 1:
        return True
    if len({folder[:-1] for folder in samples}) > 1:
        return False
    lone = {folder: own[0] for folder, own in samples.items() if folder and len(own) == 1}
    visits = Counter((series.owner, series.study) for series in lone.values())
    found = [folder for folder, one in lone.items() if folder[-1] == one.uid or visits[one.owner, one.study] > 1]
    return 2 * len(found) > len(samples)


def _samples(tree: Tree) -> dict[Parts, list[Sample]]:
    """The series of images that each folder's ends show, and more of its files where there are few folders."""
    from EntropyRadiomicsLib.io.dicom.inventory import sample

    folders: dict[Parts, list[Path]] = defaultdict(list)
    for parts, file in tree.files.items():
        if tree.formats[file] == "dicom":
            folders[parts[:-1]].append(file)
    samples = {}
    for folder, files in folders.items():
        some = [*files[:: len(files) // max(_SAMPLES // len(folders), 2) + 1], files[-1]]
        found = {(one.uid, one.owner): one for one in map(sample, dict.fromkeys(some)) if one}
        if found:
            samples[folder] = list(found.values())
    return samples


def usual_images(tree: Tree, homes: list[Parts]) -> dict[str, list[Match]]:
    """The series that a segmentation reaches and that at least half of the patients have, by sequence."""
    tree.read(homes)
    has_masks = any(series.is_mask for home in homes for series in tree.series(home))
    usable = {home: list(_usable(tree.series(home), has_masks=has_masks)) for home in homes}
    counts = [Counter(series.modality for series in own) for own in usable.values()]
    repeated = {"MR"} | {modality for own in counts for modality, count in own.items() if count > 1}
    named = [
        (sequence_name(series.description if series.modality in repeated else "", series.modality), home, series)
        for home, own in usable.items()
        for series in own
    ]
    has_classes = len({home[:-1] for home in homes}) > 1 and not _is_filed_by_sequence(named)
    images: dict[str, list[Match]] = defaultdict(list)
    for name, home, series in named:
        values = (("patient", home[-1]), *[("class", "/".join(home[:-1]))] * has_classes)
        images[name].append(Match(values, series_path(tree, series, home), series.files, series, home))
    least = len({match.values for found in images.values() for match in found}) / 2
    return {name: found for name, found in images.items() if len({match.values for match in found}) >= least}


def _is_filed_by_sequence(named: list[tuple[str, Parts, Series]]) -> bool:
    """Whether the folders above the patients are as in `CT/P01` beside `PET/P01`, and so are no classes."""
    homes, patients = {home for _, home, _ in named}, {home[-1] for _, home, _ in named}
    is_one_person = len({(home[-1], series.owner) for _, home, series in named}) == len(patients)
    places = {(name, home[:-1]) for name, home, _ in named}
    return len(patients) < len(homes) and is_one_person and len(places) == len(dict(places))


def _usable(everything: list[Series], *, has_masks: bool) -> Iterator[Series]:
    masks = [series for series in everything if series.is_mask]
    for series in everything:
        is_plain = not (series.is_mask or series.is_accessory or series.volumes)
        is_reached = not has_masks or not masks or any(mask.shares_frame(series) for mask in masks)
        if (is_plain and is_reached) or any(mask.is_drawn_on(series) for mask in masks):
            yield series


def sequence_name(description: str, modality: str) -> str:
    plain = "-".join(re.findall(r"[^\W_]+", description.replace("*", "star").replace("+", " plus ").casefold()))
    return plain or {"PT": "pet", "": "scan"}.get(modality, modality.lower())


def offers(tree: Tree, homes: list[Parts], *, has_classes: bool = True) -> dict[str, str]:
    """A pattern for each description in the export, the commonest first, and a title that says how many have it."""
    above = "{class}/" if has_classes else "*/"
    start = "".join(f"{part}/" for part in homes[0][:-1]) if len({h[:-1] for h in homes}) == 1 else above
    start += "*/" * (len(homes[0]) - 1 - start.count("/"))
    holders: dict[tuple[str, str, int, str], set[Parts]] = defaultdict(set)
    for home in homes:
        for series in tree.series(home):
            if not (series.is_mask or series.is_accessory):
                for number, title in list(enumerate(series.volumes, 1)) or [(0, "")]:
                    holders[series.modality, series.description, number, title].add(home)
    found: dict[str, str] = {}
    for (modality, description, number, title), own in sorted(holders.items(), key=lambda item: -len(item[1])):
        volume = f"#{number}" if number else ""
        name = sequence_name(description, modality) + volume.replace("#", "-")
        pattern = f"{name}={start}{{patient}}#{re.sub('[;#{}]', '*', description) or modality}{volume}"
        words = " ".join(filter(None, (modality, description, volume, title)))
        found.setdefault(pattern, f"{words} ({len(own):,} of {len(homes):,})")
    return found


def series_lines(tree: Tree, homes: dict[Parts, str], rows: list[Draft]) -> list[dict[str, str]]:
    """A line for each series of each patient's folder, which also says what it is paired with and used as."""
    uses: dict[Series | None, dict[str, None]] = defaultdict(dict)
    owners: dict[Series | None, str] = {}
    for row in rows:
        for column, found in row.cells.items():
            for match in found:
                uses[match.series][column], owners[match.series] = None, row.values["patient"]
    lines = []
    for home, patient in homes.items():
        for series in (everything := tree.series(home)):
            volumes = (f"#{at} {title}".strip() for at, title in enumerate(series.volumes, 1))
            size = f"{series.size} ({listing(volumes, 4)})" if series.volumes else series.size
            drawn_on = listing(map(_title, filter(series.is_drawn_on, everything if series.is_mask else ())))
            cells = (_title(series), series.modality, size, series.description, drawn_on, listing(series.segments, 6))
            lines.append(
                dict(zip(SERIES_COLUMNS, (owners.get(series, patient), *cells, listing(uses[series])), strict=True))
            )
    return lines


def _title(series: Series) -> str:
    if series.is_mask:
        return series.files[0].name
    return f"#{series.number}" if len(series.number) < 12 else f"#…{series.number[-8:]}"


def _patients_by_header(tree: Tree, homes: dict[Parts, str]) -> dict[bytes, set[str]]:
    patients: dict[bytes, set[str]] = defaultdict(set)
    for home, patient in homes.items():
        for series in tree.series(home):
            if patient and not series.is_mask:
                patients[series.owner].add(patient)
    return patients


def split_patients(tree: Tree, homes: dict[Parts, str]) -> list[str]:
    """The patients who share an ID in their headers, unless an anonymiser gave everyone the same."""
    patients = _patients_by_header(tree, homes)
    return [" and ".join(sorted(own)) for own in patients.values() if len(own) > 1 and len(patients) > 1]


def doubts_on_patients(tree: Tree, homes: dict[Parts, str]) -> list[str]:
    """Where the folders and the IDs in the headers disagree on who is one patient."""
    doubts = []
    if tree.is_by_header:
        doubts.append(
            "The patients are the IDs in the DICOM headers, which so enter the table and every result. If they can "
            "identify a person, replace them in the table."
        )
    counts = Counter(patient for own in _patients_by_header(tree, homes).values() for patient in own)
    if mixed := [patient for patient, count in counts.items() if count > 1]:
        doubts.append(f"The headers in the folder of {listing(mixed)} have several patient IDs. Check who is in it.")
    if alike := split_patients(tree, homes):
        doubts.append(
            f"These have one patient ID in their headers: {listing(alike)}. If they are one patient, give their rows "
            "one ID, or they may be in training and test folds at once."
        )
    return doubts
