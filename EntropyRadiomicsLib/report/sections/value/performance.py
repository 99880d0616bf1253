"""How well the study's model predicts a value, in the folds and in the tests."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

from EntropyRadiomicsLib.learning.outcomes.value.performance import ValuePerformance
from EntropyRadiomicsLib.report.document import Figure, Section
from EntropyRadiomicsLib.report.findings import Findings
from EntropyRadiomicsLib.report.sections.measured import Shown, measured_sections
from EntropyRadiomicsLib.report.sections.value import measures
from EntropyRadiomicsLib.report.sections.value.presenter import ValuePresenter


def sections(findings: Findings) -> Iterator[Section]:
    """Show the nested estimate, and then each test."""
    outcome = findings.result.data.outcome
    return measured_sections(findings, ValuePresenter(outcome), partial(_shown, outcome.column))


def _shown(name: str, found: ValuePerformance, rivals: Mapping[str, ValuePerformance], test: str) -> Shown:
    cohort, suffix = (f", {test} test", f" ({test})") if test else ("", "")
    agreement, residuals = (chart(found, name, suffix) for chart in (measures.agreement_chart, measures.residual_chart))
    numbers, table = found.predictions.filter(regex="^(label|predicted)"), measures.measure_table(found)
    caption = "Each dot is a patient whom the model had not seen. On the diagonal, the prediction is right."
    figures = [Figure(f"calibration {test}", f"Calibration{cohort}", caption, numbers, [agreement])]
    caption = "The errors should scatter evenly about zero. Dotted lines follow the 95% prediction intervals."
    figures.append(Figure(f"residuals {test}", f"Residuals{cohort}", caption, numbers, [residuals]))
    charts = [replace(chart, title=chart.name) for chart in (agreement, residuals)]
    return Shown([*figures, table], {}, [replace(table, title=f"Measures{suffix}"), *charts])
