"""GLCM: pairs of neighbouring voxels, counted by their two grey levels in each direction."""

from EntropyRadiomicsLib.core.measurements import Feature
from EntropyRadiomicsLib.features.base import FusedFamily

# In the order that kernels/glcm.py writes them.
COLUMNS = (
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
)
SYNONYMS = {
    "Dissimilarity": "DifferenceAverage",
    "Homogeneity1": "Id",
    "Homogeneity2": "Idm",
    "SumVariance": "ClusterTendency",
}

FAMILY = FusedFamily.of_kernel(
    "glcm",
    COLUMNS,
    synonyms=SYNONYMS,
    title="Grey-level co-occurrence: the levels i and j of neighbouring voxels",
    label="GLCM",
    source="Haralick, Shanmugam and Dinstein 1973",
)
