"""One scan, written in each of the ways that scanners, workstations and anonymisers leave."""

import math

import numpy as np
import pytest
from pydicom import uid

from EntropyRadiomicsLib.io.load_image import open_image, read_image
from Testing.unit.io.samples import instance, item, noise, refusal, slices, volume, write_series

HALF_LIFE = 6000
PLAIN = 70_000 / (3.5e8 * 0.5 ** (3600 / HALF_LIFE))
TO_MEAN = HALF_LIFE / math.log(2) * math.log((x := math.log(2) * 300 / HALF_LIFE) / (1 - math.exp(-x)))
FRAME = {"ActualFrameDuration": 300_000, "FrameReferenceTime": round(TO_MEAN * 1000)}
GE_SCAN, GE_INJECTION = (0x0009, "GEMS_PETD_01", 0x0D), (0x0009, "GEMS_PETD_01", 0x3B)
SIEMENS_DECAY = (0x0071, "SIEMENS MED PT", 0x22)
DATED, TIMED = "RadiopharmaceuticalStartDateTime", "RadiopharmaceuticalStartTime"
TALL = {"Units": "GML", "PatientSize": 1.75}


def pet(folder, changes):
    """Injected at 9:00 and scanned at 10:00. A key of three parts is a private tag."""
    public = {key: value for key, value in changes.items() if isinstance(key, str)}
    drug = item(RadionuclideTotalDose=3.5e8, RadionuclideHalfLife=HALF_LIFE, RadiopharmaceuticalStartTime="090000")
    drug.update({key: value for key, value in public.items() if key.startswith("Radio")})
    header = {"Units": "BQML", "PatientWeight": 70, "DecayCorrection": "START", "CorrectedImage": ["ATTN", "DECY"]}
    header |= {"SeriesDate": "20200102", "SeriesTime": "100000", "AcquisitionTime": "100000", "RescaleSlope": 3}
    header |= {key: value for key, value in public.items() if not key.startswith("Radio")}
    series = slices(volume(), "PT", RadiopharmaceuticalInformationSequence=[drug], **header)
    for dataset in series:
        for group, creator, element in changes.keys() - public.keys():
            dataset.private_block(group, creator, create=True).add_new(element, "LO", changes[group, creator, element])
        dataset.file_meta.TransferSyntaxUID = uid.ImplicitVRLittleEndian
    return write_series(series, folder)


@pytest.mark.parametrize(
    ("changes", "factor"),
    [
        ({}, PLAIN),
        ({"AcquisitionTime": "101500"}, PLAIN),
        ({TIMED: "233000", "SeriesTime": "003000", "AcquisitionTime": "003000"}, PLAIN),
        ({TIMED: "225500", "SeriesTime": "235500", "AcquisitionTime": "000500"}, PLAIN),
        ({DATED: "19990505090000.00"}, PLAIN),
        ({DATED: "20200102090000", TIMED: None}, PLAIN),
        ({DATED: "20200102080000+0000", TIMED: None, "TimezoneOffsetFromUTC": "+0100"}, PLAIN),
        ({DATED: "20200102140000+0000", TIMED: None, "AcquisitionDateTime": "20200102100000-0500"}, PLAIN),
        ({DATED: "20200102080000+0000"}, PLAIN),
        ({"SeriesTime": "140000", **FRAME}, PLAIN),
        ({"SeriesTime": "000000", **FRAME}, PLAIN),
        ({"SeriesDate": "20200103", "SeriesTime": "093000", "AcquisitionDate": "20200102", **FRAME}, PLAIN),
        (
            {"Manufacturer": "GE", "SeriesTime": "140000", "AcquisitionTime": "100400", "FrameReferenceTime": 240e3},
            PLAIN,
        ),
        ({"SeriesTime": "094500", GE_SCAN: "20031111100000.00"}, PLAIN),
        ({"SeriesTime": "140000", "AcquisitionTime": "100900", SIEMENS_DECAY: "20200102100000"}, PLAIN),
        ({TIMED: None, GE_INJECTION: "20200102090000"}, PLAIN),
        ({"RadionuclideTotalDose": 350, "PatientWeight": 70_000}, PLAIN),
        (
            {"RadionuclideHalfLife": None, "RadionuclideCodeSequence": [item(CodeValue="C-111A1")]},
            70_000 / 3.5e8 * 2 ** (3600 / 6586.2),
        ),
        ({"DecayCorrection": "ADMIN"}, 70_000 / 3.5e8),
        ({"DecayCorrection": "NONE", "ActualFrameDuration": 300_000}, PLAIN * 2 ** (TO_MEAN / HALF_LIFE)),
        ({"RadionuclideHalfLife": 90_000, DATED: "20200101090000"}, 2 * 70_000 / 3.5e8),
        ({"Units": "GML", "PatientWeight": None}, 1),
        ({"Units": "CNTS", (0x7053, "Philips PET Private Group", 0): "0.002"}, 0.002),
        ({"Units": "CPS", "CorrectedImage": ["ATTN", "DECY", "DCAL"]}, PLAIN / 0.0012),
        ({SIEMENS_DECAY: "20200102093000", **FRAME}, PLAIN),
        ({DATED: "20200102080000+0000", TIMED: None, "DecayCorrectionDateTime": "20200102100000+0100"}, PLAIN),
        ({"SeriesDate": "00010101", "AcquisitionDate": "00010101", DATED: "00010101090000"}, PLAIN),
        ({"SeriesTime": "100005"}, PLAIN),
        ({**TALL, "SUVType": "LBM", "PatientSex": "M"}, 70 / 57.8),
        ({**TALL, "SUVType": "LBMJAMES128", "PatientSex": "F", "PatientSize": 175}, 70 / 51.22),
        ({**TALL, "SUVType": "LBMJANMA", "PatientSex": "M"}, 1.25319834),
        ({**TALL, "SUVType": "IBW", "PatientSex": "O"}, 70 / 69.405),
        ({**TALL, "Units": "CM2ML"}, 3.7875857),
    ],
)
def test_a_pet_is_in_body_weight_suv(tmp_path, changes, factor):
    np.testing.assert_allclose(read_image(pet(tmp_path, changes)).array, noise() * 3.0 * factor, rtol=1e-6)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"PatientWeight": None}, "weight"),
        ({"PatientWeight": 900}, "implausible"),
        ({"PatientWeight": 1.75}, "seems to be the height"),
        ({"RadionuclideHalfLife": 90_000, DATED: "20200101030000"}, "two times for the injection"),
        ({"RadionuclideTotalDose": 10}, "MBq or mCi"),
        ({"RadionuclideTotalDose": 350_000}, "dose"),
        ({"RadionuclideHalfLife": None}, "half-life"),
        ({"RadionuclideHalfLife": 282_276}, "date of the injection"),
        ({TIMED: None}, "time of the injection"),
        ({TIMED: "120000"}, "hours after the injection"),
        ({DATED: "20200101090000"}, "25 hours after the injection"),
        ({DATED: "20200102083000"}, "two times for the injection"),
        ({"SeriesTime": "140000"}, "start of the scan is unknown"),
        ({"DecayCorrection": None}, "DecayCorrection"),
        ({"CorrectedImage": ["DECY"]}, "attenuation"),
        ({"Units": "CNTS"}, "CNTS"),
        ({"Units": "GML", "SUVType": "LBM"}, "height"),
        ({**TALL, "SUVType": "LBM", "PatientSex": None}, "sex"),
    ],
)
def test_a_pet_that_cannot_be_converted_says_why(tmp_path, changes, cause):
    message = refusal(pet(tmp_path, changes))
    assert "cannot be converted to SUV" in message and cause in message


def test_frame_times_that_contradict_the_series_time_are_pointed_out(tmp_path):
    (warning,) = open_image(pet(tmp_path, {"AcquisitionTime": "103000", **FRAME})).warnings
    assert "would differ by +23%" in warning


@pytest.mark.parametrize(
    ("unit", "tags", "factor"),
    [
        ("Bq/ml", {"DecayCorrected": "YES", "DecayCorrectionDateTime": "20200102100000"}, PLAIN),
        ("Bq/ml", {"DecayCorrected": "YES", "DecayCorrectionDateTime": "20200102090000"}, 70_000 / 3.5e8),
        ("Bq/ml", {"DecayCorrected": "NO"}, PLAIN * 2 ** (TO_MEAN / HALF_LIFE)),
        ("kBq/mL", {"DecayCorrected": "YES", "DecayCorrectionDateTime": "20200102100000"}, 1000 * PLAIN),
        ("g/ml{SUVbw}", {}, 1),
        ("{counts}", {}, None),
        ("Bq/ml", {"AttenuationCorrected": "NO"}, None),
    ],
)
def test_an_enhanced_pet(tmp_path, unit, tags, factor):
    drug = item(RadionuclideTotalDose=350, RadionuclideHalfLife=HALF_LIFE, **{DATED: "20200102090000"})
    dataset = instance(uid.EnhancedPETImageStorage, Modality="PT", SeriesInstanceUID="1.2.9", PatientWeight=70, **tags)
    dataset.set_pixel_data(noise(), "MONOCHROME2", 16)
    dataset.RadiopharmaceuticalInformationSequence = [drug]
    scale = {"RealWorldValueIntercept": 0, "MeasurementUnitsCodeSequence": [item(CodeValue=unit)]}
    dataset.PerFrameFunctionalGroupsSequence = [
        item(
            PixelMeasuresSequence=[item(PixelSpacing=one.PixelSpacing)],
            PlaneOrientationSequence=[item(ImageOrientationPatient=one.ImageOrientationPatient)],
            PlanePositionSequence=[item(ImagePositionPatient=one.ImagePositionPatient)],
            PixelValueTransformationSequence=[item(RescaleSlope=7, RescaleIntercept=0, RescaleType="US")],
            RealWorldValueMappingSequence=[item(RealWorldValueSlope=slope, **scale)],
            FrameContentSequence=[item(FrameAcquisitionDateTime="20200102100000", FrameAcquisitionDuration=300_000)],
        )
        for slope, one in enumerate(slices(volume()), 1)
    ]
    write_series([dataset], tmp_path)
    if factor is None:
        assert "cannot be converted to SUV" in refusal(tmp_path)
    else:
        np.testing.assert_allclose(read_image(tmp_path).array.T, noise().T * np.arange(1, 7) * factor, rtol=1e-6)
