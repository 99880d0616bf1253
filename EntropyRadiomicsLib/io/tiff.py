"""TIFF files that are more than one plain picture: stacks, signed integers, floats and 16-bit colour."""

from __future__ import annotations

import struct
import zlib
from pathlib import Path

import numpy as np
import tifffile

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.io.limits import check_voxels
from EntropyRadiomicsLib.io.raster import Raster, Unplaced, native
from EntropyRadiomicsLib.io.sources import damaged

_STACK_AXES = ("", "Z", "I", "Q")  # none, depth, and tifffile's two names for pages of no stated meaning
_MALFORMED = (ValueError, LookupError, OSError, RuntimeError, ArithmeticError, AssertionError, struct.error, zlib.error)


def read_tiff(path: Path) -> Raster:
    """The pages, as slices."""
    try:
        with tifffile.TiffFile(path) as file:
            series = file.series[0]
            page, axes = series.keyframe, series.axes
            check_voxels(str(path), (size for axis, size in zip(axes, series.shape, strict=True) if axis != "S"))
            if len(file.series) > 1 or "".join(axis for axis in axes if axis not in "YXS") not in _STACK_AXES:
                raise InputError(
                    f"The pages of {path} are not the slices of one volume. Save one channel, size and time."
                )
            _check_whole(file, path)
            is_lossy = "JPEG" in tifffile.COMPRESSION(page.compression).name
            if page.compression not in tifffile.TIFF.DECOMPRESSORS or page.predictor > 2:
                return Raster(str(path), _by_itk(path), is_lossy=is_lossy)
            array = np.moveaxis(series.asarray(), axes.index("S"), -1) if "S" in axes else series.asarray()
            if page.photometric == tifffile.PHOTOMETRIC.PALETTE and page.colormap is not None:
                array = (page.colormap.T >> 8).astype(np.uint8)[array]
            elif page.photometric == tifffile.PHOTOMETRIC.MINISWHITE and page.bitspersample <= 8:
                array = ~array  # as Pillow reads a single page
    except InputError:
        raise
    except _MALFORMED as error:
        raise damaged(path, str(error)) from error
    if array.dtype.kind == "c":
        raise InputError(f"{path} holds complex numbers. Save their magnitude as an image.")
    return Raster(str(path), Unplaced(native(array if set(axes) - set("YXS") else array[None])), is_lossy=is_lossy)


def _check_whole(file: tifffile.TiffFile, path: Path) -> None:
    """tifffile reads a stack that is cut short as a shorter stack."""
    file.filehandle.seek(file.pages.next_page_offset or 0)
    is_last = file.filehandle.read(file.tiff.offsetsize) == bytes(file.tiff.offsetsize)
    declared = (file.imagej_metadata or {}).get("images", 0)
    if not is_last or file.series[0].size < declared * file.series[0].keyframe.size:
        raise damaged(path, "its last pages are missing")


def _by_itk(path: Path) -> Unplaced:
    """For LZW and the other compressions that tifffile has no decoder of its own for."""
    from EntropyRadiomicsLib.io.itk import read_itk

    return Unplaced(read_itk(path, "TIFFImageIO").volume.array)
