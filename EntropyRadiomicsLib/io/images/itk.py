"""NRRD, NIfTI and MetaImage files, and SimpleITK images, without copying their voxels."""

from __future__ import annotations

import math
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import combinations
from operator import mul
from pathlib import Path
from typing import Any

import numpy as np
import SimpleITK as sitk
from numpy.typing import NDArray

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.volume import Volume
from EntropyRadiomicsLib.io.formats import damaged, data_files, split_suffix
from EntropyRadiomicsLib.io.images.nifti import read_voxels
from EntropyRadiomicsLib.io.images.raster import Raster
from EntropyRadiomicsLib.io.limits import check_voxels, size_text

IMAGE_IO = {"nrrd": "NrrdImageIO", "nifti": "NiftiImageIO", "meta": "MetaImageIO"}
_BEST_DEFLATE_RATIO = 1040
_MOST_SHEAR = 0.01  # the cosine between two axes: above a header's round-off, and volumes move by under 0.01%


class _Owner:
    """Lends an image's buffer to numpy, and keeps the image alive for as long as the array is."""

    def __init__(self, image: sitk.Image) -> None:
        self.image = image
        interface = sitk.GetArrayViewFromImage(image).__array_interface__
        # Marked writable, or numba would compile each kernel a second time for read-only arrays.
        self.__array_interface__ = {**interface, "data": (interface["data"][0], False)}


def from_sitk(image: sitk.Image, name: str) -> Raster:
    _check_size(name, image.GetSize())
    return _raster(name, image, np.asarray(_Owner(image)))


def read_itk(path: Path, image_io: str) -> Raster:
    parts = data_files(path)
    for part in parts:
        if not part.is_file():
            raise InputError(f"{path} keeps its voxels in {part}, which does not exist. Copy that file too.")
    reader = sitk.ImageFileReader()
    reader.SetImageIO(image_io)
    try:
        with _lower_case_suffix(path, image_io) as readable:
            reader.SetFileName(str(readable))
            reader.ReadImageInformation()
            _check_size(str(path), reader.GetSize())
            stored = sum(part.stat().st_size for part in (path, *parts))
            if image_io in IMAGE_IO.values() and math.prod(reader.GetSize()) > stored * _BEST_DEFLATE_RATIO:
                raise damaged(path, f"it is too short for {size_text(reader.GetSize())} voxels")
            array = read_voxels(path, reader) if image_io == IMAGE_IO["nifti"] else None
            return _raster(str(path), reader, np.asarray(_Owner(reader.Execute())) if array is None else array)
    except RuntimeError as error:
        raise _refusal(path, str(error)) from error


@contextmanager
def _lower_case_suffix(path: Path, image_io: str) -> Iterator[Path]:
    """ITK refuses a NIfTI file whose extension has mixed case, so such a file is read from a copy."""
    suffix = path.name[len(split_suffix(path.name)[0]) :]
    if image_io != IMAGE_IO["nifti"] or suffix.islower() or suffix.isupper():
        yield path
        return
    with tempfile.TemporaryDirectory() as folder:
        yield Path(shutil.copyfile(path, Path(folder, "image" + suffix.lower())))


def _refusal(path: Path, text: str) -> InputError:
    if "orthonormal" in text:
        return _sheared(path)
    if "allocate" in text:
        return InputError(f"{path} does not fit in memory. Crop it around the region, or use fewer jobs.")
    return damaged(path, re.sub(r"^.*(\(0x\w+\)|ERROR|\[nrrd\] \w+): ", "", text.strip().splitlines()[-1]).strip(" ."))


def _sheared(name: object) -> InputError:
    return InputError(f"{name} has a sheared grid, as from a tilted gantry. Resample it to a rectangular grid.")


def _check_size(name: str, size: tuple[int, ...]) -> None:
    check_voxels(name, size)
    if math.prod(size[3:]) != 1 or not all(size):
        raise InputError(f"{name} has {size_text(size)} voxels, not one volume. Save each volume as its own file.")


def _raster(name: str, header: sitk.Image | sitk.ImageFileReader, array: NDArray[Any]) -> Raster:
    if array.dtype.kind == "c":
        raise InputError(f"{name} holds complex numbers. Save their magnitude as an image.")
    size, dimension = header.GetSize(), header.GetDimension()
    x, y, z = (*size, 1)[:3]
    array = array.reshape((z, y, x) if array.size == x * y * z else (z, y, x, -1))
    d, spacing, origin = header.GetDirection(), (*header.GetSpacing(), 1.0), (*header.GetOrigin(), 0.0)
    if dimension == 2:
        axes: Any = ((0.0, 0.0, 1.0), (d[1], d[3], 0.0), (d[0], d[2], 0.0))
    else:
        axes = tuple(d[axis::dimension][:3] for axis in (2, 1, 0))
    if min(spacing[:3]) < 0:  # a header may flip an axis by the sign of its spacing
        axes = tuple(
            tuple(math.copysign(1, step) * part for part in axis)
            for step, axis in zip(spacing[2::-1], axes, strict=True)
        )
        spacing = tuple(map(abs, spacing))
    if not all(map(math.isfinite, (*spacing, *origin, *d))) or not all(spacing[:3]):
        raise InputError(f"{name} has no valid spacing or position. Correct its header, or export it again.")
    if any(abs(sum(map(mul, one, other))) > _MOST_SHEAR for one, other in combinations(axes, 2)):
        raise _sheared(name)
    modality = header.GetMetaData("0008|0060").strip() if header.HasMetaDataKey("0008|0060") else None
    metadata = {key: header.GetMetaData(key) for key in header.GetMetaDataKeys() if key.startswith("Segment")}
    steps, corner = (spacing[2], spacing[1], spacing[0]), (origin[0], origin[1], origin[2])
    return Raster(name, Volume(array, steps, corner, axes, modality or None), metadata, has_two_axes=dimension == 2)
