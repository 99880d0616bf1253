"""What every kind of segmentation is read into."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from EntropyRadiomicsLib.core.volume import Region, Volume


@dataclass(frozen=True)
class Target:
    """The image, as it is stored, that segments are drawn on.

    Attributes:
        align: Resample, in patient space, a mask that is on a truly different grid.
        any_frame: Accept a DICOM mask from another frame of reference.
        warnings: Collects what a user should know about how the mask was placed.
    """

    image: Volume
    align: bool
    any_frame: bool
    warnings: list[str]


@dataclass(frozen=True)
class Segment:
    """A segment that is drawn only if it is chosen.

    Attributes:
        draw: Gives the region on the image's grid, or None if it is empty. Its InputError continues the segment's
            name: "lies partly outside the image".
        keys: What chooses it, where that is not its name.
        label: The number that also chooses it, unless another segment has that as its name.
    """

    name: str
    draw: Callable[[], Region | None]
    keys: tuple[str, ...] = ()
    label: str | None = None
