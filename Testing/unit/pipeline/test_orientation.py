from dataclasses import replace

import numpy as np
import pytest
import SimpleITK as sitk
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from EntropyRadiomicsLib.core.volume import Volume
from EntropyRadiomicsLib.preprocess.orientation import patient_order, slice_axis
from Testing.unit.pipeline.lesions import assert_same, lesion, picture, rows, values

orders = st.permutations([0, 1, 2])
flips = st.lists(st.booleans(), min_size=3, max_size=3)
spacings = st.sampled_from([(2.5, 0.8, 0.8), (1.0, 1.0, 1.0), (0.7, 3.0, 0.7), (0.9, 1.2, 2.0), (0.5, 1.0, 1.0)])
angles = st.tuples(*[st.sampled_from([0, 20, 45, 90, 135, 200])] * 3)


def stored(volume, order, flip):
    """The same voxels at the same places in the patient, in another array."""
    return Volume.from_sitk(sitk.Flip(sitk.PermuteAxes(volume.to_sitk(), order), flip))


def rotated(volume, degrees):
    return replace(
        volume, axes=tuple(map(tuple, Rotation.from_euler("xyz", degrees, degrees=True).as_matrix().tolist()))
    )


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(orders, flips, spacings, angles)
def test_every_storage_order_turns_to_the_same_array_and_place(order, flip, spacing, degrees):
    image = rotated(Volume(np.arange(60.0).reshape(3, 4, 5), spacing, (4.0, -7.0, 2.0)), degrees)
    one, other = (patient_order(volume).image(volume) for volume in (image, stored(image, order, flip)))
    np.testing.assert_array_equal(one.array, other.array)
    np.testing.assert_allclose(one.affine, other.affine, atol=1e-9)
    assert slice_axis(one) == 0


@settings(max_examples=10, derandomize=True, deadline=None, database=None)
@given(orders, flips, spacings, angles)
def test_default_gives_the_same_values_for_any_storage_order(order, flip, spacing, degrees):
    pair = [rotated(volume, degrees) for volume in lesion(shape=(22, 26, 24), spacing=spacing)]
    assert_same(values(*(stored(volume, order, flip) for volume in pair)), values(*pair))


@pytest.mark.parametrize("protocol", ["ct", "mri", "nsclc-ct", "glioblastoma-subregions", "prostate-mpmri"])
def test_other_presets_do_not_depend_on_storage_order_either(protocol):
    pair = lesion()
    turned = [stored(volume, [2, 0, 1], [True, False, True]) for volume in pair]
    assert_same(values(*turned, protocol), values(*pair, protocol))


@pytest.mark.parametrize("order", [[0, 2, 1], [2, 1, 0]])
def test_a_picture_stored_along_another_axis_is_still_a_picture(order):
    pair = picture()
    assert_same(values(*(stored(volume, order, [False, True, False]) for volume in pair)), values(*pair))


@pytest.mark.parametrize("dtype", [np.int16, np.float64])
@pytest.mark.parametrize("make", [picture, lesion])
@pytest.mark.parametrize("change", [np.flip, lambda a: a[:, ::-1], lambda a: a.transpose(0, 2, 1)])
def test_flipping_or_transposing_the_bare_array_changes_no_default_value(make, change, dtype):
    pair = make(dtype=dtype)
    assert_same(values(*(volume.with_array(change(volume.array)) for volume in pair)), values(*pair), rel=1e-6)


@pytest.mark.parametrize(
    ("spacing", "axis"), [((5, 1, 1), 0), ((1, 4, 1), 1), ((0.7, 0.7, 0.5), 2), ((1, 1, 1), 0), ((0.5, 1.5, 1), 1)]
)
def test_the_acquisition_plane_has_square_pixels_or_the_finest_ones(spacing, axis):
    assert slice_axis(Volume(np.zeros((3, 3, 3)), spacing)) == axis


def test_slices_follow_the_geometry_and_keep_the_numbers_of_the_file():
    pair = lesion()
    plain = rows(*pair, regions={"rows": "slice"}, entropy=None)
    turned = [stored(volume, [2, 1, 0], [True, False, False]) for volume in pair]
    backwards = rows(*turned, regions={"rows": "slice"}, entropy=None)
    assert [int(row.identity["slice"]) for row in backwards] == [13 - int(row.identity["slice"]) for row in plain[::-1]]
    for one, other in zip(plain, backwards[::-1], strict=True):
        assert_same(one.measurements.values, other.measurements.values)
