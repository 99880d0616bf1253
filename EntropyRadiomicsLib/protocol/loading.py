"""Protocols from a preset's name, a file or a mapping, and back to YAML."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

import yaml
from pydantic import ValidationError

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.protocol.model import Protocol

PRESETS = Path(__file__).with_name("presets")
ProtocolSource: TypeAlias = str | Path | Mapping[str, Any] | Protocol


@cache
def preset_names() -> tuple[str, ...]:
    return tuple(sorted((path.stem for path in PRESETS.glob("*.yaml")), key=lambda name: (name != "default", name)))


def load_protocol(source: ProtocolSource = "default") -> Protocol:
    """A protocol from a preset's name, a YAML file or a mapping. The last two may have `extends: <preset>`."""
    if isinstance(source, Protocol):
        return source
    if isinstance(source, Mapping):
        return _build(source, "the protocol")
    if source in preset_names():
        return _preset(str(source))
    return _build(yaml.safe_load(Path(source).read_bytes()), str(source))


def protocol_yaml(protocol: Protocol) -> str:
    """Every setting written out, so that the text means the same if a default changes."""
    return yaml.safe_dump(protocol.model_dump(mode="json"), sort_keys=False, allow_unicode=True)


@cache
def _preset(name: str) -> Protocol:
    settings = yaml.safe_load((PRESETS / f"{name}.yaml").read_bytes())
    if (PRESETS / "analysis" / f"{name}.yaml").exists():
        settings |= yaml.safe_load((PRESETS / "analysis" / f"{name}.yaml").read_bytes())
    return _build({"name": name, **settings}, name)


def _build(settings: Mapping[str, Any], origin: str) -> Protocol:
    settings = dict(settings)
    if "extends" in settings:
        settings = _merged(_preset(settings.pop("extends")).model_dump(mode="json"), settings)
    try:
        return Protocol.model_validate(settings)
    except ValidationError as error:
        raise InputError(f"{origin}: {error}") from None


def _merged(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for key, value in changes.items():
        both = isinstance(value, Mapping) and isinstance(base.get(key), Mapping)
        merged[key] = _merged(base[key], value) if both else value
    return merged
