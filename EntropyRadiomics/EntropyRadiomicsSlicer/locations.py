"""Where the extension's files are: beside the module once installed, and one folder up in a source checkout."""

from pathlib import Path

_MODULE = Path(__file__).resolve().parents[1]
_HOME = _MODULE if (_MODULE / "EntropyRadiomicsLib").is_dir() else _MODULE.parent

LIBRARY = _HOME / "EntropyRadiomicsLib"
RESOURCES = _HOME / "Resources"


def presetNames() -> list[str]:
    """The library's protocols, known before its packages are installed."""
    names = (path.stem for path in (LIBRARY / "protocol" / "presets").glob("*.yaml"))
    return sorted(names, key=lambda name: (name != "default", "-" in name, name))
