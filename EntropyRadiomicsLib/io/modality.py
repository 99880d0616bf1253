"""Whether an image is of the kind, and in the units, that a protocol takes it to be."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import get_args

import numpy as np

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.volume import Region
from EntropyRadiomicsLib.io.images.raster import Raster
from EntropyRadiomicsLib.protocol.sequences import Modality

_PRESETS = {"CT": "ct", "MR": "mri", "PT": "pet"}
_MOST_SUV = 500  # as a region's median; the hottest tracers reach a few hundred in single voxels
_LEAST_SUV = -200  # filtered back-projection leaves values a little below 0; air in a CT has -1000
_MOST_GRAMS = 1e6  # SUV is in g/ml, so its sum over a whole body is about that body's weight


def check_modality(raster: Raster, modalities: Sequence[str]) -> None:
    """Refuse an image that states a modality for which the protocol was not made."""
    modality = raster.volume.modality
    if modalities and modality in get_args(Modality) and modality not in modalities:
        suited = " or ".join(map(_named, modalities))
        raise InputError(
            f"{raster.name} is {_named(str(modality))}, but the protocol is for {suited}. "
            f"Use the protocol {_PRESETS.get(str(modality), 'default')} or, if these settings do suit the image, "
            "extend the protocol with `modalities: []`."
        )


def check_suv(raster: Raster, regions: Sequence[Region], modalities: Sequence[str]) -> None:
    """Refuse a PET, by its header or by the protocol, whose values cannot be SUV."""
    image = raster.volume
    if image.modality != "PT" and tuple(modalities) != ("PT",):
        return
    values = (image.array[region.box][region.mask] for region in regions)
    median = max(np.median(np.nan_to_num(inside)) for inside in values)
    finite = np.isfinite(image.array)
    grams = float(image.array.sum(dtype=np.float64, where=finite)) * math.prod(image.spacing) / 1000
    least = float(image.array.min(where=finite, initial=0))
    signs = {
        f"a region's median is {median:,.0f}": median > _MOST_SUV,
        f"as SUV, its values add up to a patient of {grams / 1000:,.0f} kg": grams > _MOST_GRAMS,
        f"it has values down to {least:,.0f}": least < _LEAST_SUV,
    }
    if sign := next((sign for sign, is_there in signs.items() if is_there), None):
        raise InputError(
            f"{raster.name} is taken for a PET, but cannot be in SUV: {sign}. If it is in Bq/ml or in counts, convert "
            "it to body-weight SUV, or give its DICOM folder with the right dose and weight, which is converted."
        )


def _named(modality: str) -> str:
    return "PET" if modality == "PT" else modality
