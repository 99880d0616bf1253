"""Multiscale entropy inside a mask, in 2D and 3D. docs/entropy.md defines each measure.

The names in __init__.pyi load on first use, so that reading the catalogue does not import numba.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
