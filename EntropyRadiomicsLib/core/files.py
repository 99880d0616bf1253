"""Writing a file whole or not at all, and never over an input."""

from __future__ import annotations

import secrets
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from EntropyRadiomicsLib.core.errors import InputError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a temporary path beside `path`, with the same suffixes, which replaces it if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".partial-{secrets.token_hex(4)}-{path.name}")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def same_file(first: object, second: Path) -> bool:
    """Whether `first` is a path that leads to the existing file `second`, through links too."""
    return isinstance(first, str | Path) and second.exists() and Path(first).exists() and second.samefile(first)


def guard_inputs(outputs: Iterable[Path], inputs: Iterable[object]) -> None:
    """Refuse, before any long work, outputs that cannot be written or would replace an input."""
    inputs = list(inputs)
    for output in outputs:
        if output.is_dir():
            raise InputError(f"The output {output} is a folder. Give a file name.")
        if any(same_file(source, output) for source in inputs):
            raise InputError(f"The output {output} is also an input, and would be overwritten. Choose another place.")
        if blocker := next((folder for folder in output.parents if folder.is_file()), None):
            raise InputError(f"The output needs a folder {blocker}, but that is a file. Choose another place.")
