import math
import shutil
import traceback
from types import SimpleNamespace

import numpy as np
import pydicom
import pytest
import SimpleITK as sitk
from pydicom import uid

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.io.dicom import pixels
from EntropyRadiomicsLib.io.images.load import read_image, source_files
from Testing.unit.io import samples
from Testing.unit.io.samples import item, noise, slices, volume, write_series


def refusal(source):
    """The message, once it is known that nothing in the error names the patient."""
    with pytest.raises(InputError) as caught:
        read_image(source)
    shown = "".join(traceback.format_exception(caught.value))
    assert "Secret" not in shown and samples.BIRTH_DATE not in shown
    return str(caught.value)


def test_a_ct_is_in_hounsfield_units_and_keeps_no_name(tmp_path):
    folder = write_series(slices(volume(noise(dtype=np.uint16)), RescaleIntercept=-1024, RescaleSlope=1), tmp_path)
    found = read_image(folder)
    np.testing.assert_array_equal(found.array, noise() - 1024)
    np.testing.assert_allclose(found.affine, volume().affine)
    assert (found.modality, found.array.dtype) == ("CT", np.int16)
    assert "Secret" not in repr(found) and samples.BIRTH_DATE not in repr(found)


@pytest.mark.parametrize("slopes", [[0.5, 1, 2, 3, 4, 5.25], [300] * 6])
def test_each_slice_has_its_own_slope_and_none_overflows(tmp_path, slopes):
    series = slices(volume(), "MR", RescaleIntercept=0)
    for dataset, slope in zip(series, slopes, strict=True):
        dataset.RescaleSlope = slope
    np.testing.assert_array_equal(read_image(write_series(series, tmp_path)).array.T, noise().T * np.array(slopes))


def test_other_files_copies_and_a_localizer_in_the_folder_change_nothing(tmp_path):
    scout = slices(volume(noise((1, 30, 30))), FilterName=["ORIGINAL", "PRIMARY", "LOCALIZER"])
    write_series(slices(volume()) + scout, tmp_path / "study" / "ct")
    for file in list(tmp_path.rglob("*.dcm"))[:3]:
        shutil.copy(file, tmp_path / f"copy of {file.stem}")
    (tmp_path / "notes.txt").write_text("notes")
    (tmp_path / "._slice0.dcm").write_bytes(b"\0" * 200)
    samples.write_rtstruct(tmp_path / "rs.dcm", volume(), [("a", [samples.square(1, 2, 2, 5, 5)])])
    np.testing.assert_array_equal(read_image(tmp_path).array, noise())
    assert len(source_files(tmp_path)) == 11


def test_of_several_series_one_must_be_chosen_by_its_number_or_by_the_mask(tmp_path):
    write_series(slices(volume()), tmp_path / "all", "a")
    write_series(slices(volume(noise() + 1), "MR", number=7, SeriesDescription=samples.NAME), tmp_path / "all", "b")
    assert "#1 (CT, 6 files), #7 (MR, 6 files)" in refusal(tmp_path / "all")
    assert "no DICOM series 3" in refusal(tmp_path / "all#3")
    np.testing.assert_array_equal(read_image(tmp_path / "all#1").array, noise())
    mask = samples.write_rtstruct(tmp_path / "rs.dcm", volume(), [], series=7)
    np.testing.assert_array_equal(read_image(tmp_path / "all", mask=mask).array, noise() + 1)
    assert len(source_files(tmp_path / "all#7")) == 12


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        (None, "missing or unevenly spaced slices: they are 2.5 mm apart, but 5 mm"),
        ({"ImagePositionPatient": [-10, 20, 36.6]}, "missing or unevenly spaced"),
        ({"ImagePositionPatient": [-10, 20, 31]}, "several images at one position"),
        ({"ImagePositionPatient": [-10, 21, 36]}, "tilted gantry"),
        ({"PixelSpacing": [1, 1]}, "differ in size, spacing or direction"),
        ({"ImagePositionPatient": None}, "have no positions"),
        ({"RescaleSlope": 0}, "slope is 0"),
    ],
)
def test_slices_that_make_no_even_stack_are_refused(tmp_path, changes, message):
    series = slices(volume())
    if changes:
        series[2].update(changes)
    else:
        del series[2]
    assert message in refusal(write_series(series, tmp_path))


@pytest.mark.parametrize("syntax", [uid.ExplicitVRLittleEndian, uid.RLELossless])
def test_a_last_slice_that_is_cut_anywhere_is_never_left_out_silently(tmp_path, syntax):
    *series, last = slices(volume(noise((3, 20, 24))))
    if syntax.is_compressed:
        last.compress(syntax)
    write_series(series, tmp_path)
    last.save_as(tmp_path / "last.dcm", enforce_file_format=True)
    content = (tmp_path / "last.dcm").read_bytes()
    for length in range(0, len(content) - 10, 23):
        (tmp_path / "last.dcm").write_bytes(content[:length])
        assert "last.dcm" in refusal(tmp_path)


@pytest.mark.parametrize("syntax", [uid.RLELossless, uid.JPEGLSLossless, uid.DeflatedExplicitVRLittleEndian])
@pytest.mark.parametrize("has_plugin", [True, False])
def test_a_compressed_series_has_the_same_values(tmp_path, monkeypatch, syntax, has_plugin):
    if not has_plugin:
        monkeypatch.setattr(pixels, "get_decoder", lambda _: SimpleNamespace(is_available=not syntax.is_compressed))
    series = slices(volume(noise() - 100), RescaleIntercept=-5, RescaleSlope=2)
    for dataset in series:
        if syntax.is_compressed:
            dataset.compress(syntax)
        dataset.file_meta.TransferSyntaxUID = syntax
    np.testing.assert_array_equal(read_image(write_series(series, tmp_path)).array, (noise() - 100) * 2 - 5)


@pytest.mark.parametrize("compressor", ["JPEG", "JPEG2000"])
@pytest.mark.parametrize("dtype", [np.int16, np.uint16])
def test_so_has_one_in_lossless_jpeg_or_jpeg_2000(tmp_path, compressor, dtype):
    stored = (noise((3, 40, 48), high=4000) - 1000 * (dtype == np.int16)).astype(dtype)
    series = slices(volume(stored), RescaleIntercept=-5, RescaleSlope=0.5)
    for dataset, plane in zip(series, stored, strict=True):
        sitk.WriteImage(sitk.GetImageFromArray(plane), str(tmp_path / "a.dcm"), True, compressor=compressor)
        encoded = pydicom.dcmread(tmp_path / "a.dcm")
        assert encoded.file_meta.TransferSyntaxUID in (uid.JPEGLosslessSV1, uid.JPEG2000Lossless)
        dataset["PixelData"] = encoded["PixelData"]
        dataset.file_meta.TransferSyntaxUID = encoded.file_meta.TransferSyntaxUID
    np.testing.assert_array_equal(read_image(write_series(series, tmp_path / "ct")).array, stored * 0.5 - 5)


def test_an_enhanced_multi_frame_file_is_a_volume(tmp_path):
    series, order = slices(volume()), [3, 0, 5, 1, 4, 2]
    dataset = samples.instance(uid.EnhancedCTImageStorage, Modality="CT", SeriesInstanceUID="1.2.9")
    dataset.set_pixel_data(noise()[order], "MONOCHROME2", 16)
    dataset.SharedFunctionalGroupsSequence = [
        item(
            PixelMeasuresSequence=[item(PixelSpacing=series[0].PixelSpacing)],
            PlaneOrientationSequence=[item(ImageOrientationPatient=series[0].ImageOrientationPatient)],
        )
    ]
    dataset.PerFrameFunctionalGroupsSequence = [
        item(
            PlanePositionSequence=[item(ImagePositionPatient=series[at].ImagePositionPatient)],
            PixelValueTransformationSequence=[item(RescaleSlope=1, RescaleIntercept=-at)],
        )
        for at in order
    ]
    found = read_image(write_series([dataset], tmp_path) / "slice0.dcm")
    np.testing.assert_array_equal(found.array.T, noise().T - np.arange(6))
    np.testing.assert_allclose(found.affine, volume().affine)


def test_one_file_is_one_picture_even_without_a_preamble_or_a_position(tmp_path):
    (dataset,) = slices(volume(noise()[:1]), ImagePositionPatient=None)
    dataset.file_meta = pydicom.FileMetaDataset()
    dataset.save_as(tmp_path / "a.dcm", implicit_vr=True)
    found = read_image(tmp_path / "a.dcm")
    np.testing.assert_array_equal(found.array, noise()[:1])
    assert found.spacing == (1, 0.8, 0.6)


HALF_LIFE = 6000
PLAIN_FACTOR = 70_000 / (3.5e8 * 0.5 ** (3600 / HALF_LIFE))
TO_MEAN = HALF_LIFE / math.log(2) * math.log((x := math.log(2) * 300 / HALF_LIFE) / (1 - math.exp(-x)))


def pet(folder, changes):
    drug = item(RadionuclideTotalDose=3.5e8, RadionuclideHalfLife=HALF_LIFE, RadiopharmaceuticalStartTime="090000")
    drug.update({key: value for key, value in changes.items() if key.startswith("Radio")})
    header = {"Units": "BQML", "PatientWeight": 70, "DecayCorrection": "START", "CorrectedImage": ["ATTN", "DECY"]}
    header |= {"SeriesDate": "20200102", "SeriesTime": "100000", "AcquisitionTime": "100000", "RescaleSlope": 3}
    header |= {key: value for key, value in changes.items() if not key.startswith("Radio")}
    series = slices(volume(), "PT", RadiopharmaceuticalInformationSequence=[drug], **header)
    for dataset in series:
        dataset.private_block(0x7053, "Philips PET Private Group", create=True).add_new(0, "DS", "0.002")
    return write_series(series, folder)


@pytest.mark.parametrize(
    ("changes", "factor"),
    [
        ({}, PLAIN_FACTOR),
        ({"AcquisitionTime": "101500"}, PLAIN_FACTOR),
        ({"RadiopharmaceuticalStartTime": "233000", "SeriesTime": "003000", "AcquisitionTime": "003000"}, PLAIN_FACTOR),
        ({"RadiopharmaceuticalStartDateTime": "19990505090000.00"}, PLAIN_FACTOR),
        (
            {"SeriesTime": "140000", "ActualFrameDuration": 300_000, "FrameReferenceTime": round(TO_MEAN * 1000)},
            PLAIN_FACTOR,
        ),
        ({"DecayCorrection": "ADMIN"}, 70_000 / 3.5e8),
        ({"DecayCorrection": "NONE", "ActualFrameDuration": 300_000}, PLAIN_FACTOR * 2 ** (TO_MEAN / HALF_LIFE)),
        ({"RadionuclideHalfLife": 90_000, "RadiopharmaceuticalStartDateTime": "20200101090000"}, 2 * 70_000 / 3.5e8),
        ({"Units": "GML", "PatientWeight": None}, 1),
        ({"Units": "CNTS", "Manufacturer": "Philips Medical Systems"}, 0.002),
    ],
)
def test_a_pet_is_in_body_weight_suv(tmp_path, changes, factor):
    np.testing.assert_allclose(read_image(pet(tmp_path, changes)).array, noise() * 3.0 * factor, rtol=1e-6)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"PatientWeight": None}, "weight"),
        ({"PatientWeight": 70_000}, "implausible"),
        ({"RadionuclideTotalDose": 350}, "dose"),
        ({"RadionuclideHalfLife": None}, "half-life"),
        ({"RadionuclideHalfLife": 282_276}, "date of the injection"),
        ({"RadiopharmaceuticalStartTime": None}, "time of the injection"),
        ({"RadiopharmaceuticalStartTime": "120000"}, "hours after the injection"),
        ({"SeriesTime": "140000"}, "start of the scan is unknown"),
        ({"DecayCorrection": None}, "DecayCorrection"),
        ({"CorrectedImage": ["DECY"]}, "attenuation"),
        ({"Units": "CNTS"}, "CNTS"),
        ({"Units": "GML", "SUVType": "LBM"}, "not body weight"),
    ],
)
def test_a_pet_that_cannot_be_converted_says_why(tmp_path, changes, cause):
    message = refusal(pet(tmp_path, changes))
    assert "cannot be converted to SUV" in message and cause in message


@pytest.mark.parametrize(("dtype", "bits"), [(np.uint16, 12), (np.uint16, 16), (np.int16, 16)])
def test_an_image_whose_lowest_value_is_white_is_inverted_as_by_simpleitk(tmp_path, dtype, bits):
    tags = {"PhotometricInterpretation": "MONOCHROME1", "BitsStored": bits, "HighBit": bits - 1}
    series = slices(volume(noise((1, 20, 24), dtype)), RescaleSlope=2, RescaleIntercept=-100, **tags)
    (path,) = write_series(series, tmp_path).iterdir()
    np.testing.assert_array_equal(read_image(path).array, sitk.GetArrayFromImage(sitk.ReadImage(path)))
