"""The `ibsi` preset on awkward regions, with both of IBSI's masks, and beside the other settings."""

import math

import numpy as np
import pytest
from scipy import ndimage

import EntropyRadiomicsLib as er
from EntropyRadiomicsLib import features
from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.volume import Volume
from EntropyRadiomicsLib.features.families import column_names
from EntropyRadiomicsLib.protocol.names import SHAPE_FAMILIES, parse

pytestmark = pytest.mark.filterwarnings("ignore:Binning puts")

SHAPE, SPACING = (9, 22, 24), (3.0, 1.0, 1.0)
NOISE = np.random.default_rng(0).normal(100, 20, SHAPE).round()
BY_SLICE = {"force_2d": True, "average_slices": True}


def boxes(*parts, shape=SHAPE):
    mask = np.zeros(shape, bool)
    for part in parts:
        mask[part] = True
    return mask


BLOCK = boxes(np.s_[2:7, 7:15, 7:17])


def measured(array, mask, spacing=SPACING, **changes):
    image = Volume(array, spacing)
    table = er.extract(image.to_sitk(), image.with_array(mask).to_sitk(), protocol=er.load_protocol("ibsi", changes))
    return {name.removeprefix("original_"): value for name, value in table.iloc[0].items() if parse(name)}


def only(values, *starts):
    return {name: value for name, value in values.items() if name.startswith(starts)}


def test_the_preset_has_each_tagged_feature_once_and_morphology_counts_as_shape():
    tagged = er.list_features().query("ibsi_tag != ''").set_index("ibsi_tag")
    assert sorted(measured(NOISE, BLOCK)) == sorted(tagged["family"] + "_" + tagged["name"])
    assert len(tagged) == len(set(tagged.index)) == 169
    of_intensities = {tag for tag in tagged.index if "morph_" in tag and tagged["family"][tag] not in SHAPE_FAMILIES}
    assert of_intensities == {"morph_com", "morph_integ_int", "morph_moran_i", "morph_geary_c"}


@pytest.mark.parametrize("changes", [{}, BY_SLICE, {"bin_width": 5, "ivh_bin_width": 5}, {"ivh_bin_count": 9}])
@pytest.mark.parametrize(
    ("array", "mask"),
    [
        (NOISE, boxes(np.s_[4, 4, 4])),
        (NOISE, boxes(np.s_[4, 4, 4:6])),
        (NOISE, boxes(np.s_[0, 0, 0], np.s_[8, 21, 23])),
        (NOISE, boxes(np.s_[4, 5:12, 5:12])),
        (NOISE[:1], boxes(np.s_[0, 5:12, 5:12])[:1]),
        (NOISE - NOISE[BLOCK].mean(), BLOCK),
        (NOISE * 0, BLOCK),
        (NOISE * 0 + 0.1, BLOCK),
    ],
    ids=["one voxel", "two voxels", "two corners", "one slice", "picture", "mean 0", "zeros", "flat"],
)
def test_a_value_is_finite_or_has_a_reason(array, mask, changes):
    settings = er.load_protocol("ibsi", {"features": changes}).features
    result, _ = features.measure(Volume(array, SPACING), mask, settings)
    assert list(result.values) == column_names(settings)
    assert {name for name, value in result.values.items() if not math.isfinite(value)} == set(result.reasons)
    assert not any("floating-point" in reason for reason in result.reasons.values())
    assert max(abs(value) for value in result.values.values() if math.isfinite(value)) < 1e9


def test_a_flat_region_has_one_zone_and_no_autocorrelation():
    found = measured(NOISE * 0 + 7, BLOCK)
    expected = {"gldzm_ZonePercentage": 1 / BLOCK.sum(), "localintensity_GlobalPeak": 7, "histogram_Mode": 1}
    expected |= {"spatial_CentreOfMassShift": 0, "spatial_IntegratedIntensity": 7 * found["shape_MeshVolume"]}
    assert {name: found[name] for name in expected} == pytest.approx(expected)
    assert np.isnan([found["spatial_MoranI"], found["ivh_V10"], found["histogram_MaximumGradient"]]).all()


def test_one_slice_of_a_volume_has_13_directions_and_no_depth_but_a_picture_has_4_and_its_own():
    mask = boxes(np.s_[4, 5:14, 5:14])
    thin, picture = (measured(NOISE[part], mask[part], (20.0, 1, 1)) for part in (np.s_[:], np.s_[4:5]))
    assert thin["glrlm_RunPercentage"] == pytest.approx((4 * picture["glrlm_RunPercentage"] + 9) / 13)
    assert thin["gldzm_LargeDistanceEmphasis"] == 1 < picture["gldzm_LargeDistanceEmphasis"]
    assert only(thin, "glcm", "glszm", "spatial_M") == pytest.approx(only(picture, "glcm", "glszm", "spatial_M"))
    assert thin["shape_VolumeDensityConvexHull"] == pytest.approx(1)
    assert np.isnan([thin["shape_VolumeDensityEllipsoid"], picture["spatial_IntegratedIntensity"]]).all()


@pytest.mark.parametrize("axis", [0, 1, 2])
def test_averaged_slices_are_the_mean_of_each_slice_as_a_picture(axis):
    mask, bins = boxes(np.s_[1:3, 1:3, 1:3], np.s_[4:8, 5:9, 5:9]), {"bin_width": 25, "bin_start": 0}
    matrices = ("glcm_Contrast", "glrlm", "glszm", "gldzm", "gldm", "ngtdm_Complexity")
    slices = [
        only(measured(array[None], inside[None], features=bins, regions={"minimum_voxels": 2}), *matrices)
        for array, inside in zip(np.moveaxis(NOISE, axis, 0), np.moveaxis(mask, axis, 0), strict=True)
        if inside.any()
    ]
    found = measured(NOISE, mask, features=bins | BY_SLICE | {"force_2d_axis": axis})
    assert only(found, *matrices) == pytest.approx({name: np.mean([one[name] for one in slices]) for name in slices[0]})


def test_resegmentation_leaves_the_outline_to_shape_distances_and_centre():
    outline = BLOCK | boxes(np.s_[0, 0:3, 0:3])
    array = np.where(boxes(np.s_[2:7, 7:15, 7:10], np.s_[0]), 0, NOISE)  # so the bounding box shrinks
    kept = outline & (array >= 80)
    found = measured(array, outline, preprocess={"resegment": {"absolute": [80, None]}}, features={"bin_width": 20})

    depth = ndimage.distance_transform_cdt(np.pad(outline, 1), "taxicab")[1:-1, 1:-1, 1:-1]
    labelled = (ndimage.label(kept & ((array - 80) // 20 == level), np.ones((3, 3, 3))) for level in range(9))
    nearest = np.array([depth[labels == zone + 1].min() for labels, zones in labelled for zone in range(zones)])
    shift = np.subtract(ndimage.center_of_mass(array * kept), ndimage.center_of_mass(outline)) * SPACING
    assert found["gldzm_LargeDistanceEmphasis"] == pytest.approx(np.mean(nearest**2))
    assert found["gldzm_ZonePercentage"] == pytest.approx(len(nearest) / kept.sum())
    assert found["spatial_CentreOfMassShift"] == pytest.approx(np.linalg.norm(shift))
    assert found["spatial_IntegratedIntensity"] == pytest.approx(array[kept].mean() * found["shape_MeshVolume"])
    assert only(found, "shape") == only(measured(array, outline), "shape")
    assert only(found, "spatial_M", "local") == pytest.approx(only(measured(array, kept), "spatial_M", "local"))


def test_the_limits_of_resegmentation_bind_neither_filtered_images_nor_rings():
    changes = {"filters": {"types": ["original", "square"]}, "regions": {"outer_rings": [2]}}
    changes["features"] = {"bin_width": 20}
    free = measured(NOISE, BLOCK, **changes)
    limited = measured(NOISE, BLOCK, preprocess={"resegment": {"absolute": [-100, 900]}}, **changes)
    assert only(limited, "square", "outer") == only(free, "square", "outer")
    assert limited["histogram_Minimum"] == (NOISE[BLOCK].min() + 100) // 20 + 1 > free["histogram_Minimum"]
    assert limited["ivh_V90"] == 0 < free["ivh_V90"]


@pytest.mark.parametrize(
    "preprocess", [{}, {"crop_margin": 0}, {"resample": {"spacing": [1, 1, 3], "interpolator": "linear", "margin": 0}}]
)
def test_peaks_see_past_the_region_whatever_is_cropped(preprocess):
    found = measured(NOISE, BLOCK, preprocess=preprocess)["localintensity_GlobalPeak"]
    whole = features.measure(Volume(NOISE, SPACING), BLOCK, er.load_protocol("ibsi").features)[0]
    assert found == pytest.approx(whole.values["localintensity_GlobalPeak"])


def test_unbinned_fractions_give_the_limit_of_fine_bins():
    array = np.random.default_rng(1).random(SHAPE)
    fine = measured(array, BLOCK, features={"ivh_bin_width": 1e-7})
    assert only(measured(array, BLOCK), "ivh") == pytest.approx(only(fine, "ivh"), abs=1e-6)


def test_the_new_first_order_features_have_maps():
    image = Volume(NOISE, SPACING)
    mapped = er.feature_map(
        *(image.to_sitk(), image.with_array(BLOCK).to_sitk()),
        feature="firstorder_MedianAbsoluteDeviation",
        radius=1,
        protocol="ibsi",
    )
    window = NOISE[3:6, 9:12, 9:12]
    assert mapped[10, 10, 4] == pytest.approx(np.abs(window - np.median(window)).mean())


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"average_slices": True}, "needs force_2d"),
        ({"ivh_bin_count": 10, "ivh_bin_width": 1}, "either ivh_bin_count or"),
        ({"lbp": "ibsi"}, "standardised no feature of the family lbp"),
    ],
)
def test_settings_that_cannot_be_followed_are_refused(changes, words):
    with pytest.raises(InputError, match=words):
        measured(NOISE, BLOCK, features=changes)


@pytest.mark.parametrize("lesion", [np.s_[4, 5:12, 5:12], np.s_[0, 5:12, 5:12], np.s_[2:7, 5:12, 9]])
@pytest.mark.parametrize(
    "preprocess",
    [{"normalize": {"method": "mean"}}, {"crop_margin": 0}, {"resample": {"spacing": SPACING[::-1], "margin": 0}}],
)
def test_cropping_never_makes_a_picture_of_a_lesion_in_one_slice(lesion, preprocess):
    unit = Volume(NOISE / NOISE.mean(), SPACING)
    inputs = unit.to_sitk(), unit.with_array(boxes(lesion)).to_sitk()
    common = {"features": {"localintensity": "none"}, "regions": {"inner_rings": [2]}}
    plain, cropped = (
        er.extract(*inputs, protocol=er.load_protocol("ibsi", common | changes)).select_dtypes("number").iloc[0]
        for changes in ({}, {"preprocess": preprocess})
    )
    assert list(cropped.index) == list(plain.index)
    np.testing.assert_allclose(cropped, plain, rtol=1e-9, atol=1e-12)


def test_a_response_does_not_get_the_images_width_for_its_intensity_volume_histogram():
    def ivh(features, **changes):
        kinds = {"types": ["original", "laplacian"]}
        return only(measured(NOISE, BLOCK, filters=kinds, features=features, **changes), "ivh", "laplacian")

    name = "laplacian-sigma-3-mm-3D_ivh_I10"
    wide, counted = ivh({"ivh_bin_width": 2.5}), ivh({"ivh_bin_count": 1000})
    assert wide[name] == counted[name]
    assert wide["ivh_I10"] != counted["ivh_I10"]
    own = ivh({"ivh_bin_count": 1000}, overrides=[{"image_type": "laplacian", "ivh_bin_width": 0.001}])
    assert abs(own[name]) < 1 < own["ivh_I10"] == counted["ivh_I10"]


@pytest.mark.parametrize(("sizes", "words"), [([65], "less than or equal to 63"), (5, "a list"), ([], "at least 1")])
def test_a_faulty_list_gets_one_message(sizes, words):
    with pytest.raises(InputError, match=words) as refusal:
        er.load_protocol("ibsi", {"filters": {"mean_sizes": sizes}})
    assert str(refusal.value).count("filters.mean_sizes") == 1
