"""Every feature that has an IBSI 1 reference value, on the digital phantom and the five CT configurations."""

import math

import pandas as pd
import pytest

import EntropyRadiomicsLib as er
from EntropyRadiomicsLib.features.families import FAMILIES
from EntropyRadiomicsLib.features.texture import gldm, glrlm, glszm


def tags(text):
    return dict(pair.split("=") for pair in text.split())


def size_tags(names, text):
    return dict(zip(text.split(), names, strict=True))


TAGS = {
    ("morph", "shape"): tags(
        """volume=MeshVolume vol_approx=VoxelVolume area_mesh=SurfaceArea av=SurfaceVolumeRatio comp_1=Compactness1
        comp_2=Compactness2 sph_dispr=SphericalDisproportion sphericity=Sphericity diam=Maximum3DDiameter
        pca_maj_axis=MajorAxisLength pca_min_axis=MinorAxisLength pca_least_axis=LeastAxisLength
        pca_elongation=Elongation pca_flatness=Flatness"""
    ),
    ("stat", "firstorder"): tags(
        """mean=Mean var=Variance skew=Skewness kurt=Kurtosis median=Median min=Minimum p10=10Percentile
        p90=90Percentile max=Maximum iqr=InterquartileRange range=Range mad=MeanAbsoluteDeviation
        rmad=RobustMeanAbsoluteDeviation energy=Energy rms=RootMeanSquared"""
    ),
    ("ih", "firstorder"): tags("entropy=Entropy uniformity=Uniformity"),
    ("cm", "glcm"): tags(
        """joint_max=MaximumProbability joint_avg=JointAverage joint_var=SumSquares joint_entr=JointEntropy
        diff_avg=DifferenceAverage diff_var=DifferenceVariance diff_entr=DifferenceEntropy sum_avg=SumAverage
        sum_var=SumVariance sum_entr=SumEntropy energy=JointEnergy contrast=Contrast dissimilarity=Dissimilarity
        inv_diff=Id inv_diff_norm=Idn inv_diff_mom=Idm inv_diff_mom_norm=Idmn inv_var=InverseVariance
        corr=Correlation auto_corr=Autocorrelation clust_tend=ClusterTendency clust_shade=ClusterShade
        clust_prom=ClusterProminence info_corr1=Imc1 info_corr2=Imc2"""
    ),
    ("rlm", "glrlm"): size_tags(
        glrlm.NAMES,
        "sre lre lgre hgre srlge srhge lrlge lrhge glnu glnu_norm rlnu rlnu_norm gl_var rl_var rl_entr r_perc",
    ),
    ("szm", "glszm"): size_tags(
        glszm.NAMES,
        "sze lze lgze hgze szlge szhge lzlge lzhge glnu glnu_norm zsnu zsnu_norm gl_var zs_var zs_entr z_perc",
    ),
    ("ngl", "gldm"): size_tags(
        gldm.NAMES,
        "lde hde lgce hgce ldlge ldhge hdlge hdhge glnu glnu_norm dcnu dcnu_norm gl_var dc_var dc_entr dc_perc",
    ),
    ("ngt", "ngtdm"): tags(
        "coarseness=Coarseness contrast=Contrast busyness=Busyness complexity=Complexity strength=Strength"
    ),
}


NO_RINGS = {"outer_rings": [], "inner_rings": []}


def resampled(spacing, interpolator="linear"):
    return {"spacing": spacing, "interpolator": interpolator, "rounding": "nearest"}


# The table of reference values, the preprocessing, the bins, and whether textures are 2.5D or 3D.
CONFIGURATIONS = {
    "phantom-2.5D": ("dig_phantom", {}, {"bin_width": 1}, "2_5D"),
    "phantom-3D": ("dig_phantom", {}, {"bin_width": 1}, "3D"),
    "A": ("chest_config_a", {"resegment": {"absolute": [-500, 400]}}, {"bin_width": 25, "bin_start": -500}, "2_5D"),
    "B": ("chest_config_b", {"resample": resampled([2, 2]), "resegment": {"absolute": [-500, 400]}}, {}, "2_5D"),
    "C": (
        "chest_config_c",
        {"resample": resampled([2, 2, 2]), "resegment": {"absolute": [-1000, 400]}},
        {"bin_width": 25, "bin_start": -1000},
        "3D",
    ),
    "D": ("chest_config_d", {"resample": resampled([2, 2, 2]), "resegment": {"sigma": [-3, 3]}}, {}, "3D"),
    "E": (
        "chest_config_e",
        {"resample": resampled([2, 2, 2], "bspline"), "resegment": {"absolute": [-1000, 400], "sigma": [-3, 3]}},
        {},
        "3D",
    ),
}


def measured_by_tag(folder, preprocess, bins, space):
    """Our values under IBSI's tags, with the directions averaged and then merged."""
    ours = {family for _, family in TAGS}
    every = {family.name: [each.name for each in family.features] for family in FAMILIES if family.name in ours}
    found = {}
    for aggregation, weighting in (("avg", None), ("comb", "no_weighting")):
        settings = {**every, **bins, "convention": "ibsi", "force_2d": space == "2_5D", "weighting": weighting}
        protocol = {"preprocess": preprocess, "features": settings, "entropy": None, "regions": NO_RINGS}
        row = er.extract(folder / "image.nii.gz", folder / "mask.nii.gz", protocol=protocol).iloc[0]
        for (group, family), names in TAGS.items():
            suffix = "" if family in ("shape", "firstorder") else f"_{space}"
            suffix += f"_{aggregation}" if family in ("glcm", "glrlm") else ""
            found |= {f"{group}_{tag}{suffix}": row[f"original_{family}_{name}"] for tag, name in names.items()}
    return found


def agrees(value, reference, tolerance):
    """IBSI gives three significant digits, so a tolerance of 0 means that they are the same."""
    return math.isclose(float(f"{value:.3g}"), reference) or abs(value - reference) <= tolerance


@pytest.mark.parametrize("configuration", CONFIGURATIONS)
def test_every_value_is_within_ibsis_tolerance(data, configuration):
    table, *settings = CONFIGURATIONS[configuration]
    reference = pd.read_csv(data / "ibsi" / "reference_values" / f"ibsi_1_{table}.csv", index_col="tag")

    found = measured_by_tag(data / "ibsi" / ("digital_phantom" if table == "dig_phantom" else "ct_phantom"), *settings)

    assert len(found) == 150
    rows = {tag: (value, *reference.loc[tag]) for tag, value in found.items()}
    assert {tag: row for tag, row in rows.items() if not agrees(*row)} == {}
