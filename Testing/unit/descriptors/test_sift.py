"""SIFT descriptors of a region."""

import numpy as np
import pytest

from EntropyRadiomicsLib.core.volume import Volume
from EntropyRadiomicsLib.features.sift import family as sift
from EntropyRadiomicsLib.features.sift._descriptor import dominant_direction
from EntropyRadiomicsLib.protocol.features import FeatureSettings

SCALE = 1.6
MARGIN = sift.FAMILY.margin(FeatureSettings(sift_scale=SCALE))


def case(slices=2):
    mask = np.zeros((slices, 90, 80), bool)
    mask[:, 38:50, 35:45] = True
    return np.random.default_rng(0).normal(size=mask.shape), mask


def measure(array, mask, points=10_000, flat_axis=0):
    settings = FeatureSettings(sift_scale=SCALE, sift_points=points, force_2d=True, force_2d_axis=flat_axis)
    return sift.measure(Volume(array), mask, settings)


def test_the_256_values_are_the_mean_and_sd_of_unit_descriptors_pooled_over_slices():
    array, mask = case()
    found = np.concatenate([sift.descriptors(plane, np.argwhere(mask[0]), SCALE) for plane in array])
    result = measure(array, mask)
    assert np.linalg.norm(found, axis=1) == pytest.approx(1)
    assert list(result.values) == sift.FAMILY.feature_names
    assert list(result.values.values()) == pytest.approx([*found.mean(axis=0), *found.std(axis=0)])
    assert (len(result.values), result.reasons, result.estimates) == (256, {}, {})


@pytest.mark.parametrize("degrees", [0, 33, 127, 262])
def test_the_dominant_direction_of_a_cone_points_away_from_its_tip(degrees):
    y, x = np.mgrid[-40:41, -40:41]
    cone = np.hypot(x + 25 * np.cos(np.radians(degrees)), y + 25 * np.sin(np.radians(degrees)))
    [turns] = dominant_direction(*sift.gradients(cone, SCALE), np.array([[40, 40]]), SCALE)
    assert (360 * turns - degrees + 180) % 360 - 180 == pytest.approx(0, abs=1)


def test_units_quarter_turns_the_slice_axis_and_cropping_to_the_margin_change_nothing():
    array, mask = case()
    expected = pytest.approx(measure(array, mask).values, rel=1e-9)
    margin = MARGIN
    box = np.s_[:, 38 - margin : 50 + margin, 35 - margin : 45 + margin]
    assert measure(300 * array - 1000, mask).values == expected
    assert measure(np.rot90(array, axes=(1, 2)), np.rot90(mask, axes=(1, 2))).values == expected
    assert measure(np.moveaxis(array, 0, 1), np.moveaxis(mask, 0, 1), flat_axis=1).values == expected
    assert measure(array[box], mask[box]).values == expected


def test_a_sampled_region_says_so_and_is_repeatable_and_close():
    array, mask = case()
    sampled, exact = measure(array, mask | True, points=3000), measure(array, mask | True, points=20_000)
    assert set(sampled.estimates.values()) == {"from a seeded sample of 3,000 of 14,400 voxels"}
    assert sampled.values == measure(array, mask | True, points=3000).values
    assert sampled.values == pytest.approx(exact.values, rel=0.1)


def test_one_pixel_has_means_but_no_spread():
    array, mask = case(slices=1)
    mask[:] = False
    mask[0, 0, 0] = True
    assert set(measure(array, mask).reasons) == {f"SD{number:03}" for number in range(1, 129)}


def test_a_flat_image_has_no_descriptors():
    array, mask = case()
    assert "flat" in measure(array * 0 + 0.1, mask).reasons["Mean001"]


@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_a_missing_pixel_matters_only_within_the_margin(bad):
    array, mask = case()
    expected = measure(array, mask).values
    array[0, 44, 45 + MARGIN] = bad
    assert measure(array, mask).values == expected
    for distance in (1, 16):
        spoiled = array.copy()
        spoiled[1, 44, 44 + distance] = bad
        assert len(measure(spoiled, mask).reasons) == 256
