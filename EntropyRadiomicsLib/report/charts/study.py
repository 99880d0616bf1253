"""All the figures of a study."""

from __future__ import annotations

import re
from dataclasses import replace

from EntropyRadiomicsLib.learning.results import StudyResult
from EntropyRadiomicsLib.report.charts.chart import Chart
from EntropyRadiomicsLib.report.charts.explanation import explanation_charts
from EntropyRadiomicsLib.report.charts.features import feature_charts
from EntropyRadiomicsLib.report.charts.validation import validation_charts
from EntropyRadiomicsLib.report.description import Description
from EntropyRadiomicsLib.report.importance import final_importance


def study_charts(result: StudyResult, description: Description) -> list[Chart]:
    """A name may hold a user's text, so each is made short, distinct, and valid on any file system."""
    named: dict[str, Chart] = {}
    for chart in (
        *feature_charts(description, final_importance(result)["feature"]),
        *explanation_charts(result),
        *validation_charts(result, description.grid),
    ):
        name = stem = re.sub(r"\W+", "-", chart.name.casefold())[:50].strip("-")
        copies = 1
        while name in named:
            copies += 1
            name = f"{stem}-{copies}"
        named[name] = replace(chart, name=name)
    return list(named.values())
