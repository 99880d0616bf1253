"""Body-weight SUV: activity concentration × weight / (injected dose, decayed to the time that the pixels refer to).

The rules follow the QIBA profile and the manual of Vácha et al., "Comprehensive manual for SUV computation".
"""

from __future__ import annotations

import numpy as np
from pydicom import Dataset
from pydicom.uid import EnhancedPETImageStorage

from EntropyRadiomicsLib.core.arrays import Floats
from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.io.dicom.files import Frame, sop_class
from EntropyRadiomicsLib.io.dicom.pet.decay import Decay, NoSuv, required
from EntropyRadiomicsLib.io.dicom.planes import MEASURES, pixel_spacing
from EntropyRadiomicsLib.io.dicom.scales import RESCALE, line_of, mappings_of, rescale_of, unit_of

_PHILIPS_FACTORS = {"BW": (0x7053, 0x1000), "BQML": (0x7053, 0x1009)}
_CODED_UNITS = {  # the most direct first
    "g/ml{SUVbw}": ("BW", 1),
    "{SUVbw}g/ml": ("BW", 1),
    "Bq/ml": ("BQML", 1),
    "kBq/ml": ("BQML", 1e3),
    "MBq/ml": ("BQML", 1e6),
    "g/ml{SUVlbm}": ("LBM", 1),
    "g/ml{SUVlbm(James128)}": ("LBMJAMES128", 1),
    "g/ml{SUVlbm(Janma)}": ("LBMJANMA", 1),
    "g/ml{SUVibw}": ("IBW", 1),
    "cm2/ml{SUVbsa}": ("BSA", 1),
}
_MOST_MEGABECQUERELS, _MOST_MILLICURIES = 10_000, 30
_MOST_FOR_A_SMALL_ANIMAL = 7.4e7  # Bq
_LIGHTEST_PERSON = 2  # kg; an animal may be given very little


def suv_scales(frames: list[Frame], name: str, warnings: list[str]) -> Floats:
    """For each frame, the slope and the intercept that take its stored numbers to SUV."""
    try:
        units, scales = zip(*map(_units, frames), strict=True)
        if len(set(units)) > 1:
            raise NoSuv("its slices differ in their units")
        factors = _from_activity(frames, warnings) if units[0] == "BQML" else _from_other_suv(frames[0], units[0])
        return np.array(scales) * np.reshape(factors, (-1, 1))
    except NoSuv as error:
        raise InputError(
            f"The PET {name} cannot be converted to SUV: {error}. Export it again with that corrected, "
            "or convert it yourself and give it as NIfTI or NRRD."
        ) from None


def _units(frame: Frame) -> tuple[str, tuple[float, float]]:
    """The units, as "BQML" or a type of SUV, and the slope and intercept that give the frame's values in it."""
    corrections = frame.get(None, "CorrectedImage")
    if (corrections and "ATTN" not in corrections) or frame.get(None, "AttenuationCorrected") == "NO":
        raise NoSuv("it is not corrected for attenuation")
    units, (slope, intercept) = frame.get(None, "Units"), rescale_of(frame)
    if units not in ("BQML", "CM2ML") and not (units == "GML" and frame.get(None, "SUVType")):
        mapped = {unit_of(mapping).lower(): line_of(mapping) for mapping in mappings_of(frame) if line_of(mapping)[0]}
        for code, (kind, factor) in _CODED_UNITS.items():
            if line := mapped.get(code.lower()):
                return kind, (line[0] * factor, line[1] * factor)
        units = units or next(iter(mapped), None) or frame.get(RESCALE, "RescaleType")
    if units == "CPS" and "DCAL" in (corrections or ()):  # calibrated counts a second are becquerels in the voxel
        spacing, thickness = pixel_spacing(frame), frame.number(MEASURES, "SliceThickness", 0)
        millilitres = required(0 if spacing is None else spacing.prod() * thickness / 1000, "the voxel size", 1e-6, 10)
        return "BQML", (slope / millilitres, intercept / millilitres)
    maker = f"{frame.dataset.get('Manufacturer')} {frame.dataset.private_creators(0x7053)}" if units == "CNTS" else ""
    if "philips" in maker.lower():
        for kind, tag in _PHILIPS_FACTORS.items():
            if tag in frame.dataset and (factor := float(frame.dataset[tag].value or 0)) > 0:
                return kind, (slope * factor, intercept * factor)
    kinds = {"BQML": "BQML", "GML": frame.get(None, "SUVType") or "BW", "CM2ML": "BSA"}
    if units not in kinds:
        raise NoSuv(f"its units are {units or 'not given'}, not Bq/ml")
    return kinds[units], (slope, intercept)


def _from_activity(frames: list[Frame], warnings: list[str]) -> Floats:
    drugs = frames[0].get(None, "RadiopharmaceuticalInformationSequence")
    if not drugs:
        raise NoSuv("it does not say what dose was injected")
    used = frames[0].get("RadiopharmaceuticalUsageSequence", "RadiopharmaceuticalAgentNumber")
    drug = next((one for one in drugs if one.get("RadiopharmaceuticalAgentNumber") == used), drugs[0])
    weight = _weight(frames[0])
    dose = _becquerels(drug, weight, is_enhanced=sop_class(frames[0].dataset) == EnhancedPETImageStorage)
    if 1 < weight < 2.3 and dose > _MOST_FOR_A_SMALL_ANIMAL:
        raise NoSuv(f"the patient's weight in kg (PatientWeight) is {weight:g}, which seems to be the height")
    return weight * 1000 / (dose * Decay(frames, drug, warnings).shares_left())


def _weight(frame: Frame) -> float:
    """In kg. It is typed in by hand, at times in grams."""
    weight = required(frame.get(None, "PatientWeight"), "the patient's weight in kg (PatientWeight)", 0.005, 700_000)
    return required(weight / 1000 if weight > 1000 else weight, "the patient's weight in kg", 0.005, 700)


def _becquerels(drug: Dataset, weight: float, *, is_enhanced: bool) -> float:
    """The standard has MBq in enhanced PET and Bq elsewhere, and both are found in each."""
    meaning, is_person = "the injected dose (RadionuclideTotalDose)", weight >= _LIGHTEST_PERSON
    dose = required(drug.get("RadionuclideTotalDose"), meaning, 0.01, 1e11)
    if dose >= _MOST_MEGABECQUERELS:
        return required(dose, f"{meaning} in Bq", 1e6 if is_person else 1e5, 1e11)
    if dose <= _MOST_MILLICURIES and is_person and not is_enhanced:
        raise NoSuv(f"{meaning} is {dose:g}, which could be MBq or mCi, and should be in Bq")
    return dose * 1e6


def _from_other_suv(frame: Frame, kind: str) -> float:
    """The patient's weight over whatever the SUV was normalised by."""
    if kind == "BW":
        return 1.0
    weight, size = _weight(frame), frame.get(None, "PatientSize")
    size = required(size, "the patient's height in m (PatientSize)", 0.3, 250)
    height = required(size if size > 3 else size * 100, "the patient's height in cm", 30, 250)
    if kind == "BSA":
        return float(weight * 1000 / (0.007184 * height**0.725 * weight**0.425 * 1e4))
    ratio, bmi = (weight / height) ** 2, weight / (height / 100) ** 2
    masses = {  # of a man and of a woman, in kg
        "LBM": (1.10 * weight - 120 * ratio, 1.07 * weight - 148 * ratio),
        "LBMJAMES128": (1.10 * weight - 128 * ratio, 1.07 * weight - 148 * ratio),
        "LBMJANMA": (9270 * weight / (6680 + 216 * bmi), 9270 * weight / (8780 + 244 * bmi)),
        "IBW": (48.0 + 1.06 * (height - 152), 45.5 + 0.91 * (height - 152)),
    }
    if kind not in masses:
        raise NoSuv(f"its SUV type is {kind}, which does not lead back to body weight")
    man, woman = masses[kind]
    mass = {"M": man, "F": woman, "O": (man + woman) / 2}.get(frame.get(None, "PatientSex"))
    if mass is None:
        raise NoSuv(f"its SUV type is {kind}, and the patient's sex (PatientSex) is missing")
    return weight / required(mass, f"the mass in kg that its SUV type {kind} divides by", 1, 700)
