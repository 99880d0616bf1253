"""The five texture families of a stack of regions."""

from __future__ import annotations

from collections.abc import Collection
from functools import partial
from operator import call

import numpy as np

from EntropyRadiomicsLib.core.threads import thread_count, thread_map
from EntropyRadiomicsLib.core.volume import Vector
from EntropyRadiomicsLib.features import directions, firstorder, glcm, gldm, ngtdm, zones
from EntropyRadiomicsLib.features.cells import Array
from EntropyRadiomicsLib.features.neighbours import Stack
from EntropyRadiomicsLib.features.sizes import EVERY
from EntropyRadiomicsLib.features.texture_catalogue import GLDM_NAMES, GLRLM_NAMES, GLSZM_NAMES
from EntropyRadiomicsLib.protocol.features import FeatureSettings

TEXTURE_FAMILIES = ("glcm", "gldm", "glrlm", "glszm", "ngtdm")
_THREADED_VOXELS = 50_000
_COLUMNS = {
    "firstorder": firstorder.COLUMNS,
    "glcm": glcm.COLUMNS,
    "gldm": GLDM_NAMES,
    "glrlm": GLRLM_NAMES,
    "glszm": GLSZM_NAMES,
    "ngtdm": ngtdm.COLUMNS,
}


def column_of(family: str, name: str) -> int:
    """Where a feature is in its family's rows of values."""
    return _COLUMNS[family].index(glcm.SYNONYMS.get(name, name))


def texture_values(
    stack: Stack,
    families: Collection[str],
    spacing: Vector,
    settings: FeatureSettings,
    *,
    with_mcc: bool,
    wanted: int = EVERY,
) -> dict[str, Array]:
    """For at least these families, a row of values for each region.

    With a `wanted` column, the others may be left unwritten.
    """
    threads = thread_count() if len(stack.at) >= _THREADED_VOXELS else 1
    whole = {
        "glszm": partial(zones.values, stack, wanted),
        "gldm": partial(gldm.values, stack, wanted, settings),
        "ngtdm": partial(ngtdm.values, stack, wanted, settings),
    }
    names = [name for name in whole if name in families]
    parts = _direction_parts(stack, families, spacing, settings, threads)
    tasks = [whole[name] for name in names]
    tasks += [partial(directions.values_by_direction, stack, part, wanted, with_mcc, settings) for part in parts]
    results = thread_map(call, tasks) if threads > 1 else list(map(call, tasks))
    values = dict(zip(names, results, strict=False))
    if parts:
        by_direction = np.concatenate(results[len(names) :]) if len(parts) > 1 else results[-1]
        values["glcm"], values["glrlm"] = directions.mean_over_directions(by_direction, stack, settings)
    return values


def _direction_parts(
    stack: Stack, families: Collection[str], spacing: Vector, settings: FeatureSettings, threads: int
) -> list[directions.Directions]:
    """The directions, in parts that threads can measure apart."""
    if "glcm" not in families and "glrlm" not in families:
        return []
    distances = settings.distances if "glcm" in families else ()
    weighted_by = tuple(spacing) if settings.weighting else None
    every = directions.directions(stack.reach, distances, "glrlm" in families, settings.weighting, weighted_by)
    count = 1 if threads == 1 or settings.weighting else max(1, min(2 * threads, len(every.offsets)))
    if count == 1:
        return [every]
    parts = zip(np.array_split(every.offsets, count), np.array_split(every.weights, count), strict=True)
    return [every._replace(offsets=offsets, weights=weights) for offsets, weights in parts]
