"""Altered copies of the training patients' images."""

from EntropyRadiomicsLib.protocol.base import Settings


class AugmentationSettings(Settings):
    """Altered copies of the training patients' images."""

    copies: int = 39
