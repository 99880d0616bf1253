"""Which filtered images are measured."""

from EntropyRadiomicsLib.protocol.base import Settings


class FilterSettings(Settings):
    """Which filtered images are measured."""
