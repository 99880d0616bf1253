"""How a classifier is fitted and validated."""

from EntropyRadiomicsLib.protocol.base import Settings


class AnalysisSettings(Settings):
    """How a classifier is fitted and validated."""
