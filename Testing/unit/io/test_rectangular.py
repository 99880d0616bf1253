"""Tilted, uneven and incomplete series: every voxel keeps its value and its place in the patient."""

from dataclasses import replace

import numpy as np
import pydicom
import pytest
import SimpleITK as sitk
from hypothesis import given, settings
from hypothesis import strategies as st

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.volume import Volume
from EntropyRadiomicsLib.io.images.volumes import grid_of
from EntropyRadiomicsLib.io.segmented import read_segmented
from Testing.unit.io.samples import (
    bare_seg,
    decimals,
    noise,
    save,
    slices,
    square,
    volume,
    write_rtstruct,
    write_series,
)

generators = st.integers(0, 2**32).map(np.random.default_rng)
UNEVEN = [0, 1, 2, 3, 4, 6, 8, 10, 12]  # in slices of 2.5 mm
PIXEL = 0.8 * 0.6


def series_at(levels, slant=0.0, **tags):
    """Slices at these levels of `volume()`, each `slant` rows further down than the level before."""
    series = slices(volume(noise((len(levels), 20, 24))), **tags)
    for dataset, level in zip(series, levels, strict=True):
        dataset.ImagePositionPatient = decimals((volume().affine @ [level, slant * level, 0, 1])[:3])
    return series


def write_mask(kind, folder, levels, slant, chosen):
    """Rows 4 to 12 and columns 5 to 15 of the chosen slices, as that kind of program saves them."""
    array = np.zeros((len(levels), 20, 24), np.uint8)
    array[chosen, 4:13, 5:16] = 1
    places = [(levels[at], slant * levels[at], 0) for at in chosen]
    if kind == "rtstruct":
        contours = [square(z, y + 4, 5, y + 12, 15) for z, y, _ in places]
        return write_rtstruct(folder / "rs.dcm", volume(), [("a", contours)])
    if kind == "rt-utils":
        grid = replace(volume(), spacing=(2.5 * levels[-1] / (len(levels) - 1), 0.8, 0.6))
        traced = [("a", [square(at, 4.5, 5.5, 11.5, 14.5) for at in chosen])]
        on = sorted(map(pydicom.dcmread, (folder / "ct").iterdir()), key=lambda one: one.ImagePositionPatient[2])
        return write_rtstruct(folder / "rs.dcm", grid, traced, on=on, ManufacturerModelName="rt-utils")
    if kind == "seg":
        return bare_seg(folder / "seg.dcm", array[chosen], places)
    if kind == "series":
        series = series_at(levels, slant, number=2)
        for dataset, plane in zip(series, array, strict=True):
            dataset.set_pixel_data(plane, "MONOCHROME2", 8)
        return write_series(series, folder / "mask")
    if kind == "viewer":
        drawn = sitk.GetImageFromArray(array)
        drawn.CopyInformation(sitk.ReadImage(sitk.ImageSeriesReader.GetGDCMSeriesFileNames(str(folder / "ct"))))
        return save(drawn[2:, 1:], folder / "mask.nrrd")
    return array


@pytest.mark.parametrize("kind", ["rtstruct", "rt-utils", "seg", "series", "viewer", "array"])
@pytest.mark.parametrize(
    ("levels", "slant", "chosen", "millimetres"),
    [
        (range(9), 1.1, [2, 3, 4], 7.5),
        (UNEVEN, 0, [1, 2, 3, 4], 10),
        (UNEVEN, -0.7, [5, 6, 7], 15),
        (UNEVEN, 0, [3, 4, 5], 2.5 + 3.75 + 5),
        ([0, 1, 2, 3, 3.3, 5.3, 7.3, 9.3], 0, [3, 4], 2.5 * 1.8),
        ([0, 1, 2, 3, 4, 5, 7, 8, 9], 0, [1, 2, 3], 7.5),
        ([0, 1, 3, 4, 5, 6, 7, 8, 9], 1.1, [4, 5], 5),
    ],
    ids=[
        "tilted",
        "thin part",
        "tilted thick part",
        "across the change",
        "across a junction",
        "missing above",
        "tilted, missing below",
    ],
)
def test_a_region_keeps_its_values_and_has_its_true_volume(tmp_path, kind, levels, slant, chosen, millimetres):
    ct = write_series(series_at(levels, slant), tmp_path / "ct")
    found = read_segmented(ct, write_mask(kind, tmp_path, levels, slant, chosen))
    ((image, region),) = found.separately()
    np.testing.assert_allclose(np.array(image.axes) @ np.transpose(image.axes), np.eye(3), atol=1e-9)
    assert region.mask.sum() * np.prod(image.spacing) == pytest.approx(99 * PIXEL * millimetres)
    planes = [plane[inside].tolist() for plane, inside in zip(image.array[region.box], region.mask, strict=True)]
    stored = noise((len(levels), 20, 24))[chosen, 4:13, 5:16].reshape(len(chosen), -1).tolist()
    assert [plane for at, plane in enumerate(planes) if plane not in planes[:at]] == stored
    assert found.warnings


@settings(max_examples=30, derandomize=True, deadline=None, database=None)
@given(generators)
def test_under_any_shear_each_voxel_is_kept_once_within_half_a_pixel_of_its_place(rng):
    affine = np.eye(4)
    affine[:3] = rng.uniform(-0.3, 0.3, (3, 4)) + np.eye(4)[:3]
    affine[:3, :3] *= rng.uniform(0.5, 3, 3)
    numbers = np.arange(5 * 7 * 9).reshape(5, 7, 9)
    sheared, mask = grid_of(numbers.shape, affine).with_array(numbers), rng.random(numbers.shape) < 0.3
    image, (region,) = read_segmented(sheared, sheared.with_array(mask)).together()
    assert sorted(image.array[region.box][region.mask]) == numbers[mask].tolist()
    assert np.prod(image.spacing) == pytest.approx(abs(np.linalg.det(affine)))
    voxels = np.argwhere(np.isfinite(image.array))
    stored = np.column_stack(np.unravel_index(image.array[tuple(voxels.T)].astype(int), numbers.shape))
    matrix = np.linalg.solve(image.affine, affine)
    assert np.abs(stored @ matrix[:3, :3].T + matrix[:3, 3] - voxels).max() <= 0.5 + 1e-9


@pytest.mark.parametrize("kind", ["rtstruct", "seg", "viewer", "array"])
@pytest.mark.parametrize(
    "levels", [[0, 1, 2, 4, 5, 6, 7], [0, 1, 2, 5, 6, 7, 8], [0, 1, 2, 4, 6, 7, 8, 9], [0, 1, 2, 4.6, 5.6, 6.6, 7.6]]
)
def test_slices_that_are_missing_inside_the_lesion_are_refused(tmp_path, kind, levels):
    ct = write_series(series_at(levels), tmp_path / "ct")
    with pytest.raises(InputError, match="slices are missing"):
        read_segmented(ct, write_mask(kind, tmp_path, levels, 0, [1, 2, 3]))


@pytest.mark.parametrize(("step", "first", "stop"), [(100 / 99, 12, 20), (1, 0, 100)], ids=["ITK, cropped", "dcm2niix"])
def test_a_mask_that_does_not_know_of_a_missing_slice_is_not_placed_one_slice_off(tmp_path, step, first, stop):
    ct, mask = write_series(series_at([*range(8), *range(9, 101)]), tmp_path), np.zeros((100, 20, 24), bool)
    mask[14:18, 4:13, 5:16] = True
    drawn = replace(volume(mask), spacing=(2.5 * step, 0.8, 0.6)).crop((slice(first, stop), slice(0, 20), slice(0, 24)))
    image, (region,) = read_segmented(ct, drawn).together()
    np.testing.assert_array_equal(image.array[region.box].ravel(), noise(mask.shape)[mask])


def test_a_lesion_that_ends_on_a_missing_slice_is_refused(tmp_path):
    ct = write_series(series_at([0, 1, 2, 4, 5, 6]), tmp_path / "ct")
    with pytest.raises(InputError, match="slices are missing"):
        read_segmented(ct, write_mask("rtstruct", tmp_path, range(7), 0, [2, 3]))


def test_instance_numbers_tell_every_other_slice_missing_from_a_wider_spacing(tmp_path):
    series = series_at(UNEVEN)
    for dataset, level in zip(series, UNEVEN, strict=True):
        dataset.InstanceNumber = level + 1
    with pytest.raises(InputError, match="slices are missing"):
        read_segmented(write_series(series, tmp_path / "ct"), write_mask("array", tmp_path, UNEVEN, 0, [5, 6]))


def test_a_mask_on_an_even_grid_meets_uneven_slices_in_patient_space(tmp_path):
    ct, fine = write_series(series_at(UNEVEN), tmp_path / "ct"), np.zeros((13, 20, 24), bool)
    fine[5:10, 4:13, 5:16] = True
    (region,) = read_segmented(ct, volume(fine)).regions
    assert region.box[0] == slice(5, 7)
    between = replace(volume(fine), spacing=(2.0, 0.8, 0.6))
    with pytest.raises(InputError, match=r"another grid.*uneven slices"):
        read_segmented(ct, between)
    assert read_segmented(ct, between, align=True).regions[0].box[0] == slice(4, 6)


def test_a_rectangular_mask_is_not_taken_for_one_that_follows_a_tilt(tmp_path):
    ct, mask = write_series(series_at(range(9), 0.5), tmp_path / "ct"), np.zeros((9, 20, 24), bool)
    mask[4, 8:12, 5:9] = True
    with pytest.raises(InputError, match="tilted by"):
        read_segmented(ct, volume(mask))
    assert read_segmented(ct, volume(mask), align=True).regions[0].box[1] == slice(6, 10)


def test_a_segments_grid_does_not_depend_on_the_other_segments(tmp_path):
    ct, labels = write_series(series_at(UNEVEN), tmp_path / "ct"), np.zeros((9, 20, 24), np.uint8)
    labels[1:3, :5, :5], labels[6:8, :5, :5] = 1, 2
    images = [image for image, _ in read_segmented(ct, labels).separately()]
    assert [image.spacing[0] for image in images] == pytest.approx([2.5, 5])
    assert all(type(image) is Volume for image in images)
