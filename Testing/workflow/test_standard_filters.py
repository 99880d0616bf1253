"""The filters of IBSI 2 as a user meets them: in tables, maps and methods text, however the image was saved."""

import numpy as np
import pandas as pd
import pytest
import SimpleITK as sitk
import yaml
from scipy.ndimage import gaussian_filter, uniform_filter

import EntropyRadiomicsLib as er
from EntropyRadiomicsLib.extraction.methods import sentences
from EntropyRadiomicsLib.workflows.extract import extract_table
from Testing.workflow.running import command, read

pytestmark = pytest.mark.filterwarnings("ignore::EntropyRadiomicsLib.ResultWarning")

LOCAL = ["mean", "laplacian", "laws", "gabor", "swt"]
FILTERS = {
    "types": [*LOCAL, "simoncelli", "riesz"],
    "gabor_sigmas": [3],
    "swt_levels": [2],
    "swt_bands": ["LH", "LLH"],
    "swt_pooling": "none",
    "simoncelli_levels": [1],
    "riesz_orders": ["x"],
}


def protocol(filters=(), **preprocess):
    return {
        "regions": {"outer_rings": [], "inner_rings": []},
        "preprocess": preprocess,
        "filters": FILTERS | dict(filters),
        "features": {"force_2d": False},
        "entropy": {"scales": 1, "measures": ["PermEn"]},
    }


@pytest.fixture(scope="module")
def pair():
    values = 1000 * gaussian_filter(np.random.default_rng(0).normal(size=(50, 70, 74)), 1)
    mask = np.zeros(values.shape, np.uint8)
    mask[22:28, 29:41, 30:44] = 1
    return [sitk.GetImageFromArray(array) for array in (values.astype(np.int16), mask)]


def measured(pair, chosen):
    return er.extract(*pair, protocol=chosen).filter(regex="^(?!diagnostics|original).*_").iloc[0].astype(float)


def test_every_image_gets_texture_and_entropy_and_the_command_line_gives_the_same(pair, tmp_path):
    row = measured(pair, protocol())
    assert row.notna().all()
    assert len(row.filter(like="glcm_Contrast")) == len(row.filter(like="PermEn2D_s1")) == 7
    for image, name in zip(pair, ("image.nrrd", "mask.nrrd"), strict=True):
        sitk.WriteImage(image, tmp_path / name)
    (tmp_path / "mine.yaml").write_text(yaml.safe_dump(protocol()))
    command("extract", "image.nrrd", "mask.nrrd", "--protocol", "mine.yaml", "-o", "table.csv", cwd=tmp_path)
    assert read(tmp_path / "table.csv").iloc[0][row.index].tolist() == row.tolist()


@pytest.mark.parametrize("force_2d", [False, True])
def test_no_value_depends_on_the_order_of_the_stored_axes(pair, force_2d):
    chosen = protocol() | {"features": {"force_2d": force_2d}}
    turned = [sitk.DICOMOrient(image, "ASR") for image in pair]
    pd.testing.assert_series_equal(measured(turned, chosen), measured(pair, chosen), check_exact=True)


def test_cropping_the_file_beyond_a_kernels_reach_changes_no_value(pair):
    chosen, cropped = protocol({"types": LOCAL}), [image[11:64, 10:, 9:41] for image in pair]
    pd.testing.assert_series_equal(measured(cropped, chosen), measured(pair, chosen), check_exact=True)


@pytest.mark.parametrize("kind", FILTERS["types"])
@pytest.mark.parametrize("boundary", ["mirror", "periodic"])
def test_no_value_depends_on_the_margin_that_preprocessing_keeps(pair, kind, boundary):
    filters = {"types": [kind], f"{kind}_boundary": boundary}
    pair = [image[27:, :, :] for image in pair]  # so that the kernels cross an edge
    whole = measured(pair, protocol(filters))
    pd.testing.assert_series_equal(measured(pair, protocol(filters, crop_margin=0)), whole, check_exact=True)
    narrow, wide = (
        measured(pair, protocol(filters, resample={"spacing": [1.3] * 3, "margin": margin})).filter(like="firstorder")
        for margin in (0, 500)
    )
    pd.testing.assert_series_equal(narrow, wide, rtol=1e-5)


def test_maps_are_made_of_these_images(pair):
    pixels, inside = (sitk.GetArrayFromImage(image).astype(float) for image in pair)
    made = er.feature_map(*pair, feature="mean-size-5-3D_firstorder_Mean", radius=1, protocol=protocol())
    expected = uniform_filter(uniform_filter(pixels, 5) * inside, 3) / uniform_filter(inside, 3).clip(1e-9)
    np.testing.assert_allclose(sitk.GetArrayFromImage(made)[inside > 0], expected[inside > 0], atol=1e-4)
    made = er.feature_map(*pair, feature="simoncelli-level-1-3D_entropy_PermEn2D_s1", protocol=protocol())
    assert np.isfinite(sitk.GetArrayFromImage(made)[inside > 0]).all()


def test_the_methods_text_states_each_filters_settings(pair):
    table = extract_table(*pair, protocol=protocol({"gabor_gamma": 1.5, "mean_boundary": "nearest"}))
    text = " ".join(sentences(table, table.frame.columns))
    for words in (
        "mean filter of 5 voxels a side, with nearest-value padding",
        "sigma 3 mm, cut off at 4 sigma",
        "the maximum over right-angle rotations, then the energy within 7 voxels",
        "gamma 1.5, the mean over 0°, 22.5°",
        "wavelet coif1 at level 2, with mirror padding",
        "with periodic padding",
        "not steered",
        "simoncelli and riesz, the definitions were those of IBSI 2",
    ):
        assert words in text


def test_a_bin_width_in_the_images_units_is_not_used_for_responses_unless_asked(pair):
    kinds, widths = {"types": ["mean", "laplacian", "swt"]}, {"force_2d": False, "bin_width": 25, "bin_start": 0}
    chosen = protocol(kinds) | {"features": widths, "overrides": [{"image_type": "swt", "bin_width": 25}]}
    as_written = protocol(kinds | {"response_bin_count": None}) | {"features": widths}
    ours, counted, wide = (
        measured(pair, each).filter(like="glcm_Contrast").tolist() for each in (chosen, protocol(kinds), as_written)
    )
    assert ours[0] == wide[0] != counted[0]
    assert ours[1] == counted[1] != wide[1]
    assert ours[2] != counted[2]
    table = extract_table(*pair, protocol=chosen)
    text = " ".join(sentences(table, table.frame.columns))
    assert "For laplacian, bin count was 32. For swt, bin width was 25" in text
