"""What went into the analysis, and what did not."""

from collections.abc import Iterator, Sequence

import pandas as pd

from EntropyRadiomicsLib.core.wording import counted, listed
from EntropyRadiomicsLib.extraction.catalogue import describe
from EntropyRadiomicsLib.protocol.names import parse
from EntropyRadiomicsLib.report.document import Block, Bullets, Section, Table
from EntropyRadiomicsLib.report.findings import Findings
from EntropyRadiomicsLib.report.wording import first_of, in_words

MOST_ROWS = 40


def predictors(findings: Findings) -> Iterator[Section]:
    """List the columns that were offered to the model, and those that were not."""
    data = findings.result.data
    values = pd.concat([data.features, data.covariates], axis=1)
    kinds = [name.family if (name := parse(column)) else "numeric column" for column in data.features]
    offered = pd.DataFrame(
        {
            "predictor": values.columns,
            "kind": kinds + ["covariate"] * data.covariates.shape[1],
            "missing_rows": values.isna().sum().to_numpy(),
            "definition": [entry.formula if (entry := describe(column)) else "" for column in values],
        }
    )
    rows = [
        (kind, listed(names, most=MOST_ROWS if kind in ("covariate", "numeric column") else 3), f"{len(names):,}")
        for kind, names in offered.groupby("kind", sort=False)["predictor"]
    ]
    shown = pd.DataFrame(rows, columns=["Kind", "Columns", "Count"])
    blocks: list[Block] = [Table("Offered to the model", shown, "results.xlsx names them all, under “Predictors”.", 2)]
    if others := [column for column in findings.table.frame.columns if column not in values.columns]:
        blocks.append(f"These columns were not predictors: {listed(others, most=60)}.")
    yield Section("Predictors", blocks, "which columns were used", sheets={"Predictors": offered}, results={}, scene=[])


def undefined_values(findings: Findings) -> Iterator[Section]:
    """Give each reason for an undefined or estimated value, and the warnings of the measurement."""
    table, missing = findings.table, findings.result.data.features.isna().to_numpy()
    notes = table.notes[table.notes["kind"].isin(["undefined", "estimate"])].rename(columns={"message": "reason"})
    reasons = notes.groupby(["kind", "reason"], sort=False).agg(
        values=("feature", "size"),
        patients=("patient", "nunique"),
        features=("feature", lambda names: listed(names.unique(), most=3)),
    )
    reasons = reasons.sort_values("values", ascending=False, kind="stable").reset_index()
    shown = reasons[:MOST_ROWS][["kind", "reason", "features"]].join(reasons[["values", "patients"]].map("{:,}".format))
    note = first_of(len(shown), len(reasons), "Undefined values")
    blocks: list[Block] = [
        f"{missing.sum():,} of the {missing.size:,} feature values analysed are undefined.",
        Table("Undefined and estimated values", in_words(shown), note, words=3),
        *_messages("Warnings", table.warnings, sheet="Warnings", most=30),
    ]
    hint = f"{counted(missing.sum(), 'undefined value')}, {counted(len(table.warnings), 'warning')}"
    warnings = pd.DataFrame({"message": [*findings.result.warnings, *table.warnings]})
    sheets = {"Undefined values": reasons, "Warnings": warnings}
    yield Section("Undefined values and warnings", blocks, hint, sheets=sheets, results={}, scene=[], anchor="warnings")


def exclusions(findings: Findings) -> Iterator[Section]:
    """List the rows and columns that were left out, and the cases that could not be measured."""
    left_out, failures = findings.result.data.exclusions, findings.table.failures
    shown = pd.DataFrame({"What": left_out["what"], "Why": left_out["reason"]})
    blocks: list[Block] = [
        Table("Left out of the analysis", shown.assign(Count=left_out["count"].map("{:,}".format)), words=2),
        *_messages("Could not be measured", failures, sheet="Failed cases", most=100),
    ]
    rows = int(left_out["count"][left_out["what"] == "rows"].sum())
    yield Section(
        "Exclusions and failed cases",
        blocks if failures or len(left_out) else ["Nothing was left out."],
        f"{counted(rows, 'row')} left out, {counted(len(failures), 'failed case')}",
        sheets={"Exclusions": left_out, "Failed cases": pd.DataFrame({"message": failures})},
        results={"exclusions": left_out.to_dict("records")},
        scene=[Table("Left out", in_words(left_out))],
        anchor="exclusions",
    )


def _messages(title: str, messages: Sequence[str], *, sheet: str, most: int) -> list[Bullets]:
    items = list(messages[:most])
    if len(messages) > most:
        items.append(f"{len(messages) - most} more are in results.xlsx, under “{sheet}”.")
    return [Bullets(items, title)] if items else []
