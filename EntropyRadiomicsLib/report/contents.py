"""The one list of a report's sections."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import NamedTuple

from EntropyRadiomicsLib.learning.outcomes import Classification, Outcome, Survival, Value
from EntropyRadiomicsLib.report.document import Section
from EntropyRadiomicsLib.report.findings import Findings
from EntropyRadiomicsLib.report.sections import (
    associations,
    audit,
    baseline,
    checklists,
    comparisons,
    conclusion,
    configurations,
    explanation,
    flow,
    gallery,
    importance,
    methods,
    overview,
    robustness,
    saved_model,
    score,
    sequences,
    sites,
    subgroups,
    trials,
    tuning,
)
from EntropyRadiomicsLib.report.sections.classes import entropy, groups, performance
from EntropyRadiomicsLib.report.sections.survival import performance as survival
from EntropyRadiomicsLib.report.sections.value import performance as value


class Entry(NamedTuple):
    """A function that yields sections, the outcome that it is for, and the heading that they are folded under."""

    build: Callable[[Findings], Iterable[Section]]
    outcome: type[Outcome] = Outcome  # type: ignore[type-abstract]
    under: str = ""


MODEL, DATA, PAPER, CHECKLISTS = "More on the model", "More on the data", "For a paper", "Checklists"
SECTIONS = [
    Entry(overview.heading),
    Entry(conclusion.section),
    Entry(overview.cautions),
    Entry(performance.headline, Classification),
    Entry(performance.probabilities, Classification),
    Entry(performance.tests, Classification),
    Entry(survival.sections, Survival),
    Entry(value.sections, Value),
    Entry(sites.section),
    Entry(subgroups.section),
    Entry(saved_model.cutoffs, Classification),
    Entry(score.section),
    Entry(explanation.importance),
    Entry(entropy.leading, Classification),
    Entry(configurations.tables),
    Entry(comparisons.models, under=MODEL),
    Entry(trials.section, under=MODEL),
    Entry(sequences.section, under=MODEL),
    Entry(comparisons.permutation, under=MODEL),
    Entry(explanation.contributions, under=MODEL),
    Entry(explanation.by_selector, under=MODEL),
    Entry(importance.stability, under=MODEL),
    Entry(tuning.selected, under=MODEL),
    Entry(tuning.curves, under=MODEL),
    Entry(configurations.clusters, Classification, under=MODEL),
    Entry(flow.section, under=DATA),
    Entry(baseline.section, under=DATA),
    Entry(groups.baseline, Classification, under=DATA),
    Entry(groups.differences, Classification, under=DATA),
    Entry(associations.section, Survival, under=DATA),
    Entry(associations.section, Value, under=DATA),
    Entry(entropy.folded, Classification, under=DATA),
    Entry(groups.correlations, Classification, under=DATA),
    Entry(robustness.section, under=DATA),
    Entry(overview.choices, under=DATA),
    Entry(audit.predictors, under=DATA),
    Entry(audit.undefined_values, under=DATA),
    Entry(audit.exclusions, under=DATA),
    Entry(gallery.section, under=DATA),
    Entry(methods.section, under=PAPER),
    Entry(saved_model.privacy, under=PAPER),
    Entry(overview.files, under=PAPER),
]


def report_sections(findings: Findings) -> list[Section]:
    """Build the sections for a study's outcome, in the order of the page. The first is the page's heading.

    The checklists come last, since they say what the other sections show.

    Example:
        >>> sections = report_sections(Findings(study.result, study.table, study.protocol))
        >>> sections[1].title
        'Conclusion'
    """
    outcome = findings.result.data.outcome
    entries = [entry for entry in SECTIONS if isinstance(outcome, entry.outcome)]
    if all(entry.outcome is Outcome for entry in entries):
        raise NotImplementedError(f"SECTIONS lists no section for the outcome {type(outcome).__name__}")
    report = [replace(section, under=entry.under) for entry in entries for section in entry.build(findings)]
    return [*report, *(replace(section, under=CHECKLISTS) for section in checklists.sections(findings, report))]
