"""NRRD and MetaImage files, and SimpleITK images, without copying their voxels."""

from __future__ import annotations

import ctypes
import math
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import SimpleITK as sitk
from numpy.typing import NDArray

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.volume import Vector, Volume
from EntropyRadiomicsLib.io.formats import damaged, data_files, text_header
from EntropyRadiomicsLib.io.images.compression import BEST_DEFLATE_RATIO, check_voxels_read
from EntropyRadiomicsLib.io.images.raster import Raster, check_size, real_voxels
from EntropyRadiomicsLib.io.images.units import millimetres
from EntropyRadiomicsLib.io.images.volumes import check_grid, vector
from EntropyRadiomicsLib.io.limits import size_text

_MODALITY_KEYS = ("0008|0060", "DICOM_0008_0060_Modality", "Modality", "modality")


class _Owner:
    """Lends an image's buffer to numpy, and keeps the image alive for as long as the array is."""

    def __init__(self, image: sitk.Image) -> None:
        self.image = image
        interface = sitk.GetArrayViewFromImage(image).__array_interface__
        # Marked writable, or numba would compile each kernel a second time for read-only arrays.
        self.__array_interface__ = {**interface, "data": (interface["data"][0], False)}


def from_sitk(image: sitk.Image, name: str) -> Raster:
    check_size(name, image.GetSize())
    return _raster(name, image, np.asarray(_Owner(image)))


def read_itk(path: Path, image_io: str) -> Raster:
    """A file as ITK reads it."""
    with _reader(path, image_io) as reader:
        return _raster(str(path), reader, np.asarray(_Owner(reader.Execute())))


def analyze_grid(path: Path) -> Volume:
    """The grid of an Analyze file. The format leaves its orientation open, so this follows ITK, as Slicer does."""
    with _reader(path, "NiftiImageIO") as reader:
        return _on_grid(str(path), reader, np.broadcast_to(False, _shape(reader.GetSize())))


def read_nrrd_or_meta(path: Path, *, is_nrrd: bool, several: bool = False) -> Raster:
    """The file as ITK reads it, with what ITK passes over: the checksum, the units and a MetaImage's value scale."""
    (fields, length), parts = text_header(path), data_files(path)
    if fields.get("encoding", "").lower().startswith("bz"):
        raise InputError(f"{path} is compressed with bzip2, which cannot be read. Save it with gzip, or uncompressed.")
    with _reader(path, "NrrdImageIO" if is_nrrd else "MetaImageIO", several=several) as reader:
        if math.prod(reader.GetSize()) > sum(part.stat().st_size for part in (path, *parts)) * BEST_DEFLATE_RATIO:
            raise damaged(path, f"it is too short for {size_text(reader.GetSize())} voxels")
        raster = _raster(str(path), reader, np.asarray(_Owner(reader.Execute())))
    volume = raster.volume
    if fields.get("encoding", "").lower().startswith("gz") or fields.get("compresseddata", "").lower().startswith("t"):
        for part in parts or [path]:
            check_voxels_read(
                part, _data_offset(part, 0 if parts else length, fields), np.ascontiguousarray(volume.array)
            )
    try:
        volume = _in_millimetres(volume, fields, raster.name, dimensions=2 if raster.has_two_axes else 3)
        slope = float(fields.get("elementtointensityfunctionslope", 1))
        intercept = float(fields.get("elementtointensityfunctionoffset", 0))
    except InputError:
        raise
    except ValueError as error:
        raise damaged(path, "a number in its header is not one") from error
    if slope and (slope, intercept) != (1, 0):
        volume = volume.with_array(volume.array * np.float64(slope) + intercept)
    return replace(raster, volume=volume)


@contextmanager
def _reader(path: Path, image_io: str, *, several: bool = False) -> Iterator[sitk.ImageFileReader]:
    reader = sitk.ImageFileReader()
    reader.SetImageIO(image_io)
    try:
        with _openable(path, image_io) as name:
            reader.SetFileName(name)
            reader.ReadImageInformation()
            check_size(str(path), reader.GetSize(), several=several)
            yield reader
    except RuntimeError as error:
        if "allocate" in str(error):
            raise MemoryError from error
        cause = re.sub(r"^.*(\(0x\w+\)|ERROR|\[nrrd\] \w+): ", "", str(error).strip().splitlines()[-1])
        raise damaged(path, cause.strip(" .")) from error


@contextmanager
def _openable(path: Path, image_io: str) -> Iterator[str]:
    """On Windows, libtiff misreads an accent whatever the locale. So it gets a copy, by its folder's short name."""
    if sys.platform == "win32" and image_io == "TIFFImageIO" and not str(path).isascii():
        with tempfile.TemporaryDirectory() as folder:
            short = ctypes.create_unicode_buffer(1 << 15)
            ctypes.windll.kernel32.GetShortPathNameW(folder, short, len(short))
            if not (short.value and short.value.isascii()):
                raise InputError(f"{path} has a compression that Windows reads only from a path without accents.")
            yield str(shutil.copyfile(path, Path(short.value, "copy.tif")))
    else:
        yield str(path)


def _data_offset(path: Path, start: int, fields: dict[str, str]) -> int:
    with path.open("rb") as file:
        file.seek(max(start, int(fields.get("headersize", 0))))
        for _ in range(int(fields.get("lineskip", 0))):
            file.readline()
        return file.tell()


def _in_millimetres(volume: Volume, fields: dict[str, str], name: str, *, dimensions: int) -> Volume:
    """Apply a header's units: NRRD's of the space or of each axis, or MetaImage's one."""
    spacing = np.array(volume.spacing)
    if "spacedirections" not in fields and "sizes" in fields:
        spacing[-dimensions:] = _axis_steps(fields, spacing[-dimensions:][::-1])[::-1]
    words = re.findall(r'"([^"]*)"', fields.get("spaceunits") or fields.get("units", ""))
    units = [millimetres(word, name) for word in filter(None, words or [fields.get("distanceunits")])]
    if len(set(units)) > 1 and ("spaceunits" in fields or len(units) != dimensions):
        raise InputError(f"{name} has different units along its axes. Save it in millimetres.")
    factors = np.ones(3)
    factors[-dimensions:] = units[::-1] if len(units) == dimensions else units[:1] or 1
    scaled = replace(volume, spacing=vector(spacing * factors), origin=vector(volume.origin * factors[::-1]))
    check_grid(scaled, name)
    return scaled


def _axis_steps(fields: dict[str, str], known: NDArray[np.float64]) -> NDArray[np.float64]:
    """A NRRD's spacing along each axis or, where it has none, what its extent or its thickness implies."""
    sizes = np.array(fields["sizes"].split(), float)
    steps, low, high, thickness = (
        np.array(fields[key].split(), float) if key in fields else np.full(sizes.size, np.nan)
        for key in ("spacings", "axismins", "axismaxs", "thicknesses")
    )
    centres = (fields.get("centers") or fields.get("centerings") or "cell").split()
    implied = np.abs(high - low) / np.maximum(sizes - np.equal(centres, "node"), 1)
    implied = np.where(np.isfinite(implied), implied, thickness)
    kinds = fields.get("kinds", "").split() or ["domain"] * sizes.size
    spatial = np.flatnonzero(np.isin(kinds, ("domain", "space", "???", "none")))[: known.size]
    if spatial.size < known.size:
        return known
    return np.where((np.isnan(steps) & (implied > 0))[spatial], implied[spatial], known)


def _raster(name: str, header: sitk.Image | sitk.ImageFileReader, array: NDArray[Any]) -> Raster:
    size = header.GetSize()
    shape = _shape(size)
    if (count := math.prod(size[3:])) > 1:
        array = np.moveaxis(array.reshape(count, *shape, -1), 0, 3)
    array = real_voxels(array, name).reshape(shape if array.size == math.prod(shape) else (*shape, -1))
    keys = header.GetMetaDataKeys()
    stated = (header.GetMetaData(key).strip().upper() for key in _MODALITY_KEYS if key in keys)
    modality = next(stated, "").removeprefix("MET_MOD_").replace("UNKNOWN", "")
    metadata = {key: header.GetMetaData(key) for key in keys if key.startswith("Segment")}
    volume = _on_grid(name, header, array, modality or None)
    return Raster(name, volume, metadata, has_two_axes=len(size) == 2)


def _shape(size: tuple[int, ...]) -> tuple[int, ...]:
    return (*size, 1, 1)[2::-1]


def _on_grid(
    name: str, header: sitk.Image | sitk.ImageFileReader, array: NDArray[Any], modality: str | None = None
) -> Volume:
    dimension, direction = header.GetDimension(), header.GetDirection()
    steps, (left, back, head) = (*header.GetSpacing(), 1.0, 1.0)[:3], (*header.GetOrigin(), 0.0, 0.0)[:3]

    def axis(index: int) -> Vector:
        stored = (*direction[index::dimension], 0.0, 0.0) if index < dimension else np.eye(3)[index].tolist()
        sign = math.copysign(1, steps[index])  # a header may flip an axis by the sign of its spacing
        return stored[0] * sign + 0.0, stored[1] * sign + 0.0, stored[2] * sign + 0.0

    spacing, origin = (abs(steps[2]), abs(steps[1]), abs(steps[0])), (left + 0.0, back + 0.0, head + 0.0)
    grid = Volume(array, spacing, origin, (axis(2), axis(1), axis(0)), modality)
    check_grid(grid, name)
    return grid
