"""Grey levels, and regions that have too few or too many."""

import tracemalloc

import numpy as np
import pytest
from pydantic import ValidationError

from EntropyRadiomicsLib import features
from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.volume import Volume
from EntropyRadiomicsLib.features import families
from EntropyRadiomicsLib.protocol.features import MOST_LEVELS, FeatureSettings
from Testing.unit.texture.lesions import mismatches, random_lesion

STAND_INS = {
    **{"firstorder_Kurtosis": 0, "firstorder_Skewness": 0, "glcm_Correlation": 1, "glcm_Imc1": 0, "glcm_MCC": 1},
    **{"ngtdm_Busyness": 0, "ngtdm_Coarseness": 1e6, "ngtdm_Contrast": 0, "ngtdm_Strength": 0},
}


def measure(pixels, mask=None, **settings):
    pixels = np.array(pixels, ndmin=3)
    mask = np.ones(pixels.shape, bool) if mask is None else np.array(mask, bool, ndmin=3)
    return features.measure(Volume(pixels), mask, FeatureSettings(**settings))


def noise(shape=(30, 30)):
    return np.random.default_rng(0).normal(size=shape)


def test_the_defaults_give_93_features_on_32_levels():
    result, levels = measure(np.arange(900).reshape(30, 30))

    assert list(result.values) == families.column_names(FeatureSettings())
    assert (len(result.values), levels, result.reasons, result.warnings) == (93, 32, {}, [])


@pytest.mark.parametrize("count", [10, 32, 50])
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize(("scale", "offset"), [(0.1, 0), (1 / 3, -7.7), (1e-7, 1e-5), (123.456, 1e4), (1e9 / 7, 0)])
def test_a_bin_count_gives_the_same_levels_in_any_units_even_for_values_on_an_edge(count, dtype, scale, offset):
    pixels = np.random.default_rng(count).integers(0, 801, (60, 60))
    pixels[0, :2] = 0, 800

    found = measure((pixels * scale + offset).astype(dtype), bin_count=count, firstorder="Entropy")[0].values

    assert found == measure(pixels, bin_count=count, firstorder="Entropy")[0].values


def test_a_bin_width_that_is_no_binary_fraction_keeps_its_multiples_apart():
    tenths = np.arange(3, 103).reshape(10, 10)

    assert measure(tenths / 10, bin_width=0.1, firstorder="none") == measure(tenths, bin_width=1, firstorder="none")


@pytest.mark.parametrize(
    ("settings", "levels"),
    [({}, [1, 2, 2, 4]), ({"convention": "ibsi"}, [1, 1, 2, 3]), ({"bin_start": -25}, [2, 3, 3, 5])],
)
def test_bins_start_where_the_settings_say(settings, levels):
    result, _ = measure([20, 25, 49, 80], bin_width=25, **settings)

    assert result.values["gldm_HighGrayLevelEmphasis"] == np.mean(np.square(levels))


def test_intensities_below_the_start_of_the_bins_are_reported():
    assert "below bin_start" in measure(noise() * 100, bin_width=25, bin_start=0)[0].warnings[0]


@pytest.mark.parametrize("convention", ["standard", "pyradiomics"])
def test_a_z_scored_image_in_wide_bins_is_measured_with_a_warning(convention):
    result, levels = measure(noise(), bin_width=25, convention=convention)

    assert levels == 2
    assert not result.reasons
    assert "one or two grey levels" in result.warnings[0]
    assert "bin width of 25" in result.warnings[0]


def test_outliers_that_squeeze_the_rest_into_one_level_are_reported():
    pixels = noise()
    pixels[0, :3] = 1000, 2000, 3000

    result, levels = measure(pixels)

    assert levels == 4
    assert "outliers" in result.warnings[0]


def test_thousands_of_levels_give_a_warning_and_take_little_memory():
    pixels = np.random.default_rng(0).integers(0, MOST_LEVELS, (20, 20, 20))
    measure(noise())
    tracemalloc.start()
    result, levels = measure(pixels, bin_width=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()

    assert levels == len(np.unique(pixels))
    assert not result.reasons
    assert "more than 1,000 grey levels" in result.warnings[0]
    assert peak < 100e6


@pytest.mark.parametrize("highest", [MOST_LEVELS, 32_000, 1e30])
def test_more_levels_than_the_limit_are_refused(highest):
    with pytest.raises(InputError, match=r"limit is 4,096.*bin_count"):
        measure([0, 1, highest], bin_width=1)


def test_a_region_whose_runs_and_levels_would_overflow_their_keys_is_refused():
    line, mask = np.zeros((1, 1, 1_100_000), np.int16), np.zeros((1, 1, 1_100_000), bool)
    line[0, 0, -1], mask[0, 0, [0, -1]] = 4095, True
    with pytest.raises(InputError, match=r"too long.*4,096 grey levels"):
        features.measure(Volume(line), mask, FeatureSettings(bin_count=MOST_LEVELS))


def test_a_bin_width_that_no_chosen_feature_uses_refuses_nothing():
    nothing = dict.fromkeys(["glcm", "gldm", "glrlm", "glszm", "ngtdm"], "none")

    result, _ = measure([0, 3e6], bin_width=1, firstorder="Mean", **nothing)

    assert (result.values, result.warnings) == ({"firstorder_Mean": 1.5e6}, [])


@pytest.mark.parametrize("binning", [{}, {"bin_width": 25}])
@pytest.mark.parametrize("value", [0, 0.1, -1024, 3e38])
def test_what_a_flat_region_leaves_undefined_is_missing_with_a_reason(value, binning):
    result, levels = measure(np.full((3, 5, 7), value), **binning)

    assert levels == 1
    assert set(result.reasons) == set(STAND_INS) == {name for name, found in result.values.items() if np.isnan(found)}
    assert all("every voxel of the region has the same" in reason for reason in result.reasons.values())
    assert "one intensity" in result.warnings[0]


def test_the_pyradiomics_convention_gives_its_stand_ins_with_the_warning():
    result, _ = measure(np.full((3, 5, 7), 0.1), convention="pyradiomics")

    assert not mismatches(result.values, STAND_INS)
    assert result.warnings


def test_round_off_on_a_flat_region_is_not_spread_over_the_levels():
    result, levels = measure(100 + 1e-13 * noise())

    assert levels == 1
    assert set(result.reasons) == set(STAND_INS)


@pytest.mark.parametrize("mask", [[[1]], [[0, 0], [0, 1]], [[1, 0, 0], [0, 0, 1]]])
def test_voxels_without_neighbours_have_no_pairs_or_runs(mask):
    result, _ = measure(noise(np.shape(mask)), mask)

    missing = {name for name in result.values if name.startswith(("glcm", "glrlm"))}
    assert {result.reasons[name] for name in missing} == {"no two voxels of the region are neighbours"}
    assert result.values["glszm_ZonePercentage"] == 1


def test_a_value_that_overflows_is_missing_and_not_infinite():
    result, _ = measure(noise() * 1e160)

    assert "too large" in result.reasons["firstorder_Energy"]
    assert not np.isinf(list(result.values.values())).any()


@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf])
def test_an_intensity_that_is_not_finite_is_refused(bad):
    with pytest.raises(InputError, match="not finite"):
        measure([1, bad, 2])


def test_an_empty_mask_is_refused():
    with pytest.raises(InputError, match="empty"):
        measure([1, 2], [0, 0])


def test_the_count_of_levels_is_known_without_measuring():
    image, mask = random_lesion(2)
    settings = FeatureSettings(bin_width=5)

    assert features.grey_levels(image, mask, settings) == len(np.unique(image.array[mask] // 5))


def test_a_misspelt_feature_is_refused_with_the_right_name():
    with pytest.raises(InputError, match=r"glcm has no feature 'contrats'.*Contrast"):
        families.chosen(FeatureSettings(glcm=["contrats"]))


@pytest.mark.parametrize(
    "settings",
    [{"bin_width": 1, "bin_count": 8}, {"bin_count": None}, {"bin_start": 0}, {"distances": [1, 1]}, {"bin_width": 0}],
)
def test_contradictory_settings_are_refused(settings):
    with pytest.raises(ValidationError):
        FeatureSettings(**settings)
