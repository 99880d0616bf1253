import numpy as np
import pytest
import SimpleITK as sitk
from skimage.transform import resize

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.volume import Region, Volume
from EntropyRadiomicsLib.extraction.preparing import prepare
from EntropyRadiomicsLib.preprocess.separable import interpolate, positions
from EntropyRadiomicsLib.protocol import load_protocol
from Testing.unit.pipeline.lesions import PLAIN, assert_same, lesion, picture, rows, starting, values


def prepared(image, mask, **changes):
    return prepare(image, Region.from_mask("1", mask.array > 0), load_protocol(PLAIN, changes))


def inside(image, region):
    return image.array[region.box][region.mask]


def ramp(volume):
    """A linear function of position in the patient, at each voxel."""
    points = np.tensordot(volume.affine[:3, :3], np.indices(volume.array.shape), 1)
    return volume.with_array(np.tensordot([1.0, -2.0, 3.0], points, 1) + np.dot([1.0, -2.0, 3.0], volume.origin))


def test_z_scores_are_simpleitks():
    image, mask = lesion(dtype=np.int16)
    expected = sitk.GetArrayFromImage(sitk.Normalize(image.to_sitk()))[mask.array > 0]
    np.testing.assert_allclose(inside(*prepared(image, mask, preprocess={"normalize": {}})), expected, atol=1e-12)


def test_a_region_is_rescaled_to_its_own_range():
    found = inside(*prepared(*lesion(), preprocess={"normalize": {"method": "range", "over": "region"}}))
    assert (found.min(), found.max()) == (0, 1)


@pytest.mark.parametrize("grid", ["centre", "corner"])
def test_resampled_voxels_lie_where_their_geometry_says(grid):
    image, mask = lesion()
    resample = {"spacing": [1.1, 0.6, 1.7], "interpolator": "linear", "grid": grid}
    new, region = prepared(ramp(image), mask, preprocess={"resample": resample})
    assert new.spacing == (1.7, 0.6, 1.1)
    np.testing.assert_allclose(inside(new, region), inside(ramp(new), region), atol=1e-9)
    assert region.mask.sum() * np.prod(new.spacing) == pytest.approx(
        mask.array.sum() * np.prod(image.spacing), rel=0.03
    )


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("cubic", [False, True])
def test_interpolation_axis_by_axis_equals_itks(seed, cubic):
    random = np.random.default_rng(seed)
    shape = random.choice([1, 3, 4, 5, 8], 3)  # along an axis of two voxels, ITK's spline is not a mirrored one
    image = Volume(random.normal(size=shape), tuple(random.uniform(0.5, 2, 3)))
    grid = Volume(np.zeros((7, 9, 11)), tuple(random.uniform(0.2, 1, 3)), tuple(random.uniform(-1, 0.2, 3)))
    expected = sitk.Resample(
        image.to_sitk(), grid.to_sitk(), interpolator=sitk.sitkBSpline if cubic else sitk.sitkLinear
    )
    found = interpolate(image, positions(image, grid), cubic=cubic)
    np.testing.assert_allclose(found, sitk.GetArrayFromImage(expected), atol=1e-9)


def test_the_centred_grid_shares_the_images_centre():
    image, mask = lesion()
    new, _ = prepared(image, mask, preprocess={"resample": {"spacing": [2, 2, 2], "margin": 100}})
    assert new.array.shape == (18, 16, 15)
    centres = [volume.affine @ [*np.subtract(volume.array.shape, 1) / 2, 1] for volume in (image, new)]
    np.testing.assert_allclose(*centres)


def test_two_spacings_keep_the_slices_and_rounding_gives_whole_numbers():
    new, _ = prepared(*lesion(), preprocess={"resample": {"spacing": [2, 2], "rounding": "nearest"}})
    assert new.spacing == (2.5, 2, 2)
    np.testing.assert_array_equal(new.array, np.rint(new.array))


def test_a_coronal_acquisition_keeps_its_plane_after_resampling_to_cubes():
    axial = lesion()
    coronal = [Volume(volume.array, volume.spacing, axes=((0, 1, 0), (0, 0, 1), (1, 0, 0))) for volume in axial]
    changes = {"preprocess": {"resample": {"spacing": [1, 1, 1]}}}
    assert_same(values(*coronal, **changes), values(*axial, **changes), rel=1e-6)


def test_outliers_are_judged_after_the_range_and_shape_stays_as_drawn():
    image, mask = lesion()
    kept = image.array[mask.array > 0]
    kept = kept[kept >= 400]
    kept = kept[np.abs(kept - kept.mean()) <= kept.std()]
    found = values(image, mask, preprocess={"resegment": {"absolute": [400, None], "sigma": [-1, 1]}}, entropy=None)
    assert found["original_firstorder_Mean"] == pytest.approx(kept.mean())
    assert_same(starting(found, "original_shape_"), starting(values(image, mask, entropy=None), "original_shape_"))


@pytest.mark.parametrize(("make", "shape"), [(picture, (1, 48, 48)), (lesion, (48, 48, 48))])
def test_a_patch_is_the_bounding_box_at_a_fixed_size(make, shape):
    image, mask = make()
    patch, region = prepared(ramp(image), mask, regions={"patch_size": 48})
    assert patch.array.shape == shape
    assert region.mask.all()
    core = np.s_[shape[0] // 2, 8:-8, 8:-8]
    np.testing.assert_allclose(patch.array[core], ramp(patch).array[core], atol=1e-9)


@pytest.mark.parametrize("make", [picture, lesion])
@pytest.mark.parametrize("size", [4, 7, 13, 48])
def test_a_patch_has_every_bit_of_scikit_images(make, size):
    image, mask = make()
    patch, box = prepared(image, mask, regions={"patch_size": size})[0], Region.from_mask("1", mask.array > 0).box
    expected = resize(image.array[box].astype(float), patch.array.shape, order=1, mode="edge")
    np.testing.assert_array_equal(patch.array, expected)


def test_an_override_changes_one_image_type_alone():
    pair, filters = picture(), {"types": ["original", "gradient"]}
    mixed = values(*pair, PLAIN, filters=filters, overrides=[{"image_type": "gradient", "bin_count": 8}])
    counted = values(*pair, PLAIN, filters=filters, features={"bin_count": 8})
    assert_same(starting(mixed, "gradient_"), starting(counted, "gradient_"))
    assert_same(starting(mixed, "original_"), starting(values(*pair, PLAIN), "original_"))


@pytest.mark.parametrize("protocol", ["default", "ct", "nsclc-ct", "glioblastoma-subregions"])
@pytest.mark.parametrize("gap", [np.nan, np.inf])
def test_a_gap_far_from_the_region_changes_nothing(protocol, gap):
    image, mask = lesion(shape=(1, 200, 200), spacing=(1, 0.9, 0.9), fill=0.2)
    spoilt = image.array.copy()
    spoilt[0, :3, :3] = gap
    assert_same(values(image.with_array(spoilt), mask, protocol), values(image, mask, protocol))


@pytest.mark.parametrize("make", [picture, lesion])
def test_nan_all_around_the_region_changes_only_the_outer_ring(make):
    image, mask = make()
    (row,) = rows(image.with_array(np.where(mask.array, image.array, np.nan)), mask)
    clean = values(image, mask)
    for start in ("original_", "inner3mm_"):
        assert_same(starting(row.measurements.values, start), starting(clean, start))
    assert "the ring has 0 voxels" in row.measurements.reasons["outer8mm_original_firstorder_Mean"]


def test_a_filter_that_reaches_nan_is_undefined_and_says_why():
    image, mask = picture()
    masked = image.with_array(np.where(mask.array, image.array, np.nan))
    (row,) = rows(masked, mask, "nsclc-mri")
    assert list(row.measurements.values) == list(values(image, mask, "nsclc-mri"))
    assert np.isnan(list(starting(row.measurements.values, "median_").values())).all()
    assert row.measurements.reasons["median_glcm_Contrast"]


def test_resampling_beside_nan_stays_finite_and_warns():
    image, mask = picture()
    (row,) = rows(image.with_array(np.where(mask.array, image.array, np.nan)), mask, "ct")
    assert row.measurements.values["original_firstorder_Mean"] == pytest.approx(
        image.array[mask.array > 0].mean(), 0.02
    )
    assert "the ring has" in row.measurements.reasons["outer5mm_original_firstorder_Mean"]
    assert any("nearest" in warning and "NaN" in warning for warning in row.measurements.warnings)


def test_nan_inside_the_region_is_refused():
    image, mask = picture()
    image.array[0, 30, 27:29] = np.nan, np.inf
    with pytest.raises(InputError, match=r"NaN or infinite at 2 of the region's .* out of the mask"):
        rows(image, mask)


@pytest.mark.parametrize(
    ("voxels", "changes", "message"),
    [
        (np.s_[5, 9, 9], {}, r"too small: it has 1 voxel,.*minimum_voxels"),
        (np.s_[5, 9, 5:25], {}, r"too thin: it spans 20 × 1 × 1 .*minimum_dimensions"),
        (np.s_[5:7, 9:12, 9:12], {"resample": {"spacing": [9, 9, 9]}}, "vanish when it is resampled"),
        (np.s_[:], {"resample": {"spacing": [0.01, 0.01, 0.01]}}, "the limit is 200,000,000"),
        (np.s_[:], {"resegment": {"absolute": [-900, -800]}}, r"leaves no voxel.*units"),
        (np.s_[:], {"resegment": {"relative": [1, None]}}, "1 voxel after resegmentation"),
    ],
)
def test_a_region_that_cannot_be_measured_is_refused_with_the_cause(voxels, changes, message):
    image, mask = lesion()
    mask.array[:] = 0
    mask.array[voxels] = 1
    with pytest.raises(InputError, match=message):
        rows(image, mask, preprocess=changes)


@pytest.mark.parametrize("grid", ["centre", "corner", "region"])
def test_resampling_never_makes_a_picture_of_a_volume(grid):
    image, mask = lesion(shape=(10, 40, 37), spacing=(0.9, 0.8, 0.8))
    resample = {"spacing": [1, 1, 3], "grid": grid, "margin": 0}
    with pytest.raises(InputError, match="one voxel thick"):
        rows(*(volume.crop(np.s_[4:7, :, :]) for volume in (image, mask)), preprocess={"resample": resample})
    at_the_end = np.zeros_like(mask.array)
    at_the_end[8:] = mask.array[4]
    resample["spacing"] = [1, 1, 3.1]
    assert not prepared(image, mask.with_array(at_the_end), preprocess={"resample": resample})[0].is_picture


def test_a_flat_image_cannot_be_normalised():
    image, mask = picture()
    with pytest.raises(InputError, match="all its voxels are 7"):
        rows(image.with_array(np.full(image.array.shape, 7.0)), mask, "mri")
