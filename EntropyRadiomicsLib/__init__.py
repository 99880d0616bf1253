"""Radiomics and multiscale entropy of segmented lesions. For research use.

Each name is imported on first use, so that a command pays only for what it needs.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING, Any

from EntropyRadiomicsLib.core.errors import InputError, ResultWarning
from EntropyRadiomicsLib.core.version import VERSION as __version__

if TYPE_CHECKING:
    from EntropyRadiomicsLib import entropy
    from EntropyRadiomicsLib.extraction.table import FeatureTable
    from EntropyRadiomicsLib.protocol import Protocol, load_protocol
    from EntropyRadiomicsLib.workflows.check import check
    from EntropyRadiomicsLib.workflows.demo import demo
    from EntropyRadiomicsLib.workflows.extract import extract, extract_table
    from EntropyRadiomicsLib.workflows.listings import list_features, list_protocols
    from EntropyRadiomicsLib.workflows.maps import feature_map
    from EntropyRadiomicsLib.workflows.predict import Model, load_model
    from EntropyRadiomicsLib.workflows.study import Study, run_study
    from EntropyRadiomicsLib.workflows.verify import verify

_HOMES = {
    "extraction.table": ("FeatureTable",),
    "protocol": ("Protocol", "load_protocol"),
    "workflows.check": ("check",),
    "workflows.demo": ("demo",),
    "workflows.extract": ("extract", "extract_table"),
    "workflows.listings": ("list_features", "list_protocols"),
    "workflows.maps": ("feature_map",),
    "workflows.predict": ("Model", "load_model"),
    "workflows.study": ("Study", "run_study"),
    "workflows.verify": ("verify",),
}

__all__ = [
    "FeatureTable",
    "InputError",
    "Model",
    "Protocol",
    "ResultWarning",
    "Study",
    "__version__",
    "check",
    "demo",
    "entropy",
    "extract",
    "extract_table",
    "feature_map",
    "list_features",
    "list_protocols",
    "load_model",
    "load_protocol",
    "run_study",
    "verify",
]


def __getattr__(name: str) -> Any:
    if name == "entropy":
        return import_module(f"{__name__}.entropy")
    for home, names in _HOMES.items():
        if name in names:
            globals()[name] = getattr(import_module(f"{__name__}.{home}"), name)
            return globals()[name]
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
