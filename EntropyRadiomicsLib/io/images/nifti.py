"""The voxels of a NIfTI file. ITK's own reader turns NaN into 0, and pads a truncated file without a word."""

from __future__ import annotations

import gzip
import math
import struct
import zlib
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from EntropyRadiomicsLib.io.formats import damaged, data_files, head
from EntropyRadiomicsLib.io.images.raster import native

if TYPE_CHECKING:
    import SimpleITK as sitk

_TYPES = {2: "u1", 4: "i2", 8: "i4", 16: "f4", 64: "f8", 256: "i1", 512: "u2", 768: "u4", 1024: "i8", 1280: "u8"}
_CHUNK = 1 << 20


def read_voxels(path: Path, reader: sitk.ImageFileReader) -> NDArray[Any] | None:
    """The values, flat and scaled, of a file whose header the reader has read. None if they are not scalars."""
    header = _read(path, 0, 348).tobytes()
    order = "<" if struct.unpack_from("<i", header)[0] in (348, 540) else ">"
    if struct.unpack_from(f"{order}i", header)[0] == 348:
        code, bits, offset, slope, intercept = struct.unpack_from(f"{order}hh34xfff", header, 70)
    else:
        code, bits, offset, slope, intercept = struct.unpack_from(f"{order}hh152xqdd", header, 12)
    if not 0 <= offset < 2**31:
        raise damaged(path, "its header does not say where the voxels start")
    parts = data_files(path)
    length = math.prod(reader.GetSize()) * bits // 8
    stored = _read(parts[0], int(offset), length) if parts else _read(path, max(int(offset), 348), length)
    if code not in _TYPES or reader.GetNumberOfComponents() != 1:
        return None
    if bits != 8 * np.dtype(_TYPES[code]).itemsize:
        raise damaged(path, "its header gives two sizes for a voxel")
    values = native(stored.view(order + _TYPES[code]))
    if not slope or not math.isfinite(slope + intercept) or (slope, intercept) == (1, 0):
        return values
    return _scaled(values, slope, intercept)


def _scaled(values: NDArray[Any], slope: float, intercept: float) -> NDArray[Any]:
    """Computed in double precision and kept in single, as ITK does, so that other tools see the same values."""
    scaled = np.empty(values.shape, np.float64 if values.dtype == np.float64 else np.float32)
    for start in range(0, values.size, _CHUNK):
        scaled[start : start + _CHUNK] = values[start : start + _CHUNK].astype(np.float64) * slope + intercept
    return scaled


def _read(path: Path, offset: int, length: int) -> NDArray[np.uint8]:
    buffer = np.empty(length, np.uint8)
    try:
        with gzip.open(path) if head(path, 2) == b"\x1f\x8b" else path.open("rb") as stream:
            stream.seek(offset)
            filled = sum(stream.readinto(buffer[at : at + _CHUNK].data) for at in range(0, length, _CHUNK))
            stream.read(1)  # at the end of a gzip stream, this tests its checksum
    except (OSError, EOFError, zlib.error) as error:
        raise damaged(path, str(error)) from error
    if filled < length:
        raise damaged(path, f"it holds {filled:,} of {length:,} bytes")
    return buffer
