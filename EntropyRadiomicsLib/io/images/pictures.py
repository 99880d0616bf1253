"""PNG, BMP, TIFF and JPEG. A plain resolution tag describes a printout, so it is never taken as a spacing."""

from __future__ import annotations

import re
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
from PIL import Image, ImageFile, UnidentifiedImageError

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.volume import Vector
from EntropyRadiomicsLib.io.formats import damaged, head
from EntropyRadiomicsLib.io.images.raster import Raster, native
from EntropyRadiomicsLib.io.images.volumes import Unplaced
from EntropyRadiomicsLib.io.limits import MAX_PICTURE_PIXELS, check_voxels

_FORMATS = ("PNG", "BMP", "JPEG", "TIFF")
_BITS_PER_SAMPLE, _PHOTOMETRIC, _DESCRIPTION, _SOFTWARE, _SAMPLE_FORMAT = 258, 262, 270, 305, 339
_WHITE_IS_ZERO = 0
_MOST_METRES = 0.005


def read_picture(path: Path, *, several: bool = False) -> Raster:
    """A picture, or the pages of a TIFF as slices. With `several`, its channels and times may be a fourth axis."""
    raster = _read(path, several=several)
    spacing = _png_spacing(path)
    volume = replace(raster.volume, spacing=spacing) if spacing else raster.volume
    return replace(raster, volume=volume, has_two_axes=volume.is_picture)


def _png_spacing(path: Path) -> Vector | None:
    """From the sCAL chunk. It is meant to be in metres, but ITK and Slicer write millimetres there."""
    start = head(path, 1 << 12).partition(b"IDAT")[0]
    at = start.find(b"sCAL\x01") if start.startswith(b"\x89PNG") else -1
    if at < 0:
        return None
    try:
        across, down = map(float, start[at + 5 : at + 4 + int.from_bytes(start[at - 4 : at])].split(b"\0"))
    except ValueError as error:
        raise damaged(path, "its pixel size is not a number") from error
    unit = 1000 if max(across, down) < _MOST_METRES else 1
    return (1.0, down * unit, across * unit) if min(across, down) > 0 else None


def _read(path: Path, *, several: bool) -> Raster:
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=_FORMATS) as picture:
            check_voxels(str(path), picture.size, MAX_PICTURE_PIXELS)
            if picture.format == "PNG":
                with Image.open(path) as copy:
                    copy.verify()  # decoding alone does not test the checksums
            if _pillow_is_exact(picture):
                return _decode(picture, path)
            is_tiff = picture.format == "TIFF"
    except Image.DecompressionBombError as error:
        raise InputError(
            f"{path} has more than the limit of {MAX_PICTURE_PIXELS:,} pixels. Crop it around the region."
        ) from error
    except UnidentifiedImageError as error:
        is_tiff = head(path, 2) in (b"II", b"MM")
        if not is_tiff:
            raise damaged(path, "it does not start as a picture does") from error
    except InputError:
        raise
    except (OSError, ValueError, SyntaxError, EOFError, TypeError) as error:
        raise damaged(path, str(error)) from error
    if is_tiff:
        from EntropyRadiomicsLib.io.images.tiff import read_tiff

        return read_tiff(path, several=several)

    from EntropyRadiomicsLib.io.images.itk import read_itk

    return Raster(str(path), Unplaced(read_itk(path, "PNGImageIO").volume.array), is_picture_file=True)


def _pillow_is_exact(picture: ImageFile.ImageFile) -> bool:
    """Whether Pillow reads all that the file holds.

    It cuts 16-bit colour to 8 bits and misreads the sign of some integers. In a TIFF it knows nothing of stacks or of
    calibration, and does not test a checksum.
    """
    if picture.format == "PNG":
        return picture.mode.startswith("I") or ";16" not in str(picture.tile[0][3] if picture.tile else "")
    tags = getattr(picture, "tag_v2", None)
    if tags is None:
        return True
    is_scientific = re.search("ImageJ=|<OME|InsightToolkit", f"{tags.get(_DESCRIPTION)} {tags.get(_SOFTWARE)}")
    if tags.next or is_scientific or "deflate" in str(picture.info.get("compression")):
        return False
    bits, sample_format = tags.get(_BITS_PER_SAMPLE, (1,))[0], tags.get(_SAMPLE_FORMAT, (1,))[0]
    return sample_format == 1 and (bits <= 8 or picture.mode.startswith("I;16"))


def _decode(picture: Image.Image, path: Path) -> Raster:
    is_lossy = picture.format in ("JPEG", "MPO") or "jpeg" in str(picture.info.get("compression"))
    mode = {"1": "L", "P": "RGB", "PA": "RGBA", "CMYK": "RGB", "YCbCr": "RGB"}.get(picture.mode)
    shown = native(np.array(picture.convert(mode) if mode else picture))[None]
    is_inverted = picture.mode in ("1", "L") and getattr(picture, "tag_v2", {}).get(_PHOTOMETRIC) == _WHITE_IS_ZERO
    stored = np.array(picture)[None] if picture.mode == "P" else ~shown if is_inverted else None
    return Raster(str(path), Unplaced(shown), stored=stored, is_picture_file=True, is_lossy=is_lossy)
