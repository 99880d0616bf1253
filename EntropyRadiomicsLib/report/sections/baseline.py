"""The patients' characteristics in the training set, and in each test set against it."""

from collections.abc import Iterator, Mapping, Sequence

import pandas as pd

from EntropyRadiomicsLib.io.tables.values import as_category, as_numbers
from EntropyRadiomicsLib.learning.data.study import StudyData
from EntropyRadiomicsLib.learning.outcomes import Survival
from EntropyRadiomicsLib.protocol.names import DIAGNOSTICS
from EntropyRadiomicsLib.report.document import Section, Table
from EntropyRadiomicsLib.report.findings import Findings
from EntropyRadiomicsLib.report.sections.flow import patient_sets
from EntropyRadiomicsLib.report.sections.importance import final_importance
from EntropyRadiomicsLib.report.wording import feature_labels, first_of, p_value, unit_name
from EntropyRadiomicsLib.stats.baseline import against_first
from EntropyRadiomicsLib.stats.samples import Samples, patient_samples

MOST_ROWS = 200
LEADING_FEATURES = 5
SHEET = "Patients by set"


def section(findings: Findings) -> Iterator[Section]:
    """Tabulate the outcome, the covariates, the size and the site; with a test set, the leading features too."""
    data, sets = findings.result.data, patient_sets(findings.result)
    ranked = final_importance(findings.result)["feature"]
    leading = list(ranked[ranked.isin(data.features.columns)][: LEADING_FEATURES if len(sets) > 1 else 0])
    own = _characteristics(data, leading, by_patient=unit_name(data) == "patient")
    parts, patients = {}, {}
    for name, (cohort, rows) in sets.items():
        columns = own if cohort is data else _read_like(_characteristics(cohort, leading, by_patient=True), own)
        parts[name], patients[name] = columns.loc[rows], name + "/" + cohort.patients.loc[rows]  # IDs may recur
    values = pd.concat(parts)
    names = pd.Series(values.index.get_level_values(0), values.index)
    samples = patient_samples(values, pd.concat(patients), names, list(sets))
    table = against_first(samples)
    tests = {f"p, {name.split()[0].lower()}": table[table["set"] == name] for name in list(sets)[1:]}
    note = "Each p compares a test set with the training set. " if tests else ""
    note += (
        "Times are those of the event or of censoring, and an event is 1. "
        if isinstance(data.outcome, Survival)
        else ""
    )
    note += f"The last {len(leading)} rows are the final model's leading features. " if len(leading) > 1 else ""
    shown = shown_table("Patients in each set", table, samples, tests, sheet=SHEET, note=note)
    yield Section(
        "Training and test sets" if tests else "Patient characteristics",
        [shown],
        "are the test patients like the training ones?" if tests else "",
        sheets={SHEET: table},
        results={"patients_by_set": table.to_dict("records")},
        scene=[shown],
    )


def described_columns(data: StudyData) -> pd.DataFrame:
    """Give the covariates, the size and the site of each row."""
    columns = pd.concat([data.covariates, data.size, data.site], axis=1)
    return columns.loc[:, ~columns.columns.duplicated()]


def shown_table(
    title: str, table: pd.DataFrame, samples: Samples, tests: Mapping[str, pd.DataFrame], *, sheet: str, note: str
) -> Table:
    """Lay out a baseline table, with a column for each group and for each of the `tests`, which are lines of it."""
    rows = [["Patients", "", *(str((samples.labels == name).sum()) for name in samples.classes), *[""] * len(tests)]]
    firsts = [lines.drop_duplicates("characteristic").set_index("characteristic") for lines in tests.values()]
    used = dict.fromkeys(test for lines in firsts for test in lines["test"])
    letters = dict(zip(used, "ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏ", strict=False))
    for name, levels in table.groupby("characteristic", sort=False):
        heading = name.removeprefix(DIAGNOSTICS).replace("_", " ") if name.startswith(DIAGNOSTICS) else name
        (heading,) = feature_labels([heading])
        ps = [f"{p_value(lines['p'][name])}\u00a0{letters[lines['test'][name]]}" for lines in firsts]
        for level, cells in levels.groupby("level", sort=False):
            rows.append([heading, level, *cells["summary"], *ps])
            heading, ps = "", [""] * len(ps)
    notes = [f"{letter} {test[:1].upper()}{test[1:]}." for test, letter in letters.items()]
    notes += [note.strip(), "A patient with several rows has their mean, or their commonest category."]
    if any(name.startswith(DIAGNOSTICS) for name in table["characteristic"]):
        notes.append("Size is in mm³, or in mm² for a slice; a picture with no spacing has pixels of 1 mm.")
    shown = pd.DataFrame(rows[:MOST_ROWS], columns=["Characteristic", "Level", *samples.classes, *tests])
    return Table(title, shown, " ".join(filter(None, notes)) + first_of(MOST_ROWS, len(rows), sheet), words=2)


def _characteristics(data: StudyData, features: Sequence[str], *, by_patient: bool) -> pd.DataFrame:
    """Where lesions have their own labels, a patient has no one outcome, and it is left out."""
    outcome = pd.DataFrame(data.labels.tolist(), data.labels.index, list(data.outcome.columns))
    columns = pd.concat([outcome if by_patient else None, described_columns(data), data.features[features]], axis=1)
    return columns.loc[:, ~columns.columns.duplicated()]


def _read_like(columns: pd.DataFrame, study: pd.DataFrame) -> pd.DataFrame:
    """Read an external cohort's columns as the study's are: as numbers, or as its categories in any letter case."""
    found = columns.reindex(columns=study.columns)
    for name, cells in study.items():
        if pd.api.types.is_numeric_dtype(cells):
            found[name] = as_numbers(found[name])[0]
            continue
        spellings = {known.casefold(): known for known in cells.dropna()}
        texts = as_category(found[name], list(spellings.values()))
        found[name] = texts.map(lambda text, spellings=spellings: spellings.get(text.casefold(), text) or None)
    return found
