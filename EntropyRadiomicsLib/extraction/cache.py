"""Finished cases on disk, so that a run resumes and recomputes only what changed."""

from __future__ import annotations

import gzip
import hashlib
import json
import zlib
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from EntropyRadiomicsLib.core.case import Case, CaseResult, Row
from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.files import replacing
from EntropyRadiomicsLib.core.measurements import Measurements
from EntropyRadiomicsLib.core.threads import thread_map
from EntropyRadiomicsLib.core.version import versions
from EntropyRadiomicsLib.io.images.load import source_files


class CaseCache:
    """One file a case, named by a digest of all that its values depend on: file contents, settings and code."""

    def __init__(self, folder: Path, cases: Sequence[Case], settings: str) -> None:
        sources = {source for case in cases for source in case.sources if isinstance(source, str | Path)}
        digests = dict(zip(sources, thread_map(_source_digest, sources), strict=True))
        shared = _digest([settings, versions(), _code_digest()])
        keys = (_case_digest(case, digests, shared) for case in cases)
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
        return [
            CaseResult(
                [Row(row["identity"], row["diagnostics"], Measurements(**row["measurements"])) for row in part["rows"]],
                part["failures"],
            )
            for part in stored
        ]

    def store(self, index: int, results: list[CaseResult]) -> None:
        if path := self._paths[index]:
            with replacing(path) as partial:
                partial.write_bytes(gzip.compress(json.dumps(results, default=vars).encode(), compresslevel=1))


def _case_digest(case: Case, digests: dict[str | Path, str | None], shared: str) -> str | None:
    """None for a case that is held in memory or has an unreadable file."""
    parts = {}
    for role, sources in (("image", case.images), ("mask", case.masks)):
        for sequence, source in sources.items():
            digest = digests[source] if isinstance(source, str | Path) else None
            if source is not None and digest is None:
                return None
            parts[f"{role}_{sequence}"] = digest
    return _digest([shared, case.patient, case.segments, parts])


def _source_digest(source: str | Path) -> str | None:
    try:
        return _digest([[path.name, _file_digest(path)] for path in source_files(source)])
    except (OSError, InputError):  # the case's own run reports the cause
        return None


@cache
def _code_digest() -> str:
    """An install from git can change the code without changing the version."""
    return _digest([_file_digest(path) for path in sorted(Path(__file__).parents[1].rglob("*.py"))])


def _file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:32]
