"""results.json: a study's findings for other programs."""

import json
import math
import re
from collections.abc import Iterable, Mapping
from typing import Any

from EntropyRadiomicsLib.report.document import Section, by_name

FORMAT = 1


def results_json(sections: Iterable[Section]) -> str:
    """Render each section's `results`, or else its tables as lists of records, under their titles in snake case."""
    return as_json(by_name(item for section in sections for item in _results(section).items()))


def as_json(content: Mapping[str, Any]) -> str:
    """Write keys as strict JSON, after the format's number. An undefined number is null."""
    return json.dumps(_without_nan({"format": FORMAT, **content}), indent=2, allow_nan=False) + "\n"


def _results(section: Section) -> Mapping[str, Any]:
    if section.results is not None:
        return section.results
    frames = section.frames().items()
    return by_name((re.sub(r"\W+", "_", title.lower()), frame.to_dict("records")) for title, frame in frames)


def _without_nan(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _without_nan(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_without_nan(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
