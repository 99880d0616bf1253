"""What each first-order and texture feature is. In the formulas, i and j are grey levels, numbered from 1."""

from __future__ import annotations

from EntropyRadiomicsLib.core.measurements import Family, Feature

_PYRADIOMICS = "as in PyRadiomics (van Griethuysen et al., Cancer Res 2017)"
_UNIT = "image unit"


def _family(name: str, title: str, source: str, *features: Feature) -> Family:
    """In the order of PyRadiomics' columns."""
    return Family(name, title, source, tuple(sorted(features, key=lambda feature: feature.name + "Feature")))


FIRST_ORDER = _family(
    "firstorder",
    "First-order statistics",
    f"Descriptive statistics, {_PYRADIOMICS}",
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

GLCM = _family(
    "glcm",
    "Grey-level co-occurrence: the levels i and j of neighbouring voxels",
    f"Haralick, Shanmugam and Dinstein 1973, {_PYRADIOMICS}",
    Feature("JointAverage", "Mean of i over the pairs"),
    Feature("SumAverage", "Mean of i + j"),
    Feature("SumSquares", "Variance of i over the pairs"),
    Feature("Autocorrelation", "Mean of i × j"),
    Feature("MaximumProbability", "Share of the commonest pair (i, j)"),
    Feature("JointEnergy", "Sum of the squared shares of the pairs (i, j)"),
    Feature("JointEntropy", "Entropy of the pairs (i, j)", "bits"),
    Feature("SumEntropy", "Entropy of i + j", "bits"),
    Feature("ClusterTendency", "Variance of i + j"),
    Feature("ClusterShade", "Third central moment of i + j"),
    Feature("ClusterProminence", "Fourth central moment of i + j"),
    Feature("Correlation", "Pearson correlation of i and j"),
    Feature("Contrast", "Mean of (i − j)²"),
    Feature("DifferenceAverage", "Mean of |i − j|"),
    Feature("DifferenceVariance", "Variance of |i − j|"),
    Feature("DifferenceEntropy", "Entropy of |i − j|", "bits"),
    Feature("InverseVariance", "Mean of 1 / (i − j)², in which equal pairs count as 0"),
    Feature("Id", "Inverse difference: mean of 1 / (1 + |i − j|)"),
    Feature("Idn", "Mean of 1 / (1 + |i − j| / G), where G is the region's highest level"),
    Feature("Idm", "Inverse difference moment: mean of 1 / (1 + (i − j)²)"),
    Feature("Idmn", "Mean of 1 / (1 + (i − j)² / G²), where G is the region's highest level"),
    Feature("Imc1", "Minus the mutual information of i and j, over the larger of their entropies"),
    Feature("Imc2", "√(1 − exp(−2 I)), where I is the mutual information of i and j in bits"),
    Feature("MCC", "Maximal correlation coefficient: the highest correlation of any function of i with any of j"),
    Feature("Dissimilarity", "An older name of DifferenceAverage", optional=True),
    Feature("Homogeneity1", "An older name of Id", optional=True),
    Feature("Homogeneity2", "An older name of Idm", optional=True),
    Feature("SumVariance", "An older name of ClusterTendency", optional=True),
)

_SIZE_FORMULAS = (
    "Mean over the {things} of 1 / {size}²",
    "Mean over the {things} of {size}²",
    "Mean over the {things} of 1 / level²",
    "Mean over the {things} of level²",
    "Mean over the {things} of 1 / ({size}² × level²)",
    "Mean over the {things} of level² / {size}²",
    "Mean over the {things} of {size}² / level²",
    "Mean over the {things} of {size}² × level²",
    "Sum over the levels of their number of {things} squared, over the number of {things}; grows with the region",
    "Sum over the levels of their share of the {things} squared",
    "Sum over each {size} of its number of {things} squared, over the number of {things}; grows with the region",
    "Sum over each {size} of its share of the {things} squared",
    "Variance of the level over the {things}",
    "Variance of the {size} over the {things}",
    "Entropy of (level, {size}) over the {things}",
    "Number of {things} over the number of voxels",
)


def _size_names(small: str, large: str, level: str, uniformity: str, thing: str) -> tuple[str, ...]:
    """A family's names for the quantities of _SIZE_FORMULAS."""
    emphases = (small, large, f"Low{level}", f"High{level}")
    joint = (f"{size}{grey}GrayLevel" for size in (small, large) for grey in ("Low", "High"))
    uniformities = (f"{of}NonUniformity{scaled}" for of in ("GrayLevel", uniformity) for scaled in ("", "Normalized"))
    spreads = ("GrayLevelVariance", f"{thing}Variance", f"{thing}Entropy", f"{thing}Percentage")
    return (*(f"{name}Emphasis" for name in (*emphases, *joint)), *uniformities, *spreads)


def _size_features(names: tuple[str, ...], things: str, size: str, optional: tuple[str, ...] = ()) -> list[Feature]:
    return [
        Feature(name, formula.format(things=things, size=size), "bits" * name.endswith("Entropy"), name in optional)
        for name, formula in zip(names, _SIZE_FORMULAS, strict=True)
    ]


GLDM_NAMES = _size_names("SmallDependence", "LargeDependence", "GrayLevel", "Dependence", "Dependence")
GLRLM_NAMES = _size_names("ShortRun", "LongRun", "GrayLevelRun", "RunLength", "Run")
GLSZM_NAMES = _size_names("SmallArea", "LargeArea", "GrayLevelZone", "SizeZone", "Zone")

GLDM = _family(
    "gldm",
    "Grey-level dependence: 1 plus the number of a voxel's neighbours that have its level",
    f"Sun and Wee 1983, {_PYRADIOMICS}",
    *_size_features(GLDM_NAMES, "voxels", "dependence", ("GrayLevelNonUniformityNormalized", "DependencePercentage")),
)

GLRLM = _family(
    "glrlm",
    "Grey-level runs: straight rows of voxels with one level",
    f"Galloway 1975, {_PYRADIOMICS}",
    *_size_features(GLRLM_NAMES, "runs", "length"),
)

GLSZM = _family(
    "glszm",
    "Grey-level zones: connected voxels with one level",
    f"Thibault et al. 2009, {_PYRADIOMICS}",
    *_size_features(GLSZM_NAMES, "zones", "size"),
)

NGTDM = _family(
    "ngtdm",
    "Neighbourhood grey-tone difference: level i has the share p(i) of the voxels, and s(i) sums their distances "
    "from their neighbours' mean level",
    f"Amadasun and King 1989, {_PYRADIOMICS}",
    Feature("Coarseness", "1 / Σ p(i) s(i); falls as the region grows"),
    Feature("Contrast", "Mean of p(i) p(j) (i − j)² over pairs of different occupied levels, times Σ s(i) per voxel"),
    Feature("Busyness", "Σ p(i) s(i) / Σ |i p(i) − j p(j)|, over occupied levels"),
    Feature("Complexity", "Σ |i − j| (p(i) s(i) + p(j) s(j)) / (p(i) + p(j)) over occupied levels, per voxel"),
    Feature("Strength", "Σ (p(i) + p(j)) (i − j)² / Σ s(i), over occupied levels"),
)
