"""What is done once to a whole image, for all its regions and slices: bias correction, and its reference tissue."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

import numpy as np

from EntropyRadiomicsLib.core.case import Source
from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.segments import TrainedSegments
from EntropyRadiomicsLib.core.volume import Region
from EntropyRadiomicsLib.io.load_mask import ForModel, read_regions
from EntropyRadiomicsLib.io.segmented import Segmented, read_segmented
from EntropyRadiomicsLib.preprocess.intensities import Referenced
from EntropyRadiomicsLib.preprocess.orientation import patient_order
from EntropyRadiomicsLib.protocol.model import Protocol
from EntropyRadiomicsLib.protocol.preprocess import BiasCorrectionSettings


def read_sequence(
    source: Source,
    mask: Source | None,
    protocol: Protocol,
    sequence: str = "",
    segments: Sequence[str] = (),
    *,
    shared: bool = False,
    trained: TrainedSegments | None = None,
) -> tuple[Segmented, Protocol]:
    """Read an image with the regions to measure, and give the protocol as it applies to that image.

    A reference segment, of any sequence, is among the regions only if it is asked for by name.
    """
    own, align = protocol.for_sequence(sequence), protocol.regions.align_masks
    choice = ForModel(trained, protocol.reference_segments) if trained and not segments else segments
    found = read_segmented(source, mask, choice, modalities=own.modalities, align=align, shared=shared)
    image, normalize = found.raster.volume, own.preprocess.normalize
    wanted = normalize.segment if normalize else None
    references = _references(
        protocol.reference_segments,
        wanted,
        lambda name: read_regions(mask, image, [name], align=align, shared=shared)[0][0],
    )
    if not segments:
        found = _without(found, references.values())
    if own.preprocess.bias_correction:
        found = _corrected(found, own.preprocess.bias_correction)
    if normalize and wanted:
        fixed = Referenced.of(found.raster.volume, references[wanted], normalize)
        own = own.model_copy(update={"preprocess": own.preprocess.model_copy(update={"normalize": fixed})})
    return found, own


def _references(names: Collection[str], needed: str | None, read: Callable[[str], Region]) -> dict[str, Region]:
    """Those of the reference segments that the mask has. Another sequence's may well be absent."""
    found = {}
    for name in names:
        try:
            found[name] = read(name)
        except InputError as error:
            if name == needed:
                raise InputError(f"The protocol normalises over the reference segment '{name}'. {error}") from None
    return found


def _without(found: Segmented, references: Collection[Region]) -> Segmented:
    regions = [
        region
        for region in found.regions
        if not any(region.box == other.box and np.array_equal(region.mask, other.mask) for other in references)
    ]
    if not regions:
        raise InputError(
            "The mask has only the reference segment. Add the lesion to it, or name the segment to measure."
        )
    return replace(found, regions=regions)


def _corrected(found: Segmented, settings: BiasCorrectionSettings) -> Segmented:
    """Correct the image in the patient's order of axes, so that the field does not depend on how it is stored."""
    from EntropyRadiomicsLib.preprocess.bias import bias_corrected

    image = found.raster.volume
    if image.modality in ("CT", "PT"):
        raise InputError(
            f"N4 is for MRI, and would change the units of {found.raster.name}, whose modality is {image.modality}. "
            "Set preprocess.bias_correction only for the MRI, under `sequences`."
        )
    turn, corrected = patient_order(image), image.with_array(np.empty(image.array.shape))
    region = turn.region(found.regions[0], image.array.shape)
    turn.image(corrected).array[...] = bias_corrected(turn.image(image), region, settings).array
    return replace(found, raster=replace(found.raster, volume=corrected))
