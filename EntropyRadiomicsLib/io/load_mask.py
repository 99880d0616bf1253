"""The regions of a segmentation, on an image's grid."""

from __future__ import annotations

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from EntropyRadiomicsLib.core.case import Source
from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.segments import TrainedSegments
from EntropyRadiomicsLib.core.volume import Region, Volume
from EntropyRadiomicsLib.core.wording import listing
from EntropyRadiomicsLib.io.formats import existing, file_format
from EntropyRadiomicsLib.io.load_image import read_raster
from EntropyRadiomicsLib.io.masks.labelmaps import label_segments
from EntropyRadiomicsLib.io.masks.segments import Segment, Target

_EMPTY = "is empty. Draw the region and save it again, or leave it out."


@dataclass(frozen=True)
class ForModel:
    """Stands for the segments that a model scores. Its `references` are normalised over, and so are no lesions."""

    trained: TrainedSegments
    references: Sequence[str]


def read_regions(
    source: Source | None,
    image: Volume,
    segments: Sequence[str] | ForModel = (),
    *,
    align: bool = False,
    shared: bool = False,
    warnings: list[str] | None = None,
    left_out: list[str] | None = None,
    check: Callable[[Region], None] = lambda _: None,
) -> tuple[list[Region], list[str]]:
    """The usable regions, and a message for each other segment. InputError if none is usable.

    Args:
        source: The segmentation. With None, the whole image is one region, named "1".
        segments: The names to read, in this order; all of them if empty. A label map's names are its values.
        align: Resample, in patient space, a mask that is on a truly different grid.
        shared: The mask serves several sequences, so it is resampled too, but only within its DICOM frame of reference.
        warnings: Collects what a user should know about how the mask was placed.
        left_out: Collects the names of the segments that a model does not score.
        check: May refuse a region, with an InputError that continues its name.
    """
    if source is None:
        if not isinstance(segments, ForModel) and any(name != "1" for name in segments):
            raise InputError(f"The segment '{segments[0]}' was asked for, but there is no mask. Give the mask.")
        return [_whole(image.array.shape, check)], []
    where = f"the mask {source}" if isinstance(source, str | os.PathLike) else "the mask"
    target = Target(image, align or shared, align, [] if warnings is None else warnings)
    available = _named(_segments(source, target))
    if not available:
        raise InputError(f"T{where[1:]} {_EMPTY}")
    if isinstance(segments, ForModel):
        kept = _for_model(available, segments, target.warnings)
        if left_out is not None:
            left_out += [name for name in available if name not in kept]
        available, segments = kept, ()
    chosen, messages = _choose(available, segments, where) if segments else (available, [])
    regions = []
    for name, segment in chosen.items():
        try:
            region = segment.draw()
            if region is None:
                raise InputError(_EMPTY)
            check(region)
            regions.append(Region(name, region.mask, region.box))
        except InputError as error:
            messages.append(f"Segment '{name}' of {where} {error}")
    if not regions:
        more = f" {len(messages) - 3:,} more segments are unusable too." if len(messages) > 3 else ""
        raise InputError(" ".join(messages[:3]) + more)
    return regions, messages


def _whole(shape: tuple[int, ...], check: Callable[[Region], None]) -> Region:
    z, y, x = (slice(0, size) for size in shape)
    region = Region("1", np.ones(shape, bool), (z, y, x))
    try:
        check(region)
    except InputError as error:
        raise InputError(f"Without a mask, the region is the whole image, and that {error}") from None
    return region


def _segments(source: Source, target: Target) -> list[Segment]:
    kind = file_format(existing(source)) if isinstance(source, str | os.PathLike) else None
    if kind == "imagej":
        from EntropyRadiomicsLib.io.masks.imagej import imagej_segments

        return imagej_segments(Path(str(source)), target.image)
    if kind == "dicom":
        from EntropyRadiomicsLib.io.dicom.masks.load import dicom_segments

        found = dicom_segments(Path(str(source)), target)
        if found is not None:
            return found
    return label_segments(read_raster(source, "The mask"), target)


def _named(available: list[Segment]) -> dict[str, Segment]:
    """The segments under names that differ."""
    named: dict[str, Segment] = {}
    for segment in available:
        name, copy = segment.name.strip(), 1
        while name in named:
            copy += 1
            name = f"{segment.name.strip()} ({copy})"
        named[name] = segment
    return named


def _for_model(named: dict[str, Segment], choice: ForModel, warnings: list[str]) -> dict[str, Segment]:
    references = _choose(named, choice.references, "")[0].values()
    scored, doubts = choice.trained.among([name for name, segment in named.items() if segment not in references])
    warnings += doubts
    return {name: segment for name, segment in named.items() if name in scored or segment in references}


def _choose(named: dict[str, Segment], wanted: Sequence[str], where: str) -> tuple[dict[str, Segment], list[str]]:
    """The wanted segments, and a message for each name that is not there."""
    keys = {name: segment.keys or (name, segment.name.strip()) for name, segment in named.items()}
    chosen, messages = {}, []
    for request in dict.fromkeys(str(name).strip() for name in wanted):
        matches = [name for name in named if request in keys[name]]
        matches = matches or [name for name in named if request.casefold() in map(str.casefold, keys[name])]
        matches = matches or [name for name in named if request == named[name].label][:1]
        chosen.update({request if named[name].keys else name: named[name] for name in matches})
        if not matches:
            offered = listing((f"'{choices[0]}'" for choices in keys.values()), 30)
            messages.append(f"There is no segment '{request}' in {where}. Choose from {offered}.")
    return chosen, messages
