"""From MRML nodes to files for the worker, and from its replies to MRML nodes."""

import locale
import sys

if sys.platform == "win32":  # ITK's paths are UTF-8, which Slicer.exe tells Windows and a plain Python does not
    locale.setlocale(locale.LC_CTYPE, ".UTF-8")
