"""NGTDM: how far each voxel's level is from the mean level of its neighbours."""

from EntropyRadiomicsLib.core.measurements import Feature
from EntropyRadiomicsLib.features.base import FusedFamily

# In the order that kernels/ngtdm.py writes them.
COLUMNS = (
    Feature("Coarseness", "1 / Σ p(i) s(i); falls as the region grows", ibsi_tag="ngt_coarseness"),
    Feature(
        "Contrast",
        "Mean of p(i) p(j) (i − j)² over pairs of different occupied levels, times Σ s(i) per voxel",
        ibsi_tag="ngt_contrast",
    ),
    Feature("Busyness", "Σ p(i) s(i) / Σ |i p(i) − j p(j)|, over occupied levels", ibsi_tag="ngt_busyness"),
    Feature(
        "Complexity",
        "Σ |i − j| (p(i) s(i) + p(j) s(j)) / (p(i) + p(j)) over occupied levels, per voxel",
        ibsi_tag="ngt_complexity",
    ),
    Feature("Strength", "Σ (p(i) + p(j)) (i − j)² / Σ s(i), over occupied levels", ibsi_tag="ngt_strength"),
)

FAMILY = FusedFamily.of_kernel(
    "ngtdm",
    COLUMNS,
    title="Neighbourhood grey-tone difference: level i has the share p(i) of the voxels, and s(i) sums their distances "
    "from their neighbours' mean level",
    label="NGTDM",
    source="Amadasun and King 1989",
)
