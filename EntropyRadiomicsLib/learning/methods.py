"""Sentences that say what an analysis did, for a paper's methods section."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from EntropyRadiomicsLib.core.wording import listing
from EntropyRadiomicsLib.learning.data.study import StudyData
from EntropyRadiomicsLib.learning.model.trained import TrainedModel
from EntropyRadiomicsLib.learning.validation.choice import Choice
from EntropyRadiomicsLib.learning.validation.configurations import (
    ALL_IMAGE_TYPES,
    CLASSIFIER_NAMES,
    HEADLINE,
    SELECTOR_NAMES,
    Configuration,
)
from EntropyRadiomicsLib.learning.validation.nested import CrossValidation
from EntropyRadiomicsLib.learning.validation.training import Training

FEATURE_SETS = {
    "classic": "classic features",
    "entropy": "entropy features",
    "both": "all features",
    "firstorder-shape": "first-order and shape features",
}


def design(validation: CrossValidation) -> str:
    settings = validation.settings.validation
    if settings.design != "folds":
        return f"nested {settings.design} cross-validation"
    repeated = f", repeated {validation.repeats} times" if validation.repeats > 1 else ""
    return f"nested {len(validation.splits) // validation.repeats}-fold cross-validation{repeated}"


def describe(search: Sequence[Configuration], choice: Choice) -> str:
    """The final model in words."""
    order = [place for place in np.argsort(-choice.weights, kind="stable") if choice.weights[place]]
    if len(order) == 1:
        chosen = search[order[0]]
        view = chosen.view
        images = "" if view.image_type == ALL_IMAGE_TYPES else f" of the {view.image_type} image"
        selection = f", {chosen.selector_text}" if chosen.selects else ""
        covariates = ", with the covariates" if view.fixed else ""
        name = f"{CLASSIFIER_NAMES[chosen.classifier]} ({chosen.parameter_text})"
        return f"{name} on {FEATURE_SETS[view.feature_set]}{images}{selection}{covariates}"
    shares: dict[str, float] = {}
    for place in order:
        name = CLASSIFIER_NAMES[search[place].classifier]
        shares[name] = shares.get(name, 0) + choice.weights[place]
    parts = [f"{name} {share:.0%}" for name, share in sorted(shares.items(), key=lambda item: -item[1])]
    return f"a weighted blend of {len(order)} models ({', '.join(parts)})"


def sentences(
    data: StudyData,
    validation: CrossValidation,
    searches: dict[str, list[Configuration]],
    model: TrainedModel,
    external: StudyData | None,
    training: Training,
) -> tuple[str, ...]:
    passed = len({column for each in searches[HEADLINE] for column in training.screened(each.view)})
    return (
        *_cohort(data, validation),
        *_preparation(validation, model),
        f"{passed:,} of the {data.features.shape[1]:,} features varied and passed the filters in the final fit.",
        *_search(validation, searches[HEADLINE]),
        *_judgement(validation, [name for name in searches if name != HEADLINE], external),
    )


def _cohort(data: StudyData, validation: CrossValidation) -> Iterator[str]:
    units = validation.sample.units
    unit = "lesion" if units.are_lesions else "patient"
    counts = ", ".join(
        f"{name} {count:,}" for name, count in zip(units.classes, np.bincount(units.labels), strict=True)
    )
    covariates = f" and the covariates {listing(data.covariates.columns, 30)}" if data.covariates.shape[1] else ""
    yield (
        f"The label '{data.label_column}' ({unit}s: {counts}) was predicted from {data.features.shape[1]:,} features"
        f"{covariates}, in {len(data.labels):,} rows of {len(units.patient_names):,} patients."
    )
    if held_out := len(units.patient_names) - len(validation.patients):
        yield f"{held_out:,} patients, drawn at random within each class, were held out to test the final model."
    stratified = "" if validation.settings.validation.design != "folds" else " and stratified by class"
    yield (
        f"Performance was estimated by {design(validation)}, with folds grouped by patient{stratified} "
        f"(seed {validation.settings.seed}). Every learned step was fitted on the training patients alone."
    )
    if validation.repeats > 1:
        yield f"Each {unit}'s out-of-fold probabilities were averaged over the repeats."
    pooled = f", and the probabilities of a {unit}'s rows were averaged" if len(units.labels) < len(data.labels) else ""
    votes = " (except in kNN's votes)" * any(each.classifier == "knn" for each in validation.places)
    scaled = f"each fold's classes scaled to their shares of the cohort{votes}"
    yield f"Patients were weighted equally, with {scaled}{pooled}."


def _preparation(validation: CrossValidation, model: TrainedModel) -> Iterator[str]:
    settings, sample = validation.settings, validation.sample
    screening = settings.screening
    if len(sample.copies):
        yield f"Training patients contributed augmented copies ({len(sample.copies):,} rows in all); none was tested."
    if np.isnan(sample.values).any():
        yield (
            f"Features undefined in more than {screening.max_missing:.0%} of the training data were dropped, and other "
            f"missing values were replaced by the training {settings.imputation}."
        )
    if sites := model.preparation.harmonisation.sites:
        yield f"Features were harmonised between {len(sites)} sites by parametric ComBat, without the labels."
    if screening.min_icc is not None:
        yield (
            f"Features with an ICC(2,1) below {screening.min_icc:g} between {1 + len(sample.repeats)} masks "
            f"of each region were dropped."
        )
    if screening.min_variance:
        yield f"Features whose variance, on a range of 0 to 1, was below {screening.min_variance:g} were dropped."
    scored = "mapped to normal scores by their training quantiles and " if settings.scaling == "normal-scores" else ""
    yield f"Predictors were {scored}standardised."
    if screening.max_correlation is not None:
        yield f"Of each pair of features correlated above {screening.max_correlation:g}, one was dropped."


def _search(validation: CrossValidation, search: list[Configuration]) -> Iterator[str]:
    settings = validation.settings
    for method in dict.fromkeys(each.selector.method for each in search if each.selects):
        selecting = [each for each in search if each.selects and each.selector.method == method]
        sizes = " or ".join(str(size) for size in sorted({each.size for each in selecting}))
        detail = {"forest": f" ({selecting[0].selector.trees} trees)", "floating": ", judged by a ridge discriminant"}
        who = "All configurations" if len(selecting) == len(search) else "Some configurations"
        yield f"{who} kept {sizes} features, chosen by {SELECTOR_NAMES[method]}{detail.get(method, '')}."
    if settings.smote:
        yield "The training classes were balanced with SMOTE."
    views = dict.fromkeys(each.view for each in search)
    over = f" over {len(views)} combinations of image type and feature set" if len(views) > 1 else ""
    yield f"The classifiers were {_grids(search)}: {len(search):,} configuration{'s' * (len(search) > 1)}{over}."
    if len(search) > 1:
        score = "AUC" if settings.score == "auc" else "Brier score"
        how = f"The one with the best {score} in the inner folds was taken."
        yield (
            how
            if settings.choice == "best"
            else "Their probabilities were averaged, weighted by their AUC in the inner folds."
        )
    if settings.calibrate:
        yield "Probabilities were calibrated by temperature scaling on the inner folds."
    if settings.threshold == "youden":
        yield "Cut-offs were set by Youden's index on the inner folds."
    elif settings.smote and settings.calibrate:
        yield "The class whose probability was furthest above its share of the cohort was predicted."
    else:
        yield "The most probable class was predicted."


def _grids(search: list[Configuration]) -> str:
    grids: dict[str, dict[str, dict[str, None]]] = {}
    for each in search:
        for name, value in each.parameters:
            text = f"{value:g}" if isinstance(value, float) else "unlimited" if value is None else str(value)
            grids.setdefault(each.classifier, {}).setdefault(name.replace("_", " "), {})[text] = None
    return ", ".join(
        f"{CLASSIFIER_NAMES[method]} ({'; '.join(name + ' ' + ', '.join(values) for name, values in grid.items())})"
        for method, grid in grids.items()
    )


def _judgement(validation: CrossValidation, alternatives: list[str], external: StudyData | None) -> Iterator[str]:
    settings = validation.settings
    macro = "The AUC is the mean over the classes, each against the rest. " if len(validation.shares) > 2 else ""
    yield (
        f"{macro}95% intervals are score intervals over patients (Newcombe's for the AUC, Wilson's for rates); under "
        "cross-validation their variance was doubled to allow for refitting."
    )
    if alternatives:
        yield (
            f"The procedure was repeated on the same folds for each of: {', '.join(alternatives)}. AUCs were compared "
            "by DeLong's paired test, with one pseudo-patient a class added to the variance, which was likewise "
            "doubled, and no correction for multiple comparisons."
        )
    if settings.validation.permutations:
        yield f"The study was rerun on {settings.validation.permutations:,} shuffles of the labels between patients."
    tested = f", and tested on an external cohort of {external.patients.nunique():,} patients" if external else ""
    yield f"The final model was fitted likewise on all {len(validation.patients):,} training patients{tested}."
    shap = ", and SHAP values of the final model were estimated by sampling orders" if settings.explained_rows else ""
    yield f"Feature importance is the Gini importance in a random forest of those patients{shap}."
