"""The GLDZM's counts, from the GLSZM's zones and a map of distances."""

import numpy as np

from EntropyRadiomicsLib.core.arrays import Array, Mask
from EntropyRadiomicsLib.core.jit import leaf
from EntropyRadiomicsLib.features.texture.kernels.glszm import Zones, root_of, zone_cells
from EntropyRadiomicsLib.features.texture.kernels.neighbours import Stack, flat_positions, with_border
from EntropyRadiomicsLib.features.texture.kernels.size_formulas import EVERY, QUANTITIES, size_features
from EntropyRadiomicsLib.features.texture.kernels.sparse_matrix import CELL

_FAR = 2**16 - 1


def values(stack: Stack, zones: Zones, starts: Array, outline: Mask, free_axes: tuple[bool, ...]) -> Array:
    """The quantities of `size_features` for the parts of one region that begin at `starts`. No zone spans two."""
    distances = _distances(stack, outline, free_axes)
    width, voxels = int(distances.max()) + 1, len(stack.at)
    table = np.zeros((stack.top + 1) * width, np.uint32)
    out = np.empty((len(starts) - 1, QUANTITIES))
    _measure(
        (stack.levels, stack.at, starts, distances),
        (zones.labels, zones.parents),
        (np.full(voxels + 1, _FAR, np.uint16), np.empty((3, voxels + 1), np.uint32)),
        (np.arange(stack.top + 1, dtype=np.int64) * width, table, np.empty(min(len(table), voxels) + 1, CELL)),
        np.zeros((2, max(stack.top + 1, width))),
        EVERY,
        out,
    )
    return out


def _distances(stack: Stack, outline: Mask, free_axes: tuple[bool, ...]) -> Array:
    """At each position of the stack: the fewest steps along the free axes that lead out of the outline."""
    inside = with_border(outline, stack.reach).ravel()
    if any(free and not reach for free, reach in zip(free_axes, stack.reach, strict=True)):
        return inside.astype(np.uint16)  # the region is one voxel thick
    distances = inside * np.uint16(_FAR)
    at = stack.at if np.count_nonzero(inside) == len(stack.at) else inside.nonzero()[0]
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


@leaf
def _measure(
    regions: tuple[Array, Array, Array, Array],
    pieces: tuple[Array, Array],
    by_zone: tuple[Array, Array],
    counting: tuple[Array, Array, Array],
    work: Array,
    wanted: int,
    out: Array,
) -> None:
    levels, at, starts, distances = regions
    labels, parents = pieces
    nearest, listed = by_zone
    rows, table, cells = counting
    roots, zone_levels, zone_distances = listed[0], listed[1], listed[2]
    for part in range(len(starts) - 1):
        found = 0
        for voxel in at[starts[part] : starts[part + 1]]:
            here = np.uint64(voxel)
            root = root_of(parents, labels[here])
            roots[found], zone_levels[found] = root, levels[here]  # kept only if the zone is new
            found += nearest[root] == _FAR
            nearest[root] = min(nearest[root], distances[here])
        for zone in range(found):
            zone_distances[zone] = nearest[roots[zone]]
        size = zone_cells(zone_distances[:found], zone_levels[:found], rows, table, cells)
        size_features(cells[:size], wanted, work[0], work[1], out[part])
        out[part, QUANTITIES - 1] = found / (starts[part + 1] - starts[part])
