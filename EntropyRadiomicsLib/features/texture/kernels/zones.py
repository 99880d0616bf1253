"""Connected zones of one grey level, found by joining each voxel to its earlier neighbours."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from EntropyRadiomicsLib.core.arrays import Array
from EntropyRadiomicsLib.core.jit import inner, leaf
from EntropyRadiomicsLib.core.lanes import WIDTH, equal, greatest, load, store, where, zeros
from EntropyRadiomicsLib.features.layout import Shape
from EntropyRadiomicsLib.features.texture.kernels.neighbours import Stack, offsets


class Zones(NamedTuple):
    """A stack's zones, numbered in the order of their first voxels.

    Attributes:
        numbers: The zone of each voxel, in the order of `Stack.at`.
        firsts: The position of each zone's first voxel.
        sizes: How many voxels each zone has.
    """

    numbers: Array
    firsts: Array
    sizes: Array


def find_zones(stack: Stack) -> Zones:
    positions, voxels = len(stack.levels), len(stack.at)
    parents, firsts, numbers, sizes = (np.empty(voxels, np.uint32) for _ in range(4))
    count = _connect(
        *(stack.levels, stack.at, np.append(stack.steps((1,)), 0), _joins(stack.reach)),
        *(np.empty(positions, np.uint16), np.empty(positions, np.uint32), parents, firsts, numbers, sizes),
    )
    return Zones(numbers, firsts[:count], sizes[:count])


def zone_starts(stack: Stack, zones: Zones) -> Array:
    """The number of each region's first zone, and then of all zones."""
    return np.append(zones.numbers[stack.starts[:-1]], np.int64(len(zones.sizes)))


@lru_cache(maxsize=64)
def _joins(reach: Shape) -> Array:
    """For each set of equal earlier neighbours, as bits: the one to join, and those that the set does not link to it.

    The linked ones end up in its zone anyway, so most voxels need a single join. With the empty set, a voxel joins
    itself, by a step of 0 that follows the others.
    """
    every = offsets((1,), reach)
    sets, flags = np.arange(1 << len(every)), 1 << np.arange(len(every))
    first, touched = np.full(len(sets), len(every)), np.zeros_like(sets)
    for bit in reversed(range(len(every))):
        has = sets & flags[bit] > 0
        first[has] = bit
        touched[has] |= (np.abs(every - every[bit]).max(axis=1) <= 1) @ flags
    linked = sets & 1 << first
    for _ in every:
        linked = sets & touched[linked]
    return np.stack([first, sets & ~linked], axis=1).astype(np.uint16)


@leaf
def _connect(
    levels: Array,
    at: Array,
    steps: Array,
    joins: Array,
    sets: Array,
    pieces: Array,
    parents: Array,
    firsts: Array,
    numbers: Array,
    sizes: Array,
) -> int:
    """Fill in the `Zones`, and return how many there are. `sets` and `pieces` are by position, `parents` by piece."""
    _find_sets(levels, at, steps, sets)
    meetings = numbers  # which is not needed yet
    count, met = _find_pieces(at, steps, joins, sets, pieces, firsts, meetings)
    for piece in range(count):
        parents[piece] = piece
    for voxel in meetings[:met]:
        root, rest = _root_of(parents, pieces[voxel]), joins[sets[voxel], 1]
        while rest:
            other = _root_of(parents, pieces[np.uint64(voxel - steps[joins[rest, 0]])])
            root, other = min(root, other), max(root, other)
            parents[other] = root
            rest = joins[rest, 1]
    zones = np.uint64(0)
    for piece in range(count):  # a parent comes before its piece, and so holds its zone's number by now
        parent = parents[piece]
        parents[piece], firsts[zones], sizes[zones] = zones, firsts[piece], 0
        parents[piece] = parents[parent]
        zones += np.uint64(parent == piece)
    for index in range(len(at)):
        zone = numbers[index] = parents[pieces[at[index]]]
        sizes[zone] += 1
    return int(zones)


@inner
def _find_sets(levels: Array, at: Array, steps: Array, sets: Array) -> None:
    """Write at each voxel's position which of its earlier neighbours have its level, as bits."""
    for position in range(np.int64(at[0]), np.int64(at[-1]) + 1, WIDTH):
        here = load(levels, (position,))
        if greatest(here):
            found = zeros(np.uint16)
            for bit in range(len(steps) - 1):
                found = where(equal(here, load(levels, (position - steps[bit],))), found | 1 << bit, found)
            store(found, sets, (position,))


@inner
def _find_pieces(
    at: Array, steps: Array, joins: Array, sets: Array, pieces: Array, firsts: Array, meetings: Array
) -> tuple[int, int]:
    """Number the pieces that each voxel's first join makes, and list the voxels where pieces may meet.

    Returns how many there are of both. The texture would decide any branch here, so a new piece and a meeting are
    written at every voxel, and kept only if they are real.
    """
    count = met = np.uint64(0)
    for voxel in at:
        found = sets[voxel]
        pieces[voxel], firsts[count], meetings[met] = count, voxel, voxel
        pieces[voxel] = pieces[np.uint64(voxel - steps[joins[found, 0]])]
        count += np.uint64(found == 0)
        met += np.uint64(joins[found, 1] > 0)
    return int(count), int(met)


@inner
def _root_of(parents: Array, label: np.uint32) -> np.uint32:
    """The first piece of a zone. It is seldom more than three steps away, and those cost less than a branch."""
    root = parents[parents[parents[label]]]
    while parents[root] != root:
        parents[root] = parents[parents[root]]
        root = parents[root]
    parents[label] = root
    return root
