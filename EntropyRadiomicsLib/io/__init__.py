"""Reading and writing images, segmentations and tables."""

import locale
import sys

if sys.platform == "win32":  # SimpleITK hands UTF-8 paths to the C library, which would otherwise misread an accent
    locale.setlocale(locale.LC_CTYPE, ".UTF-8")
