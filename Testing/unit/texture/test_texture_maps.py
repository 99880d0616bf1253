"""A window's value is that of the window measured as a region, on the whole mask's grey levels."""

import numpy as np
import pytest

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.volume import Volume
from EntropyRadiomicsLib.features.fused.windows import window_function
from EntropyRadiomicsLib.protocol.features import FeatureSettings
from Testing.unit.texture import twin
from Testing.unit.texture.lesions import mismatches, random_lesion


@pytest.mark.parametrize(("seed", "radius", "axis"), [(0, 2, None), (1, 1, None), (2, 2, 1), (3, 1, 0), (6, 9, None)])
def test_windows_equal_the_naive_twin(seed, radius, axis):
    image, mask = random_lesion(seed, largest=6)
    levels = np.where(mask, image.array // 25 - image.array[mask].min() // 25 + 1, 0).astype(int)
    settings = FeatureSettings(bin_width=25, force_2d=axis is not None, force_2d_axis=axis)
    centres = np.argwhere(mask)[:: np.count_nonzero(mask) // 6 + 1]
    radii = [0 if each == axis else radius for each in range(3)]
    windows = [tuple(map(slice, np.maximum(centre - radii, 0), centre + radii + 1)) for centre in centres]
    expected = [twin.features(levels[window], flat_axis=axis, top=levels.max()) for window in windows]
    for values, window in zip(expected, windows, strict=True):
        if np.count_nonzero(mask[window]) > 2:
            values |= twin.first_order(image.array[window][mask[window]], levels[window][mask[window]])

    names = set().union(*expected)
    found = {name: window_function(image, mask, radius, name, settings)(centres) for name in names}

    for index, values in enumerate(expected):
        assert not mismatches({name: found[name][index] for name in values}, values, relative=1e-8, absolute=1e-7)


@pytest.mark.parametrize("name", ["firstorder_Median", "glcm_MCC", "glrlm_RunEntropy", "glszm_ZoneEntropy"])
@pytest.mark.parametrize("weighting", [None, "manhattan"])
def test_a_window_does_not_depend_on_those_measured_with_it(name, weighting):
    image = Volume(np.random.default_rng(0).normal(size=(12, 12, 12)))
    mask = image.array > -1
    centres = np.argwhere(mask)
    values_at = window_function(image, mask, 1, name, FeatureSettings(bin_count=6, weighting=weighting))

    together = values_at(centres)

    np.testing.assert_array_equal(together[::97], [values_at(centre[None])[0] for centre in centres[::97]])


def test_a_flat_window_has_no_correlation_unless_pyradiomics_convention_is_chosen():
    image, mask = Volume(np.arange(64.0).reshape(1, 8, 8) // 32), np.ones((1, 8, 8), bool)
    centre = np.array([[0, 1, 1]])

    assert np.isnan(window_function(image, mask, 1, "glcm_Correlation", FeatureSettings())(centre)[0])
    for name in ("glcm_Correlation", "glcm_MCC"):
        assert window_function(image, mask, 1, name, FeatureSettings(convention="pyradiomics"))(centre)[0] == 1


def test_collapsed_binning_is_reported_for_a_map_too(caplog):
    image, mask = random_lesion(1)

    window_function(image, mask, 1, "glcm_Contrast", FeatureSettings(bin_width=5000))

    assert "one or two grey levels" in caplog.text


@pytest.mark.parametrize(("name", "cause"), [("shape_Sphericity", "has no map"), ("glcm_contrast", "mean Contrast")])
def test_a_feature_without_a_map_is_refused(name, cause):
    with pytest.raises(InputError, match=cause):
        window_function(*random_lesion(1), 1, name, FeatureSettings())


def test_zones_of_many_levels_are_counted_afresh_in_each_window():
    levels = np.random.default_rng(0).choice([1, 2, 3, 400], size=(6, 6, 6))
    mask, centres = levels > 0, np.array([[2, 2, 2], [3, 3, 3], [2, 3, 2]])
    windows = [levels[tuple(map(slice, centre - 2, centre + 3))] for centre in centres]
    name = "glszm_ZoneEntropy"

    found = window_function(Volume(levels), mask, 2, name, FeatureSettings(bin_width=1))(centres)

    dense = [np.unique(window, return_inverse=True)[1].reshape(window.shape) + 1 for window in windows]
    assert found == pytest.approx([twin.features(window)[name] for window in dense])
