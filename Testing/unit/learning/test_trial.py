"""Every model that is compared, on the held-out and the external patients."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from EntropyRadiomicsLib.learning.finding import finding
from EntropyRadiomicsLib.learning.validation.training import Training
from EntropyRadiomicsLib.report.document import figures
from EntropyRadiomicsLib.report.sections import trials
from EntropyRadiomicsLib.report.sections.conclusion import answers
from Testing.unit.learning.cohorts import cohort, quick, run
from Testing.unit.learning.outcomes import SURVIVAL, VALUE, patients_with
from Testing.unit.learning.scanned import FEATURES, plain
from Testing.unit.report.studies import findings_of

COMPARED = ["size", "covariates", "classic", "entropy", "both"]
COVARIATES = ["age", "sex"]


def patients(count, seed, prefix):
    """Size, age and the scanner each tell a little."""
    table, random = cohort(count, slices=1, seed=seed, prefix=prefix), np.random.default_rng(seed + 100)
    ill = (table["diagnosis"] == "b").to_numpy()
    return table.assign(
        diagnostics_size=np.exp(random.normal(6 + ill)),
        age=random.normal(55 + 10 * ill, 8),
        sex=random.choice(["f", "m"], count),
        scanner=np.where(random.random(count) < 0.2 + 0.6 * ill, "new", "old"),
        slice_thickness=random.uniform(1, 3, count) + ill,
    )


def study(table, external, **analysis):
    settings = quick(**{"comparisons": COMPARED, "validation": {"folds": 3}} | analysis)
    return run(table, settings, covariates=COVARIATES, external=external)


@pytest.fixture(scope="module")
def tried():
    table, external = patients(60, 0, "P"), patients(50, 1, "E")
    return table, external, *study(table, external, validation={"folds": 3, "held_out": 0.2})


def test_every_alternative_is_scored_and_compared_in_each_test(tried):
    _, external, result, model = tried
    assert set(result.alternatives) == {*COMPARED, "clinical", "acquisition"}
    for name, test in result.tests.items():
        assert list(result.test_alternatives[name]) == list(result.alternatives)
        lines = result.test_comparisons.query("test == @name and first == 'headline'").set_index("second")
        for key, other in result.test_alternatives[name].items():
            assert list(other.predictions["patient"]) == list(test.predictions["patient"])
            assert lines.loc[key, "difference"] == pytest.approx(test.auc.value - max(other.auc.value, 0.5))
    saved = model.validate(external)
    pd.testing.assert_frame_equal(saved.predictions, result.tests["external"].predictions)
    assert all(each.auc.value > 0.6 for key, each in result.test_alternatives["external"].items() if key != "entropy")


def test_size_alone_ranks_the_external_patients_by_size_even_beyond_the_training_range(tried):
    table, external, *_ = tried
    external = external.assign(diagnostics_size=external["diagnostics_size"] * 20)
    size = study(table, external, comparisons=["size"])[0].test_alternatives["external"]["size"]
    assert size.auc.value == pytest.approx(roc_auc_score(external["diagnosis"], external["diagnostics_size"]))


def test_a_compared_search_is_the_model_that_a_study_of_its_features_would_give(tried):
    table, external, result, _ = tried
    alone = quick(feature_sets=["entropy"], validation={"folds": 3, "held_out": 0.2})
    expected = run(table, alone, external=external)[0].tests
    for name, test in expected.items():
        pd.testing.assert_frame_equal(result.test_alternatives[name]["entropy"].predictions, test.predictions)


def test_nothing_of_a_tested_patient_reaches_any_model(tried):
    """Other tested patients' values, and the external labels, leave every model's prediction for a patient alone."""
    table, external, before, _ = tried
    changed = [table.copy(), external.assign(diagnosis=external["diagnosis"].to_numpy()[::-1])]
    kept = {name: list(test.predictions["patient"][:4]) for name, test in before.tests.items()}
    for frame, (name, test) in zip(changed, before.tests.items(), strict=True):
        others = frame["patient"].isin(test.predictions["patient"]) & ~frame["patient"].isin(kept[name])
        numbers = frame.select_dtypes("number").columns.drop("diagnostics_spacing_x")
        frame.loc[others, numbers] = 3 * frame.loc[others, numbers] + 1
        frame.loc[others, ["scanner", "sex"]] = ["third", "f"]
    after, _ = study(*changed, validation={"folds": 3, "held_out": 0.2})
    for name, models in before.test_alternatives.items():
        for key, model in models.items():
            again = after.test_alternatives[name][key].predictions["p_b"]
            np.testing.assert_array_equal(model.predictions["p_b"][:4], again[:4], err_msg=key)
            assert not np.array_equal(model.predictions["p_b"], again)


def test_a_comparator_whose_columns_the_cohort_lacks_is_left_out_rather_than_beaten(tried):
    table, external, *_ = tried
    external = external.drop(columns=["diagnostics_size", "scanner", "slice_thickness"])
    result, _ = study(table, external, validation={"folds": 3, "held_out": 0.2})
    compared = result.test_comparisons.query("test == 'external'")["second"]
    assert not {"size", "acquisition"} & {*result.test_alternatives["external"], *compared}
    (section,) = trials.section(findings_of(result))
    assert "lacks the columns for “Size alone” and “Acquisition alone”" in section.scene[1].note
    held_out, outside = figures([section])["comparison-in-the-tests"].drawing
    assert held_out.rows == outside.rows
    drawn = dict(zip(outside.rows, outside.series[-1].x, strict=True))
    assert drawn["Covariates alone"] == result.test_alternatives["external"]["covariates"].auc.value


def test_a_final_configuration_is_fitted_once_for_all_searches_and_tests(tried, monkeypatch):
    fit, final = Training.fit, []

    def counted(self, configurations):
        if len(np.unique(self.fold.rows.patients)) == 48:
            final.extend(each for each in configurations if each.predictors.features)
        return fit(self, configurations)

    monkeypatch.setattr(Training, "fit", counted)
    study(*tried[:2], validation={"folds": 3, "held_out": 0.2})
    assert len(final) == len(set(final)) == 4


@pytest.mark.parametrize("outcome", [SURVIVAL, VALUE])
def test_the_other_outcomes_are_compared_in_the_tests_without_learning_from_them(outcome):
    table, external = (patients_with(60, (1, 1), seed=seed, prefix=prefix) for seed, prefix in enumerate("PE"))
    shuffled = external.assign(**{name: external[name].to_numpy()[::-1] for name in outcome.columns})
    settings, column = (
        quick(comparisons=["size"], validation={"folds": 3}),
        "risk" if outcome is SURVIVAL else "predicted",
    )
    true, other = (run(table, settings, label=outcome, external=each)[0] for each in (external, shuffled))
    assert true.test_comparisons.set_index("second").loc["size", "low"] > 0
    for name, model in true.test_alternatives["external"].items():
        assert list(model.predictions[column]) == list(other.test_alternatives["external"][name].predictions[column])


@pytest.mark.parametrize(("signal", "found"), [(0, "not shown"), (1.5, "shown")])
def test_an_external_result_that_its_own_scanners_explain_confirms_nothing(signal, found):
    external = plain(1, signal=signal).assign(patient=lambda table: "E" + table["patient"])
    is_new = (external["diagnosis"] == "b") == (np.random.default_rng(0).random(80) < 0.85)
    external.loc[is_new, FEATURES[:5]] += 2
    result, model = run(plain(0, signal=1.5), quick(), external=external.assign(scanner=is_new.astype(int)))
    assert result.tests["external"].auc.low > 0.6
    assert finding(result) == model.summary["finding"] == found
    assert "both went with scanner" in answers(result)["Does it hold up?"]
