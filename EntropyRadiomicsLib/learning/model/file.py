"""The model file: a zip archive of `model.json` and the raw bytes of its arrays. Reading one runs no code."""

from __future__ import annotations

import json
import zipfile
import zlib
from dataclasses import fields, is_dataclass
from functools import cache
from pathlib import Path
from types import UnionType
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

import numpy as np
from pydantic import BaseModel, TypeAdapter

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.files import replacing
from EntropyRadiomicsLib.core.version import VERSION
from EntropyRadiomicsLib.stats.arrays import Floats, Integers

FORMAT = 1
MANIFEST = "model.json"
MAX_BYTES = 1 << 30
MAX_MANIFEST_BYTES = 1 << 25
Model = TypeVar("Model")
_BAD_ARCHIVE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError)
_BAD_CONTENTS = (LookupError, TypeError, ValueError, OverflowError, MemoryError)


def write_model(model: object, path: Path) -> None:
    """Write a dataclass. The same model gives the same bytes."""
    arrays: dict[str, bytes] = {}
    manifest = {"format": FORMAT, "written_by": VERSION, "model": _plain(model, arrays)}
    entries = {MANIFEST: json.dumps(manifest, indent=1, allow_nan=False).encode(), **arrays}
    if sum(map(len, entries.values())) > MAX_BYTES:
        raise InputError(f"The model is larger than {MAX_BYTES >> 20:,} MB. Select fewer features or grow fewer trees.")
    with replacing(path) as partial, zipfile.ZipFile(partial, "w") as archive:
        for name, content in entries.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, compresslevel=1)


def read_model(kind: type[Model], path: Path) -> Model:
    """Rebuild a dataclass. Its annotations, never the file, decide which types are made."""
    if not path.is_file():
        raise InputError(f"There is no model file at {path}. Give the model.ermodel of a study folder.")
    try:
        with zipfile.ZipFile(path) as archive:
            sizes = sum(entry.file_size for entry in archive.infolist())
            if sizes > MAX_BYTES or archive.getinfo(MANIFEST).file_size > MAX_MANIFEST_BYTES:
                raise InputError(f"{path} is too large to be a model: it unpacks to {sizes >> 20:,} MB.")
            reader = _Reader(archive)
            manifest = json.loads(reader.take(MANIFEST))
            if manifest["format"] != FORMAT:
                raise InputError(
                    f"{path} has model format {manifest['format']}, and this version reads format {FORMAT}. "
                    "Update entropy-radiomics."
                )
            return reader.build(kind, manifest["model"])
    except InputError:
        raise
    except _BAD_ARCHIVE + _BAD_CONTENTS as error:
        reason = str(error).partition("\n")[0][:200]
        raise InputError(
            f"{path} is damaged or is not a model file ({reason}). Copy it again, or rerun the study. "
            f"If a version later than {VERSION} wrote it, update entropy-radiomics."
        ) from None


def _plain(value: Any, arrays: dict[str, bytes]) -> Any:
    if isinstance(value, np.ndarray):
        name = f"arrays/{len(arrays)}"
        arrays[name] = value.astype("<f8" if value.dtype.kind == "f" else "<i8").tobytes()
        return {"array": name, "shape": value.shape}
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json")
    if is_dataclass(value):
        return {field.name: _plain(getattr(value, field.name), arrays) for field in fields(value)}
    return [_plain(each, arrays) for each in value] if isinstance(value, tuple) else value


class _Reader:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._unread = {entry.filename: entry for entry in archive.infolist()}
        self._hints = cache(get_type_hints)
        self._adapters = cache(TypeAdapter)

    def take(self, name: str) -> bytes:
        """An entry, once only and no longer than it claims, so that the limit on the whole holds."""
        entry = self._unread.pop(name)
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError("unknown compression")
        with self._archive.open(entry) as content:
            return content.read(entry.file_size + 1)

    def build(self, kind: Any, plain: Any) -> Any:
        options = get_args(kind)
        if kind in (Floats, Integers):
            array = np.frombuffer(self.take(plain["array"]), "<f8" if kind == Floats else "<i8")
            if not np.isfinite(array).all():
                raise ValueError("an array holds a value that is not finite")
            return array.reshape(plain["shape"])
        if isinstance(kind, type) and is_dataclass(kind):
            return kind(**{name: self.build(self._hints(kind)[name], value) for name, value in dict(plain).items()})
        if get_origin(kind) is UnionType and all(map(is_dataclass, options)):
            return self.build({option.kind: option for option in options}[plain["kind"]], plain)
        if get_origin(kind) is tuple:
            return tuple(self.build(options[0], each) for each in plain)
        return self._adapters(kind).validate_python(plain)
