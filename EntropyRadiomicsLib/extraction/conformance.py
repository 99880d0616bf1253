"""The sentences of a methods text that say how far a table's features follow IBSI."""

from collections.abc import Iterator
from functools import cache

import numpy as np
import pandas as pd

from EntropyRadiomicsLib.core.arrays import Floats
from EntropyRadiomicsLib.core.wording import listed
from EntropyRadiomicsLib.extraction.catalogue import families
from EntropyRadiomicsLib.extraction.image_types import image_types, intensity_limits
from EntropyRadiomicsLib.features.families import MAPPED
from EntropyRadiomicsLib.features.firstorder import BINNED
from EntropyRadiomicsLib.filters import FILTERS, STANDARDISED
from EntropyRadiomicsLib.protocol import Protocol
from EntropyRadiomicsLib.protocol.features import FeatureSettings
from EntropyRadiomicsLib.protocol.names import DIAGNOSTICS, FeatureName, parse, prefix

_DIRECTED = {"glcm", "glrlm", "haralick"}
_MATRICES = {*_DIRECTED, "glszm", "gldzm", "gldm", "ngtdm"}
_AXES = {"MajorAxisLength", "MinorAxisLength", "LeastAxisLength", "VolumeDensityEllipsoid", "AreaDensityEllipsoid"}
_EQUAL = 1.02  # the ratio up to which a voxel's sides count as equal


def standardised(names: list[FeatureName]) -> Iterator[str]:
    """Say which of the features that the text has just counted are IBSI's."""
    tagged, others = _tagged(names), _untagged(names)
    if not others:
        yield "IBSI has standardised the definition of each."
    elif tagged:
        yield f"IBSI has standardised the definitions of {len(tagged):,} of them, but not of {listed(others, most=30)}."
    elif names:
        yield "IBSI has standardised none of them."
    kinds = filters_of(tagged) - {"original"}
    if foreign := [entry.name for entry in FILTERS if entry.name in kinds and not entry.standard]:
        yield f"The {listed(foreign)} images were not made by the filters of IBSI 2."


def filters_of(names: list[FeatureName]) -> set[str]:
    """Name the entries of `filters.types` that gave these features."""
    return {_filter_of(name) for name in names}


def departures(protocol: Protocol, names: list[FeatureName], frame: pd.DataFrame) -> Iterator[str]:
    """Give IBSI's name for the aggregation, and the settings that take these features away from the standard.

    Args:
        frame: The whole table, which shows what kind of images were measured.
    """
    if not (tagged := _tagged(names)):
        return
    starts = {DIAGNOSTICS + prefix(name.sequence) for name in tagged}
    flat, sides = _has_pictures(protocol, frame), _voxel_sides(protocol, frame, starts)
    found = list(_of_preprocessing(protocol, frame, starts))
    aggregations: dict[str, list[str]] = {}
    for made, own, _ in image_types(protocol.filters, protocol.features, protocol.overrides, 0):
        kind = made.types[0]
        measured = [name for name in tagged if _filter_of(name) == kind]
        present = {name.family for name in measured}
        if present & _MATRICES:
            aggregations.setdefault(_aggregation(own, flat, bool(present & _DIRECTED)), []).append(kind)
        if present & _MATRICES or (measured and kind in STANDARDISED):
            found += _of_voxels(sides[:, :2] if flat else sides, in_plane=flat or own.force_2d)
        found += _of_bins(own, measured, intensity_limits(protocol, kind)[0])
        found += _of_formulas(own, measured)
    for words, kinds in aggregations.items():
        which = f" of the {listed(kinds, most=30)} images" if len(aggregations) > 1 else ""
        yield f"In IBSI's terms, texture{which} was aggregated in {words}."
    if any(name.family == "ivh" for name in tagged):
        yield f"The intensity-volume histogram had {_ivh_bins(protocol.features)}."
    found += _of_shape(protocol, {name.name for name in tagged if name.family == "shape"})
    if found:
        yield f"The settings departed from IBSI as follows: {'; '.join(dict.fromkeys(found))}."
    else:
        yield "No setting departed from IBSI's definitions."


@cache
def _standard() -> frozenset[tuple[str, str]]:
    """The family and the name of each feature that has a tag, or is another name for one that has."""
    tagged = {(family.name, each.name) for family in families() for each in family.features if each.ibsi_tag}
    outputs = {(family.name, name): output for family in MAPPED.values() for name, output in family.outputs.items()}
    of_tagged = {output for key, output in outputs.items() if key in tagged}
    return frozenset(tagged | {key for key, output in outputs.items() if output in of_tagged})


def _tagged(names: list[FeatureName]) -> list[FeatureName]:
    return [name for name in names if (name.family, name.name) in _standard()]


def _untagged(names: list[FeatureName]) -> list[str]:
    """Name the other features: one by one in a family that IBSI has, and else by their family."""
    labels = {family.name: "2D shape" if family.name == "shape2D" else family.label for family in families()}
    known = {family for family, _ in _standard()}
    words = (
        f"{labels[name.family]} {name.name}" if name.family in known else f"the {labels[name.family]} features"
        for name in names
        if (name.family, name.name) not in _standard()
    )
    return list(dict.fromkeys(words))


def _filter_of(name: FeatureName) -> str:
    return max((entry.name for entry in FILTERS if name.image_type.startswith(entry.name)), key=len, default="")


def _has_pictures(protocol: Protocol, frame: pd.DataFrame) -> bool:
    """Whether each row is of a picture or a slice."""
    shapes = {name.family for column in frame.columns if (name := parse(column))} & {"shape", "shape2D"}
    return protocol.regions.rows != "lesion" or shapes == {"shape2D"}


def _voxel_sides(protocol: Protocol, frame: pd.DataFrame, starts: set[str]) -> Floats:
    """The x, y and z of the measured voxels, for each row and sequence. They are NaN where the table does not say."""
    sides = np.vstack(
        [frame.reindex(columns=[f"{start}spacing_{axis}" for axis in "xyz"]).to_numpy(float) for start in starts]
    )
    if resample := protocol.preprocess.resample:
        wanted = np.array([*resample.spacing, 0][:3], float)
        sides = np.where((wanted == 0) | (np.abs(wanted - sides) <= resample.tolerance * wanted), sides, wanted)
    return sides


def _of_voxels(sides: Floats, *, in_plane: bool) -> Iterator[str]:
    """Texture and filters depend on a lesion's orientation unless the sides that they work along are equal."""
    ordered = np.sort(sides[np.isfinite(sides).all(axis=1)])
    ratios = ordered[:, 1:] / ordered[:, :-1]
    if in_plane and (ratios.min(axis=1) > _EQUAL).any():
        yield "not all pixels were square, which IBSI advises for texture and filters"
    elif not in_plane and (ratios.prod(axis=1) > _EQUAL).any():
        yield "not all voxels were cubes, which IBSI advises for texture and filters in 3D"


def _aggregation(settings: FeatureSettings, flat: bool, directed: bool) -> str:
    space = "2D" if flat or settings.average_slices else "2.5D" if settings.force_2d else "3D"
    directions = ", with the directions merged" if settings.weighting else ", averaged over the directions"
    return space + directions * directed


def _ivh_bins(settings: FeatureSettings) -> str:
    if settings.ivh_bin_count:
        return f"{settings.ivh_bin_count:,} bins"
    return f"bins of width {settings.ivh_bin_width:g}" if settings.ivh_bin_width else "the unbinned intensities"


def _of_preprocessing(protocol: Protocol, frame: pd.DataFrame, starts: set[str]) -> Iterator[str]:
    if resample := protocol.preprocess.resample:
        stated = frame.reindex(columns=[f"{start}modality" for start in starts]).astype(object).fillna("")
        may_be_ct = stated.isin(["", "CT"]).any(axis=None) and "CT" in (protocol.modalities or ("CT",))
        if resample.grid != "centre":
            yield "the resampling grid was not aligned with the centre of the image"
        if resample.rounding == "truncate":
            yield "interpolated intensities were truncated to the file's pixel type"
        elif resample.rounding == "none" and may_be_ct and not protocol.preprocess.normalize:
            yield "interpolated intensities were not rounded, which IBSI asks for in CT only"
    if protocol.regions.patch_size:
        yield "intensities were taken from a resized bounding box, not from the mask"


def _of_bins(settings: FeatureSettings, names: list[FeatureName], lowest: float | None) -> Iterator[str]:
    binned = any(
        name.family in (*_MATRICES, "histogram") or (name.family == "firstorder" and name.name in BINNED)
        for name in names
    )
    start = settings.limited_by(lowest).bin_start
    if not binned or settings.bin_width is None:
        return
    if start is None and settings.convention != "ibsi":
        yield "bins started at a multiple of their width"
    elif lowest is not None and start != lowest:
        yield "bins did not start at the lower limit of resegmentation"


def _of_formulas(settings: FeatureSettings, names: list[FeatureName]) -> Iterator[str]:
    present, features = {name.family for name in names}, {name.name for name in names}
    if settings.convention != "ibsi":
        if "Kurtosis" in features:
            yield "kurtosis was 3 higher than IBSI's excess kurtosis"
        if "ngtdm" in present:
            yield "voxels without a neighbour counted in the NGTDM"
    if settings.voxel_shift and features & {"Energy", "RootMeanSquared"}:
        yield f"{settings.voxel_shift:g} was added to the intensities for energy and root mean square"
    if "glrlm" in present and not (settings.glrlm_every_direction or settings.average_slices):
        yield "runs were not counted along a direction in which a region was one voxel thick"
    if present & {"glcm", "haralick"} and not settings.symmetrical_glcm:
        yield "the GLCM was not symmetrical"
    if present & _DIRECTED and settings.weighting not in (None, "no_weighting"):
        yield f"directions were weighted by their {settings.weighting} length, as in PyRadiomics"
    if present & {"glcm", "haralick", "gldm", "ngtdm"} and sorted(settings.distances) != [1]:
        yield f"neighbours lay at a distance of {listed(settings.distances)}, where the reference values have 1"


def _of_shape(protocol: Protocol, features: set[str]) -> Iterator[str]:
    convention, resegment = protocol.features.convention, protocol.preprocess.resegment
    if features & _AXES and convention != "ibsi":
        yield "the covariance behind the axis lengths was divided by N, not N − 1"
    if features and convention == "pyradiomics":
        yield "the mesh was PyRadiomics', which can have holes"
    if features and resegment and resegment.shape:
        yield "shape was measured after resegmentation"
