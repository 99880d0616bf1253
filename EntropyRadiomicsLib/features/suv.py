"""The standard measures of uptake in PET."""

import math

import numpy as np

from EntropyRadiomicsLib.core.measurements import Family, Feature, Measurements
from EntropyRadiomicsLib.core.volume import Region, Volume
from EntropyRadiomicsLib.features.peaks import RADIUS, intensity_peaks
from EntropyRadiomicsLib.preprocess.boxes import grown, mask_on

IN_PICTURES = ("SUVmax", "SUVmean")
"""The others need a volume."""
FEATURES = (
    Feature("SUVmax", "Highest SUV of a voxel", "g/ml"),
    Feature("SUVmean", "Mean SUV of the voxels", "g/ml"),
    Feature("SUVpeak", "Highest mean SUV in a sphere of 1 ml that is centred on a voxel of the region", "g/ml"),
    Feature("MetabolicVolume", "Metabolic tumour volume (MTV): the volume of the voxels", "ml"),
    Feature("TotalLesionGlycolysis", "TLG: SUVmean times the metabolic volume", "g"),
)


def measure(image: Volume, region: Region) -> Measurements:
    """Measure a region of an image that is in SUV."""
    values = image.array[region.box][region.mask].astype(np.float64)
    mean, millilitres = float(values.mean()), values.size * math.prod(image.spacing) / 1000
    box = grown(region.box, [int(RADIUS / step) for step in image.spacing], image.array.shape)
    peak = intensity_peaks(image.crop(box), mask_on(region, box)).global_peak
    found = (float(values.max()), mean, peak, millilitres, mean * millilitres)
    return Measurements(dict(zip(FAMILY.feature_names, found, strict=True)))


class UptakeFamily(Family):
    """A family that is measured once, on the image as it was read, by either engine."""


FAMILY = UptakeFamily(
    name="suv",
    title="PET uptake",
    label="SUV",
    source="The usual measures of PET, with IBSI's global intensity peak as SUVpeak",
    features=FEATURES,
)
