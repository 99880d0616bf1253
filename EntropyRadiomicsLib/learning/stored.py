"""The names under which the parts of a model are stored. They belong to the file format, and never change."""

from collections.abc import Callable
from dataclasses import fields
from typing import Any, NamedTuple, TypeVar

Class = TypeVar("Class", bound=type[Any])


class Layout(NamedTuple):
    """A class's name in a model file, and the attribute that each key of its record fills."""

    kind: str
    attributes: dict[str, str]


LAYOUTS: dict[type, Layout] = {}


def stored(kind: str, *keys: str) -> Callable[[Class], Class]:
    """Let a model file hold a dataclass, as a record of this kind with a key for each field, in the fields' order."""

    def register(cls: Class) -> Class:
        if any(layout.kind == kind for layout in LAYOUTS.values()):
            raise ValueError(f"the kind '{kind}' is taken, and stored models would be read as the wrong class")
        LAYOUTS[cls] = Layout(kind, dict(zip(keys, (field.name for field in fields(cls)), strict=True)))
        return cls

    return register
