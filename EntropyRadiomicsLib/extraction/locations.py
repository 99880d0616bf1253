"""From a case's files to its locations: the places that each get a row, as every sequence shows them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from EntropyRadiomicsLib.core.case import Case, Source
from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.volume import Box, Region, Volume
from EntropyRadiomicsLib.extraction.pictures import picture_protocol
from EntropyRadiomicsLib.extraction.whole_image import read_sequence
from EntropyRadiomicsLib.io.images.raster import flat_axis_first
from EntropyRadiomicsLib.io.images.volumes import Scan, Unplaced, is_irregular, is_sheared
from EntropyRadiomicsLib.io.load_image import is_vector_or_dicom, read_raster, segmentation_in
from EntropyRadiomicsLib.io.load_mask import read_regions
from EntropyRadiomicsLib.io.masks.matching import has_two_places
from EntropyRadiomicsLib.io.segmented import Segmented
from EntropyRadiomicsLib.preprocess.boxes import CarriedRegion, corner
from EntropyRadiomicsLib.preprocess.orientation import Turn, patient_order, slices_first
from EntropyRadiomicsLib.protocol.model import Protocol


class ImageRegion(NamedTuple):
    """An image, and a region on its grid."""

    image: Volume
    region: Region


_Shown = dict[str, ImageRegion | str]


class Terms(NamedTuple):
    """The protocol as it applies to one sequence, and the warnings that go with each of its rows."""

    protocol: Protocol
    warnings: list[str]


@dataclass
class Location:
    """A segment, or one slice of it. In place of a lesion, a sequence may have the reason that it has none."""

    identity: dict[str, str]
    lesions: _Shown
    terms: dict[str, Terms]


class Problem(NamedTuple):
    """Why a sequence, or one of its segments, could not be read."""

    sequence: str
    message: str


@dataclass
class _Sequence:
    """A sequence's segments by name, and the reason to give for any other. It is `lone` if its mask has just one."""

    absence: str
    lesions: dict[str, ImageRegion] = field(default_factory=dict)
    turn: Turn = field(default_factory=Turn)
    lone: bool = False
    terms: Terms | None = None
    left_out: Sequence[str] = ()


def read_locations(case: Case, protocol: Protocol) -> tuple[list[Location], list[Problem]]:
    """The locations of a case, in the order of its segments and slices, and what could not be read."""
    problems: list[Problem] = []
    sequences = {}
    for name, source in case.images.items():
        try:
            if source is None:
                sequences[name] = _Sequence(f"the case has no {name} image")
            else:
                sequences[name] = _read(case, name, protocol, problems)
        except InputError as error:
            problems.append(Problem(name, str(error)))
            sequences[name] = _Sequence(str(error))
    if all(source is None for source in case.images.values()):
        problems.append(Problem("", "the case has no image. Give the path of at least one"))
    _drop_lone_organs(sequences)
    _pair_lone_segments(list(sequences.values()))

    terms = {name: sequence.terms for name, sequence in sequences.items() if sequence.terms}
    locations = []
    for segment in dict.fromkeys(segment for sequence in sequences.values() for segment in sequence.lesions):
        lesions = {name: sequence.lesions.get(segment, sequence.absence) for name, sequence in sequences.items()}
        lead = next(sequence for sequence in sequences.values() if segment in sequence.lesions)
        if protocol.regions.rows == "lesion" or lead.lesions[segment].image.is_picture:
            locations.append(Location({"segment": segment}, lesions, terms))
        else:
            largest = protocol.regions.rows == "largest_slice"
            slices = _slices(lesions, lead.lesions[segment], flipped=lead.turn.flips[0], largest=largest)
            locations += [Location({"segment": segment, "slice": str(number)}, seen, terms) for number, seen in slices]
    return locations, problems


def turn_for(image: Volume, protocol: Protocol) -> Turn:
    """How the protocol turns an image before anything else."""
    if protocol.preprocess.orientation == "patient":
        return patient_order(image)
    return Turn() if protocol.regions.rows == "lesion" else slices_first(image)


def _read(case: Case, name: str, protocol: Protocol, problems: list[Problem]) -> _Sequence:
    source, mask = case.images[name], case.masks.get(name, case.masks.get(""))
    assert source is not None
    if mask is None and case.masks:
        raise InputError(
            f"it has no mask, though another sequence has. Give one under mask_{name}, or one for all under mask"
        )
    segments = case.segments or (() if mask is None else protocol.regions.segments)
    shared, trained = _is_shared(case, name), case.trained_segments
    found, protocol = read_sequence(source, mask, protocol, name, segments, shared=shared, trained=trained)
    problems += [Problem(name, message) for message in found.problems]
    pairs = found.separately()
    if mask is not None and protocol.preprocess.resample and protocol.preprocess.resample.grid == "corner":
        pairs = _with_their_grid(pairs, mask, found.raster.volume, segments)
    lesions = {}
    for image, region in pairs:
        turn = turn_for(image, protocol)
        lesions[region.name] = ImageRegion(turn.image(image), turn.region(region, image.array.shape))
    lone = len(lesions) == 1 and not found.problems and not case.segments
    absence = f"the segment is absent from the {name} mask, or unusable on that image"
    return _Sequence(
        absence, lesions, turn, lone, _terms(source, found, protocol, has_mask=mask is not None), found.left_out
    )


def _is_shared(case: Case, name: str) -> bool:
    """Whether the sequence's mask is the one for all, or a file that another sequence names too."""
    if name not in case.masks:
        return len(case.images) > 1
    own = case.masks[name]
    return isinstance(own, str | Path) and sum(isinstance(m, str | Path) and m == own for m in case.masks.values()) > 1


def _terms(source: Source, found: Segmented, protocol: Protocol, *, has_mask: bool) -> Terms:
    warnings: list[str] = []
    if found.raster.volume.is_picture or protocol.regions.rows != "lesion":
        protocol, warnings = picture_protocol(protocol, found.raster)
    if not has_mask and (unused := segmentation_in(source)):
        warnings.append(f"no mask is given, so the whole image is measured. To use {unused}, give it as the mask")
    return Terms(protocol, [*found.warnings, *warnings])


def _with_their_grid(
    lesions: list[tuple[Volume, Region]], mask: Source, image: Volume, segments: Sequence[str]
) -> list[tuple[Volume, Region]]:
    """PyRadiomics resamples from the corner of the mask's own grid, which a cropped mask does not share."""
    if is_vector_or_dicom(mask) or (isinstance(image, Scan) and is_irregular(image)):
        return lesions
    stored = read_raster(mask, "The mask").volume
    if any(isinstance(one, Unplaced) or has_two_places(one) or is_sheared(one) for one in (stored, image)):
        return lesions
    frame = Volume(np.broadcast_to(False, stored.array.shape[:3]), stored.spacing, stored.origin, stored.axes)
    frame = flat_axis_first(frame)
    if frame.array.shape == image.array.shape and np.array_equal(frame.affine, image.affine):
        return lesions
    drawn = {region.name: region for region in read_regions(mask, frame, segments)[0]}
    return [(image, CarriedRegion(one.name, one.mask, one.box, frame, drawn[one.name])) for _, one in lesions]


def _drop_lone_organs(sequences: dict[str, _Sequence]) -> None:
    """A segment that a model left out of one sequence's mask is no lesion for being alone in another's."""
    organs = {segment.casefold() for sequence in sequences.values() for segment in sequence.left_out}
    for name, sequence in sequences.items():
        if sequence.lone and (segment := next(iter(sequence.lesions))).casefold() in organs:
            sequences[name] = _Sequence(f"the {name} mask holds only {segment}, which the model does not score")


def _pair_lone_segments(sequences: list[_Sequence]) -> None:
    """Masks that hold one segment each show the same lesion, whatever each calls it."""
    found = [sequence for sequence in sequences if sequence.lesions]
    if all(sequence.lone for sequence in found):
        for sequence in found[1:]:
            sequence.lesions = dict(zip(found[0].lesions, sequence.lesions.values(), strict=True))


def _slices(lesions: _Shown, lead: ImageRegion, *, flipped: bool, largest: bool) -> Iterator[tuple[int, _Shown]]:
    """The lead's slices as pictures, numbered from 0 as its file stores them."""
    areas = lead.region.mask.sum(axis=(1, 2))
    indices = lead.region.box[0].start + (np.array([areas.argmax()]) if largest else np.flatnonzero(areas))
    for index in indices[:: -1 if flipped else 1].tolist():
        box = (slice(index, index + 1), slice(0, None), slice(0, None))
        number = len(lead.image.array) - 1 - index if flipped else index
        pictures = {
            name: lesion if isinstance(lesion, str) else _picture(lesion, lead, box) for name, lesion in lesions.items()
        }
        yield number, pictures


def _picture(lesion: ImageRegion, lead: ImageRegion, box: Box) -> ImageRegion | str:
    """A sequence in one of the lead's slices. If it has another grid, it is interpolated there in patient space."""
    image, region = lesion
    if image is lead.image or _same_grid(image, lead.image):
        picture, at = image.crop(box), box[0].start - region.box[0].start
        mask = region.mask[max(at, 0) : max(at + 1, 0)]
        found = Region.from_mask(region.name, mask, (0, *corner(region.box)[1:]))
    else:
        from EntropyRadiomicsLib.preprocess.resampling import on_grid

        grid = lead.image.crop(box)
        picture = on_grid(image, grid)
        mask = on_grid(image.crop(region.box).with_array(region.mask), grid, nearest=True).array
        found = Region.from_mask(region.name, mask)
    return "the segment does not reach this slice in this sequence" if found is None else ImageRegion(picture, found)


def _same_grid(one: Volume, other: Volume) -> bool:
    """Whether no voxel of one lies more than a hundredth of a voxel from the other's."""
    drift = np.abs(one.affine - other.affine) @ [*one.array.shape, 1]
    return one.array.shape == other.array.shape and bool(drift.max() < 0.01 * min(one.spacing))
