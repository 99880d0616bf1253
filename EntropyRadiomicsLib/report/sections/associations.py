"""Each feature by itself against survival or a value."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from EntropyRadiomicsLib.report.document import Block, Section, Table
from EntropyRadiomicsLib.report.findings import Findings
from EntropyRadiomicsLib.report.sections.outcomes import presenter_of
from EntropyRadiomicsLib.report.wording import first_of, p_value, scores
from EntropyRadiomicsLib.stats.association import rank_associations
from EntropyRadiomicsLib.stats.intervals import ALPHA

MOST_FEATURES = 20
SHEET = "Each feature alone"


def section(findings: Findings) -> Iterator[Section]:
    """Test each feature's rank against the outcome's response, with one row a patient and within sites."""
    data, units = findings.result.data, findings.result.headline.predictions
    rows = data.patients.isin(units["patient"]).to_numpy()
    patients, first = data.patients[rows].to_numpy(), ~data.units[rows].duplicated().to_numpy()
    response = data.outcome.response(data.outcome.target(data.labels[rows][first]))[:, 0]
    response = pd.Series(response).groupby(patients[first]).mean()
    sites = units.groupby("patient")["site"].first().reindex(response.index).factorize()[0]
    table = rank_associations(data.features[rows].groupby(patients).mean(), response.to_numpy(), sites)
    table = table.sort_values("p", kind="stable", ignore_index=True)
    shown = pd.DataFrame(
        (row.feature, scores(row.correlation, signed=True)[0], p_value(row.p), p_value(row.q))
        for row in table.head(MOST_FEATURES).itertuples()
    ).set_axis(["Feature", "Correlation", "p", "q"], axis=1)
    note = (
        f"The correlation is between a feature's rank and {presenter_of(data.outcome).response}, among the training "
        f"patients{' and within sites' if np.ptp(sites) else ''}. q is the false-discovery rate "
        "(Benjamini–Hochberg). These tests played no part in fitting the model."
        f"{first_of(len(shown), len(table), SHEET)}"
    )
    blocks: list[Block] = [Table("Tests of each feature", shown, note)]
    hint = f"significant for {(table['q'] < ALPHA).sum():,} of {len(table):,} features"
    yield Section(SHEET, blocks, hint, sheets={SHEET: table}, results={}, scene=[])
