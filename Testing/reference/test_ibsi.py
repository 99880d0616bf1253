"""Every IBSI 1 reference value, on the digital phantom and the five CT configurations, by the catalogue's tags."""

import math

import numpy as np
import pandas as pd
import pytest
import SimpleITK as sitk

import EntropyRadiomicsLib as er
from EntropyRadiomicsLib.core.volume import Region, Volume
from EntropyRadiomicsLib.extraction.preparing import prepare
from Testing.reference.ibsi_peers import measured_by_tag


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


def diagnostics(image, region, preprocess):
    """IBSI's description of the image and both masks as read, after interpolation and after resegmentation."""
    whole = {"resample": preprocess["resample"] | {"margin": 500}} if "resample" in preprocess else {}
    outlines, found = {}, {}
    for stage, steps in (("init", {}), ("interp", whole), ("reseg", preprocess | whole)):
        grid, kept = prepare(image, region, er.load_protocol("ibsi", {"preprocess": steps | {"crop_margin": 500}}))
        outline = outlines[stage] = outlines["interp"] if stage == "reseg" else kept
        values = grid.array[kept.box][kept.mask]
        for name, statistic in (("mean", np.mean), ("min", np.min), ("max", np.max)):
            found[f"int_mask_{name}_int_{stage}_roi"] = statistic(values)
            found[f"{name}_int_{stage}_img"] = statistic(grid.array)
        for kind, mask in (("int", kept.mask), ("morph", outline.mask)):
            found[f"{kind}_mask_vox_count_{stage}_roi"] = mask.sum()
            found |= {f"{kind}_mask_bb_dim_{axis}_{stage}_roi": mask.shape[at] for at, axis in enumerate("zyx")}
        for axis, size, step in zip("zyx", grid.array.shape, grid.spacing, strict=True):
            found[f"vox_dim_{axis}_{stage}_img"] = step
            found[f"img_dim_{axis}_{stage}_img"] = found[f"int_mask_dim_{axis}_{stage}_roi"] = size
    return found


@pytest.mark.parametrize("table", list(CONFIGURATIONS)[1:])
def test_every_diagnostic_of_the_preprocessing_is_within_ibsis_tolerance(data, table):
    reference = reference_values(data, table).filter(regex="_img$|_roi$", axis=0)
    image, mask = map(Volume.from_sitk, phantom(data, table))

    found = diagnostics(image, Region.from_mask("GTV", mask.array > 0), CONFIGURATIONS[table][0])

    assert len(reference) == 60
    assert disagreeing(found, reference) == {}
