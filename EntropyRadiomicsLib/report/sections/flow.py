"""How many patients the source had, who was left out and why, and where the others went."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from EntropyRadiomicsLib.core.wording import listed
from EntropyRadiomicsLib.learning.data.study import StudyData
from EntropyRadiomicsLib.learning.outcomes import Survival, Value
from EntropyRadiomicsLib.learning.results import StudyResult
from EntropyRadiomicsLib.report.document import Figure, Section, Table
from EntropyRadiomicsLib.report.findings import Findings
from EntropyRadiomicsLib.report.plots import flow as plot
from EntropyRadiomicsLib.report.wording import cell_text, in_words, unit_name

_Line = tuple[str, str, int, str]


def section(findings: Findings) -> Iterator[Section]:
    """Draw the flow diagram. The workbook names each patient who was excluded."""
    result = findings.result
    sets = patient_sets(result)
    site = result.external_site
    titles = ("The other sites", f"Site {site}") if site else ("Study cohort", "External cohort")
    cohorts = {titles[0]: (result.data, {name: sets[name] for name in sets if name != plot.EXTERNAL})}
    if result.external is not None:
        cohorts[titles[1]] = replace(result.external, outcome=result.data.outcome), {plot.EXTERNAL: sets[plot.EXTERNAL]}
    lines = [(cohort, *line) for cohort, (data, own) in cohorts.items() for line in _lines(data, own)]
    numbers = pd.DataFrame(lines, columns=["cohort", "step", "group", "count", "unit"])
    lost = pd.DataFrame(
        [(cohort, *item) for cohort, (data, _) in cohorts.items() for item in data.lost.items()],
        columns=["cohort", "patient", "reason"],
    )
    caption = (
        "Numbers of patients. Cross-validation used the training set alone. A patient is excluded only if none of "
        "their images or rows could be used."
    )
    if isinstance(outcome := result.data.outcome, Value) and outcome.edges:
        caption += f" The ranges of the value part at {listed(map(cell_text, outcome.edges))}."
    before = "Patients who were left out before the source was made are for the author to add."
    names = " results.xlsx names those excluded here, under “Excluded patients”." if len(lost) else ""
    source = int(numbers["count"][numbers["step"] == plot.SOURCE].sum())
    yield Section(
        "Flow of patients",
        [before + names, Figure("patient flow", "Flow diagram", caption, numbers, plot.diagram)],
        f"{source - len(lost):,} of {source:,} analysed",
        sheets={"Patient flow": numbers, "Excluded patients": lost},
        results={"patient_flow": numbers.to_dict("records")},
        scene=[Table("Patient flow", in_words(numbers))],
    )


def patient_sets(result: StudyResult) -> dict[str, tuple[StudyData, pd.Index]]:
    """Give the training set, and any held-out or external one: each as its cohort and its rows there."""
    data, test = result.data, result.tests.get("held-out")
    held_out = data.patients.isin([] if test is None else test.predictions["patient"])
    sets = {plot.TRAINING: (data, data.patients.index[~held_out])}
    if held_out.any():
        sets[plot.HELD_OUT] = data, data.patients.index[held_out]
    if result.external is not None:
        sets[plot.EXTERNAL] = result.external, result.external.patients.index
    return sets


def _lines(data: StudyData, sets: Mapping[str, tuple[StudyData, pd.Index]]) -> Iterator[_Line]:
    included = data.patients.nunique()
    yield plot.SOURCE, "", included + len(data.lost), "patient"
    yield plot.EXCLUDED, "", len(data.lost), "patient"
    yield from ((plot.EXCLUDED, reason, count, "patient") for reason, count in Counter(data.lost.values()).items())
    if len(sets) > 1:
        yield plot.INCLUDED, "", included, "patient"
    for name, (_, rows) in sets.items():
        yield name, "", data.patients.loc[rows].nunique(), "patient"
        yield from ((name, group, count, unit_name(data)) for group, count in _groups(data, rows).items())


def _groups(data: StudyData, rows: pd.Index) -> dict[str, int]:
    """Count the units in each stratum, such as each class. Events are counted even if the folds ignore them."""
    outcome, labels = data.outcome, data.labels.loc[rows][~data.units.loc[rows].duplicated()]
    if isinstance(outcome, Survival):
        outcome = replace(outcome, stratified=True)
    counts = np.bincount(outcome.strata(outcome.target(labels)), minlength=len(outcome.stratum_names))
    return dict(zip(outcome.stratum_names, counts.tolist(), strict=True))
