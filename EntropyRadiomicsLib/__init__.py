"""Radiomics and multiscale entropy of segmented lesions. For research use.

The names in __init__.pyi load on first use, so that a command pays only for what it needs.
"""

import lazy_loader

from EntropyRadiomicsLib.core.version import VERSION as __version__

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
__all__ += ["__version__"]
