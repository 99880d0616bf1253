"""The series and the segmentations in a set of DICOM files, from their headers alone."""

from __future__ import annotations

import hashlib
import os
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import pydicom

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.io.dicom import files
from EntropyRadiomicsLib.io.dicom.choice import is_accessory, series_number, stack_members
from EntropyRadiomicsLib.io.dicom.files import Frame, parsing
from EntropyRadiomicsLib.io.dicom.masks.references import References
from EntropyRadiomicsLib.io.dicom.planes import planes_of
from EntropyRadiomicsLib.io.dicom.repeats import volumes_of
from EntropyRadiomicsLib.io.formats import file_format
from EntropyRadiomicsLib.io.limits import size_text


@dataclass(frozen=True, eq=False)
class Series:
    """A series of images, or one RTSTRUCT or SEG.

    Attributes:
        number: What chooses it after `#`.
        owner: A hash of the patient's ID, which only tells whether two series are of one patient.
        study: The UID of its study.
        frames: Its frames of reference.
        instances: The UIDs of its images or, for a mask, of those that it names.
        named_series: The UIDs of the series that a mask names.
        volumes: What sets each of its volumes apart, if it has several.
        is_projections: Whether its files are pictures with no position, which make no volume.
    """

    files: list[Path]
    uid: str
    number: str
    modality: str
    description: str
    owner: bytes
    study: str
    frames: set[str]
    instances: set[str]
    size: str = ""
    volumes: list[str] = field(default_factory=list)
    is_accessory: bool = False
    is_projections: bool = False
    is_mask: bool = False
    named_series: set[str] = field(default_factory=set)
    segments: list[str] = field(default_factory=list)

    @property
    def folder(self) -> Path:
        return Path(os.path.commonpath([file.parent for file in self.files]))

    def is_drawn_on(self, other: Series) -> bool:
        """Whether it is a mask that names the other series, or images of it."""
        names_it = other.uid in self.named_series or not self.instances.isdisjoint(other.instances)
        return self.is_mask and not other.is_mask and names_it

    def shares_frame(self, other: Series) -> bool:
        return not self.frames.isdisjoint(other.frames)


class Sample(NamedTuple):
    """Whose an image is, and of which study and series, as in `Series`."""

    uid: str
    owner: bytes
    study: str


def sample(path: Path) -> Sample | None:
    """None unless the file is an image that can be read. A mask is not parsed, which takes as long as 100 slices."""
    if files.role(path) == "mask":
        return None
    try:
        with parsing(path):
            dataset = files.read_header(path)
            return _sample(dataset) if files.has_pixels(dataset) and files.sop_class(dataset) not in files.SEG else None
    except InputError:
        return None


def inventory(paths: Iterable[Path]) -> list[Series]:
    """What these files hold, by series number. One that cannot be read is in no series."""
    images: dict[str, list[Frame]] = defaultdict(list)
    found = []
    for path in dict.fromkeys(paths):
        try:
            if file_format(path) == "dicom":
                first = Frame(path, files.read_header(path), 0)
                with parsing(path):
                    if files.sop_class(first.dataset) in (files.RTSTRUCT, *files.SEG):
                        found.append(_mask(first))
                    elif files.has_pixels(first.dataset):
                        images[str(first.dataset.get("SeriesInstanceUID"))].append(first)
        except InputError:
            continue  # it is listed as unused, and fails the case whose folder it is in
    for members in images.values():
        with parsing(members[0].path):
            found.append(_images(members))
    return sorted(found, key=lambda series: (series.is_mask, len(series.number), series.number, series.files[0]))


def patient_ids(paths: Iterable[Path]) -> list[str]:
    """The ID in each file's header, or "" if it is no DICOM, has none or cannot be read."""
    return [_patient_id(path) if file_format(path) == "dicom" else "" for path in paths]


def _patient_id(path: Path) -> str:
    try:
        with parsing(path):
            return str(files.read_header(path).get("PatientID") or "").strip()
    except InputError:
        return ""


def _identity(first: Frame) -> tuple[str, str, str, str, bytes, str]:
    dataset = first.dataset
    description = " ".join(str(dataset.get("SeriesDescription") or dataset.get("StructureSetLabel") or "").split())
    uid, owner, study = _sample(dataset)
    return uid, series_number(first), str(dataset.get("Modality") or ""), description, owner, study


def _sample(dataset: pydicom.Dataset) -> Sample:
    owner = hashlib.sha256(str(dataset.get("PatientID")).encode(errors="backslashreplace")).digest()
    return Sample(str(dataset.get("SeriesInstanceUID")), owner, str(dataset.get("StudyInstanceUID")))


def _mask(first: Frame) -> Series:
    dataset, references = first.dataset, References(first.path, first.dataset)
    structures = dataset.get("StructureSetROISequence") or ()
    frames = [dataset.get("FrameOfReferenceUID"), *(one.get("ReferencedFrameOfReferenceUID") for one in structures)]
    names = [one.get("ROIName") for one in structures]
    names += [one.get("SegmentLabel") or one.get("SegmentNumber") for one in dataset.get("SegmentSequence") or ()]
    return Series(
        [first.path],
        *_identity(first),
        frames=set(map(str, filter(None, frames))),
        instances={uid for uid, _ in references.instances},
        is_mask=True,
        named_series=references.series,
        segments=list(map(str, filter(None, names))),
    )


def _images(members: list[Frame]) -> Series:
    """A series that cannot be stacked is still listed, and only a case that chooses it fails, with the cause."""
    stack, size, volumes = members, "", list[str]()
    is_beside = is_projections = False
    with suppress(InputError), parsing(members[0].path):
        is_beside = all(map(is_accessory, members))
        stack = stack_members(list({one.reference: one for one in members}.values()), [])
        plane = (stack[0].dataset.Columns, stack[0].dataset.Rows)
        size = size_text((*plane, sum(int(one.dataset.get("NumberOfFrames") or 1) for one in stack)))
        frames = [frame for one in stack for frame in files.frames_of(one.path, one.dataset)]
        planes = planes_of(frames, str(stack[0].path))
        is_projections = planes is None
        if planes is not None and len(found := volumes_of(frames, planes.heights)) > 1:
            size, volumes = size_text((*plane, len(found[0].frames))), [volume.title for volume in found]
    return Series(
        [one.path for one in members],
        *_identity(stack[0]),
        frames=set(map(str, filter(None, [stack[0].dataset.get("FrameOfReferenceUID")]))),
        instances={one.reference[0] for one in members},
        size=size,
        volumes=volumes,
        is_accessory=is_beside,
        is_projections=is_projections,
    )
