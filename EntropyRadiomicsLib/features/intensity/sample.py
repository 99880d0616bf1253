"""A region's intensities and grey levels, worked out once for all the families that need them."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import NamedTuple

from EntropyRadiomicsLib.core.arrays import Array, Mask
from EntropyRadiomicsLib.core.threads import cached_property
from EntropyRadiomicsLib.core.volume import Region, Volume
from EntropyRadiomicsLib.features.base import flat_axis
from EntropyRadiomicsLib.features.intensity import levels
from EntropyRadiomicsLib.features.intensity.intensities import Intensities
from EntropyRadiomicsLib.features.texture.kernels import zones
from EntropyRadiomicsLib.features.texture.kernels.neighbours import Stack, reach_in
from EntropyRadiomicsLib.protocol.features import FeatureSettings


class Context(NamedTuple):
    """What a cropped image and its mask no longer show.

    Attributes:
        outline: The region before resegmentation, on the mask's grid: IBSI's morphological mask.
        limits: The absolute limits of resegmentation, if the image is in their units.
        is_picture: Whether the whole image has one slice.
    """

    outline: Mask
    limits: tuple[float | None, float | None]
    is_picture: bool

    @classmethod
    def plain(cls, image: Volume, mask: Mask) -> Context:
        """That of a whole image, without resegmentation."""
        return cls(mask, (None, None), image.is_picture)


@dataclass(eq=False)
class Sample:
    """One region of one image. `mask` is IBSI's intensity mask."""

    image: Volume
    mask: Mask
    settings: FeatureSettings
    context: Context

    def tight(self) -> Sample:
        """The same without a margin around the outline."""
        region = Region.from_mask("", self.context.outline)
        if region is None:
            return self
        context = self.context._replace(outline=region.mask)
        return Sample(self.image.crop(region.box), self.mask[region.box], self.settings, context)

    def slices_first(self) -> Sample:
        """The same with the slices of forced 2D along the first axis."""
        axis = flat_axis(self.image, self.settings)
        if not axis:
            return self
        z, y, x = order = axis, *(other for other in range(3) if other != axis)
        steps, axes = self.image.spacing, self.image.axes
        turned = replace(self.image, spacing=(steps[z], steps[y], steps[x]), axes=(axes[z], axes[y], axes[x]))
        return Sample(
            turned.with_array(self.image.array.transpose(order)),
            self.mask.transpose(order),
            self.settings.model_copy(update={"force_2d_axis": 0}),
            self.context._replace(outline=self.context.outline.transpose(order)),
        )

    @cached_property
    def intensities(self) -> Intensities:
        return Intensities(self.image, self.mask)

    @cached_property
    def ordered(self) -> Array:
        return self.intensities.ordered()

    @cached_property
    def edges(self) -> Array:
        """The lowest intensity of each grey level."""
        return levels.bin_edges(self.ordered, self.settings)

    @cached_property
    def counts(self) -> Array:
        """The number of voxels in each grey level."""
        return levels.level_counts(self.ordered, self.edges)

    @cached_property
    def free_axes(self) -> tuple[bool, ...]:
        """Whether a voxel has neighbours along each axis, in the region or not."""
        flat = flat_axis(self.image, self.settings)
        return tuple(axis != flat and not (axis == 0 and self.context.is_picture) for axis in range(3))

    @cached_property
    def stack(self) -> Stack:
        """The grey levels, as one region."""
        settings = self.settings
        reach = reach_in(self.mask.shape, settings.distances, flat_axis(self.image, settings))
        if settings.glrlm_every_direction or settings.average_slices:
            reach = tuple(max(most, int(free)) for most, free in zip(reach, self.free_axes, strict=True))
        return self.intensities.stack(self.edges, reach)

    @cached_property
    def zones(self) -> zones.Zones:
        return zones.find_zones(self.stack)

    @cached_property
    def aggregated(self) -> Stack:
        """The grey levels in the parts that get a matrix each: the whole region, or its slices."""
        return self.stack.by_slice() if self.settings.average_slices else self.stack
