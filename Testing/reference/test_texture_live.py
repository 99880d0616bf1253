"""First-order and texture values, of regions and of windows, against PyRadiomics as it runs."""

import numpy as np
import pandas as pd
import pytest
import SimpleITK as sitk

from EntropyRadiomicsLib import features
from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.volume import Region, Volume
from EntropyRadiomicsLib.features import families
from EntropyRadiomicsLib.features.fused import windows
from EntropyRadiomicsLib.protocol.features import FeatureSettings
from EntropyRadiomicsLib.reference import pyradiomics
from Testing.reference import whole_runs
from Testing.unit.texture.lesions import mismatches, random_lesion

pytest.importorskip("radiomics")

VARIANTS = [
    {"bin_width": 25},
    {"bin_width": 7.3, "voxel_shift": 500, "gldm_a": 2},
    {"bin_count": 10},
    {"bin_count": 32, "symmetrical_glcm": False},
    {"bin_width": 25, "distances": [1, 3]},
    {"bin_width": 25, "distances": [2], "weighting": "no_weighting"},
    *({"bin_width": 25, "force_2d": True, "force_2d_axis": axis} for axis in range(3)),
    *({"bin_width": 25, "weighting": norm} for norm in ("manhattan", "euclidean", "infinity")),
    {"bin_width": 5000},
    {"bin_count": 16, "convention": "standard", "haralick": "all", "glcm": ["all", "Dissimilarity"]},
]


def differences(image, mask, variant):
    settings = FeatureSettings(**{"convention": "pyradiomics", **variant})
    ours, our_levels = features.measure(image, mask, settings)
    theirs, their_levels = pyradiomics.measure(image, mask, settings)
    assert (list(ours.values), our_levels) == (list(theirs.values), their_levels)
    return mismatches(ours.values, theirs.values)


def cropped(image_path, mask_path):
    image, mask = (Volume.from_sitk(sitk.ReadImage(path)) for path in (image_path, mask_path))
    region = Region.from_mask("1", mask.array > 0)
    return image.crop(region.box), region.mask


@pytest.mark.parametrize("variant", VARIANTS, ids=str)
def test_seeded_lesions_agree_under_each_setting(variant):
    for seed in range(8):
        assert not differences(*random_lesion(seed, largest=12, whole_numbers=seed < 4), variant), seed


@pytest.mark.parametrize("variant", VARIANTS, ids=str)
def test_a_real_lesion_agrees_under_each_setting(data, variant):
    folder = data / "pyradiomics_baseline"
    image, mask = cropped(folder / "prostate_phantom_subvolume.nrrd", folder / "prostate_phantom_subvolume-label.nrrd")

    assert not differences(image, mask, variant)


@pytest.mark.parametrize(
    ("cohort", "image", "mask", "every", "variants"),
    [
        ("brain_tumour_cheng", "image", "mask", 250, [{"bin_width": 25}, {"bin_count": 50}]),
        ("sarcoma_pet_mr", "pet", "pet_mask", 13, [{"bin_width": 0.5}, {"bin_count": 32, "convention": "standard"}]),
    ],
)
def test_lesions_of_real_cohorts_agree(data, cohort, image, mask, every, variants):
    for _, row in pd.read_csv(data / cohort / "manifest.csv")[::every].iterrows():
        lesion = cropped(data / cohort / row[image], data / cohort / row[mask])
        for variant in variants:
            assert not differences(*lesion, variant), (row["patient"], variant)


def test_a_flat_region_gets_the_same_stand_ins():
    flat = Volume(np.full((3, 4, 5), 40.0))
    for variant in ({"bin_width": 25}, {"bin_count": 9}):
        assert not differences(flat, np.ones((3, 4, 5), bool), variant)


def test_an_8_bit_picture_does_not_overflow_in_either_engine():
    picture = Volume(np.random.default_rng(0).integers(0, 256, (1, 24, 24), np.uint8))
    mask = np.ones((1, 24, 24), bool)
    whole_run = whole_runs.execute(picture, picture.with_array(mask), {"featureClass": {"glcm": None}})

    ours, _ = features.measure(picture, mask, FeatureSettings(bin_width=25))

    assert not differences(picture, mask, {"bin_width": 25})
    assert not mismatches(ours.values, {name.removeprefix("original_"): value for name, value in whole_run.items()})


@pytest.mark.parametrize("seed", [0, 1])
def test_the_adapter_gives_shape_as_we_do(seed):
    image, mask = random_lesion(seed)
    outline, settings = image.with_array(mask), FeatureSettings(convention="pyradiomics")

    ours, theirs = features.measure_shape(outline, settings), pyradiomics.measure_shape(outline, settings)

    assert list(ours.values) == list(theirs.values)
    assert not mismatches(ours.values, theirs.values)


@pytest.mark.parametrize("lacking", [{"convention": "ibsi"}, {"sift": "all"}, {"bin_width": 25, "bin_start": -2000}])
def test_the_adapter_refuses_what_pyradiomics_cannot_compute(lacking):
    with pytest.raises(InputError, match="native engine"):
        pyradiomics.measure(*random_lesion(1), FeatureSettings(**lacking))


@pytest.mark.parametrize(
    ("radius", "theirs", "ours"),
    [
        (1, {}, {}),
        (2, {"force2D": True, "force2Ddimension": 0}, {"force_2d": True, "force_2d_axis": 0}),
        (2, {"weightingNorm": "euclidean", "distances": [1, 2]}, {"weighting": "euclidean", "distances": [1, 2]}),
    ],
)
def test_maps_equal_the_voxel_based_output(data, radius, theirs, ours):
    folder = data / "pyradiomics_baseline"
    image, mask = cropped(folder / "lung1_image.nrrd", folder / "lung1_label.nrrd")
    settings = FeatureSettings(convention="pyradiomics", bin_width=50, **ours)
    names = [name for name in families.column_names(settings) if name != "glcm_MCC"]  # its MCC map fails
    classes = {}
    for family, feature in (name.split("_") for name in names):
        classes.setdefault(family, []).append(feature)
    parameters = {
        "setting": {"binWidth": 50, **theirs},
        "voxelSetting": {"kernelRadius": radius},
        "featureClass": classes,
    }

    expected = whole_runs.execute(image, image.with_array(mask), parameters, voxel_based=True)

    wanted = {name: sitk.GetArrayFromImage(expected[f"original_{name}"])[mask] for name in names}
    gaps = np.isnan(wanted["glcm_JointAverage"])  # it alone is not averaged over just the directions that have pairs
    wanted["glcm_JointAverage"][gaps] = wanted["glcm_SumAverage"][gaps] / 2
    for name in names:
        found = windows.window_function(image, mask, radius, name, settings)(np.argwhere(mask))
        np.testing.assert_allclose(found, wanted[name], rtol=1e-6, atol=1e-7, err_msg=name)
