"""The marching-cubes triangles of each of the 256 ways to fill a cube's corners, derived from three rules.

1. The surface crosses the middle of each edge that joins a filled corner to an empty one.
2. On a face it cuts off each run of filled corners, so two on a diagonal stay apart. The cuts join into loops.
3. A loop is spanned by the triangles of greatest area that lay no new edge in a face. Of equals, it takes the one
   whose volume lies between the others', which is the symmetric one. A loop of seven is a fan about its mirror.

This gives the areas and volumes of the classic method. Bit 4z + 2y + x of a cube's code is its corner (z, y, x).
Points are in half voxels, so that all the arithmetic is exact.
"""

import math
from collections.abc import Iterator
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from EntropyRadiomicsLib.core.arrays import Floats

Point = tuple[int, ...]
Triangle = tuple[Point, Point, Point]

_MOST_TRIANGLES = 5
_PYRADIOMICS_CORNER = 0b110


class Cubes(NamedTuple):
    """By code, for a cube of side 1 at the origin.

    Attributes:
        normals: Each triangle's outward normal, as long as its area; (256, 5, 3).
        moments: The signed volume between the triangles and the origin, and what a step along each axis adds to it.
    """

    normals: Floats
    moments: Floats


@cache
def closed_cubes() -> Cubes:
    """The cubes of a mesh without holes, which turns and flips with its region."""
    normals, cones = np.zeros((256, _MOST_TRIANGLES, 3)), np.zeros(256)
    for code in range(256):
        triangles = [triangle for loop in _loops(code) for triangle in _span(loop)]
        for place, triangle in enumerate(triangles):
            normals[code, place] = _geometry(triangle)[0]
        cones[code] = _cone(triangles)
    return Cubes(normals / 8, np.column_stack([cones / 48, normals.sum(axis=1) / 24]))


@cache
def pyradiomics_cubes() -> Cubes:
    """Give PyRadiomics' cubes. It takes one whose corner (1, 1, 0) is filled from its complement, inside out.

    That joins filled corners on a face's diagonal, where the next cube may keep them apart, and so leaves holes.
    """
    normals, moments = closed_cubes()
    inverted = (np.arange(256)[:, None] >> _PYRADIOMICS_CORNER & 1).astype(bool)
    return Cubes(np.where(inverted[:, None], -normals[::-1], normals), np.where(inverted, -moments[::-1], moments))


def _loops(code: int) -> Iterator[tuple[Point, ...]]:
    cuts = {}
    for face in _faces():
        filled = [code >> corner & 1 for corner, _ in face]
        for first in range(4):
            if filled[first] and not filled[first - 1]:
                last = first
                while filled[(last + 1) % 4]:
                    last = (last + 1) % 4
                cuts[face[first - 1][1]] = face[last][1]
    while cuts:
        loop = [min(cuts)]
        while (following := cuts.pop(loop[-1])) != loop[0]:
            loop.append(following)
        yield tuple(loop)


@cache
def _faces() -> list[list[tuple[int, Point]]]:
    """Each face's corners, anticlockwise from outside, each with the middle of the edge to the next."""
    faces = []
    for axis in range(3):
        for side, turn in ((0, -1), (1, 1)):
            corners = np.roll([(side, 0, 0), (side, 1, 0), (side, 1, 1), (side, 0, 1)], axis, axis=1)[::turn]
            middles = corners + np.roll(corners, -1, axis=0)
            faces.append(list(zip((corners @ (4, 2, 1)).tolist(), map(tuple, middles.tolist()), strict=True)))
    return faces


@cache
def _span(loop: tuple[Point, ...]) -> list[Triangle]:
    if len(loop) == 7:
        # Its mirror passes through the one vertex whose two neighbours share a face.
        turns = (loop[turn:] + loop[:turn] for turn in range(7))
        apex, *rim = next(turned for turned in turns if _closes_in_a_face(turned[1:]))
        return [(apex, b, c) for b, c in pairwise(rim)]
    options = [(round(sum(_geometry(triangle)[1] for triangle in way), 9), way) for way in _triangulations(loop)]
    largest = max(area for area, _ in options)
    equals = sorted((way for area, way in options if area == largest), key=_cone)
    return equals[len(equals) // 2]


@cache
def _triangulations(chain: tuple[Point, ...]) -> list[list[Triangle]]:
    """Every way to fill the polygon that the chain makes with the line between its ends."""
    if len(chain) == 2:
        return [[]]
    return [
        [*left, (chain[0], chain[apex], chain[-1]), *right]
        for apex in range(1, len(chain) - 1)
        if not (_closes_in_a_face(chain[: apex + 1]) or _closes_in_a_face(chain[apex:]))
        for left in _triangulations(chain[: apex + 1])
        for right in _triangulations(chain[apex:])
    ]


def _closes_in_a_face(chain: tuple[Point, ...]) -> bool:
    return len(chain) > 2 and any(a == b != 1 for a, b in zip(chain[0], chain[-1], strict=True))


def _cone(triangles: list[Triangle]) -> int:
    return sum(_geometry(triangle)[2] for triangle in triangles)


@cache
def _geometry(triangle: Triangle) -> tuple[Point, float, int]:
    """The cross product of two sides, its length, and its dot product with a vertex."""
    a, b, c = triangle
    u, v = ([end[axis] - a[axis] for axis in range(3)] for end in (b, c))
    normal = (u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0])
    return normal, math.hypot(*normal), normal[0] * a[0] + normal[1] * a[1] + normal[2] * a[2]
