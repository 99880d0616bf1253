"""results.xlsx: every table of the report, whole and at full precision."""

import re
from collections.abc import Iterable, Mapping

import pandas as pd

from EntropyRadiomicsLib.report.document import Section, by_name

_LONGEST_NAME = 31
# Programs may read sheets by position, so these keep their order whatever the page's is. Any others follow.
_ORDER = (
    *("Conclusion", "Performance", "Classes", "Confusion", "Predictions", "Comparisons", "Configurations"),
    *("Importance", "Stability", "Subset sizes", "Entropy by scale", "Group tests", "Features by class"),
    *("Label correlations", "Baseline", "Predictors", "Undefined values", "Exclusions", "Failed cases", "Warnings"),
)


def sheets(sections: Iterable[Section]) -> dict[str, pd.DataFrame]:
    """Give each section's `sheets`, or else its tables under their titles. An empty one is left out."""
    found = (item for section in sections for item in _sheets(section).items())
    return by_name(((name, frame) for name, frame in found if not frame.empty), _ORDER)


def _sheets(section: Section) -> Mapping[str, pd.DataFrame]:
    if section.sheets is not None:
        return section.sheets
    frames = section.frames().items()
    return by_name((re.sub(r"[\\/*?:\[\]]", " ", title)[:_LONGEST_NAME].strip(), frame) for title, frame in frames)
