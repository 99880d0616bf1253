"""Multiscale entropy inside a mask, in 2D and 3D. docs/entropy.md defines each measure.

The functions are imported on first use, so that reading the catalogue does not load the compiler.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from EntropyRadiomicsLib.entropy.arrays import (
        dispersion_entropy,
        distribution_entropy,
        espinosa_entropy,
        fuzzy_entropy,
        multiscale,
        permutation_entropy,
        sample_entropy,
    )
    from EntropyRadiomicsLib.entropy.region import measure, usable_scales

__all__ = [
    "dispersion_entropy",
    "distribution_entropy",
    "espinosa_entropy",
    "fuzzy_entropy",
    "measure",
    "multiscale",
    "permutation_entropy",
    "sample_entropy",
    "usable_scales",
]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module = "region" if name in ("measure", "usable_scales") else "arrays"
    return getattr(import_module(f"{__name__}.{module}"), name)


def __dir__() -> list[str]:
    return __all__
