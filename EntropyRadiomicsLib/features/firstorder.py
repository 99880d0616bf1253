"""Statistics of a region's intensities."""

from EntropyRadiomicsLib.core.measurements import Feature
from EntropyRadiomicsLib.features.base import FusedFamily

_UNIT = "image unit"
# In the order that fused/statistics.py writes them.
COLUMNS = (
    Feature("Minimum", "Lowest intensity", _UNIT),
    Feature("10Percentile", "10th percentile of the intensities, linear between neighbouring ranks", _UNIT),
    Feature("Median", "Middle intensity", _UNIT),
    Feature("90Percentile", "90th percentile of the intensities, linear between neighbouring ranks", _UNIT),
    Feature("Maximum", "Highest intensity", _UNIT),
    Feature("InterquartileRange", "75th minus 25th percentile", _UNIT),
    Feature("Range", "Highest minus lowest intensity", _UNIT),
    Feature("Mean", "Mean intensity", _UNIT),
    Feature("MeanAbsoluteDeviation", "Mean distance of the intensities from their mean", _UNIT),
    Feature(
        "RobustMeanAbsoluteDeviation",
        "Mean absolute deviation of the intensities from the 10th to the 90th percentile",
        _UNIT,
    ),
    Feature("Variance", "Mean squared deviation from the mean (divided by n)", f"{_UNIT}²"),
    Feature("StandardDeviation", "Square root of the variance", _UNIT, optional=True),
    Feature("Skewness", "Third central moment over the variance to the power 1.5"),
    Feature("Kurtosis", "Fourth central moment over the squared variance; 3 less under the ibsi convention"),
    Feature("Energy", "Sum of (intensity + voxel_shift)²; grows with the region", f"{_UNIT}²"),
    Feature("TotalEnergy", "Energy times the volume of a voxel", f"{_UNIT}² mm³"),
    Feature("RootMeanSquared", "Square root of the mean of (intensity + voxel_shift)²", _UNIT),
    Feature("Entropy", "Shannon entropy of the grey levels' shares", "bits"),
    Feature("Uniformity", "Sum of the grey levels' squared shares"),
)
BINNED = ("Entropy", "Uniformity")
"""Those that depend on the grey levels."""

FAMILY = FusedFamily.of_kernel(
    "firstorder",
    COLUMNS,
    title="First-order statistics",
    label="first-order",
    source="Descriptive statistics",
    is_texture=False,
)
