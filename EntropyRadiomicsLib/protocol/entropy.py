"""Which entropies are measured, and how."""

from typing import Literal

from EntropyRadiomicsLib.protocol.base import Settings


class EntropySettings(Settings):
    """Which entropies are measured, and how."""

    convention: Literal["lesion", "entropyhub"] = "lesion"
    scales: int = 5
