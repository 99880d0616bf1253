"""An image with its regions, ready to be measured. Every command reads a case's files through here."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from EntropyRadiomicsLib.core.case import Source
from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.volume import Region, Vector, Volume
from EntropyRadiomicsLib.core.wording import counted
from EntropyRadiomicsLib.io.images.colours import COLOUR_ADVICE
from EntropyRadiomicsLib.io.images.raster import Raster
from EntropyRadiomicsLib.io.images.rectangular import Slicing, rectangular, slicing_for
from EntropyRadiomicsLib.io.images.volumes import Projection, Scan, is_sheared, stored_slices, uneven_levels
from EntropyRadiomicsLib.io.load_image import open_image
from EntropyRadiomicsLib.io.load_mask import ForModel, read_regions
from EntropyRadiomicsLib.io.modality import check_modality, check_suv

_TILTED = "the slices are tilted or sheared, so each was moved by whole pixels, with the mask, onto a rectangular grid"
_UNEVEN = (
    "the slices are unevenly spaced, so image and mask were put on an even grid that takes the nearest slice. "
    "A lesion whose own slices are even keeps them"
)


@dataclass(frozen=True)
class Segmented:
    """An image as it is stored, and its regions there.

    Attributes:
        problems: A message for each segment that cannot be used.
        warnings: What a user should know about how the files were read.
        left_out: The mask's segments that a model does not score.
    """

    raster: Raster
    regions: list[Region]
    problems: list[str]
    warnings: list[str]
    left_out: Sequence[str] = ()

    def separately(self) -> list[tuple[Volume, Region]]:
        """Each region on a rectangular grid that does not depend on the others. Those that can, share an image."""
        image, groups = self.raster.volume, dict[tuple[Slicing | None, Vector], list[Region]]()
        for region in self.regions:
            groups.setdefault((slicing_for(image, [region]), _in_its_panel(image, [region]).spacing), []).append(region)
        placed: dict[str, tuple[Volume, Region]] = {}
        for (slicing, _), regions in groups.items():
            grid, moved = rectangular(_in_its_panel(image, regions[:1]), regions, slicing)
            placed |= {region.name: (grid, region) for region in moved}
        return [placed[region.name] for region in self.regions]

    def together(self) -> tuple[Volume, list[Region]]:
        """All regions on one rectangular grid."""
        image = _in_its_panel(self.raster.volume, self.regions)
        return rectangular(image, self.regions, slicing_for(image, self.regions))


def read_segmented(
    source: Source,
    mask: Source | None,
    segments: Sequence[str] | ForModel = (),
    *,
    modalities: Sequence[str] = (),
    align: bool = False,
    shared: bool = False,
) -> Segmented:
    """Read an image and the usable regions of its mask. InputError if there is none.

    Args:
        modalities: Those that the protocol suits; any if empty.

    The others are those of `read_regions`.
    """
    raster = open_image(source, mask=mask)
    image = raster.volume
    check_modality(raster, modalities)
    warnings, left_out, check = list(raster.warnings), list[str](), partial(_check_region, raster)
    regions, problems = read_regions(
        mask, image, segments, align=align, shared=shared, warnings=warnings, left_out=left_out, check=check
    )
    check_suv(raster, regions, modalities)
    if is_sheared(image):
        warnings.append(_TILTED)
    if uneven_levels(image) is not None:
        warnings.append(_UNEVEN)
    return Segmented(raster, regions, problems, list(dict.fromkeys(warnings)), left_out)


def _check_region(raster: Raster, region: Region) -> None:
    image = raster.volume
    if isinstance(image, Scan) and image.missing:
        _check_slices(image, region)
    if raster.has_colour and (count := int(np.isnan(image.array[region.box][region.mask]).sum())):
        raise InputError(f"has {counted(count, 'pixel')} in true colour or transparent. {COLOUR_ADVICE}")
    _in_its_panel(image, [region])


def _check_slices(image: Scan, region: Region) -> None:
    """Refuse a region that has voxels on a missing slice, or on the slices at both sides of it."""
    filled = np.zeros(len(image.array), bool)
    filled[region.box[0]] = region.mask.any(axis=(1, 2))
    stored = stored_slices(image)
    for missing in image.missing:
        below, above = stored[np.searchsorted(stored, missing) + np.array([-1, 0])]
        if filled[missing] or (filled[below] and filled[above]):
            raise InputError(
                f"lies where slices are missing from the series, which is unevenly spaced after slice {below} (counted "
                "from 0, from its low end). Export the whole series again."
            )


def _in_its_panel(image: Volume, regions: Sequence[Region]) -> Volume:
    """An ultrasound of several scales, with the pixel size of the part that holds the regions."""
    if not isinstance(image, Projection) or not image.panels:
        return image
    spacings = {
        spacing
        for box, spacing in image.panels
        if all(
            outer.start <= side.start and side.stop <= outer.stop
            for region in regions
            for outer, side in zip(box, region.box, strict=True)
        )
    }
    if len(spacings) != 1:
        raise InputError("is not within one of the ultrasound's parts, which differ in scale. Draw it in one part.")
    return replace(image, spacing=spacings.pop())
