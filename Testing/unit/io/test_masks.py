import numpy as np
import pytest
import SimpleITK as sitk
import tifffile
from PIL import Image, ImageFilter

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.volume import Volume
from EntropyRadiomicsLib.io.load_image import read_image
from EntropyRadiomicsLib.io.load_mask import read_regions
from Testing.regions import expanded
from Testing.unit.io.samples import blob, masks_of, noise, only_mask, save, volume

PICTURE, FLAT = noise((20, 24), np.uint8), blob((20, 24))


@pytest.mark.parametrize(
    ("value", "name"),
    [
        (True, "1"),
        (np.uint8(255), "1"),
        (np.int16(7), "7"),
        (np.int8(-1), "-1"),
        (np.float32(0.5), "1"),
        (np.uint64(65535), "1"),
    ],
)
@pytest.mark.parametrize("order", ["C", "F"])
def test_any_single_label_is_the_same_region(value, name, order):
    found = masks_of(np.asarray(blob() * value, order=order), volume())
    assert list(found) == [name]
    np.testing.assert_array_equal(found[name], blob())


def test_nan_in_a_mask_is_background():
    np.testing.assert_array_equal(only_mask(np.where(blob(), 1.0, np.nan), volume()), blob())


def test_no_mask_is_the_whole_image():
    assert only_mask(None, volume()).all()
    with pytest.raises(InputError, match="there is no mask"):
        masks_of(None, volume(), ["tumour"])


@pytest.mark.parametrize("values", [(1, 2), (85, 170, 255), range(1, 13), range(70000, 70012), (-3, 4)])
@pytest.mark.parametrize("dtype", [np.int32, np.float64])
def test_each_value_of_a_label_map_is_a_segment(values, dtype):
    labels = np.zeros((6, 20, 24), dtype)
    for at, value in enumerate(values):
        labels[1 + at % 3 : 5, 2 + at : 18, 2 * at : 2 * at + 2] = value
    found = masks_of(labels, volume())
    assert list(found) == [str(value) for value in values]
    for value in values:
        np.testing.assert_array_equal(found[str(value)], labels == value)
    assert list(masks_of(labels, volume(), [str(values[1])])) == [str(values[1])]


def test_a_lone_label_is_chosen_by_its_value_and_never_stands_in_for_another():
    assert list(masks_of(blob() * 2, volume(), ["2"])) == ["2"]
    assert list(masks_of(blob() * 255, volume(), ["255"])) == ["255"]
    assert list(masks_of(blob() * 255, volume(), ["1"])) == ["1"]
    with pytest.raises(InputError, match=r"no segment '1'.*Choose from '2'"):
        masks_of(blob() * 2, volume(), ["1"])


def stored_as(form):
    white = Image.fromarray(FLAT * np.uint8(255))
    if form == "red":
        return Image.fromarray(FLAT[..., None] * np.array([255, 0, 0], np.uint8))
    if form == "alpha":
        return Image.merge("RGBA", [Image.new("L", white.size, 255)] * 3 + [white])
    if form == "palette":
        picture = Image.fromarray(FLAT.astype(np.uint8)).convert("P")
        picture.putpalette([0, 0, 0, 128, 0, 0])
        return picture
    return white.convert(form)


@pytest.mark.parametrize("form", ["1", "L", "RGB", "RGBA", "red", "alpha", "palette"])
@pytest.mark.parametrize("suffix", [".png", ".tif"])
def test_a_picture_mask_is_the_same_however_it_is_stored_and_whatever_its_dpi(tmp_path, form, suffix):
    Image.fromarray(PICTURE).save(tmp_path / "image.bmp", dpi=(96, 96))
    stored_as(form).save(tmp_path / f"mask{suffix}", dpi=(300, 300))
    np.testing.assert_array_equal(masks_of(tmp_path / f"mask{suffix}", tmp_path / "image.bmp")["1"][0], FLAT)


def test_a_mask_that_imagej_shows_as_black_on_white_is_the_lesion_and_not_its_background(tmp_path):
    picture = Image.fromarray(FLAT * np.uint8(255)).convert("P")
    picture.putpalette(np.repeat(np.arange(255, -1, -1), 3).tolist())
    picture.save(tmp_path / "a.png")
    tifffile.imwrite(tmp_path / "a.tif", FLAT * np.uint8(255), photometric="miniswhite")
    tifffile.imwrite(tmp_path / "stack.tif", blob() * np.uint8(255), photometric="miniswhite")
    for name in ("a.png", "a.tif"):
        np.testing.assert_array_equal(only_mask(tmp_path / name, PICTURE)[0], FLAT)
    np.testing.assert_array_equal(only_mask(tmp_path / "stack.tif", volume()), blob())


def test_a_mask_that_is_plainly_black_on_white_is_refused_and_one_that_is_all_white_is_not(tmp_path):
    Image.fromarray(~FLAT).save(tmp_path / "a.png")
    with pytest.raises(InputError, match="drawn on white"):
        masks_of(tmp_path / "a.png", PICTURE)
    Image.fromarray(FLAT | True).save(tmp_path / "a.png")
    assert only_mask(tmp_path / "a.png", PICTURE).all()


def test_colours_are_segments():
    colours = FLAT[..., None] * np.array([255, 0, 0], np.uint8)
    colours[15:18, 2:6] = (0, 128, 0)
    assert {name: mask.sum() for name, mask in masks_of(colours, PICTURE).items()} == {"#008000": 12, "#ff0000": 87}


def lossy_masks(folder):
    disc = np.hypot(*np.mgrid[-60:68, -64:64]) < 40
    white = Image.fromarray(disc * np.uint8(255))
    for quality in (30, 75, 100):
        white.save(folder / f"{quality}.jpg", quality=quality)
        yield folder / f"{quality}.jpg"
        yield np.array(Image.open(folder / f"{quality}.jpg"))
    yield np.array(white.resize((256, 256)).resize((128, 128), Image.Resampling.BOX))
    yield np.array(white.filter(ImageFilter.GaussianBlur(3)))
    yield np.array(white.filter(ImageFilter.GaussianBlur(1))) / 255
    yield np.pad(np.pad(np.full((60, 60), 255), 1, constant_values=128), 33)
    yield noise((128, 128))


def test_jpeg_and_anti_aliased_masks_are_lossy_and_not_label_maps(tmp_path):
    for mask in lossy_masks(tmp_path):
        with pytest.raises(InputError, match=r"is lossy.*threshold"):
            masks_of(mask, noise((128, 128)))


def test_a_stray_voxel_does_not_make_a_label_map_lossy():
    labels = blob().astype(np.uint8) * 2
    labels[0, 0, 0] = 1
    assert list(masks_of(labels, volume())) == ["1", "2"]


def test_an_empty_mask_is_refused_by_name(tmp_path):
    with pytest.raises(InputError, match=r"mask\.nrrd is empty"):
        masks_of(save(volume(np.zeros((6, 20, 24), np.uint8)), tmp_path / "mask.nrrd"), volume())


def test_a_bare_array_takes_the_grid_of_its_partner():
    np.testing.assert_array_equal(only_mask(blob(), volume().to_sitk()), blob())
    mask = volume(blob()).to_sitk()
    np.testing.assert_array_equal(only_mask(mask, noise()), blob())
    np.testing.assert_array_equal(read_image(noise(), mask=mask).affine, volume().affine)


def test_a_picture_meets_a_partner_with_geometry_pixel_by_pixel(tmp_path):
    Image.fromarray(PICTURE).save(tmp_path / "image.tif", dpi=(72, 72))
    Image.fromarray(FLAT).save(tmp_path / "mask.png")
    drawn_in_a_viewer = Volume(FLAT[None], (1, 25.4 / 72, 25.4 / 72))
    np.testing.assert_array_equal(only_mask(drawn_in_a_viewer.to_sitk(), tmp_path / "image.tif")[0], FLAT)
    assert read_image(tmp_path / "image.tif", mask=drawn_in_a_viewer).spacing == (1, 1, 1)
    np.testing.assert_array_equal(only_mask(tmp_path / "mask.png", volume(PICTURE[None]))[0], FLAT)


def test_the_cropped_mask_of_a_picture_is_put_back():
    cropped = Volume(FLAT[None]).crop((slice(0, 1), slice(3, 15), slice(4, 20)))
    np.testing.assert_array_equal(only_mask(cropped, PICTURE)[0], FLAT)


def test_a_2d_file_is_the_mask_of_a_slice_at_any_height():
    image = volume(PICTURE[None]).to_sitk()
    np.testing.assert_array_equal(only_mask(volume(FLAT[None]).to_sitk()[:, :, 0], image)[0], FLAT)


def test_without_geometry_another_size_is_refused():
    with pytest.raises(InputError, match="24×19×6 voxels and the image 24×20×6"):
        masks_of(blob()[:, 1:], volume(), align=True)


def layered(path, fields):
    second = np.roll(blob(), 3, axis=2) * 2
    second[0, :2, :2] = 1
    image = sitk.Compose([volume(layer.astype(np.uint8)).to_sitk() for layer in (blob(), second)])
    for number, segment in enumerate(fields):
        for key, value in segment.items():
            image.SetMetaData(f"Segment{number}_{key}", str(value))
    return save(image, path), second


def test_layered_segments_overlap_keep_their_names_and_fail_one_by_one(tmp_path):
    fields = [("Tumeur é", 0, 1), ("oedema", 1, 2), ("oedema", 1, 1), ("unused", 0, 9), ("lost", 5, 1)]
    path, second = layered(tmp_path / "a.seg.nrrd", [{"Name": n, "Layer": k, "LabelValue": v} for n, k, v in fields])
    regions, messages = read_regions(path, volume())
    assert [region.name for region in regions] == ["Tumeur é", "oedema", "oedema (2)"]
    for region, expected in zip(regions, (blob(), second == 2, second == 1), strict=True):
        np.testing.assert_array_equal(expanded(region, expected.shape), expected)
    assert "'unused'" in messages[0] and "is empty" in messages[0] and "'lost'" in messages[1]
    assert list(masks_of(path, volume(), ["oedema (2)", "TUMEUR É"])) == ["oedema (2)", "Tumeur é"]
    assert list(masks_of(path, volume(), ["1"])) == ["Tumeur é"]
    with pytest.raises(InputError, match=r"no segment 'Tum'.*'Tumeur é', 'oedema'"):
        read_regions(path, volume(), ["Tum"])


def test_an_old_slicer_file_has_a_layer_for_each_segment(tmp_path):
    path, second = layered(tmp_path / "a.seg.nrrd", [{"Name": "a"}, {"Name": "b"}])
    np.testing.assert_array_equal(masks_of(path, volume())["b"], second > 0)
