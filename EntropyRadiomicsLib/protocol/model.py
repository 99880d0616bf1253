"""The protocol: every setting of an extraction and its analysis."""

from __future__ import annotations

from typing import Literal, get_args

from pydantic import Field, field_validator

from EntropyRadiomicsLib.protocol.analysis import AnalysisSettings
from EntropyRadiomicsLib.protocol.augmentation import AugmentationSettings
from EntropyRadiomicsLib.protocol.base import Settings
from EntropyRadiomicsLib.protocol.entropy import EntropySettings
from EntropyRadiomicsLib.protocol.features import FAMILY_NAMES, FeatureSettings
from EntropyRadiomicsLib.protocol.filters import FilterName, FilterSettings
from EntropyRadiomicsLib.protocol.maps import MapSettings
from EntropyRadiomicsLib.protocol.overrides import Override
from EntropyRadiomicsLib.protocol.preprocess import PreprocessSettings
from EntropyRadiomicsLib.protocol.regions import RegionSettings
from EntropyRadiomicsLib.protocol.sequences import SECTIONS, Modality, SequenceSettings
from EntropyRadiomicsLib.protocol.stamp import digest, stamps_differ, without_idle

MEASURING = ("regions", "preprocess", "filters", "features", "overrides", "entropy", "sequences", "auto")
_IN_EFFECT: dict[str, str] = {}  # by the digest as written; every extraction asks
_stamped: tuple[Protocol | None, str] = None, ""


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
    auto: tuple[Literal["normalize", "resample", "suv"], ...] = Field(
        (),
        description="The settings under `preprocess` and `features` that are chosen for each sequence from a survey of "
        "the cohort.",
    )
    choices: tuple[str, ...] = Field((), description="What `auto` chose, and why. It changes no value.")
    regions: RegionSettings = RegionSettings()
    preprocess: PreprocessSettings = PreprocessSettings()
    filters: FilterSettings = FilterSettings()
    features: FeatureSettings = FeatureSettings()
    overrides: tuple[Override, ...] = ()
    entropy: EntropySettings | None = EntropySettings()
    sequences: tuple[SequenceSettings, ...] = ()
    maps: MapSettings = MapSettings()
    augmentation: AugmentationSettings | None = None
    analysis: AnalysisSettings = AnalysisSettings()

    @field_validator("sequences")
    @classmethod
    def _names_differ(cls, sequences: tuple[SequenceSettings, ...]) -> tuple[SequenceSettings, ...]:
        if len({own.name for own in sequences}) < len(sequences):
            raise ValueError("a sequence is listed twice; list each once")
        return sequences

    @property
    def stamp(self) -> str:
        """The name and the digest that each table row carries; `protocol.stamp` explains them."""
        global _stamped
        latest, stamp = _stamped
        if latest is not self:  # one protocol often measures many regions, a call for each
            stamp = f"{self.name}:{_digests(self)[0]}"
            _stamped = self, stamp
        return stamp

    def made(self, stamp: str) -> bool:
        """Whether the stamp is that of a protocol that measures as this one does, whatever its name."""
        return bool(stamp) and any(not stamps_differ(stamp, own) for own in _digests(self))

    def supplies(self, stamp: str) -> bool:
        """Whether its tables hold every value that a table of that stamp has. The SUV features only add columns."""
        without_suv = self.model_copy(update={"features": self.features.model_copy(update={"suv": ()})})
        return self.made(stamp) or without_suv.made(stamp)

    @property
    def reference_segments(self) -> list[str]:
        """The segments that any sequence is normalised over."""
        every = (self.preprocess, *(own.preprocess for own in self.sequences))
        return sorted({one.normalize.segment for one in every if one and one.normalize and one.normalize.segment})

    def measuring_as(self, other: Protocol) -> Protocol:
        """Copy this protocol, with the other's measuring settings."""
        sections = ("modalities", "choices", *MEASURING)
        return self.model_copy(update={section: getattr(other, section) for section in sections})

    def for_sequence(self, name: str) -> Protocol:
        """Give the protocol as it applies to one sequence."""
        if not self.sequences:
            return self
        own = next((settings for settings in self.sequences if settings.name == name), None)
        changes = {section: value for section in SECTIONS if (value := getattr(own, section, None)) is not None}
        if changes.get("entropy") == "none":
            changes["entropy"] = None
        return self.model_copy(update=changes | {"sequences": ()})


def _digests(protocol: Protocol) -> tuple[str, str]:
    """The digest of the settings that change values, and that of all settings as they are written."""
    written = digest(protocol, MEASURING)
    if written not in _IN_EFFECT:
        filters, features, entropy = protocol.filters, protocol.features, protocol.entropy
        chosen = {name: getattr(features, name) for name in FAMILY_NAMES}
        families = [name for name in FAMILY_NAMES if chosen[name]]
        changes = {
            "filters": without_idle(filters, get_args(FilterName), filters.types),
            "features": without_idle(features, FAMILY_NAMES, families).model_copy(update=chosen),
            "overrides": tuple(one for one in protocol.overrides if one.image_type in filters.types),
            "entropy": entropy and without_idle(entropy, ("lesion", "entropyhub"), [entropy.convention]),
        }
        _IN_EFFECT[written] = digest(protocol.model_copy(update=changes), MEASURING)
    return _IN_EFFECT[written], written
