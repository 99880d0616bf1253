"""What went into the analysis, and what did not."""

from __future__ import annotations

import pandas as pd

from EntropyRadiomicsLib.extraction.catalogue import describe, families
from EntropyRadiomicsLib.extraction.table import FeatureTable
from EntropyRadiomicsLib.learning.data.study import StudyData
from EntropyRadiomicsLib.learning.results import StudyResult
from EntropyRadiomicsLib.protocol.names import parse
from EntropyRadiomicsLib.report.importance import final_importance
from EntropyRadiomicsLib.report.tables import Table, first_of
from EntropyRadiomicsLib.report.wording import listed

MOST_ROWS = 40


def predictors(data: StudyData) -> pd.DataFrame:
    """Every column offered to the model: `predictor`, `kind`, `missing_rows` and `definition`."""
    offered = pd.concat([data.features, data.covariates], axis=1)
    kinds = [name.family if (name := parse(column)) else "numeric column" for column in data.features]
    return pd.DataFrame(
        {
            "predictor": offered.columns,
            "kind": kinds + ["covariate"] * data.covariates.shape[1],
            "missing_rows": offered.isna().sum().to_numpy(),
            "definition": [entry.formula if (entry := describe(column)) else "" for column in offered],
        }
    )


def other_columns(data: StudyData, table: FeatureTable) -> list[str]:
    used = {*data.features.columns, *data.covariates.columns}
    return [column for column in table.frame.columns if column not in used]


def predictor_table(offered: pd.DataFrame) -> Table:
    rows = [
        [kind, listed(columns["predictor"], most=MOST_ROWS if kind in ("covariate", "numeric column") else 3), count]
        for kind, columns in offered.groupby("kind", sort=False)
        if (count := f"{len(columns):,}")
    ]
    note = "results.xlsx names them all, under “Predictors”."
    return Table("Offered to the model", ["Kind", "Columns", "Count"], rows, note, 2)


def glossary_table(result: StudyResult) -> Table:
    meanings = {
        (name.family, name.name): entry.formula
        for column in final_importance(result)["feature"][:MOST_ROWS]
        if (name := parse(column)) and (entry := describe(column))
    }
    rows = []
    for family in families():
        if own := [(f"{kind} {name}", formula) for (kind, name), formula in meanings.items() if kind == family.name]:
            rows += [(family.name, family.title), *own]
    headings = {family.name for family in families()}
    bold = frozenset((index, column) for index, row in enumerate(rows) if row[0] in headings for column in (0, 1))
    note = (
        "A name may begin with its sequence, its ring (outer8mm is the 8 mm around the lesion, inner3mm the 3 mm just "
        "inside its edge) and its filter. An ending such as s3 is the scale."
    )
    return Table("", ["Name", "Meaning"], rows, note, 2, bold)


def value_notes(table: FeatureTable) -> pd.DataFrame:
    """Each reason for an undefined or estimated value: `kind`, `reason`, `values`, `patients` and `features`."""
    notes = table.notes[table.notes["kind"].isin(["undefined", "estimate"])].rename(columns={"message": "reason"})
    reasons = notes.groupby(["kind", "reason"], sort=False).agg(
        values=("feature", "size"),
        patients=("patient", "nunique"),
        features=("feature", lambda names: listed(names.unique(), most=3)),
    )
    return reasons.sort_values("values", ascending=False, kind="stable").reset_index()


def value_note_table(reasons: pd.DataFrame) -> Table:
    rows = [
        [row["kind"], row["reason"], row["features"], f"{row['values']:,}", f"{row['patients']:,}"]
        for row in reasons[:MOST_ROWS].to_dict("records")
    ]
    note = first_of(len(rows), len(reasons), "Undefined values")
    return Table("Undefined and estimated values", ["Kind", "Reason", "Features", "Values", "Patients"], rows, note, 3)


def exclusion_table(data: StudyData) -> Table:
    rows = [[row["what"], row["reason"], f"{row['count']:,}"] for row in data.exclusions.to_dict("records")]
    return Table("Left out of the analysis", ["What", "Why", "Count"], rows, words=2)
