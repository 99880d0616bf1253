"""Paths as people type and paste them."""

import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

Given = TypeVar("Given")
_QUOTED = re.compile(r'"([^"]+)"([#@].*)?')


def as_meant(given: Given) -> Given:
    """Drop the quotation marks of Windows' "Copy as path", and expand `~/`, in a path or a mapping's paths.

    Example:
        >>> as_meant('"scans/dwi.nii"#2'), as_meant({"t1": '"t1.nii"'}), as_meant(None)
        ('scans/dwi.nii#2', {'t1': 't1.nii'}, None)
    """
    meant: Any = given
    if isinstance(given, Mapping):
        meant = {name: as_meant(path) for name, path in given.items()}
    elif isinstance(given, str | Path) and str(given).startswith(('"', "~/", "~\\")):
        match = _QUOTED.fullmatch(str(given))
        meant = type(given)(os.path.expanduser("".join(match.groups("")) if match else str(given)))  # noqa: PTH111
    return meant
