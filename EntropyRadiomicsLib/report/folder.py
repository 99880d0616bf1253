"""Writing a study's report, figures and result tables into its folder."""

from collections.abc import Sequence
from pathlib import Path

import pandas as pd

from EntropyRadiomicsLib.core.files import write_whole
from EntropyRadiomicsLib.core.workers import Workers
from EntropyRadiomicsLib.extraction.table import FeatureTable
from EntropyRadiomicsLib.io.tables.write import write_table, write_workbook
from EntropyRadiomicsLib.learning.results import StudyResult
from EntropyRadiomicsLib.protocol import Protocol
from EntropyRadiomicsLib.report.contents import report_sections
from EntropyRadiomicsLib.report.document import figures
from EntropyRadiomicsLib.report.findings import Findings
from EntropyRadiomicsLib.report.overlays import Overlay
from EntropyRadiomicsLib.report.plots.files import render
from EntropyRadiomicsLib.report.render.html import report_html
from EntropyRadiomicsLib.report.render.results import results_json
from EntropyRadiomicsLib.report.render.workbook import sheets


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
    """Write report.html, figures/, results.json, predictions.csv, score.csv and results.xlsx into an empty folder."""
    directory = Path(directory)
    sections = report_sections(Findings(result, table, protocol, overlays, synthetic))
    named = figures(sections)
    drawn = workers.map(render, list(named.values()), stage="Drawing figures", small=True)
    pictures = dict(zip(named, drawn, strict=True))
    page = report_html(f"Radiomics study of {result.data.label_column}", sections, pictures)

    legends = [(name, figure.title, figure.caption) for name, figure in named.items()]
    write_table(pd.DataFrame(legends, columns=["figure", "title", "legend"]), directory / "figures/legends.csv")
    for name, figure in named.items():
        write_whole(directory / f"figures/{name}.svg", pictures[name].svg)
        write_whole(directory / f"figures/{name}.png", pictures[name].png)
        write_table(figure.numbers, directory / f"figures/{name}.csv")
    write_workbook(sheets(sections), directory / "results.xlsx")
    write_table(result.headline.predictions, directory / "predictions.csv")
    if result.score:
        write_table(result.score.formula.table(), directory / "score.csv")
    write_whole(directory / "results.json", results_json(sections))
    write_whole(directory / "report.html", page.encode(errors="replace"))
