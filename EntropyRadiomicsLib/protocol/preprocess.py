"""What happens to an image before filtering."""

from EntropyRadiomicsLib.protocol.base import Settings


class PreprocessSettings(Settings):
    """What happens to an image before filtering."""
