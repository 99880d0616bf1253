"""The protocol: every setting of an extraction and its analysis."""

from __future__ import annotations

from typing import Literal

from pydantic import Field

from EntropyRadiomicsLib.protocol.analysis import AnalysisSettings
from EntropyRadiomicsLib.protocol.augmentation import AugmentationSettings
from EntropyRadiomicsLib.protocol.base import Settings
from EntropyRadiomicsLib.protocol.entropy import EntropySettings
from EntropyRadiomicsLib.protocol.features import FeatureSettings
from EntropyRadiomicsLib.protocol.filters import FilterSettings
from EntropyRadiomicsLib.protocol.maps import MapSettings
from EntropyRadiomicsLib.protocol.overrides import Override
from EntropyRadiomicsLib.protocol.preprocess import PreprocessSettings
from EntropyRadiomicsLib.protocol.regions import RegionSettings
from EntropyRadiomicsLib.protocol.stamp import digest, stamps_differ

Modality = Literal["CT", "MR", "PT", "NM", "US", "CR", "DX", "MG", "XA", "RF", "RTDOSE", "RTIMAGE"]
MEASURING = ("regions", "preprocess", "filters", "features", "overrides", "entropy")


class Protocol(Settings):
    """All settings of a study. Get one from `load_protocol`."""

    format: Literal[1] = Field(1, description="The version of the protocol format.")
    name: str = Field("custom", max_length=200, description="The protocol's name; by default, that of its file.")
    description: str = Field("", description="What the protocol is for.")
    modalities: tuple[Modality, ...] = Field(
        (),
        description="The DICOM modalities that the settings suit. An image that states another is refused. If empty, "
        "any modality is measured.",
    )
    regions: RegionSettings = RegionSettings()
    preprocess: PreprocessSettings = PreprocessSettings()
    filters: FilterSettings = FilterSettings()
    features: FeatureSettings = FeatureSettings()
    overrides: tuple[Override, ...] = ()
    entropy: EntropySettings | None = EntropySettings()
    maps: MapSettings = MapSettings()
    augmentation: AugmentationSettings | None = None
    analysis: AnalysisSettings = AnalysisSettings()

    @property
    def stamp(self) -> str:
        """The name and the digest that each table row carries; `protocol.stamp` explains them."""
        return f"{self.name}:{digest(self, MEASURING)}"

    def made(self, stamp: str) -> bool:
        """Whether the stamp is that of a protocol that measures as this one does, whatever its name."""
        return bool(stamp) and not stamps_differ(stamp, self.stamp)

    def measuring_as(self, other: Protocol) -> Protocol:
        """Copy this protocol, with the other's measuring settings."""
        return self.model_copy(update={section: getattr(other, section) for section in ("modalities", *MEASURING)})
