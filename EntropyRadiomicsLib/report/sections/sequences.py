"""Each sequence alone, against all of them together."""

from collections.abc import Iterator

import pandas as pd

from EntropyRadiomicsLib.core.wording import listed
from EntropyRadiomicsLib.learning.validation.configurations import SEQUENCE
from EntropyRadiomicsLib.report.document import Block, Section, Table
from EntropyRadiomicsLib.report.findings import Findings
from EntropyRadiomicsLib.report.sections.outcomes import presenter_of
from EntropyRadiomicsLib.report.wording import interval, p_value


def section(findings: Findings) -> Iterator[Section]:
    """Show what each sequence reaches alone, and whether the others add to it."""
    result, presenter = findings.result, presenter_of(findings.result.data.outcome)
    gains = {
        line["second"].removeprefix(SEQUENCE): line
        for line in result.comparisons.to_dict("records")
        if line["second"].startswith(SEQUENCE)
    }
    if not gains:
        return
    rows = [{"Sequence": "All", **presenter.measures(result.headline), "Lead of all": "", "p": ""}]
    for name, gain in gains.items():
        lead = interval(gain["difference"], gain["low"], gain["high"], signed=True)
        measures = presenter.measures(result.alternatives[gain["second"]])
        rows.append({"Sequence": name, **measures, "Lead of all": lead, "p": p_value(gain["p"])})
    covariates = ", with the covariates" if result.data.covariates.shape[1] else ""
    note = (
        f"The whole procedure was repeated on the same folds with one sequence's features{covariates}. The lead is the "
        f"paired difference in {presenter.score}, and its p is not adjusted. A patient who lacks a sequence is "
        "predicted from typical values, which counts against that sequence."
    )
    table = Table("Each sequence", pd.DataFrame(rows), note)
    blocks: list[Block] = [" ".join(_reading(gains)), table]
    yield Section("Sequences", blocks, "is one enough?", sheets={"Sequences": table.frame}, results={}, scene=[table])


def _reading(gains: dict[str, dict[str, float]]) -> Iterator[str]:
    verbs: dict[str, list[str]] = {}
    for name, gain in gains.items():
        verb = "did better" if gain["low"] > 0 else "did worse" if gain["high"] < 0 else "were not shown to do better"
        verbs.setdefault(verb, []).append(f"{name} alone")
    for verb, names in verbs.items():
        yield f"All sequences together {verb} than {listed(names)}."
    yield "The best single sequence was picked by these very figures, so its score is a little too good."
