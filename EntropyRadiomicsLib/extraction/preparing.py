"""From a lesion as it was read to the image and the region that are measured."""

from __future__ import annotations

import math

import numpy as np

from EntropyRadiomicsLib import features, filters
from EntropyRadiomicsLib.core.volume import Region, Volume
from EntropyRadiomicsLib.extraction.locations import ImageRegion, turn_for
from EntropyRadiomicsLib.preprocess.steps import Prepared, finished, placed
from EntropyRadiomicsLib.protocol.model import Protocol


def prepare(image: Volume, region: Region, protocol: Protocol) -> tuple[Volume, Region]:
    """The image and the region as the filters get them.

    The image may be turned, cropped or resampled; its geometry says where it lies in the patient.
    """
    turn = turn_for(image, protocol)
    prepared = prepared_lesion(ImageRegion(turn.image(image), turn.region(region, image.array.shape)), protocol)
    return prepared.image, prepared.region


def prepared_lesion(lesion: ImageRegion, protocol: Protocol) -> Prepared:
    return finished(*placed_lesion(lesion, protocol), protocol)


def placed_lesion(lesion: ImageRegion, protocol: Protocol, millimetres: float = 0) -> tuple[Volume, Region]:
    """Keep as much around the region as the features and the filters read, and these millimetres more."""
    reach = filters.reach(protocol.filters)
    voxels = features.margin(protocol.features) + reach.voxels
    millimetres += features.reach(protocol.features) + reach.millimetres
    return placed(*lesion, protocol, voxels=voxels, millimetres=millimetres)


def region_size(prepared: Prepared) -> float:
    """Cubic millimetres, or square millimetres in a picture."""
    spacing = prepared.drawn_on.spacing
    return np.count_nonzero(prepared.outline.mask) * math.prod(spacing[1:] if prepared.drawn_on.is_picture else spacing)
