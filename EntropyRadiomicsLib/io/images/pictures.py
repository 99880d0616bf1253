"""PNG, BMP, TIFF and JPEG. A resolution tag describes a printout, so it is never taken as a spacing."""

from __future__ import annotations

import warnings
from pathlib import Path

import numpy as np
from PIL import Image, ImageFile, UnidentifiedImageError

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.io.formats import damaged, head
from EntropyRadiomicsLib.io.images.raster import Raster, Unplaced, native
from EntropyRadiomicsLib.io.limits import MAX_PICTURE_PIXELS, check_voxels

_FORMATS = ("PNG", "BMP", "JPEG", "TIFF")
_BITS_PER_SAMPLE, _PHOTOMETRIC, _DESCRIPTION, _SAMPLE_FORMAT = 258, 262, 270, 339
_WHITE_IS_ZERO = 0


def read_picture(path: Path) -> Raster:
    """A picture, or the pages of a TIFF as slices."""
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=_FORMATS) as picture:
            check_voxels(str(path), picture.size, MAX_PICTURE_PIXELS)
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

        return read_tiff(path)

    from EntropyRadiomicsLib.io.images.itk import read_itk

    return Raster(str(path), Unplaced(read_itk(path, "PNGImageIO").volume.array), is_picture_file=True)


def _pillow_is_exact(picture: ImageFile.ImageFile) -> bool:
    """Pillow cuts 16-bit colour to 8 bits, misreads the sign of some integers, and knows nothing of stacks."""
    if picture.format == "PNG":
        return picture.mode.startswith("I") or ";16" not in str(picture.tile[0][3] if picture.tile else "")
    tags = getattr(picture, "tag_v2", None)
    if tags is None:
        return True
    is_stack = tags.next or "\nimages=" in str(tags.get(_DESCRIPTION))
    bits, sample_format = tags.get(_BITS_PER_SAMPLE, (1,))[0], tags.get(_SAMPLE_FORMAT, (1,))[0]
    return not is_stack and sample_format == 1 and (bits <= 8 or picture.mode.startswith("I;16"))


def _decode(picture: Image.Image, path: Path) -> Raster:
    is_lossy = picture.format in ("JPEG", "MPO") or "jpeg" in str(picture.info.get("compression"))
    mode = {"1": "L", "P": "RGB", "PA": "RGBA", "CMYK": "RGB", "YCbCr": "RGB"}.get(picture.mode)
    shown = native(np.array(picture.convert(mode) if mode else picture))[None]
    is_inverted = picture.mode in ("1", "L") and getattr(picture, "tag_v2", {}).get(_PHOTOMETRIC) == _WHITE_IS_ZERO
    stored = np.array(picture)[None] if picture.mode == "P" else ~shown if is_inverted else None
    return Raster(str(path), Unplaced(shown), stored=stored, is_picture_file=True, is_lossy=is_lossy)
