"""What NIfTI, NRRD, MetaImage and TIFF headers say beyond the plain case, and their checksums."""

import gzip
from dataclasses import replace

import nibabel
import numpy as np
import pytest
import SimpleITK as sitk
import tifffile
from PIL import Image

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.io.load_image import open_image, read_image
from EntropyRadiomicsLib.io.segmented import read_segmented
from Testing.unit.io.samples import blob, masks_of, noise, only_mask, save, volume

PLAIN = np.diag([0.6, 0.8, 2.5, 1])
MIRRORED = PLAIN @ [[-1, 0, 0, 23], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]
SHIFTED = PLAIN @ [[1, 0, 0, 3], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]]


def nifti(path, array, sform=None, qform=None, *, code=2, pixdim=None, kind=nibabel.Nifti1Image, units="mm"):
    image = kind(array.T.astype(np.uint8) if array.dtype == bool else array.T, None)
    image.header.set_sform(sform, code * (sform is not None))
    image.header.set_qform(qform, int(qform is not None))
    image.header["pixdim"][1:4] = pixdim or nibabel.affines.voxel_sizes(sform if qform is None else qform)
    image.header.set_xyzt_units(units)
    image.to_filename(path)
    return path


@pytest.mark.parametrize("other", [MIRRORED, SHIFTED], ids=["mirrored", "shifted"])
@pytest.mark.parametrize("written", ["by its sform", "by its qform", "with both", "by ITK", "cropped by ITK"])
def test_a_mask_lies_on_its_voxels_whichever_form_its_program_read(tmp_path, other, written):
    image, mask = nifti(tmp_path / "image.nii", noise(), other, PLAIN), tmp_path / "mask.nii"
    if "ITK" in written:
        drawn = sitk.GetImageFromArray(blob().astype(np.uint8))
        drawn.CopyInformation(sitk.ReadImage(image))
        mask = save(drawn[1:, 2:] if "cropped" in written else drawn, tmp_path / "mask.nrrd")
    else:
        nifti(mask, blob(), None if "qform" in written else other, None if "sform" in written else PLAIN)
    np.testing.assert_array_equal(only_mask(mask, image), blob())


def test_a_mask_from_an_old_itk_follows_the_qform_even_beside_a_scanners_sform(tmp_path):
    image = nifti(tmp_path / "image.nii", noise(), MIRRORED, PLAIN, code=1)
    np.testing.assert_array_equal(only_mask(nifti(tmp_path / "mask.nii", blob(), PLAIN, PLAIN, code=1), image), blob())


def test_a_mask_that_its_two_forms_put_on_different_voxels_is_refused(tmp_path):
    image = nifti(tmp_path / "image.nii", noise(), PLAIN, PLAIN)
    with pytest.raises(InputError, match=r"sform and the qform of .*mask\.nii disagree"):
        masks_of(nifti(tmp_path / "mask.nii", blob(), MIRRORED, PLAIN), image)
    scanners = nifti(
        tmp_path / "mask.nii", blob(), MIRRORED, PLAIN, code=1
    )  # which today's programs all read by its sform
    np.testing.assert_array_equal(only_mask(scanners, image), blob()[..., ::-1])


@pytest.mark.parametrize(
    ("header", "is_doubtful"),
    [
        ({"sform": PLAIN, "kind": nibabel.Nifti2Image}, False),
        ({"sform": PLAIN * [1e-3, 1e-3, 1e-3, 1], "units": "meter"}, False),
        ({"qform": PLAIN * [1e3, 1e3, 1e3, 1], "units": "micron"}, False),
        ({"pixdim": (0.6, 0.8, 2.5)}, False),
        ({"sform": PLAIN, "pixdim": (1, 1, 1)}, True),
        ({"sform": np.eye(4), "pixdim": (0.6, 0.8, 2.5)}, True),
        ({"sform": PLAIN * [1.1, 1.1, 0.9, 1], "qform": PLAIN, "code": 4}, True),
    ],
)
def test_a_nifti_has_the_voxel_size_that_it_states(tmp_path, header, is_doubtful):
    raster = open_image(nifti(tmp_path / "a.nii.gz", noise(), **header))
    np.testing.assert_array_equal(raster.volume.array, noise())
    assert raster.volume.spacing == pytest.approx((2.5, 0.8, 0.6)) and bool(raster.warnings) == is_doubtful


def test_a_nifti_that_states_two_sizes_or_none_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"0\.6×0\.8×2\.5 mm in its sform, and of 2×2×2 mm in pixdim"):
        read_image(nifti(tmp_path / "a.nii", noise(), PLAIN, pixdim=(2, 2, 2)))
    with pytest.raises(InputError, match="no valid spacing"):
        read_image(nifti(tmp_path / "a.nii", noise(), pixdim=(0, 0, 0)))


@pytest.mark.parametrize("is_straightened", [False, True])
def test_a_tilted_ct_with_the_stretched_sform_of_dcm2niix(tmp_path, is_straightened):
    sform = np.array([[1, 0, 0, 0], [0, 1.055, 0, 0], [0, 0.317, 1 / 1.055, 0], [0, 0, 0, 1]]) @ PLAIN
    header = {"sform": sform, "qform": PLAIN if is_straightened else sform, "code": 1, "pixdim": (0.6, 0.8, 2.5)}
    found = read_segmented(nifti(tmp_path / "ct.nii", noise(), **header), nifti(tmp_path / "mask.nii", blob(), sform))
    image, (region,) = found.together()
    assert image.spacing == pytest.approx((2.5, 0.8, 0.6)) and (image.array.shape == blob().shape) == is_straightened
    np.testing.assert_array_equal(image.array[region.box][region.mask], noise()[blob()])


def test_an_analyze_file_lies_where_itk_puts_it(tmp_path):
    nibabel.AnalyzeImage(noise().T, PLAIN).to_filename(tmp_path / "a.hdr")
    found, expected = read_image(tmp_path / "a.hdr").to_sitk(), sitk.ReadImage(tmp_path / "a.hdr")
    np.testing.assert_array_equal(sitk.GetArrayFromImage(found), noise())
    assert (found.GetSpacing(), found.GetDirection()) == (expected.GetSpacing(), expected.GetDirection())


@pytest.mark.parametrize("dtype", [np.uint8, np.int16])
@pytest.mark.parametrize("labels", [(1,), (2,), (1, 2), (1, 2, 7)])
def test_labels_that_were_stored_as_scaled_integers_keep_their_names(tmp_path, dtype, labels):
    array = np.zeros((6, 20, 24))
    for label in labels:
        array[2, 2 * label : 2 * label + 2, 3:9] = label
    nibabel.Nifti1Image(array.T, PLAIN, dtype=dtype).to_filename(tmp_path / "mask.nii")
    found = masks_of(tmp_path / "mask.nii", nifti(tmp_path / "image.nii", noise(), PLAIN))
    assert {name: mask.sum() for name, mask in found.items()} == {str(label): 12 for label in labels}


NRRD = "NRRD0004\ntype: short\ndimension: 3\nsizes: 24 20 6\nendian: little\nencoding: raw\n{}\n\n"
META = "NDims = 3\nDimSize = 24 20 6\n{}\nElementType = MET_SHORT\nElementDataFile = LOCAL\n"
IN_CM = "space: LPS\nspace directions: (0.06,0,0) (0,0.08,0) (0,0,0.25)\nspace origin: (-1,2,3.1)\nspace units: "


@pytest.mark.parametrize(
    ("name", "header"),
    [
        ("a.nrrd", NRRD.format(IN_CM + '"cm" "cm" "cm"')),
        ("a.nrrd", NRRD.format('spacings: 600 800 0.0025\nunits: "microns" "µm" "m"')),
        ("a.nrrd", NRRD.format("axis mins: 0 0 0\naxis maxs: 14.4 16 12.5\ncenters: cell cell node")),
        ("a.nrrd", NRRD.format("spacings: 0.6 0.8 nan\nthicknesses: nan nan 2.5")),
        ("a.mha", META.format("ElementSpacing = 0.06 0.08 0.25\nDistanceUnits = cm")),
    ],
    ids=range(5),
)
def test_units_of_length_are_applied(tmp_path, name, header):
    (tmp_path / name).write_bytes(header.encode() + noise().tobytes())
    found = read_image(tmp_path / name)
    assert found.spacing == pytest.approx(volume().spacing)
    assert "origin" not in header or found.origin == pytest.approx(volume().origin)


def test_a_unit_that_is_no_length_is_refused(tmp_path):
    (tmp_path / "a.nrrd").write_bytes(NRRD.format(IN_CM + '"deg" "deg" "deg"').encode() + noise().tobytes())
    with pytest.raises(InputError, match="'deg', which is no known length"):
        read_image(tmp_path / "a.nrrd")


def test_a_metaimages_value_scale_and_modality(tmp_path):
    scale = "ElementToIntensityFunctionSlope = 2\nElementToIntensityFunctionOffset = -1024\nModality = MET_MOD_CT"
    (tmp_path / "a.mha").write_bytes(META.format(scale).encode() + noise().tobytes())
    np.testing.assert_array_equal(read_image(tmp_path / "a.mha").array, noise() * 2 - 1024)
    assert read_image(tmp_path / "a.mha").modality == "CT"


def test_a_tiff_has_the_calibration_of_imagej_or_ome(tmp_path):
    metadata = {"axes": "ZYX", "unit": "cm", "spacing": 0.25, "cf": 0, "c0": -32768.0, "c1": 1.0}
    stored = noise(dtype=np.uint16) + 32_700
    tifffile.imwrite(tmp_path / "a.tif", stored, imagej=True, resolution=(1 / 0.06, 1 / 0.08), metadata=metadata)
    metadata = {"axes": "ZYX", "PhysicalSizeX": 600, "PhysicalSizeY": 800, "PhysicalSizeZ": 2500}
    tifffile.imwrite(tmp_path / "b.tif", noise() - 68, ome=True, metadata=metadata)
    for found in map(read_image, tmp_path.iterdir()):
        np.testing.assert_array_equal(found.array, noise() - 68)
        assert found.spacing == pytest.approx(volume().spacing)


@pytest.mark.parametrize("name", ["a.nrrd", "a.nhdr", "a.mha", "a.mhd", "a.nii.gz", "a.png", "a.tif"])
def test_a_flipped_bit_in_compressed_voxels_is_refused_or_harmless(tmp_path, name):
    pixels = noise((1, 60, 60), np.uint8, high=4)
    if name in ("a.png", "a.tif"):
        Image.fromarray(pixels[0]).save(tmp_path / name, compression="tiff_adobe_deflate")
    else:
        sitk.WriteImage(replace(volume(), array=pixels).to_sitk(), tmp_path / name, useCompression=True)
    path = max(tmp_path.iterdir(), key=lambda path: path.stat().st_size)
    content, refused = path.read_bytes(), 0
    for at in range(len(content) - 900, len(content) - 150, 5):
        path.write_bytes(content[:at] + bytes([content[at] ^ 1 << at % 8]) + content[at + 1 :])
        try:
            np.testing.assert_array_equal(read_image(tmp_path / name).array, pixels)
        except InputError:
            refused += 1
    assert refused > 140


def test_a_whole_stream_passes_though_its_voxels_are_reordered(tmp_path):
    header = NRRD.format("line skip: 1").replace("little", "big").replace("raw", "gzip") + "a line\n"
    (tmp_path / "a.nrrd").write_bytes(header.encode() + gzip.compress(noise().astype(">i2").tobytes()))
    np.testing.assert_array_equal(read_image(tmp_path / "a.nrrd").array, noise())


def test_the_refusal_of_a_rotated_mask_gives_the_angle():
    cosine, sine = np.cos(np.radians(10)), np.sin(np.radians(10))
    turned = replace(volume(blob()), axes=((0, 0, 1), (-sine, cosine, 0), (cosine, sine, 0)))
    with pytest.raises(InputError, match="rotated or tilted by 10°"):
        masks_of(turned, volume())
