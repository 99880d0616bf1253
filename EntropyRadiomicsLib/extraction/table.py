"""A feature table, and the files beside it: its notes, its protocol and the versions that made it."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import pandas as pd

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.files import file_digest, staging, write_whole
from EntropyRadiomicsLib.core.typed import as_meant
from EntropyRadiomicsLib.core.version import versions
from EntropyRadiomicsLib.extraction.table_files import (
    PROTOCOL_COLUMN,
    RECORD_KEYS,
    Note,
    companions,
    recorded_digests,
    table_outputs,
    write_protocol,
)
from EntropyRadiomicsLib.io.outputs import guard_outputs
from EntropyRadiomicsLib.io.tables.features import read_features, read_table
from EntropyRadiomicsLib.io.tables.write import write_table
from EntropyRadiomicsLib.protocol import Protocol, load_protocol, preset_names
from EntropyRadiomicsLib.protocol.loading import EARLIER_PRESETS
from EntropyRadiomicsLib.protocol.stamp import stamps_differ

FORMAT = 1


@dataclass(frozen=True, eq=False)
class FeatureTable:
    """One row a region, with the reason for each missing value.

    Attributes:
        protocol: What the features were measured with, or None where that is not known.
        recorded_versions: The versions that measured a table that was loaded from disk.
    """

    frame: pd.DataFrame
    protocol: Protocol | None = None
    note_list: Sequence[Note] = ()
    engine: str = "native"
    recorded_versions: dict[str, str] = field(default_factory=dict)

    @cached_property
    def notes(self) -> pd.DataFrame:
        """`row`, `patient`, `kind`, `feature` and `message`."""
        return pd.DataFrame(list(self.note_list), columns=list(Note._fields)).astype({"row": "Int64"})

    @property
    def failures(self) -> list[str]:
        """A message for each case or segment that gave no row."""
        return [note.message for note in self.note_list if note.kind == "failed"]

    @property
    def warnings(self) -> list[str]:
        """Each distinct warning, the commonest first. In a table of several rows, it says whom it concerns."""
        patients: dict[str, list[str]] = {}
        for note in self.note_list:
            if note.kind == "warning":
                patients.setdefault(note.message, []).append(note.patient if len(self.frame) > 1 else "")
        return [_concerning(text, patients[text]) for text in sorted(patients, key=lambda text: -len(patients[text]))]

    @property
    def stamp(self) -> str | None:
        """The `Protocol.stamp` that the rows carry; None in another tool's table."""
        return next(iter(_stamps(self.frame)), None)

    def measured_as(self, protocol: Protocol) -> bool:
        """Whether the features are known to be what this protocol would give."""
        stamp = self.protocol.stamp if self.protocol else self.stamp
        return stamp is not None and protocol.made(stamp)

    def save(self, path: str | Path, *, overwrite: bool = False) -> None:
        """Write the table as CSV, TSV or xlsx, and the files that go beside it: all of them, or none.

        Args:
            overwrite: Also replace files that are not those of an earlier feature table, or were edited since.

        Example:
            >>> extract_table("cohort.csv").save("features.xlsx")
        """
        path = Path(as_meant(path))
        outputs = table_outputs(path)
        guard_outputs(outputs, overwrite=overwrite)
        with staging(path.parent, path.name) as stage:
            self.write(stage.new / path.name, recorded_digests(path))
            stage.commit([output.path.name for output in outputs])

    def write(self, path: Path, earlier: Mapping[str, str] | None = None) -> None:
        """Write the files of `save` into a folder that holds nothing else. `earlier` are the digests to carry over."""
        beside, libraries = companions(path), self.recorded_versions
        write_table(self.frame, path)
        write_table(self.notes, beside.notes)
        if self.protocol is not None:
            write_protocol(self.protocol, beside.protocol)
            libraries = libraries or versions(self.engine)
        record = {"format": FORMAT, "stamps": _stamps(self.frame), "engine": self.engine, "versions": libraries}
        digests = {name: digest for name, digest in (earlier or {}).items() if name != path.name}
        digests[path.name] = file_digest(path)
        write_whole(beside.versions, json.dumps(record | {"digests": digests}, indent=2))

    @classmethod
    def load(
        cls, source: str | Path | pd.DataFrame, *, text_columns: Sequence[str] = (), likely: Protocol | None = None
    ) -> FeatureTable:
        """Read a table of ours or of another tool.

        Without the files beside it, a table of ours still reveals its protocol if that is a preset or `likely`.

        Example:
            >>> FeatureTable.load("features.csv").failures
        """
        source = as_meant(source)
        frame = read_features(source, text_columns=text_columns)
        stamps = _stamps(frame)
        if not stamps:
            return cls(frame)
        table = None if isinstance(source, pd.DataFrame) else cls._with_companions(frame, Path(source))
        if table is None:
            candidates = (load_protocol(name) for name in (likely or "default", *preset_names(), *EARLIER_PRESETS))
            table = cls(frame, next((protocol for protocol in candidates if all(map(protocol.made, stamps))), None))
        if table.protocol is None and any(stamps_differ(stamps[0], stamp) for stamp in stamps):
            raise InputError(
                f"The rows of this table were measured with different protocols ({', '.join(stamps)}), so their values "
                "cannot be compared. Extract all cases with one protocol."
            )
        return table

    @classmethod
    def _with_companions(cls, frame: pd.DataFrame, path: Path) -> FeatureTable | None:
        """None if a file is missing, or was left by another table of the same name."""
        beside = companions(path)
        if not all(file.is_file() for file in beside):
            return None
        try:
            record = json.loads(beside.versions.read_bytes())
            version, stamps, engine, libraries = (record[key] for key in RECORD_KEYS)
        except (ValueError, KeyError, TypeError):
            raise InputError(f"{beside.versions} is damaged. Delete it, or extract the table again.") from None
        if version != FORMAT:
            raise InputError(f"{beside.versions} has format {version}. Update entropy-radiomics to read it.")
        found = _stamps(frame)
        protocol = load_protocol(beside.protocol) if set(stamps) & set(found) else None
        if protocol is None or not (stamps == found or all(map(protocol.made, found))):
            return None
        if stamps != found:  # rows were added, so the notes' row numbers no longer hold
            return cls(frame, protocol)
        notes, written = _read_notes(beside.notes), list(recorded_digests(path))
        if path.name in written[:-1]:
            lost = f"The notes of {path.name}, on failed cases too, were replaced by those of {written[-1]}."
            notes = [Note(None, "", "warning", "", lost)]
        return cls(frame, protocol, notes, engine, libraries)


def _concerning(warning: str, patients: list[str]) -> str:
    """`patients` has an entry for each row with this warning."""
    first, *others = dict.fromkeys(patients)
    if not first:
        return warning
    whose = f"{len(patients):,} rows, of {first} and {len(others):,} more" if others else first
    return f"{whose}: {warning}"


def _stamps(frame: pd.DataFrame) -> list[str]:
    return sorted(filter(None, frame[PROTOCOL_COLUMN].dropna().unique())) if PROTOCOL_COLUMN in frame else []


def _read_notes(path: Path) -> list[Note]:
    cells = read_table(path).reindex(columns=list(Note._fields)).fillna("")
    return [Note(int(row) if row.isdecimal() else None, *rest) for row, *rest in cells.itertuples(index=False)]
