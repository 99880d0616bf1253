"""The shape of a region in 3D, from its marching-cubes mesh and its principal axes."""

import math
from dataclasses import replace

import numpy as np

from EntropyRadiomicsLib.core.arrays import Floats, Integers
from EntropyRadiomicsLib.core.measurements import Feature, Measurements
from EntropyRadiomicsLib.core.volume import Volume
from EntropyRadiomicsLib.features.base import ShapeFamily
from EntropyRadiomicsLib.features.shape import _densities
from EntropyRadiomicsLib.features.shape._common import (
    AXIS,
    DISPROPORTION,
    ELONGATION,
    MAJOR,
    MINOR,
    SOURCE,
    axis_features,
    tight,
)
from EntropyRadiomicsLib.features.shape._cubes import Cubes, closed_cubes, pyradiomics_cubes
from EntropyRadiomicsLib.protocol.features import FeatureSettings

_DIAMETERS = ("Maximum2DDiameterSlice", "Maximum2DDiameterColumn", "Maximum2DDiameterRow", "Maximum3DDiameter")
_LEAK = (
    "PyRadiomics' mesh of this region has holes that change its volume by more than 1%, and the shape features with "
    "it. The setting `features.convention: standard` closes them."
)
_NO_VOLUME = "PyRadiomics' mesh of this region has holes and encloses no volume"
_PLANE = "Largest distance between two vertices of the mesh that share their {}"
_FEATURES = (
    replace(ELONGATION, ibsi_tag="morph_pca_elongation"),
    Feature(
        "Flatness", "Least axis length / major axis length: 1 for a ball, 0 for a sheet", ibsi_tag="morph_pca_flatness"
    ),
    Feature("LeastAxisLength", AXIS.format("smallest"), "mm", ibsi_tag="morph_pca_least_axis"),
    replace(MAJOR, ibsi_tag="morph_pca_maj_axis"),
    Feature("Maximum2DDiameterColumn", _PLANE.format("row index (usually a coronal plane)"), "mm"),
    Feature("Maximum2DDiameterRow", _PLANE.format("column index (usually a sagittal plane)"), "mm"),
    Feature("Maximum2DDiameterSlice", _PLANE.format("slice index (usually an axial plane)"), "mm"),
    Feature("Maximum3DDiameter", "Largest distance between two vertices of the mesh", "mm", ibsi_tag="morph_diam"),
    Feature("MeshVolume", "Volume V inside the marching-cubes mesh of the region", "mm³", ibsi_tag="morph_volume"),
    replace(MINOR, ibsi_tag="morph_pca_min_axis"),
    Feature("Sphericity", "Area of a sphere of the same volume / A: (36π V²)^⅓ / A", ibsi_tag="morph_sphericity"),
    Feature("SurfaceArea", "Area A of the mesh", "mm²", ibsi_tag="morph_area_mesh"),
    Feature("SurfaceVolumeRatio", "A / V", "1/mm", ibsi_tag="morph_av"),
    Feature("VoxelVolume", "Number of voxels × the volume of one", "mm³", ibsi_tag="morph_vol_approx"),
    Feature("Compactness1", "V / √(π A³)", optional=True, ibsi_tag="morph_comp_1"),
    Feature("Compactness2", "36π V² / A³, the cube of Sphericity", optional=True, ibsi_tag="morph_comp_2"),
    replace(DISPROPORTION, ibsi_tag="morph_sph_dispr"),
    Feature("Asphericity", "1 / Sphericity − 1", optional=True, ibsi_tag="morph_asphericity"),
    *_densities.FEATURES,
)


def measure(mask: Volume, settings: FeatureSettings) -> Measurements:
    """Measure at least the chosen features. The `pyradiomics` convention has that library's mesh, holes included."""
    from EntropyRadiomicsLib.features.shape._diameters import diameters
    from EntropyRadiomicsLib.features.shape._survey import survey

    region, spacing = tight(mask), np.array(mask.spacing, np.float64)
    found = survey(region, spacing)
    result = axis_features(found.spreads, found.voxels, dimensions=3, sample=settings.convention == "ibsi")
    area, volume = _area_and_volume(found.cubes, closed_cubes(), spacing)
    if settings.convention == "pyradiomics":
        closed_volume = volume
        area, volume = _area_and_volume(found.cubes, pyradiomics_cubes(), spacing)
        if abs(volume - closed_volume) > 0.01 * closed_volume:
            result.warnings.append(_LEAK)
    widths, corners = diameters(found.vertices, region.shape, spacing)
    result.values.update(zip(_DIAMETERS, widths, strict=True))
    result.values |= {"VoxelVolume": found.voxels * math.prod(mask.spacing), "SurfaceArea": area}
    of_volume = _volume_features(area, volume if volume > 0 else math.nan)
    result.include(Measurements(of_volume) if volume > 0 else Measurements.missing(of_volume, _NO_VOLUME))
    if {"ibsi", *_densities.NAMES}.intersection(settings.shape):
        result.include(
            _densities.densities(result.values, spacing * region.shape, corners * (spacing / 2))
            if volume > 0
            else Measurements.missing(_densities.NAMES, _NO_VOLUME)
        )
    return result


def mesh_volume(mask: Volume) -> float:
    """Measure the volume of the closed mesh alone."""
    from EntropyRadiomicsLib.features.shape._survey import survey

    spacing = np.array(mask.spacing, np.float64)
    return _volume(survey(mask.array, spacing).cubes, closed_cubes(), spacing)


def _area_and_volume(tally: Integers, cubes: Cubes, spacing: Floats) -> tuple[float, float]:
    """Sum the mesh over `Survey.cubes`."""
    areas = np.sqrt(np.square(cubes.normals).reshape(-1, 3) @ (spacing.prod() / spacing) ** 2).reshape(len(tally), -1)
    return float((tally[:, 0] @ areas).sum()), _volume(tally, cubes, spacing)


def _volume(tally: Integers, cubes: Cubes, spacing: Floats) -> float:
    volume = float(np.vdot(tally, cubes.moments))
    return round(volume * 48) / 48 * math.prod(spacing.tolist())  # it is a whole number of 48ths of a voxel


def _volume_features(area: float, volume: float) -> dict[str, float]:
    sphericity = (36 * math.pi * volume**2) ** (1 / 3) / area
    return {
        "MeshVolume": volume,
        "SurfaceVolumeRatio": area / volume,
        "Sphericity": sphericity,
        "Compactness1": volume / math.sqrt(math.pi * area**3),
        "Compactness2": sphericity**3,
        "SphericalDisproportion": 1 / sphericity,
        "Asphericity": 1 / sphericity - 1,
    }


FAMILY = ShapeFamily(
    name="shape",
    title="Shape in 3D",
    label="shape",
    source=SOURCE,
    features=_FEATURES,
    measure=measure,
    dimensions=3,
    in_pyradiomics=True,
    beyond_pyradiomics=("Asphericity", *_densities.NAMES),
)
