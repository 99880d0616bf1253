import gc
import gzip
import struct
import subprocess
import sys

import numpy as np
import pytest
import SimpleITK as sitk
import tifffile
from PIL import Image

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.volume import Volume
from EntropyRadiomicsLib.io.load_image import read_image, source_files
from EntropyRadiomicsLib.io.segmented import read_segmented
from EntropyRadiomicsLib.io.write_image import write_volume
from Testing.unit.io.samples import blob, noise, save, volume

PICTURE = noise((20, 24), np.uint8)


def assert_same(found, expected):
    np.testing.assert_array_equal(found.array, expected.array)
    np.testing.assert_allclose(found.affine, expected.affine, atol=1e-5)


@pytest.mark.parametrize("suffix", [".nrrd", ".nhdr", ".nii", ".nii.gz", ".hdr", ".mha", ".mhd"])
@pytest.mark.parametrize("dtype", [np.uint8, np.int16, np.float32, np.float64])
def test_a_volume_keeps_its_values_type_and_geometry(tmp_path, suffix, dtype):
    expected = volume(noise(dtype=dtype))
    found = read_image(save(expected, tmp_path / f"image{suffix}"))
    assert_same(found, expected)
    assert found.array.dtype == dtype


@pytest.mark.parametrize("suffix", [".NRRD", ".Nrrd", ".NII", ".NII.GZ", ".Nii.gz", ".nii.GZ", ".MHA"])
def test_extensions_of_any_case_and_accents_in_paths_are_written_and_read(tmp_path, suffix):
    path = tmp_path / "études du patient" / f"Coupe n°1 ü{suffix}"
    write_volume(volume(), path)
    assert_same(read_image(str(path)), volume())
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize("suffix", [".png", ".PNG", ".bmp", ".BMP", ".tif", ".TIFF"])
@pytest.mark.parametrize("mode", ["L", "RGB", "RGBA", "P"])
def test_grey_is_the_same_however_a_picture_stores_it_and_whatever_its_dpi(tmp_path, suffix, mode):
    picture = Image.fromarray(PICTURE).convert(mode if mode != "P" else "L")
    if mode == "P":
        picture = Image.fromarray(255 - PICTURE).convert("P")
        picture.putpalette(np.repeat(np.arange(255, -1, -1), 3).tolist())
    picture.save(tmp_path / f"a{suffix}", dpi=(300, 150))
    found = read_image(tmp_path / f"a{suffix}")
    np.testing.assert_array_equal(found.array, PICTURE[None])
    assert found.spacing == (1, 1, 1)


@pytest.mark.parametrize("suffix", [".png", ".tif"])
@pytest.mark.parametrize("channels", [1, 3])
def test_a_16_bit_picture_keeps_every_bit_and_the_pixel_size_that_itk_wrote(tmp_path, suffix, channels):
    pixels = noise((20, 24), np.uint16, 65535)
    image = sitk.GetImageFromArray(pixels)
    image = sitk.Compose([image] * 3) if channels == 3 else image
    image.SetSpacing((0.3, 0.4))
    found = read_image(save(image, tmp_path / f"a{suffix}"))
    np.testing.assert_array_equal(found.array[0], pixels)
    assert found.spacing == (1, 0.4, 0.3)


@pytest.mark.parametrize("dtype", ["i1", "<i2", ">i2", ">u2", "u4", "i4", "f4", ">f4", "f8"])
@pytest.mark.parametrize("shape", [(20, 24), (5, 20, 24)])
def test_a_tiff_of_any_type_keeps_its_values_and_its_pages_are_slices(tmp_path, dtype, shape):
    pixels = (noise(shape, np.int64) - 125).astype(dtype)
    tifffile.imwrite(tmp_path / "a.tif", pixels, photometric="minisblack")
    np.testing.assert_array_equal(read_image(tmp_path / "a.tif").array, pixels.reshape(-1, 20, 24))


@pytest.mark.parametrize("dtype", [np.uint8, np.uint16, np.float32])
@pytest.mark.parametrize("compression", ["raw", "tiff_lzw", "tiff_adobe_deflate", "packbits"])
def test_a_compressed_stack_is_read_whole_or_refused(tmp_path, dtype, compression):
    first, *others = map(Image.fromarray, noise(dtype=dtype))
    path = tmp_path / "a.tif"
    first.save(path, save_all=True, append_images=others, compression=compression)
    np.testing.assert_array_equal(read_image(path).array, noise())
    content = path.read_bytes()
    for length in range(10, len(content) - 100, len(content) // 11):
        path.write_bytes(content[:length])
        with pytest.raises(InputError, match="truncated"):
            read_image(path)


@pytest.mark.parametrize("dtype", [np.uint8, np.float32])
def test_a_tiff_of_several_channels_is_not_taken_for_slices(tmp_path, dtype):
    tifffile.imwrite(tmp_path / "a.tif", noise((3, 2, 20, 24), dtype), imagej=True, metadata={"axes": "ZCYX"})
    with pytest.raises(InputError, match="not the slices of one volume"):
        read_image(tmp_path / "a.tif")


@pytest.mark.parametrize("shape", [(20, 24), (1, 20, 24), (20, 1, 24), (20, 24, 1)])
def test_a_picture_stored_as_a_one_slice_volume_is_that_picture(tmp_path, shape):
    array = PICTURE.reshape(shape)
    for source in (array, save(sitk.GetImageFromArray(array), tmp_path / "a.nii.gz")):
        np.testing.assert_array_equal(read_image(source).array, PICTURE[None])


def test_a_series_of_one_volume_is_that_volume_and_a_longer_one_is_refused(tmp_path):
    image = volume().to_sitk()
    assert_same(read_image(save(sitk.JoinSeries([image]), tmp_path / "a.nrrd")), volume())
    with pytest.raises(InputError, match="not one volume"):
        read_image(save(sitk.JoinSeries([image, image]), tmp_path / "b.nii"))


@pytest.mark.parametrize("overlay", [(255, 255, 0, 255), (9, 9, 9, 0)], ids=["yellow", "transparent"])
def test_colour_is_refused_in_the_region_and_has_no_value_outside_it(tmp_path, overlay):
    colours = np.stack([PICTURE] * 3 + [np.full_like(PICTURE, 255)], axis=-1)
    np.testing.assert_array_equal(read_image(colours).array[0], PICTURE)
    colours[3, 3] = overlay
    expected = np.where((colours == overlay).all(axis=-1), np.nan, PICTURE)
    Image.fromarray(colours).save(tmp_path / "a.png")
    for source in (colours, tmp_path / "a.png", sitk.GetImageFromArray(colours, isVector=True)):
        np.testing.assert_array_equal(read_segmented(source, blob((20, 24))).together()[0].array[0], expected)
        for mask in (None, ~blob((20, 24))):
            with pytest.raises(InputError, match="1 pixel in true colour or transparent"):
                read_segmented(source, mask)


def test_the_tint_that_jpeg_leaves_beside_an_annotation_is_grey(tmp_path):
    colours = np.full((64, 64, 3), 90, np.uint8)
    colours[2:5, 2:60] = (255, 255, 0)
    Image.fromarray(colours).save(tmp_path / "a.jpg", quality=90)
    mask = np.zeros((64, 64), bool)
    mask[16:40, 10:50] = True  # from the next block of the compression on
    assert np.ptp(np.array(Image.open(tmp_path / "a.jpg"))[mask], axis=-1).max() > 0
    assert np.abs(read_segmented(tmp_path / "a.jpg", mask).together()[0].array[0][mask] - 90).max() <= 1


@pytest.mark.parametrize("suffix", [".nii", ".nii.gz", ".nrrd", ".mha"])
def test_nan_stays_nan(tmp_path, suffix):
    array = noise(dtype=np.float32)
    array[1, 2, 3], array[2, 2, 2] = np.nan, np.inf
    np.testing.assert_array_equal(read_image(save(volume(array), tmp_path / f"a{suffix}")).array, array)


def test_the_masked_values_of_a_masked_array_are_nan():
    np.testing.assert_array_equal(np.isnan(read_image(np.ma.masked_less(noise(), 9)).array), noise() < 9)


def test_a_scaled_nifti_has_the_values_that_itk_gives(tmp_path):
    path = save(volume(), tmp_path / "a.nii")
    content = bytearray(path.read_bytes())
    struct.pack_into("<ff", content, 112, 0.37, -12.1)
    path.write_bytes(content)
    np.testing.assert_array_equal(read_image(path).array, sitk.GetArrayFromImage(sitk.ReadImage(str(path))))


@pytest.mark.parametrize("name", ["a.nrrd", "a.nii", "a.nii.gz", "a.mha", "a.png", "a.bmp", "a.tif", "a.jpg"])
@pytest.mark.parametrize("compressed", [False, True])
@pytest.mark.parametrize("kept", [0, 0.01, 0.5, 0.95])
def test_a_truncated_file_is_refused_by_name(tmp_path, name, compressed, kept):
    path = tmp_path / name
    save(sitk.GetImageFromArray(noise((100, 100), np.uint8)), path, compressed)
    path.write_bytes(path.read_bytes()[: int(path.stat().st_size * kept)])
    with pytest.raises(InputError, match=rf"{name}.*truncated"):
        read_image(path)


def test_a_negative_spacing_is_a_flipped_axis(tmp_path):
    path = save(volume(), tmp_path / "a.mha")
    path.write_bytes(path.read_bytes().replace(b"ElementSpacing = ", b"ElementSpacing = -"))
    assert_same(read_image(path), Volume.from_sitk(sitk.ReadImage(str(path))))


def test_a_gzipped_nifti_is_not_mistaken_for_the_plain_one_beside_it(tmp_path):
    save(Volume(noise() + 1), tmp_path / "a.nii")
    assert_same(read_image(save(volume(), tmp_path / "a.nii.gz")), volume())


def test_a_nifti_with_a_wrong_checksum_is_refused(tmp_path):
    content = bytearray(gzip.compress(save(volume(), tmp_path / "a.nii").read_bytes(), compresslevel=0))
    content[2000] ^= 1
    (tmp_path / "b.nii.gz").write_bytes(content)
    with pytest.raises(InputError, match="damaged"):
        read_image(tmp_path / "b.nii.gz")


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("nowhere.nrrd", "does not exist"),
        ("", "does not exist"),
        ("a" * 5000, "does not exist"),
        (__file__, "not an image"),
        (np.zeros(5), "row, column"),
        (np.zeros((5, 5), complex), "real numbers"),
        ([[1, 2]], "is a list"),
    ],
    ids=range(7),
)
def test_what_is_no_image_gets_a_message(source, message):
    with pytest.raises(InputError, match=message):
        read_image(source)


def test_images_in_memory_are_not_copied_and_outlive_their_source():
    array = noise()
    assert np.shares_memory(read_image(array).array, array)
    image = volume().to_sitk()
    image.SetMetaData("0008|0060", "PT")
    found = read_image(image)
    assert np.shares_memory(found.array, sitk.GetArrayViewFromImage(image))
    del image
    gc.collect()
    assert_same(found, volume())
    assert found.modality == "PT"


@pytest.mark.parametrize(("header", "voxels"), [("a.nhdr", "a.raw"), ("a.mhd", "a.raw"), ("a.hdr", "a.img")])
def test_a_detached_header_depends_on_its_data_file(tmp_path, header, voxels):
    path = save(volume(), tmp_path / header)
    assert source_files(path) == [path, tmp_path / voxels]
    (tmp_path / voxels).unlink()
    with pytest.raises(InputError, match=voxels):
        read_image(path)


def test_a_source_that_is_in_memory_or_absent_depends_on_no_file(tmp_path):
    assert source_files(noise()) == source_files(tmp_path / "a.png") == source_files(None) == []


def test_a_picture_is_read_without_the_heavy_libraries(tmp_path):
    Image.fromarray((PICTURE > 100).astype(np.uint8)).save(tmp_path / "a.png")
    program = (
        "import sys; from EntropyRadiomicsLib.io.load_image import read_image;"
        "from EntropyRadiomicsLib.io.load_mask import read_regions;"
        "read_regions(sys.argv[1], read_image(sys.argv[1]));"
        "print(sorted({'SimpleITK', 'pydicom', 'scipy', 'pandas', 'numba'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", program, tmp_path / "a.png"], text=True).strip() == "[]"
