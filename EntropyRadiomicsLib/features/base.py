"""Three kinds of classic family, and which slices a protocol keeps to."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from EntropyRadiomicsLib.core.arrays import Mask
from EntropyRadiomicsLib.core.measurements import Family, Feature, Measurements
from EntropyRadiomicsLib.core.volume import Volume
from EntropyRadiomicsLib.preprocess.orientation import slice_axis
from EntropyRadiomicsLib.protocol.features import FeatureSettings

IBSI = "IBSI 1 (Zwanenburg et al., Radiology 2020)"


@dataclass(frozen=True, kw_only=True)
class IntensityFamily(Family):
    """A family that is measured on each filtered image, in the region and in its rings.

    Attributes:
        measure: Gives at least the chosen features inside the mask, by their names in the catalogue.
        margin: Gives the number of voxels around the mask that `measure` reads.
        reach: The same in millimetres.
    """

    measure: Callable[[Volume, Mask, FeatureSettings], Measurements]
    margin: Callable[[FeatureSettings], int] = lambda settings: 0
    reach: float = 0


@dataclass(frozen=True, kw_only=True)
class ShapeFamily(Family):
    """A family that is measured once, on the mask of a region with this many dimensions."""

    measure: Callable[[Volume, FeatureSettings], Measurements]
    dimensions: int


class KernelColumn(NamedTuple):
    """Where the fused pass writes a feature: in a column of one kernel's rows."""

    kernel: str
    column: int


@dataclass(frozen=True, kw_only=True)
class FusedFamily(Family):
    """A family that the fused pass measures along with the others, and that can be mapped."""

    outputs: Mapping[str, KernelColumn]
    is_texture: bool = True
    in_pyradiomics: bool = True

    @classmethod
    def of_kernel(
        cls,
        name: str,
        columns: Sequence[Feature],
        *,
        synonyms: Mapping[str, tuple[str, str]] | None = None,
        **fields: Any,
    ) -> FusedFamily:
        """Describe a kernel's columns, given in the order that it writes them. The family has PyRadiomics' order."""
        features, outputs = list(columns), {each.name: KernelColumn(name, index) for index, each in enumerate(columns)}
        for older, (usual, tag) in (synonyms or {}).items():
            features.append(Feature(older, f"An older name of {usual}", optional=True, ibsi_tag=tag))
            outputs[older] = outputs[usual]
        features.sort(key=lambda feature: feature.name + "Feature")
        source = f"{fields.pop('source')}, as in PyRadiomics (van Griethuysen et al., Cancer Res 2017)"
        return cls(name=name, source=source, features=tuple(features), outputs=outputs, **fields)


def flat_axis(image: Volume, settings: FeatureSettings) -> int | None:
    """Give the array axis along which voxels are not neighbours, if 2D is forced."""
    return plane_axis(image, settings) if settings.force_2d else None


def plane_axis(image: Volume, settings: FeatureSettings) -> int:
    """Give the array axis across the slices in which a 2D family is measured."""
    return settings.force_2d_axis if settings.force_2d and settings.force_2d_axis is not None else slice_axis(image)
