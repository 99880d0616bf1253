"""The model file: a zip archive of `model.json` and the raw bytes of its arrays. Reading one runs no code.

Each part of a model is a record with a `kind`, and with the keys that its class declares by `stored`.
"""

from __future__ import annotations

import json
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import is_dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

import numpy as np
from pydantic import BaseModel, TypeAdapter

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.files import replacing
from EntropyRadiomicsLib.core.version import VERSION
from EntropyRadiomicsLib.learning.model.migration import MIGRATIONS
from EntropyRadiomicsLib.learning.stored import LAYOUTS
from EntropyRadiomicsLib.stats.arrays import Floats, Integers

FORMAT = 2
MANIFEST = "model.json"
MAX_BYTES = 1 << 30
MAX_MANIFEST_BYTES = 1 << 25
Model = TypeVar("Model")
_BAD_ARCHIVE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError)
_BAD_CONTENTS = (LookupError, AttributeError, TypeError, ValueError, OverflowError, MemoryError)


def write_model(model: object, path: Path, privacy_notice: str) -> None:
    """Write a model in the current format. The same model gives the same bytes.

    A notice of patient data heads the manifest, and is the archive's comment, which unzip programs show.
    """
    arrays: dict[str, bytes] = {}
    notice = {"notice": privacy_notice} if privacy_notice else {}
    manifest = {**notice, "format": FORMAT, "written_by": VERSION, "model": _plain(model, arrays)}
    entries = {MANIFEST: json.dumps(manifest, indent=1, allow_nan=False).encode(), **arrays}
    if sum(map(len, entries.values())) > MAX_BYTES:
        raise InputError(f"The model is larger than {MAX_BYTES >> 20:,} MB. Select fewer features or grow fewer trees.")
    with replacing(path) as partial, zipfile.ZipFile(partial, "w") as archive:
        archive.comment = privacy_notice.encode()
        for name, content in entries.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, compresslevel=1)


def read_model(cls: type[Model], path: Path) -> Model:
    """Read a model of any format so far. Only `stored` classes are made, each where the annotations allow it."""
    if not path.is_file():
        raise InputError(f"There is no model file at {path}. Give the model.ermodel of a study folder.")
    try:
        with zipfile.ZipFile(path) as archive:
            sizes = sum(entry.file_size for entry in archive.infolist())
            if sizes > MAX_BYTES or archive.getinfo(MANIFEST).file_size > MAX_MANIFEST_BYTES:
                raise InputError(f"{path} is too large to be a model: it unpacks to {sizes >> 20:,} MB.")
            reader = _Reader(archive)
            manifest = json.loads(reader.take(MANIFEST))
            version, model = manifest["format"], manifest["model"]
            while version in MIGRATIONS:
                version, model = version + 1, MIGRATIONS[version](model)
            if version != FORMAT:
                raise InputError(
                    f"{path} has model format {version}, and this version reads formats up to {FORMAT}. "
                    "Update entropy-radiomics."
                )
            return reader.build(cls, model)
    except InputError:
        raise
    except _BAD_ARCHIVE + _BAD_CONTENTS as error:
        reason = str(error).partition("\n")[0][:200]
        raise InputError(
            f"{path} is damaged or is not a model file ({reason}). Copy it again, or rerun the study. "
            f"If a version later than {VERSION} wrote it, update entropy-radiomics."
        ) from None


_hints: Callable[[Any], dict[str, Any]] = cache(get_type_hints)


def _plain(value: Any, arrays: dict[str, bytes], wanted: Any = None) -> Any:
    """Turn a value into JSON. An array is written as the type that is wanted, since it is read as that."""
    if isinstance(value, np.ndarray):
        name = f"arrays/{len(arrays)}"
        arrays[name] = value.astype("<i8" if wanted == Integers else "<f8", casting="same_kind").tobytes()
        return {"array": name, "shape": value.shape}
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json")
    if is_dataclass(value):
        kind, attributes = LAYOUTS[type(value)]
        hints = _hints(type(value))
        return {"kind": kind} | {key: _plain(getattr(value, n), arrays, hints[n]) for key, n in attributes.items()}
    return [_plain(each, arrays, *get_args(wanted)[:1]) for each in value] if isinstance(value, tuple) else value


class _Reader:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._unread = {entry.filename: entry for entry in archive.infolist()}
        self._adapters = cache(TypeAdapter)
        self._classes = {layout.kind: cls for cls, layout in LAYOUTS.items()}
        self._bases = {base for cls in LAYOUTS for base in cls.__mro__}

    def take(self, name: str) -> bytes:
        """Read an entry, once only and no longer than it claims, so that the limit on the whole holds."""
        entry = self._unread.pop(name)
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError("unknown compression")
        with self._archive.open(entry) as content:
            return content.read(entry.file_size + 1)

    def build(self, wanted: Any, plain: Any) -> Any:
        """Make a value of the wanted type from its JSON."""
        if wanted in (Floats, Integers):
            array = np.frombuffer(self.take(plain["array"]), "<f8" if wanted == Floats else "<i8")
            if not np.isfinite(array).all():
                raise ValueError("an array holds a value that is not finite")
            return array.reshape(plain["shape"])
        base = get_origin(wanted) or wanted
        if base is tuple:
            return tuple(self.build(get_args(wanted)[0], each) for each in plain)
        if base not in self._bases:
            return self._adapters(wanted).validate_python(plain)
        cls = self._classes[plain.pop("kind")]
        if not issubclass(cls, base):
            raise ValueError(f"a record of the kind '{LAYOUTS[cls].kind}' is out of place")
        values = {LAYOUTS[cls].attributes[key]: value for key, value in plain.items()}
        return cls(**{name: self.build(_hints(cls)[name], value) for name, value in values.items()})
