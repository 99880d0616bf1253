"""Classic radiomics: shape, first-order statistics and texture.

The functions are imported on first use, so that reading the catalogue does not load numba.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from EntropyRadiomicsLib.features.region import flat_axis, grey_levels, margin, measure, measure_shape

__all__ = ["flat_axis", "grey_levels", "margin", "measure", "measure_shape"]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"{__name__}.region"), name)
    return globals()[name]
