"""Which classic features are measured, and how."""

from EntropyRadiomicsLib.protocol.base import Settings


class FeatureSettings(Settings):
    """Which classic features are measured, and how."""
