"""A whole study: validate, compare, fit the final model, test and explain it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.workers import Workers
from EntropyRadiomicsLib.learning import final, methods, subgroups
from EntropyRadiomicsLib.learning.cautions import cautions
from EntropyRadiomicsLib.learning.data.dataset import dataset_of
from EntropyRadiomicsLib.learning.data.study import StudyData
from EntropyRadiomicsLib.learning.explain.cutoffs import cutoff_table
from EntropyRadiomicsLib.learning.explain.importance import importance, stability
from EntropyRadiomicsLib.learning.explain.robustness import robustness
from EntropyRadiomicsLib.learning.explain.shap import explain
from EntropyRadiomicsLib.learning.judgement import judge
from EntropyRadiomicsLib.learning.model.trained import TrainedModel
from EntropyRadiomicsLib.learning.results import StudyResult
from EntropyRadiomicsLib.learning.score import published_score
from EntropyRadiomicsLib.learning.trial import FinalModels, unseen_sets
from EntropyRadiomicsLib.learning.validation import summaries
from EntropyRadiomicsLib.learning.validation.configurations import HEADLINE, searches
from EntropyRadiomicsLib.learning.validation.external import scored_by, shared_with
from EntropyRadiomicsLib.learning.validation.folds import held_out
from EntropyRadiomicsLib.learning.validation.nested import cross_validate
from EntropyRadiomicsLib.learning.validation.permutation import permutation_test
from EntropyRadiomicsLib.learning.validation.training import Training, fitting
from EntropyRadiomicsLib.protocol.analysis import AnalysisSettings
from EntropyRadiomicsLib.protocol.model import Protocol


def analyse(
    data: StudyData,
    protocol: Protocol,
    *,
    workers: Workers,
    external: StudyData | None = None,
    augmented: pd.DataFrame | None = None,
    repeats: Sequence[pd.DataFrame] = (),
) -> tuple[StudyResult, TrainedModel]:
    """Run a study on its rows, and return its findings and its final model.

    Args:
        external: A cohort that only tests the final models.
        augmented: Feature rows of altered copies, each with the index of the row that it was made from.
        repeats: The table again, with the same index, from perturbed masks or another reader.
    """
    settings = protocol.analysis
    unused = _check_repeats(settings, repeats)
    data, notes = (data, []) if external is None else shared_with(data, external)
    dataset = dataset_of(data, augmented, repeats)
    patients = frozenset(range(len(dataset.units.patient_names))) - held_out(dataset.units, settings)
    found = searches(data, dataset.inputs, settings)
    search = found[HEADLINE]

    configurations = [each for part in found.values() for each in part]
    validation = cross_validate(dataset, patients, configurations, settings, workers)
    score, validated_score = published_score(validation, search, workers) if settings.score_sizes else (None, None)
    with fitting():
        judged = judge(data, validation, found, validated_score)
        choice = validation.final_choice(search)
        training = Training(dataset, patients, validation.shares, settings)
        model, ranking = final.final_model(data, protocol, validation, training, search, choice)
        model = replace(model, formulas=(score.formula,) if score else ())
        importances = importance(validation, training, search, choice, ranking)
        by_selector = final.selector_models(data, protocol, validation, training, search)
        external, left_out = (None, []) if external is None else scored_by(model, external)
        finals = FinalModels(data, validation, training, found, judged.models)
        trials = finals.tried_on(unseen_sets(data, validation, external))
    permutation, permutation_p = permutation_test(validation, search, judged.headline.score.value, workers)
    paragraphs = methods.paragraphs(data, validation, found, list(judged.alternatives), external, training)
    words = data.outcome.wording(settings)
    paragraphs["Comparisons and explanation"] += (*trials.sentences(), *subgroups.sentences(judged.by_subgroup, words))
    result = StudyResult(
        data=data,
        headline=judged.headline,
        final_model=methods.describe(search, choice),
        **trials._asdict(),
        grid=summaries.grid(validation, search, judged.choices),
        importance=importances,
        stability=stability(validation, search, judged.choices),
        alternatives=judged.alternatives,
        comparisons=judged.comparisons,
        score=score,
        by_site=judged.by_site,
        by_subgroup=judged.by_subgroup,
        left_sites_out=settings.validation.design == "leave-one-site-out",
        confounding=judged.confounding,
        subset_sizes=summaries.subset_sizes(validation, search),
        tuning=summaries.tuning(validation, search),
        permutation=permutation,
        permutation_p=permutation_p,
        explanation=explain(data, validation, model, workers) if settings.explained_rows else None,
        selector_explanations={name: explain(data, validation, each, workers) for name, each in by_selector.items()},
        cutoffs=cutoff_table(model, judged.choices),
        decision_rule=model.decision_rule,
        privacy_notice=model.privacy_notice,
        paragraphs=paragraphs,
        external=external,
        robustness=robustness(training.fold, list(data.features)),
        warnings=(*notes, *left_out, *unused, *cautions(data, settings, model, external)),
    )
    return result, replace(model, summary=final.summary(result))


def _check_repeats(settings: AnalysisSettings, repeats: Sequence[pd.DataFrame]) -> list[str]:
    if settings.screening.min_icc is None:
        return ["The second reader's masks dropped no feature: set `analysis.screening.min_icc`."] if repeats else []
    if not repeats:
        raise InputError(
            "The ICC filter needs the features measured again with other masks. Start from a cohort of images, or "
            "unset `analysis.screening.min_icc`."
        )
    return []
