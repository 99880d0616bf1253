"""The nested predictions at each site."""

from collections.abc import Iterator

import pandas as pd

from EntropyRadiomicsLib.learning.data.sites import OTHER_SITES
from EntropyRadiomicsLib.learning.results import StudyResult
from EntropyRadiomicsLib.report.document import Section, Table
from EntropyRadiomicsLib.report.findings import Findings
from EntropyRadiomicsLib.report.sections.classes.measures import performance_results
from EntropyRadiomicsLib.report.wording import first_of, interval, percents, unit_name

MOST_SITES = 30


def section(findings: Findings) -> Iterator[Section]:
    """Show each site's estimates, the largest site first."""
    result = findings.result
    results = {"by_site": {site: performance_results(each) for site, each in result.by_site.items()}}
    if not result.by_site:
        yield Section("At each site", [], sheets={}, results=results, scene=[])
        return
    rows = _rows(result)
    note = f"Counts and sensitivities are given for {', '.join(result.data.classes)}, in that order."
    if OTHER_SITES in result.by_site:
        note += f" {OTHER_SITES} holds the patients who have no site, or are the only one at theirs."
    text = (
        "The study's AUC compares only patients of the same site, so a model gains nothing by recognising the site. "
        "A site with one class has no AUC, and adds nothing to the study's."
    )
    table = Table("Sites", rows[:MOST_SITES], note + first_of(MOST_SITES, len(rows), "Sites", "largest"))
    numbers = pd.DataFrame(
        [
            (site, len(each.predictions), metric, *estimate)
            for site, each in result.by_site.items()
            for metric, estimate in each.estimates.items()
        ],
        columns=["site", "count", "metric", "value", "low", "high"],
    )
    yield Section(
        "At each site", [text, table], sheets={"Sites": numbers}, results=results, scene=[Table("Sites", rows)]
    )


def _rows(result: StudyResult) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "Site": site,
            f"{unit_name(result.data).title()}s": ", ".join(map(str, each.per_class["count"])),
            "AUC": interval(*each.auc),
            "Accuracy": interval(*each.accuracy, percent=True),
            "Sensitivity": percents(each.per_class["sensitivity"]),
        }
        for site, each in sorted(result.by_site.items(), key=lambda item: -len(item[1].predictions))
    )
