"""The GLDZM's counts, from the GLSZM's zones and a map of distances."""

import numpy as np

from EntropyRadiomicsLib.core.arrays import Array, Mask
from EntropyRadiomicsLib.core.jit import leaf
from EntropyRadiomicsLib.features.layout import flat_positions, with_border
from EntropyRadiomicsLib.features.texture.kernels.glszm import of_zones
from EntropyRadiomicsLib.features.texture.kernels.neighbours import Stack
from EntropyRadiomicsLib.features.texture.kernels.zones import Zones, zone_starts

_FAR = 2**16 - 1


def values(stack: Stack, parts: Stack, zones: Zones, outline: Mask, free_axes: tuple[bool, ...]) -> Array:
    """The quantities of `size_features` for the parts of one region: itself, or its slices. No zone spans two."""
    nearest = np.full(len(zones.sizes), _FAR, np.uint16)
    np.minimum.at(nearest, zones.numbers, _distances(stack, outline, free_axes).take(stack.at))
    out = of_zones(parts, zones._replace(sizes=nearest.astype(np.uint32)))
    out[:, -1] = np.diff(zone_starts(parts, zones)) / np.diff(parts.starts)  # zones per voxel
    return out


def _distances(stack: Stack, outline: Mask, free_axes: tuple[bool, ...]) -> Array:
    """At each position of the stack: the fewest steps along the free axes that lead out of the outline."""
    inside = with_border(outline, stack.reach).ravel()
    if any(free and not reach for free, reach in zip(free_axes, stack.reach, strict=True)):
        return inside.astype(np.uint16)  # the region is one voxel thick
    distances = inside * np.uint16(_FAR)
    at = stack.at if np.count_nonzero(inside) == len(stack.at) else inside.nonzero()[0].astype(np.uint32)
    _sweep(distances, at, flat_positions(np.diag(free_axes), stack.shape))
    return distances


@leaf
def _sweep(distances: Array, at: Array, steps: Array) -> None:
    """Carry the distances forwards and then backwards. A step of 0 changes nothing."""
    for sign in (1, -1):
        deep, high, wide = sign * steps[0], sign * steps[1], sign * steps[2]
        for voxel in at[::sign]:
            nearest = min(distances[np.uint64(voxel - deep)], distances[np.uint64(voxel - high)])
            nearest = min(nearest, distances[np.uint64(voxel - wide)])
            distances[np.uint64(voxel)] = min(np.int64(distances[np.uint64(voxel)]), np.int64(nearest) + 1)
