"""The shape of a region in a plane, from its marching-squares outline and its principal axes."""

from __future__ import annotations

import math

import numpy as np

from EntropyRadiomicsLib.core.measurements import Measurements
from EntropyRadiomicsLib.core.volume import Volume
from EntropyRadiomicsLib.features.shape_catalogue import SHAPE2D
from EntropyRadiomicsLib.features.shape_diameters import plane_diameter
from EntropyRadiomicsLib.features.shape_survey import axis_features, survey, tight

# Squares by their filled corners; bit 2y + x is corner (y, x). Two on a diagonal stay apart.
_ONE = [0b0001, 0b0010, 0b0100, 0b1000]
_THREE = [0b1110, 0b1101, 0b1011, 0b0111]
_DIAGONAL, _ROW, _COLUMN = [0b0110, 0b1001], [0b0011, 0b1100], [0b0101, 0b1010]


def measure(mask: Volume, *, convention: str) -> Measurements:
    """Every feature of `shape_catalogue.SHAPE2D`, in the plane across the first axis on which the mask is one voxel.

    Args:
        convention: `ibsi` has IBSI's axis lengths.
    """
    region = tight(mask)
    if 1 not in region.shape:
        result = Measurements()
        for feature in SHAPE2D.features:
            result.undefined(f"shape2D_{feature.name}", "the region does not lie in one slice")
        return result
    across = (mask.array.shape if 1 in mask.array.shape else region.shape).index(1)
    height, width = (step for axis, step in enumerate(mask.spacing) if axis != across)
    region, spacing = region.squeeze(across)[None], np.array([1.0, height, width], np.float64)
    found = survey(region, spacing)

    squares = found.cubes[:16, 0]  # the cubes that have the slice as their first face
    one, three, diagonal, rows, columns = (
        int(squares[codes].sum()) for codes in (_ONE, _THREE, _DIAGONAL, _ROW, _COLUMN)
    )
    convex, concave = one + 2 * diagonal, three
    perimeter = (convex + concave) * math.hypot(height, width) / 2 + rows * width + columns * height
    surface = (found.voxels + (concave - convex) / 8) * height * width
    sphericity = 2 * math.sqrt(math.pi * surface) / perimeter
    values = {
        "MaximumDiameter": plane_diameter(found.vertices, region.shape, spacing, 0)[0],
        "MeshSurface": surface,
        "Perimeter": perimeter,
        "PerimeterSurfaceRatio": perimeter / surface,
        "PixelSurface": found.voxels * height * width,
        "Sphericity": sphericity,
        "SphericalDisproportion": 1 / sphericity,
    }
    result = axis_features(found, "shape2D", dimensions=2, sample=convention == "ibsi")
    result.include(Measurements(values), "shape2D_")
    return result
