"""Statistics of a region's intensities."""

from EntropyRadiomicsLib.core.measurements import Feature
from EntropyRadiomicsLib.features.base import FusedFamily

_UNIT = "image unit"
# In the order that intensity/statistics.py writes them.
COLUMNS = (
    Feature("Minimum", "Lowest intensity", _UNIT, ibsi_tag="stat_min"),
    Feature(
        "10Percentile",
        "10th percentile of the intensities, linear between neighbouring ranks",
        _UNIT,
        ibsi_tag="stat_p10",
    ),
    Feature("Median", "Middle intensity", _UNIT, ibsi_tag="stat_median"),
    Feature(
        "90Percentile",
        "90th percentile of the intensities, linear between neighbouring ranks",
        _UNIT,
        ibsi_tag="stat_p90",
    ),
    Feature("Maximum", "Highest intensity", _UNIT, ibsi_tag="stat_max"),
    Feature("InterquartileRange", "75th minus 25th percentile", _UNIT, ibsi_tag="stat_iqr"),
    Feature("Range", "Highest minus lowest intensity", _UNIT, ibsi_tag="stat_range"),
    Feature("Mean", "Mean intensity", _UNIT, ibsi_tag="stat_mean"),
    Feature("MeanAbsoluteDeviation", "Mean distance of the intensities from their mean", _UNIT, ibsi_tag="stat_mad"),
    Feature(
        "RobustMeanAbsoluteDeviation",
        "Mean absolute deviation of the intensities from the 10th to the 90th percentile",
        _UNIT,
        ibsi_tag="stat_rmad",
    ),
    Feature("Variance", "Mean squared deviation from the mean (divided by n)", f"{_UNIT}²", ibsi_tag="stat_var"),
    Feature("StandardDeviation", "Square root of the variance", _UNIT, optional=True),
    Feature("Skewness", "Third central moment over the variance to the power 1.5", ibsi_tag="stat_skew"),
    Feature(
        "Kurtosis",
        "Fourth central moment over the squared variance; 3 less under the ibsi convention",
        ibsi_tag="stat_kurt",
    ),
    Feature("Energy", "Sum of (intensity + voxel_shift)²; grows with the region", f"{_UNIT}²", ibsi_tag="stat_energy"),
    Feature("TotalEnergy", "Energy times the volume of a voxel", f"{_UNIT}² mm³"),
    Feature("RootMeanSquared", "Square root of the mean of (intensity + voxel_shift)²", _UNIT, ibsi_tag="stat_rms"),
    Feature("Entropy", "Shannon entropy of the grey levels' shares", "bits", ibsi_tag="ih_entropy"),
    Feature("Uniformity", "Sum of the grey levels' squared shares", ibsi_tag="ih_uniformity"),
    Feature(
        "MedianAbsoluteDeviation",
        "Mean distance of the intensities from their median",
        _UNIT,
        optional=True,
        ibsi_tag="stat_medad",
    ),
    Feature("CoefficientOfVariation", "Standard deviation over the mean", optional=True, ibsi_tag="stat_cov"),
    Feature(
        "QuartileCoefficientOfDispersion",
        "Difference of the 75th and 25th percentiles over their sum",
        optional=True,
        ibsi_tag="stat_qcod",
    ),
)
DISPERSIONS = tuple(feature.name for feature in COLUMNS[-3:])
"""Those that are computed only on request."""
BINNED = ("Entropy", "Uniformity")
"""Those that depend on the grey levels."""

ONE_INTENSITY = "every voxel of the region has the same intensity"
ONE_LEVEL = "every voxel of the region has the same grey level"
NO_MIDDLE = "no voxel lies between the 10th and the 90th percentile"
ZERO_MEAN = "the mean intensity is 0"

FAMILY = FusedFamily.of_kernel(
    "firstorder",
    COLUMNS,
    title="First-order statistics",
    label="first-order",
    source="Descriptive statistics",
    is_texture=False,
    beyond_pyradiomics=DISPERSIONS,
)
