"""A feature in a sliding window, on the image's own grid."""

import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from EntropyRadiomicsLib import filters
from EntropyRadiomicsLib.core.arrays import Floats
from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.volume import Region, Volume
from EntropyRadiomicsLib.core.wording import listed, suggestion
from EntropyRadiomicsLib.core.workers import Workers
from EntropyRadiomicsLib.entropy.families import SUMMARIES
from EntropyRadiomicsLib.extraction.catalogue import describe, families
from EntropyRadiomicsLib.extraction.image_types import image_types, intensity_limits
from EntropyRadiomicsLib.extraction.preparing import prepare
from EntropyRadiomicsLib.preprocess.boxes import corner
from EntropyRadiomicsLib.preprocess.orientation import slice_axis
from EntropyRadiomicsLib.protocol import Protocol, load_protocol
from EntropyRadiomicsLib.protocol.entropy import EntropySettings
from EntropyRadiomicsLib.protocol.features import FeatureSettings
from EntropyRadiomicsLib.protocol.names import ENTROPY_FAMILIES, parse

_STEPS = 100  # of the progress bar
_CENTRES = (2048, 65536)  # the fewest and the most in one step
_Centres = NDArray[np.intp]


class Mapped(NamedTuple):
    """What to map: `name` is `<family>_<Name>`, with `_s<scale>` for an entropy."""

    image_type: str
    name: str
    radius: int
    protocol: Protocol


def sequence_of(feature: str, protocol: Protocol) -> str:
    """The sequence that a column's name starts with. A protocol with settings for sequences needs one."""
    sequence = name.sequence if (name := parse(feature)) else ""
    if not sequence and protocol.sequences:
        names = [own.name for own in protocol.sequences]
        raise InputError(
            f"The protocol {protocol.name} has its own settings for {listed(names)}. Say which sequence the image is "
            f"by giving the whole column's name, such as {names[0]}_original_glcm_Contrast."
        )
    return sequence


def resolve(feature: str, radius: int | None, protocol: Protocol) -> Mapped:
    """Understand a column's name, from which the image type, an entropy's family and its scale may be left out.

    The protocol is that of the column's sequence.
    """
    family = protocol.entropy.family if protocol.entropy else "entropy"
    spelt = re.sub(r"(?<=En)(?=(_s\d+)?$)", "2D", feature)
    names = (parse(start + spelt) for start in ("", "original_", f"original_{family}_"))
    found = next((name for name in names if name and describe(f"original_{name.family}_{name.name}")), None)
    if found is None:
        known = [f"{entry.name}_{each.name}" for entry in families() for each in entry.features]
        raise InputError(
            f"There is no feature {feature}. {suggestion(feature.removeprefix('original_'), known)}"
            "`entropy-radiomics features` lists them."
        )
    if found.ring:
        raise InputError(f"A map is of one image inside its mask, so leave the ring out of {feature}.")
    changes: dict[str, object] = {"regions": {"patch_size": None}}
    if found.family not in ENTROPY_FAMILIES:
        if found.scale is not None:
            raise InputError(f"Only entropies have scales, so leave _s{found.scale} out of {feature}.")
        name, usual = f"{found.family}_{found.name}", protocol.maps.radius
    else:
        scale = 1 if found.scale is None else found.scale
        name = f"{found.family}_{found.name}_s{scale}"
        if found.scale is None and found.name.endswith(tuple(SUMMARIES)):
            name, scale = f"{found.family}_{found.name}", (protocol.entropy or EntropySettings()).scales
        usual = protocol.maps.entropy_radius * scale
        convention = "lesion" if found.family == "entropy" else "entropyhub"
        dimensions = 3 if "3D" in found.name else 2
        changes["entropy"] = {"convention": convention, "dimensions": dimensions, "scales": scale, "summaries": False}
    changes["maps"] = {"radius": usual if radius is None else radius}
    protocol = load_protocol(protocol, changes)
    return Mapped(found.image_type, name, protocol.maps.radius, protocol)


def map_regions(image: Volume, regions: list[Region], mapped: Mapped, workers: Workers) -> Volume:
    """The feature around each voxel of each region, from that region's voxels alone. It is NaN elsewhere."""
    _refuse_overlaps(image, regions)
    values = np.full(image.array.shape, np.nan, np.float32)
    total, done = sum(int(np.count_nonzero(region.mask)) for region in regions), 0
    step = int(np.clip(total // _STEPS, *_CENTRES))
    workers.report("Mapping", 0, total)
    for region in regions:
        at_voxels, places = _voxel_function(image, region, mapped), np.flatnonzero(region.mask)
        for start in range(0, len(places), step):
            voxels = np.column_stack(np.unravel_index(places[start : start + step], region.mask.shape))
            voxels += corner(region.box)
            values[tuple(voxels.T)] = at_voxels(voxels)
            done += len(voxels)
            workers.report("Mapping", done, total)
    return image.with_array(values)


def _voxel_function(image: Volume, region: Region, mapped: Mapped) -> Callable[[_Centres], Floats]:
    """Make a function from the image's voxels to the map's values.

    If the protocol resamples, each takes the nearest new voxel's window.
    """
    grid, inside = prepare(image, region, mapped.protocol)
    across = int(np.abs(np.dot(grid.axes, image.axes[slice_axis(image)])).argmax())
    filtered, settings = _filtered(grid, inside, mapped, across)
    if mapped.name.startswith(ENTROPY_FAMILIES) and mapped.protocol.entropy:
        from EntropyRadiomicsLib.entropy.windows import window_function

        at_centres = window_function(
            filtered, inside.mask, mapped.radius, mapped.name, mapped.protocol.entropy, flat_axis=across
        )
    else:
        from EntropyRadiomicsLib.features.fused import windows

        settings = settings.limited_by(intensity_limits(mapped.protocol, mapped.image_type)[0])
        at_centres = windows.window_function(filtered, inside.mask, mapped.radius, mapped.name, settings)
    matrix = np.linalg.inv(filtered.affine) @ image.affine

    def at_voxels(voxels: _Centres) -> Floats:
        centres = np.floor(voxels @ matrix[:3, :3].T + matrix[:3, 3] + 0.5 + 1e-6).astype(np.intp)
        kept = ((centres >= 0) & (centres < inside.mask.shape)).all(axis=1)
        kept[kept] = inside.mask[tuple(centres[kept].T)]
        found = np.full(len(voxels), np.nan)
        found[kept] = at_centres(centres[kept])
        return found

    return at_voxels


def _filtered(grid: Volume, region: Region, mapped: Mapped, across: int) -> tuple[Volume, FeatureSettings]:
    """The image type on the region's box, with the protocol's settings for it."""
    protocol, known = mapped.protocol, []
    for made, settings, axis in image_types(protocol.filters, protocol.features, protocol.overrides, across):
        names = filters.image_names(grid, made, flat_axis=axis)
        known += names
        if mapped.image_type in names:
            images = filters.filtered_images(grid, region.box, made, mask=region.mask, flat_axis=axis)
            return next(values for name, values in images if name == mapped.image_type), settings
    raise InputError(
        f"The protocol {protocol.name} makes no image type {mapped.image_type}, only {', '.join(known)}. "
        "Add its filter to filters.types in a protocol file."
    )


def _refuse_overlaps(image: Volume, regions: list[Region]) -> None:
    if len(regions) > 1:
        taken = np.zeros(image.array.shape, bool)
        for region in regions:
            if (taken[region.box] & region.mask).any():
                raise InputError(f"The segment {region.name} overlaps another, so choose the one to map.")
            taken[region.box] |= region.mask
