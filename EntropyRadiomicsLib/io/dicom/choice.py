"""Which of a folder's files are the image."""

from __future__ import annotations

from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from EntropyRadiomicsLib.core.arrays import Floats
from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.wording import listing
from EntropyRadiomicsLib.io.addresses import Address, address
from EntropyRadiomicsLib.io.dicom import files
from EntropyRadiomicsLib.io.dicom.files import Frame, parsing
from EntropyRadiomicsLib.io.dicom.masks.references import References
from EntropyRadiomicsLib.io.dicom.planes import ORIENTATION, Planes, planes_of
from EntropyRadiomicsLib.io.dicom.repeats import PASS_TAGS, Repeat, has_twins, volumes_of
from EntropyRadiomicsLib.io.dicom.stacking import separate_stacks
from EntropyRadiomicsLib.io.formats import damaged
from EntropyRadiomicsLib.io.limits import check_voxels

_ROUND_OFF_MM = 0.5
_VOLUME_TAGS = (
    ("FrameContentSequence", "TemporalPositionIndex"),
    (None, "EchoNumbers"),
    ("MREchoSequence", "EffectiveEchoTime"),
    ("MRDiffusionSequence", "DiffusionBValue"),
    *PASS_TAGS,
)


def chosen_frames(source: Path, mask: References, warnings: list[str]) -> tuple[list[Frame], int | None]:
    """The frames of one file, or of a folder's series: the only one, that of `folder#number`, or that of the mask.

    Also the number of the volume or channel that the path chooses among them.
    """
    place = address(source)
    series = _all_series(place.path, place.choices)
    with parsing(source):
        wanted, number = _choices(series, place)
        members = series[_chosen_series(series, place.path, wanted, mask)]
        if number is not None and _is_cine(members):
            return [_cine_frame(members[0], number)], None
        members = stack_members(members, warnings)
        count = sum(int(one.dataset.get("NumberOfFrames") or 1) for one in members)
        check_voxels(str(source), (members[0].dataset.Columns, members[0].dataset.Rows, count))
        return [frame for one in members for frame in files.frames_of(one.path, one.dataset)], number


def stack_members(members: list[Frame], warnings: list[str]) -> list[Frame]:
    """A series' files, without the pictures that only show where its slices lie."""
    return _without_key_picture([one for one in members if not _is_localizer(one)] or members, warnings)


def chosen_volume(
    frames: list[Frame], heights: Floats, source: Path, number: int | None, mask: References, warnings: list[str]
) -> NDArray[np.intp]:
    """The frames of the series' only volume, of the one of that number, or of the one that the mask is on."""
    volumes = volumes_of(frames, heights)
    if len(volumes) == 1:
        return volumes[0].frames
    if number is not None and 1 <= number <= len(volumes):
        return volumes[number - 1].frames
    if number is None and (named := _volume_of_the_mask(frames, heights, volumes, mask)) is not None:
        warnings.append(_note_on_volume(named, volumes))
        return named
    offered = (f"#{at} ({one.title})".removesuffix(" ()") for at, one in enumerate(volumes, 1))
    start = str(source) if number is None else str(source).rpartition("#")[0]
    if "#" not in Path(start).name and Path(start).is_dir():
        start += f"#{series_number(frames[0])}"
    advice = f"Choose from {listing(offered, 30)} by adding it to the path, as in {start}#1."
    raise InputError(
        f"{source} has several images at one position, or several passes over it, as echoes, b-values, phases or "
        f"time points give. {advice if volumes else 'Put those of one volume in a folder of their own.'}"
    )


def stack_of_the_mask(
    chosen: NDArray[np.intp], planes: Planes, mask: References, warnings: list[str]
) -> NDArray[np.intp]:
    """The chosen frames from low to high; of far-apart stacks, only the one that the mask is on, if any."""
    heights = planes.heights[chosen]
    stacks = separate_stacks(heights)
    order = np.concatenate(stacks)
    if len(stacks) > 1 and (drawn := mask.heights(planes.axes[0])).size:
        for stack in stacks:
            low, high = heights[stack[[0, -1]]]
            if len(stack) > 1 and low - _ROUND_OFF_MM <= drawn.min() and drawn.max() <= high + _ROUND_OFF_MM:
                order = stack
    if len(order) < len(chosen):
        warnings.append(
            f"the series has separate stacks. The image is the {len(order)} slices of the stack that the mask lies in, "
            f"without the other {len(chosen) - len(order)}"
        )
    return np.asarray(chosen[order])


def _note_on_volume(chosen: NDArray[np.intp], volumes: list[Repeat]) -> str:
    which = next((f" #{at} of {len(volumes)}," for at, one in enumerate(volumes, 1) if chosen[0] in one.frames), "")
    return f"the series has several volumes. The image is{which} the one that the mask was drawn on"


def _volume_of_the_mask(
    frames: list[Frame], heights: Floats, volumes: list[Repeat], mask: References
) -> NDArray[np.intp] | None:
    """The volume that has all frames which the mask names. In a ragged series, one tag may still mark it."""
    drawn = [one.frames for one in volumes if any(frames[at].reference in mask.instances for at in one.frames)]
    if volumes:
        return drawn[0] if len(drawn) == 1 else None
    for tag in _VOLUME_TAGS:
        values = np.array([str(frame.get(*tag)) for frame in frames])
        named = {value for value, frame in zip(values, frames, strict=True) if frame.reference in mask.instances}
        chosen = np.flatnonzero(values == named.pop()) if len(named) == 1 else np.arange(len(frames))
        if chosen.size < len(frames) and not has_twins(heights[chosen]):
            return chosen
    return None


def _choices(series: dict[str, list[Frame]], place: Address) -> tuple[str | None, int | None]:
    """The series and the volume that a path asks for. A lone number is a series' if a folder has one of that number."""
    if not place.choices:
        return None, None
    *wanted, last = place.choices
    scans = [members for members in series.values() if not all(map(is_accessory, members))] or list(series.values())
    if not wanted:
        is_series = any(last in (uid, series_number(members[0])) for uid, members in series.items())
        if (is_series and place.path.is_dir()) or len(scans) > 1 or not _has_parts(scans[0]):
            return (None, None) if last == "1" and place.path.is_file() else (last, None)
    return next(iter(wanted), None), place._replace(choices=(last,)).volume_number()


def _has_parts(members: list[Frame]) -> bool:
    """Whether a series has several channels or volumes."""
    if members[0].dataset.get("SamplesPerPixel", 1) > 1 or _is_cine(members):
        return True
    frames = [frame for one in stack_members(members, []) for frame in files.frames_of(one.path, one.dataset)]
    planes = planes_of(frames, str(members[0].path.parent))
    return planes is not None and len(volumes_of(frames, planes.heights)) != 1


def _is_cine(members: list[Frame]) -> bool:
    return len(members) == 1 and files.is_cine(members[0].dataset)


def _cine_frame(first: Frame, number: int) -> Frame:
    if not 1 <= number <= (count := int(first.dataset.NumberOfFrames)):
        raise InputError(f"{first.path} has no frame {number}. Choose from #1 to #{count}.")
    return Frame(first.path, first.dataset, number - 1)


def series_number(frame: Frame) -> str:
    """What follows `#` to choose the frame's series: its number or, without one, its UID."""
    number = str(frame.dataset.get("SeriesNumber") or "")
    return number if number.isdecimal() else str(frame.dataset.get("SeriesInstanceUID"))


def _all_series(path: Path, choices: tuple[str, ...] = ()) -> dict[str, list[Frame]]:
    """The first frame of each image file, by series. Copies, and files that are not images, are passed over."""
    series: dict[str, list[Frame]] = defaultdict(list)
    seen = set()
    for file in files.series_files(files.dicom_files(path), choices):
        try:
            dataset = files.read_header(file)
            if not files.has_pixels(dataset):
                raise damaged(file, "it has no pixels")
        except InputError:
            if files.role(file) == "image":
                raise
            continue
        with parsing(file):
            copy = (dataset.get("SOPInstanceUID") or file, str(dataset.get("ImagePositionPatient")))
            if copy not in seen and files.sop_class(dataset) not in files.SEG:
                seen.add(copy)
                series[str(dataset.get("SeriesInstanceUID"))].append(Frame(file, dataset, 0))
    if not series:
        raise InputError(
            f"{path} holds no DICOM image. Give a series' folder as the image, and an RTSTRUCT or SEG as the mask."
        )
    return series


def _chosen_series(series: dict[str, list[Frame]], folder: Path, wanted: str | None, mask: References) -> str:
    numbers = {uid: series_number(members[0]) for uid, members in series.items()}
    uids = [uid for uid in series if wanted in (None, uid, numbers[uid])]
    if len(uids) > 1:
        by_slices = [uid for uid in uids if any(one.reference in mask.instances for one in series[uid])]
        uids = by_slices or [uid for uid in uids if uid in mask.series] or uids
    if len(uids) > 1:
        uids = [uid for uid in uids if not all(map(is_accessory, series[uid]))] or uids
    if len(uids) == 1:
        return uids[0]
    is_numbered = len(set(numbers.values())) == len(numbers)
    choices = {numbers[uid] if is_numbered else uid: members for uid, members in series.items()}
    offered = (f"#{key} ({of[0].dataset.get('Modality')}, {len(of)} files)" for key, of in choices.items())
    problem = "several DICOM series" if uids else f"no DICOM series {wanted}"
    raise InputError(
        f"{folder} holds {problem}. Choose from {listing(offered, 30)} by adding it to the path, as in "
        f"{folder}#{next(iter(choices))}, or put one series in a folder of its own."
    )


def _is_localizer(frame: Frame) -> bool:
    return "LOCALIZER" in (frame.dataset.get("ImageType") or ())


def is_accessory(frame: Frame) -> bool:
    """Whether it is what an export puts beside a scan: a scout view, a dose grid, or a capture of a dose report."""
    is_capture = "Secondary Capture" in files.sop_class(frame.dataset).name
    is_placed = frame.get(ORIENTATION, "ImageOrientationPatient")
    return _is_localizer(frame) or frame.dataset.get("Modality") == "RTDOSE" or (is_capture and not is_placed)


def _without_key_picture(members: list[Frame], warnings: list[str]) -> list[Frame]:
    """A reformatted series often starts with one picture, in another plane, that shows where its slices lie."""
    if len(members) < 4 or any(one.groups for one in members):
        return members
    planes = [one.numbers(ORIENTATION, "ImageOrientationPatient", 6) for one in members]
    keys = [None if plane is None else tuple(np.round(plane) + 0.0) for plane in planes]
    ((usual, count),) = Counter(keys).most_common(1)
    if count != len(members) - 1 or usual is None:
        return members
    warnings.append("one image of the series is in another plane than the rest, and is left out")
    return [one for one, key in zip(members, keys, strict=True) if key == usual]
