"""The files of a feature table, and how an earlier one is told from a user's own or edited file."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from EntropyRadiomicsLib.core.files import file_digest, write_whole
from EntropyRadiomicsLib.io.outputs import Output, json_object, table_output, written_columns
from EntropyRadiomicsLib.io.tables.write import check_table_path
from EntropyRadiomicsLib.protocol import Protocol, load_protocol, names, protocol_yaml

PROTOCOL_COLUMN = "diagnostics_protocol"
RECORD_KEYS = ("format", "stamps", "engine", "versions")


class Note(NamedTuple):
    """Something to know about a table. `kind` is "undefined", "estimate", "warning" or "failed".

    `row` counts the table's rows from 1, and is None for a failed case or a note on the whole table.
    """

    row: int | None
    patient: str
    kind: str
    feature: str
    message: str


class Companions(NamedTuple):
    notes: Path
    protocol: Path
    versions: Path

    @property
    def cache(self) -> Path:
        """The folder of finished cases."""
        return self.protocol.with_suffix("").with_suffix(".cache")


def companions(path: Path) -> Companions:
    """The files that go beside a table: `features.notes.csv` and so on for `features.csv`."""
    stem = Path(path.name.removesuffix(".gz")).stem
    return Companions(*(path.with_name(f"{stem}.{end}") for end in ("notes.csv", "protocol.yaml", "versions.json")))


def table_outputs(path: Path, recognises: Callable[[Path], bool] | None = None) -> list[Output]:
    """A feature table's files, each after those by which it is recognised."""
    check_table_path(path)
    beside = companions(path)
    record = json_object(beside.versions)

    def measured_the_table(protocol: Protocol) -> bool:
        return "digests" not in record and any(map(protocol.made, record.get("stamps", ())))

    return [
        Output(beside.versions, "a table's record of versions", lambda _: record.keys() >= set(RECORD_KEYS)),
        protocol_output(beside.protocol, measured_the_table),
        table_output(beside.notes, "a table's notes", lambda columns: columns == list(Note._fields)),
        Output(path, "a feature table", recognises or is_feature_table),
    ]


def recorded_digests(path: Path) -> dict[str, str]:
    """The SHA-256 of each table that shares this one's companions, as a CSV and an xlsx do. They describe the last."""
    digests = json_object(companions(path).versions).get("digests")
    return digests if isinstance(digests, dict) else {}


def is_feature_table(path: Path) -> bool:
    """Whether a table is unchanged since it was saved or, where no digest records that, has only our columns."""
    if digest := recorded_digests(path).get(path.name):
        return digest == file_digest(path)
    columns = written_columns(path)
    if columns[:1] != ["patient"] or PROTOCOL_COLUMN not in columns:
        return False
    measured = columns[columns.index(PROTOCOL_COLUMN) :]
    return all(name.startswith(names.DIAGNOSTICS) or names.parse(name) for name in measured)


def write_protocol(protocol: Protocol, path: Path) -> None:
    """Write every setting, under a comment whose digest shows whether the file is edited later."""
    text = protocol_yaml(protocol)
    write_whole(path, f"{_signature(text)}\n{text}")


def protocol_output(path: Path, made_its_neighbours: Callable[[Protocol], bool]) -> Output:
    """A protocol file. Release 0.1.0 wrote no digest, so the files beside it must vouch for one of that release."""

    def recognises(file: Path) -> bool:
        text = file.read_text(encoding="utf-8")
        first, _, rest = text.partition("\n")
        if first != "format: 1":
            return first == _signature(rest)
        return not re.search(r"\s#|\nextends:", text) and made_its_neighbours(load_protocol(file))

    return Output(path, "the protocol that ran", recognises)


def _signature(text: str) -> str:
    digest = hashlib.sha256(text.encode()).hexdigest()[:10]
    return f"# Written by entropy-radiomics ({digest}). Once edited, it is not replaced without --overwrite."
