"""The exact diameters of a mesh, from the vertices that can lie on its convex hull."""

import math

import numpy as np

from EntropyRadiomicsLib.core.arrays import Floats, Integers, Mask
from EntropyRadiomicsLib.core.jit import leaf


def plane_diameter(vertices: Integers, shape: tuple[int, ...], spacing: Floats, axis: int) -> tuple[float, Mask]:
    """The largest distance within any plane across the axis, and which vertices are corners of their plane's hull.

    Args:
        vertices: In half voxels, in the order of a scan of a mask of this shape, padded by one voxel.
    """
    down, along = (other for other in range(3) if other != axis)
    ends = np.full((2 * shape[axis] + 3, 2, 2 * shape[down] + 3), -1, np.int64)
    corners = np.zeros(len(vertices), bool)
    hull = np.empty(2 * ends.shape[2], np.int64)
    _find_ends(vertices, axis, down, ends)
    widest = _widest_plane(vertices, down, along, spacing, ends, hull, np.empty((4, len(hull))), corners)
    return math.sqrt(widest) / 2, corners


def diameters(vertices: Integers, shape: tuple[int, ...], spacing: Floats) -> tuple[list[float], Integers]:
    """The diameter within the planes across each axis, then in space; and vertices that span the hull.

    A corner of the hull in space is a corner in each of its three planes, which few vertices are.
    """
    widths, corners = zip(*(plane_diameter(vertices, shape, spacing, axis) for axis in range(3)), strict=True)
    candidates = np.flatnonzero(corners[0] & corners[1] & corners[2])
    widest = math.sqrt(_farthest(vertices, candidates, spacing, np.empty((4, len(candidates))))) / 2
    return [*widths, widest], vertices[candidates]


@leaf
def _find_ends(vertices: Integers, axis: int, down: int, ends: Integers) -> None:
    """The first and the last vertex on each line of each plane. A scan meets those of any line in their order."""
    for index in range(len(vertices)):
        back = len(vertices) - 1 - index
        ends[vertices[back, axis], 0, vertices[back, down]] = back
        ends[vertices[index, axis], 1, vertices[index, down]] = index


@leaf
def _widest_plane(
    vertices: Integers,
    down: int,
    along: int,
    spacing: Floats,
    ends: Integers,
    hull: Integers,
    work: Floats,
    corners: Mask,
) -> float:
    """The largest squared diameter of the planes' hulls, each built as two monotone chains."""
    widest = 0.0
    for plane in range(ends.shape[0]):
        size = 0
        for side in range(2):
            bottom = size
            for line in range(ends.shape[2]):
                c = ends[plane, side, line]
                if c < 0:
                    continue
                while size >= bottom + 2:
                    a, b = hull[size - 2], hull[size - 1]
                    turn = (vertices[b, along] - vertices[a, along]) * (vertices[c, down] - vertices[a, down])
                    turn -= (vertices[c, along] - vertices[a, along]) * (vertices[b, down] - vertices[a, down])
                    if turn * (2 * side - 1) > 0:
                        break
                    size -= 1
                hull[size] = c
                size += 1
        for place in range(size):
            corners[hull[place]] = True
        width = _farthest(vertices, hull[:size], spacing, work)
        widest = width if width > widest else widest
    return widest


@leaf
def _farthest(vertices: Integers, chosen: Integers, spacing: Floats, work: Floats) -> float:
    """The largest squared distance between two of the chosen vertices.

    Each vertex keeps its own largest, since a loop with a single running maximum is not vectorised.
    """
    z, y, x, largest = work[0], work[1], work[2], work[3]
    deep, high, wide = spacing[0], spacing[1], spacing[2]
    for i in range(len(chosen)):
        z0, y0, x0 = float(vertices[chosen[i], 0]), float(vertices[chosen[i], 1]), float(vertices[chosen[i], 2])
        z[i], y[i], x[i], largest[i] = z0, y0, x0, 0.0
        for j in range(i):
            dz, dy, dx = (z[j] - z0) * deep, (y[j] - y0) * high, (x[j] - x0) * wide
            largest[j] = max(largest[j], dz * dz + dy * dy + dx * dx)
    farthest = 0.0
    for i in range(len(chosen)):
        farthest = max(farthest, largest[i])
    return farthest
