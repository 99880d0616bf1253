"""The five texture families of a stack of regions."""

from __future__ import annotations

from collections.abc import Callable, Collection
from functools import partial
from typing import Any

import numpy as np

from EntropyRadiomicsLib.core.threads import thread_count, thread_map
from EntropyRadiomicsLib.core.volume import Vector
from EntropyRadiomicsLib.features import directions, firstorder, glcm, neighbourhood, zones
from EntropyRadiomicsLib.features.cells import Array
from EntropyRadiomicsLib.features.neighbours import Stack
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
    "ngtdm": neighbourhood.NGTDM_COLUMNS,
}


def column_of(family: str, name: str) -> int:
    """Where a feature is in its family's rows of values."""
    return _COLUMNS[family].index(glcm.SYNONYMS.get(name, name))


def texture_values(
    stack: Stack, families: Collection[str], spacing: Vector, settings: FeatureSettings, *, with_mcc: bool
) -> dict[str, Array]:
    """For at least these families, a row of values for each region."""
    threads = thread_count() if len(stack.at) >= _THREADED_VOXELS else 1
    tasks: dict[Any, Callable[[], Any]] = {}
    if "glszm" in families:
        tasks["zones"] = partial(zones.values, stack)
    if "gldm" in families or "ngtdm" in families:
        tasks["neighbourhood"] = partial(neighbourhood.values, stack, settings)
    parts = _direction_parts(stack, families, spacing, settings, threads)
    for index, part in enumerate(parts):
        tasks[index] = partial(directions.values_by_direction, stack, part, with_mcc, settings)
    results = thread_map(lambda task: task(), tasks.values()) if threads > 1 else [task() for task in tasks.values()]
    done = dict(zip(tasks, results, strict=True))

    values = {}
    if "zones" in done:
        values["glszm"] = done["zones"]
    if "neighbourhood" in done:
        values["gldm"], values["ngtdm"] = done["neighbourhood"]
        values["gldm"][:, column_of("gldm", "DependencePercentage")] = 1  # every voxel has a dependence
    if parts:
        by_direction = np.concatenate(results[-len(parts) :]) if len(parts) > 1 else results[-1]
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
    return list(map(directions.Directions, np.array_split(every.offsets, count), np.array_split(every.weights, count)))
