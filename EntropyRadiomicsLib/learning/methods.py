"""Sentences that say what an analysis did, for a paper's methods section."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from EntropyRadiomicsLib.core.wording import counted, listed, listing
from EntropyRadiomicsLib.learning.data.study import StudyData
from EntropyRadiomicsLib.learning.estimators import ESTIMATORS
from EntropyRadiomicsLib.learning.outcomes.base import Wording
from EntropyRadiomicsLib.learning.steps import STEPS
from EntropyRadiomicsLib.learning.steps.selection import SELECTORS
from EntropyRadiomicsLib.learning.validation.configurations import ALL_IMAGE_TYPES, HEADLINE, Configuration
from EntropyRadiomicsLib.learning.validation.nested import Choice, CrossValidation
from EntropyRadiomicsLib.learning.validation.training import Training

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
    parts = [f"{name} {share:.0%}" for name, share in sorted(shares.items(), key=lambda item: -item[1])]
    return f"a weighted blend of {len(order)} models ({', '.join(parts)})"


def sentences(
    data: StudyData,
    validation: CrossValidation,
    searches: dict[str, list[Configuration]],
    alternatives: Sequence[str],
    external: StudyData | None,
    training: Training,
) -> tuple[str, ...]:
    """Say what ran, in order. `training` is that of the final model."""
    dataset, settings, words = validation.dataset, validation.settings, data.outcome.wording(validation.settings)
    passed = len({column for each in searches[HEADLINE] for column in training.screened(each.predictors).kept})
    steps = [training.steps[kind].sentence(dataset, settings) for kind in STEPS if kind in training.steps]
    return (
        *_cohort(data, validation, words),
        *filter(None, steps),
        f"{passed:,} of the {data.features.shape[1]:,} features varied and passed the filters in the final fit.",
        *_search(validation, searches[HEADLINE], words),
        *words.sentences,
        *_sites(validation, external, training, words),
        *_comparisons(data, alternatives, words),
        *_judgement(validation, external, words),
    )


def _cohort(data: StudyData, validation: CrossValidation, words: Wording) -> Iterator[str]:
    units = validation.dataset.units
    unit = "lesion" if units.are_lesions else "patient"
    strata = zip(units.outcome.stratum_names, np.bincount(units.strata), strict=True)
    counts = ", ".join(f"{name} {count:,}" for name, count in strata)
    covariates = f" and the covariates {listing(data.covariates.columns, 30)}" if data.covariates.shape[1] else ""
    yield (
        f"The label '{data.label_column}' ({unit}s: {counts}) was predicted from {data.features.shape[1]:,} features"
        f"{covariates}, in {len(data.labels):,} rows of {len(units.patient_names):,} patients."
    )
    if held_out := len(units.patient_names) - len(validation.patients):
        drawn = f"drawn at random within each {words.stratum}"
        yield f"{held_out:,} patients, {drawn}, were held out to test the final model."
    stratified = f" and stratified by {words.stratum}" if validation.settings.validation.design == "folds" else ""
    yield (
        f"Performance was estimated by {design(validation)}, with folds grouped by patient{stratified} "
        f"(seed {validation.settings.seed}). Every learned step was fitted on the training patients alone."
    )
    if validation.repeats > 1:
        yield f"Each {unit}'s out-of-fold {words.outputs} were averaged over the repeats."
    pooled = (
        f", and the {words.outputs} of a {unit}'s rows were averaged" if len(units.names) < len(data.labels) else ""
    )
    voters = dict.fromkeys(f"{each.estimator.title}'s" for each in validation.places if each.estimator.votes)
    votes = f" (except in {' and '.join(voters)} votes)" if voters else ""
    sites = "" if units.groups is None else " and of each larger site"
    scaled = f"each fold's {words.strata} scaled to their shares of the cohort{sites}{votes}"
    yield f"Patients were weighted equally, with {scaled}{pooled}."
    if copies := len(validation.dataset.copies):
        yield f"Training patients contributed augmented copies ({copies:,} rows in all); none was tested."


def _search(validation: CrossValidation, search: list[Configuration], words: Wording) -> Iterator[str]:
    settings = validation.settings
    for method in dict.fromkeys(each.selector.method for each in search if each.selects):
        selecting = [each for each in search if each.selects and each.selector.method == method]
        sizes = " or ".join(str(size) for size in sorted({each.size for each in selecting}))
        detail = SELECTORS[method].detail.format(**dict(selecting[0].selector))
        who = "All configurations" if len(selecting) == len(search) else "Some configurations"
        yield f"{who} kept {sizes} features, chosen by {SELECTORS[method].title}{detail}."
    if settings.smote:
        yield f"The training {words.strata} were balanced with SMOTE."
    sets = {each.predictors for each in search}
    over = f" over {len(sets)} combinations of image type and feature set" if len(sets) > 1 else ""
    yield f"The {words.estimators} were {_grids(search)}: {counted(len(search), 'configuration')}{over}."
    if len(search) > 1 and settings.choice == "best":
        yield f"The one with the best {words.criterion} in the inner folds was taken."
    elif len(search) > 1:
        yield f"Their {words.outputs} were averaged, weighted by their {words.score} in the inner folds."


def _grids(search: list[Configuration]) -> str:
    grids: dict[str, dict[str, dict[str, None]]] = {}
    for each in search:
        for name, value in each.parameters:
            text = f"{value:g}" if isinstance(value, float) else "unlimited" if value is None else str(value)
            grids.setdefault(each.estimator.title, {}).setdefault(name.replace("_", " "), {})[text] = None
    return ", ".join(
        f"{title} ({'; '.join(name + ' ' + ', '.join(values) for name, values in grid.items())})"
        for title, grid in grids.items()
    )


def _sites(
    validation: CrossValidation, external: StudyData | None, training: Training, words: Wording
) -> Iterator[str]:
    if validation.units.groups is not None:
        yield (
            f"{words.score}s were computed within each site and averaged, so that differences between sites earned no "
            "credit."
        )
    if not (harmonised := set(training.preparation.harmonised_sites)):
        return
    if validation.settings.validation.design == "leave-one-site-out":
        yield "Each left-out site was not harmonised when it was tested, since ComBat had not seen it."
    if external is not None and (external.site is None or set(external.site) - harmonised):
        yield "External patients from sites that ComBat had not seen were not harmonised."


def _comparisons(data: StudyData, alternatives: Sequence[str], words: Wording) -> Iterator[str]:
    if plain := [COMPARATORS[name] for name in alternatives if name in COMPARATORS]:
        estimator = ESTIMATORS[data.outcome.plain_estimator().method].title
        yield (
            f"The model was compared with {listed(plain)}, each by the best of a cross-validated {estimator}, a single "
            "predictor as it stands, and guessing."
        )
    if "acquisition" in alternatives:
        columns = [*data.acquisition.columns, *([] if data.site is None else [data.site.name])]
        yield (
            f"Acquisition was described by {listing(columns, 20)}. Where one of these went with both the labels and "
            "the predictions (generalised Cochran–Mantel–Haenszel test), the patients were divided by it, until none "
            f"did, and the {words.score} was computed again within those groups."
        )
    if searched := [name for name in alternatives if name not in COMPARATORS]:
        yield f"The whole procedure was repeated on the same folds for each of: {', '.join(searched)}."
    if alternatives:
        yield (
            f"{words.score}s were compared by {words.test}, with one pseudo-patient a {words.stratum} added to the "
            "variance, which was then doubled, and no correction for multiple comparisons. A comparator that did worse "
            "than chance counted as chance."
        )


def _judgement(validation: CrossValidation, external: StudyData | None, words: Wording) -> Iterator[str]:
    settings = validation.settings
    if settings.validation.permutations:
        within = "" if validation.units.groups is None else " of one site"
        shuffles = counted(settings.validation.permutations, "shuffle")
        yield f"The study was rerun on {shuffles} of the labels between patients{within}."
    tested = f", and tested on an external cohort of {external.patients.nunique():,} patients" if external else ""
    yield f"The final model was fitted likewise on all {len(validation.patients):,} training patients{tested}."
    shap = ", and SHAP values of the final model were estimated by sampling orders" if settings.explained_rows else ""
    yield (
        f"A predictor's importance is the {words.importance} that the final model gives those patients when the "
        f"predictor is shuffled between them{shap}."
    )
