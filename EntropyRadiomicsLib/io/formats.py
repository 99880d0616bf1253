"""Which format a path holds, and which files belong to it. Nothing here reads pixels."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import Literal

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.io.addresses import address, stack_files

Format = Literal["nrrd", "nifti", "meta", "picture", "dicom", "imagej", "table"]

_SUFFIXES: dict[Format, tuple[str, ...]] = {
    "nrrd": (".seg.nrrd", ".nrrd", ".nhdr"),
    "nifti": (".nii", ".nii.gz", ".hdr"),
    "meta": (".mha", ".mhd"),
    "picture": (".png", ".bmp", ".tif", ".tiff", ".jpg", ".jpeg"),
    "dicom": (".dcm", ".dicom", ".ima"),
    "imagej": (".roi", ".zip"),
    "table": (".csv", ".tsv", ".txt", ".csv.gz", ".tsv.gz", ".txt.gz", ".xlsx", ".xlsm", ".xls", ".ods"),
}
_NRRD_END, _META_END = re.compile(rb"\n\r?\n"), re.compile(rb"ElementDataFile *=.*\n")
_FIELD = re.compile(r"^([A-Za-z ]+)(?::(?!=)|=)[ \t]*(.*?)\s*$", re.MULTILINE)
_MOST_HEADER_BYTES = 1 << 24


class Absent(str):
    """Stands for a file that a case needs and lacks. Reading it fails with this text, so only that case fails."""

    __slots__ = ()


class Undecided(Absent):
    """Stands for one of several files, among which only the user can choose."""

    __slots__ = ("choices",)
    choices: list[str]

    @classmethod
    def among(cls, choices: list[str], message: str) -> Undecided:
        undecided = cls(message)
        undecided.choices = choices
        return undecided


def split_suffix(name: str) -> tuple[str, Format | None]:
    """A file name without its extension, and the format that the extension means."""
    lower = name.lower()
    for kind, suffixes in _SUFFIXES.items():
        for suffix in suffixes:
            if lower.endswith(suffix):
                return name[: -len(suffix)], kind
    return name, None


def exists(path: Path) -> bool:
    """Unlike `Path.exists`, this is False for text that cannot be a path."""
    found = address(path)
    return bool(stack_files(found.path)) if found.is_stack else os.path.exists(found.path)  # noqa: PTH110


def existing(source: str | os.PathLike[str]) -> Path:
    if isinstance(source, Absent):
        raise InputError(str(source))
    path = Path(source)
    if not os.fspath(source) or not exists(path):
        raise InputError(f"'{source}' does not exist. Check the path; in a cohort table it is relative to the table.")
    return path


def file_format(path: Path) -> Format | None:
    """The format by extension. A folder is DICOM, as is a file of any other name that says so."""
    path = address(path).path
    if path.is_dir():
        return "dicom"
    return split_suffix(path.name)[1] or ("dicom" if head(path, 132)[128:] == b"DICM" else None)


def head(path: Path, count: int) -> bytes:
    try:
        with path.open("rb") as stream:
            return stream.read(count)
    except OSError as error:
        raise InputError(f"{path} cannot be opened: {error.strerror}. Check the file and its permissions.") from error


def damaged(path: Path | str, cause: str = "") -> InputError:
    detail = f" ({cause})" if cause else ""
    return InputError(f"{path} cannot be read: it is truncated or damaged{detail}. Copy or export it again.")


def is_hidden(name: str) -> bool:
    """Whether a system or a program keeps this file for itself, as Excel does `~$labels.xlsx` beside an open one."""
    return name.startswith((".", "~$")) or name.upper() in ("__MACOSX", "DICOMDIR", "THUMBS.DB", "DESKTOP.INI")


def files_under(folder: Path) -> list[Path]:
    """Every file that is not hidden, at any depth, in order. A linked folder is followed once."""
    found, seen = [], set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        seen.add(Path(parent).resolve())
        folders[:] = sorted(n for n in folders if not is_hidden(n) and Path(parent, n).resolve() not in seen)
        found += [Path(parent, name) for name in sorted(names) if not is_hidden(name)]
    return [path for path in found if path.is_file()]


def data_files(path: Path) -> list[Path]:
    """The files that hold the voxels of a detached header; none for any other file."""
    if path.suffix.lower() == ".hdr":
        names = [path.stem + suffix for suffix in (".img", ".IMG", ".img.gz", ".IMG.GZ")]
        return [path.with_name(next((name for name in names if path.with_name(name).exists()), names[0]))]
    if split_suffix(path.name)[1] not in ("nrrd", "meta"):
        return []
    fields = text_header(path)[0]
    named = fields.get("datafile") or fields.get("elementdatafile") or "LOCAL"
    if named.upper() == "LOCAL":
        return []
    if named.startswith("LIST"):
        lines = head(path, _MOST_HEADER_BYTES).decode(errors="replace").partition(named)[2].splitlines()
        return [path.parent / line.strip() for line in lines if line.strip()]
    if "%" in named and not exists(path.parent / named):
        pattern = path.parent / re.sub(r"%\d*d", "*", named.split()[0])
        return sorted(pattern.parent.glob(pattern.name))
    return [path.parent / named]


def text_header(path: Path) -> tuple[dict[str, str], int]:
    """The fields of a NRRD or a MetaImage, by names in lower case and without spaces; and the header's length."""
    for count in (1 << 13, _MOST_HEADER_BYTES):
        start = head(path, count)
        if end := (_NRRD_END if start.startswith(b"NRRD") else _META_END).search(start):
            break
    length = end.end() if end else len(start)
    fields = _FIELD.findall(start[:length].decode(errors="replace"))
    return {key.lower().replace(" ", ""): value for key, value in fields}, length
