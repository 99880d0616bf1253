"""The kernels against their naive twins, and what must not change a value."""

import os
import subprocess
import sys

import numpy as np
import pytest
from scipy import ndimage

from EntropyRadiomicsLib import features
from EntropyRadiomicsLib.core.threads import thread_limit
from EntropyRadiomicsLib.core.volume import Volume
from EntropyRadiomicsLib.protocol.features import FeatureSettings
from Testing.unit.texture import twin
from Testing.unit.texture.lesions import mismatches, random_lesion

OPTIONAL = {
    "firstorder": ["all", "StandardDeviation"],
    "gldm": ["all", "GrayLevelNonUniformityNormalized", "DependencePercentage"],
}


def values(image, mask, **settings):
    return features.measure(image, mask, FeatureSettings(**settings))[0].values


def levels_of(image, mask, width):
    bins = np.floor(image.array / width).astype(int)
    return np.where(mask, bins - bins[mask].min() + 1, 0)


@pytest.mark.parametrize("seed", range(24))
def test_every_feature_equals_its_naive_twin(seed):
    image, mask = random_lesion(seed, largest=7, whole_numbers=seed % 2 == 0)
    distances, axis = [(1,), (2,), (1, 2)][seed % 3], [None, None, 0, 1, 2][seed % 5]
    symmetrical, tolerance = seed % 7 < 4, seed // 8
    levels = levels_of(image, mask, 25)
    expected = twin.features(levels, distances=distances, flat_axis=axis, symmetrical=symmetrical, tolerance=tolerance)
    expected |= twin.first_order(image.array[mask], levels[mask])

    found = values(
        *(image, mask),
        **OPTIONAL,
        bin_width=25,
        distances=distances,
        force_2d=axis is not None,
        force_2d_axis=axis,
        symmetrical_glcm=symmetrical,
        gldm_a=tolerance,
    )

    assert set(found) - set(expected) == {"firstorder_TotalEnergy"}
    assert not mismatches(found, expected, relative=1e-9, absolute=1e-9)


def test_the_kernels_give_the_twins_values_as_plain_python_too():
    tests = [f"{__file__}::test_every_feature_equals_its_naive_twin[{seed}]" for seed in (0, 1, 5)]
    tests.append(f"{__file__}::test_a_region_with_more_voxels_than_kinds_of_pair_equals_its_naive_twin")
    run = subprocess.run(
        [sys.executable, "-m", "pytest", "-q", "-W", "error::RuntimeWarning", "-p", "no:cacheprovider", *tests],
        env={**os.environ, "NUMBA_DISABLE_JIT": "1"},
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stdout


@pytest.mark.parametrize("blur", [0, 1, 4])
@pytest.mark.parametrize("count", [2, 3, 32, 300])
@pytest.mark.parametrize("symmetrical", [True, False])
def test_the_maximal_correlation_equals_a_full_decomposition(blur, count, symmetrical):
    noise = ndimage.gaussian_filter(np.random.default_rng(count).normal(size=6000), blur)
    row = np.floor((noise - noise.min()) / np.ptp(noise) * (count - 0.5)).astype(int)
    matrix = np.zeros((count, count))
    np.add.at(matrix, (row[:-1], row[1:]), 1)

    found = values(Volume(row[None, None]), np.ones((1, 1, 6000), bool), bin_width=1, symmetrical_glcm=symmetrical)

    expected = twin.maximal_correlation(matrix + matrix.T if symmetrical else matrix)
    assert found["glcm_MCC"] == pytest.approx(expected, rel=1e-8)


@pytest.mark.parametrize("seed", range(6))
def test_flipping_padding_and_reordering_axes_change_nothing(seed):
    image, mask = random_lesion(seed)
    order = np.random.default_rng(seed).permutation(3)

    def stored_otherwise(array, outside):
        return np.pad(np.where(mask, array, outside), 2, constant_values=outside).transpose(order)[::-1, :, ::-1]

    other = Volume(stored_otherwise(image.array, np.nan), tuple(np.array(image.spacing)[order].tolist()))

    assert not mismatches(values(other, stored_otherwise(mask, False)), values(image, mask), relative=1e-9)


@pytest.mark.parametrize("dtype", [np.uint8, np.int16, np.uint16, np.int64, np.float32, ">i2"])
def test_the_pixel_type_changes_nothing(dtype):
    pixels = np.random.default_rng(0).integers(0, 256, (1, 20, 20))
    mask = np.ones(pixels.shape, bool)

    found = values(Volume(pixels.astype(dtype)), mask, bin_width=25)

    assert found == values(Volume(pixels.astype(float)), mask, bin_width=25)


@pytest.mark.parametrize("dtype", [np.int8, np.uint8, np.int16, np.uint16, np.int32, np.uint32, ">i2"])
def test_whole_numbers_that_are_counted_give_the_values_of_sorted_ones(dtype):
    steps, mask = np.random.default_rng(0).integers(0, 200, (2, 20, 25)), np.ones((2, 20, 25), bool)
    for pixels in (np.iinfo(dtype).min + steps, np.iinfo(dtype).max - steps):
        assert values(Volume(pixels.astype(dtype)), mask) == values(Volume(pixels.astype(float)), mask)


def test_levels_as_narrow_as_round_off_follow_their_edges():
    pixels = 2.0**52 + np.random.default_rng(0).integers(0, 6, (1, 6, 6))
    edges = np.arange(32) * (np.ptp(pixels) / 32) + pixels.min()

    found = values(Volume(pixels), pixels > 0, convention="pyradiomics")

    expected = twin.features(np.searchsorted(edges, pixels, "right"))
    assert found["glcm_JointAverage"] == pytest.approx(expected["glcm_JointAverage"])


def test_runs_keep_their_lengths_along_a_row_of_thousands():
    lengths = np.array([3, 4500, 64, 1, 65, 4000])
    row = np.repeat(np.arange(len(lengths)) % 2, lengths)[None, None]

    found = values(Volume(row), row >= 0, bin_width=1)

    assert found["glrlm_LongRunEmphasis"] == found["glszm_LargeAreaEmphasis"] == pytest.approx(np.mean(lengths**2))


@pytest.mark.parametrize("weighting", [None, "euclidean"])
def test_threads_do_not_change_the_last_digit(weighting):
    image = Volume(ndimage.gaussian_filter(np.random.default_rng(0).normal(size=(40, 42, 44)), 1))
    mask = image.array > -0.2
    with thread_limit(1):
        alone = values(image, mask, weighting=weighting)
    with thread_limit(3):
        assert values(image, mask, weighting=weighting) == alone


def test_a_feature_has_the_same_value_whatever_else_is_chosen():
    image, mask = random_lesion(3)
    nothing = dict.fromkeys(["firstorder", "glcm", "gldm", "glrlm", "glszm", "ngtdm"], "none")
    for name, value in values(image, mask, distances=[2]).items():
        family, feature = name.split("_")
        assert values(image, mask, distances=[2], **nothing | {family: [feature]}) == {name: value}


def test_older_names_and_haralicks_give_the_features_that_they_stand_for():
    found = values(*random_lesion(1), glcm=["all", "Homogeneity1", "SumVariance"], haralick="all")

    assert found["glcm_Homogeneity1"] == found["glcm_Id"]
    assert found["glcm_SumVariance"] == found["haralick_SumVariance"] == found["glcm_ClusterTendency"]
    assert found["haralick_MaximalCorrelation"] == found["glcm_MCC"]


def test_slices_far_apart_weigh_nothing_instead_of_leaving_no_pairs():
    image, mask = random_lesion(1)
    coarse = Volume(image.array, (90.0, 40.0, 40.0))

    found = values(coarse, mask, weighting="euclidean")

    in_plane = values(coarse, mask, weighting="euclidean", force_2d=True)
    assert not mismatches(found, {name: value for name, value in in_plane.items() if name.startswith("glcm")})
    assert np.isfinite(list(found.values())).all()


def test_ibsi_leaves_a_voxel_without_neighbours_out_of_the_ngtdm():
    image = Volume(np.array([[[1, 4, 2, 2, 0, 3]]]))
    joined, with_lonely = np.arange(6).reshape(1, 1, 6) < 4, image.array > 0

    expected = {name: value for name, value in values(image, joined, bin_width=1).items() if "ngtdm" in name}

    assert not mismatches(values(image, with_lonely, bin_width=1, convention="ibsi"), expected)
    assert mismatches(values(image, with_lonely, bin_width=1), expected)


@pytest.mark.parametrize("density", [1, 0.5, 0.05])
def test_long_rows_which_take_the_vector_path_equal_the_twin(density):
    rng = np.random.default_rng(0)
    image, mask = Volume(rng.integers(0, 75, (3, 6, 70))), rng.random((3, 6, 70)) < density

    assert not mismatches(values(image, mask, **OPTIONAL, bin_width=25), twin.features(levels_of(image, mask, 25)))


def test_a_region_with_more_voxels_than_kinds_of_pair_equals_its_naive_twin():
    levels = np.random.default_rng(0).integers(1, 4, size=(7, 7, 7))

    found = values(Volume(levels), levels > 0, **OPTIONAL, bin_width=1)

    expected = twin.features(levels)
    assert not mismatches({name: found[name] for name in expected}, expected, relative=1e-8, absolute=1e-7)
