import shutil
from types import SimpleNamespace

import numpy as np
import pydicom
import pytest
import SimpleITK as sitk
from pydicom import uid

from EntropyRadiomicsLib.io.dicom import pixels
from EntropyRadiomicsLib.io.dicom.files import Frame
from EntropyRadiomicsLib.io.load_image import read_image, source_files
from EntropyRadiomicsLib.io.segmented import read_segmented
from Testing.unit.io import samples
from Testing.unit.io.samples import item, noise, refusal, slices, volume, write_series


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
    scout = slices(volume(noise((1, 30, 30))), ImageType=["ORIGINAL", "PRIMARY", "LOCALIZER"])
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
        ({"ImagePositionPatient": [-10, 20, 31]}, "several images at one position"),
        ({"ImagePositionPatient": [-10, 21, 36]}, "shifted sideways"),
        ({"PixelSpacing": [1, 1]}, "differ in size, spacing or direction"),
        ({"ImagePositionPatient": None}, "have no positions"),
        ({"RescaleSlope": 0}, "slope is 0"),
    ],
)
def test_slices_that_make_no_stack_are_refused(tmp_path, changes, message):
    series = slices(volume())
    series[2].update(changes)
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


@pytest.mark.parametrize(("dtype", "bits"), [(np.uint16, 12), (np.uint16, 16), (np.int16, 16)])
def test_an_image_whose_lowest_value_is_white_is_inverted_as_by_simpleitk(tmp_path, dtype, bits):
    tags = {"PhotometricInterpretation": "MONOCHROME1", "BitsStored": bits, "HighBit": bits - 1}
    series = slices(volume(noise((1, 20, 24), dtype)), "MR", RescaleSlope=2, RescaleIntercept=-100, **tags)
    (path,) = write_series(series, tmp_path).iterdir()
    np.testing.assert_array_equal(read_image(path).array, sitk.GetArrayFromImage(sitk.ReadImage(path)))


def test_hounsfield_units_do_not_depend_on_whether_low_is_shown_as_white(tmp_path):
    series = slices(volume(), RescaleSlope=1, RescaleIntercept=-1024, PhotometricInterpretation="MONOCHROME1")
    np.testing.assert_array_equal(read_image(write_series(series, tmp_path)).array, noise() - 1024)


@pytest.mark.parametrize(
    "sop_class",
    [uid.MediaStorageDirectoryStorage, uid.BasicTextSRStorage, uid.RawDataStorage, "1.3.46.670589.11.0.0.12.2"],
)
def test_a_file_that_is_no_image_is_passed_over(tmp_path, sop_class):
    samples.instance(sop_class).save_as(write_series(slices(volume()), tmp_path) / "DIRFILE", enforce_file_format=True)
    np.testing.assert_array_equal(read_image(tmp_path).array, noise())


def test_scouts_dose_reports_and_a_key_picture_are_passed_over(tmp_path):
    one = volume(noise((1, 30, 30)))
    scout = slices(one, number=2, ImageType=["ORIGINAL", "PRIMARY", "LOCALIZER"])
    report = slices(one, number=3, SOPClassUID=uid.SecondaryCaptureImageStorage, ImageOrientationPatient=None)
    key = slices(one, ImageOrientationPatient=[0, 1, 0, 0, 0, -1])
    write_series(slices(volume()) + scout + report + key, tmp_path)
    np.testing.assert_array_equal(read_image(tmp_path).array, noise())
    assert read_image(f"{tmp_path}#2").array.shape == (1, 30, 30)


def test_positions_that_are_rounded_to_a_tenth_are_even(tmp_path):
    series = slices(volume(noise((21, 20, 24))))
    for index, dataset in enumerate(series):
        dataset.ImagePositionPatient = [0, 0, round(0.04 + index * 0.625, 1)]
    found = read_image(write_series(series, tmp_path))
    np.testing.assert_array_equal(found.array, noise((21, 20, 24)))
    assert found.spacing[0] == pytest.approx(0.625)


def ultrasound_region(left, right, centimetres, units=3):
    region = item(RegionLocationMinX0=left, RegionLocationMaxX1=right, RegionLocationMinY0=0, RegionLocationMaxY1=19)
    region.update({"PhysicalUnitsXDirection": units, "PhysicalUnitsYDirection": 3})
    region.update({"PhysicalDeltaX": centimetres, "PhysicalDeltaY": 2 * centimetres})
    return region


def projection(folder, **tags):
    nowhere = dict.fromkeys(("ImagePositionPatient", "ImageOrientationPatient", "PixelSpacing"))
    return write_series(slices(volume(noise((1, 20, 24))), **nowhere | tags), folder)


@pytest.mark.parametrize(
    ("tags", "spacing"),
    [
        ({"PixelSpacing": [0.2, 0.1], "ImagerPixelSpacing": [0.3, 0.3]}, (0.2, 0.1)),
        ({"PixelSpacing": [0, 0], "ImagerPixelSpacing": [0.2, 0.1]}, (0.2, 0.1)),
        ({"ImagerPixelSpacing": [0.3, 0.15], "EstimatedRadiographicMagnificationFactor": 1.5}, (0.2, 0.1)),
        ({"NominalScannedPixelSpacing": [0.2, 0.1]}, (0.2, 0.1)),
        ({"ImagePlanePixelSpacing": [0.2, 0.1]}, (0.2, 0.1)),
        ({"SequenceOfUltrasoundRegions": [ultrasound_region(0, 5, 9, 4), ultrasound_region(6, 23, 0.01)]}, (0.2, 0.1)),
        ({"PixelAspectRatio": [4, 3]}, (4 / 3, 1)),
    ],
)
def test_a_pixel_size_is_found_wherever_the_file_keeps_it(tmp_path, tags, spacing):
    found = read_segmented(projection(tmp_path, **tags), None)
    assert found.together()[0].spacing[1:] == pytest.approx(spacing)
    assert any("no pixel size" in warning for warning in found.warnings) == ("PixelAspectRatio" in tags)


def test_each_part_of_a_split_ultrasound_has_its_own_scale(tmp_path):
    parts = [ultrasound_region(0, 11, 0.01), ultrasound_region(12, 23, 0.03)]
    labels = np.zeros((20, 24), np.uint8)
    labels[2:6, 2:6], labels[2:6, 14:18], labels[10:14, 9:15] = 1, 2, 3
    found = read_segmented(projection(tmp_path, SequenceOfUltrasoundRegions=parts), labels)
    assert [image.spacing[2] for image, _ in found.separately()] == pytest.approx([0.1, 0.3])
    assert "'3'" in found.problems[0] and "differ in scale" in found.problems[0]


def mapping(first, last, **tags):
    return item(RealWorldValueFirstValueMapped=first, RealWorldValueLastValueMapped=last, **tags)


LINE = {"RealWorldValueSlope": 0.5, "RealWorldValueIntercept": -3.0}
STORED = noise(dtype=np.uint16)


@pytest.mark.parametrize(
    ("tags", "expected"),
    [
        ({"RealWorldValueMappingSequence": [mapping(0, 4095, **LINE)]}, STORED * 0.5 - 3),
        ({"RealWorldValueMappingSequence": [mapping(0, 4095, **LINE)], "RescaleSlope": 1}, STORED * 0.5 - 3),
        ({"RealWorldValueMappingSequence": [mapping(0, 4095, **LINE)], "RescaleSlope": 0.5}, STORED * 0.5),
        (
            {
                "RealWorldValueMappingSequence": [
                    mapping(1, 99, RealWorldValueLUTData=[float(n**2) for n in range(1, 100)]),
                    mapping(100, 4095, **LINE),
                ]
            },
            np.select([STORED == 0, STORED < 100], [np.nan, STORED**2.0], STORED * 0.5 - 3),
        ),
        ({"DoseGridScaling": 0.25}, STORED * 0.25),
    ],
)
def test_a_value_scale_is_found_wherever_the_file_keeps_it(tmp_path, tags, expected):
    series = slices(volume(STORED), "MR", **tags)
    np.testing.assert_array_equal(read_image(write_series(series, tmp_path)).array, expected)


@pytest.mark.parametrize("modality", ["RTDOSE", "NM"])
def test_a_dose_grid_and_a_spect_place_their_frames_by_offsets(tmp_path, modality):
    top = slices(volume())[-1]
    top.set_pixel_data(noise()[::-1].copy(), "MONOCHROME2", 16)
    if modality == "NM":
        place = {keyword: top.pop(keyword).value for keyword in ("ImagePositionPatient", "ImageOrientationPatient")}
        top.ImageType, top.SpacingBetweenSlices = ["ORIGINAL", "PRIMARY", "RECON TOMO", "EMISSION"], -2.5
        top.DetectorInformationSequence = [item(**place)]
    else:
        top.GridFrameOffsetVector = [-2.5 * index for index in range(6)]
    top.Modality = modality
    found = read_image(write_series([top], tmp_path))
    np.testing.assert_array_equal(found.array, noise())
    np.testing.assert_allclose(found.affine, volume().affine)


@pytest.mark.parametrize("vr", ["DS", None], ids=["explicit", "implicit"])
@pytest.mark.parametrize(
    ("stored", "numbers"),
    [(b" .5 \\+2E0 ", [0.5, 2]), (b"0.5\0\\2\0\0", [0.5, 2]), (b"", None), (b"\0\0", None), (b"\t ", None)],
)
def test_a_decimal_string_may_be_padded_or_empty(stored, numbers, vr, tmp_path):
    dataset, tag = item(), pydicom.tag.Tag("PixelSpacing")
    dataset[tag] = pydicom.dataelem.RawDataElement(tag, vr, len(stored), stored, 0, vr is None, True)
    found = Frame(tmp_path, dataset, 0).numbers(None, "PixelSpacing", 2)
    assert (found if found is None else found.tolist()) == numbers
