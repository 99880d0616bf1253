"""The features of IBSI's morphology that depend on the intensities, and so on the image type."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from EntropyRadiomicsLib.core.arrays import Array
from EntropyRadiomicsLib.core.measurements import Feature, Measurements
from EntropyRadiomicsLib.features import firstorder
from EntropyRadiomicsLib.features.base import IBSI
from EntropyRadiomicsLib.features.ibsi.base import SampleFamily
from EntropyRadiomicsLib.features.shape.shape3d import mesh_volume

if TYPE_CHECKING:
    from EntropyRadiomicsLib.features.intensity.sample import Sample

_PAIRS = "over all pairs of voxels, weighted by 1 / their distance"
_FEATURES = (
    Feature(
        "CentreOfMassShift",
        "Distance from the centre of the region as drawn to the centre weighted by intensity",
        "mm",
        ibsi_tag="morph_com",
    ),
    Feature(
        "IntegratedIntensity",
        "Mean intensity × the mesh volume of the region as drawn; grows with the region",
        "image unit mm³",
        ibsi_tag="morph_integ_int",
    ),
    Feature("MoranI", f"Moran's I: the correlation of intensities {_PAIRS}", ibsi_tag="morph_moran_i"),
    Feature(
        "GearyC",
        f"Geary's C: the mean squared difference of intensities {_PAIRS}, over twice the variance",
        ibsi_tag="morph_geary_c",
    ),
)
_AUTOCORRELATIONS = ("MoranI", "GearyC")


def measure(sample: Sample) -> Measurements:
    """Measure the chosen features, and the cheap ones."""
    from EntropyRadiomicsLib.features.intensity.levels import DOUBLE_ROUND_OFF

    image, outline, result = sample.image, sample.context.outline, Measurements()
    mean = float(sample.intensities.values.mean())
    if abs(mean) > DOUBLE_ROUND_OFF * max(-sample.ordered[0], sample.ordered[-1]):
        weights = np.zeros(sample.mask.shape)
        weights[sample.mask] = sample.intensities.values
        result.values["CentreOfMassShift"] = math.hypot(*(_centre(weights) - _centre(outline)) * image.spacing)
    else:
        result.undefined("CentreOfMassShift", firstorder.ZERO_MEAN)
    if sample.context.is_picture:
        result.undefined("IntegratedIntensity", "a region in a picture has no volume")
    else:
        result.values["IntegratedIntensity"] = mean * mesh_volume(image.with_array(outline))
    if {"all", "ibsi", *_AUTOCORRELATIONS}.intersection(sample.settings.spatial):
        result.include(_autocorrelations(sample, mean))
    return result


def _centre(weights: Array) -> Array:
    """The weighted mean of the voxels' indices."""
    shadow = weights.sum(axis=0)
    profiles = weights.sum(axis=(1, 2)), shadow.sum(axis=1), shadow.sum(axis=0)
    return np.array([profile @ np.arange(len(profile)) for profile in profiles]) / profiles[0].sum()


def _autocorrelations(sample: Sample, mean: float) -> Measurements:
    from EntropyRadiomicsLib.features.ibsi._pair_sums import pair_sums
    from EntropyRadiomicsLib.features.intensity.levels import is_flat

    if is_flat(sample.ordered):
        return Measurements.missing(_AUTOCORRELATIONS, firstorder.ONE_INTENSITY)
    deviations = (sample.intensities.values - mean) / (sample.ordered[-1] - sample.ordered[0])
    weight, products, squares = pair_sums(sample.mask, deviations, sample.image.spacing)
    size, divisor = len(deviations), weight * float(np.square(deviations).sum())
    return Measurements({"MoranI": size * products / divisor, "GearyC": (size - 1) * (squares - products) / divisor})


FAMILY = SampleFamily(
    name="spatial",
    title="Spatial distribution of the intensities",
    label="spatial intensity",
    source=IBSI,
    features=_FEATURES,
    measure=measure,
)
