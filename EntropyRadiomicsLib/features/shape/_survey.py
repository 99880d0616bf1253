"""One pass over a region for all that its 2D and 3D shape features need."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from EntropyRadiomicsLib.core.arrays import Floats, Integers, Mask
from EntropyRadiomicsLib.core.jit import leaf
from EntropyRadiomicsLib.features.layout import with_border


@dataclass(frozen=True)
class Survey:
    """Positions count from the corner of the region's bounding box, widened by one voxel.

    Attributes:
        cubes: For each code of `shape_cubes`, how many cubes have it, then the sums of their z, y and x.
        vertices: The mesh's vertices in half voxels.
        moments: The upper triangle of the voxels' sums of (1, z, y, x) times itself.
    """

    voxels: int
    cubes: Integers
    vertices: Integers
    moments: Integers
    spacing: Floats

    @property
    def spreads(self) -> list[float]:
        """The eigenvalues of the covariance of the voxels' positions in mm², largest first."""
        # Python's integers keep this exact, so a flat region has no thickness at all.
        sums, count, axes = self.moments.tolist(), self.voxels, (1, 2, 3)
        scatter = [[float(count * sums[min(i, j)][max(i, j)] - sums[0][i] * sums[0][j]) for j in axes] for i in axes]
        spreads = np.linalg.eigvalsh(np.outer(self.spacing, self.spacing) * scatter / count**2)[::-1].tolist()
        return [spread if spread > 1e-14 * spreads[0] else 0.0 for spread in spreads]


def survey(mask: Mask, spacing: Floats) -> Survey:
    """Survey a mask. It must fill its bounding box, unless only the cubes are wanted."""
    padded = with_border(mask.astype(bool, copy=False), (1, 1, 1), np.uint8)  # not a view: Pillow stores True as 255
    codes = padded.ravel()
    for step, weight in zip(padded.strides, (16, 4, 2), strict=True):  # from voxels to edges, faces and cubes
        before, codes = codes[:-step], codes[step:] * np.uint8(weight)
        codes += before
    surface = np.flatnonzero(codes + np.uint8(1) > 1)  # neither empty (0) nor full (255)
    cubes, vertices = np.zeros((256, 4), np.int64), np.empty((3 * len(surface), 3), np.int64)
    moments = np.zeros((4, 4), np.int64)
    vertices = vertices[: _scan(codes, surface, padded.shape, cubes, vertices, moments)]
    return Survey(int(moments[0, 0]), cubes, vertices, moments, spacing)


@leaf
def _scan(
    codes: NDArray[np.uint8],
    surface: Integers,
    shape: tuple[int, int, int],
    cubes: Integers,
    vertices: Integers,
    moments: Integers,
) -> int:
    """Fill in the cubes, the vertices and the upper triangle of the sums of (1, z, y, x) times itself.

    The surface is enough: a sum over a run of voxels is the sum up to its end, less the sum up to its start.
    Returns the number of vertices.
    """
    found = z = y = row = 0
    for position in surface:
        if position >= row + shape[2]:
            z, y = divmod(position // shape[2], shape[1])
            row = (z * shape[1] + y) * shape[2]
        x, code = position - row, np.int64(codes[position])
        cubes[code, 0] += 1
        cubes[code, 1] += z
        cubes[code, 2] += y
        cubes[code, 3] += x
        for axis in range(3):  # each is kept only if the surface crosses that edge
            vertices[found, 0], vertices[found, 1], vertices[found, 2] = 2 * z, 2 * y, 2 * x
            vertices[found, axis] += 1
            found += int((code >> (4 >> axis) ^ code) & 1)
        ends = (code & 1) - (code >> 1 & 1)  # -1 just before a run, 1 at its last voxel
        if ends:
            count, sum_x, place = ends * x, ends * (x * (x + 1) // 2), (1, z, y)
            for i in range(3):
                for j in range(i, 3):
                    moments[i, j] += count * place[i] * place[j]
                moments[i, 3] += sum_x * place[i]
            moments[3, 3] += sum_x * (2 * x + 1) // 3
    return found
