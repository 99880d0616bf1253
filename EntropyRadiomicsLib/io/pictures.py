"""PNG, BMP, TIFF and JPEG. A resolution tag describes a printout, so it is never taken as a spacing."""

from __future__ import annotations

import warnings
from pathlib import Path

import numpy as np
from PIL import Image, ImageSequence, UnidentifiedImageError

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.io.limits import MAX_PICTURE_PIXELS, check_voxels
from EntropyRadiomicsLib.io.raster import Raster, Unplaced, native
from EntropyRadiomicsLib.io.sources import damaged, head

_FORMATS = ("PNG", "BMP", "JPEG", "TIFF")
_BITS_PER_SAMPLE, _DESCRIPTION, _SAMPLE_FORMAT = 258, 270, 339


def read_picture(path: Path) -> Raster:
    """A picture, or the pages of a TIFF as slices."""
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=_FORMATS) as picture:
            check_voxels(str(path), picture.size, MAX_PICTURE_PIXELS)
            if _pillow_is_exact(picture):
                return _decode(picture, path)
            kind = picture.format
    except Image.DecompressionBombError as error:
        raise InputError(
            f"{path} has more than the limit of {MAX_PICTURE_PIXELS:,} pixels. Crop it around the region."
        ) from error
    except UnidentifiedImageError as error:
        if head(path, 2) not in (b"II", b"MM"):
            raise damaged(path, "it does not start as a picture does") from error
        kind = "TIFF"
    except InputError:
        raise
    except (OSError, ValueError, SyntaxError, EOFError, TypeError) as error:
        raise damaged(path, str(error)) from error

    from EntropyRadiomicsLib.io.itk import read_itk

    return Raster(str(path), Unplaced(read_itk(path, f"{kind}ImageIO").volume.array))


def _pillow_is_exact(picture: Image.Image) -> bool:
    """Pillow cuts 16-bit colour to 8 bits, and misreads the sign of 8-bit and 32-bit integers."""
    if picture.format == "PNG":
        return picture.mode.startswith("I") or ";16" not in str(picture.tile[0].args if picture.tile else "")
    tags = getattr(picture, "tag_v2", {})
    bits, sample_format = tags.get(_BITS_PER_SAMPLE, (8,))[0], tags.get(_SAMPLE_FORMAT, (1,))[0]
    return sample_format == 1 and (bits <= 8 or picture.mode.startswith("I;16"))


def _decode(picture: Image.Image, path: Path) -> Raster:
    pages = getattr(picture, "n_frames", 1) if picture.format == "TIFF" else 1
    check_voxels(str(path), (*picture.size, pages))
    is_lossy = picture.format in ("JPEG", "MPO") or "jpeg" in str(picture.info.get("compression"))
    if pages == 1:
        indices = np.array(picture)[None] if picture.mode == "P" else None
        return Raster(str(path), Unplaced(_pixels(picture)[None]), palette_indices=indices, is_lossy=is_lossy)
    description = str(getattr(picture, "tag_v2", {}).get(_DESCRIPTION, ""))
    size, slices = picture.size, []
    for page in ImageSequence.Iterator(picture):
        if page.size != size or "\nchannels=" in description or "\nframes=" in description:
            raise InputError(f"The pages of {path} are not the slices of one volume. Save one channel, size and time.")
        slices.append(_pixels(page))
    return Raster(str(path), Unplaced(np.stack(slices)), is_lossy=is_lossy)


def _pixels(page: Image.Image) -> np.ndarray:
    if page.mode in ("P", "PA", "CMYK", "YCbCr"):
        page = page.convert("RGBA" if page.mode == "PA" else "RGB")
    return native(np.array(page.convert("L") if page.mode == "1" else page))
