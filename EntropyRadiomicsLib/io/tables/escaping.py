"""Keeping text from running as a formula when a spreadsheet opens a CSV file, in a way that can be undone."""

from __future__ import annotations

import re
from collections.abc import Sequence

_RISKY = re.compile(r"'*[=+\-@\s]")
_NUMBER = re.compile(r"[+-](\d+\.?\d*|\.\d+)([eE][+-]?\d+)?")


def escape(text: str) -> str:
    return f"'{text}" if _RISKY.match(text) and not _NUMBER.fullmatch(text) else text


def unescape(text: str) -> str:
    return text[1:] if text.startswith("'") and _RISKY.match(text) else text


def cleaned(cells: Sequence[str]) -> Sequence[str]:
    """A file's cells, trimmed and unescaped."""
    stripped = tuple(map(str.strip, cells))
    return tuple(map(unescape, stripped)) if "'" in "".join(stripped) else stripped
