"""Checking outputs before the work: each can be written, and replaces nothing but an earlier output of its kind."""

from __future__ import annotations

import json
import os
import warnings
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from EntropyRadiomicsLib.core.errors import InputError, WouldReplaceError
from EntropyRadiomicsLib.core.files import check_writable
from EntropyRadiomicsLib.core.typed import as_meant
from EntropyRadiomicsLib.core.wording import listing
from EntropyRadiomicsLib.io import formats
from EntropyRadiomicsLib.io.addresses import address
from EntropyRadiomicsLib.io.load_image import source_files
from EntropyRadiomicsLib.io.tables.sheets import read_sheet
from EntropyRadiomicsLib.io.tables.write import check_table_path

_OTHER_CONTENT = (OSError, EOFError, ValueError, LookupError, TypeError, SyntaxError, zipfile.BadZipFile, zlib.error)


class Output(NamedTuple):
    """A file to write, what a message calls it, and the test of whether an existing file's content is of that kind."""

    path: Path
    kind: str
    recognises: Callable[[Path], bool]

    def is_foreign(self) -> bool:
        """Whether there is a file with other content. An empty file holds nothing to lose."""
        try:
            return self.path.exists() and not (self.path.is_file() and self._is_ours())
        except _OTHER_CONTENT:
            return True

    def _is_ours(self) -> bool:
        return self.path.stat().st_size == 0 or self.recognises(self.path)


def guard_outputs(outputs: Sequence[Output], inputs: Iterable[object] = (), *, overwrite: bool) -> None:
    """Refuse outputs that cannot be written or are inputs and, without `overwrite`, those that replace other files."""
    for output in outputs:
        check_writable(output.path)
    if existing := {_identity(output.path): output.path for output in outputs if output.path.exists()}:
        for file in _files_of(inputs):
            if path := existing.get(_identity(file)):
                raise InputError(f"The output {path} is also an input, and would be overwritten. Choose another place.")
    if not overwrite and (foreign := [output for output in outputs if output.is_foreign()]):
        files = listing(f"{output.path} (as {output.kind})" for output in foreign)
        raise WouldReplaceError(
            f"This would replace what entropy-radiomics did not write, or what was edited since: {files}. "
            "Choose another place, or allow it with --overwrite.",
            tuple(str(output.path) for output in foreign),
        )


def table_output(path: str | Path, kind: str, has_its_columns: Callable[[list[str]], bool]) -> Output:
    """A table that is known by its columns."""
    check_table_path(path)
    return Output(Path(path), kind, lambda file: has_its_columns(written_columns(file)))


def written_columns(path: Path) -> list[str]:
    """The columns of a table; none for a workbook that `write_table` did not leave as it is."""
    if path.suffix.lower() == ".xlsx" and written_sheets(path) != ["table"]:
        return []
    return list(read_sheet(path, most_rows=1).columns)


def written_sheets(path: Path) -> list[str]:
    """The names of a workbook's sheets; none if it says that somebody has saved it in a spreadsheet program."""
    import openpyxl

    with path.open("rb") as stream, warnings.catch_warnings(action="ignore"):
        book = openpyxl.load_workbook(stream, read_only=True)
        return [] if book.properties.lastModifiedBy else list(book.sheetnames)


def json_object(path: Path) -> dict[str, Any]:
    """The object in a JSON file; an empty one if there is no such file or object."""
    with suppress(OSError, ValueError):
        if isinstance(content := json.loads(path.read_bytes()), dict):
            return content
    return {}


def _files_of(inputs: Iterable[object]) -> Iterator[Path]:
    """The inputs that are files, with the slices of DICOM folders and the voxels of detached headers."""
    for source in {as_meant(source) for source in inputs if isinstance(source, str | os.PathLike)}:
        is_folder = os.path.isdir(address(Path(source)).path)  # noqa: PTH112
        with suppress(InputError):  # the run itself reports an input that cannot be read
            yield from (f for f in source_files(Path(source)) if not is_folder or formats.file_format(f) == "dicom")


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino
