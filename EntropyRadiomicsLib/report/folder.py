"""Writing a study's report, figures and result tables into its folder."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import pandas as pd

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.files import replacing
from EntropyRadiomicsLib.core.workers import Workers
from EntropyRadiomicsLib.extraction.table import FeatureTable
from EntropyRadiomicsLib.io.tables.features import read_table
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

LEGENDS = "legends.csv"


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
    """Write report.html, figures/, results.json, predictions.csv and results.xlsx.

    Everything is drawn before the first file is touched, and each file is replaced whole.
    """
    directory, description = Path(directory), describe_study(result)
    charts = study_charts(result, description)
    drawn = workers.map(render, [partial(chart.draw, chart.numbers) for chart in charts], stage="Drawing figures")
    figures = list(zip(charts, drawn, strict=True))
    page = report_html(
        result, description, figures, protocol=protocol, table=table, overlays=overlays, synthetic=synthetic
    )
    summary = results_json(result, protocol=protocol.name, table=table, synthetic=synthetic)

    # The workbook goes first: it is the file that another program is most likely to hold open.
    write_workbook(sheets(result, description, table=table, synthetic=synthetic), directory / "results.xlsx")
    _write_figures(directory / "figures", figures)
    write_table(result.headline.predictions, directory / "predictions.csv")
    _write(directory / "results.json", summary.encode())
    _write(directory / "report.html", page.encode(errors="replace"))


def _write_figures(folder: Path, figures: Sequence[tuple[Chart, Pictures]]) -> None:
    """The list of legends is also the record of which files are ours, so it is written before they are."""
    stale = _listed_figures(folder) - {chart.name for chart, _ in figures}
    for path in list(folder.iterdir()) if stale else ():
        if path.stem in stale and path.suffix in (".svg", ".png", ".csv") and path.is_file():
            path.unlink()
    legends = [(chart.name, chart.title, chart.caption) for chart, _ in figures]
    write_table(pd.DataFrame(legends, columns=["figure", "title", "legend"]), folder / LEGENDS)
    for chart, pictures in figures:
        _write(folder / f"{chart.name}.svg", pictures.svg)
        _write(folder / f"{chart.name}.png", pictures.png)
        write_table(chart.numbers, folder / f"{chart.name}.csv")


def _listed_figures(folder: Path) -> set[str]:
    """Empty if the list is absent or damaged: without it, no file is known to be ours."""
    try:
        return set(read_table(folder / LEGENDS).get("figure", ()))
    except InputError:
        return set()


def _write(path: Path, content: bytes) -> None:
    with replacing(path) as temporary:
        temporary.write_bytes(content)
