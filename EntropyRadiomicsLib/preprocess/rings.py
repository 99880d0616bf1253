"""Rings of a width in millimetres, around a region and just inside it.

A voxel belongs to a ring if its centre lies within that width of the region's surface, which is made of the faces
of its voxels. Measured from the surface and not from voxel centres, a ring has about the right thickness on any grid.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from EntropyRadiomicsLib.core.arrays import Mask
from EntropyRadiomicsLib.core.volume import Region, Volume
from EntropyRadiomicsLib.preprocess.boxes import corner, grown, mask_on
from EntropyRadiomicsLib.protocol.regions import RegionSettings

_SLACK = 1 + 1e-5  # a centre at exactly the width is in the ring, whatever the round-off in a header's spacing
_BLOCK = 2**15  # voxels handled at once, so that they stay in the cache


def layers(width: float, spacing: Sequence[float]) -> list[int]:
    """How many voxels thick a ring is along each axis."""
    return [int(width * _SLACK / step + 0.5) for step in spacing]


def rings(image: Volume, region: Region, settings: RegionSettings) -> Iterator[tuple[str, Region | None]]:
    """Each ring's name, such as `outer5mm`, and its voxels: None if it has none. Voxels that are NaN are left out."""
    if settings.outer_rings:
        widest = max(settings.outer_rings)
        box = grown(region.box, layers(widest, image.spacing), image.array.shape)
        mask = mask_on(region, box)
        squared = _squared_distance(mask, image.spacing, widest)
        usable = ~mask & np.isfinite(image.array[box])
        for width in settings.outer_rings:
            name = _name("outer", width)
            yield name, Region.from_mask(name, usable & (squared <= (width * _SLACK) ** 2), corner(box))
    if settings.inner_rings:
        edge = 0 if image.is_picture else 1
        outside = np.ones(np.add(region.mask.shape, (2 * edge, 2, 2)), bool)
        box = (slice(edge, edge + len(region.mask)), slice(1, -1), slice(1, -1))
        outside[box] = ~region.mask
        squared = _squared_distance(outside, image.spacing, max(settings.inner_rings))[box]
        for width in settings.inner_rings:
            name = _name("inner", width)
            yield name, Region.from_mask(name, region.mask & (squared <= (width * _SLACK) ** 2), corner(region.box))


def _name(side: str, width: float) -> str:
    return f"{side}{width:g}mm".replace(".", "-")


def _squared_distance(solid: Mask, spacing: Sequence[float], width: float) -> NDArray[np.float32]:
    """The squared distance from each voxel's centre to the solid, exact up to `width`: one pass along each axis."""
    squared = np.where(solid, np.float32(0), np.float32(np.inf))
    for axis, reach in enumerate(layers(width, spacing)):
        lines = squared.transpose(axis, *(other for other in range(3) if other != axis))
        costs = ((np.arange(min(reach, len(lines) - 1)) + 0.5) * spacing[axis]) ** 2
        count = max(_BLOCK // (lines.shape[0] * lines.shape[2]), 1)
        for start in range(0, lines.shape[1] if costs.size else 0, count):
            block = lines[:, start : start + count]
            block[...] = _spread(block.copy(), costs.tolist())
    return squared


def _spread(before: NDArray[np.float32], costs: list[float]) -> NDArray[np.float32]:
    """Along the first axis, the least of each value and its neighbours', plus the cost of the steps to them."""
    after, moved = before.copy(), np.empty_like(before)
    for step, cost in enumerate(costs, 1):
        np.add(before, cost, out=moved)
        np.minimum(after[step:], moved[:-step], out=after[step:])
        np.minimum(after[:-step], moved[step:], out=after[:-step])
    return after
