"""A settings file as a mapping."""

import re
from pathlib import Path
from typing import Any

import yaml

from EntropyRadiomicsLib.core.errors import InputError

MOST_BYTES = 100_000
_ADVICE = "Write `key: value` lines, with plain spaces to indent and after each colon: no tabs or no-break spaces."


class _Loader(yaml.SafeLoader):
    """Refuses a key that stands twice, where YAML readers silently keep the last.

    Numbers are read as in JSON and YAML 1.2: 1e-3 is one, and 010 and 1:30 are not 8 and 90 but stay as typed.
    """

    def resolve(self, kind: Any, value: Any, implicit: Any) -> str:
        if kind is yaml.ScalarNode and implicit[0]:
            if re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)[eE][-+]?\d+", value):
                return "tag:yaml.org,2002:float"
            if re.fullmatch(r"[-+]?(0\d+|\d+(:\d+)+|\d+(_\d+)+)", value):
                return self.DEFAULT_SCALAR_TAG
        return str(super().resolve(kind, value, implicit))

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
        text = path.read_bytes()
        settings = yaml.load(text.replace(b"\t", b" ") if path.suffix.lower() == ".json" else text, _Loader)
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid YAML: {error}\n{_ADVICE}") from None
    if not isinstance(settings, dict):
        raise InputError(f"{path} holds no settings. `entropy-radiomics protocols default` prints an example.")
    return settings
