"""How much of a PET's dose is left at the time to which its pixels are corrected."""

from __future__ import annotations

import math
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any

import numpy as np
from pydicom import Dataset

from EntropyRadiomicsLib.core.arrays import Floats
from EntropyRadiomicsLib.io.dicom.files import Frame
from EntropyRadiomicsLib.io.dicom.pet.times import DAY, FRAME_CONTENT, Clock, on_the_day_of, private_value

_MOST_HALF_LIVES = 10
_LONGEST_SCAN = 3 * 3600
_GE_SCAN, _GE_INJECTION = (0x0009, 0x0D, "GEMS_PETD_01", "GE"), (0x0009, 0x3B, "GEMS_PETD_01", "GE")
_SIEMENS_DECAY = (0x0071, 0x22, "SIEMENS MED PT", "SIEMENS")
_HALF_LIVES = {  # in seconds, by the SNOMED CT and the older SNOMED RT code of the radionuclide
    code: seconds
    for *codes, seconds in (
        ("77004003", "C-111A1", 6586.2),  # F-18
        ("35337001", "C-131A3", 4062.6),  # Ga-68
        ("40565003", "C-105A1", 1221.8),  # C-11
        ("21576001", "C-107A1", 597.9),  # N-13
        ("3932008", "C-127A2", 45_724),  # Cu-64
        ("63360001", "C-168A4", 282_276),  # Zr-89
    )
    for code in codes
}


class NoSuv(Exception):
    """Why there is no SUV. It quotes no date."""


def required(value: Any, meaning: str, low: float, high: float) -> float:
    number = float(value or 0)
    if not low <= number <= high:
        raise NoSuv(f"{meaning} is {f'implausible, {number:g}' if number else 'missing'}")
    return number


@dataclass(frozen=True)
class Decay:
    """The frames of one series, and the item that describes its radiopharmaceutical."""

    frames: list[Frame]
    drug: Dataset
    warnings: list[str]

    def shares_left(self) -> Floats:
        """One share for all frames or, if they are not corrected for decay, one for each."""
        first = self.frames[0]
        correction = first.get(None, "DecayCorrection") or first.get(None, "DecayCorrected")
        if correction == "ADMIN":
            return np.ones(1)
        if correction in ("NONE", "NO"):  # each frame holds the mean activity over its own duration
            elapsed = [self._since_injection(self.clock.acquired(one)) + self._to_mean(one) for one in self.frames]
        elif correction in ("START", "YES"):
            elapsed = [self._since_injection(self._start())]
        else:
            raise NoSuv("it does not say to what time decay was corrected (DecayCorrection)")
        return 0.5 ** (np.array(elapsed) / self.half_life)

    @cached_property
    def clock(self) -> Clock:
        return Clock(self.frames[0])

    @cached_property
    def half_life(self) -> float:
        (code, *_) = self.drug.get("RadionuclideCodeSequence") or [Dataset()]
        stated = self.drug.get("RadionuclideHalfLife") or _HALF_LIVES.get(code.get("CodeValue"))
        return required(stated, "the half-life in seconds (RadionuclideHalfLife)", 10, 1e8)

    def _to_mean(self, frame: Frame) -> float:
        """The seconds from the start of a frame to the moment of its mean activity."""
        duration = required(_milliseconds(frame), "the frame's duration in ms (ActualFrameDuration)", 1, 1e8) / 1000
        rate = math.log(2) / self.half_life
        return math.log(rate * duration / -math.expm1(-rate * duration)) / rate

    def _start(self) -> datetime | None:
        """The moment to which all frames are corrected."""
        first, clock = self.frames[0], self.clock
        if stated := clock.moment(first.get(None, "DecayCorrectionDateTime")):
            return stated
        acquired = [(moment, frame) for frame in self.frames if (moment := clock.acquired(frame))]
        ges, siemens = (clock.moment(private_value(first.dataset, *tag)) for tag in (_GE_SCAN, _SIEMENS_DECAY))
        if not acquired:
            return ges or siemens or clock.series
        begun, frame = min(acquired, key=lambda pair: (pair[0], pair[1].number(None, "FrameReferenceTime", 0)))
        recovered = self._recovered_start(begun, frame)
        slack = float(_milliseconds(frame) or 0) / 2000 + 60
        series = clock.series and on_the_day_of(clock.series, begun)
        is_certain = series and recovered and _apart(series, begun) <= 1 and _apart(recovered, begun) <= slack
        # Anonymisers shift the public dates and leave the private ones. Siemens' only repeats its series time.
        private = ges or (None if is_certain else siemens)
        if private and _is_just_before(start := on_the_day_of(private, begun), begun):
            other = series if is_certain else None
        else:
            start, other = self._series_start(series, begun, recovered), recovered
        if other and _apart(start, other) > slack:
            change = 0.5 ** ((start - other).total_seconds() / self.half_life) - 1
            self.warnings.append(
                "the PET's header gives two times for the start of the scan. By the frame times, which are not used, "
                f"SUVs would differ by {change:+.0%}"
            )
        return start

    def _series_start(self, series: datetime | None, begun: datetime, recovered: datetime | None) -> datetime:
        """The series time, unless a workstation or an anonymiser put another in its place."""
        stated = self.clock.series
        if series and stated and (_apart(series, begun) <= 1 or (stated < begun and _is_just_before(series, begun))):
            return series
        if recovered:
            return recovered
        if series and _apart(series, begun) <= 60:
            return begun
        raise NoSuv("its series time is not that of its acquisition, so the start of the scan is unknown")

    def _recovered_start(self, begun: datetime, frame: Frame) -> datetime | None:
        """A frame's reference time counts from the start of the scan to its mean activity; GE's, to its own start."""
        offset = frame.numbers(None, "FrameReferenceTime", 1)
        if offset is None:
            return None
        is_from_start = str(frame.dataset.get("Manufacturer")).upper().startswith("GE")
        if not is_from_start and not (offset[0] and _milliseconds(frame)):
            return None
        return begun + timedelta(seconds=(0 if is_from_start else self._to_mean(frame)) - offset[0] / 1000)

    def _since_injection(self, moment: datetime | None) -> float:
        """In seconds. The header may give the injection as a date and time, as a time alone, or as both."""
        dated = self.clock.moment(self.drug.get("RadiopharmaceuticalStartDateTime"))
        timed = self.clock.on(moment, self.drug.get("RadiopharmaceuticalStartTime")) if moment else None
        longest = _MOST_HALF_LIVES * self.half_life
        if dated is None and (timed is None or longest >= DAY):
            dated = self.clock.moment(private_value(self.frames[0].dataset, *_GE_INJECTION))
        if moment is None or not (dated or timed):
            raise NoSuv("the time of the injection or of the scan is missing")
        if longest >= DAY:
            if dated is None:
                raise NoSuv("the tracer lasts for days, and the date of the injection is missing")
            readings = [(moment - one).total_seconds() for one in (dated, timed and on_the_day_of(timed, dated)) if one]
        else:
            readings = [_within_a_day(injected, moment) for injected in (dated, timed) if injected]
            if dated and self.clock.has_dates and DAY <= (moment - dated).total_seconds() < 2 * DAY:
                readings = [(moment - dated).total_seconds()]  # too near to be the work of an anonymiser
        plausible = [seconds for seconds in readings if -min(600, self.half_life) <= seconds <= longest]
        if not plausible:
            raise NoSuv(f"the scan is {readings[0] / 3600:.3g} hours after the injection, which is implausible")
        if max(plausible) - min(plausible) <= 60:
            return plausible[0]
        if self.clock.is_of_unknown_zone(self.drug.get("RadiopharmaceuticalStartDateTime")):
            return plausible[1]  # the time alone is on the scan's clock
        raise NoSuv("it gives two times for the injection (RadiopharmaceuticalStartDateTime and StartTime)")


def _milliseconds(frame: Frame) -> Any:
    return frame.get(None, "ActualFrameDuration") or frame.get(FRAME_CONTENT, "FrameAcquisitionDuration")


def _apart(one: datetime, other: datetime) -> float:
    return abs((one - other).total_seconds())


def _is_just_before(start: datetime, begun: datetime) -> bool:
    return -60 <= (begun - start).total_seconds() <= _LONGEST_SCAN


def _within_a_day(injected: datetime, moment: datetime) -> float:
    """The seconds by the clock alone, across midnight if need be: anonymisers often shift only some dates."""
    return ((moment - injected).total_seconds() + 600) % DAY - 600
