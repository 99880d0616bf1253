"""A settings file as a mapping."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import yaml

from EntropyRadiomicsLib.core.errors import InputError

MOST_BYTES = 100_000


class _Loader(yaml.SafeLoader):
    """Refuses a key that stands twice, where YAML readers silently keep the last."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key in (key for key, _ in node.value if isinstance(key, yaml.ScalarNode)):
            if key.value in seen:
                raise yaml.MarkedYAMLError(problem=f"`{key.value}` is given twice", problem_mark=key.start_mark)
            seen.add(key.value)
        return super().construct_mapping(node, deep)


def read_settings(path: Path) -> dict[str, Any]:
    """Read YAML or JSON."""
    if path.stat().st_size > MOST_BYTES:
        raise InputError(f"{path} is larger than a protocol can be ({MOST_BYTES:,} bytes). Is it the right file?")
    try:
        with path.open("rb") as file:
            settings = yaml.load(file, _Loader)
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid YAML: {error}") from None
    if not isinstance(settings, dict):
        raise InputError(f"{path} holds no settings. `entropy-radiomics protocols default` prints an example.")
    return settings
