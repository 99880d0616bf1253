"""A study must not fool its author."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from EntropyRadiomicsLib.learning.outcomes import Classification
from EntropyRadiomicsLib.learning.validation import nested
from EntropyRadiomicsLib.learning.validation.training import Training
from Testing.unit.learning.cohorts import (
    PRESETS,
    chance_figures,
    cohort,
    feature_names,
    jittered,
    light,
    quick,
    run,
    validated,
    with_sites,
)
from Testing.unit.learning.outcomes import SURVIVAL, VALUE, patients_with
from Testing.unit.learning.outcomes import nested as nested_estimate


def test_on_random_labels_the_auc_is_a_half_and_its_interval_covers_that():
    mean, coverage = chance_figures(quick(), runs=60, slices=8)
    assert mean == pytest.approx(0.5, abs=0.05)
    assert coverage >= 0.9


def test_that_check_fails_when_slices_are_not_grouped_by_patient():
    mean, coverage = chance_figures(quick(), runs=6, slices=8, grouped=False)
    assert mean > 0.8
    assert coverage < 0.5


@pytest.mark.parametrize("preset", PRESETS)
def test_every_preset_is_at_chance_on_random_labels_with_smote_copies_and_combat(preset):
    protocol = light(preset, smote=True, combat=True, validation={"design": "folds", "folds": 3, "repeats": 1})
    mean, _ = chance_figures(protocol, runs=8, patients=60, slices=2, copies=1)
    assert mean == pytest.approx(0.5, abs=0.1)


def test_leaving_one_patient_out_does_not_push_a_weak_model_below_chance():
    weak = quick(
        classifiers=[{"method": "logistic", "C": 1e-4}],
        validation={"design": "leave-one-patient-out", "inner_folds": 2},
    )
    assert chance_figures(weak, runs=24, patients=20, slices=1)[0] == pytest.approx(0.5, abs=0.08)


@pytest.mark.parametrize("design", ["folds", "leave-one-patient-out"])
def test_a_model_that_learns_nothing_predicts_the_same_for_every_tested_patient(design):
    """A fold that tests more of a class trains on less of it. That must not show in its predictions."""
    table = cohort(patients=23, slices=1).assign(**dict.fromkeys(feature_names(8), 1.0))
    found, search = validated(table, quick(calibrate=False, validation={"design": design, "inner_folds": 2}))
    np.testing.assert_allclose(found.predict(search)[0].values, [[12 / 23, 11 / 23]] * 23, atol=1e-9)


@pytest.mark.parametrize("smote", [False, True])
def test_a_vote_of_neighbours_does_not_betray_the_left_out_patients_class(smote):
    """Equal votes must tie. With weights scaled to the cohort's shares, the true class won every tie."""
    validation = {"design": "leave-one-patient-out", "inner_folds": 2}
    protocol = quick(classifiers=[{"method": "knn", "k": 5}], calibrate=False, smote=smote, validation=validation)
    found, search = validated(cohort(patients=20, slices=1), protocol)
    votes = found.out_of_fold(search, found.splits)[1] * 5
    np.testing.assert_allclose(votes, votes.round(), atol=1e-9)


EVERYTHING = {
    "smote": True,
    "combat": True,
    "threshold": "youden",
    "screening": {"min_icc": 0.5, "max_correlation": 0.9, "min_variance": 0.001},
    "selectors": [{"method": method, "size": 4, "trees": 5} for method in ("forest", "lasso", "floating")],
    "classifiers": [{"method": "logistic"}, {"method": "svm"}, {"method": "knn"}],
}


def tables_with_one_patient_changed(patient):
    table = with_sites(cohort(patients=25))
    table.iloc[::11, 8] = np.nan
    changed = table.copy()
    features = table.filter(like="original_").columns
    changed.loc[table["patient"] == patient, features] = 100 * changed.loc[table["patient"] == patient, features] + 5
    return [(each, {"augmented": jittered(each, 2), "repeats": [jittered(each, 1)]}) for each in (table, changed)]


def test_changing_a_tested_patient_changes_nothing_fitted_for_their_fold():
    protocol = quick(**EVERYTHING)
    runs = [validated(table, protocol, **extra) for table, extra in tables_with_one_patient_changed("P003")]
    (before, search), (after, _) = runs
    fold = next(number for number, split in enumerate(before.splits) if 3 in split.test)
    (one, one_chose), (other, other_chose) = before.predict(search), after.predict(search)
    np.testing.assert_equal(one_chose[fold].weights, other_chose[fold].weights)
    np.testing.assert_equal(vars(one_chose[fold].decision), vars(other_chose[fold].decision))
    fellows = list(before.splits[fold].test - {3})
    np.testing.assert_array_equal(one.values[fellows], other.values[fellows])
    assert not np.array_equal(one.values[3], other.values[3])


def test_changing_a_held_out_patient_leaves_the_model_file_as_it_was(tmp_path):
    protocol = quick(**EVERYTHING, validation={"held_out": 0.2, "folds": 3})
    table, extra = tables_with_one_patient_changed("")[0]
    patient = run(table, protocol, **extra)[0].tests["held-out"].predictions["patient"][0]
    results = []
    for number, (table, extra) in enumerate(tables_with_one_patient_changed(patient)):
        result, model = run(table, protocol, **extra)
        replace(model, summary={}).save(tmp_path / str(number))
        results.append(result)
    assert (tmp_path / "0").read_bytes() == (tmp_path / "1").read_bytes()
    pd.testing.assert_frame_equal(results[0].headline.predictions, results[1].headline.predictions)
    assert patient not in set(results[0].headline.predictions["patient"])
    assert not results[0].tests["held-out"].predictions.equals(results[1].tests["held-out"].predictions)


def test_each_training_set_is_fitted_once(monkeypatch):
    fitted = []
    monkeypatch.setattr(
        nested, "Training", lambda dataset, train, *rest: fitted.append(train) or Training(dataset, train, *rest)
    )
    run(cohort(), quick(comparisons=["size", "classic", "entropy", "both"]))
    assert len(fitted) == len(set(fitted)) == 5 + 10


@pytest.mark.parametrize("outcome", [SURVIVAL, VALUE], ids=lambda outcome: outcome.kind)
def test_survival_and_a_value_are_at_chance_on_random_labels_with_slices_and_selection(outcome):
    selecting = [{"selectors": [{"method": "univariate", "size": 20}]}]
    protocol = quick(survival_models=selecting, regressors=selecting, validation={"folds": 3})
    tables = [patients_with(40, features=40, slices=4, seed=seed) for seed in range(30)]
    values, lows, _ = np.transpose([nested_estimate(table, outcome, protocol).score for table in tables])
    assert -0.1 < values.mean() - outcome.chance < 0.03 and (lows > outcome.chance).sum() <= 1


@pytest.mark.parametrize("outcome", [Classification("died"), SURVIVAL, VALUE], ids=lambda outcome: outcome.kind)
def test_a_tested_patient_moves_no_fellows_prediction_in_the_model_or_the_score(outcome):
    """The patient's features change, and so does the label as far as it can within its stratum."""
    table = with_sites(patients_with(45, (1.0,), slices=2))
    protocol = quick(combat=True, score_sizes=[1, 3], screening={"max_correlation": 0.9}, validation={"folds": 3})
    patient = table["patient"][table["ki67"].idxmax()]
    changed, own = table.copy(), table["patient"] == patient
    changed.loc[own, table.filter(like="original_").columns] *= -30
    changed.loc[own, ["ki67", "months"]] += [50, -0.5]
    before, after = (run(each, protocol, label=outcome)[0] for each in (table, changed))
    folds = before.headline.predictions.set_index("patient")["fold"]
    fellows = ((folds == folds[patient]) & (folds.index != patient)).to_numpy()
    for one, other in ((before.headline, after.headline), (before.alternatives["score"], after.alternatives["score"])):
        pd.testing.assert_frame_equal(one.predictions[fellows], other.predictions[fellows], check_exact=True)
        assert not one.predictions[~fellows].equals(other.predictions[~fellows])
