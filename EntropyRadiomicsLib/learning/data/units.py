"""What carries a label, and the labels that a study refuses."""

from __future__ import annotations

import pandas as pd

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.wording import listing
from EntropyRadiomicsLib.io.tables.columns import named
from EntropyRadiomicsLib.io.tables.values import as_category, as_text
from EntropyRadiomicsLib.protocol.analysis import MIN_TRAINING_PATIENTS, AnalysisSettings

MAX_CLASSES = 30


def check_labels(
    patients: pd.Series, labels: pd.Series, settings: AnalysisSettings, *, cells: pd.DataFrame | None = None
) -> None:
    """Refuse labels that cannot give a study. Rows with no label are passed over.

    Args:
        cells: The table's other columns, in which `lesion` or `segment` may tell a patient's lesions apart.
    """
    patients, labels = as_text(patients), as_category(labels)
    labelled = (labels != "").to_numpy()
    cells = pd.DataFrame(index=labels.index) if cells is None else cells
    label_units(patients[labelled], labels[labelled], cells[labelled], settings)
    check_classes(patients[labelled], labels[labelled], settings)


def check_classes(patients: pd.Series, labels: pd.Series, settings: AnalysisSettings) -> None:
    counts = patients.groupby(labels.to_numpy()).nunique()
    column = "The label" if labels.name is None else f"Column '{labels.name}'"
    if len(counts) == 1:
        raise InputError(f"{column} has only one class, '{counts.index[0]}'. A study needs two or more.")
    if len(counts) > MAX_CLASSES:
        raise InputError(
            f"{column} has {len(counts):,} different values ({listing(counts.index)}). A study takes up to "
            f"{MAX_CLASSES} classes: choose another column, or group a measurement into classes."
        )
    folded = counts.index.str.casefold()
    if folded.has_duplicates:
        alike = counts.index[folded.duplicated(keep=False)]
        raise InputError(f"{column} has classes that differ only in letter case: {listing(alike)}. Spell each one way.")
    fewest = settings.validation.min_patients
    while fewest - settings.validation.held_out_of(fewest) < MIN_TRAINING_PATIENTS:
        fewest += 1
    if small := [f"'{name}' has {count}" for name, count in counts.items() if count < fewest]:
        raise InputError(
            f"Too few patients: each class needs at least {fewest}, but {listing(small)}. Add patients, merge "
            "classes, or empty the label of those rows to leave them out."
        )


def spelt_as(labels: pd.Series, classes: tuple[str, ...]) -> pd.Series:
    """A test cohort's labels, in the letter case of a model's classes. Any other label is refused."""
    spelt = labels.str.casefold().map({name.casefold(): name for name in classes})
    if unknown := sorted(set(labels[spelt.isna()])):
        raise InputError(
            f"The model's classes are {listing(classes)}, but this cohort also has {listing(unknown)}. Rename those "
            "labels, or empty them to leave their rows out."
        )
    return spelt


def label_units(patients: pd.Series, labels: pd.Series, cells: pd.DataFrame, settings: AnalysisSettings) -> pd.Series:
    """For each labelled row, the name of what gets one prediction: its patient, or `patient/lesion`."""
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
            "them. If a patient's lesions do differ, name each in a `lesion` column, or set `analysis.labels_per` to "
            "`lesion`."
        )
    return units


def _conflicts(units: pd.Series, labels: pd.Series) -> list[str]:
    pairs = pd.DataFrame({"unit": units.to_numpy(), "label": labels.to_numpy()}).drop_duplicates()
    pairs = pairs[pairs["unit"].duplicated(keep=False)]
    return [f"{unit} ({' and '.join(sorted(found))})" for unit, found in pairs.groupby("unit")["label"]]


def lesion_names(patients: pd.Series, cells: pd.DataFrame, *, by_row: bool) -> pd.Series:
    """`patient/lesion/segment`, as far as the table has those columns.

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
