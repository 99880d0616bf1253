"""The filters of IBSI 2 against plain transcriptions of the standard, on small images where every edge matters."""

import math
from itertools import permutations, product

import numpy as np
import pytest
import pywt
from numpy.testing import assert_allclose, assert_array_equal
from pydantic import ValidationError
from scipy import ndimage, signal

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.threads import thread_limit
from EntropyRadiomicsLib.core.volume import Volume
from EntropyRadiomicsLib.filters import filtered_images, image_names, missing_reason
from EntropyRadiomicsLib.filters.ibsi import fourier, gabor, separable
from EntropyRadiomicsLib.protocol.filters import FilterSettings
from Testing.reference.filter_peers import only

MODES = {"mirror": "reflect", "nearest": "nearest", "periodic": "wrap", "zero": "constant"}
PADS = {"mirror": "symmetric", "nearest": "edge", "periodic": "wrap", "zero": "constant"}
ARRAY = np.random.default_rng(0).normal(100, 30, (11, 16, 23))
WHOLE = (slice(None),) * 3
BOXES = [WHOLE, np.s_[4:7, 7:9, 10:13], np.s_[:2, 13:, 5:20]]
boundaries = pytest.mark.parametrize("boundary", MODES)
planes = pytest.mark.parametrize("flat_axis", [None, 0, 2])


def filtered(settings, array=ARRAY, box=WHOLE, flat_axis=None, spacing=(1.0, 1.0, 1.0)):
    [(_, image)] = filtered_images(Volume(array, spacing), box, settings, flat_axis=flat_axis)
    return image.array


def assert_gives(expected, settings, **options):
    for box in BOXES:
        assert_allclose(filtered(settings, box=box, **options), expected[box], atol=3e-6 * np.abs(expected).max())


def axes_of(flat_axis):
    return [axis for axis in (2, 1, 0) if axis != flat_axis]


def rotated(function, axes, pooling):
    """Turn the image every way, filter it, turn it back, and pool."""
    if pooling == "none":
        return function(ARRAY)
    responses = []
    for order, steps in product(permutations(range(3)), product((1, -1), repeat=3)):
        turn = np.eye(3)[list(order)] * np.array(steps)[:, None]
        if np.linalg.det(turn) > 0 and all(turn[axis, axis] == 1 for axis in range(3) if axis not in axes):
            flips = tuple(slice(None, None, step) for step in steps)
            responses.append(function(ARRAY.transpose(order)[flips])[flips].transpose(np.argsort(order)))
    assert len(responses) == {2: 4, 3: 24}[len(axes)]
    return getattr(np, pooling)(responses, axis=0)


def convolved(array, kernels, axes, boundary):
    for kernel, axis in zip(kernels, axes, strict=False):
        array = ndimage.convolve1d(array, kernel, axis, mode=MODES[boundary])
    return array


@boundaries
@planes
@pytest.mark.parametrize("size", [3, 27])
def test_mean(boundary, flat_axis, size):
    expected = ndimage.uniform_filter(ARRAY, size, mode=MODES[boundary], axes=axes_of(flat_axis))
    assert_gives(expected, only("mean", sizes=[size], boundary=boundary), flat_axis=flat_axis)


@boundaries
@pytest.mark.parametrize(("flat_axis", "sigma"), [(None, 1.2), (1, 1.2), (0, 8.5)])
def test_laplacian(boundary, flat_axis, sigma):
    radii, count = [int(4 * sigma + 0.5) * (axis != flat_axis) for axis in range(3)], len(axes_of(flat_axis))
    squares = sum(grid**2 for grid in np.ogrid[tuple(slice(-radius, radius + 1) for radius in radii)]) / sigma**2
    kernel = (squares - count) / sigma**2 * np.exp(-squares / 2) / (2 * np.pi * sigma**2) ** (count / 2)
    expected = signal.fftconvolve(np.pad(ARRAY, [(r, r) for r in radii], PADS[boundary]), kernel, "valid")
    settings = only("laplacian", sigmas=[2 * sigma], boundary=boundary)
    assert_gives(expected, settings, flat_axis=flat_axis, spacing=(2.0, 2.0, 2.0))


def test_on_uneven_voxels_the_laplacian_weighs_every_direction_alike():
    spacing, settings = (2.0, 0.5, 1.0), only("laplacian", sigmas=[2], cutoff=6)
    for axis in range(3):
        trough = np.broadcast_to((np.ogrid[-8:9, -26:27, -14:15][axis] * spacing[axis]) ** 2, (17, 53, 29))
        assert filtered(settings, trough, spacing=spacing)[8, 26, 14] == pytest.approx(2 * 0.5**2, rel=1e-4)


LAWS = {"L5": [1, 4, 6, 4, 1], "E5": [-1, -2, 0, 2, 1], "W5": [-1, 2, 0, -2, 1], "E3": [-1, 0, 1], "S3": [-1, 2, -1]}


@boundaries
@pytest.mark.parametrize(
    ("parts", "pooling", "distance"),
    [
        ("E3 W5 L5", "none", None),
        ("E3 E5 W5", "max", None),
        ("L5 E5 E5", "max", 3),
        ("S3 L5 L5", "mean", 0),
        ("E5 W5", "max", None),
        ("L5 S3", "max", 13),
    ],
)
def test_laws(boundary, parts, pooling, distance):
    kernels = [LAWS[part] / np.linalg.norm(LAWS[part]) for part in parts.split()]
    flat_axis = None if len(kernels) == 3 else 0
    axes = axes_of(flat_axis)
    expected = rotated(lambda array: convolved(array, kernels, axes, boundary), axes, pooling)
    if distance is not None:
        expected = ndimage.uniform_filter(np.abs(expected), 2 * distance + 1, mode=MODES[boundary], axes=axes)
    kernel = parts.replace(" ", "")
    settings = only("laws", kernels=[kernel], pooling=pooling, energy_distance=distance, boundary=boundary)
    assert_gives(expected, settings, flat_axis=flat_axis)


@boundaries
@pytest.mark.parametrize("pooling", ["none", "mean", "max"])
@pytest.mark.parametrize(
    ("wavelet", "level", "band"), [("db2", 1, "LHL"), ("haar", 2, "HHL"), ("db2", 3, "LH"), ("bior2.2", 2, "HH")]
)
def test_swt(boundary, pooling, wavelet, level, band):
    flat_axis, taps = None if len(band) == 3 else 1, dict(zip("LH", pywt.Wavelet(wavelet).filter_bank, strict=False))

    def transform(array):
        for done in range(level):
            letters = band if done == level - 1 else "LLL"
            kernels = [np.kron(taps[letter], np.eye(2**done)[0]) for letter in letters]
            array = convolved(array, kernels, axes_of(flat_axis), boundary)
        return array

    settings = only("swt", wavelet=wavelet, levels=[level], bands=[band], pooling=pooling, boundary=boundary)
    assert_gives(rotated(transform, axes_of(flat_axis), pooling), settings, flat_axis=flat_axis)


@boundaries
@pytest.mark.parametrize(("pooling", "three_planes"), [("none", False), ("max", False), ("mean", True)])
def test_gabor(boundary, pooling, three_planes):
    spacing, angles = (1.5, 0.8, 1.0), [30] if pooling == "none" else [0, 30, 135]

    def modulus(across, angle):
        y, x = np.ix_(*(np.arange(-30, 31) * spacing[axis] for axis in range(3) if axis != across))
        turned = (x + 1j * y) * np.exp(-1j * math.radians(angle))
        kernel = np.exp(-(turned.real**2 + (0.7 * turned.imag) ** 2) / (2 * 2.5**2) + 2j * np.pi * turned.real / 4)
        wide = np.pad(ARRAY, [(0, 0) if axis == across else (30, 30) for axis in range(3)], PADS[boundary])
        return np.abs(signal.fftconvolve(wide, np.expand_dims(kernel, across), "valid"))

    pool = np.max if pooling == "max" else np.mean
    by_plane = [pool([modulus(across, angle) for angle in angles], axis=0) for across in range(1 + 2 * three_planes)]
    wave = {"sigmas": [2.5], "wavelengths": [4], "gamma": 0.7, "angles": angles, "pooling": pooling}
    settings = only("gabor", **wave, three_planes=three_planes, boundary=boundary)
    assert_gives(np.mean(by_plane, axis=0), settings, spacing=spacing)


def grids(function, axes):
    return [along * (axis in axes) for axis, along in enumerate(np.ix_(*map(function, ARRAY.shape)))]


def simoncelli_of(axes):
    radii = np.sqrt(sum(grid**2 for grid in grids(lambda n: np.fft.ifftshift(np.linspace(-1, 1, n)), axes)))
    gains = np.cos(np.pi / 2 * np.log2(2 * radii.clip(0.25, 1)))
    return np.fft.ifftn(np.fft.fftn(ARRAY) * gains).real


@pytest.mark.parametrize("flat_axis", [None, 0, 1, 2])
def test_simoncelli(flat_axis):
    assert_gives(simoncelli_of(axes_of(flat_axis)), only("simoncelli", levels=[1]), flat_axis=flat_axis)


@planes
@pytest.mark.parametrize(("order", "norm"), [("x", 1), ("y", 1), ("yy", 1), ("xy", 2**0.5), ("xxy", 3**0.5)])
def test_riesz(flat_axis, order, norm):
    axes = axes_of(flat_axis)
    along = grids(np.fft.fftfreq, axes)
    lengths = np.sqrt(sum(grid**2 for grid in along)).clip(1e-9)
    gains = norm * math.prod(-1j * along[axes["xy".index(letter)]] / lengths for letter in order)
    laplacian = filtered(only("laplacian", sigmas=[1.2], boundary="periodic"), flat_axis=flat_axis).astype(float)
    for wavelet, chosen in ((simoncelli_of(axes), {"sigmas": [], "levels": [1]}), (laplacian, {"sigmas": [1.2]})):
        expected = np.fft.ifftn(np.fft.fftn(wavelet) * gains).real
        settings = only("riesz", orders=[order], boundary="periodic", **chosen)
        assert_allclose(filtered(settings, flat_axis=flat_axis), expected, atol=3e-5 * np.abs(expected).max())


@pytest.mark.parametrize("boundary", ["mirror", "nearest", "zero"])
def test_a_padded_spectrum_is_close_to_that_of_an_image_that_goes_on(boundary):
    wide = np.pad(ARRAY - 100, 50, PADS[boundary])
    expected = filtered(only("riesz", orders=["z"], sigmas=[1], boundary="periodic"), wide, np.s_[50:61, 50:66, 50:73])
    ours = filtered(only("riesz", orders=["z"], sigmas=[1], boundary=boundary), ARRAY - 100)
    assert_allclose(ours, expected, atol=0.005 * np.ptp(expected))


def test_neither_threads_nor_the_pieces_that_they_take_change_a_value(monkeypatch):
    settings = FilterSettings(types=["mean", "laws", "gabor", "simoncelli", "riesz"], simoncelli_levels=[1])
    whole = dict(filtered_images(Volume(ARRAY), WHOLE, settings))
    for module, name in ((separable, "_SLAB"), (gabor, "_CHUNK"), (fourier, "_CHUNK")):
        monkeypatch.setattr(module, name, 500)
    with thread_limit(1):
        alone = dict(filtered_images(Volume(ARRAY), WHOLE, settings))
    with thread_limit(3):
        for name, image in filtered_images(Volume(ARRAY), WHOLE, settings):
            assert_array_equal(image.array, alone[name].array)
            assert_allclose(image.array, whole[name].array, atol=1e-5 * np.ptp(image.array), equal_nan=False)


@pytest.mark.parametrize("bad", [np.nan, -np.inf])
@pytest.mark.parametrize("kind", ["simoncelli", "riesz"])
def test_a_missing_voxel_spoils_all_of_the_spectrum_that_holds_it(kind, bad):
    array, settings = ARRAY.copy(), FilterSettings(types=[kind], simoncelli_levels=[1], riesz_orders=["x"])
    array[3, 0, 0] = bad
    assert np.isnan(filtered(settings, array)).all()
    assert_array_equal(np.isnan(filtered(settings, array, flat_axis=0)).mean(axis=(1, 2)), np.arange(11) == 3)
    assert "missing anywhere in the image" in missing_reason(kind)


@pytest.mark.parametrize("bad", [np.nan, -np.inf])
def test_pooling_and_later_levels_never_hide_a_missing_voxel(bad):
    array = ARRAY.copy()
    array[5, 8, 11] = bad
    for box in (WHOLE, np.s_[4:7, 7:10, 10:13]):
        values = filtered(only("swt", wavelet="haar", levels=[2], bands=["LLH"], pooling="max"), array, box)
        assert np.isnan(values).sum() == min(7**3, values.size)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        (only("laplacian", sigmas=[1.5]), "sigma is under 0.7 voxels"),
        (only("riesz", sigmas=[1.5], orders=["x"]), "sigma is under 0.7 voxels"),
        (only("gabor", wavelengths=[4], three_planes=True), "wavelength is under two voxels"),
        (only("simoncelli", levels=[3]), "too small along an axis"),
    ],
)
def test_a_filter_that_the_grid_cannot_sample_has_no_value_and_says_why(settings, cause):
    assert np.isnan(filtered(settings, spacing=(3.0, 1.0, 1.0))).all()
    assert cause in missing_reason(image_names(Volume(ARRAY), settings)[0])


def test_the_names_say_what_was_done():
    settings = FilterSettings(
        types=["mean", "laplacian", "laws", "gabor", "swt", "simoncelli", "riesz"],
        laplacian_sigmas=[1.5],
        gabor_pooling="none",
        gabor_angles=[22.5],
        swt_wavelet="bior2.2",
        simoncelli_levels=[2],
    )
    assert image_names(Volume(ARRAY), settings, flat_axis=0) == [
        *("mean-size-5-2D", "laplacian-sigma-1-5-mm-2D", "laws-L5E5-max-energy-7"),
        "gabor-sigma-5-mm-wavelength-8-mm-angle-22-5-2D",
        *(f"swt-bior2-2-level-1-{band}-mean" for band in ("LL", "LH", "HH")),
        *("simoncelli-level-2-2D", "riesz-x-laplacian-sigma-3-mm-2D", "riesz-y-laplacian-sigma-3-mm-2D"),
    ]


@pytest.mark.parametrize(
    ("kind", "settings", "message"),
    [
        ("mean", {"sizes": [4]}, "odd numbers"),
        ("mean", {"sizes": [65]}, "63"),
        ("laplacian", {"sigmas": [2, 2.0]}, "listed twice"),
        ("laws", {"kernels": ["L5W3"]}, "no 'L5W3'"),
        ("laws", {"pooling": "mean"}, "cancel in a mean"),
        ("gabor", {"sigmas": range(1, 9), "wavelengths": [4, 5, 6], "pooling": "none"}, "192 Gabor images"),
        ("swt", {"wavelet": "db20", "levels": [5]}, "reaches 620 voxels"),
        ("swt", {"bands": ["LLLL"]}, "two or three of L and H"),
        ("simoncelli", {"levels": [7]}, "6"),
        ("riesz", {"orders": ["yx"]}, "in that order"),
        ("riesz", {"sigmas": []}, "needs a width"),
    ],
)
def test_unusable_settings_are_refused_with_the_cause(kind, settings, message):
    with pytest.raises(ValidationError, match=message):
        only(kind, **settings)


@pytest.mark.parametrize(
    ("settings", "options", "message"),
    [
        (only("laws", kernels=["L5E5"]), {}, "laws_kernels has nothing for filtering in 3D"),
        (only("swt", bands=["LLH"]), {"flat_axis": 0}, "swt_bands has nothing for filtering in 2D"),
        (only("riesz", orders=["z"]), {"flat_axis": 0}, "riesz_orders has nothing"),
        (only("laplacian"), {"spacing": (0.01,) * 3}, "1,200 voxels.*laplacian_sigmas"),
        (only("gabor"), {"spacing": (0.01,) * 3}, "limit is 512"),
        (only("simoncelli"), {"array": np.broadcast_to(np.float32(0), (800,) * 3)}, "512,000,000 voxels"),
    ],
)
def test_settings_that_do_not_suit_the_image_are_refused_with_the_cause(settings, options, message):
    with pytest.raises(InputError, match=message):
        filtered(settings, **options)
