"""Maps lie on the image's grid, however it is stored."""

import numpy as np
import pytest
import SimpleITK as sitk
from scipy.ndimage import uniform_filter

import EntropyRadiomicsLib as er

pytestmark = pytest.mark.filterwarnings("ignore::EntropyRadiomicsLib.ResultWarning")


@pytest.fixture(scope="module")
def pair(case):
    return [sitk.ReadImage(path) for path in case]


def array(image):
    return sitk.GetArrayFromImage(image)


def test_a_mean_map_is_the_masked_moving_mean_and_nan_outside(pair):
    pixels, inside = array(pair[0]).astype(float), array(pair[1]) > 0
    made = array(er.feature_map(*pair, feature="firstorder_Mean", radius=3))
    total, count = (uniform_filter(values, (1, 7, 7), mode="constant") for values in (pixels * inside, inside * 1.0))
    np.testing.assert_allclose(made[inside], total[inside] / count[inside], rtol=1e-6)
    assert np.isnan(made[~inside]).all()


@pytest.mark.parametrize("feature", ["glcm_Contrast", "SampEn"])
def test_a_map_follows_the_image_when_it_is_stored_in_another_order(pair, feature):
    expected = er.feature_map(*pair, feature=feature)
    turned = er.feature_map(*(sitk.DICOMOrient(image, "ASR") for image in pair), feature=feature)
    assert np.isfinite(array(expected)).sum() > 1000
    np.testing.assert_array_equal(array(sitk.DICOMOrient(turned, "LPS")), array(expected))


def test_a_window_as_large_as_a_picture_gives_the_pictures_own_values():
    pixels = np.random.default_rng(0).normal(size=(24, 24))
    row = er.extract(pixels).iloc[0]
    for column in ("original_entropy_PermEn2D_s1", "original_glszm_ZoneEntropy"):
        assert array(er.feature_map(pixels, feature=column, radius=30))[0, 12, 12] == pytest.approx(
            row[column], rel=1e-5
        )


def test_a_resampling_protocol_still_maps_onto_the_images_grid(pair):
    protocol = {"preprocess": {"resample": {"spacing": [1.5, 1.5, 1.5]}}}
    made, plain = (er.feature_map(*pair, feature="firstorder_Mean", protocol=each) for each in (protocol, "default"))
    assert (made.GetSize(), made.GetOrigin()) == (pair[0].GetSize(), pair[0].GetOrigin())
    both = np.isfinite(array(made))
    assert both.sum() > 0.85 * array(pair[1]).sum()
    assert np.corrcoef(array(made)[both], array(plain)[both])[0, 1] > 0.7


def test_progress_counts_every_voxel_and_can_cancel(pair):
    steps = []
    er.feature_map(*pair, feature="glcm_Contrast", progress=lambda _, done, total: steps.append((done, total)))
    assert steps[-1] == (array(pair[1]).sum(),) * 2

    def cancel(stage, done, total):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        er.feature_map(*pair, feature="glcm_Contrast", progress=cancel)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"feature": "shape_Sphericity"}, "has no map"),
        ({"feature": "wavelet-LLH_glcm_Contrast"}, "makes no image type"),
        ({"feature": "outer8mm_original_glcm_Contrast"}, "ring"),
        ({"feature": "glcm_Contrast", "radius": 1000}, "radius"),
    ],
)
def test_what_has_no_map_is_refused(pair, options, cause):
    with pytest.raises(er.InputError, match=cause):
        er.feature_map(*pair, **options)


def test_the_complexity_index_has_a_map_that_is_the_sum_of_the_scales_maps():
    pixels, protocol = np.random.default_rng(0).normal(size=(20, 20)), {"entropy": {"scales": 2}}
    first, second, total = (
        sitk.GetArrayFromImage(er.feature_map(pixels, feature=f"PermEn2D_{end}", radius=8, protocol=protocol))
        for end in ("s1", "s2", "ComplexityIndex")
    )
    np.testing.assert_allclose(total, first + second, rtol=1e-6)


def test_a_one_slice_volume_is_mapped_in_its_plane_whichever_axis_is_forced():
    pixels = np.random.default_rng(0).integers(0, 200, (12, 1, 12)).astype(np.int16)
    protocols = (er.load_protocol("pyradiomics", {"features": {"force_2d": True, "force_2d_axis": n}}) for n in (0, 1))
    maps = [er.feature_map(sitk.GetImageFromArray(pixels), feature="glcm_Contrast", protocol=p) for p in protocols]
    np.testing.assert_array_equal(*map(sitk.GetArrayFromImage, maps))


def test_a_map_of_lbp_2d_has_the_slices_that_the_table_has():
    pixels = np.random.default_rng(0).normal(size=(6, 7, 8))
    protocol = {"filters": {"types": ["lbp-2D"]}, "features": {"force_2d": False, "force_2d_axis": 1}, "entropy": None}
    made = array(
        er.feature_map(sitk.GetImageFromArray(pixels), feature="lbp-2D_firstorder_Mean", radius=8, protocol=protocol)
    )
    expected = er.extract(sitk.GetImageFromArray(pixels), protocol=protocol).loc[0, "lbp-2D_firstorder_Mean"]
    assert np.nanmax(made) == pytest.approx(expected, rel=1e-6)
