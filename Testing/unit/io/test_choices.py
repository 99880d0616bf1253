"""`#N`, `{slice}` and `@` in a path."""

from dataclasses import replace

import nibabel
import numpy as np
import pydicom
import pytest
import SimpleITK as sitk
import tifffile
from PIL import Image

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.io.load_image import read_image, source_files
from EntropyRadiomicsLib.io.segmented import read_segmented
from Testing.unit.io.samples import (
    blob,
    instance,
    item,
    noise,
    only_mask,
    refusal,
    save,
    slices,
    square,
    volume,
    write_rtstruct,
    write_series,
)

FOUR = noise((4, 6, 20, 24))
COLOURS = noise((12, 20, 24, 3), np.uint8)


def write_stack(folder, array, name="a_{}.png", numbers=range(1, 99)):
    for number, plane in zip(numbers, array, strict=False):
        Image.fromarray(plane).save(folder / name.format(number))
    return folder / name.format("{slice}")


@pytest.mark.parametrize("name", ["a.nii.gz", "a.nrrd", "a.mha"])
@pytest.mark.parametrize("is_vector", [False, True])
def test_a_number_chooses_a_volume_of_a_file(tmp_path, name, is_vector):
    parts = [volume(one).to_sitk() for one in FOUR]
    sitk.WriteImage((sitk.Compose if is_vector else sitk.JoinSeries)(parts), str(tmp_path / name), useCompression=True)
    for number, expected in enumerate(FOUR, 1):
        image = read_image(f"{tmp_path / name}#{number}")
        np.testing.assert_array_equal(image.array, expected)
        np.testing.assert_allclose(image.affine, volume().affine, atol=1e-5)
    for choice in ("", "#0", "#5"):
        assert "add #1 to #4" in refusal(f"{tmp_path / name}{choice}")
    assert source_files(f"{tmp_path / name}#2") == [tmp_path / name]


def test_a_nifti_of_nibabel_counts_its_time_points(tmp_path):
    nibabel.save(nibabel.Nifti1Image(FOUR.T, np.eye(4)), tmp_path / "a.nii")
    np.testing.assert_array_equal(read_image(tmp_path / "a.nii#3").array, FOUR[2])


@pytest.mark.parametrize(("axes", "order"), [("ZCYX", (1, 0, 2, 3)), ("TZYX", (0, 1, 2, 3))])
def test_a_number_chooses_a_channel_or_a_time_of_a_hyperstack(tmp_path, axes, order):
    tifffile.imwrite(tmp_path / "a.tif", FOUR.astype("u2").transpose(order), imagej=True, metadata={"axes": axes})
    np.testing.assert_array_equal(read_image(tmp_path / "a.tif#3").array, FOUR[2])
    assert "#1 to #4" in refusal(tmp_path / "a.tif")


def test_a_file_keeps_a_sign_that_is_in_its_name_and_one_volume_is_the_first(tmp_path):
    (tmp_path / "P#2").mkdir()
    path = save(volume(), tmp_path / "P#2" / "a#3.nrrd")
    np.testing.assert_array_equal(read_image(f"{path}#1").array, noise())
    assert "only one" in refusal(f"{path}#2")
    assert "has its own spacing" in refusal(f"{path}@1x1x2")


def test_pictures_are_stacked_in_numeric_order_with_a_channel_and_a_spacing(tmp_path):
    stack = write_stack(tmp_path, COLOURS)
    (tmp_path / "a_12.png").rename(tmp_path / "a_12.PNG")
    write_stack(tmp_path, COLOURS[..., 0], "a_{}_mask.png")
    image = read_image(f"{stack}#2@0.5x0.75x4")
    np.testing.assert_array_equal(image.array, COLOURS[..., 1])
    assert image.spacing == (4, 0.75, 0.5)
    assert [file.stem for file in source_files(f"{stack}#2@1x1x4")] == [f"a_{n}" for n in range(1, 13)]
    assert "#1, #2 or #3" in refusal(f"{stack}#4")
    assert "does not exist" in refusal(tmp_path / "b_{slice}.png")


@pytest.mark.parametrize(
    ("name", "plane", "message"),
    [
        ("a_15.png", COLOURS[0, ..., 0], "no picture for slice 13 to 14"),
        ("a_03.png", COLOURS[0, ..., 0], "several pictures with the number 3"),
        ("a_13.png", COLOURS[0, 1:, :, 0], "24×19 pixels"),
        ("a_13.png", COLOURS[0, ..., 0].astype(np.uint16), "uint16"),
    ],
)
def test_pictures_that_make_no_volume_are_refused(tmp_path, name, plane, message):
    stack = write_stack(tmp_path, COLOURS[..., 0])
    Image.fromarray(plane).save(tmp_path / name)
    assert message in refusal(stack)


def test_a_stack_of_masks_needs_the_numbers_of_its_image(tmp_path):
    image, mask = write_stack(tmp_path, noise(dtype=np.uint8)), blob().astype(np.uint8) * 255
    own = write_stack(tmp_path, mask, "m{}.png")
    Image.fromarray(mask[2]).convert("RGB").save(tmp_path / "m3.png")
    np.testing.assert_array_equal(only_mask(own, image), blob())
    for name, numbers in (("shifted{}.png", range(6)), ("short{}.png", range(1, 6))):
        with pytest.raises(InputError, match="and its image has 1 to 6"):
            only_mask(write_stack(tmp_path, mask, name, numbers), image)
    assert "check where the mask lies" in read_segmented(save(volume(), tmp_path / "a.nii"), own).warnings[0]
    with pytest.raises(InputError, match="at which end of a DICOM series"):
        only_mask(own, write_series(slices(volume()), tmp_path / "ct"))


def test_one_inverted_slice_of_a_stack_of_masks_is_refused(tmp_path):
    mask = blob().astype(np.uint8) * 255
    mask[2] = ~mask[2]
    with pytest.raises(InputError, match="drawn on white"):
        only_mask(write_stack(tmp_path, mask), noise())


def test_a_nrrd_may_list_its_volumes_last(tmp_path):
    header = "NRRD0005\ntype: short\ndimension: 4\nspace: left-posterior-superior\nsizes: 24 20 6 4\nendian: little\n"
    header += (
        "space directions: (0.6,0,0) (0,0.8,0) (0,0,2.5) none\nkinds: domain domain domain list\nencoding: raw\n\n"
    )
    (tmp_path / "a.nrrd").write_bytes(header.encode() + FOUR.astype("<i2").tobytes())
    image = read_image(tmp_path / "a.nrrd#2")
    np.testing.assert_array_equal(image.array, FOUR[1])
    assert image.spacing == volume().spacing


def test_a_hyperstack_may_be_compressed_with_lzw(tmp_path):
    first, *others = map(Image.fromarray, FOUR.astype(np.uint8).swapaxes(0, 1).reshape(-1, 20, 24))
    words = "ImageJ=1.53\nimages=24\nchannels=4\nslices=6\nhyperstack=true\n"
    first.save(tmp_path / "a.tif", save_all=True, append_images=others, compression="tiff_lzw", description=words)
    np.testing.assert_array_equal(read_image(tmp_path / "a.tif#3").array, FOUR[2])


def test_a_palette_index_that_changes_colour_between_slices_is_no_label(tmp_path):
    for number, colour in ((1, (255, 0, 0)), (2, (0, 255, 0))):
        picture = Image.fromarray(blob((20, 24)).astype(np.uint8))
        picture.putpalette([0, 0, 0, *colour])
        picture.save(tmp_path / f"m{number}.png")
    found = read_segmented(write_stack(tmp_path, COLOURS[:2, ..., 0]), tmp_path / "m{slice}.png")
    assert [region.name for region in found.regions] == ["#00ff00", "#ff0000"]


@pytest.mark.parametrize(
    ("keyword", "values", "title"),
    [
        ("DiffusionBValue", (0, 50, 400, 1000), "#3 (b = 400)"),
        ("EchoTime", (9, 20, 80, 100), "#3 (echo time 80 ms)"),
        ("TemporalPositionIdentifier", (1, 2, 10, 11), "#3 (time point 10)"),
        ("AcquisitionNumber", (8, 9, 10, 11), "#1, #2, #3, #4"),
        ("InstanceNumber", (8, 9, 10, 11), "#1, #2, #3, #4"),
    ],
)
def test_a_number_chooses_a_volume_of_a_series(tmp_path, keyword, values, title):
    series = [slices(volume(one), "MR", number=7, **{keyword: value}) for one, value in zip(FOUR, values, strict=True)]
    folder = write_series([one for own in series for one in own], tmp_path / "s")
    for path in (f"{folder}#3", f"{folder}#7#3"):
        np.testing.assert_array_equal(read_image(path).array, FOUR[2])
    for path in (folder, f"{folder}#7", f"{folder}#7#5"):
        assert title in refusal(path) and f"{folder}#7#1" in refusal(path)
    write_series(slices(volume(), number=3), folder, "other")
    np.testing.assert_array_equal(read_image(f"{folder}#3").array, noise())
    assert "no DICOM series 2" in refusal(f"{folder}#2")


def test_volumes_that_only_their_order_tells_apart_are_refused_if_a_file_is_lost(tmp_path):
    series = [one for array in FOUR for one in slices(volume(array), "MR", number=7)]
    for number, one in enumerate(series):
        one.InstanceNumber = number
    assert "folder of their own" in refusal(f"{write_series(series[:8] + series[9:], tmp_path)}#2")


def test_a_number_outranks_the_volume_that_the_mask_names(tmp_path):
    series = [slices(volume(one), "MR", DiffusionBValue=100 * at) for at, one in enumerate(FOUR)]
    folder = write_series([one for own in series for one in own], tmp_path / "s")
    mask = write_rtstruct(tmp_path / "rs.dcm", volume(), [("a", [square(2, 3, 3, 9, 9)])], on=series[1])
    assert "The image is #2 of 4" in read_segmented(folder, mask).warnings[0]
    found = read_segmented(f"{folder}#4", mask)
    np.testing.assert_array_equal(found.raster.volume.array, FOUR[3])
    assert found.regions[0].box[0] == slice(2, 3)


def test_a_number_chooses_a_b_value_of_an_enhanced_file(tmp_path):
    dataset = instance(pydicom.uid.EnhancedMRImageStorage, Modality="MR", SeriesInstanceUID="1.2", SeriesNumber=2)
    places = [(b, at) for at in range(6) for b in (3, 0, 2, 1)]
    dataset.set_pixel_data(np.array([FOUR[place] for place in places]), "MONOCHROME2", 16)
    dataset.SharedFunctionalGroupsSequence = [
        item(
            PlaneOrientationSequence=[item(ImageOrientationPatient=[1, 0, 0, 0, 1, 0])],
            PixelMeasuresSequence=[item(PixelSpacing=[0.8, 0.6])],
        )
    ]
    dataset.PerFrameFunctionalGroupsSequence = [
        item(
            PlanePositionSequence=[item(ImagePositionPatient=[-10, 20, 31 + 2.5 * at])],
            MRDiffusionSequence=[item(DiffusionBValue=400.0 * b)],
        )
        for b, at in places
    ]
    dataset.save_as(tmp_path / "e.dcm", enforce_file_format=True)
    for number, expected in enumerate(FOUR, 1):
        image = read_image(tmp_path / f"e.dcm#{number}")
        np.testing.assert_array_equal(image.array, expected)
        assert image.spacing == volume().spacing
    assert "#4 (b = 1200)" in refusal(tmp_path / "e.dcm")


def test_passes_that_lie_between_each_other_are_counted(tmp_path):
    late = slices(replace(volume(FOUR[1]), origin=(-10, 20, 32)), number=5, AcquisitionNumber=10)
    write_series(slices(volume(FOUR[0]), number=5, AcquisitionNumber=9) + late, tmp_path)
    np.testing.assert_array_equal(read_image(f"{tmp_path}#2").array, FOUR[1])


def test_a_number_chooses_a_frame_of_a_clip_or_a_colour_of_a_capture(tmp_path):
    for name, pixels, kind in (("clip", COLOURS[..., 0], "MONOCHROME2"), ("capture", COLOURS[0], "RGB")):
        dataset = instance(pydicom.uid.UltrasoundMultiFrameImageStorage, Modality="US")
        dataset.set_pixel_data(np.ascontiguousarray(pixels), kind, 8)
        dataset.save_as(tmp_path / f"{name}.dcm", enforce_file_format=True)
    np.testing.assert_array_equal(read_image(tmp_path / "clip.dcm#11").array[0], COLOURS[10, ..., 0])
    np.testing.assert_array_equal(read_image(tmp_path / "capture.dcm#3").array[0], COLOURS[0, ..., 2])
    assert "#1 to #12" in refusal(tmp_path / "clip.dcm") and "#1 to #12" in refusal(tmp_path / "clip.dcm#13")


def test_masks_may_be_of_the_lesions_slices_alone(tmp_path):
    image, mask = write_stack(tmp_path, COLOURS[..., 0], numbers=range(12)), np.zeros((12, 20, 24), np.uint8)
    mask[4:7, 3:9, 5:9] = mask[5, 3:12, 5:9] = 255
    for first, end in ((4, 7), (3, 8), (3, 12)):
        own = write_stack(tmp_path, mask[first:end], f"m{first}-{end}_{{}}.png", range(first, end))
        np.testing.assert_array_equal(only_mask(own, image), mask > 0)
        assert "only some slices" in read_segmented(image, own).warnings[0]
    with pytest.raises(InputError, match="and its image has 0 to 11"):
        only_mask(write_stack(tmp_path, mask[4:7], "anew{}.png"), image)
    for first, end in ((5, 12), (2, 6)):
        with pytest.raises(InputError, match="may be lost"):
            only_mask(write_stack(tmp_path, mask[first:end], f"cut{first}_{{}}.png", range(first, end)), image)


@pytest.mark.parametrize(
    ("group", "creator", "element", "kind", "value"),
    [
        (0x0019, "SIEMENS MR HEADER", 0x0C, "IS", lambda b: b),
        (0x2001, "Philips Imaging DD 001", 0x03, "FL", float),
        (0x0043, "GEMS_PARM_01", 0x39, "IS", lambda b: [b + 10**9 * (b == 50), 8, 0, 0]),
    ],
)
def test_a_vendors_own_b_value_orders_the_volumes(tmp_path, group, creator, element, kind, value):
    series = []
    for at, b in enumerate((1000, 0, 50)):
        for one in slices(volume(FOUR[at]), "MR", number=7, InstanceNumber=at):
            one.private_block(group, creator, create=True).add_new(element, kind, value(b))
            series.append(one)
    assert "#1 (b = 0), #2 (b = 50), #3 (b = 1000)" in refusal(write_series(series, tmp_path))
    np.testing.assert_array_equal(read_image(f"{tmp_path}#3").array, FOUR[0])


def test_directions_of_one_b_value_are_not_mixed_if_instances_are_numbered_at_random(tmp_path):
    series = [
        slices(volume(array), "MR", number=7, DiffusionBValue=800, DiffusionGradientOrientation=list(direction))
        for array, direction in zip(FOUR, np.eye(3), strict=False)
    ]
    for at, own in enumerate(series):
        for height, one in enumerate(own):
            one.InstanceNumber = 3 * height + (at + height) % 3
    write_series([one for own in series for one in own], tmp_path)
    for number, expected in enumerate(FOUR[:3], 1):
        np.testing.assert_array_equal(read_image(f"{tmp_path}#{number}").array, expected)
