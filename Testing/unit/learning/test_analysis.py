import numpy as np
import pandas as pd
import pytest

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.learning.validation.permutation import shuffled_target
from Testing.unit.learning.cohorts import (
    PRESETS,
    cohort,
    feature_names,
    jittered,
    light,
    protocol,
    quick,
    run,
    validated,
    with_sites,
)

pytestmark = pytest.mark.filterwarnings("error")


def subregions(patients=8):
    """Three segments a patient, whose names are the classes."""
    table = cohort(patients=3 * patients, slices=1, classes=3, effect=4).sort_values("diagnosis", ignore_index=True)
    table["patient"] = [f"P{row % patients}" for row in range(len(table))]
    return table.rename(columns={"diagnosis": "segment"})


def test_the_main_preset_has_27_configurations_and_one_prediction_a_patient():
    table = cohort(effect=4, names=feature_names(18, ("original", "normalize", "median")))
    result, _ = run(table, protocol("nsclc-mri", explained_rows=0))
    assert result.grid.groupby(["image_type", "feature_set", "classifier"]).size().tolist() == [1] * 27
    assert result.grid["chosen"].sum() == 5
    assert result.grid.query("chosen > 0")["image_type"].eq("original").all()
    assert result.importance.groupby(["image_type", "feature_set"]).size().max() == 25
    assert result.importance.groupby(["image_type", "feature_set"]).ngroups == 9
    assert list(result.headline.predictions.columns) == ["patient", "label", "predicted", "p_a", "p_b", "site", "fold"]
    assert len(result.headline.predictions) == 30
    assert result.headline.auc.low > 0.7


@pytest.mark.parametrize("preset", PRESETS)
def test_every_preset_copes_with_a_tiny_table_of_one_feature_set(preset):
    table = cohort(patients=12, slices=1, classes=3, effect=9, names=["x", "y", "z"])
    result, model = run(table, light(preset, explained_rows=5))
    assert result.headline.auc.value > 0.7
    assert "entropy" not in result.alternatives
    assert any("very uncertain" in warning for warning in result.warnings)
    assert len(model.predict_table(table)) == 12


def test_results_depend_neither_on_row_order_nor_on_jobs():
    table = cohort(classes=3).assign(sign=["x", "y", "z"] * 30)
    settings = light("default", smote=True, explained_rows=30, validation={"folds": 3, "repeats": 1})
    shuffled = table.sample(frac=1, random_state=0)
    copies = jittered(table, 2)
    first = run(table, settings, covariates=["sign"], augmented=copies)[0]
    second = run(shuffled, settings, covariates=["sign"], augmented=copies.iloc[::-1], jobs=2)[0]
    pd.testing.assert_frame_equal(first.headline.predictions, second.headline.predictions, check_exact=True)
    pd.testing.assert_frame_equal(first.importance, second.importance, check_exact=True)
    np.testing.assert_array_equal(first.explanation.values, second.explanation.values)


def test_a_patient_with_many_slices_weighs_no_more():
    table = cohort()
    crowded = pd.concat([table, *[table[table["patient"] == "P004"]] * 20], ignore_index=True)
    first, second = (run(each, quick())[0].headline.predictions["p_a"] for each in (table, crowded))
    np.testing.assert_allclose(first, second, atol=1e-6)


def test_the_comparisons_find_where_the_signal_is():
    names = ["original_entropy_FuzzEn2D_s1", "original_entropy_FuzzEn2D_s2", *feature_names(6)]
    table = cohort(patients=80, slices=1, effect=2, names=names).assign(age=np.arange(80.0))
    result, _ = run(table, quick(comparisons=["size", "covariates", "classic", "entropy", "both"]), covariates=["age"])
    assert list(result.alternatives) == ["size", "covariates", "clinical", "acquisition", "classic", "entropy", "both"]
    lines = result.comparisons.set_index(["first", "second"])
    for pair in [("headline", "size"), ("headline", "covariates"), ("both", "classic")]:
        assert lines.loc[pair, "low"] > 0
        assert lines.loc[pair, "p"] < 0.01
    assert lines.loc[("both", "entropy"), "p"] > 0.05


def test_a_categorical_covariate_is_kept_by_selection_and_explained_as_one():
    table = cohort(effect=0)
    table["margin"] = table["diagnosis"].map({"a": "Clear", "b": "blurred"}).mask(table.index < 3)
    result, model = run(
        table, quick(selectors=[{"method": "lasso", "size": 1}], explained_rows=20), covariates=["margin"]
    )
    assert result.headline.auc.value > 0.9
    assert result.explanation.inputs.columns[0] == "margin"
    assert model.covariates == ("margin",)


def test_segment_names_as_labels_give_a_prediction_for_each_segment():
    result, model = run(subregions(), quick(validation={"design": "leave-one-patient-out"}), label="segment")
    predictions = result.headline.predictions
    assert predictions["lesion"].tolist() == predictions["label"].tolist() == list("abc") * 8
    assert result.headline.accuracy.value > 0.8
    assert (result.headline.per_class["auc_low"] > 0.5).all()
    assert result.grid["auc_sd"].notna().all()
    assert "overall_predicted" not in model.predict_table(subregions())


def test_repeated_folds_test_each_patient_once_a_repeat_and_spread_each_class():
    validation, _ = validated(cohort(patients=31), quick(validation={"repeats": 3}))
    assert np.bincount([patient for split in validation.splits for patient in split.test]).tolist() == [3] * 31
    assert len({split.test for split in validation.splits}) == 15
    for split in validation.splits:
        assert set(np.bincount(validation.units.target[list(split.test)])) <= {3, 4}
        assert frozenset().union(*split.inner) == split.train


def test_leaving_one_site_out_says_that_combat_cannot_help():
    settings = quick(combat=True, validation={"design": "leave-one-site-out"})
    table = with_sites(cohort(patients=36), sites=3)
    assert [{patient % 3 for patient in split.test} for split in validated(table, settings)[0].splits] == [
        {0},
        {1},
        {2},
    ]
    assert any("has not seen" in warning for warning in run(table, settings)[0].warnings)


def test_combat_recovers_a_signal_that_sites_hide():
    table = with_sites(cohort(patients=60, slices=1, effect=2), sites=3, shift=30)
    bayes = [{"method": "bayes"}]
    plain, harmonised = (run(table, quick(combat=on, scaling="standard", classifiers=bayes))[0] for on in (False, True))
    assert harmonised.headline.auc.value > max(0.85, plain.headline.auc.value + 0.15)


def test_a_site_that_predicts_the_label_is_warned_of():
    table = cohort()
    assert any("site alone" in each for each in run(table.assign(Hospital=table["diagnosis"]), quick())[0].warnings)
    assert not run(table.assign(site=table.groupby("diagnosis").cumcount() // 3 % 2), quick())[0].warnings


def test_an_external_cohort_without_a_sequence_limits_the_study_to_the_shared_ones():
    table = cohort(effect=3, names=feature_names(4, sequences=("t1", "adc")))
    external = cohort(effect=3, names=feature_names(4, sequences=("t1",)), seed=1, prefix="X")
    result, model = run(table, quick(), external=external)
    assert model.sequences == ("t1",)
    assert "lacks the sequence adc" in result.warnings[0]
    assert result.tests["external"].auc.value > 0.9
    assert result.tests["external"].auc == model.validate(external).auc


def test_an_external_cohort_of_one_class_has_an_accuracy_but_no_auc(tmp_path):
    external = cohort(seed=1, prefix="X").query("diagnosis == 'b'")
    result, model = run(cohort(effect=3), quick(), external=external)
    assert np.isnan(result.tests["external"].auc.value)
    assert result.tests["external"].accuracy.value > 0.5
    model.save(tmp_path / "model.ermodel")


@pytest.mark.parametrize(
    ("external", "message"),
    [
        (cohort().head(9), "repeats patients"),
        (cohort(seed=1, classes=3), "also has c"),
        (cohort(seed=1).assign(diagnostics_modality="CT"), "is CT"),
        (cohort(seed=1, names=["x", "y"]), "shares no feature"),
    ],
)
def test_an_unsuitable_external_cohort_is_refused(external, message):
    with pytest.raises(InputError, match=message):
        run(cohort(), quick(), external=external)


def test_the_icc_filter_drops_features_that_another_reader_does_not_reproduce():
    table = cohort()
    again = jittered(table, 1).assign(original_firstorder_F0=np.random.default_rng(5).normal(size=90)).iloc[4:]
    _, model = run(table, quick(screening={"min_icc": 0.75}), repeats=[again])
    assert [each.column for each in model.inputs] == feature_names(8)[1:]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"combat": True}, "ComBat needs"),
        ({"screening": {"min_icc": 0.8}}, "ICC filter needs"),
        ({"validation": {"design": "leave-one-site-out"}}, "two or more sites"),
        ({"feature_sets": ["entropy"]}, "no feature of the set"),
        ({"screening": {"min_variance": 0.24}}, "No predictor is left"),
    ],
)
def test_a_step_without_its_input_is_refused(settings, message):
    with pytest.raises(InputError, match=message):
        run(cohort(names=["x", "y"]), quick(**settings))


def test_the_permutation_test_tells_signal_from_none():
    settings = quick(validation={"permutations": 19, "folds": 3})
    signal, noise = (run(cohort(effect=effect), settings)[0] for effect in (3, 0))
    assert signal.permutation_p == 0.05 < noise.permutation_p
    assert np.mean(signal.permutation) == pytest.approx(0.5, abs=0.1)


def test_shuffling_keeps_a_patients_set_of_labels():
    units = validated(subregions(), quick(), label="segment")[0].units
    labels = shuffled_target(units, frozenset(range(8)), np.random.default_rng(0))
    assert (np.sort(labels.reshape(8, 3)) == [0, 1, 2]).all()
    assert (labels != units.target).any()


@pytest.mark.parametrize("balance", [{"threshold": "youden"}, {"smote": True}])
def test_cutoffs_and_smote_raise_the_sensitivity_for_a_rare_class(balance):
    table = cohort(patients=210, slices=1, classes=7, effect=1.2)
    table["diagnosis"] = np.where(table["diagnosis"] == "a", "rare", "common")
    plain, balanced = (run(table, quick(**each))[0].headline.per_class["sensitivity"][1] for each in ({}, balance))
    assert balanced > plain + 0.2


def test_calibration_mends_an_underconfident_classifier():
    timid = [{"method": "logistic", "C": 0.005}]
    table = cohort(patients=100, slices=1, effect=2)
    raw, calibrated = (run(table, quick(classifiers=timid, calibrate=on))[0].headline.brier for on in (False, True))
    assert calibrated < 0.6 * raw


def test_stability_and_sizes_show_what_the_folds_selected():
    result, _ = run(cohort(effect=4), quick(selectors=[{"method": "univariate", "size": [2, 3, 6]}]))
    assert set(result.stability.query("share == 1")["feature"]) >= set(feature_names(8)[:2])
    assert result.subset_sizes["size"].tolist() == [2, 3, 6]
    assert "kept 2, 3 or 6 features, chosen by the F statistic" in " ".join(result.methods)


def test_an_oversized_grid_is_refused():
    with pytest.raises(InputError, match="2,500 configurations"):
        protocol(classifiers=[{"method": "svm", "C": list(range(1, 51)), "gamma": list(range(1, 51))}])
