"""IBSI's densities: the volume and the area of a region's mesh, over those of a simpler body."""

import math
from collections.abc import Mapping

from EntropyRadiomicsLib.core.arrays import Floats
from EntropyRadiomicsLib.core.measurements import Feature, Measurements

_BODIES = {
    "BoundingBox": ("aabb", "the mesh's bounding box along the image's axes"),
    "Ellipsoid": ("aee", "the ellipsoid that has the three axis lengths"),
    "ConvexHull": ("conv_hull", "the mesh's convex hull"),
}
FEATURES = tuple(
    Feature(f"{size}Density{body}", formula.format(words), optional=True, ibsi_tag=f"morph_{short}_dens_{tag}")
    for body, (tag, words) in _BODIES.items()
    for size, short, formula in (("Volume", "vol", "V / the volume of {}"), ("Area", "area", "A / the area of {}"))
)
NAMES = tuple(feature.name for feature in FEATURES)
_TERMS = 20


def densities(shape: Mapping[str, float], sides: Floats, corners: Floats) -> Measurements:
    """Measure all six, from the other shape features, the box's sides and points that span the hull, in mm."""
    from scipy.spatial import ConvexHull

    hull, (deep, high, wide) = ConvexHull(corners), sides.tolist()
    bodies = {
        "BoundingBox": (deep * high * wide, 2 * (deep * high + high * wide + wide * deep)),
        "ConvexHull": (hull.volume, hull.area),
    }
    a, b, c = (shape[f"{name}AxisLength"] / 2 for name in ("Major", "Minor", "Least"))
    result = Measurements()
    if c:
        bodies["Ellipsoid"] = 4 / 3 * math.pi * a * b * c, _ellipsoid_area(a, b, c)
    else:
        flat = [name for name in NAMES if name.endswith("Ellipsoid")]
        result = Measurements.missing(flat, "the region's voxels lie in one plane, so its ellipsoid is flat")
    for body, (volume, area) in bodies.items():
        result.values[f"VolumeDensity{body}"] = shape["MeshVolume"] / volume
        result.values[f"AreaDensity{body}"] = shape["SurfaceArea"] / area
    return result


def _ellipsoid_area(a: float, b: float, c: float) -> float:
    """IBSI's series, 4πab Σ (αβ)ⁿ Pₙ((α² + β²) / 2αβ) / (1 − 4n²), by Legendre's recurrence, which never divides by 0.

    Its eccentricities are IBSI's, on which the reference values rest. They give the true area only where a = b.
    """
    alpha2, beta2 = 1 - (b / a) ** 2, 1 - (c / a) ** 2
    before, term, total = 0.0, 1.0, 0.0
    for n in range(_TERMS + 1):
        total += term / (1 - 4 * n * n)
        before, term = term, ((2 * n + 1) * (alpha2 + beta2) / 2 * term - n * alpha2 * beta2 * before) / (n + 1)
    return 4 * math.pi * a * b * total
