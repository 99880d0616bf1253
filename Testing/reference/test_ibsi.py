"""Every IBSI 1 reference value, on the digital phantom and the five CT configurations, by the catalogue's tags."""

import math

import pandas as pd
import pytest
import SimpleITK as sitk

import EntropyRadiomicsLib as er

MATRICES = ("glcm", "glrlm", "glszm", "gldzm", "ngtdm", "gldm")
DIRECTED = ("glcm", "glrlm")
SPACES = {"2D": {"force_2d": True, "average_slices": True}, "2_5D": {"force_2d": True}, "3D": {}}


def resampled(spacing, interpolator="linear"):
    return {"resample": {"spacing": spacing, "interpolator": interpolator, "rounding": "nearest"}}


def resegmented(**limits):
    return {"resegment": limits}


# By table of reference values: the preprocessing, the bins, the aggregations, and the number of feature values.
CONFIGURATIONS = {
    "dig_phantom": ({}, {"bin_width": 1}, ["2D", "2_5D", "3D"], 482),
    "chest_config_a": (resegmented(absolute=[-500, 400]), {"bin_width": 25}, ["2D", "2_5D"], 346),
    "chest_config_b": (resampled([2, 2]) | resegmented(absolute=[-500, 400]), {}, ["2D", "2_5D"], 346),
    "chest_config_c": (
        resampled([2, 2, 2]) | resegmented(absolute=[-1000, 400]),
        {"bin_width": 25, "ivh_bin_width": 2.5},
        ["3D"],
        210,
    ),
    "chest_config_d": (resampled([2, 2, 2]) | resegmented(sigma=[-3, 3]), {}, ["3D"], 210),
    "chest_config_e": (
        resampled([2, 2, 2], "bspline") | resegmented(absolute=[-1000, 400], sigma=[-3, 3]),
        {"ivh_bin_count": 1000},
        ["3D"],
        210,
    ),
}


def reference_values(data, table):
    return pd.read_csv(data / "ibsi" / "reference_values" / f"ibsi_1_{table}.csv", index_col="tag").dropna()


def phantom(data, table):
    folder = data / "ibsi" / ("digital_phantom" if table == "dig_phantom" else "ct_phantom")
    return sitk.ReadImage(folder / "image.nii.gz"), sitk.ReadImage(folder / "mask.nii.gz")


def measured_by_tag(inputs, preprocess, bins, spaces):
    """The `ibsi` preset's values under IBSI's tags, with the directions averaged and then merged."""
    tagged, found = er.list_features().query("ibsi_tag != ''"), {}
    for space in spaces:
        for directions, weighting in (("avg", None), ("comb", "no_weighting")):
            features = {**bins, **SPACES[space], "weighting": weighting}
            protocol = er.load_protocol("ibsi", {"preprocess": preprocess, "features": features})
            row = er.extract(*inputs, protocol=protocol).iloc[0]
            for family, name, tag in tagged[["family", "name", "ibsi_tag"]].to_numpy():
                suffix = f"_{space}" * (family in MATRICES) + f"_{directions}" * (family in DIRECTED)
                found[tag + suffix] = row[f"original_{family}_{name}"]
    return found


def agrees(value, reference, tolerance):
    """IBSI gives three significant digits, so a tolerance of 0 means that they are the same."""
    return math.isclose(float(f"{value:.3g}"), reference) or abs(value - reference) <= tolerance


def disagreeing(found, reference):
    rows = {tag: (found[tag], *row) for tag, row in zip(reference.index, reference.to_numpy(), strict=True)}
    return {tag: row for tag, row in rows.items() if not agrees(*row)}


@pytest.mark.parametrize("table", CONFIGURATIONS)
def test_every_feature_is_within_ibsis_tolerance(data, table):
    *settings, count = CONFIGURATIONS[table]
    reference = reference_values(data, table)
    reference = reference[~reference.index.str.contains("_img$|_roi$")]

    found = measured_by_tag(phantom(data, table), *settings)

    assert len(found) == len(reference) == count
    assert disagreeing(found, reference) == {}
