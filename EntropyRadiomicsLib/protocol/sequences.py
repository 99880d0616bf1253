"""Settings that differ for one sequence."""

from typing import Literal

from pydantic import Field

from EntropyRadiomicsLib.protocol.base import Settings
from EntropyRadiomicsLib.protocol.entropy import EntropySettings
from EntropyRadiomicsLib.protocol.features import FeatureSettings
from EntropyRadiomicsLib.protocol.filters import FilterSettings
from EntropyRadiomicsLib.protocol.overrides import Override
from EntropyRadiomicsLib.protocol.preprocess import PreprocessSettings

Modality = Literal["CT", "MR", "PT", "NM", "US", "CR", "DX", "MG", "XA", "RF", "RTDOSE", "RTIMAGE"]
SECTIONS = ("modalities", "preprocess", "filters", "features", "overrides", "entropy")


class SequenceSettings(Settings):
    """Settings for one sequence. `preprocess`, `filters`, `features`, `overrides` and `entropy` take the keys above.

    They change the protocol's own sections or, with `extends`, those of a preset. One left out is the protocol's, and
    `entropy: none` switches entropy off.
    """

    name: str = Field(min_length=1, max_length=200, description="The sequence, as its columns start.")
    modalities: tuple[Modality, ...] | None = Field(None, description="The DICOM modalities that it may state.")
    preprocess: PreprocessSettings | None = None
    filters: FilterSettings | None = None
    features: FeatureSettings | None = None
    overrides: tuple[Override, ...] | None = None
    entropy: EntropySettings | Literal["none"] | None = None
