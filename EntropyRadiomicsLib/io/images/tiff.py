"""TIFF files that are more than one plain picture: stacks, signed integers, floats and 16-bit colour."""

from __future__ import annotations

import re
import struct
import zlib
from pathlib import Path
from typing import Any

import numpy as np
import tifffile
from numpy.typing import NDArray

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.io.formats import damaged
from EntropyRadiomicsLib.io.images.raster import Raster, Unplaced, native
from EntropyRadiomicsLib.io.limits import check_voxels

_STACK_AXES = ("", "Z", "I", "Q")  # none, depth, and tifffile's two names for pages of no stated meaning
_MALFORMED = (
    *(tifffile.TiffFileError, struct.error, zlib.error),
    *(ValueError, LookupError, OSError, RuntimeError, ArithmeticError, AssertionError),
)


def read_tiff(path: Path) -> Raster:
    """The pages, as slices."""
    try:
        with tifffile.TiffFile(path) as file:
            series = file.series[0]
            sizes = {axis: size for axis, size in zip(series.axes, series.shape, strict=True) if axis != "S"}
            check_voxels(str(path), sizes.values())
            if len(file.series) > 1 or re.sub("[YXS]", "", series.axes) not in _STACK_AXES:
                raise InputError(
                    f"The pages of {path} are not the slices of one volume. Save one channel, size and time."
                )
            _check_whole(file, path)
            return _raster(path, series.keyframe, _stored(path, series))
    except InputError:
        raise
    except _MALFORMED as error:
        raise damaged(path, str(error)) from error


def _check_whole(file: tifffile.TiffFile, path: Path) -> None:
    """tifffile reads a stack that is cut short as a shorter stack."""
    file.filehandle.seek(file.pages.next_page_offset or 0)
    is_last = file.filehandle.read(file.tiff.offsetsize) == bytes(file.tiff.offsetsize)
    declared = (file.imagej_metadata or {}).get("images", 0)
    if not is_last or file.series[0].size < declared * file.series[0].keyframe.size:
        raise damaged(path, "its last pages are missing")


def _stored(path: Path, series: tifffile.TiffPageSeries) -> NDArray[Any]:
    page, axes = series.keyframe, series.axes
    if page.compression not in tifffile.TIFF.DECOMPRESSORS or page.predictor > 2:  # tifffile alone lacks LZW and more
        from EntropyRadiomicsLib.io.images.itk import read_itk

        return read_itk(path, "TIFFImageIO").volume.array
    array = np.moveaxis(series.asarray(), axes.index("S"), -1) if "S" in axes else series.asarray()
    if array.dtype.kind == "c":
        raise InputError(f"{path} holds complex numbers. Save their magnitude as an image.")
    return native(array if set(axes) - set("YXS") else array[None])


def _raster(path: Path, page: tifffile.TiffPage, stored: NDArray[Any]) -> Raster:
    """The values as they are shown, which is how Pillow reads a single page."""
    shown = stored
    if page.photometric == tifffile.PHOTOMETRIC.PALETTE and page.colormap is not None and stored.ndim == 3:
        shown = (page.colormap.T >> 8).astype(np.uint8)[stored]
    elif page.photometric == tifffile.PHOTOMETRIC.MINISWHITE and page.bitspersample <= 8:
        shown = ~stored
    return Raster(
        str(path),
        Unplaced(shown),
        stored=None if shown is stored else stored,
        is_picture_file=True,
        is_lossy="JPEG" in tifffile.COMPRESSION(page.compression).name,
    )
