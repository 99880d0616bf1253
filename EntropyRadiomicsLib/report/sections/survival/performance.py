"""How well the study's model predicts survival, in the folds and in the tests."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

import pandas as pd

from EntropyRadiomicsLib.learning.outcomes.survival.performance import SurvivalPerformance
from EntropyRadiomicsLib.report import benefit
from EntropyRadiomicsLib.report.charts import Lines, Series, guide
from EntropyRadiomicsLib.report.document import Figure, Section
from EntropyRadiomicsLib.report.findings import Findings
from EntropyRadiomicsLib.report.plots.survival import kaplan_meier
from EntropyRadiomicsLib.report.sections.measured import Shown, measured_sections
from EntropyRadiomicsLib.report.sections.survival import measures
from EntropyRadiomicsLib.report.sections.survival.presenter import SurvivalPresenter
from EntropyRadiomicsLib.report.wording import model_title


def sections(findings: Findings) -> Iterator[Section]:
    """Show the nested estimate, and then each test."""
    outcome = findings.result.data.outcome
    return measured_sections(findings, SurvivalPresenter(outcome), partial(_shown, outcome.column))


def _shown(time_title: str, found: SurvivalPerformance, rivals: Mapping[str, SurvivalPerformance], test: str) -> Shown:
    cohort, suffix = (f", {test} test", f" ({test})") if test else ("", "")
    caption = (
        "Patients are grouped by the risk that a model gave them without having seen them. Bands are 95% intervals, "
        "and ticks mark censored patients."
    )
    if found.units.groups is not None:
        caption += " The curves pool the sites, so they may part for that reason alone; the test keeps within sites."
    draw = partial(kaplan_meier, groups=found.group_names, time_title=time_title, note=measures.log_rank_note(found))
    curves = Figure(f"kaplan meier {test}", f"Kaplan–Meier curves{cohort}", caption, measures.curves(found), draw)
    tables = [measures.group_table(found), measures.measure_table(found)]
    figures = (
        [] if found.calibration.empty else [_calibration(found, test, cohort), _benefit(found, rivals, test, cohort)]
    )
    scene = [replace(table, title=f"{table.title}{suffix}") for table in tables]
    return Shown(
        [curves, *tables, *figures],
        {"Risk groups": measures.risk_groups(found)},
        [*scene, measures.curve_chart(found, time_title, suffix)],
    )


def _calibration(found: SurvivalPerformance, test: str, cohort: str) -> Figure:
    bins = found.calibration
    series = [guide("Perfect", [0.0, 1.0], [0.0, 1.0])]
    series += [
        Series("", [row.predicted] * 2, [row.low, row.high], width=0.6, keyed=False) for row in bins.itertuples()
    ]
    series.append(Series("Observed", bins["predicted"], bins["observed"], marker="circle", keyed=False))
    titles = f"Predicted chance of an event by time {found.horizon:g}", "Observed share (Kaplan–Meier)"
    chart = Lines(*titles, series, x_range=(0, 1), y_range=(0, 1), square=True)
    caption = "Groups of equal size, with 95% intervals. On the diagonal, a chance comes true as often as it says."
    return Figure(f"calibration {test}", f"Calibration{cohort}", caption, bins, [chart])


def _benefit(found: SurvivalPerformance, rivals: Mapping[str, SurvivalPerformance], test: str, cohort: str) -> Figure:
    models = {"headline": found} | ({rival: rivals[rival]} if (rival := benefit.clinical_rival(rivals)) else {})
    benefits = {model_title(key): model.decision_curve["net_benefit"] for key, model in models.items()}
    curve = found.decision_curve
    numbers = pd.DataFrame({"threshold": curve["threshold"], **benefits, "treat_all": curve["treat_all"]})
    chart = benefit.decision_chart(curve["threshold"], benefits, curve["treat_all"])
    caption = f"{benefit.CAPTION} The probability is that of an event by time {found.horizon:g}."
    return Figure(f"decision curve {test}", f"Decision curve{cohort}", caption, numbers, [chart])
