"""The exact diameters of a mesh, from the vertices that can lie on its convex hull."""

import math

import numpy as np

from EntropyRadiomicsLib.core.arrays import Floats, Integers, Mask
from EntropyRadiomicsLib.core.jit import inner, leaf

_ABSENT = -(1 << 60)
_SPARE = 2  # empty lines before and after a plane's own


def plane_diameter(vertices: Integers, shape: tuple[int, ...], spacing: Floats, axis: int) -> tuple[float, Mask]:
    """The largest distance within any plane across the axis, and which vertices are corners of their plane's hull.

    Args:
        vertices: In half voxels, of a mask of this shape, padded by one voxel.
    """
    down, along = (other for other in range(3) if other != axis)
    ends = np.full((2 * shape[axis] + 3, 2, 2 * shape[down] + 3 + 2 * _SPARE), _ABSENT, np.int64)
    corners, room = np.empty(len(vertices), bool), 2 * ends.shape[2]
    hull, work = np.empty((room, 3), np.int64), np.empty((4, room))
    steps = np.array([spacing[down], spacing[along], 0.0])
    return math.sqrt(_widest_plane(vertices, (axis, down, along), steps, ends, hull, work, corners)) / 2, corners


def diameters(vertices: Integers, shape: tuple[int, ...], spacing: Floats) -> tuple[list[float], Integers]:
    """The diameter within the planes across each axis, then in space; and vertices that span the hull.

    A corner of the hull in space is a corner in each of its three planes, which few vertices are.
    """
    widths, corners = zip(*(plane_diameter(vertices, shape, spacing, axis) for axis in range(3)), strict=True)
    candidates = vertices.compress(corners[0] & corners[1] & corners[2], axis=0)
    widest = math.sqrt(_farthest(candidates, spacing, np.empty((4, len(candidates))))) / 2
    return [*widths, widest], candidates


@leaf
def _widest_plane(
    vertices: Integers,
    axes: tuple[int, int, int],
    steps: Floats,
    ends: Integers,
    hull: Integers,
    work: Floats,
    corners: Mask,
) -> float:
    """The largest squared diameter of the planes' hulls, each built as two chains.

    `ends` gets how far each line of each plane reaches backwards and forwards.
    """
    axis, down, along = np.uint64(axes[0]), np.uint64(axes[1]), np.uint64(axes[2])
    for index in range(len(vertices)):
        plane, line = np.uint64(vertices[index, axis]), np.uint64(vertices[index, down] + _SPARE)
        ends[plane, 0, line] = max(ends[plane, 0, line], -vertices[index, along])
        ends[plane, 1, line] = max(ends[plane, 1, line], vertices[index, along])
    widest = 0.0
    for both in ends:
        backwards = _keep_corners(both[0], hull)
        size = backwards + _keep_corners(both[1], hull[backwards:])
        for index in range(backwards):
            hull[index, 1] = -hull[index, 1]
        widest = max(widest, _farthest(hull[:size], steps, work))
    for index in range(len(vertices)):
        plane, line = np.uint64(vertices[index, axis]), np.uint64(vertices[index, down] + _SPARE)
        place = vertices[index, along]
        corners[index] = (ends[plane, 0, line] == -place) | (ends[plane, 1, line] == place)
    return widest


@inner
def _keep_corners(ends: Integers, chain: Integers) -> int:
    """List the corners of the lines' ends as (line, end, 0), by a monotone chain, and make the other ends absent.

    Most ends lie no further out than the middle of two neighbours, and are dropped first, without a branch.
    """
    listed = size = 0
    for line in range(_SPARE, len(ends) - _SPARE):
        near = ends[np.uint64(line - 1)] + ends[np.uint64(line + 1)]
        far = ends[np.uint64(line - 2)] + ends[np.uint64(line + 2)]
        end = ends[np.uint64(line)]
        chain[np.uint64(listed), 0], chain[np.uint64(listed), 1] = line, end
        listed += 2 * end > max(near, far)
    for line in range(len(ends)):
        ends[line] = _ABSENT
    for index in range(listed):
        line, end = chain[index, 0], chain[index, 1]
        while size >= 2:
            a, b = chain[np.uint64(size - 2)], chain[np.uint64(size - 1)]
            if (b[1] - a[1]) * (line - a[0]) > (end - a[1]) * (b[0] - a[0]):
                break
            size -= 1
        chain[size, 0], chain[size, 1], chain[size, 2] = line, end, 0
        size += 1
    for index in range(size):
        ends[chain[index, 0]] = chain[index, 1]
    return size


@leaf
def _farthest(points: Integers, spacing: Floats, work: Floats) -> float:
    """The largest squared distance between two of the points.

    Each point keeps its own largest, since a loop with a single running maximum is not vectorised.
    """
    z, y, x, largest = work[0], work[1], work[2], work[3]
    deep, high, wide = spacing[0], spacing[1], spacing[2]
    for i in range(len(points)):
        z0, y0, x0 = float(points[i, 0]), float(points[i, 1]), float(points[i, 2])
        z[i], y[i], x[i], largest[i] = z0, y0, x0, 0.0
        for j in range(i):
            dz, dy, dx = (z[j] - z0) * deep, (y[j] - y0) * high, (x[j] - x0) * wide
            largest[j] = max(largest[j], dz * dz + dy * dy + dx * dx)
    farthest = 0.0
    for i in range(len(points)):
        farthest = max(farthest, largest[i])
    return farthest
