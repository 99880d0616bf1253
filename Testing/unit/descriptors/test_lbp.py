"""The histogram of local binary patterns."""

import math

import numpy as np
import pytest
from scipy import stats
from skimage.feature import local_binary_pattern

from EntropyRadiomicsLib.core.volume import Volume
from EntropyRadiomicsLib.features import lbp
from EntropyRadiomicsLib.protocol.features import FeatureSettings


def case(shape=(3, 20, 24)):
    rng = np.random.default_rng(0)
    return rng.normal(size=shape), rng.random(shape) < 0.6


def measure(array, mask, radius=1.0, flat_axis=0):
    return lbp.measure(Volume(array), mask, FeatureSettings(lbp_radius=radius, force_2d=True, force_2d_axis=flat_axis))


def test_there_are_35_bins_by_default_and_16_statistics_on_request():
    assert [feature.name for feature in lbp.FAMILY.features if not feature.optional] == [
        f"Bin{number:02}" for number in range(1, 36)
    ]
    assert sum(not feature.name.startswith("Bin") for feature in lbp.FAMILY.features) == 16
    assert set(measure(*case()).values) == set(lbp.FAMILY.feature_names)


@pytest.mark.filterwarnings("ignore:Applying `local_binary_pattern`")
@pytest.mark.parametrize("radius", [1.0, 2.5])
def test_bins_and_statistics_are_those_of_scikit_images_codes(radius):
    array, mask = case()
    inner = (slice(None), *[slice(math.ceil(radius), -math.ceil(radius))] * 2)
    codes = np.array([local_binary_pattern(plane, 8, radius, "ror") for plane in array])[inner][mask[inner]]
    shares = np.array([np.mean(codes == code) for code in lbp.CODES])
    expected = {f"Bin{number:02}": share for number, share in enumerate(shares, start=1)} | {
        "10Percentile": np.percentile(codes, 10),
        "90Percentile": np.percentile(codes, 90),
        "Energy": codes @ codes,
        "Entropy": stats.entropy(shares, base=2),
        "Kurtosis": stats.kurtosis(codes, fisher=False),
        "Maximum": codes.max(),
        "Mean": codes.mean(),
        "MeanAbsoluteDeviation": np.abs(codes - codes.mean()).mean(),
        "Median": np.median(codes),
        "Minimum": codes.min(),
        "Range": np.ptp(codes),
        "RootMeanSquared": np.sqrt(np.mean(codes**2)),
        "Skewness": stats.skew(codes),
        "StandardDeviation": codes.std(),
        "Uniformity": np.sum(shares**2),
        "Variance": codes.var(),
    }
    assert measure(array, mask, radius).values == pytest.approx(expected)


def test_units_quarter_turns_and_the_slice_axis_change_nothing_even_with_many_ties():
    array, mask = case()
    array = array.round()
    expected = measure(array, mask).values
    assert measure(0.1 * array + 1000.3, mask).values == expected
    assert measure(np.rot90(array, axes=(1, 2)), np.rot90(mask, axes=(1, 2))).values == expected
    assert measure(np.moveaxis(array, 0, 2), np.moveaxis(mask, 0, 2), flat_axis=2).values == expected


def test_a_single_pixel_has_a_histogram_but_no_skewness():
    array, mask = case((1, 3, 3))
    result = measure(array, mask | True)
    assert sum(result.values[f"Bin{number:02}"] for number in range(1, 37)) == 1
    assert set(result.reasons) == {"Skewness", "Kurtosis"}


def test_a_region_on_the_images_edge_has_no_patterns():
    result = measure(*case((2, 2, 9)))
    assert result.reasons.keys() == result.values.keys()
    assert "edge" in result.reasons["Bin01"]


@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_a_missing_pixel_matters_only_beside_the_region(bad):
    array, mask = case((1, 12, 12))
    mask[:, :, 6:], mask[0, 5, 5] = False, True
    expected = measure(array, mask).values
    array[0, 5, 7] = bad
    assert measure(array, mask).values == expected
    array[0, 5, 6] = bad
    assert "missing" in measure(array, mask).reasons["Mean"]
