"""Small pictures of masks on their images, to check by eye that the right tissue was measured."""

import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

SIDE = 192
_OUTLINE = (255, 70, 50)


@dataclass(frozen=True, eq=False)
class Overlay:
    """A slice, or part of one, and its mask.

    Attributes:
        aspect: A pixel's height over its width.
        cells: What the feature table's rows of this region hold, such as the `patient` and the `segment`.
        lines: What follows the caption, and `wrong` whether they tell of a wrong class.
    """

    caption: str
    pixels: NDArray[Any]
    mask: NDArray[np.bool_]
    aspect: float = 1.0
    cells: Mapping[str, str] = field(default_factory=dict)
    lines: Sequence[str] = ()
    wrong: bool = False


def thumbnail(overlay: Overlay) -> bytes:
    """Make a JPEG of the mask's outline on its surroundings, in true proportions. They set the grey window."""
    box = _surroundings(overlay)
    pixels, mask = overlay.pixels[box].astype(float), overlay.mask[box].astype(bool)
    finite = pixels[np.isfinite(pixels)]
    low, high = np.percentile(finite, [0.5, 99.5]) if finite.size else (0, 0)
    grey = np.nan_to_num(np.clip((pixels - low) / ((high - low) or 1), 0, 1)) * 255

    extent = np.array([mask.shape[1], mask.shape[0] * overlay.aspect])
    width, height = np.maximum(np.round(extent * SIDE / extent.max()), 1).astype(int)
    picture = np.array(Image.fromarray(grey.astype(np.uint8)).resize((width, height)).convert("RGB"))
    inside = np.array(Image.fromarray(mask).resize((width, height), Image.Resampling.NEAREST))
    picture[_outline(inside)] = _OUTLINE
    file = io.BytesIO()
    Image.fromarray(picture).save(file, "JPEG", quality=80, subsampling=0)
    return file.getvalue()


def _outline(inside: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Find the pixels on either side of the mask's edge."""
    padded = np.pad(inside, 1)
    neighbours = (padded[:-2, 1:-1], padded[2:, 1:-1], padded[1:-1, :-2], padded[1:-1, 2:])
    return (np.array(neighbours) != inside).any(axis=0)


def _surroundings(overlay: Overlay) -> tuple[slice, ...]:
    """Find a square around the mask, twice its longer side, as far as the picture reaches."""
    places = np.argwhere(overlay.mask)
    if not len(places):
        return slice(None), slice(None)
    pixel = np.array([overlay.aspect, 1.0])
    first, last = places.min(axis=0), places.max(axis=0) + 1
    reach = max(((last - first) * pixel).max(), 16) / pixel
    starts, ends = np.floor((first + last) / 2 - reach), np.ceil((first + last) / 2 + reach)
    return tuple(slice(max(0, int(start)), int(end)) for start, end in zip(starts, ends, strict=True))
