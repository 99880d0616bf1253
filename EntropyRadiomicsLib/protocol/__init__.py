"""Settings models and presets."""

from EntropyRadiomicsLib.protocol.loading import ProtocolSource, load_protocol, preset_names, protocol_yaml
from EntropyRadiomicsLib.protocol.model import Protocol

__all__ = ["Protocol", "ProtocolSource", "load_protocol", "preset_names", "protocol_yaml"]
