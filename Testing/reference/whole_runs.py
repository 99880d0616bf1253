"""Whole runs of the real PyRadiomics, from its own preprocessing on, for tests and benchmarks to compare with."""

from copy import deepcopy

import numpy as np
import SimpleITK as sitk

from EntropyRadiomicsLib.core.volume import Volume
from EntropyRadiomicsLib.reference.pyradiomics import quietly


def execute(image, mask, parameters, voxel_based=False):
    """A whole PyRadiomics run, without its diagnostics.

    Args:
        image: A path, a SimpleITK image or a Volume; so is `mask`.
        parameters: What a parameter file would hold.

    Returns:
        Each column's number, or with `voxel_based` its SimpleITK image, which covers the mask's box and a border.
    """
    return extractor(parameters, voxel_based=voxel_based)(image, mask)


def extractor(parameters, *, voxel_based=False):
    """`execute` as a function of the image and the mask, with the parameters checked once."""
    parameters = deepcopy(dict(parameters))
    parameters["setting"] = {"additionalInfo": False, **(parameters.get("setting") or {})}
    with quietly() as radiomics:
        theirs = radiomics.featureextractor.RadiomicsFeatureExtractor(parameters)

    def run(image, mask):
        image, mask = (each.to_sitk() if isinstance(each, Volume) else each for each in (image, mask))
        image, mask = (each if isinstance(each, sitk.Image) else sitk.ReadImage(str(each)) for each in (image, mask))
        if image.GetPixelID() in (sitk.sitkUInt8, sitk.sitkInt8):  # its binning overflows on these
            image = sitk.Cast(image, sitk.sitkInt16)
        with quietly():
            found = theirs.execute(image, mask, voxelBased=voxel_based)
        return {
            name: value if voxel_based else float(np.real(value))
            for name, value in found.items()
            if not name.startswith("diagnostics_")
        }

    return run
