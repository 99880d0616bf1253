"""The nested predictions at each site."""

from collections.abc import Iterator

import pandas as pd

from EntropyRadiomicsLib.learning.data.sites import OTHER_SITES
from EntropyRadiomicsLib.report.document import Section, Table
from EntropyRadiomicsLib.report.findings import Findings
from EntropyRadiomicsLib.report.sections.estimates import estimate_lines
from EntropyRadiomicsLib.report.sections.outcomes import presenter_of
from EntropyRadiomicsLib.report.wording import first_of, unit_name

MOST_SITES = 30


def section(findings: Findings) -> Iterator[Section]:
    """Show each site's estimates, the largest site first."""
    result, presenter = findings.result, presenter_of(findings.result.data.outcome)
    results = {"by_site": {site: presenter.results(each) for site, each in result.by_site.items()}}
    if not result.by_site:
        yield Section("At each site", [], sheets={}, results=results, scene=[])
        return
    largest = sorted(result.by_site.items(), key=lambda item: -len(item[1].predictions))
    rows = pd.DataFrame({"Site": site, **presenter.row(each, unit_name(result.data))} for site, each in largest)
    note, score = presenter.row_note(), presenter.score
    if OTHER_SITES in result.by_site:
        note += f" {OTHER_SITES} holds the patients who have no site, or are the only one at theirs."
    text = (
        f"The study's {score} compares only patients of the same site, so a model gains nothing by recognising the "
        f"site. A site without {presenter.comparable} has no {score}, and adds nothing to the study's."
    )
    table = Table("Sites", rows[:MOST_SITES], note + first_of(MOST_SITES, len(rows), "Sites", "largest"))
    numbers = pd.DataFrame(
        {"site": site} | line for site, each in result.by_site.items() for line in estimate_lines(each)
    )
    yield Section(
        "At each site", [text, table], sheets={"Sites": numbers}, results=results, scene=[Table("Sites", rows)]
    )
