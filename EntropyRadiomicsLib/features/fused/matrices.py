"""The texture kernels, run together on a stack of regions."""

from collections.abc import Collection
from functools import partial
from operator import call

import numpy as np

from EntropyRadiomicsLib.core.arrays import Array
from EntropyRadiomicsLib.core.threads import thread_count, thread_map
from EntropyRadiomicsLib.core.volume import Vector
from EntropyRadiomicsLib.features.texture import glcm
from EntropyRadiomicsLib.features.texture.kernels import directions, gldm, glszm, ngtdm
from EntropyRadiomicsLib.features.texture.kernels.neighbours import Stack
from EntropyRadiomicsLib.features.texture.kernels.size_formulas import EVERY
from EntropyRadiomicsLib.protocol.features import FeatureSettings

MCC = glcm.FAMILY.outputs["MCC"]
"""The one feature that is slow enough to be computed only on request."""
_THREADED_VOXELS = 50_000


def texture_values(
    stack: Stack,
    kernels: Collection[str],
    spacing: Vector,
    settings: FeatureSettings,
    *,
    with_mcc: bool,
    wanted: int = EVERY,
) -> dict[str, Array]:
    """Run at least the named kernels. Each gives a row of values for each region, or one for all slices.

    With a `wanted` column, the others may be left unwritten.
    """
    threads = thread_count() if len(stack.at) >= _THREADED_VOXELS else 1
    whole = {
        "glszm": partial(glszm.values, stack, wanted),
        "gldm": partial(gldm.values, stack, wanted, settings),
        "ngtdm": partial(ngtdm.values, stack, wanted, settings),
    }
    names = [name for name in whole if name in kernels]
    parts = _direction_parts(stack, kernels, spacing, settings, threads)
    tasks = [whole[name] for name in names]
    tasks += [partial(directions.values_by_direction, stack, part, wanted, with_mcc, settings) for part in parts]
    results = thread_map(call, tasks) if threads > 1 else list(map(call, tasks))
    values = dict(zip(names, results, strict=False))
    if stack.of_slices:
        values = {name: directions.mean_of_defined(rows[:, None]) for name, rows in values.items()}
    if parts:
        by_direction = np.concatenate(results[len(names) :]) if len(parts) > 1 else results[-1]
        values["glcm"], values["glrlm"] = directions.mean_over_directions(by_direction, stack, settings)
    return values


def _direction_parts(
    stack: Stack, kernels: Collection[str], spacing: Vector, settings: FeatureSettings, threads: int
) -> list[directions.Directions]:
    """The directions, in parts that threads can measure apart."""
    if "glcm" not in kernels and "glrlm" not in kernels:
        return []
    distances = settings.distances if "glcm" in kernels else ()
    weighted_by = tuple(spacing) if settings.weighting else None
    every = directions.directions(stack.reach, distances, "glrlm" in kernels, settings.weighting, weighted_by)
    count = 1 if threads == 1 or settings.weighting else max(1, min(2 * threads, len(every.offsets)))
    if count == 1:
        return [every]
    parts = zip(np.array_split(every.offsets, count), np.array_split(every.weights, count), strict=True)
    return [every._replace(offsets=offsets, weights=weights) for offsets, weights in parts]
