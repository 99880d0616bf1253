"""What the 2D and the 3D shape share."""

import math

from EntropyRadiomicsLib.core.arrays import Mask
from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.measurements import Feature, Measurements
from EntropyRadiomicsLib.core.volume import Region, Volume

SOURCE = "PyRadiomics (van Griethuysen et al., Cancer Res 2017)"
AXIS = "4 × the square root of the {} eigenvalue of the covariance of the region's positions"
ELONGATION = Feature("Elongation", "Minor axis length / major axis length: 1 if round, 0 for a line")
MAJOR = Feature("MajorAxisLength", AXIS.format("largest"), "mm")
MINOR = Feature("MinorAxisLength", AXIS.format("second largest"), "mm")
DISPROPORTION = Feature("SphericalDisproportion", "1 / Sphericity", optional=True)


def tight(mask: Volume) -> Mask:
    """Crop the mask to its bounding box."""
    region = Region.from_mask("", mask.array.astype(bool, copy=False))
    if region is None:
        raise InputError("The region is empty, so it has no shape. Check the mask and the segment's name.")
    return region.mask


def axis_features(spreads: list[float], voxels: int, *, dimensions: int, sample: bool) -> Measurements:
    """Give the axis lengths and their ratios. With `sample`, as in IBSI, the covariance divides by one voxel fewer."""
    result = Measurements()
    scale = voxels / (voxels - 1) if sample and voxels > 1 else 1
    lengths = [4 * math.sqrt(scale * spread) for spread in spreads[:dimensions]]
    for name, length in zip(("Major", "Minor", "Least"), lengths, strict=False):
        result.values[f"{name}AxisLength"] = length
    for name, length in zip(("Elongation", "Flatness"), lengths[1:], strict=False):
        if voxels > 1:
            result.values[name] = length / lengths[0]
        else:
            result.undefined(name, "a region of one voxel has no axes")
    return result
