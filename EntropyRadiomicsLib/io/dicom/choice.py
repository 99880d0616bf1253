"""Which of a folder's files are the image."""

from __future__ import annotations

from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from EntropyRadiomicsLib.core.arrays import Floats
from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.wording import listing
from EntropyRadiomicsLib.io.dicom import files
from EntropyRadiomicsLib.io.dicom.files import Frame, parsing
from EntropyRadiomicsLib.io.dicom.masks.references import References
from EntropyRadiomicsLib.io.dicom.planes import ORIENTATION, SAME_PLANE, Planes
from EntropyRadiomicsLib.io.dicom.stacking import is_even, separate_stacks
from EntropyRadiomicsLib.io.formats import damaged, split_series
from EntropyRadiomicsLib.io.limits import check_voxels

_ROUND_OFF_MM = 0.5
_VOLUME_TAGS = (  # what tells apart the volumes of one series
    ("FrameContentSequence", "TemporalPositionIndex"),
    (None, "EchoNumbers"),
    ("MREchoSequence", "EffectiveEchoTime"),
    ("MRDiffusionSequence", "DiffusionBValue"),
    (None, "TemporalPositionIdentifier"),
    (None, "AcquisitionNumber"),
)


def chosen_frames(source: Path, mask: References, warnings: list[str]) -> list[Frame]:
    """The frames of one file, or of a folder's series: the only one, that of `folder#number`, or that of the mask."""
    series = _all_series(split_series(source)[0])
    with parsing(source):
        members = series[_chosen_series(series, source, mask)]
        members = [one for one in members if not _is_localizer(one)] or members
        count = sum(int(one.dataset.get("NumberOfFrames") or 1) for one in members)
        check_voxels(str(source), (members[0].dataset.Columns, members[0].dataset.Rows, count))
        members = _without_key_picture(members, warnings)
        return [frame for one in members for frame in files.frames_of(one.path, one.dataset)]


def frames_of_the_mask(frames: list[Frame], planes: Planes, mask: References, warnings: list[str]) -> NDArray[np.intp]:
    """The frames from low to high; of several volumes or far-apart stacks, only the one that the mask is on, if any."""
    chosen = _volume_of_the_mask(frames, planes.heights, mask)
    heights = planes.heights[chosen]
    stacks = separate_stacks(heights)
    order = np.concatenate(stacks)
    if len(stacks) > 1 and (drawn := mask.heights(planes.axes[0])).size:
        for stack in stacks:
            low, high = heights[stack[[0, -1]]]
            if len(stack) > 1 and low - _ROUND_OFF_MM <= drawn.min() and drawn.max() <= high + _ROUND_OFF_MM:
                order = stack
    if len(order) < len(frames):
        warnings.append(
            f"the series has separate stacks. The image is the {len(order)} slices of the stack that the mask lies in, "
            f"without the other {len(frames) - len(order)}"
        )
    return np.asarray(chosen[order])


def _volume_of_the_mask(frames: list[Frame], heights: Floats, mask: References) -> NDArray[np.intp]:
    """InputError if the series covers the patient several times, and the mask does not say which of them it is on."""
    everything = np.arange(len(frames))
    has_twins = _has_twins(heights)
    # An MR scanner may fill one even stack in two interleaved acquisitions.
    if not has_twins and is_even(np.sort(heights)) and frames[0].dataset.get("Modality") != "CT":
        return everything
    has_several = has_twins
    for tag in _VOLUME_TAGS if has_twins else _VOLUME_TAGS[-2:]:
        values = np.array([str(frame.get(*tag)) for frame in frames])
        if not (has_twins or _interleave(heights, values)):
            continue
        has_several = True
        named = {value for value, frame in zip(values, frames, strict=True) if frame.reference in mask.instances}
        chosen = everything[values == named.pop()] if len(named) == 1 else everything
        if chosen.size < everything.size and not _has_twins(heights[chosen]):
            return chosen
    if has_several:
        raise InputError(
            f"{frames[0].path.parent} has several images at one position, or several passes over it, as echoes, "
            "b-values, phases or time points give. Put those of one volume in a folder of their own."
        )
    return everything


def _has_twins(heights: Floats) -> bool:
    return bool(np.diff(np.sort(heights)).min(initial=np.inf) < SAME_PLANE)


def _interleave(heights: Floats, values: NDArray[np.str_]) -> bool:
    """Whether, from low to high, the frames keep coming back to values that they had left."""
    ordered = values[np.argsort(heights)]
    return int((ordered[1:] != ordered[:-1]).sum()) > max(2 * len(set(values)), len(values) / 4)


def _all_series(path: Path) -> dict[str, list[Frame]]:
    """The first frame of each image file, by series. Copies, and files that are not images, are passed over."""
    series: dict[str, list[Frame]] = defaultdict(list)
    seen = set()
    for file in files.dicom_files(path):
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


def _chosen_series(series: dict[str, list[Frame]], source: Path, mask: References) -> str:
    folder, wanted = split_series(source)
    numbers = {uid: str(members[0].dataset.get("SeriesNumber") or uid) for uid, members in series.items()}
    uids = [uid for uid in series if wanted in (None, uid, numbers[uid])]
    if len(uids) > 1:
        by_slices = [uid for uid in uids if any(one.reference in mask.instances for one in series[uid])]
        uids = by_slices or [uid for uid in uids if uid in mask.series] or uids
    if len(uids) > 1:
        uids = [uid for uid in uids if not all(map(_is_accessory, series[uid]))] or uids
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


def _is_accessory(frame: Frame) -> bool:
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
