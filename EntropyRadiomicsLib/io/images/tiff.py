"""TIFF files that are more than one plain picture: stacks, signed integers, floats and 16-bit colour.

Their pixel size is read where ImageJ, OME or ITK wrote one, and so is ImageJ's scale of values.
"""

from __future__ import annotations

import math
import re
import struct
import zlib
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
import tifffile
from numpy.typing import NDArray

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.volume import Vector, Volume
from EntropyRadiomicsLib.io.formats import damaged
from EntropyRadiomicsLib.io.images.compression import check_streams
from EntropyRadiomicsLib.io.images.raster import Raster, choice_advice, native, real_voxels
from EntropyRadiomicsLib.io.images.units import millimetres
from EntropyRadiomicsLib.io.images.volumes import Unplaced, check_grid, vector
from EntropyRadiomicsLib.io.limits import check_voxels

_STACK_AXES = ("", "Z", "I", "Q")  # none, depth, and tifffile's two names for pages of no stated meaning
_MALFORMED = (
    *(tifffile.TiffFileError, struct.error, zlib.error, ElementTree.ParseError),
    *(ValueError, LookupError, OSError, RuntimeError, ArithmeticError, AssertionError),
)


def read_tiff(path: Path, *, several: bool = False) -> Raster:
    """The pages, as slices. With `several`, a hyperstack's channels at each time in turn are a fourth axis."""
    try:
        with tifffile.TiffFile(path) as file:
            series = file.series[0]
            sizes = {axis: size for axis, size in zip(series.axes, series.shape, strict=True) if axis != "S"}
            check_voxels(str(path), sizes.values())
            count = sizes.get("T", 1) * sizes.get("C", 1)
            is_regular = len(file.series) == 1 and re.sub("[TCYXS]", "", series.axes) in _STACK_AXES
            if not is_regular or (count > 1 and not several):
                advice = choice_advice(count) if is_regular else "Save one channel, size and time."
                raise InputError(f"The pages of {path} are not the slices of one volume. {advice}")
            _check_whole(file, path)
            stored, spacing = _calibrated(_stored(path, series), file), _spacing(file, str(path))
            return _raster(path, series.keyframe, _by_volume(stored, sizes) if count > 1 else stored, spacing)
    except InputError:
        raise
    except _MALFORMED as error:
        raise damaged(path, str(error)) from error


def _check_whole(file: tifffile.TiffFile, path: Path) -> None:
    """tifffile reads a stack that is cut short as a shorter stack, and stops before a strip's checksum."""
    file.filehandle.seek(file.pages.next_page_offset or 0)
    is_last = file.filehandle.read(file.tiff.offsetsize) == bytes(file.tiff.offsetsize)
    declared = (file.imagej_metadata or {}).get("images", 0)
    if not is_last or file.series[0].size < declared * file.series[0].keyframe.size:
        raise damaged(path, "its last pages are missing")
    if "DEFLATE" in tifffile.COMPRESSION(file.pages.first.compression).name:
        check_streams(path, [offset for page in file.pages for offset in page.dataoffsets if offset])


def _stored(path: Path, series: tifffile.TiffPageSeries) -> NDArray[Any]:
    page, axes = series.keyframe, series.axes
    if page.compression not in tifffile.TIFF.DECOMPRESSORS or page.predictor > 2:  # tifffile alone lacks LZW and more
        from EntropyRadiomicsLib.io.images.itk import read_itk

        return read_itk(path, "TIFFImageIO").volume.array
    array = np.moveaxis(series.asarray(), axes.index("S"), -1) if "S" in axes else series.asarray()
    return native(real_voxels(array if set(axes) - set("YXS") else array[None], str(path)))


def _by_volume(stored: NDArray[Any], sizes: dict[str, int]) -> NDArray[Any]:
    """A hyperstack's pages as (slice, row, column, volume)."""
    axes = [list(sizes).index(axis) for axis in "TC" if axis in sizes]
    array = np.moveaxis(stored.reshape(*sizes.values(), -1), axes, range(-len(axes) - 1, -1))
    return array.reshape(-1, sizes["Y"], sizes["X"], math.prod(array.shape[-len(axes) - 1 :]))


def _calibrated(stored: NDArray[Any], file: tifffile.TiffFile) -> NDArray[Any]:
    """ImageJ stores signed values, such as a CT's, as unsigned ones and a straight line that leads back."""
    imagej = file.imagej_metadata or {}
    return stored * float(imagej["c1"]) + float(imagej["c0"]) if imagej.get("cf") == 0 else stored


def _spacing(file: tifffile.TiffFile, name: str) -> Vector:
    page, imagej = file.pages.first, file.imagej_metadata or {}
    across, down = page.resolution
    if file.is_ome and (pixels := ElementTree.fromstring(file.ome_metadata or "").find(".//{*}Pixels")) is not None:
        sizes = [(pixels.get(f"PhysicalSize{axis}"), pixels.get(f"PhysicalSize{axis}Unit", "µm")) for axis in "ZYX"]
        steps = [float(size) * millimetres(unit, name) if size else 1.0 for size, unit in sizes]
    elif (unit := imagej.get("unit", "inch")) != "inch":  # ImageJ takes a printout's DPI for a scale in inches
        units = (imagej.get("zunit", unit), imagej.get("yunit", unit), unit)
        lengths = (abs(float(imagej.get("spacing", 1))), 1 / down, 1 / across)
        steps = [length * millimetres(str(one), name) for length, one in zip(lengths, units, strict=True)]
    elif page.software == "InsightToolkit" and page.resolutionunit == tifffile.RESUNIT.INCH:
        steps = [1.0, *(float(f"{25.4 / count:.6g}") for count in (down, across))]
    else:
        return Volume.spacing
    check_grid(Volume(np.empty(0), spacing := vector(np.array(steps))), name)
    return spacing


def _raster(path: Path, page: tifffile.TiffPage, stored: NDArray[Any], spacing: Vector) -> Raster:
    """The values as they are shown, which is how Pillow reads a single page."""
    shown = stored
    if stored.dtype == bool:
        shown = stored = stored * np.uint8(255)
    if page.photometric == tifffile.PHOTOMETRIC.PALETTE and page.colormap is not None and stored.ndim == 3:
        shown = (page.colormap.T >> 8).astype(np.uint8)[stored]
    elif page.photometric == tifffile.PHOTOMETRIC.MINISWHITE and page.bitspersample <= 8:
        shown = ~stored
    return Raster(
        str(path),
        Unplaced(shown, spacing),
        stored=None if shown is stored else stored,
        is_picture_file=True,
        is_lossy="JPEG" in tifffile.COMPRESSION(page.compression).name,
    )
