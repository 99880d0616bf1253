"""Opening DICOM files, and the frames in them."""

from __future__ import annotations

import struct
import warnings
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pydicom
from numpy.typing import NDArray
from pydicom.datadict import dictionary_VR
from pydicom.errors import BytesLengthException, InvalidDicomError
from pydicom.filereader import read_file_meta_info
from pydicom.tag import BaseTag, Tag
from pydicom.uid import UID, ImplicitVRLittleEndian

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.io.formats import damaged, file_format, files_under, head

RTSTRUCT = "1.2.840.10008.5.1.4.1.1.481.3"
SEG = ("1.2.840.10008.5.1.4.1.1.66.4", "1.2.840.10008.5.1.4.1.1.66.7")
PIXEL_KEYWORDS = ("PixelData", "FloatPixelData", "DoubleFloatPixelData")
_CONVERTED = ("UnassignedPerFrameConvertedAttributesSequence", "UnassignedSharedConvertedAttributesSequence")
_MALFORMED = (
    *(InvalidDicomError, BytesLengthException, struct.error, zlib.error, EOFError, OSError),
    *(ValueError, TypeError, LookupError, AttributeError, NotImplementedError, OverflowError),
)


@contextmanager
def parsing(path: Path) -> Iterator[None]:
    """Turn pydicom's errors on a bad file into one message. Its own words are kept out, as they quote the header."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except InputError:
        raise
    except _MALFORMED:
        raise damaged(path, "DICOM data that it needs is missing or malformed") from None


def dicom_files(path: Path) -> list[Path]:
    return [file for file in files_under(path) if file_format(file) == "dicom"] if path.is_dir() else [path]


def series_files(paths: list[Path], choices: Sequence[str]) -> list[Path]:
    """Those that may be of the series whose UID follows `#`; all, if none is. One folder may hold a whole export."""
    if not choices or "." not in choices[0]:
        return paths
    uids = [_series_uid(path, (now := path.stat()).st_size, now.st_mtime_ns, now.st_ctime_ns) for path in paths]
    if choices[0] not in uids:
        return paths
    return [path for path, uid in zip(paths, uids, strict=True) if uid in (choices[0], None)]


@lru_cache(maxsize=1 << 18)
def _series_uid(path: Path, *_state: int) -> str | None:
    try:
        with parsing(path):
            return str(read_header(path).get("SeriesInstanceUID") or "") or None
    except InputError:
        return None


def read_header(path: Path) -> pydicom.FileDataset:
    """The file, with its pixels left on disk until they are used."""
    start = head(path, 132)
    is_bare = start[128:] != b"DICM"
    with parsing(path):
        if is_bare and start[:2] not in (b"\x02\x00", b"\x08\x00"):
            raise damaged(path, "it does not start as DICOM does")
        dataset = pydicom.dcmread(path, defer_size=4096, force=is_bare)
        if "TransferSyntaxUID" not in dataset.file_meta:
            dataset.file_meta.TransferSyntaxUID = ImplicitVRLittleEndian
        return dataset


@cache
def _tag(keyword: str) -> BaseTag:
    return Tag(keyword)


def _value(dataset: pydicom.Dataset, keyword: str) -> Any:
    """As `dataset.get`, which looks the keyword up each time, and raises an exception for one that is absent."""
    return dataset[tag].value if (tag := _tag(keyword)) in dataset else None


def decimals(stored: bytes) -> list[bytes]:
    """The numbers of a decimal string. NumPy parses these many times faster than pydicom makes an object of each."""
    return text.split(b"\\") if (text := stored.replace(b"\0", b" ").strip()) else []


def sop_class(dataset: pydicom.FileDataset) -> UID:
    kind: UID = dataset.get("SOPClassUID") or dataset.file_meta.MediaStorageSOPClassUID
    return kind


def has_pixels(dataset: pydicom.Dataset) -> bool:
    return any(_tag(keyword) in dataset for keyword in PIXEL_KEYWORDS)


def role(path: Path) -> Literal["image", "mask", "other"]:
    """What a file is for. One that is too damaged to tell is taken for an image, so that reading it fails."""
    try:
        with parsing(path):
            meta = read_file_meta_info(path) if head(path, 132)[128:] == b"DICM" else pydicom.Dataset()
            kind = meta.get("MediaStorageSOPClassUID") or sop_class(read_header(path))
            if kind in (RTSTRUCT, *SEG):
                return "mask"
            if kind.type == "SOP Class":
                return "image" if "Image Storage" in kind.name or "Parametric Map" in kind.name else "other"
            dataset = read_header(path)  # of a vendor's own class
            return "other" if "SOPInstanceUID" in dataset and not has_pixels(dataset) else "image"
    except InputError:
        return "image"


def segmentations(source: Path) -> list[Path]:
    return [path for path in dicom_files(source) if role(path) == "mask"]


@dataclass(frozen=True)
class Frame:
    """One plane of a file. Its attributes are in the header itself or, in a multi-frame file, in functional groups."""

    path: Path
    dataset: pydicom.FileDataset
    index: int

    @cached_property
    def groups(self) -> list[pydicom.Dataset]:
        """Its own functional groups, then the shared ones; none in a single-frame file."""
        places = (("PerFrameFunctionalGroupsSequence", self.index), ("SharedFunctionalGroupsSequence", 0))
        return [items[at] for sequence, at in places if (items := _value(self.dataset, sequence))]

    @property
    def reference(self) -> tuple[str, int]:
        """How a mask refers to it: by its file's UID, and its number there."""
        return str(self.dataset.get("SOPInstanceUID")), self.index + 1

    def get(self, group: str | None, keyword: str) -> Any:
        """The attribute from that functional group, or else from wherever else the frame has it."""
        for groups in self.groups:
            if keyword in groups:
                return groups.get(keyword)
            for name in filter(None, (group, *_CONVERTED)):
                if (found := groups.get(name)) and keyword in found[0]:
                    return found[0].get(keyword)
        return _value(self.dataset, keyword)

    def numbers(self, group: str | None, keyword: str, count: int) -> NDArray[np.float64] | None:
        value = self._unparsed(keyword) or self.get(group, keyword)
        if value is None or value == "":
            return None
        values = np.array(value, dtype=float).reshape(count)
        if not np.isfinite(values).all():
            raise damaged(self.path, f"its {keyword} is not a number")
        return values

    def number(self, group: str | None, keyword: str, default: float) -> float:
        values = self.numbers(group, keyword, 1)
        return default if values is None else float(values[0])

    def _unparsed(self, keyword: str) -> list[bytes]:
        """A single-frame file's decimal string, if pydicom has not parsed it yet."""
        element = None if self.groups else self.dataset.get_item(_tag(keyword))
        is_decimal = element is not None and element.is_raw and (element.VR or dictionary_VR(element.tag)) == "DS"
        return decimals(element.value or b"") if element is not None and is_decimal else []


def is_spect(dataset: pydicom.Dataset) -> bool:
    """Whether the frames are the slices of one nuclear-medicine reconstruction."""
    return "RECON TOMO" in (dataset.get("ImageType") or ()) and bool(dataset.get("DetectorInformationSequence"))


def is_cine(dataset: pydicom.Dataset) -> bool:
    """Whether it has several frames, and no position for each, as an ultrasound's clip."""
    count = int(dataset.get("NumberOfFrames") or 1)
    described = dataset.get("PerFrameFunctionalGroupsSequence") or dataset.get("GridFrameOffsetVector")
    return count > 1 and count != len(described or ()) and not is_spect(dataset)


def frames_of(path: Path, dataset: pydicom.FileDataset) -> list[Frame]:
    count = int(dataset.get("NumberOfFrames") or 1)
    if is_cine(dataset):
        raise InputError(
            f"{path} has {count:,} frames, but no position for each. Add #1 to #{count} to its path to measure one, "
            "or convert it to NRRD or NIfTI."
        )
    return [Frame(path, dataset, index) for index in range(count)]
