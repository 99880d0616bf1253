"""Local binary patterns on a sphere (Banerjee et al., 2012), with PyRadiomics' values.

Around each voxel, a cubic spline gives the image at the vertices of an icosphere. Which of them reach the centre's
value is a function on the sphere, and image `m<n>` is the size of its part in the spherical harmonics of degree n − 1.
Image `k` is the kurtosis of the values.
"""

import math
from functools import cache
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from EntropyRadiomicsLib.core.arrays import Array, Floats, Mask
from EntropyRadiomicsLib.core.threads import thread_map
from EntropyRadiomicsLib.filters.base import Filter, FilterInput
from EntropyRadiomicsLib.filters.window import around, filled, near

# A voxel's weight in a spline coefficient falls by 0.268 a step: to 1e-10 in 18 steps, and far below round-off in 40.
_MISSING_REACH = 18
_SPLINE_REACH = 40
_POINTS_AT_ONCE = 1 << 16


def _names(given: FilterInput) -> list[str]:
    """Name the images. A picture has no sphere around its pixels, and so gets none."""
    parts = [*(f"m{level + 1}" for level in range(given.settings.lbp3d_levels)), "k"]
    return [] if 1 in given.array.shape else [f"lbp-3D-{part}" for part in parts]


def _patterns(given: FilterInput) -> list[Floats]:
    """Compute the images `m1`, `m2`, … and `k`. They are NaN outside the mask."""
    from scipy import ndimage

    array, box, settings, mask = given.array, given.box, given.settings, given.mask
    radius = math.ceil(settings.lbp3d_radius)
    outer, inner = around(box, [radius + _SPLINE_REACH] * 3, array.shape)
    window, missing = filled(array[outer])
    wanted = np.ones(array[box].shape, bool) if mask is None else mask
    if missing is not None:
        wanted = wanted & ~near(missing, [radius + _MISSING_REACH] * 3)[inner]
    spline = ndimage.spline_filter(window, mode="constant")
    sphere = icosphere(settings.lbp3d_subdivisions)
    harmonics = [_harmonics(sphere, degree) for degree in range(1, settings.lbp3d_levels)]
    result = np.full((settings.lbp3d_levels + 1, *wanted.shape), np.nan)
    box_start, window_start = (np.array([side.start for side in sides])[:, None] for sides in (box, outer))

    def fill(voxels: NDArray[np.intp]) -> None:
        # Positions are rounded as they would be in the whole image, and samples to its pixel type: both decide ties.
        centres = voxels + box_start
        points = centres[:, :, None] + settings.lbp3d_radius * sphere.T[:, None, :] - window_start[:, :, None]
        samples = ndimage.map_coordinates(spline, points, output=array.dtype, prefilter=False)
        bits = samples >= array[tuple(centres)][:, None]
        sizes = [_mean_part(len(sphere))[bits.sum(axis=1)], *(_part(bits, basis) for basis in harmonics)]
        result[(slice(None), *voxels)] = [*sizes, _kurtosis(samples)]

    voxels = np.argwhere(wanted).T
    step = _POINTS_AT_ONCE // len(sphere)
    thread_map(fill, [voxels[:, first : first + step] for first in range(0, voxels.shape[1], step)])
    return list(result)


@cache
def icosphere(subdivisions: int) -> Floats:
    """The unit vertices of an icosahedron whose edges are halved, and pushed out to the sphere, this many times."""
    golden = (1 + math.sqrt(5)) / 2
    corners = [np.roll([a, b, 0.0], turn) for turn in range(3) for a in (-1, 1) for b in (-golden, golden)]
    faces = np.array(
        [trio for trio in combinations(corners, 3) if all(math.dist(a, b) < 2.1 for a, b in combinations(trio, 2))]
    )
    faces /= np.linalg.norm(faces, axis=2, keepdims=True)
    for _ in range(subdivisions):
        middles = faces + np.roll(faces, -1, axis=1)
        middles /= np.linalg.norm(middles, axis=2, keepdims=True)
        tips = np.stack([faces, middles, np.roll(middles, 1, axis=1)], axis=2).reshape(-1, 3, 3)
        faces = np.concatenate([tips, middles])
    return np.unique(faces.reshape(-1, 3), axis=0)


def _harmonics(sphere: Floats, degree: int) -> NDArray[np.complex128]:
    """Each order's harmonic at each vertex. PyRadiomics exchanges the polar angle and the azimuth, and so do these."""
    from scipy.special import sph_harm_y

    polar, azimuth = np.arccos(sphere[:, 2:]), np.abs(np.arctan2(sphere[:, 1:2], sphere[:, :1]))
    return sph_harm_y(degree, np.arange(-degree, degree + 1), azimuth, polar)


def _part(bits: Mask, basis: NDArray[np.complex128]) -> Floats:
    """Compute Re √Σ f² over the vertices, where f is the bits projected on the basis and back, with no conjugate."""
    coefficients = bits @ basis
    return np.sqrt(((coefficients @ (basis.T @ basis)) * coefficients).sum(axis=1)).real


@cache
def _mean_part(vertices: int) -> Floats:
    """Tabulate `_part` for degree 0, by the number of set bits, so that equal counts give exactly equal values."""
    constant = 0.5 / math.sqrt(math.pi)
    parts = np.cumsum([0, *[constant] * vertices]) * constant
    return np.sqrt(np.tile(parts**2, (vertices, 1)).sum(axis=0))


def _kurtosis(samples: Array) -> Floats:
    """Each row's excess kurtosis; NaN where its values differ by round-off at most."""
    mean = samples.mean(axis=1, dtype=np.float64)
    squares = (samples - mean[:, None]) ** 2
    variance = squares.mean(axis=1)
    variance[variance <= (1e-13 * mean) ** 2] = np.nan
    return (squares**2).mean(axis=1) / variance**2 - 3


_NO_KURTOSIS = {"lbp-3D-k": "a voxel's neighbourhood is flat and so has no kurtosis"}
FILTER = Filter("lbp-3D", _patterns, _names, undefined_where=_NO_KURTOSIS, needs_mask=True)
