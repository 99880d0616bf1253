"""A cohort from a folder. How files were grouped into patients is always said, and asked where it is not plain."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from pathlib import Path

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.wording import counted, listing
from EntropyRadiomicsLib.io.formats import Absent, Undecided, file_format, files_under, is_hidden, split_suffix
from EntropyRadiomicsLib.io.limits import check_table
from EntropyRadiomicsLib.io.tables.sheets import Sheet

_MASK_WORD = re.compile(
    r"(mask|seg|segmentation|label|labelmap|roiset|gt|rtstruct|contour)s?(tr|ts|\d)?", re.IGNORECASE
)
_OUTLINE_WORD = re.compile(r"(?<![a-z])(roi|voi|[gcp]tv[pn]?|tumou?r|lesion|nodule)([_ -]?\d)?$", re.IGNORECASE)
_WORD_BREAK = re.compile(r"[\s_.\-]+|(?<=[a-z\d])(?=Mask|Seg|Label)")
_LAST_NUMBER = re.compile(r"[\s_.\-(]+(slice|img|image|s)?[\s_\-]?\d+\)?$", re.IGNORECASE)
_IMAGE_WORD = re.compile(r"(image|img|imaging|volume|scan|dicom)s?(tr|ts)?", re.IGNORECASE)
_SEQUENCE = re.compile(r"t[12](w|c|ce|gd|n|f|fs)?|flair|stir|adc|dwi|swi|dce|ct|pet|pt|mri?", re.IGNORECASE)
_MOST_CLASSES = 10
_DEPTHS = {"folder": 1, "subfolder": 2}
GROUPINGS = {
    "folder": "each folder is one patient",
    "subfolder": "each folder is a class, and each folder in it one patient",
    "prefix": "a file's name, up to its first _, - or space, is the patient",
    "numbered": "a file's name, less the slice number at its end, is the patient",
    "file": "each image is a different patient",
}


@dataclass(frozen=True)
class _Item:
    """An image or a mask.

    Attributes:
        folders: Those above it, without the ones that only say what it is: `images`, `masks`, `t1`.
        words: Of its name, likewise.
    """

    path: Path
    folders: tuple[str, ...]
    words: tuple[str, ...]
    sequence: str
    is_mask: bool


def is_series_folder(folder: Path) -> bool:
    """Whether DICOM files lie in the folder itself, or at the end of a chain of single folders."""
    entries = [entry for entry in folder.iterdir() if not is_hidden(entry.name)]
    if len(entries) == 1 and entries[0].is_dir() and not entries[0].is_symlink():
        return is_series_folder(entries[0])
    return any(entry.is_file() and file_format(entry) == "dicom" for entry in entries)


def read_folder(root: Path, patient: str) -> tuple[Sheet, list[str]]:
    """The folder as a cohort table, and a note on how it was read. `patient` names a grouping, or is "patient"."""
    items = _items(root)
    images = [item for item in items if not item.is_mask]
    if not images:
        raise InputError(f"{root} holds no images. Give a folder for each patient or class, or a cohort table.")
    check_table(str(root), len(images), 1)
    grouping = patient.lower() if patient.lower() in GROUPINGS else _plain_grouping(images)
    if grouping is None:
        choices = "; ".join(f"--patient {name} if {meaning}" for name, meaning in GROUPINGS.items())
        raise InputError(
            f"It is not clear which images in {root} belong to one patient, and a patient in both training and test "
            f"folds inflates results. Describe the layout to `cohort` with a pattern, give a table with the columns "
            f"patient and image, or say: {choices}."
        )
    rows, unused = _rows(root, items, grouping)
    columns = {name: [row.get(name, "") for row in rows] for name in dict.fromkeys(n for row in rows for n in row)}
    patients = dict.fromkeys(columns["patient"])
    note = f"{root} was read as {counted(len(rows), 'case')} of {counted(len(patients), 'patient')} "
    note += f"({listing(patients, 3)}): {GROUPINGS[grouping]}."
    if "class" in columns:
        note += f" The column 'class' holds {listing(dict.fromkeys(columns['class']))}."
    if sequences := [name.removeprefix("image_") for name in columns if name.startswith("image_")]:
        note += f" The sequences are {listing(sequences)}."
    if len(images) == len(items):
        note += " No file is named as a mask, so each image is measured whole."
    return Sheet(str(root), dict(columns), range(1, len(rows) + 1)), [note, *_doubts(rows, unused, images)]


def _doubts(rows: list[dict[str, str]], unused: list[str], images: list[_Item]) -> list[str]:
    doubts = []
    kinds = dict.fromkeys(image.sequence for image in images if image.sequence)
    if len(kinds) > 1 and len(rows) == len(images):
        doubts.append(
            f"The images are named as different sequences ({listing(kinds)}), but no case has two, so they share the "
            "same columns. To keep them apart, give a cohort table with a column image_<name> for each."
        )
    if unused:
        doubts.append(f"These masks match no image by name: {listing(unused)}. Name each as its image, plus _mask.")
    classes = Counter(patient for patient, _ in dict.fromkeys((row["patient"], row.get("class")) for row in rows))
    if shared := [patient for patient, count in classes.items() if count > 1]:
        doubts.append(f"These are in several classes, and each counts as one patient: {listing(shared)}.")
    return doubts


def _items(root: Path) -> list[_Item]:
    items, series = [], set()
    for path in files_under(root):
        kind, relative = file_format(path), Path(*path.parts[len(root.parts) :])
        if path.parent.name == "figures" and (path.parent / "legends.csv").exists():
            continue  # of a study that was written into the cohort's folder
        if kind == "dicom":
            from EntropyRadiomicsLib.io.dicom.files import role

            use = role(path)
            if use == "mask":
                items.append(replace(_item(relative, is_mask=True), words=()))
            elif use == "image" and relative.parent not in series:
                series.add(relative.parent)
                items.append(replace(_item(relative.parent / "image"), path=relative.parent))
        elif kind == "imagej":
            if "roi" in path.name.lower():
                items.append(_item(relative, is_mask=True))
        elif kind not in (None, "table"):
            items.append(_item(relative, is_mask=path.name.lower().endswith(".seg.nrrd")))
    return _with_outlines(items)


def _with_outlines(items: list[_Item]) -> list[_Item]:
    """A name such as `roi` or `a_tumour` is a mask's only beside an image that has the rest of the name."""
    named = {(item.folders, item.words) for item in items if not item.is_mask}
    masked = {(item.folders, item.words) for item in items if item.is_mask}

    def judged(item: _Item) -> _Item:
        words = tuple(filter(None, _OUTLINE_WORD.sub("", "_".join(item.words)).split("_")))
        key = (item.folders, words)
        is_outline = words != item.words and key in named and (item.is_mask or key not in masked)
        return replace(item, words=words, is_mask=True) if is_outline else item

    return [judged(item) for item in items]


def _sequence_words(folder: str) -> list[str]:
    """The words of a name such as MR_T1, which only says what sequence is in it. Any other name stays whole."""
    words = _WORD_BREAK.split(folder)
    return words if all(map(_SEQUENCE.fullmatch, words)) else [folder]


def _item(path: Path, *, is_mask: bool = False) -> _Item:
    def kept(names: list[str]) -> tuple[str, ...]:
        return tuple(n for n in names if n and not any(p.fullmatch(n) for p in (_MASK_WORD, _IMAGE_WORD, _SEQUENCE)))

    folders = [*path.parent.parts[:1], *(word for name in path.parent.parts[1:] for word in _sequence_words(name))]
    words = _WORD_BREAK.split(split_suffix(path.name)[0])
    # The top folder may be a patient called T1, so it is set aside only if it says "images" or "masks".
    top = [name for name in folders[:1] if not (_MASK_WORD.fullmatch(name) or _IMAGE_WORD.fullmatch(name))]
    sequences = [name.lower() for name in (*folders[1:], *words) if _SEQUENCE.fullmatch(name)]
    is_mask = is_mask or any(map(_MASK_WORD.fullmatch, (*folders, *words)))
    return _Item(path, (*top, *kept(folders[1:])), kept(words), "-".join(dict.fromkeys(sequences)), is_mask)


def _plain_grouping(images: list[_Item]) -> str | None:
    """The grouping, if each folder of one level holds a single case."""
    cases = {(item.folders, item.words) for item in images}
    tops, seconds = {folders[:1] for folders, _ in cases}, {folders[1:2] for folders, _ in cases}
    if () not in tops and len(tops) == len(cases):
        return "folder"
    if () not in seconds and len(seconds) == len(cases) and 1 < len(tops) <= min(_MOST_CLASSES, len(cases) // 2):
        return "subfolder"
    return None


def _identity(item: _Item, grouping: str) -> dict[str, str]:
    depth = _DEPTHS.get(grouping, 0)
    if len(item.folders) < depth:
        raise InputError(f"{item.path} is not in a patient's folder. Move it into one, or give a cohort table.")
    stem = split_suffix(item.path.name)[0]
    if depth:
        patient = item.folders[depth - 1]
    elif grouping == "prefix":
        patient = re.split(r"[\s_\-]", stem)[0] or stem
    elif grouping == "numbered":
        patient = _LAST_NUMBER.sub("", stem) or stem
    else:
        patient = "/".join((*item.folders, "_".join(item.words) if item.sequence else stem)).rstrip("/")
    return {"patient": patient} | ({"class": item.folders[0]} if item.folders and grouping != "folder" else {})


def _rows(root: Path, items: list[_Item], grouping: str) -> tuple[list[dict[str, str]], list[str]]:
    """One row for each set of images that differ only in their sequence, and the masks that were left over."""
    cases: dict[object, list[_Item]] = defaultdict(list)
    masks: list[_Item] = []
    for item in items:
        (masks if item.is_mask else cases[item.folders, item.words]).append(item)
    has_sequences = any(len(images) > 1 for images in cases.values())
    finder = _MaskFinder(root, masks, [images[0] for images in cases.values()], grouping)
    rows = []
    for images in cases.values():
        if len({image.sequence for image in images}) < len(images):
            raise InputError(f"In {root}, {listing(i.path for i in images)} seem to be one image. Give a cohort table.")
        row = _identity(images[0], grouping)
        for image in images:
            suffix = f"_{image.sequence}" if has_sequences and image.sequence else ""
            row[f"image{suffix}"] = image.path.as_posix()
            if masks:
                row[f"mask{suffix}"] = finder.mask_of(image)
        rows.append(row)
    return rows, [item.path.as_posix() for item in masks if item not in finder.used]


class _MaskFinder:
    """A mask belongs to the image of its name or, in a patient's folder with one case, to that case."""

    def __init__(self, root: Path, masks: list[_Item], cases: list[_Item], grouping: str) -> None:
        self.root = root
        self.depth = _DEPTHS.get(grouping)
        self.by_name: dict[object, list[_Item]] = defaultdict(list)
        self.by_patient: dict[object, list[_Item]] = defaultdict(list)
        self.cases: dict[object, int] = defaultdict(int)
        self.used: set[_Item] = set()
        for mask in masks:
            self.by_name[mask.folders, mask.words].append(mask)
            self.by_patient[mask.folders[: self.depth]].append(mask)
        for case in cases:
            self.cases[case.folders[: self.depth]] += 1

    def _drawn_on(self, image: _Item, masks: list[_Item]) -> list[_Item]:
        """Of RTSTRUCTs or SEGs, those that name a series in the image's folder, whatever their files are called."""
        is_plain = len(masks) < 2 and all(mask.sequence in ("", image.sequence) for mask in masks)
        if is_plain or any(file_format(self.root / item.path) != "dicom" for item in (image, *masks)):
            return []
        from EntropyRadiomicsLib.io.dicom.inventory import inventory

        series = inventory([*files_under(self.root / image.path), *(self.root / mask.path for mask in masks)])
        drawn = {one.files[0] for one in series if any(one.is_drawn_on(other) for other in series)}
        return [mask for mask in masks if self.root / mask.path in drawn]

    def mask_of(self, image: _Item) -> str:
        patient = image.folders[: self.depth]
        is_alone = self.depth and self.cases[patient] == 1
        found = self.by_patient[patient] if is_alone else self.by_name[image.folders, image.words]
        drawn = self._drawn_on(image, found)
        own = [mask for mask in drawn or found if mask.sequence == image.sequence]
        found = own or [mask for mask in drawn or found if not mask.sequence or not image.sequence] or drawn
        self.used.update(found)
        if len(found) > 1:
            paths = [mask.path.as_posix() for mask in found]
            return Undecided.among(paths, f"{image.path} has several masks: {listing(paths)}. Give a cohort table.")
        return (
            found[0].path.as_posix()
            if found
            else Absent(f"{image.path} has no mask. Add one, named as it is plus _mask.")
        )
