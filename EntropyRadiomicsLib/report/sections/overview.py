"""The heading, the cautions, and the list of files and versions."""

from collections.abc import Iterator

from EntropyRadiomicsLib.core.version import versions
from EntropyRadiomicsLib.core.wording import counted
from EntropyRadiomicsLib.learning.finding import finding
from EntropyRadiomicsLib.report.document import Block, Bullets, Section, Span, Summary, Text
from EntropyRadiomicsLib.report.findings import Findings
from EntropyRadiomicsLib.report.wording import SYNTHETIC, unit_name

MOST_MEASUREMENT_WARNINGS = 3


def heading(findings: Findings) -> Iterator[Section]:
    """Say what was studied."""
    data = findings.result.data
    facts = (
        counted(data.patients.nunique(), "patient"),
        data.outcome.counts(data.outcome.target(data.labels[~data.units.duplicated()])),
        counted(data.features.shape[1], "feature"),
        f"protocol {findings.protocol.name}",
    )
    blocks = [Text([" · ".join(facts)], "facts")]
    if findings.synthetic:
        blocks.append(Text([SYNTHETIC], "synthetic"))
    results = {
        "outcome": data.outcome.kind,
        "finding": finding(findings.result),
        "label": data.label_column,
        "unit": unit_name(data),
        "labelled_patients": data.patients.nunique(),
        "rows": len(data.labels),
        "features": data.features.shape[1],
        "covariates": list(data.covariates.columns),
        "protocol": findings.protocol.name,
        "synthetic": findings.synthetic,
        "final_model": findings.result.final_model,
    }
    yield Section(f"Predicting {data.outcome.title}", blocks, sheets={}, results=results, scene=[])


def cautions(findings: Findings) -> Iterator[Section]:
    """List the study's warnings, and point to the failed cases and the rarer warnings."""
    result, table = findings.result, findings.table
    items: list[str | Text] = [*result.warnings]
    if table.failures:
        failed = f"{counted(len(table.failures), 'case')} could not be measured: see "
        items.append(Text([failed, Span("exclusions and failed cases", "exclusions"), "."]))
    items += [Text([Span("Measurement."), f" {warning}"]) for warning in table.warnings[:MOST_MEASUREMENT_WARNINGS]]
    if rarer := table.warnings[MOST_MEASUREMENT_WARNINGS:]:
        see = f"See also {counted(len(rarer), 'rarer warning')}, under "
        items.append(Text([see, Span("undefined values and warnings", "warnings"), "."]))
    yield Section(
        "Cautions",
        [Bullets(items)] if items else [],
        style="cautions",
        sheets={},
        results={"failures": table.failures, "warnings": [*result.warnings, *table.warnings]},
        scene=[Summary(warnings=[*result.warnings, *table.failures, *table.warnings])],
    )


def choices(findings: Findings) -> Iterator[Section]:
    """Say what the `auto` protocol chose, and why."""
    if sentences := list(findings.protocol.choices):
        blocks: list[Block] = [
            "The protocol was fitted to the cohort's scans, without their labels.",
            Bullets(sentences),
        ]
        results, scene = {"protocol_choices": sentences}, [Summary(sentences)]
        yield Section(
            "How the scans were made comparable", blocks, "what auto chose", sheets={}, results=results, scene=scene
        )


def files(findings: Findings) -> Iterator[Section]:
    """Name the files beside the page, and the libraries that made them."""
    parts: list[str | Span] = [
        *("Beside this report, ", Span("figures/")),
        " holds each figure as SVG and 300 dpi PNG, with its numbers as CSV. ",
        *(Span("results.xlsx"), " holds every table in full, "),
        *((Span("score.csv"), " the formula, ") if findings.result.score else ()),
        *(Span("predictions.csv"), f" each {unit_name(findings.result.data)}'s prediction, and "),
        *(Span("protocol.yaml"), " every setting."),
    ]
    blocks: list[Block] = [Text(parts)]
    for task, libraries in (("Analysed", versions()), ("Measured", findings.table.recorded_versions)):
        if libraries:
            blocks.append(f"{task} with {', '.join(f'{name} {version}' for name, version in libraries.items())}.")
    yield Section("Files and versions", blocks, sheets={}, results={"versions": versions()}, scene=[])
