"""Protocols from a preset's name, a file or a mapping, and back to YAML."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

import yaml
from pydantic import ValidationError

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.typed import as_meant
from EntropyRadiomicsLib.core.wording import suggestion
from EntropyRadiomicsLib.protocol.model import Protocol
from EntropyRadiomicsLib.protocol.problems import explain
from EntropyRadiomicsLib.protocol.sequences import SECTIONS
from EntropyRadiomicsLib.protocol.settings_file import read_settings

PRESETS = Path(__file__).with_name("presets")
ProtocolSource: TypeAlias = str | Path | Mapping[str, Any] | Protocol

# Setting the key drops these inherited settings, which cannot stand beside it.
_DISPLACES = {"bin_width": ("bin_count",), "bin_count": ("bin_width", "bin_start")}

EARLIER_PRESETS: dict[str, dict[str, Any]] = {
    "mri-0.1": {"extends": "mri", "preprocess": {"normalize": {"over": "image"}, "resample": {"grid": "centre"}}},
    "pet-0.1": {"extends": "pet", "features": {"suv": "none"}, "overrides": []},
    "prostate-mpmri-0.1": {
        "extends": "prostate-mpmri",
        "regions": {"other_patch_sizes": []},
        "preprocess": {"normalize": {"method": "range"}},
    },
}
"""Presets as a release had them, for its tables and models. They are taken by name, but not offered."""


class _Dumper(yaml.SafeDumper):
    """Writes a list of plain values on one line."""

    def represent_sequence(self, tag: str, sequence: Any, flow_style: bool | None = None) -> yaml.SequenceNode:
        return super().represent_sequence(tag, sequence, not any(isinstance(item, dict) for item in sequence))


@cache
def preset_names() -> tuple[str, ...]:
    return tuple(sorted((path.stem for path in PRESETS.glob("*.yaml")), key=lambda name: (name != "default", name)))


def load_protocol(source: ProtocolSource = "default", changes: Mapping[str, Any] | None = None) -> Protocol:
    """Load a protocol from a preset's name, a YAML or JSON file, a PyRadiomics parameter file, or a mapping.

    A file or a mapping changes the preset that it names under `extends`, or else `default`. `changes` are laid
    over the result.

    Example:
        >>> load_protocol("mri", {"entropy": {"scales": 3}}).entropy.scales
        3
    """
    if changes:
        return _changed(load_protocol(source), changes, "The changed protocol")
    if isinstance(source, Protocol):
        return source
    if isinstance(source, Mapping):
        return _custom(source, name="custom", origin="The protocol")
    if isinstance(source, str) and _is_preset(source):
        return _preset(source.lower())
    path = Path(as_meant(source))
    if not path.is_file():
        raise InputError(f"The protocol {source} is neither a file nor a preset. {_presets_hint(str(source))}")
    return _custom(read_settings(path), name=path.stem, origin=str(path))


def protocol_yaml(protocol: Protocol) -> str:
    """Write every setting out as YAML, so that the text means the same if a default changes."""
    return yaml.dump(protocol.model_dump(mode="json"), Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=110)


def _is_preset(name: str) -> bool:
    return name.lower() in (*preset_names(), *EARLIER_PRESETS)


@cache
def _preset(name: str) -> Protocol:
    if earlier := EARLIER_PRESETS.get(name):
        return _build({"description": f"`{earlier['extends']}` as an earlier release had it.", **earlier}, name)
    return _build({"name": name, **read_settings(PRESETS / f"{name}.yaml")}, name)


def _custom(settings: Mapping[str, Any], *, name: str, origin: str) -> Protocol:
    from EntropyRadiomicsLib.protocol.pyradiomics import is_parameter_file, translate

    if is_parameter_file(settings):
        settings = translate(settings)
    if settings.get("format", 1) != 1:
        raise InputError(f"{origin} has a format other than 1. Update entropy-radiomics to read it.")
    return _build({"name": name, "description": "", "extends": "default", **settings}, origin)


def _build(settings: dict[str, Any], origin: str) -> Protocol:
    if "extends" in settings:
        return _changed(_parent(settings.pop("extends"), origin), settings, origin)
    try:
        return Protocol.model_validate(settings)
    except ValidationError as error:
        raise InputError(f"{origin} cannot be used:\n{explain(error, Protocol)}") from None


def _changed(base: Protocol, changes: Mapping[str, Any], origin: str) -> Protocol:
    settings = _merged(base.model_dump(mode="json", exclude_unset=True), changes)
    preprocess = changes.get("preprocess")
    if isinstance(preprocess, Mapping) and "auto" not in changes:  # what is set by hand is not chosen, or explained
        settings["auto"] = [key for key in base.auto if key not in preprocess]
        settings["choices"] = changes.get("choices", ())
    if isinstance(features := changes.get("features"), Mapping) and "suv" in features and "auto" not in changes:
        settings["auto"] = [key for key in settings.get("auto", ()) if key != "suv"]
    if isinstance(listed := changes.get("sequences"), list | tuple):
        settings["sequences"] = [_sequence(own, settings, origin) for own in listed]
    return _build(settings, origin)


def _parent(name: object, origin: str) -> Protocol:
    if not isinstance(name, str) or not _is_preset(name):
        hint = _presets_hint(name if isinstance(name, str) else "")
        raise InputError(f"{origin}: `extends` must name a preset. {hint}")
    return _preset(name.lower())


def _sequence(own: Any, settings: Mapping[str, Any], origin: str) -> Any:
    """Lay a sequence's changes over the preset that it extends, or else over the protocol's own sections."""
    if not isinstance(own, Mapping):
        return own
    changes = {key: value for key, value in own.items() if key != "extends"}
    is_saved = set(SECTIONS) <= set(own)  # a protocol that was written in full has null for what it inherits
    if own.get("entropy", True) is False or (own.get("entropy", True) is None and not is_saved):
        changes["entropy"] = "none"
    if "extends" not in own:
        base = {key: settings[key] for key in SECTIONS if key in own and key in settings}
        if isinstance(base.get("preprocess"), Mapping) and isinstance(left := settings.get("auto"), list | tuple):
            base["preprocess"] = {key: value for key, value in base["preprocess"].items() if key not in left}
        return _merged(base, changes)
    parent = _parent(own["extends"], origin)
    if parent.auto:
        raise InputError(f"{origin}: a sequence cannot extend {parent.name}. Let the whole protocol extend it.")
    sections = parent.model_dump(mode="json", include=set(SECTIONS))
    return _merged(sections | {"entropy": sections["entropy"] or "none"}, changes)


def _merged(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    displaced = {other for key, value in changes.items() if value is not None for other in _DISPLACES.get(key, ())}
    merged = {key: value for key, value in base.items() if key not in displaced}
    for key, value in changes.items():
        both = isinstance(value, Mapping) and isinstance(base.get(key), Mapping)
        merged[key] = _merged(base[key], value) if both else value
    return merged


def _presets_hint(name: str) -> str:
    return f"{suggestion(name, preset_names())}The presets are {', '.join(preset_names())}."
