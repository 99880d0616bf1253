"""Slicer's translation function, which the `slicer-core` package lacks."""

try:
    from slicer.i18n import tr
except ImportError:
    tr = str

__all__ = ["tr"]
