"""Writing a study's report, figures and result tables into its folder."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import pandas as pd

from EntropyRadiomicsLib.core.files import write_whole
from EntropyRadiomicsLib.core.workers import Workers
from EntropyRadiomicsLib.extraction.table import FeatureTable
from EntropyRadiomicsLib.io.tables.write import write_table, write_workbook
from EntropyRadiomicsLib.learning.results import StudyResult
from EntropyRadiomicsLib.protocol import Protocol
from EntropyRadiomicsLib.report.charts.chart import Chart
from EntropyRadiomicsLib.report.charts.study import study_charts
from EntropyRadiomicsLib.report.description import describe_study
from EntropyRadiomicsLib.report.overlays import Overlay
from EntropyRadiomicsLib.report.page import report_html
from EntropyRadiomicsLib.report.plots.files import Pictures, render
from EntropyRadiomicsLib.report.summary import results_json
from EntropyRadiomicsLib.report.workbook import sheets


def write_report(
    directory: str | Path,
    result: StudyResult,
    *,
    protocol: Protocol,
    table: FeatureTable,
    overlays: Sequence[Overlay] = (),
    synthetic: bool = False,
    workers: Workers,
) -> None:
    """Write report.html, figures/, results.json, predictions.csv and results.xlsx into an empty folder."""
    directory, description = Path(directory), describe_study(result)
    charts = study_charts(result, description)
    drawn = workers.map(render, [partial(chart.draw, chart.numbers) for chart in charts], stage="Drawing figures")
    figures = list(zip(charts, drawn, strict=True))
    page = report_html(
        result, description, figures, protocol=protocol, table=table, overlays=overlays, synthetic=synthetic
    )
    summary = results_json(result, protocol=protocol.name, table=table, synthetic=synthetic)

    write_workbook(sheets(result, description, table=table, synthetic=synthetic), directory / "results.xlsx")
    _write_figures(directory / "figures", figures)
    write_table(result.headline.predictions, directory / "predictions.csv")
    write_whole(directory / "results.json", summary)
    write_whole(directory / "report.html", page.encode(errors="replace"))


def _write_figures(folder: Path, figures: Sequence[tuple[Chart, Pictures]]) -> None:
    legends = [(chart.name, chart.title, chart.caption) for chart, _ in figures]
    write_table(pd.DataFrame(legends, columns=["figure", "title", "legend"]), folder / "legends.csv")
    for chart, pictures in figures:
        write_whole(folder / f"{chart.name}.svg", pictures.svg)
        write_whole(folder / f"{chart.name}.png", pictures.png)
        write_table(chart.numbers, folder / f"{chart.name}.csv")
