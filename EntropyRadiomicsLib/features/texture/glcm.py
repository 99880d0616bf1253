"""GLCM: pairs of neighbouring voxels, counted by their two grey levels in each direction."""

from EntropyRadiomicsLib.core.measurements import Feature
from EntropyRadiomicsLib.features.base import FusedFamily

# In the order that kernels/glcm.py writes them.
COLUMNS = (
    Feature("JointAverage", "Mean of i over the pairs", ibsi_tag="cm_joint_avg"),
    Feature("SumAverage", "Mean of i + j", ibsi_tag="cm_sum_avg"),
    Feature("SumSquares", "Variance of i over the pairs", ibsi_tag="cm_joint_var"),
    Feature("Autocorrelation", "Mean of i × j", ibsi_tag="cm_auto_corr"),
    Feature("MaximumProbability", "Share of the commonest pair (i, j)", ibsi_tag="cm_joint_max"),
    Feature("JointEnergy", "Sum of the squared shares of the pairs (i, j)", ibsi_tag="cm_energy"),
    Feature("JointEntropy", "Entropy of the pairs (i, j)", "bits", ibsi_tag="cm_joint_entr"),
    Feature("SumEntropy", "Entropy of i + j", "bits", ibsi_tag="cm_sum_entr"),
    Feature("ClusterTendency", "Variance of i + j", ibsi_tag="cm_clust_tend"),
    Feature("ClusterShade", "Third central moment of i + j", ibsi_tag="cm_clust_shade"),
    Feature("ClusterProminence", "Fourth central moment of i + j", ibsi_tag="cm_clust_prom"),
    Feature("Correlation", "Pearson correlation of i and j", ibsi_tag="cm_corr"),
    Feature("Contrast", "Mean of (i − j)²", ibsi_tag="cm_contrast"),
    Feature("DifferenceAverage", "Mean of |i − j|", ibsi_tag="cm_diff_avg"),
    Feature("DifferenceVariance", "Variance of |i − j|", ibsi_tag="cm_diff_var"),
    Feature("DifferenceEntropy", "Entropy of |i − j|", "bits", ibsi_tag="cm_diff_entr"),
    Feature("InverseVariance", "Mean of 1 / (i − j)², in which equal pairs count as 0", ibsi_tag="cm_inv_var"),
    Feature("Id", "Inverse difference: mean of 1 / (1 + |i − j|)", ibsi_tag="cm_inv_diff"),
    Feature("Idn", "Mean of 1 / (1 + |i − j| / G), where G is the region's highest level", ibsi_tag="cm_inv_diff_norm"),
    Feature("Idm", "Inverse difference moment: mean of 1 / (1 + (i − j)²)", ibsi_tag="cm_inv_diff_mom"),
    Feature(
        "Idmn",
        "Mean of 1 / (1 + (i − j)² / G²), where G is the region's highest level",
        ibsi_tag="cm_inv_diff_mom_norm",
    ),
    Feature(
        "Imc1", "Minus the mutual information of i and j, over the larger of their entropies", ibsi_tag="cm_info_corr1"
    ),
    Feature("Imc2", "√(1 − exp(−2 I)), where I is the mutual information of i and j in bits", ibsi_tag="cm_info_corr2"),
    Feature("MCC", "Maximal correlation coefficient: the highest correlation of any function of i with any of j"),
)
SYNONYMS = {
    "Dissimilarity": ("DifferenceAverage", "cm_dissimilarity"),
    "Homogeneity1": ("Id", ""),
    "Homogeneity2": ("Idm", ""),
    "SumVariance": ("ClusterTendency", "cm_sum_var"),
}
"""The usual name of each older one, and its tag where IBSI counts it as a feature of its own."""

FAMILY = FusedFamily.of_kernel(
    "glcm",
    COLUMNS,
    synonyms=SYNONYMS,
    title="Grey-level co-occurrence: the levels i and j of neighbouring voxels",
    label="GLCM",
    source="Haralick, Shanmugam and Dinstein 1973",
)
