"""What may make a study's result misleading, in plain words."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
import pandas as pd

from EntropyRadiomicsLib.core.wording import counted, listing
from EntropyRadiomicsLib.io.tables.values import as_numbers, text_of
from EntropyRadiomicsLib.learning.data.copies import described
from EntropyRadiomicsLib.learning.data.encoding import categories
from EntropyRadiomicsLib.learning.data.groups import group_size, shared_names
from EntropyRadiomicsLib.learning.data.sites import site_names
from EntropyRadiomicsLib.learning.data.study import StudyData
from EntropyRadiomicsLib.learning.data.subgroups import MOST_CODES
from EntropyRadiomicsLib.learning.data.unrecorded import covariate_codes
from EntropyRadiomicsLib.learning.model.domain import sequence_of
from EntropyRadiomicsLib.learning.model.trained import TrainedModel
from EntropyRadiomicsLib.learning.outcomes import Outcome
from EntropyRadiomicsLib.learning.steps.combat import MIN_SITE_PATIENTS
from EntropyRadiomicsLib.protocol.analysis import AnalysisSettings
from EntropyRadiomicsLib.stats.arrays import distinct_counts
from EntropyRadiomicsLib.stats.intervals import ALPHA

FEW_PATIENTS = 10
FAR = 5
"""How many times further from the median than nine in ten labels an outlier lies."""
_LEARNED_THE_SITE = (
    "The model may have learned the site. Its main estimate compares only patients of one site, but its other measures "
    "and its predictions may still rest on that."
)


def cautions(data: StudyData, settings: AnalysisSettings, model: TrainedModel, external: StudyData | None) -> list[str]:
    """List the warnings about a study's data and its final model."""
    outcome, word = data.outcome, data.outcome.wording(settings).stratum
    strata = pd.Series(np.array(outcome.stratum_names)[outcome.strata(outcome.target(data.labels))], data.labels.index)
    notes = [
        f"{word.capitalize()} '{name}' has only {count} patients, so every figure is very uncertain."
        for name, count in data.patients.groupby(strata).nunique().items()
        if count < FEW_PATIENTS
    ]
    mixed = data.labels.groupby(data.patients).nunique().loc[lambda labels: labels > 1]
    if len(mixed) and settings.labels_per == "auto" and data.label_column.casefold() != "segment":
        notes.append(
            f"Labels differ between the lesions of {listing(mixed.index)}, so each lesion got its own prediction. If "
            "a patient should have one label, correct the table."
        )
    if model.privacy_notice:
        notes.insert(0, model.privacy_notice)
    notes += [_copies(cohort) for cohort in (data, external) if cohort is not None and cohort.copies]
    if all(each.covariate for each in model.inputs):
        notes.append("No feature passed the filters, so the final model has only the covariates.")
    notes += [
        *_giveaways(data, strata, word),
        *_rare_categories(data),
        *(note for cohort in (data, external) if cohort is not None for note in _coded_covariates(cohort)),
        *_missing_sequences(data),
        *_site_effect(data),
        *_unused_classifiers(outcome, settings),
        *(note for cohort in (data, external) if cohort is not None for note in _far_labels(cohort)),
    ]
    return [*notes, *_unharmonised(data, settings, model, external)] if settings.combat else notes


def _copies(cohort: StudyData) -> str:
    return (
        "These IDs have features so alike that each group was counted as one patient, under its first ID: "
        f"{described(cohort.copies)}."
    )


def _giveaways(data: StudyData, strata: pd.Series, word: str) -> Iterator[str]:
    """Warn of signs that the table leaks its labels."""
    steps = np.diff(np.sort(data.features.to_numpy(), axis=0), axis=0)
    counters = data.features.columns[(steps == 1).all(axis=0)]
    if len(data.features) >= FEW_PATIENTS and len(counters):
        yield f"{listing(counters)} counts the rows, yet was a predictor. If it is no measurement, remove the column."
    if strata.nunique() < 2:
        return
    copies = data.features.columns[distinct_counts(data.features.to_numpy()) == strata.nunique()]
    if copies := [name for name in copies if (data.features[name].groupby(strata).nunique() == 1).all()]:
        yield f"{listing(copies)} has one value a {word}, yet was a predictor. If it restates the label, remove it."


def _rare_categories(data: StudyData) -> Iterator[str]:
    size = group_size(data.patients.nunique())
    for column, cells in data.covariates.select_dtypes(exclude="number").items():
        found = categories(cells)
        if rare := sorted(set(found) - {"", *shared_names(found, data.patients)}):
            yield (
                f"In the covariate '{column}', fewer than {size} patients have {listing(rare)}. Such a category would "
                "single them out in the model, so it counted as missing. Merge rare categories to use them."
            )


def _coded_covariates(cohort: StudyData) -> Iterator[str]:
    """Warn of a -1 or a 999 among measurements."""
    for column, cells in cohort.covariates.items():
        numbers = as_numbers(cells)[0]
        coded = covariate_codes(numbers)
        if coded.any() and numbers.nunique() > MOST_CODES:
            yield (
                f"The covariate '{column}' is {listing(map(text_of, np.unique(numbers[coded])))} for "
                f"{counted(cohort.patients[coded].nunique(), 'patient')}, which counted as measured. If that stands "
                "for missing, empty those cells."
            )


def _missing_sequences(data: StudyData) -> Iterator[str]:
    """Warn of each sequence that some patients lack, since imputation hides that."""
    sequences = data.features.columns.map(sequence_of)
    for sequence in filter(None, sequences.unique()):
        lacking = data.patients[data.features.loc[:, sequences == sequence].isna().all(axis=1)].unique()
        if len(lacking):
            yield (
                f"The sequence {sequence} is missing for {len(lacking):,} of {data.patients.nunique():,} "
                f"patients ({listing(lacking)}), so typical training values stood in. If who was scanned depends on "
                "the diagnosis, the model can learn that."
            )


def _site_effect(data: StudyData) -> Iterator[str]:
    if data.site is None:
        return
    known = data.site != ""
    if data.site[known].nunique() > 1:
        p, sentence = data.outcome.site_effect(data.patients[known], data.site[known], data.labels[known])
        if p < ALPHA:
            yield f"{sentence} {_LEARNED_THE_SITE}"


def _far_labels(cohort: StudyData) -> Iterator[str]:
    """Warn of a few times or values that lie so far out that they hold most of the variance, as 999 for missing may."""
    first = ~cohort.units.duplicated()
    if (numbers := cohort.outcome.amounts(cohort.labels[first])) is None:
        return
    distances = np.abs(numbers - np.median(numbers))
    usual = np.quantile(distances, 0.9, method="lower")
    far, squares = distances > FAR * usual, np.square(numbers - numbers.mean())
    if usual and len(numbers) >= FEW_PATIENTS and squares[far].sum() > squares.sum() / 2:
        cases = [f"{name} ({number:g})" for name, number in zip(cohort.units[first][far], numbers[far], strict=True)]
        yield (
            f"Column '{cohort.label_column}' is far from all others for {listing(cases)}, which may sway the model and "
            "its measures. Correct a typing error, and empty a cell that stands for missing."
        )


def _unused_classifiers(outcome: Outcome, settings: AnalysisSettings) -> Iterator[str]:
    """Warn that a protocol written for classes, such as a paper's, did not run its own models."""
    usual = AnalysisSettings()
    if settings.classifiers != usual.classifiers and outcome.estimators(settings) == outcome.estimators(usual):
        yield f"The protocol's classifiers do not apply to {outcome.title}, so the default models for it ran instead."


def _unharmonised(
    data: StudyData, settings: AnalysisSettings, model: TrainedModel, external: StudyData | None
) -> Iterator[str]:
    known = set(model.preparation.harmonised_sites)
    if settings.validation.design == "leave-one-site-out":
        yield "ComBat cannot harmonise a site that it has not seen, so each left-out site was tested unharmonised."
    patients = data.patients.groupby(data.site).nunique()
    if unknown := [site or "(none)" for site in patients.index if site not in known]:
        yield (
            f"ComBat needs two or more sites with {MIN_SITE_PATIENTS} training patients each, so these were not "
            f"harmonised: {listing(unknown)}."
        )
    if small := [site for site, count in patients.items() if site in known and count < 3 * MIN_SITE_PATIENTS]:
        yield (
            f"Small sites go unharmonised in a fold that trains on under {MIN_SITE_PATIENTS} of their patients: "
            f"{listing(small)}."
        )
    if external is not None:
        sites = {""} if external.site is None else set(site_names(external.site, known))
        if unseen := sorted(site or "(none)" for site in sites - known):
            yield (
                f"ComBat cannot harmonise a site that it has not seen, so these external sites were not "
                f"harmonised: {listing(unseen)}."
            )
