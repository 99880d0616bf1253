"""Which regions give rows."""

from typing import Literal

from EntropyRadiomicsLib.protocol.base import Settings


class RegionSettings(Settings):
    """Which regions give rows."""

    rows: Literal["lesion", "slice"] = "lesion"
