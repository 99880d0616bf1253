"""The real PyRadiomics, behind the interface of `features`."""

import logging
import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from EntropyRadiomicsLib.core.arrays import Mask
from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.measurements import Measurements
from EntropyRadiomicsLib.core.volume import Region, Volume
from EntropyRadiomicsLib.features import firstorder
from EntropyRadiomicsLib.features.base import FusedFamily, flat_axis
from EntropyRadiomicsLib.features.families import chosen
from EntropyRadiomicsLib.features.intensity.intensities import Intensities
from EntropyRadiomicsLib.features.intensity.levels import bin_edges, binning_warnings, level_counts
from EntropyRadiomicsLib.features.intensity.sample import Context
from EntropyRadiomicsLib.features.measuring import shape_families
from EntropyRadiomicsLib.features.suv import UptakeFamily
from EntropyRadiomicsLib.features.texture import glcm
from EntropyRadiomicsLib.protocol.features import FeatureSettings
from EntropyRadiomicsLib.protocol.names import SHAPE_FAMILIES

_IBSI_SWITCHES = ("average_slices", "glrlm_every_direction")
_NOT_COMPUTED = "PyRadiomics gives no value"


def measure(
    image: Volume, mask: Mask, settings: FeatureSettings, context: Context | None = None
) -> tuple[Measurements, int]:
    """Measure as `features.measure` does, with PyRadiomics.

    Under the `pyradiomics` convention it bins the image itself. Otherwise it is handed our grey levels, since it has
    no setting for their edges; and where we leave a value undefined, it still gives its stand-in.
    """
    _refuse_what_it_lacks(settings)
    settings = settings.limited_by(context.limits[0] if context else None)
    ordered = Intensities(image, mask).ordered()
    edges = bin_edges(ordered, settings)
    counts = level_counts(ordered, edges)
    sources = {
        f"{family.name}_{name}": _source(family, name)
        for family, names in chosen(settings, FusedFamily)
        for name in names
    }
    options = _options(image, settings)
    plain = binned = image.with_array(np.where(mask, image.array, 0).astype(np.float64)), options
    if settings.convention != "pyradiomics" or settings.bin_start is not None:
        if not counts[0]:
            raise InputError("PyRadiomics cannot start its bins below a region's intensities. Use the native engine.")
        levels = np.digitize(plain[0].array, edges).clip(1).astype(np.float64)
        binned = image.with_array(levels), options | {"binWidth": 1, "binCount": None}

    wanted: dict[tuple[str, bool], list[str]] = {}
    for family, name in dict.fromkeys(sources.values()):
        of_levels = binned is not plain and (family != "firstorder" or name in firstorder.BINNED)
        wanted.setdefault((family, of_levels), []).append(name)
    found: dict[tuple[str, str], float] = {}
    for (family, of_levels), each in wanted.items():
        source, its_options = binned if of_levels else plain
        found |= {(family, name): value for name, value in _run(family, each, source, mask, its_options).items()}
    result = _measurements({column: found[source] for column, source in sources.items()})
    result.warnings += binning_warnings(ordered, counts, settings)
    return result, int(np.count_nonzero(counts))


def measure_shape(region_mask: Volume, settings: FeatureSettings) -> Measurements:
    """Measure as `features.measure_shape` does, but always from PyRadiomics' own mesh."""
    _refuse_what_it_lacks(settings)
    region = Region.from_mask("", region_mask.array)
    assert region is not None
    tight = region_mask.crop(region.box).with_array(region.mask.astype(np.uint8))
    options = {"force2D": True, "force2Ddimension": 0 if tight.is_picture else flat_axis(region_mask, settings) or 0}
    values: dict[str, float] = {}
    for family, names in shape_families(region_mask, settings):
        found = _run(family.name, names, tight, region.mask, options)
        values |= {f"{family.name}_{name}": value for name, value in found.items()}
    return _measurements(values)


def _refuse_what_it_lacks(settings: FeatureSettings) -> None:
    if settings.convention == "ibsi":
        raise InputError("PyRadiomics does not have IBSI's definitions. Use another convention, or the native engine.")
    asked = [family for family, _ in chosen(settings) if not isinstance(family, UptakeFamily)]
    if lacking := [family.name for family in asked if not family.in_pyradiomics]:
        raise InputError(f"PyRadiomics has no {' or '.join(lacking)} family. Choose none, or use the native engine.")
    lacking = [name for family, names in chosen(settings) for name in names if name in family.beyond_pyradiomics]
    if lacking := lacking + [key for key in _IBSI_SWITCHES if getattr(settings, key)]:
        raise InputError(f"PyRadiomics has no {' or '.join(lacking)}. Do without, or use the native engine.")


def nearest_settings(settings: FeatureSettings) -> dict[str, Any]:
    """Give the changes that leave only what PyRadiomics can compute, under its own convention."""
    changes: dict[str, Any] = {"convention": "pyradiomics", "bin_start": None, "bins_from_limit": False}
    for family, names in chosen(settings):
        lacking = (*family.beyond_pyradiomics, "DependencePercentage")  # it has dropped that one, which is always 1
        changes[family.name] = [name for name in names if family.in_pyradiomics and name not in lacking]
    return changes | dict.fromkeys(_IBSI_SWITCHES, False)


def _source(family: FusedFamily, name: str) -> tuple[str, str]:
    """Give the family and the name under which PyRadiomics has a feature. It has dropped some as duplicates."""
    if (family.name, name) == ("gldm", "GrayLevelNonUniformityNormalized"):
        return "firstorder", "Uniformity"
    kernel, column = family.outputs[name]
    return kernel, glcm.COLUMNS[column].name if kernel == "glcm" else name


def _options(image: Volume, settings: FeatureSettings) -> dict[str, Any]:
    return {
        "binWidth": settings.bin_width,
        "binCount": settings.bin_count,
        "force2D": settings.force_2d,
        "force2Ddimension": flat_axis(image, settings) or 0,
        "distances": list(settings.distances),
        "weightingNorm": settings.weighting,
        "symmetricalGLCM": settings.symmetrical_glcm,
        "gldm_a": settings.gldm_a,
        "voxelArrayShift": settings.voxel_shift,
    }


def _run(family: str, names: list[str], image: Volume, mask: Mask, options: dict[str, Any]) -> dict[str, float]:
    """Run one of PyRadiomics' feature classes.

    It cannot build a neighbourhood in a box with no room for a neighbour.
    """
    axis = options["force2Ddimension"] if options["force2D"] else None
    room = max(side for index, side in enumerate(mask.shape) if index != axis)
    nearest = min(options["distances"]) if family in ("glcm", "gldm", "ngtdm") else 1
    if family not in ("firstorder", *SHAPE_FAMILIES) and room <= nearest:
        return dict.fromkeys(names, math.nan)
    with quietly() as radiomics:
        calculator = radiomics.getFeatureClasses()[family](image.to_sitk(), image.with_array(mask).to_sitk(), **options)
        for name in names:
            calculator.enableFeatureByName(name)
        found = calculator.execute()
    return {name: float(np.real(found.get(name, math.nan))) for name in names}


def _measurements(values: dict[str, float]) -> Measurements:
    result = Measurements(values)
    for name, value in values.items():
        if not math.isfinite(value):
            result.undefined(name, _NOT_COMPUTED)
    return result


@contextmanager
def quietly() -> Iterator[Any]:
    """Import PyRadiomics, and silence its log and its numpy warnings. What it fails on comes back as NaN."""
    try:
        import radiomics.featureextractor
    except ImportError:
        raise InputError("PyRadiomics is not installed. Install `entropy-radiomics[reference]`.") from None
    logging.getLogger("radiomics").setLevel(logging.CRITICAL)
    with warnings.catch_warnings(action="ignore"):
        yield radiomics
