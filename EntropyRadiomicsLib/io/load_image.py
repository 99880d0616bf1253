"""Grey images from files, DICOM folders, SimpleITK images and arrays."""

from __future__ import annotations

import os
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np

from EntropyRadiomicsLib.core.case import Source
from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.volume import Volume
from EntropyRadiomicsLib.io import formats
from EntropyRadiomicsLib.io.addresses import Address, address, spacing_of, stack_files
from EntropyRadiomicsLib.io.images.colours import as_grey
from EntropyRadiomicsLib.io.images.raster import Raster, flat_axis_first, flat_order, from_array, one_volume
from EntropyRadiomicsLib.io.images.rectangular import rectangular, slicing_for
from EntropyRadiomicsLib.io.images.volumes import Unplaced


def read_image(source: Source, *, mask: Source | None = None) -> Volume:
    """The whole image, on a rectangular grid. To measure regions in it, use `io.segmented`."""
    image = open_image(source, mask=mask).volume
    return rectangular(image, [], slicing_for(image, []))[0]


def open_image(source: Source, *, mask: Source | None = None) -> Raster:
    """The grey image as it is stored. Its array may share memory with the source, so it must not be written to.

    Args:
        mask: The mask that will be used with it. An RTSTRUCT or SEG picks its own series in a folder of several,
            and a bare array takes the grid of a mask of the same shape.
    """
    raster = as_grey(read_raster(source, "The image", mask=mask))
    volume = raster.volume
    if isinstance(source, np.ndarray) and mask is not None and not is_vector_or_dicom(mask):
        grid = read_raster(mask, "The mask").volume
        if not isinstance(grid, Unplaced) and grid.array.shape[:3] == volume.array.shape:
            volume = replace(grid, array=volume.array, modality=None)
    return replace(raster, volume=flat_axis_first(volume), order=flat_order(volume.array.shape))


def read_raster(source: Source, role: str, *, mask: Source | None = None) -> Raster:
    """The voxels as they are stored. `role` is what a message calls a source that has no path."""
    if isinstance(source, Volume):
        return Raster(role, source)
    if isinstance(source, np.ndarray):
        return from_array(source, role)
    if isinstance(source, str | os.PathLike):
        path = formats.existing(source)
        try:
            return _read_path(path, mask)
        except MemoryError as error:
            raise InputError(f"{path} does not fit in memory. Crop it around the region, or use fewer jobs.") from error
    if "SimpleITK" in sys.modules and isinstance(source, sys.modules["SimpleITK"].Image):
        from EntropyRadiomicsLib.io.images.itk import from_sitk

        return from_sitk(source, role)
    raise InputError(f"{role} is a {type(source).__name__}. Give a path, a SimpleITK image or a numpy array.")


def is_vector_or_dicom(source: Source) -> bool:
    """Whether a mask may hold outlines or frames, and not plain voxels."""
    if not isinstance(source, str | os.PathLike):
        return False
    return formats.file_format(formats.existing(source)) in ("dicom", "imagej")


def segmentation_in(source: Source) -> Path | None:
    """An RTSTRUCT or SEG in the folder that is the image."""
    if isinstance(source, str | os.PathLike) and (folder := address(Path(source)).path).is_dir():
        from EntropyRadiomicsLib.io.dicom.files import segmentations

        return next(iter(segmentations(folder)), None)
    return None


def _read_path(path: Path, mask: Source | None) -> Raster:
    found, kind = address(path), formats.file_format(path)
    if found.spacing and kind != "picture":
        raise InputError(f"{found.path} is not a picture, and has its own spacing. Leave out @{found.spacing}.")
    if found.is_stack or kind == "picture":
        return _read_pictures(found)
    if kind == "dicom":
        from EntropyRadiomicsLib.io.dicom.series import read_series

        return read_series(path, formats.existing(mask) if isinstance(mask, str | os.PathLike) else None)
    number = found.volume_number()
    return one_volume(_read_file(found.path, kind, several=number is not None), number)


def _read_pictures(found: Address) -> Raster:
    from EntropyRadiomicsLib.io.images.pictures import read_picture
    from EntropyRadiomicsLib.io.images.stacks import read_stack

    number = found.volume_number()
    if found.is_stack:
        raster = read_stack(found.path, number)
    else:
        raster = one_volume(read_picture(found.path, several=number is not None), number)
    if not found.spacing:
        return raster
    x, y, z = spacing_of(found.spacing)
    return replace(raster, volume=replace(raster.volume, spacing=(1.0 if raster.volume.is_picture else z, y, x)))


def _read_file(path: Path, kind: formats.Format | None, *, several: bool) -> Raster:
    if absent := next((part for part in formats.data_files(path) if not part.is_file()), None):
        raise InputError(f"{path} keeps its voxels in {absent}, which does not exist. Copy that file too.")
    if kind == "nifti":
        from EntropyRadiomicsLib.io.images.nifti import read_nifti

        return read_nifti(path, several=several)
    if kind in ("nrrd", "meta"):
        from EntropyRadiomicsLib.io.images.itk import read_nrrd_or_meta

        return read_nrrd_or_meta(path, is_nrrd=kind == "nrrd", several=several)
    raise InputError(
        f"{path} is not an image that can be read. Give NRRD, NIfTI, MHA, PNG, BMP, TIFF, JPEG or a DICOM folder."
    )


def source_files(source: Source | None) -> list[Path]:
    """Every file that reading the source depends on. Empty for one that is in memory or does not exist."""
    if not isinstance(source, str | os.PathLike) or isinstance(source, formats.Absent):
        return []
    found = address(Path(source))
    if found.is_stack:
        return [file for _, file in stack_files(found.path) if file.exists()]
    path = found.path
    if not formats.exists(path):
        return []
    if path.is_dir():
        files = [file for file in formats.files_under(path) if formats.split_suffix(file.name)[1] in (None, "dicom")]
        if found.choices:
            from EntropyRadiomicsLib.io.dicom.files import series_files

            return series_files(files, found.choices)
        return files
    parts = formats.data_files(path) if os.access(path, os.R_OK) else []
    return [path, *filter(formats.exists, parts)]
