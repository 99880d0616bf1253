"""The protocol: every setting of an extraction and its analysis."""

from __future__ import annotations

from typing import Literal

from EntropyRadiomicsLib.protocol.analysis import AnalysisSettings
from EntropyRadiomicsLib.protocol.augmentation import AugmentationSettings
from EntropyRadiomicsLib.protocol.base import Settings
from EntropyRadiomicsLib.protocol.entropy import EntropySettings
from EntropyRadiomicsLib.protocol.features import FeatureSettings
from EntropyRadiomicsLib.protocol.filters import FilterSettings
from EntropyRadiomicsLib.protocol.preprocess import PreprocessSettings
from EntropyRadiomicsLib.protocol.regions import RegionSettings


class Protocol(Settings):
    """All settings of a study. Get one from `load_protocol`."""

    format: Literal[1] = 1
    name: str = "custom"
    description: str = ""
    regions: RegionSettings = RegionSettings()
    preprocess: PreprocessSettings = PreprocessSettings()
    filters: FilterSettings = FilterSettings()
    features: FeatureSettings = FeatureSettings()
    entropy: EntropySettings | None = EntropySettings()
    augmentation: AugmentationSettings | None = None
    analysis: AnalysisSettings = AnalysisSettings()
