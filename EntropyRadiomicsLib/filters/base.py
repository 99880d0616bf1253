"""What a filter is, and what it is given."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from EntropyRadiomicsLib.core.arrays import Array, Mask
from EntropyRadiomicsLib.core.volume import Box, Volume
from EntropyRadiomicsLib.protocol.filters import FilterSettings

_AXES = {None: (2, 1, 0), 0: (2, 1), 1: (2, 0), 2: (1, 0)}


@dataclass(frozen=True)
class FilterInput:
    """A whole image, in its own pixel type, and the box on which its filtered values are wanted.

    Attributes:
        flat_axis: The array axis across the slices, if the protocol keeps to slices.
        mask: The voxels of the box that will be measured. A slow filter may leave the others NaN.
    """

    image: Volume
    box: Box
    settings: FilterSettings
    flat_axis: int | None = None
    mask: Mask | None = None

    @property
    def array(self) -> Array:
        return self.image.array

    @property
    def plane_axis(self) -> int | None:
        """The axis across a 2D filter's plane: 0 in a picture, and otherwise `flat_axis`."""
        return 0 if self.image.is_picture else self.flat_axis

    @property
    def axes(self) -> tuple[int, ...]:
        """The array axes along which an IBSI filter works: x, y and, in 3D, z."""
        return _AXES[self.plane_axis]

    def undefined(self) -> Array:
        """Make an image that has no value on the box."""
        return np.full(self.array[self.box].shape, np.nan, np.float32)


class Reach(NamedTuple):
    """How much of the image a filter reads around the box: the sum of both distances."""

    voxels: int = 0
    millimetres: float = 0


WHOLE_IMAGE = Reach(voxels=10**6)


class Standard(NamedTuple):
    """A filter's title and permanent identifier in IBSI 2, and its formula."""

    title: str
    identifier: str
    formula: str


@dataclass(frozen=True)
class Filter:
    """One choice under `filters.types`.

    Attributes:
        apply: Gives each image on the box, as if the whole image had been filtered. It is NaN where it has no value.
        images: Gives the names of those images, if there is not just one. Each starts with `name`, and has no `_`.
        undefined_where: By the start of an image's name, what else than a missing voxel can make it NaN.
        describe: Gives the settings that a methods text must state, where the images' names do not.
        needs_mask: Whether `apply` reads `FilterInput.mask`.
        always_2d: Whether it keeps to the slices across `features.force_2d_axis` even without `force_2d`.
        reach: Gives what resampling and cropping must keep for it. Without this, it gets the protocol's margin.
        standard: What the catalogue says of a filter that follows IBSI 2.
    """

    name: str
    apply: Callable[[FilterInput], Iterable[Array]]
    images: Callable[[FilterInput], list[str]] | None = None
    undefined_where: Mapping[str, str] = field(default_factory=dict)
    describe: Callable[[FilterSettings], str] | None = None
    needs_mask: bool = False
    always_2d: bool = False
    reach: Callable[[FilterSettings], Reach] | None = None
    standard: Standard | None = None

    def __post_init__(self) -> None:
        if "_" in self.name:
            raise ValueError(f"write the filter {self.name} with a hyphen: `_` separates the parts of a column's name")
