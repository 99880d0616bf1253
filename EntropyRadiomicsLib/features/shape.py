"""The shape of a region in 3D, from its marching-cubes mesh and its principal axes."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import NDArray

from EntropyRadiomicsLib.core.measurements import Measurements
from EntropyRadiomicsLib.core.volume import Volume
from EntropyRadiomicsLib.features.shape_cubes import Cubes, closed_cubes, pyradiomics_cubes
from EntropyRadiomicsLib.features.shape_diameters import diameters
from EntropyRadiomicsLib.features.shape_survey import Survey, axis_features, survey, tight

_DIAMETERS = ("Maximum2DDiameterSlice", "Maximum2DDiameterColumn", "Maximum2DDiameterRow", "Maximum3DDiameter")
_LEAK = (
    "PyRadiomics' mesh of this region has holes that change its volume by more than 1%, and the shape features with "
    "it. The setting `features.convention: standard` closes them."
)


def measure(mask: Volume, *, convention: str) -> Measurements:
    """Every feature of `shape_catalogue.SHAPE`.

    Args:
        convention: `pyradiomics` has that library's mesh, holes included. `ibsi` has IBSI's axis lengths.
    """
    region, spacing = tight(mask), np.array(mask.spacing, np.float64)
    found = survey(region, spacing)
    result = axis_features(found, "shape", dimensions=3, sample=convention == "ibsi")
    area, volume = _area_and_volume(found, closed_cubes(), spacing)
    if convention == "pyradiomics":
        closed_volume = volume
        area, volume = _area_and_volume(found, pyradiomics_cubes(), spacing)
        if abs(volume - closed_volume) > 0.01 * closed_volume:
            result.warnings.append(_LEAK)
    values = dict(zip(_DIAMETERS, diameters(found.vertices, region.shape, spacing), strict=True))
    values |= {"VoxelVolume": found.voxels * math.prod(mask.spacing), "SurfaceArea": area}
    for name, value in values.items():
        result.values[f"shape_{name}"] = value
    for name, value in _volume_features(area, volume if volume > 0 else math.nan).items():
        if volume > 0:
            result.values[f"shape_{name}"] = value
        else:
            result.undefined(f"shape_{name}", "PyRadiomics' mesh of this region has holes and encloses no volume")
    return result


def _area_and_volume(found: Survey, cubes: Cubes, spacing: NDArray[np.float64]) -> tuple[float, float]:
    """Moving a triangle by p adds p · normal / 3 to the cone between it and the origin."""
    counts, positions = found.cubes[:, 0], found.cubes[:, 1:]
    voxel = spacing.prod()
    areas = np.sqrt(cubes.normals**2 @ (voxel / spacing) ** 2).sum(axis=1)
    volume = counts @ cubes.cones + np.einsum("ctk,ck->", cubes.normals, positions) / 3
    return float(counts @ areas), float(round(volume * 48) / 48 * voxel)  # it is a whole number of 48ths of a voxel


def _volume_features(area: float, volume: float) -> dict[str, float]:
    sphericity = (36 * math.pi * volume**2) ** (1 / 3) / area
    return {
        "MeshVolume": volume,
        "SurfaceVolumeRatio": area / volume,
        "Sphericity": sphericity,
        "Compactness1": volume / math.sqrt(math.pi * area**3),
        "Compactness2": sphericity**3,
        "SphericalDisproportion": 1 / sphericity,
    }
