"""report.html: one file, with its pictures inside it, and no script."""

from __future__ import annotations

import base64
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from EntropyRadiomicsLib.core.version import versions
from EntropyRadiomicsLib.core.wording import counted
from EntropyRadiomicsLib.extraction.table import FeatureTable
from EntropyRadiomicsLib.learning.results import StudyResult
from EntropyRadiomicsLib.protocol import Protocol
from EntropyRadiomicsLib.protocol.names import parse
from EntropyRadiomicsLib.report import audit, conclusion, tables, wording
from EntropyRadiomicsLib.report.charts.chart import Chart
from EntropyRadiomicsLib.report.description import Description
from EntropyRadiomicsLib.report.methods import methods
from EntropyRadiomicsLib.report.overlays import Overlay, thumbnail
from EntropyRadiomicsLib.report.plots.files import Pictures

MOST_OVERLAYS = 240


def report_html(
    result: StudyResult,
    description: Description,
    figures: Sequence[tuple[Chart, Pictures]],
    *,
    protocol: Protocol,
    table: FeatureTable,
    overlays: Sequence[Overlay],
    synthetic: bool,
) -> str:
    sections = defaultdict(list)
    for chart, pictures in figures:
        sections[chart.section].append((chart, pictures))
    shown = np.linspace(0, len(overlays) - 1, min(len(overlays), MOST_OVERLAYS)).round().astype(int)
    blended = protocol.analysis.choice == "blend"
    template = _environment().get_template("report.html")
    return template.render(
        result=result,
        data=result.data,
        description=description,
        protocol=protocol,
        table=table,
        synthetic=synthetic,
        figures=sections,
        tables=_tables(result, description, table, blended=blended),
        blended=blended,
        textbook_entropy=any(name.family == "entropyhub" for name in map(parse, result.data.features) if name),
        unit=wording.unit_name(result.data),
        other_columns=audit.other_columns(result.data, table),
        methods=methods(result, description, table),
        overlays=[(overlays[index].caption, thumbnail(overlays[index])) for index in shown],
        overlay_count=len(overlays),
        versions=versions(),
    )


def _tables(result: StudyResult, description: Description, table: FeatureTable, *, blended: bool) -> dict[str, Any]:
    unit = wording.unit_name(result.data)
    return {
        "classes": tables.class_table(result.headline, unit),
        "tests": {name: tables.class_table(test, unit) for name, test in result.tests.items()},
        "configurations": list(tables.configuration_tables(description.grid, blended=blended)),
        "models": tables.model_table(result),
        "differences": tables.difference_table(result),
        "group_tests": tables.group_test_table(description),
        "baseline": tables.baseline_table(description),
        "predictors": audit.predictor_table(audit.predictors(result.data)),
        "glossary": audit.glossary_table(result),
        "value_notes": audit.value_note_table(audit.value_notes(table)),
        "exclusions": audit.exclusion_table(result.data),
    }


def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("EntropyRadiomicsLib.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["base64"] = lambda content: base64.b64encode(content).decode()
    environment.globals |= {"conclusion": conclusion, "wording": wording, "counted": counted}
    return environment
