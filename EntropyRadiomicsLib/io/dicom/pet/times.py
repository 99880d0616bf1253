"""A DICOM series' dates and times, all on the clock of the place where it was scanned."""

from __future__ import annotations

import re
from dataclasses import dataclass
from datetime import datetime, timedelta, tzinfo
from functools import cached_property

from pydicom import Dataset
from pydicom.tag import Tag
from pydicom.valuerep import DA, DT, TM

from EntropyRadiomicsLib.io.dicom.files import Frame

DAY = 86_400
FRAME_CONTENT = "FrameContentSequence"
_NO_DATE = "19000101"


@dataclass(frozen=True)
class Clock:
    """Reads the times of the series that this frame belongs to."""

    first: Frame

    @cached_property
    def zone(self) -> tzinfo | None:
        """The zone of every time that has no offset of its own, where the header tells."""
        if offset := self.first.dataset.get("TimezoneOffsetFromUTC"):
            return datetime.strptime(offset.strip(), "%z").tzinfo
        stamps = (_acquisition_stamp(self.first), self.first.get(None, "DecayCorrectionDateTime"))
        return next(filter(None, (DT(str(stamp)).tzinfo for stamp in stamps if _is_dated(stamp))), None)

    @property
    def has_dates(self) -> bool:
        return bool(self._date or _acquisition_stamp(self.first))

    @cached_property
    def series(self) -> datetime | None:
        return self.on(DA(self._date or _NO_DATE), self.first.get(None, "SeriesTime"))

    @property
    def _date(self) -> str | None:
        return next(filter(_is_dated, (self.first.get(None, key) for key in ("SeriesDate", "AcquisitionDate"))), None)

    def acquired(self, frame: Frame) -> datetime | None:
        """When the frame began."""
        date, time = frame.get(None, "AcquisitionDate"), frame.get(None, "AcquisitionTime")
        date = date if _is_dated(date) else None
        if not time:
            return self.moment(_acquisition_stamp(frame))
        moment = self.on(DA(date or self._date or _NO_DATE), time)
        return on_the_day_of(moment, self.series) if moment and self.series and not date else moment

    def moment(self, stamp: object) -> datetime | None:
        """A date with its time of day; None for less than that."""
        if not stamp or not re.match(r"\d{12}", str(stamp)):
            return None
        parsed = DT(str(stamp) if _is_dated(stamp) else _NO_DATE + str(stamp)[len(_NO_DATE) :])
        moment = datetime.combine(parsed.date(), parsed.timetz())
        return (moment.astimezone(self.zone) if moment.tzinfo and self.zone else moment).replace(tzinfo=None)

    def on(self, day: datetime | DA, time: object) -> datetime | None:
        return datetime.combine(day, TM(str(time).replace(":", ""))) if time else None

    def is_of_unknown_zone(self, stamp: object) -> bool:
        """Whether the stamp has an offset from UTC that the series' own times cannot be compared with."""
        return self.zone is None and re.search("[+-]", str(stamp)) is not None


def on_the_day_of(moment: datetime, other: datetime) -> datetime:
    """The moment, moved by whole days to within twelve hours of the other."""
    return moment + timedelta(days=round((other - moment).total_seconds() / DAY))


def private_value(dataset: Dataset, group: int, element: int, creator: str, maker: str) -> str:
    """A vendor's text, from its own block or, where that lost its name, from the usual place in the vendor's files."""
    if creator in dataset.private_creators(group):
        tag = dataset.private_block(group, creator).get_tag(element)
    elif (group, 0x10) not in dataset and str(dataset.get("Manufacturer")).upper().startswith(maker):
        tag = Tag(group, 0x1000 + element)
    else:
        return ""
    value = dataset[tag].value if tag in dataset else None
    return (value.decode("ascii", "replace") if isinstance(value, bytes) else str(value or "")).strip("\0 ")


def _is_dated(value: object) -> bool:
    """Whether it starts with a real date, and not with an anonymiser's 00000000 or 00010101."""
    return re.match("1[89]|2[01]", str(value)) is not None


def _acquisition_stamp(frame: Frame) -> str | None:
    return frame.get(FRAME_CONTENT, "FrameAcquisitionDateTime") or frame.get(None, "AcquisitionDateTime") or None
