"""Body-weight SUV: activity concentration × weight / (injected dose, decayed to the time that the pixels refer to)."""

from __future__ import annotations

import math
from datetime import datetime, time, timedelta

import numpy as np
from numpy.typing import NDArray
from pydicom import Dataset
from pydicom.valuerep import DA, DT, TM

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.io.dicom.files import Frame

_DAY = 86_400
_MOST_HALF_LIVES = 10
_PHILIPS_SUV_FACTOR, _PHILIPS_ACTIVITY_FACTOR = (0x7053, 0x1000), (0x7053, 0x1009)


class _Unconvertible(Exception):
    """Why there is no SUV. It quotes no date."""


def suv_factors(frames: list[Frame], name: str) -> NDArray[np.float64]:
    """What each frame's rescaled values are multiplied by."""
    datasets = [frame.dataset for frame in frames]
    try:
        acquired = (_moment(one, "Acquisition") for one in datasets)
        first = min(filter(None, acquired), default=None)
        if all(one.get("Units") == "BQML" and one.get("DecayCorrection") != "NONE" for one in datasets):
            return np.full(len(datasets), _factor(datasets[0], first))  # all that it reads belongs to the series
        return np.array([_factor(one, first) for one in datasets])
    except _Unconvertible as error:
        raise InputError(
            f"The PET {name} cannot be converted to SUV: {error}. Export it again with that corrected, "
            "or convert it yourself and give it as NIfTI or NRRD."
        ) from None


def _factor(dataset: Dataset, first_acquired: datetime | None) -> float:
    units, corrections = dataset.get("Units"), dataset.get("CorrectedImage")
    if corrections and "ATTN" not in corrections:
        raise _Unconvertible("it is not corrected for attenuation")
    if units == "GML":
        if (dataset.get("SUVType") or "BW") != "BW":
            raise _Unconvertible(f"its SUV type is {dataset.SUVType}, not body weight")
        return 1.0
    if units == "CNTS" and (factor := _philips(dataset, _PHILIPS_SUV_FACTOR)):
        return factor
    to_becquerels = 1.0 if units == "BQML" else _philips(dataset, _PHILIPS_ACTIVITY_FACTOR) if units == "CNTS" else 0
    if not to_becquerels:
        raise _Unconvertible(f"its units are {units or 'not given'}, not Bq/ml")
    if not dataset.get("RadiopharmaceuticalInformationSequence"):
        raise _Unconvertible("it does not say what dose was injected")
    drug = dataset.RadiopharmaceuticalInformationSequence[0]
    weight = _number(dataset, "PatientWeight", "the patient's weight in kg", 0.005, 700)
    dose = _number(drug, "RadionuclideTotalDose", "the injected dose in Bq", 1e5, 1e11)
    return to_becquerels * weight * 1000 / (dose * _decay(dataset, drug, first_acquired))


def _philips(dataset: Dataset, tag: tuple[int, int]) -> float:
    if "philips" not in str(dataset.get("Manufacturer")).lower() or tag not in dataset:
        return 0.0
    return max(float(dataset[tag].value or 0), 0.0)


def _number(dataset: Dataset, keyword: str, meaning: str, low: float, high: float) -> float:
    value = float(dataset.get(keyword) or 0)
    if not low <= value <= high:
        raise _Unconvertible(f"{meaning} ({keyword}) is {f'implausible, {value:g}' if value else 'missing'}")
    return value


def _decay(dataset: Dataset, drug: Dataset, first_acquired: datetime | None) -> float:
    """The share of the dose that is left at the time to which the pixels are corrected."""
    correction = dataset.get("DecayCorrection")
    if correction == "ADMIN":
        return 1.0
    half_life = _number(drug, "RadionuclideHalfLife", "the half-life in seconds", 10, 1e8)
    if correction == "NONE":
        # Each frame holds the mean activity over its own duration.
        duration = _number(dataset, "ActualFrameDuration", "the frame's duration in ms", 1, 1e8) / 1000
        decays = math.log(2) * duration / half_life
        elapsed = _since_injection(drug, _moment(dataset, "Acquisition"), half_life)
        return 0.5 ** (elapsed / half_life) * -math.expm1(-decays) / decays
    if correction != "START":
        raise _Unconvertible("it does not say to what time decay was corrected (DecayCorrection)")
    start = _moment(dataset, "Series")
    if start and first_acquired and _seconds(first_acquired, start, _DAY / 2) > 1:
        start = _recovered_start(dataset, half_life)  # a workstation put its own time on the series
    return 0.5 ** (_since_injection(drug, start, half_life) / half_life)


def _recovered_start(dataset: Dataset, half_life: float) -> datetime:
    """A frame's reference time counts from the start of the scan to the moment of the frame's mean activity."""
    acquired = _moment(dataset, "Acquisition")
    if not acquired or not dataset.get("FrameReferenceTime") or not dataset.get("ActualFrameDuration"):
        raise _Unconvertible("its series time is later than its acquisition, so the start of the scan is unknown")
    rate = math.log(2) / half_life
    decays = rate * float(dataset.ActualFrameDuration) / 1000
    to_mean = math.log(decays / -math.expm1(-decays)) / rate
    return acquired + timedelta(seconds=to_mean - float(dataset.FrameReferenceTime) / 1000)


def _since_injection(drug: Dataset, moment: datetime | None, half_life: float) -> float:
    stamp, clock = drug.get("RadiopharmaceuticalStartDateTime"), drug.get("RadiopharmaceuticalStartTime")
    has_date = bool(stamp) and len(str(stamp)) >= len("YYYYMMDDHHMM")
    if moment is None or not (has_date or clock):
        raise _Unconvertible("the time of the injection or of the scan is missing")
    injected = _plain(DT(stamp)) if has_date else datetime.combine(moment.date(), _clock(clock))
    longest = _MOST_HALF_LIVES * half_life
    if longest < _DAY:
        elapsed = _seconds(injected, moment, 600)  # dates are often shifted, and this tracer does not last a day
    elif has_date:
        elapsed = (moment - injected).total_seconds()
    else:
        raise _Unconvertible("the tracer lasts for days, and the date of the injection is missing")
    if not -min(600, half_life) <= elapsed <= longest:
        raise _Unconvertible(f"the scan is {elapsed / 3600:.3g} hours after the injection, which is implausible")
    return elapsed


def _seconds(start: datetime, end: datetime, earliest: float) -> float:
    """From start to end by the clock alone, across midnight if need be, and no less than -`earliest`."""
    return ((end - start).total_seconds() + earliest) % _DAY - earliest


def _moment(dataset: Dataset, prefix: str) -> datetime | None:
    date, clock = dataset.get(f"{prefix}Date") or dataset.get("SeriesDate"), dataset.get(f"{prefix}Time")
    return datetime.combine(DA(date or "19000101"), _clock(clock)) if clock else None


def _clock(value: object) -> time:
    return TM(str(value).replace(":", ""))


def _plain(moment: datetime) -> datetime:
    return datetime.combine(moment.date(), moment.time())
