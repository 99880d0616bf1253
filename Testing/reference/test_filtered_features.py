"""Filters and descriptors through a whole extraction: PyRadiomics' columns and values, without its faults."""

import math

import numpy as np
import pytest
import SimpleITK as sitk

from EntropyRadiomicsLib.core.case import Case
from EntropyRadiomicsLib.core.volume import Volume
from EntropyRadiomicsLib.extraction.case import extract_case
from EntropyRadiomicsLib.protocol import load_protocol


def extract(image, mask, protocol):
    [result] = extract_case(Case("patient", {"": image}, {"": mask}), load_protocol(protocol))
    return result.rows[0].measurements


def with_types(*types, preset="pyradiomics"):
    return {"extends": preset, "filters": {"types": types, "log_sigmas": [1.0]}, "entropy": None}


def lesion(shape):
    mask = np.zeros(shape, np.uint8)
    mask[shape[0] // 3 : shape[0] // 2 + 1, 8:22, 8:22] = 1
    return np.random.default_rng(0).normal(300, 80, shape), mask


def test_a_one_slice_volume_gets_the_wavelet_and_log_features_of_a_2d_image():
    pytest.importorskip("radiomics")
    from Testing.reference.whole_runs import execute

    array, mask = lesion((1, 31, 32))
    ours = extract(Volume(array), Volume(mask), with_types("wavelet", "log")).values
    parameters = {"imageType": {"Wavelet": {}, "LoG": {"sigma": [1.0]}}}
    theirs = execute(sitk.GetImageFromArray(array[0]), sitk.GetImageFromArray(mask[0]), parameters)
    theirs = {name: value for name, value in theirs.items() if "shape" not in name}
    assert len(theirs) == 5 * 93
    assert {name: value for name, value in ours.items() if "shape" not in name} == pytest.approx(theirs, rel=1e-6)


@pytest.mark.parametrize("kind", ["normalize", "lbp-2D", "lbp-3D"])
def test_images_of_a_small_range_never_fall_into_one_or_two_bins_silently(kind):
    image, mask = (Volume(array) for array in lesion((9, 30, 30)))
    name = "lbp-3D-m1" if kind == "lbp-3D" else kind
    assert extract(image, mask, with_types(kind, preset="default")).values[f"{name}_firstorder_Entropy"] > 2
    assert any(warning.startswith(name) for warning in extract(image, mask, with_types(kind)).warnings)


def test_a_nan_outside_the_region_changes_no_feature_or_leaves_it_missing_with_the_reason():
    array, mask = lesion((9, 30, 70))
    array[0, 0, 0] = 1000
    protocol = with_types("original", "wavelet", "log", "median", "gradient", "square", "logarithm", "lbp-2D")
    clean = extract(Volume(array), Volume(mask), protocol).values
    array[4, 15, 55] = np.nan
    assert extract(Volume(array), Volume(mask), protocol).values == pytest.approx(clean, rel=1e-7)
    array[4, 15, 22] = np.nan
    near = extract(Volume(array), Volume(mask), protocol)
    for name, value in near.values.items():
        if name.startswith(("original", "square", "logarithm")):
            assert value == clean[name]
        else:
            assert math.isnan(value)
            assert "within the filter's reach" in near.reasons[name]


@pytest.mark.parametrize(("preset", "count"), [("glioblastoma-subregions", 329), ("prostate-mpmri", 106)])
@pytest.mark.parametrize("case", ["brain2", "breast1"])
def test_the_descriptor_studies_give_all_their_features_for_a_small_real_lesion(data, preset, count, case):
    folder = data / "pyradiomics_baseline"
    result = extract(folder / f"{case}_image.nrrd", folder / f"{case}_label.nrrd", preset)
    assert (len(result.values), result.reasons) == (count, {})
