"""Filtered images against PyRadiomics, SimpleITK and IBSI 2."""

import numpy as np
import pytest
import SimpleITK as sitk
from numpy.testing import assert_allclose, assert_array_equal

from EntropyRadiomicsLib.core.volume import Region, Volume
from EntropyRadiomicsLib.filters import filtered_images
from EntropyRadiomicsLib.protocol.filters import WAVELETS, FilterSettings
from Testing.reference.filter_peers import peer_images

pytest.importorskip("radiomics")

EXACT = ("original", "median", "wavelet", "square", "squareroot", "logarithm", "exponential", "gradient", "lbp-2D")
WHOLE = (slice(None),) * 3


def read(path):
    return Volume.from_sitk(sitk.ReadImage(path))


def compared(volume, mask, settings, flat_axis=None):
    """Each image's name with our values and the peer's in the mask, once the names and their order agree."""
    region = Region.from_mask("lesion", mask)
    ours = dict(filtered_images(volume, region.box, settings, mask=region.mask, flat_axis=flat_axis))
    theirs = dict(peer_images(volume, mask, settings, flat_axis=flat_axis))
    assert list(ours) == list(theirs)
    return [(name, ours[name].array[region.mask], theirs[name][mask]) for name in ours]


def assert_same(volume, mask, settings, flat_axis=None):
    """Equal to the last bit, except for the few filters whose sums cannot run in the peer's order."""
    for name, ours, theirs in compared(volume, mask, settings, flat_axis):
        if name.startswith("log-"):
            assert_allclose(ours, theirs, rtol=0, atol=2e-7 * np.abs(theirs).max(), err_msg=name)
            assert np.count_nonzero(ours != theirs) <= 1 + ours.size // 200, name
        elif name.startswith("lbp-3D"):
            assert_allclose(ours, theirs, atol=1e-4 if volume.array.dtype == np.float32 else 1e-7, err_msg=name)
        elif name == "normalize" and volume.array.dtype.kind == "f":
            assert_allclose(ours, theirs, atol=1e-12)
        else:
            assert_array_equal(ours, theirs, err_msg=name)


def random_case(seed, dtype, shape=None):
    """Blocks of equal values, which make ties, and a region that often touches the image's edge."""
    rng = np.random.default_rng(seed)
    shape = shape or tuple(rng.integers(7, 26, 3))
    values = rng.uniform(0 if np.dtype(dtype).kind == "u" else -120, 250, shape)
    values[:, 2:7, 1:6] = 97
    mask = np.zeros(shape, bool)
    starts = [rng.choice([0, rng.integers(length)]) for length in shape]
    mask[tuple(slice(start, start + rng.integers(2, 20)) for start in starts)] = True
    return Volume(values.astype(dtype), tuple(rng.uniform(0.6, 2.5, 3))), mask


@pytest.mark.parametrize("case", ["brain2", "breast1", "lung1"])
def test_every_image_type_equals_the_peers_on_a_real_lesion(data, case):
    folder = data / "pyradiomics_baseline"
    settings = FilterSettings(types=(*EXACT, "normalize", "log", "lbp-3D"), log_sigmas=(1.0, 3))
    assert_same(read(folder / f"{case}_image.nrrd"), read(folder / f"{case}_label.nrrd").array == 1, settings)


def test_a_real_picture_gets_what_the_peers_give_a_2d_image(data):
    folder = data / "brain_tumour_cheng"
    settings = FilterSettings(types=(*EXACT, "normalize", "log", "lbp-3D"))
    assert_same(read(folder / "images/P002_0006.png"), read(folder / "masks/P002_0006.png").array > 0, settings)


@pytest.mark.parametrize("dtype", ["uint8", "int16", "uint16", "int32", "float32", "float64"])
@pytest.mark.parametrize("flat_axis", [None, 0, 1, 2])
def test_every_image_type_equals_the_peers_on_random_volumes(dtype, flat_axis):
    for seed in range(3):
        volume, mask = random_case([seed, flat_axis or 3, ord(dtype[-1])], dtype)
        settings = FilterSettings(
            types=(*EXACT, "normalize", "log", "lbp-3D"),
            log_sigmas=(0.5, 1, 3.0),
            median_radius=1 + seed,
            gradient_uses_spacing=seed != 1,
        )
        assert_same(volume, mask, settings, flat_axis)


def test_every_wavelet_has_pyradiomics_values():
    for seed, wavelet in enumerate(WAVELETS):
        volume, mask = random_case(seed, "float32" if seed % 3 else "int16", shape=(1, 110 + seed % 2, 121))
        assert_same(volume, mask, FilterSettings(types=["wavelet"], wavelet=wavelet))


@pytest.mark.parametrize("wavelet", ["haar", "db2", "coif1", "bior2.4"])
@pytest.mark.parametrize(("levels", "start"), [(1, 1), (2, 0), (3, 2)])
def test_wavelet_levels_wrap_round_odd_and_even_axes(wavelet, levels, start):
    settings = FilterSettings(types=["wavelet"], wavelet=wavelet, wavelet_levels=levels, wavelet_start_level=start)
    for seed, shape in enumerate([(2, 41, 12), (3, 12, 45), (13, 40, 11), (1, 61, 60)]):
        assert_same(*random_case([seed, levels], "int16", shape), settings)


@pytest.mark.parametrize("method", ["default", "ror", "uniform"])
@pytest.mark.parametrize(("radius", "samples"), [(1, 8), (1.5, 9), (3, 24), (0.4, 1)])
def test_lbp_2d_options_give_pyradiomics_codes_even_on_ties(method, radius, samples):
    settings = FilterSettings(types=["lbp-2D"], lbp2d_method=method, lbp2d_radius=radius, lbp2d_samples=samples)
    for flat_axis in range(3):
        assert_same(*random_case([samples, flat_axis], "float64"), settings, flat_axis)


def test_the_lbp_variance_is_pyradiomics_except_that_a_flat_circle_gives_zero():
    volume, mask = random_case(0, "float64")
    [(_, ours, theirs)] = compared(volume, mask | True, FilterSettings(types=["lbp-2D"], lbp2d_method="var"))
    assert np.isnan(theirs).any()
    assert_allclose(ours, np.nan_to_num(theirs), atol=1e-9)


@pytest.mark.parametrize(("levels", "radius", "subdivisions"), [(4, 1.0, 0), (3, 2.0, 1), (2, 1.5, 2)])
def test_lbp_3d_options_give_pyradiomics_values(levels, radius, subdivisions):
    settings = FilterSettings(
        types=["lbp-3D"], lbp3d_levels=levels, lbp3d_radius=radius, lbp3d_subdivisions=subdivisions
    )
    assert_same(*random_case(levels, "int16"), settings)


def test_a_box_deep_inside_a_large_image_keeps_the_values_of_filters_with_endless_reach():
    volume, _ = random_case(1, "int16", shape=(8, 150, 420))
    volume = Volume(volume.array.astype(np.float64), (2.0, 1.0, 1.0))
    mask = np.zeros(volume.array.shape, bool)
    mask[3:5, 70:76, 60:350] = True
    assert_same(volume, mask, FilterSettings(types=["log", "lbp-3D"], log_sigmas=(1.0, 2.5)))


def distance_from_ibsi(data, response, phantom, sigma, padding):
    """How far our Laplacian of Gaussian, less its factor σ², and SimpleITK's are from IBSI's, over that map's range."""
    image = read(data / f"ibsi/ibsi2_phantoms/{phantom}.nii.gz")
    expected = read(data / f"ibsi/ibsi2_response_maps/{response}-ValidCRM.nii.gz").array.ravel()
    padded, mask = image.with_array(np.pad(image.array, 16, padding)), np.pad(np.ones(image.array.shape, bool), 16)
    [(_, *both)] = compared(padded, mask, FilterSettings(types=["log"], log_sigmas=[sigma]))
    return [np.abs(values / (sigma / image.spacing[0]) ** 2 - expected).max() / np.ptp(expected) for values in both]


def test_the_laplacian_of_gaussian_of_the_checkerboard_is_within_ibsi_tolerance(data):
    ours, _ = distance_from_ibsi(data, "2_b", "checkerboard", 5.0, "symmetric")
    assert ours < 0.01


def test_on_an_impulse_it_misses_ibsi_tolerance_by_as_much_as_simpleitk_does(data):
    ours, theirs = distance_from_ibsi(data, "2_a", "impulse", 3.0, "constant")
    assert ours == pytest.approx(theirs, rel=1e-4)
    assert ours == pytest.approx(0.014, abs=0.0005)


@pytest.mark.parametrize(
    ("response", "phantom", "wavelet", "band"),
    [("5_a_1", "impulse", "db2", "LHL"), ("6_a_1", "sphere", "coif1", "HHL")],
)
def test_wavelet_bands_match_ibsi(data, response, phantom, wavelet, band):
    image = read(data / f"ibsi/ibsi2_phantoms/{phantom}.nii.gz")
    expected = read(data / f"ibsi/ibsi2_response_maps/{response}-ValidCRM.nii.gz").array
    ours = dict(filtered_images(image, WHOLE, FilterSettings(types=["wavelet"], wavelet=wavelet)))[f"wavelet-{band}"]
    assert np.abs(ours.array - expected).max() < 0.01 * np.ptp(expected)
