"""The files that a cohort is built from, and the DICOM series among them."""

from __future__ import annotations

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.workers import Workers
from EntropyRadiomicsLib.io.cohort.patterns import Parts
from EntropyRadiomicsLib.io.formats import Format, existing, file_format, files_under

if TYPE_CHECKING:
    from EntropyRadiomicsLib.io.dicom.inventory import Series


Result = TypeVar("Result")
WORTH_PROCESSES = 4000
"""Files. With fewer, other processes would take longer to start than they save."""
_BATCH = 200


def absolute(folder: str | Path) -> Path:
    """Links are kept, unless `..` makes it matter where they lead."""
    return Path(folder).resolve() if ".." in Path(folder).parts else Path(folder).absolute()


class Tree:
    """A folder's files, or each patient's files as if they were in a folder named by the ID.

    Attributes:
        root: The folder, if there is one.
        files: Each file by its path under that.
        under: For each file or folder, the files that are in it at any depth.
    """

    def __init__(self, source: str | Path | Mapping[str, Sequence[str | Path]], workers: Workers) -> None:
        self.root: Path | None = None
        if isinstance(source, Mapping):
            owned = ((patient, Path(file).absolute()) for patient, files in source.items() for file in files)
            self.files: dict[Parts, Path] = {(owner, str(at)): file for at, (owner, file) in enumerate(owned)}
        elif existing(source).is_dir():
            self.root = absolute(source)
            self.files = {file.parts[len(self.root.parts) :]: file for file in files_under(self.root)}
        else:
            raise InputError(f"{source} is not a folder. Give the folder that holds all the patients.")
        self.name = str(source) if self.root else "the chosen patients"
        if not self.files:
            raise InputError(f"There are no files in {self.name}.")
        self.under = self._real = _under(self.files)
        self._series: dict[Parts, list[Series]] = {}
        self._workers = workers

    @cached_property
    def formats(self) -> dict[Path, Format | None]:
        return {file: file_format(file) for file in self.files.values()}

    @property
    def is_by_header(self) -> bool:
        """Whether `group_by_header` has replaced the real folders."""
        return self.under is not self._real

    def group_by_header(self) -> None:
        """Treat each DICOM file as if it lay in a folder named by its patient's ID. No pattern matches the others."""
        from EntropyRadiomicsLib.io.dicom.inventory import patient_ids

        files = list(self.files.values())
        batches = [files[at : at + _BATCH] for at in range(0, len(files), _BATCH)]
        owners = [owner for batch in self._map(patient_ids, batches, "Reading IDs") for owner in batch]
        if not any(owners):
            raise InputError(f"No file in {self.name} is DICOM with a patient's ID. Describe its paths with a pattern.")
        self.files = {(owner, str(at)): file for at, (owner, file) in enumerate(zip(owners, files, strict=True))}
        self.under, self._series = _under(self.files), {}

    def read(self, homes: Iterable[Parts]) -> None:
        """Read the headers in these patients' folders. Each is read alone, as anonymisers may reuse UIDs."""
        if unread := [home for home in dict.fromkeys(homes) if home not in self._series]:
            from EntropyRadiomicsLib.io.dicom.inventory import inventory

            found = self._map(inventory, [self.under[home] for home in unread], "Reading headers")
            self._series.update(zip(unread, found, strict=True))

    def series(self, home: Parts) -> list[Series]:
        """The series and segmentations in a patient's folder."""
        self.read([home])
        return self._series[home]

    def _map(self, read: Callable[[list[Path]], Result], batches: list[list[Path]], stage: str) -> list[Result]:
        is_small = sum(map(len, batches)) < WORTH_PROCESSES
        return self._workers.map(read, batches, stage=stage, small=is_small)

    def address(self, series: Series, home: Parts) -> str:
        """The shortest path that means this series of the patient's folder, and no other."""
        if len(series.files) == 1:
            return str(series.files[0])
        folder = series.folder
        if self.root is None:  # the folder may hold files that were not given
            return f"{folder}#{series.uid}"
        if self.is_by_header:  # it may hold other patients, whose series have the same numbers
            beside = set(self._real[folder.relative_to(self.root).parts]).difference(series.files)
            return f"{folder}#{series.uid}" if any(self.formats[file] == "dicom" for file in beside) else str(folder)
        others = [
            other.number
            for other in self.series(home)
            if other is not series and not other.is_mask and any(folder in file.parents for file in other.files)
        ]
        return f"{folder}#{series.uid if series.number in others else series.number}" if others else str(folder)

    def shown(self, path: str | Path) -> str:
        """A path as a message gives it."""
        return Path(os.path.relpath(path, self.root)).as_posix() if self.root else str(path)


def _under(files: dict[Parts, Path]) -> dict[Parts, list[Path]]:
    under: dict[Parts, list[Path]] = defaultdict(list)
    for parts, file in files.items():
        for depth in range(len(parts) + 1):
            under[parts[:depth]].append(file)
    return under
