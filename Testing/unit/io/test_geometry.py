"""A region is a set of places in the patient, however its file is laid out."""

from dataclasses import replace

import numpy as np
import pytest
import SimpleITK as sitk
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation
from skimage.measure import points_in_poly

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.volume import Region, Volume
from EntropyRadiomicsLib.io.load_image import read_image
from EntropyRadiomicsLib.io.masks.polygons import even_odd, fill_region
from Testing.regions import expanded
from Testing.unit.io import samples
from Testing.unit.io.samples import blob, only_mask, volume

generators = st.integers(0, 2**32).map(np.random.default_rng)
quick = settings(max_examples=60, derandomize=True, deadline=None, database=None)
quicker = settings(quick, max_examples=15)


def random_mask(rng, smallest=2):
    """Scattered voxels on an oblique grid."""
    mask = rng.random(rng.integers(smallest, 9, 3)) < rng.uniform(0.02, 0.6)
    mask.flat[rng.integers(mask.size)] = True
    axes = Rotation.random(rng=rng).as_matrix().T[::-1]
    spacing, origin = tuple(rng.uniform(0.3, 5, 3).tolist()), tuple(rng.uniform(-300, 300, 3).tolist())
    return Volume(mask, spacing, origin, tuple(map(tuple, axes.tolist())))


def laid_out_otherwise(mask, rng):
    """Cropped, padded, flipped and with its axes swapped, by SimpleITK."""
    image = mask.crop(Region.from_mask("", mask.array).box).to_sitk()
    image = sitk.ConstantPad(image, rng.integers(0, 4, 3).tolist(), rng.integers(0, 4, 3).tolist())
    return sitk.PermuteAxes(sitk.Flip(image, (rng.random(3) < 0.5).tolist()), rng.permutation(3).tolist())


def shifted(mask, voxels):
    return replace(mask, origin=tuple((mask.affine @ [*voxels, 1])[:3].tolist()))


@quick
@given(generators, st.booleans())
def test_a_cropped_padded_turned_and_rounded_mask_is_the_same_region(rng, align):
    mask = random_mask(rng, smallest=1)
    other = laid_out_otherwise(mask, rng)
    other.SetOrigin(np.round(other.GetOrigin(), 2).tolist())
    other.SetSpacing(np.round(other.GetSpacing(), 3).tolist())
    other.SetDirection(np.round(other.GetDirection(), 5).tolist())
    np.testing.assert_array_equal(only_mask(other, mask, align=align), read_image(mask).array)


@quicker
@given(generators, st.sampled_from([".nii.gz", ".nrrd", ".mha"]))
def test_that_holds_through_files(tmp_path_factory, rng, suffix):
    mask, folder = random_mask(rng), tmp_path_factory.mktemp("geometry")
    files = samples.save(laid_out_otherwise(mask, rng), folder / f"m{suffix}"), samples.save(mask, folder / "i.nii")
    np.testing.assert_array_equal(only_mask(*files), mask.array)


@quick
@given(generators)
def test_a_shifted_mask_moves_with_its_shift_or_is_said_to_leave_the_image(rng):
    mask, shift = random_mask(rng), rng.integers(-1, 2, 3) * rng.integers(0, 5)
    voxels = np.argwhere(mask.array) + shift
    inside = ((voxels >= 0) & (voxels < mask.array.shape)).all(axis=1)
    other = laid_out_otherwise(shifted(mask, shift), rng)
    if inside.all():
        np.testing.assert_array_equal(np.argwhere(only_mask(other, mask)), voxels)
    else:
        with pytest.raises(InputError, match="partly outside" if inside.any() else "wholly outside"):
            only_mask(other, mask)


@quick
@given(generators)
def test_a_mask_on_another_grid_is_refused_or_resampled_as_simpleitk_does(rng):
    mask = replace(random_mask(rng, smallest=5), origin=(0.0, 0.0, 0.0))
    mask.array[1:4, 1:4, 1:4] = True
    mask = replace(mask, spacing=tuple(rng.uniform(1, 2, 3).tolist()))
    image = Volume(np.zeros((50, 60, 70), np.uint8), (1.1, 0.9, 0.8), (-28.0, -27.0, -27.5))
    expected = sitk.Resample(mask.to_sitk(), image.to_sitk(), interpolator=sitk.sitkNearestNeighbor)
    np.testing.assert_array_equal(only_mask(mask, image, align=True), sitk.GetArrayFromImage(expected))
    with pytest.raises(InputError, match=r"another grid.*align_masks"):
        only_mask(mask, image)


@pytest.mark.parametrize(("shift", "message"), [(10.5, "partly outside"), (100.5, "wholly outside")])
def test_resampling_does_not_cut_a_region_off(shift, message):
    with pytest.raises(InputError, match=message):
        only_mask(shifted(volume(blob()), (0, 0, shift)), volume(), align=True)


def test_half_a_voxel_is_no_round_off():
    with pytest.raises(InputError, match="another grid"):
        only_mask(shifted(volume(blob()), (0, 0.5, 0)), volume())


@quick
@given(generators)
def test_outlines_are_filled_where_an_odd_number_of_them_hold_the_centre(rng):
    outlines = [rng.uniform(0, 19, (rng.integers(3, 9), 2)) for _ in range(rng.integers(1, 4))]
    centres = np.argwhere(np.ones((20, 20)))
    expected = sum(points_in_poly(centres, outline).astype(int) for outline in outlines).reshape(1, 20, 20) % 2
    region = fill_region([(0, outlines)], even_odd)
    np.testing.assert_array_equal(expanded(region, (1, 20, 20)) if region else 0, expected)


@quicker
@given(generators)
def test_an_oblique_series_and_its_contours_come_back_in_place(tmp_path_factory, rng):
    mask, folder = random_mask(rng), tmp_path_factory.mktemp("oblique")
    mask.array[:, 0, 0] = True
    image = mask.with_array(samples.noise(mask.array.shape))
    series = samples.write_series(samples.slices(image), folder / "ct")
    contours = [samples.square(z, y, x, y, x) for z, y, x in np.argwhere(mask.array)]
    rtstruct = samples.write_rtstruct(folder / "rs.dcm", image, [("a", contours)])
    found = read_image(series)
    np.testing.assert_array_equal(found.array, image.array)
    np.testing.assert_allclose(found.affine, image.affine, atol=1e-4)
    np.testing.assert_array_equal(only_mask(rtstruct, series), mask.array)
    turned = sitk.PermuteAxes(mask.to_sitk(), rng.permutation(3).tolist())
    np.testing.assert_array_equal(only_mask(rtstruct, turned), sitk.GetArrayFromImage(turned))
