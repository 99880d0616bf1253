"""Every model that was compared, on the held-out and the external patients."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from EntropyRadiomicsLib.core.wording import listed
from EntropyRadiomicsLib.learning.outcomes import Performance
from EntropyRadiomicsLib.learning.results import StudyResult
from EntropyRadiomicsLib.report.document import Block, Figure, Section, Table
from EntropyRadiomicsLib.report.findings import Findings
from EntropyRadiomicsLib.report.sections.estimates import estimate_lines, forest_plot, score_frame
from EntropyRadiomicsLib.report.sections.outcomes import presenter_of
from EntropyRadiomicsLib.report.wording import interval, model_title, p_value, unit_name

TITLE = "Comparisons in the test sets"


def section(findings: Findings) -> Iterator[Section]:
    """Show each model's score in each test, and how far the study's model is ahead of it."""
    result, presenter = findings.result, presenter_of(findings.result.data.outcome)
    tests = [name for name, models in result.test_alternatives.items() if models]
    results = {
        "external_site": result.external_site or None,
        "test_alternatives": {
            test: {name: presenter.results(model) for name, model in models.items()}
            for test, models in result.test_alternatives.items()
        },
        "test_comparisons": result.test_comparisons.to_dict("records"),
    }
    if not tests:
        yield Section(TITLE, [], sheets={}, results=results, scene=[])
        return
    text = (
        "Each model was chosen and fitted on all training patients, and then scored once on each test set. Choosing a "
        "model by these figures would use the test set up: its score would then be too good."
    )
    tables = [_table(findings, test) for test in tests]
    numbers = pd.DataFrame(
        {"test": test, "model": name} | line
        for test in tests
        for name, model in _models(result, test).items()
        for line in estimate_lines(model)
    )
    yield Section(
        TITLE,
        [text, *tables, _figure(findings, tests), *(block for test in tests for block in _each_model(result, test))],
        "the same models, on patients kept apart",
        sheets={"Models in the tests": numbers, "Comparisons in the tests": result.test_comparisons},
        results=results,
        scene=tables,
    )


def _models(result: StudyResult, test: str) -> dict[str, Performance]:
    return {"headline": result.tests[test]} | result.test_alternatives[test]


def _each_model(result: StudyResult, test: str) -> Iterator[Block]:
    """Give the outcome's own tables and figures of the models, as it does for the folds."""
    tested = replace(result, headline=result.tests[test], alternatives=result.test_alternatives[test])
    for block in presenter_of(result.data.outcome).each_model(tested):
        if isinstance(block, Figure):
            yield replace(block, name=f"{block.name} {test}", title=f"{block.title}, {test} test")
        elif isinstance(block, Table):
            yield replace(block, title=f"{block.title}, {test} test")


def _table(findings: Findings, test: str) -> Table:
    result, score = findings.result, findings.words.score
    gains = {
        line["second"]: line
        for line in result.test_comparisons.to_dict("records")
        if (line["test"], line["first"]) == (test, "headline")
    }
    validated, rows = {"headline": result.headline} | result.alternatives, []
    for name, model in _models(result, test).items():
        lead = ["", ""]
        if gain := gains.get(name):
            lead = [interval(gain["difference"], gain["low"], gain["high"], signed=True), p_value(gain["p"])]
        rows.append([model_title(name), interval(*validated[name].score), interval(*model.score), *lead])
    header = ["Model", f"{score} in the folds", f"{score}, {test}", "Lead of the study's model", "p"]
    note = (
        f"{len(result.tests[test].predictions):,} {unit_name(result.data)}s; 95% intervals are in brackets. The lead "
        f"is the paired difference in the {test} test, where a model that did worse than chance counts as chance. The "
        "p-values are not adjusted for their number."
    )
    if "acquisition" in result.test_alternatives[test] and result.data.site is not None:
        note += " Acquisition, and the lead over it, are scored across sites."
    if lacking := [f"“{model_title(name)}”" for name in validated if name not in _models(result, test)]:
        note += f" This cohort lacks the columns for {listed(lacking)}."
    return Table(f"Models compared ({test})", pd.DataFrame(rows, columns=header), note)


def _figure(findings: Findings, tests: list[str]) -> Figure:
    result = findings.result
    titles = pd.Series([model_title(name) for name in ("headline", *result.alternatives)], name="model")
    frames = {}
    for test in tests:  # the panels share their row labels, so each has a row for every model
        scored = score_frame({model_title(name): model for name, model in _models(result, test).items()}, "model")
        frames[test] = titles.to_frame().merge(scored, how="left")
    panels = [
        forest_plot(rows, "model", result.data.outcome.chance, title=test.capitalize(), x_title=findings.words.score)
        for test, rows in frames.items()
    ]
    panels = [replace(panel, x_range=min(each.x_range or (0, 1) for each in panels)) for panel in panels]
    numbers = pd.concat(frames, names=["test"]).reset_index("test")
    caption = "Each final model, with its 95% interval. The dashed line is guessing."
    return Figure("comparison in the tests", "Models compared in the test sets", caption, numbers, panels)
