"""The references and the reporting checklists, as data."""

from functools import cache
from importlib.resources import files
from typing import Any

import yaml


@cache
def paper_data(name: str) -> Any:
    """Read one of this folder's YAML files."""
    return yaml.safe_load(files(__name__).joinpath(f"{name}.yaml").read_text("utf-8"))
