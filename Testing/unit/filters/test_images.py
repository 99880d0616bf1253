"""What holds for every filter: boxes, pictures, missing voxels and flat images."""

import subprocess
import sys
from typing import get_args

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from pydantic import ValidationError

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.threads import thread_limit
from EntropyRadiomicsLib.core.volume import Volume
from EntropyRadiomicsLib.filters import filtered_images, image_names, missing_reason
from EntropyRadiomicsLib.protocol.filters import FilterName, FilterSettings

NARROW = {"log_sigmas": (1.0, 1.5), "laplacian_sigmas": [1], "gabor_sigmas": [1], "simoncelli_levels": [1]}
ALL = FilterSettings(types=get_args(FilterName), **NARROW)
LOCAL = FilterSettings(types=[kind for kind in ALL.types if kind not in ("simoncelli", "riesz")], **NARROW)
WHOLE = (slice(None),) * 3


def noise(shape, seed=0):
    return np.random.default_rng(seed).normal(100, 30, shape)


def arrays(array, box=WHOLE, settings=ALL, flat_axis=None):
    return {name: image.array for name, image in filtered_images(Volume(array), box, settings, flat_axis=flat_axis)}


def test_by_default_only_the_original_image_is_measured():
    assert image_names(Volume(noise((2, 3, 4))), FilterSettings()) == ["original"]


@pytest.mark.parametrize(("shape", "flat_axis"), [((6, 7, 8), None), ((6, 7, 8), 1), ((1, 7, 8), 2), ((6, 1, 8), 0)])
def test_the_names_are_known_without_filtering(shape, flat_axis):
    names = image_names(Volume(noise(shape)), ALL, flat_axis=flat_axis)
    assert list(arrays(noise(shape), flat_axis=flat_axis)) == names
    assert not any("_" in name for name in names)


@pytest.mark.parametrize("seed", range(4))
def test_a_box_has_the_values_that_the_whole_image_has_there(seed):
    rng = np.random.default_rng(seed)
    array = noise(rng.integers(2, 18, 3), seed).astype(np.int16)
    box = tuple(slice(*sorted(rng.choice(length + 1, 2, replace=False))) for length in array.shape)
    whole = arrays(array)
    for name, values in arrays(array, box).items():
        assert_allclose(values, whole[name][box], rtol=1e-6, atol=1e-9, err_msg=name)


def test_each_image_lies_where_its_box_does():
    volume, box = Volume(noise((5, 6, 7)), (3.0, 2.0, 1.0), (9.0, 8.0, 7.0)), np.s_[1:3, 2:5, 3:7]
    for _, image in filtered_images(volume, box, ALL):
        assert image.array.shape == (2, 3, 4)
        assert_array_equal(image.affine, volume.crop(box).affine)


def test_filtering_leaves_the_image_as_it_was():
    array = noise((4, 9, 9))
    array[0, 0, 0] = np.inf
    before = array.copy()
    array.flags.writeable = False
    arrays(array)
    assert_array_equal(array, before)


def test_threads_and_memory_layout_change_no_value():
    array = noise((12, 14, 16)).astype(np.float32)
    with thread_limit(1):
        expected = arrays(array)
    with thread_limit(3):
        for name, values in arrays(np.asfortranarray(array)).items():
            assert_allclose(values, expected[name], rtol=1e-12, atol=1e-12, err_msg=name)


@pytest.mark.parametrize("axis", range(3))
def test_a_picture_gets_four_wavelet_bands_and_none_is_round_off(axis):
    picture = np.expand_dims(noise((20, 23)), axis)
    bands = arrays(picture, settings=FilterSettings(types=["wavelet"]))
    assert list(bands) == ["wavelet-LH", "wavelet-HL", "wavelet-HH", "wavelet-LL"]
    assert all(band.std() > 20 for band in bands.values())


@pytest.mark.parametrize("slices", [1, 2, 3])
def test_a_picture_or_thin_stack_has_the_laplacian_of_its_surface(slices):
    y, x = np.mgrid[-60:61, -60:61]
    bowl = np.repeat((3.0 * x**2 + y**2)[None], slices, axis=0)
    [values] = arrays(bowl, np.s_[:, 58:63, 58:63], FilterSettings(types=["log"], log_sigmas=[2])).values()
    assert_allclose(values, 2**2 * (6 + 2), rtol=1e-5)


def test_a_sigma_wider_than_the_image_gives_no_value():
    [(name, values)] = arrays(noise((1, 9, 9)), settings=FilterSettings(types=["log"], log_sigmas=[9])).items()
    assert np.isnan(values).all()
    assert "sigma is wider than the image" in missing_reason(name)


def test_a_sigma_far_below_a_voxel_gives_second_differences():
    array = noise((1, 9, 9))
    [values] = arrays(array, np.s_[:, 4:5, 4:5], FilterSettings(types=["log"], log_sigmas=[0.001])).values()
    expected = array[0, 3:6:2, 4].sum() + array[0, 4, 3:6:2].sum() - 4 * array[0, 4, 4]
    assert values.item() == pytest.approx(1e-6 * expected, rel=1e-5)


def test_a_line_of_pixels_is_refused_for_wavelets():
    with pytest.raises(InputError, match="one line of pixels"):
        arrays(noise((1, 1, 20)))


@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf])
def test_a_missing_voxel_out_of_reach_changes_no_value(bad):
    array, box = noise((5, 12, 70)), np.s_[1:4, 3:9, 4:10]
    array[2, 5, 50] = 100
    clean = arrays(array, box, LOCAL)
    array[2, 5, 50] = bad
    known = array[np.isfinite(array)]
    clean["normalize"] = (array[box] - known.mean()) / known.std(ddof=1)
    for name, values in arrays(array, box, LOCAL).items():
        assert_allclose(values, clean[name], rtol=2e-7, atol=1e-9, equal_nan=False, err_msg=name)


@pytest.mark.parametrize("bad", [np.nan, np.inf])
@pytest.mark.parametrize("flat_axis", [None, 0])
def test_a_value_is_missing_wherever_a_missing_voxel_could_change_it(bad, flat_axis):
    array, place = noise((4, 9, 60)), (1, 0, 20)
    filled = []
    for value in (20, 180, bad):
        array[place] = value
        filled.append(arrays(array, settings=LOCAL, flat_axis=flat_axis))
    low, high, spoiled = filled
    for name in low.keys() - {"normalize"}:
        known = np.isfinite(spoiled[name])
        assert known.any() and not known.all(), name
        rtol = 2e-6 if name.startswith("gabor") else 2e-7  # an FFT in single precision spreads its round-off
        for other in (low, high):
            assert_allclose(spoiled[name][known], other[name][known], rtol=rtol, atol=1e-6, err_msg=name)


@pytest.mark.parametrize("level", [0, 0.1, -1024])
def test_a_flat_image_stays_flat_and_cannot_be_normalised(level):
    for name, values in arrays(np.full((7, 8, 9), level, np.float64), np.s_[2:5, 2:6, 2:7]).items():
        if name in ("normalize", "lbp-3D-k"):
            assert np.isnan(values).all()
            assert "flat" in missing_reason(name)
        elif not name.startswith("lbp"):  # round-off decides their ties, as it does in PyRadiomics
            assert np.ptp(values) == 0, name


def test_normalize_keeps_its_digits_under_a_large_offset():
    array, settings = noise((3, 20, 20)), FilterSettings(types=["normalize"])
    assert_allclose(
        arrays(array + 1e9, WHOLE, settings)["normalize"], (array - array.mean()) / array.std(ddof=1), atol=1e-7
    )


def test_the_logarithm_of_very_small_values_keeps_its_digits():
    array = noise((2, 5, 5)) * 1e-20
    assert_allclose(arrays(array, settings=FilterSettings(types=["logarithm"]))["logarithm"], array)


@pytest.mark.parametrize("dtype", ["uint8", "int8", "uint16", "int64"])
def test_narrow_integers_never_overflow(dtype):
    limits = np.iinfo(dtype if dtype != "int64" else "int32")
    array = np.random.default_rng(0).integers(limits.min, limits.max, (5, 9, 9), endpoint=True)
    array[0, 0, 0] = limits.min
    settings = FilterSettings(types=set(ALL.types) - {"lbp-3D"}, lbp2d_method="default", lbp2d_samples=12)
    expected = arrays(array.astype(np.float64), settings=settings)
    for name, values in arrays(array.astype(dtype), settings=settings).items():
        assert_allclose(values, expected[name], rtol=1e-12, err_msg=name)


def test_lbp_3d_is_computed_in_the_mask_only():
    mask = noise((5, 6, 7), 1) > 100
    for _, image in filtered_images(Volume(noise((5, 6, 7))), WHOLE, FilterSettings(types=["lbp-3D"]), mask=mask):
        assert_array_equal(np.isfinite(image.array), mask)


def test_the_simple_filters_load_no_heavy_library_and_lbp_3d_needs_no_trimesh():
    script = """
import sys, numpy
sys.modules["trimesh"] = None
from EntropyRadiomicsLib.core.volume import Volume
from EntropyRadiomicsLib.filters import filtered_images
from EntropyRadiomicsLib.protocol.filters import FilterSettings
def count(*types):
    image = Volume(numpy.arange(512.0).reshape(8, 8, 8))
    return len(list(filtered_images(image, (slice(None),) * 3, FilterSettings(types=types))))
assert count("original", "normalize", "median", "square", "gradient", "lbp-2D") == 6
assert not {"scipy", "skimage", "pywt", "numba"} & set(sys.modules)
assert count("lbp-3D") == 3
"""
    subprocess.run([sys.executable, "-c", script], check=True)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"types": ["wavelets"]}, "'wavelet'"),
        ({"types": ["median", "median"]}, "listed twice"),
        ({"log_sigmas": [2, 2.0]}, "listed twice"),
        ({"log_sigmas": [0]}, "greater than"),
        ({"types": ["log"], "log_sigmas": []}, "at least one width"),
        ({"wavelet": "coif"}, "no wavelet 'coif'"),
        ({"lbp2d_method": "ror", "lbp2d_samples": 40}, "at most 30"),
        ({"median_radious": 2}, "median_radious"),
    ],
)
def test_unusable_settings_are_refused_with_the_cause(settings, message):
    with pytest.raises(ValidationError, match=message):
        FilterSettings(**settings)


def test_a_missing_voxel_takes_the_gradient_from_itself_and_its_six_neighbours():
    array = noise((3, 5, 5))
    array[1, 2, 2] = np.nan
    assert np.isnan(arrays(array, settings=FilterSettings(types=["gradient"]))["gradient"]).sum() == 7
