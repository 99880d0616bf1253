"""The shape of a region in a plane, from its marching-squares outline and its principal axes."""

import math

import numpy as np

from EntropyRadiomicsLib.core.measurements import Feature, Measurements
from EntropyRadiomicsLib.core.volume import Volume
from EntropyRadiomicsLib.features.base import ShapeFamily
from EntropyRadiomicsLib.features.shape._common import (
    DISPROPORTION,
    ELONGATION,
    MAJOR,
    MINOR,
    SOURCE,
    axis_features,
    tight,
)
from EntropyRadiomicsLib.protocol.features import FeatureSettings

# Squares by their filled corners; bit 2y + x is corner (y, x). Two on a diagonal stay apart.
_ONE = [0b0001, 0b0010, 0b0100, 0b1000]
_THREE = [0b1110, 0b1101, 0b1011, 0b0111]
_DIAGONAL, _ROW, _COLUMN = [0b0110, 0b1001], [0b0011, 0b1100], [0b0101, 0b1010]

_FEATURES = (
    ELONGATION,
    MAJOR,
    Feature("MaximumDiameter", "Largest distance between two vertices of the outline", "mm"),
    Feature("MeshSurface", "Area A inside the marching-squares outline of the region", "mm²"),
    MINOR,
    Feature("Perimeter", "Length P of the outline", "mm"),
    Feature("PerimeterSurfaceRatio", "P / A", "1/mm"),
    Feature("PixelSurface", "Number of pixels × the area of one", "mm²"),
    Feature("Sphericity", "Perimeter of a circle of the same area / P: 2 √(π A) / P"),
    DISPROPORTION,
)


def measure(mask: Volume, settings: FeatureSettings) -> Measurements:
    """Measure every feature, in the plane across the first axis on which the mask is one voxel."""
    from EntropyRadiomicsLib.features.shape._diameters import plane_diameter
    from EntropyRadiomicsLib.features.shape._survey import survey

    region = tight(mask)
    if 1 not in region.shape:
        return Measurements.missing(FAMILY.feature_names, "the region does not lie in one slice")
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
    result = axis_features(found.spreads, found.voxels, dimensions=2, sample=settings.convention == "ibsi")
    result.values |= values
    return result


FAMILY = ShapeFamily(
    name="shape2D",
    title="Shape in 2D",
    label="shape (2D)",
    source=SOURCE,
    features=_FEATURES,
    measure=measure,
    dimensions=2,
    in_pyradiomics=True,
)
