"""The nested predictions within the subgroups that the user named."""

import math
from collections.abc import Iterator

import pandas as pd

from EntropyRadiomicsLib.core.wording import counted, listed
from EntropyRadiomicsLib.learning.finding import above_chance, finding
from EntropyRadiomicsLib.learning.results import StudyResult, Subgroups
from EntropyRadiomicsLib.learning.subgroups import MISSING, MIXED
from EntropyRadiomicsLib.report.document import Figure, Section, Summary, Table
from EntropyRadiomicsLib.report.findings import Findings
from EntropyRadiomicsLib.report.sections.estimates import estimate_lines, forest_plot, score_frame
from EntropyRadiomicsLib.report.sections.outcomes import presenter_of
from EntropyRadiomicsLib.report.wording import p_phrase, p_value, unit_name
from EntropyRadiomicsLib.stats.intervals import ALPHA

TITLE = "In subgroups"


def section(findings: Findings) -> Iterator[Section]:
    """Show the score in each subgroup, after what the tests of heterogeneity allow a reader to make of it."""
    found, presenter = findings.result.by_subgroup, presenter_of(findings.result.data.outcome)
    tests = [
        {"column": column, "median": each.median, "p": each.p, "p_adjusted": each.p_adjusted}
        for column, each in found.items()
    ]
    summaries = {
        column: {name: presenter.results(performance) for name, performance in each.performances.items()}
        for column, each in found.items()
    }
    results = {"by_subgroup": summaries, "subgroup_tests": tests}
    if not found:
        yield Section(TITLE, [], sheets={}, results=results, scene=[])
        return
    numbers = pd.DataFrame(
        {"column": column, "subgroup": name} | line
        for column, each in found.items()
        for name, performance in each.performances.items()
        for line in estimate_lines(performance)
    )
    text, table = " ".join(_reading(findings.result, findings.words.score)), _table(findings)
    yield Section(
        TITLE,
        [text, table, _figure(findings)],
        "Exploratory",
        sheets={"Subgroups": numbers, "Subgroup tests": pd.DataFrame(tests)},
        results=results,
        scene=[table, Summary(details=[text])],
    )


def _reading(result: StudyResult, score: str) -> Iterator[str]:
    found = result.by_subgroup
    differing = [f"{name} ({p_phrase(each.p_adjusted)})" for name, each in found.items() if each.p_adjusted <= ALPHA]
    alike = [name for name, each in found.items() if each.p_adjusted > ALPHA]
    if differing:
        yield (
            f"The {score} differed between the subgroups of {listed(differing)} by more than chance explains. That is "
            "a lead to confirm in new patients, not a finding of this study."
        )
    if alike:
        yield (
            f"The {score} was not shown to differ between the subgroups of {listed(alike)}, so the study's own "
            "estimate is the best one for each of them. The test finds only large differences."
        )
    if untested := [name for name, each in found.items() if math.isnan(each.p)]:
        yield f"Fewer than two subgroups of {listed(untested)} could be scored, so none were compared."
    scores = [performance.score for each in found.values() for performance in each.performances.values()]
    if finding(result) != "shown" and any(above_chance(result, each) for each in scores):
        yield (
            f"The study's finding is “{finding(result)}”, and an interval above chance in a subgroup does not change "
            f"that: among {counted(len(scores), 'subgroup')}, one can easily get there by luck."
        )


def _table(findings: Findings) -> Table:
    result, presenter = findings.result, presenter_of(findings.result.data.outcome)
    rows = pd.DataFrame(
        {"Column": column, "Subgroup": name}
        | presenter.row(performance, unit_name(result.data))
        | {"p for a difference": "" if place else p_value(each.p_adjusted)}
        for column, each in result.by_subgroup.items()
        for place, (name, performance) in enumerate(each.performances.items())
    )
    return Table("Subgroups", rows, " ".join([*_notes(result), presenter.row_note()]).strip(), words=2)


def _notes(result: StudyResult) -> Iterator[str]:
    found: dict[str, Subgroups] = result.by_subgroup
    within = ", within sites" if result.by_site else ""
    yield f"The out-of-fold predictions of the study's model{within}; nothing was refitted."
    yield "The 95% intervals are not adjusted for their number."
    adjusted = ", with Holm's correction for the columns" if len(found) > 1 else ""
    yield f"p is the larger of those of Cochran's Q and a permutation test{adjusted}."
    for column, each in found.items():
        if each.median is not None:
            yield f"The column {column} was cut at its median, {each.median:g}."
    names = {name for each in found.values() for name in each.performances}
    for name, who in ((MISSING, "have no value"), (MIXED, "have rows with different values")):
        if name in names:
            yield f"{name} holds those who {who}, and is not in the test."


def _figure(findings: Findings) -> Figure:
    result = findings.result
    performances = {"All": result.headline} | {
        f"{column}: {name}": performance
        for column, each in result.by_subgroup.items()
        for name, performance in each.performances.items()
    }
    numbers, overall = score_frame(performances, "subgroup"), result.headline.score.value
    reference, line = (result.data.outcome.chance, "guessing") if math.isnan(overall) else (overall, "the whole study")
    caption = f"Each subgroup with its 95% interval. The dashed line is {line}."
    chart = forest_plot(numbers, "subgroup", reference, x_title=findings.words.score)
    return Figure("subgroups", "Performance in subgroups", caption, numbers, [chart])
