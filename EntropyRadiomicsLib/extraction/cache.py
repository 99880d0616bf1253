"""Finished cases on disk, so that a run resumes and recomputes only what changed."""

from __future__ import annotations

import gzip
import hashlib
import json
import zlib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from EntropyRadiomicsLib.core.case import Case, CaseResult, Engine, Row
from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.files import check_writable, file_digest, write_whole
from EntropyRadiomicsLib.core.measurements import Measurements
from EntropyRadiomicsLib.core.threads import thread_map
from EntropyRadiomicsLib.core.version import versions
from EntropyRadiomicsLib.io.load_image import source_files

_FileStates = dict[Path, tuple[int, ...]]


class _Snapshot(NamedTuple):
    """The digest of an image or a mask, and the sizes and times that its files had before they were read for it."""

    digest: str
    states: _FileStates


class CaseCache:
    """One file a case, named by a digest of all that its values depend on: file contents, settings and software."""

    def __init__(self, folder: Path, cases: Sequence[Case], settings: str, engine: Engine) -> None:
        check_writable(folder / "case.json.gz")
        sources = {source for case in cases for source in case.sources if isinstance(source, str | Path)}
        self.software = software_digest(engine)
        self._cases = cases
        self._snapshots = dict(zip(sources, thread_map(_snapshot, sources), strict=True))
        keys = (self._key(case, settings) for case in cases)
        self._paths = [folder / f"{key}.json.gz" if key else None for key in keys]

    def load(self, index: int) -> list[CaseResult] | None:
        """The stored results of a case, or None if it must be computed."""
        path = self._paths[index]
        if path is None:
            return None
        try:
            stored = json.loads(gzip.decompress(path.read_bytes()))
        except (OSError, EOFError, ValueError, zlib.error):  # absent, or damaged by a power cut
            return None
        if stored["quoted"] not in ([], self._folders(index)):
            return None
        return [
            CaseResult(
                [Row(row["identity"], row["diagnostics"], Measurements(**row["measurements"])) for row in part["rows"]]
            )
            for part in stored["results"]
        ]

    def store(self, index: int, results: list[CaseResult]) -> None:
        """Keep a case, unless a part of it failed or one of its files has changed since the run began."""
        path = self._paths[index]
        if path is None or any(result.failures for result in results) or self._has_changed(self._cases[index]):
            return
        text, folders = json.dumps(results, default=vars), self._folders(index)
        quoted = folders if any(json.dumps(folder)[1:-1] in text for folder in folders) else []
        entry = f'{{"quoted": {json.dumps(quoted)}, "results": {text}}}'
        write_whole(path, gzip.compress(entry.encode(), compresslevel=1), sync=False)

    def _key(self, case: Case, settings: str) -> str | None:
        """None for a case that is held in memory or has an unreadable file."""
        snapshots = [self._snapshots[source] if isinstance(source, str | Path) else None for source in case.sources]
        if None in snapshots:
            return None
        images = [(sequence, image is None) for sequence, image in case.images.items()]
        shared_files = [case.sources.index(source) for source in case.sources]
        layout = [case.patient, case.segments, case.trained_segments, images, list(case.masks), shared_files]
        return _digest([self.software, settings, layout, [snapshot.digest for snapshot in snapshots if snapshot]])

    def _folders(self, index: int) -> list[str]:
        """Where the case's files are. A case may move and keep its entry, unless a message there quotes the place."""
        return [str(Path(str(source)).parent) for source in self._cases[index].sources]

    def _has_changed(self, case: Case) -> bool:
        before = {source: self._snapshots[source] for source in case.sources if isinstance(source, str | Path)}
        try:
            return any(not snapshot or snapshot.states != _states(source) for source, snapshot in before.items())
        except (OSError, InputError):
            return True


def software_digest(engine: Engine) -> str:
    """A digest of the engine, this library's code and its dependencies' versions."""
    return _digest([engine, versions(engine), _code_digest()])


def _snapshot(source: str | Path) -> _Snapshot | None:
    """Hash a source's files, and its name, whose `#N` chooses a series or a volume of the same files."""
    try:
        states = _states(source)
        files = [[path.relative_to(_base(path, source)).as_posix(), file_digest(path)] for path in states]
    except (OSError, InputError):  # the case's own run reports the cause
        return None
    return _Snapshot(_digest([Path(source).name, files]), states) if files else None


def _base(path: Path, source: str | Path) -> Path:
    return Path(source).parent if path.is_relative_to(Path(source).parent) else path.parent


def _states(source: str | Path) -> _FileStates:
    statuses = {path: path.stat() for path in source_files(source)}
    return {path: (each.st_ino, each.st_size, each.st_mtime_ns, each.st_ctime_ns) for path, each in statuses.items()}


@cache
def _code_digest() -> str:
    """Hash the library's code, which an install from git can change without changing the version."""
    files = sorted(Path(__file__).parents[1].rglob("*.py"), key=Path.as_posix)
    return _digest([path.read_text(encoding="utf-8") for path in files])


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:32]
