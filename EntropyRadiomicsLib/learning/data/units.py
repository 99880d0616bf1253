"""What carries a label: a patient, or each of a patient's lesions."""

from __future__ import annotations

import pandas as pd

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.wording import listing
from EntropyRadiomicsLib.io.tables.columns import named
from EntropyRadiomicsLib.io.tables.values import as_text
from EntropyRadiomicsLib.learning.outcomes import Outcome
from EntropyRadiomicsLib.protocol.analysis import AnalysisSettings


def check_labels(outcome: Outcome, patients: pd.Series, cells: pd.DataFrame, settings: AnalysisSettings) -> None:
    """Refuse labels that cannot give a study, before any feature is measured. Rows with no label are passed over.

    Args:
        cells: The cohort's columns: the outcome's, and any `lesion` or `segment` that tells lesions apart.
    """
    labels = outcome.read(cells)
    labelled = labels.notna().to_numpy()
    patients = as_text(patients)[labelled]
    label_units(patients, labels[labelled], cells[labelled], settings)
    outcome.check(patients, labels[labelled], settings)


def label_units(patients: pd.Series, labels: pd.Series, cells: pd.DataFrame, settings: AnalysisSettings) -> pd.Series:
    """Name, for each labelled row, what gets one prediction: its patient, or `patient/lesion`."""
    if labels.empty:
        raise InputError(f"No row has a label in column '{labels.name}'. Fill it in, or choose another column.")
    if (patients == "").any():
        raise InputError(f"{(patients == '').sum():,} labelled rows name no patient. Fill in column '{patients.name}'.")
    units = patients
    if settings.labels_per == "lesion":
        units = lesion_names(patients, cells, by_row=True)
    elif settings.labels_per == "auto" and _conflicts(patients, labels):
        lesions = lesion_names(patients, cells, by_row=False)
        units = patients if _conflicts(lesions, labels) else lesions
    if conflicts := _conflicts(units, labels):
        raise InputError(
            f"Conflicting labels for one {'patient' if units is patients else 'lesion'}: {listing(conflicts)}. Correct "
            "them. If they are different people, as when two hospitals number from 1, give them different IDs. If a "
            "patient's lesions do differ, name each in a `lesion` column, or set `analysis.labels_per` to `lesion`."
        )
    return units


def _conflicts(units: pd.Series, labels: pd.Series) -> list[str]:
    pairs = pd.DataFrame({"unit": units.to_numpy(), "label": labels.to_numpy()}).drop_duplicates()
    pairs = pairs[pairs["unit"].duplicated(keep=False)]
    return [f"{unit} ({' and '.join(sorted(map(str, found)))})" for unit, found in pairs.groupby("unit")["label"]]


def lesion_names(patients: pd.Series, cells: pd.DataFrame, *, by_row: bool) -> pd.Series:
    """Name each row `patient/lesion/segment`, as far as the table has those columns.

    With `by_row` and no `lesion` column, rows are one lesion only if they are slices of one segment in one file.
    """

    def joined(names: pd.Series, columns: list[str]) -> pd.Series:
        for column in columns:
            names = names + "/" + as_text(cells[column]).to_numpy()
        return names

    lesions = joined(patients, named(cells, ["lesion", "segment"]))
    if not by_row or named(cells, ["lesion"]):
        return lesions
    files = [column for column in cells.columns if str(column).casefold().split("_")[0] in ("image", "mask")]
    if named(cells, ["slice"]):
        numbers = joined(lesions, files).groupby(lesions.to_numpy()).transform(lambda rows: rows.factorize()[0])
    else:
        numbers = lesions.groupby(lesions.to_numpy()).cumcount()
    return lesions + "/" + (numbers + 1).astype(str).to_numpy() if numbers.any() else lesions
