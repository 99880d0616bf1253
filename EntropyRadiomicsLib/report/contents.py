"""The one list of a report's sections."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import NamedTuple

from EntropyRadiomicsLib.learning.outcomes import Classification, Outcome
from EntropyRadiomicsLib.report.document import Section
from EntropyRadiomicsLib.report.findings import Findings
from EntropyRadiomicsLib.report.sections import audit, importance, overview, saved_model, subgroups, trials
from EntropyRadiomicsLib.report.sections.classes import (
    comparisons,
    conclusion,
    configurations,
    entropy,
    explanation,
    groups,
    performance,
    sites,
)


class Entry(NamedTuple):
    """A function that yields sections, the outcome that it is for, and the heading that they are folded under."""

    build: Callable[[Findings], Iterable[Section]]
    outcome: type[Outcome] = Outcome  # type: ignore[type-abstract]
    under: str = ""


MODEL, DATA, PAPER = "More on the model", "More on the data", "For a paper"
SECTIONS = [
    Entry(overview.heading),
    Entry(conclusion.section, Classification),
    Entry(overview.cautions),
    Entry(entropy.section, Classification),
    Entry(explanation.importance, Classification),
    Entry(performance.headline, Classification),
    Entry(sites.section, Classification),
    Entry(subgroups.section),
    Entry(saved_model.cutoffs, Classification),
    Entry(configurations.tables, Classification),
    Entry(performance.probabilities, Classification, under=MODEL),
    Entry(comparisons.models, Classification, under=MODEL),
    Entry(performance.tests, Classification, under=MODEL),
    Entry(trials.section, under=MODEL),
    Entry(comparisons.permutation, Classification, under=MODEL),
    Entry(explanation.contributions, Classification, under=MODEL),
    Entry(importance.stability, under=MODEL),
    Entry(configurations.clusters, Classification, under=MODEL),
    Entry(groups.baseline, Classification, under=DATA),
    Entry(groups.differences, Classification, under=DATA),
    Entry(groups.correlations, Classification, under=DATA),
    Entry(overview.choices, under=DATA),
    Entry(audit.predictors, under=DATA),
    Entry(audit.undefined_values, under=DATA),
    Entry(audit.exclusions, under=DATA),
    Entry(audit.masks, under=DATA),
    Entry(groups.methods, Classification, under=PAPER),
    Entry(saved_model.privacy, under=PAPER),
    Entry(overview.files, under=PAPER),
]


def report_sections(findings: Findings) -> list[Section]:
    """Build the sections for a study's outcome, in the order of the page. The first is the page's heading.

    Example:
        >>> sections = report_sections(Findings(study.result, study.table, study.protocol))
        >>> sections[1].title
        'Conclusion'
    """
    outcome = findings.result.data.outcome
    entries = [entry for entry in SECTIONS if isinstance(outcome, entry.outcome)]
    if all(entry.outcome is Outcome for entry in entries):
        raise NotImplementedError(f"SECTIONS lists no section for the outcome {type(outcome).__name__}")
    return [replace(section, under=entry.under) for entry in entries for section in entry.build(findings)]
