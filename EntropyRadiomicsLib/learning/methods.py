"""Sentences that say what an analysis did, for a paper's methods section."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from EntropyRadiomicsLib.core.wording import counted, listed, listing
from EntropyRadiomicsLib.learning.data.gaps import has_gaps
from EntropyRadiomicsLib.learning.data.study import StudyData
from EntropyRadiomicsLib.learning.estimators import ESTIMATORS
from EntropyRadiomicsLib.learning.outcomes.base import Outcome
from EntropyRadiomicsLib.learning.outcomes.wording import Wording
from EntropyRadiomicsLib.learning.steps import STEPS
from EntropyRadiomicsLib.learning.steps.selection import SELECTORS
from EntropyRadiomicsLib.learning.validation.configurations import ALL_IMAGE_TYPES, HEADLINE, SEQUENCE, Configuration
from EntropyRadiomicsLib.learning.validation.nested import Choice, CrossValidation
from EntropyRadiomicsLib.learning.validation.training import Training
from EntropyRadiomicsLib.protocol.names import DIAGNOSTICS

PATIENTS = "Patients and outcome"
FEATURE_SETS = {
    "classic": "classic features",
    "entropy": "entropy features",
    "both": "all features",
    "firstorder-shape": "first-order and shape features",
}

COMPARATORS = {
    "size": "size",
    "covariates": "the covariates",
    "clinical": "the covariates with size",
    "acquisition": "acquisition",
}


def design(validation: CrossValidation) -> str:
    settings = validation.settings.validation
    if settings.design != "folds":
        return f"nested {settings.design} cross-validation"
    repeated = f", repeated {validation.repeats} times" if validation.repeats > 1 else ""
    return f"nested {len(validation.splits) // validation.repeats}-fold cross-validation{repeated}"


def describe(search: Sequence[Configuration], choice: Choice) -> str:
    """Put the final model in words."""
    order = [place for place in np.argsort(-choice.weights, kind="stable") if choice.weights[place]]
    if len(order) == 1:
        chosen = search[order[0]]
        predictors = chosen.predictors
        images = "" if predictors.image_type == ALL_IMAGE_TYPES else f" of the {predictors.image_type} image"
        selection = f", {chosen.selector_text}" if chosen.selects else ""
        covariates = ", with the covariates" if predictors.fixed else ""
        name = f"{chosen.estimator.title} ({chosen.parameter_text})"
        return f"{name} on {FEATURE_SETS[predictors.feature_set]}{images}{selection}{covariates}"
    shares: dict[str, float] = {}
    for place in order:
        name = search[place].estimator.title
        shares[name] = shares.get(name, 0) + choice.weights[place]
    if len(shares) == 1:
        return f"a weighted blend of {len(order)} {name} models"
    parts = [f"{name} {share:.0%}" for name, share in sorted(shares.items(), key=lambda item: -item[1])]
    return f"a weighted blend of {len(order)} models ({', '.join(parts)})"


def paragraphs(
    data: StudyData,
    validation: CrossValidation,
    searches: dict[str, list[Configuration]],
    alternatives: Sequence[str],
    external: StudyData | None,
    training: Training,
) -> dict[str, tuple[str, ...]]:
    """Say what ran, under a paper's headings. `training` is that of the final model."""
    words, search = data.outcome.wording(validation.settings), searches[HEADLINE]
    return {
        PATIENTS: tuple(_cohort(data, validation, external, words)),
        "Model development": (
            *_preparation(data, validation, search, training),
            *_search(validation, search, words),
            *_weights(data, validation, words),
            *_score(data, validation),
        ),
        "Validation": (*_validation(validation, external, words), *_sites(validation, external, training, words)),
        "Predictions and performance": tuple(words.sentences),
        "Comparisons and explanation": (*_comparisons(data, alternatives, words), _explanation(validation, words)),
    }


def _cohort(data: StudyData, validation: CrossValidation, external: StudyData | None, words: Wording) -> Iterator[str]:
    units = validation.dataset.units
    patients = counted(len(units.patient_names), "patient")
    if units.are_lesions:
        patients = f"{len(units.names):,} lesions of {patients}"
    rows = f", described by {len(data.labels):,} sets of measurements" if len(units.names) < len(data.labels) else ""
    source = len(units.patient_names) + len(data.lost)
    opening = f"Of the {source:,} patients in the source, the" if data.lost else "The"
    yield f"{opening} analysis included {patients}{rows}."
    outcome = units.outcome.described(units.target)
    covariates = f" and the covariates {listed(data.covariates.columns, most=30)}" if data.covariates.shape[1] else ""
    features = counted(data.features.shape[1], "feature")
    yield f"The outcome was {outcome}, and the candidate predictors were {features}{covariates}."
    if held_out := len(units.patient_names) - len(validation.patients):
        drawn = ", ".join(filter(None, ["drawn at random", _stratified(units.outcome, words)]))
        yield (
            f"Before any model was fitted, {held_out:,} patients were held out as a test set ({drawn}), which left "
            f"{len(validation.patients):,} for training."
        )
    if external is not None:
        yield f"A further {counted(external.patients.nunique(), 'patient')} formed the external test set."


def _stratified(outcome: Outcome, words: Wording) -> str:
    return f"stratified by the outcome's {words.stratum}" if len(outcome.stratum_names) > 1 else ""


def _preparation(
    data: StudyData, validation: CrossValidation, search: list[Configuration], training: Training
) -> Iterator[str]:
    passed = len({column for each in search for column in training.screened(each.predictors).kept})
    yield "Each of the following steps was fitted on the training patients alone, and anew in every fold."
    steps = (training.steps[kind] for kind in STEPS if kind in training.steps)
    yield from filter(None, (step.sentence(validation.dataset, validation.settings) for step in steps))
    if passed < (features := data.features.shape[1]):
        yield f"In the final fit, {passed:,} of the {features:,} features varied and passed these filters."


def _search(validation: CrossValidation, search: list[Configuration], words: Wording) -> Iterator[str]:
    settings, sets = validation.settings, {each.predictors for each in search}
    over = f" over {len(sets)} combinations of image type and feature set" if len(sets) > 1 else ""
    if len(search) == 1:
        yield f"The model was {_grids(search)}."
    else:
        yield f"The {words.estimators} were {_grids(search)}, in {len(search):,} configurations{over}."
    selections = []
    for method in dict.fromkeys(each.selector.method for each in search if each.selects):
        selecting = [each for each in search if each.selects and each.selector.method == method]
        sizes = _either(sorted({each.size for each in selecting}))
        detail = SELECTORS[method].detail.format(**dict(selecting[0].selector))
        selections.append(f"{sizes} features, chosen by {SELECTORS[method].title}{detail}")
    if selections:
        others = "" if all(each.selects for each in search) else "; the other configurations used all features"
        yield f"Feature selection kept {', or '.join(selections)}{others}."
    if settings.smote:
        yield f"The training {words.strata} were balanced with SMOTE."
    if len(search) > 1 and settings.choice == "best":
        yield f"The configuration with the best {words.criterion} in the inner folds was taken."
    elif len(search) > 1:
        yield f"The configurations' {words.outputs} were averaged, weighted by inner-fold {words.weighing}."


def _weights(data: StudyData, validation: CrossValidation, words: Wording) -> Iterator[str]:
    units = validation.dataset.units
    voters = dict.fromkeys(f"{each.estimator.title}'s" for each in validation.places if each.estimator.votes)
    votes = f" (except in {' and '.join(voters)} votes)" if voters else ""
    sites = "" if units.groups is None else " and of each larger site"
    scaled = f", and each fold was then reweighted to the mix of outcomes of the cohort{sites}{votes}"
    yield f"Patients were weighted equally{scaled if _stratified(units.outcome, words) else ''}."
    if len(units.names) < len(data.labels):
        unit = "lesion" if units.are_lesions else "patient"
        yield f"Where a {unit} had several sets of measurements, their {words.outputs} were averaged."
    if copies := len(validation.dataset.copies):
        yield f"Training patients contributed augmented copies ({copies:,} rows in all); none was tested."


def _score(data: StudyData, validation: CrossValidation) -> Iterator[str]:
    if sizes := validation.settings.score_sizes:
        estimator = ESTIMATORS[data.outcome.sparse_estimator().method].title
        covariates = ", with the covariates" if data.covariates.shape[1] else ""
        yield (
            f"A score was also fitted, and validated in the same folds: {estimator} on the first "
            f"{_either(sizes)} features to enter the LASSO path{covariates}. Features with "
            "extreme outliers were passed over. It took the predictors in "
            "their own units, without harmonisation or oversampling, and the training mean for a missing value. The "
            "inner folds chose its size."
        )


def _validation(validation: CrossValidation, external: StudyData | None, words: Wording) -> Iterator[str]:
    settings, units = validation.settings.validation, validation.dataset.units
    by = _stratified(units.outcome, words)
    stratified = f" and {by}" if by and settings.design == "folds" else ""
    yield (
        f"Performance was estimated by {design(validation)}, with folds grouped by patient{stratified} "
        f"(random seed {validation.settings.seed})."
    )
    repeats = f", and each patient's {words.outputs} were averaged over the repeats" if validation.repeats > 1 else ""
    yield f"Models were chosen in the inner folds and tested in the outer ones{repeats}."
    if settings.permutations:
        within = "" if validation.units.groups is None else " of one site"
        shuffles = counted(settings.permutations, "shuffle")
        yield f"For a permutation test, the study was rerun on {shuffles} of the labels between patients{within}."
    tests = ["the held-out"] * (len(validation.patients) < len(units.patient_names))
    tests += ["the external"] * (external is not None)
    tested = f", and applied once to {listed(tests)} test set" if tests else ""
    yield f"The final model was fitted in the same way on all {len(validation.patients):,} training patients{tested}."


def _either(values: Iterable[object]) -> str:
    *others, last = values
    return f"{listing(others, 50)} or {last}" if others else str(last)


def _grids(search: list[Configuration]) -> str:
    grids: dict[str, dict[str, dict[str, float]]] = {}
    for each in search:
        for name, value in each.parameters:
            text = f"{value:g}" if isinstance(value, float) else "unlimited" if value is None else str(value)
            order = value if isinstance(value, int | float) else math.inf
            grids.setdefault(each.estimator.title, {}).setdefault(name.replace("_", " "), {})[text] = order
    return listed(
        f"{title} ({'; '.join(f'{name} = {_either(sorted(own, key=own.__getitem__))}' for name, own in grid.items())})"
        for title, grid in grids.items()
    )


def _sites(
    validation: CrossValidation, external: StudyData | None, training: Training, words: Wording
) -> Iterator[str]:
    if validation.units.groups is not None:
        within = words.within_sites or f"{words.score}s were computed within each site and averaged"
        yield f"{within}, so that differences between sites earned no credit."
    if not (harmonised := set(training.preparation.harmonised_sites)):
        return
    if validation.settings.validation.design == "leave-one-site-out":
        yield "Each left-out site was not harmonised when it was tested, since ComBat had not seen it."
    if external is not None and (external.site is None or set(external.site) - harmonised):
        yield "External patients from sites that ComBat had not seen were not harmonised."


def _comparisons(data: StudyData, alternatives: Sequence[str], words: Wording) -> Iterator[str]:
    if plain := [COMPARATORS[name] for name in alternatives if name in COMPARATORS]:
        estimator = ESTIMATORS[data.outcome.plain_estimator().method].title
        single = "a ranking by" if data.outcome.judges_ranks else "a curve through"
        each = "each " if len(plain) > 1 else ""
        yield (
            f"The model was compared with {listed(plain)}, {each}represented by the best of a cross-validated "
            f"{estimator}, {single} a single predictor, and guessing."
        )
    if "acquisition" in alternatives:
        columns = [*data.acquisition.columns, *([] if data.site is None else [data.site.name])]
        yield (
            f"Acquisition was described by {listed(map(_in_words, columns), most=20)}. Where one of these was "
            "associated with both the outcome and the predictions (generalised Cochran–Mantel–Haenszel test), the "
            f"patients were divided by it until none was, and the {words.score} was computed again within those groups."
        )
    if has_gaps(data):
        yield (
            f"Where missing values were associated with both the outcome and the predictions, the {words.score} was "
            "computed again among patients who were alike in them."
        )
    if searched := [name for name in alternatives if name not in (*COMPARATORS, "score")]:
        names = listed(map(_searched, searched), most=30)
        yield f"The whole procedure was repeated on the same folds with {names}{' in turn' * (len(searched) > 1)}."
        if {"classic", "entropy"} <= set(searched):
            yield "Classic features are all those other than the entropies."
        if data.covariates.shape[1] and set(searched) & set(FEATURE_SETS):
            yield "The models of a set of features had no covariates."
    if alternatives:
        yield (
            f"Differences in {words.score} were assessed by {words.test}, with {words.imagined} added to the "
            "variance, which was then doubled, and no correction for multiple comparisons. A comparator that did worse "
            "than chance counted as chance."
        )


def _searched(name: str) -> str:
    return f"the {name} alone" if name.startswith(SEQUENCE) else FEATURE_SETS.get(name, name)


def _in_words(column: str) -> str:
    return column.removeprefix(DIAGNOSTICS).replace("_", " ")


def _explanation(validation: CrossValidation, words: Wording) -> str:
    shap = ", and SHAP values were estimated by sampling orders of the predictors"
    return (
        f"The final model was explained by permutation importance, taken as the {words.importance} when a predictor is "
        f"shuffled between training patients{shap if validation.settings.explained_rows else ''}."
    )
