"""Compressed voxels, checked against their checksum. Decoders stop reading before it, so a damaged file would pass."""

from __future__ import annotations

import gzip
import os
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from io import BufferedIOBase
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from EntropyRadiomicsLib.io.formats import damaged, head

BEST_DEFLATE_RATIO = 1040
_CHUNK = 1 << 20
_GZIP_OR_ZLIB = 32 + zlib.MAX_WBITS


def read_start(path: Path, length: int) -> bytes:
    """The first bytes of a plain or a gzipped file."""
    with _opened(path) as stream:
        return stream.read(length)


def read_bytes(path: Path, offset: int, length: int) -> NDArray[np.uint8]:
    """Part of a plain or a gzipped file. InputError if the file is shorter, or damaged anywhere."""
    if length > path.stat().st_size * BEST_DEFLATE_RATIO:
        raise damaged(path, f"it is too short for {length:,} bytes of voxels")
    buffer = np.empty(length, np.uint8)
    with _opened(path) as stream:
        stream.seek(offset)
        filled = sum(stream.readinto(buffer[at : at + _CHUNK].data) for at in range(0, length, _CHUNK))
        stream.seek(0, os.SEEK_END)  # at the end of a gzip stream, its checksum is tested
    if filled < length:
        raise damaged(path, f"it holds {filled:,} of {length:,} bytes")
    return buffer


def check_voxels_read(path: Path, offset: int, voxels: NDArray[Any]) -> None:
    """Refuse the gzip or zlib stream from that offset on, from which `voxels` were read, if it is damaged."""
    with path.open("rb") as file:
        file.seek(max(path.stat().st_size - 8, 0))
        trailer = file.read()
        file.seek(offset)
        if file.read(2) == b"\x1f\x8b":
            is_intact = zlib.crc32(voxels.data).to_bytes(4, "little") == trailer[:4]
        else:
            is_intact = zlib.adler32(voxels.data).to_bytes(4, "big") == trailer[4:]
    if not is_intact:  # the voxels may have been reordered, or be only a part of the stream
        check_streams(path, [offset])


def check_streams(path: Path, offsets: Iterable[int]) -> None:
    """Refuse a file with a damaged gzip or zlib stream at one of these offsets, by inflating each to its end."""
    with path.open("rb") as file:
        for offset in offsets:
            file.seek(offset)
            inflater = zlib.decompressobj(_GZIP_OR_ZLIB)
            try:
                while not inflater.eof and (block := file.read(_CHUNK // 64)):
                    inflater.decompress(block)
            except zlib.error as error:
                raise damaged(path, "its checksum is wrong") from error
            if not inflater.eof:
                raise damaged(path, "its compressed voxels are cut short")


@contextmanager
def _opened(path: Path) -> Iterator[BufferedIOBase]:
    try:
        with gzip.open(path) if head(path, 2) == b"\x1f\x8b" else path.open("rb") as stream:
            yield stream
    except (OSError, EOFError, zlib.error) as error:
        raise damaged(path, str(error)) from error
