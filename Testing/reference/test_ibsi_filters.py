"""The filters against IBSI 2: its 33 response maps, and its 323 feature values of the CT phantom."""

import numpy as np
import pandas as pd
import pytest
import SimpleITK as sitk

import EntropyRadiomicsLib as er
from EntropyRadiomicsLib.core.volume import Volume
from EntropyRadiomicsLib.filters import filtered_images
from EntropyRadiomicsLib.protocol.features import FAMILY_NAMES
from Testing.reference.filter_peers import only


def laws(first, phantom, kernel, boundary, flat_axis=None):
    return {
        f"{first}_{number}": (
            phantom,
            flat_axis,
            only("laws", kernels=[kernel], pooling=pooling, energy_distance=distance, boundary=boundary),
        )
        for number, (pooling, distance) in enumerate([("none", None), ("max", None), ("max", 7)], 1)
    }


def gabor(first, phantom, angle, step, **wave):
    turned = {"angles": np.arange(0, 180, step).tolist(), "three_planes": True}
    return {
        f"{first}_1": (phantom, None, only("gabor", angles=[angle], pooling="none", **wave)),
        f"{first}_2": (phantom, None, only("gabor", **turned, **wave)),
    }


def swt(phantom, wavelet, band, level, pooling, boundary):
    return phantom, None, only("swt", wavelet=wavelet, bands=[band], levels=[level], pooling=pooling, boundary=boundary)


# By map: the phantom, the axis across a 2D filter's slices, and the settings.
MAPS = {
    **{
        f"1_a_{number}": ("checkerboard", None, only("mean", sizes=[15], boundary=boundary))
        for number, boundary in enumerate(["zero", "nearest", "periodic", "mirror"], 1)
    },
    "1_b_1": ("impulse", 0, only("mean", sizes=[15], boundary="zero")),
    "2_a": ("impulse", None, only("laplacian", sigmas=[3], boundary="zero")),
    "2_b": ("checkerboard", None, only("laplacian", sigmas=[5])),
    "2_c": ("checkerboard", 0, only("laplacian", sigmas=[5])),
    **laws("3_a", "impulse", "E5L5S5", "zero"),
    **laws("3_b", "checkerboard", "E3W5R5", "mirror"),
    **laws("3_c", "checkerboard", "L5S5", "mirror", 0),
    **gabor("4_a", "impulse", 60, 45, sigmas=[10], wavelengths=[4], gamma=0.5, boundary="zero"),
    **gabor("4_b", "sphere", 225, 22.5, sigmas=[20], wavelengths=[8], gamma=2.5),
    "5_a_1": swt("impulse", "db2", "LHL", 1, "none", "zero"),
    "5_a_2": swt("impulse", "db2", "LHL", 1, "mean", "zero"),
    "6_a_1": swt("sphere", "coif1", "HHL", 1, "none", "periodic"),
    "6_a_2": swt("sphere", "coif1", "HHL", 1, "mean", "periodic"),
    "7_a_1": swt("checkerboard", "haar", "LLL", 2, "mean", "mirror"),
    "7_a_2": swt("checkerboard", "haar", "HHH", 2, "mean", "mirror"),
    **{f"8_a_{level}": ("checkerboard", None, only("simoncelli", levels=[level])) for level in (1, 2, 3)},
    "9_a": ("impulse", None, only("riesz", orders=["x"], sigmas=[3], boundary="zero")),
    "9_b_1": ("sphere", None, only("riesz", orders=["yy"], sigmas=[3], boundary="zero")),
    "10_b_1": ("pattern_1", None, only("riesz", orders=["yy"], sigmas=[], levels=[1], boundary="nearest")),
}


def map_error(data, name):
    """The largest difference from IBSI's map, as a share of its range."""
    phantom, flat_axis, settings = MAPS[name]
    image = Volume.from_sitk(sitk.ReadImage(data / f"ibsi/ibsi2_phantoms/{phantom}.nii.gz"))
    expected = sitk.GetArrayFromImage(sitk.ReadImage(data / f"ibsi/ibsi2_response_maps/{name}-ValidCRM.nii.gz"))
    [(_, ours)] = filtered_images(image, (slice(None),) * 3, settings, flat_axis=flat_axis)
    return np.abs(ours.array - expected).max() / np.ptp(expected)


def test_every_response_map_is_compared(data):
    published = {path.name.partition("-")[0] for path in (data / "ibsi/ibsi2_response_maps").glob("*.nii.gz")}
    assert published == set(MAPS) and len(MAPS) == 33


@pytest.mark.parametrize("name", MAPS)
def test_a_response_map_is_within_one_percent_of_its_range(data, name):
    assert map_error(data, name) < 0.01


CT_FILTERS = {
    "types": ["original", "mean", "laplacian", "laws", "gabor", "swt", "simoncelli"],
    "laplacian_sigmas": [1.5],
    "gabor_wavelengths": [2],
    "gabor_gamma": 1.5,
    "gabor_three_planes": True,
    "swt_wavelet": "db3",
    "swt_levels": [1, 2],
    "swt_bands": ["LH", "HH", "LLH", "HHH"],
}


def ct_errors(data, configuration):
    """Each value's distance from IBSI's, in tolerances. A is in slices; B is in 3D, at 1 mm."""
    in_slices = configuration == "A"
    d, kernel, low, high = ("2D", "L5E5", "LH", "HH") if in_slices else ("3D", "L5E5E5", "LLH", "HHH")
    images = [
        *("original", f"mean-size-5-{d}", f"laplacian-sigma-1-5-mm-{d}", f"laws-{kernel}-max-energy-7"),
        f"gabor-sigma-5-mm-wavelength-2-mm-mean-{d}",
        *(f"swt-db3-level-1-{low}-mean", f"swt-db3-level-2-{high}-mean"),
        *(f"simoncelli-level-1-{d}", f"simoncelli-level-2-{d}"),
    ]
    resample = None if in_slices else {"spacing": [1, 1, 1], "interpolator": "bspline", "rounding": "nearest"}
    changes = {
        "preprocess": {"resample": resample, "resegment": {"absolute": [-1000, 400]}},
        "filters": CT_FILTERS,
        "features": dict.fromkeys(FAMILY_NAMES, "none") | {"firstorder": "ibsi", "force_2d": in_slices},
    }
    files = (data / f"ibsi/ct_phantom/{name}.nii.gz" for name in ("image", "mask"))
    row = er.extract(*files, protocol=er.load_protocol("ibsi", changes)).iloc[0]
    names = er.list_features().query("family == 'firstorder'").set_index("ibsi_tag")["name"]
    reference = pd.read_csv(data / "ibsi/reference_values/ibsi_2_ct_phantom.csv").dropna()
    return {
        (test, tag): abs(row[f"{images[int(test[0]) - 1]}_firstorder_{names[tag]}"] - value) / tolerance
        for test, _, tag, value, tolerance in reference.to_numpy()
        if test.endswith(configuration)
    }


@pytest.mark.parametrize(("configuration", "count"), [("A", 162), ("B", 161)])
def test_every_value_of_the_ct_phantom_is_within_tolerance(data, configuration, count):
    errors = ct_errors(data, configuration)
    assert len(errors) == count
    assert {key: error for key, error in errors.items() if not error <= 1} == {}
