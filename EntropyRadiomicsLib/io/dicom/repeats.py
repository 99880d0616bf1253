"""The volumes of a series that covers the patient several times: its time points, echoes or b-values."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydicom.multival import MultiValue

from EntropyRadiomicsLib.core.arrays import Floats
from EntropyRadiomicsLib.io.dicom.files import Frame
from EntropyRadiomicsLib.io.dicom.planes import SAME_PLANE
from EntropyRadiomicsLib.io.dicom.stacking import is_even

PASS_TAGS = ((None, "TemporalPositionIdentifier"), (None, "AcquisitionNumber"))
"""What tells apart passes whose slices lie between each other's."""
_TRAITS = {  # what all frames of a volume share, in the order that volumes are counted in
    "time point {:g}": (("FrameContentSequence", "TemporalPositionIndex"), (None, "TemporalPositionIdentifier")),
    "echo time {:g} ms": (("MREchoSequence", "EffectiveEchoTime"), (None, "EchoTime")),
    "echo {:g}": ((None, "EchoNumbers"),),
    "b = {:g}": (("MRDiffusionSequence", "DiffusionBValue"),),
}
_PRIVATE_B_VALUES = (
    (0x0019, 0x0C, "SIEMENS MR HEADER"),
    (0x2001, 0x03, "Philips Imaging DD 001"),
    (0x0043, 0x39, "GEMS_PARM_01"),  # the first of four numbers
)
_GE_BIAS = 1e9  # which some of its software adds to the b-value
_ORDER = (  # the order in which the frames at one position were made
    (None, "AcquisitionNumber"),
    (None, "TriggerTime"),
    (None, "FrameReferenceTime"),
    ("FrameContentSequence", "DimensionIndexValues"),
    (None, "InstanceNumber"),
)


class Repeat(NamedTuple):
    """One volume: the places of its frames in the series, and what sets it apart, in words."""

    frames: NDArray[np.intp]
    title: str


def volumes_of(frames: list[Frame], heights: Floats) -> list[Repeat]:
    """The volumes in order. There are none if they cannot be told apart."""
    if not has_twins(heights):
        return _passes(frames, heights)
    order = np.argsort(heights)
    positions = np.split(order, 1 + np.flatnonzero(np.diff(heights[order]) >= SAME_PLANE))
    depth, traits = max(map(len, positions)), list(map(_traits, frames))
    phases = [(*own, _numbers(frame, *PASS_TAGS[1])) for own, frame in zip(traits, frames, strict=True)]
    for keys in (traits, phases):
        groups = _grouped(keys)
        if len(groups) == depth and not any(has_twins(heights[group]) for group in groups):
            break
    else:
        groups = _by_rank(frames, traits, positions)
    return [Repeat(group, _title(traits[group[0]], traits)) for group in groups]


def has_twins(heights: Floats) -> bool:
    return bool(np.diff(np.sort(heights)).min(initial=np.inf) < SAME_PLANE)


def _passes(frames: list[Frame], heights: Floats) -> list[Repeat]:
    # An MR scanner may fill one even stack in two interleaved acquisitions.
    if not is_even(np.sort(heights)) or frames[0].dataset.get("Modality") == "CT":
        for tag in PASS_TAGS:
            keys = [_numbers(frame, *tag) for frame in frames]
            ordered = [keys[at] for at in np.argsort(heights)]
            changes = sum(one != other for one, other in pairwise(ordered))
            if changes > max(2 * len(set(keys)), len(keys) / 4):  # they keep coming back to values that they had left
                return [Repeat(group, "") for group in _grouped(keys)]
    return [Repeat(np.arange(len(frames)), "")]


def _by_rank(frames: list[Frame], traits: list[tuple[Any, ...]], positions: list[Any]) -> list[NDArray[np.intp]]:
    """The Nth frame of each position is the Nth volume's, provided that no position lacks one or has a tie."""
    keys = [
        (*own, *(_numbers(frame, *tag) for tag in _ORDER), frame.index)
        for own, frame in zip(traits, frames, strict=True)
    ]
    depth = max(map(len, positions))
    if any(len({keys[at] for at in position}) != depth for position in positions):
        return []
    groups = list(np.array([sorted(position, key=keys.__getitem__) for position in positions]).T)
    directions = [_numbers(frame, None, "DiffusionGradientOrientation") for frame in frames]
    ranks = {directions[group[0]]: rank for rank, group in enumerate(groups)}
    if ranks.keys() == set(directions) and any(len({directions[at] for at in group}) > 1 for group in groups):
        # Philips may number its instances at random, so the first position's order serves for all.
        keys = [(traits[at], ranks[directions[at]], key) for at, key in enumerate(keys)]
        groups = list(np.array([sorted(position, key=keys.__getitem__) for position in positions]).T)
    return groups if all(len({traits[at] for at in group}) == 1 for group in groups) else []


def _grouped(keys: Sequence[Any]) -> list[NDArray[np.intp]]:
    places = defaultdict(list)
    for at, key in enumerate(keys):
        places[key].append(at)
    return [np.array(places[key]) for key in sorted(places)]


def _traits(frame: Frame) -> tuple[Any, ...]:
    """The numbers of `_TRAITS`, then the kind of image, which tells magnitude from phase and water from fat."""
    *others, b_value = (next(filter(None, (_numbers(frame, *tag) for tag in tags)), ()) for tags in _TRAITS.values())
    kind = frame.get("MRImageFrameTypeSequence", "FrameType") or frame.dataset.get("ImageType") or ()
    b_value = tuple(value % _GE_BIAS for value in b_value or _private_b_value(frame))
    return (*others, b_value, tuple(kind)[2:])


def _private_b_value(frame: Frame) -> tuple[float, ...]:
    for tag in _PRIVATE_B_VALUES:
        try:
            value = frame.dataset.get_private_item(*tag).value
        except KeyError:
            continue
        first = value[0] if isinstance(value, MultiValue) and value else value
        if isinstance(first, int | float):
            return (float(first),)
    return ()


def _numbers(frame: Frame, group: str | None, keyword: str) -> tuple[float, ...]:
    value = frame.get(group, keyword)
    try:
        return () if value is None else tuple(np.array(value, float).ravel().tolist())
    except ValueError:  # it is empty, or an anonymiser put text there
        return ()


def _title(own: tuple[Any, ...], traits: list[tuple[Any, ...]]) -> str:
    """The traits in which the volumes differ."""
    differs = [len(set(values)) > 1 for values in zip(*traits, strict=True)]
    words = [text.format(*value) for text, value, shown in zip(_TRAITS, own, differs, strict=False) if shown and value]
    return ", ".join([*words, *[" ".join(own[-1])] * differs[-1]])
