"""Ways in which a study, or its model, could fool its author."""

import numpy as np
import pandas as pd
import pytest

import EntropyRadiomicsLib as er
from Testing.workflow.running import QUICK, command

PROTOCOL = er.load_protocol("default", QUICK)
NAMES = [f"original_firstorder_{name}" for name in ("Mean", "Median", "Skewness", "Kurtosis")]
pytestmark = pytest.mark.filterwarnings("ignore::EntropyRadiomicsLib.ResultWarning")


def table(seed=0, names="uvwx"):
    labels = np.arange(24) % 2
    frame = pd.DataFrame(np.random.default_rng(seed).normal(size=(24, 4)) + labels[:, None], columns=list(names))
    return frame.assign(patient=[f"{seed}-{number}" for number in range(24)], label=np.array(["a", "b"])[labels])


def segments(seed, names):
    parts = [table(seed + number, NAMES).assign(segment=name) for number, name in enumerate(names)]
    return pd.concat([part.assign(patient=parts[0]["patient"]) for part in parts], ignore_index=True)


def study(source, protocol=PROTOCOL, **options):
    return er.run_study(source, "label", protocol=protocol, jobs=1, progress=False, **options)


def test_a_label_tables_other_columns_are_predictors_only_as_covariates(tmp_path):
    whole = table()
    clinical = whole[["patient", "label"]].assign(
        survival=whole["u"] * 9, age=whole["v"] + 60, Site=["x", "y", "z"] * 8
    )
    clinical.to_csv(tmp_path / "clinical.csv", index=False)
    data = study(whole.drop(columns="label"), labels=tmp_path / "clinical.csv", covariates="age").result.data
    assert (list(data.features), list(data.covariates), data.site.name) == (list("uvwx"), ["age"], "Site")


def test_a_study_says_when_it_averages_segments_that_nobody_chose():
    frame, warning = segments(0, ["GTV", "BODY"]), "their predictions averaged: GTV, BODY"
    assert warning in repr(study(frame))
    assert "averaged" not in repr(study(frame, segment=["GTV", "BODY"]))


def test_a_lone_image_is_the_sequence_of_a_study_that_had_only_one(case, study_folder):
    named = er.extract({"ct": case[0]}, case[1], protocol=PROTOCOL)
    columns = [f"ct_{name}" for name in NAMES]
    frame = table(names=columns).assign(diagnostics_protocol=named["diagnostics_protocol"][0], diagnostics_ct_size=9)
    model = study(frame).model
    assert model.predict(*case)["p_a"][0] == model.predict(named)["p_a"][0]
    with pytest.raises(er.InputError, match=r"ct is missing\. A cohort table gives them as image_ct"):
        model.predict({"pet": case[0]}, case[1])
    with pytest.raises(er.InputError, match="ct is missing"):
        study(frame.assign(diagnostics_pet_size=9)).model.predict(*case)
    plain = er.load_model(study_folder / "model.ermodel")
    assert plain.predict({"t1": case[0]}, {"t1": case[1]})["p_fine"][0] == plain.predict(*case)["p_fine"][0]


def test_a_model_finds_patients_in_the_column_that_its_study_used(tmp_path):
    study(table().rename(columns={"patient": "ID"}), patient="ID").model.trained.save(tmp_path / "m.ermodel")
    slices = pd.concat([table(1), table(2).assign(patient=table(1)["patient"])]).rename(columns={"patient": "ID"})
    scored = er.load_model(tmp_path / "m.ermodel").score(slices, progress=False)
    assert list(scored.predictions["patient"]) == list(slices["ID"])
    assert len(scored.validation.predictions) == 24


def test_tables_of_other_settings_are_refused_though_the_studys_own_settings_are_unknown():
    own, other = table().assign(diagnostics_protocol="mine:0123456789"), table(1)
    with pytest.raises(er.InputError, match="settings differ"):
        study(own, external=other.assign(diagnostics_protocol=PROTOCOL.stamp))
    model = study(own, external=other.assign(diagnostics_protocol="renamed:0123456789")).model
    with pytest.raises(er.InputError, match="other settings"):
        model.predict(other.assign(diagnostics_protocol=PROTOCOL.stamp))
    assert len(model.predict(other.assign(diagnostics_protocol="renamed:0123456789"))) == 24


def test_a_printed_study_owns_up_to_an_imputed_sequence():
    frame = table(names=[f"{sequence}_{name}" for sequence in ("pet", "t1") for name in NAMES[:2]])
    frame.iloc[[3, 5], 2:4] = np.nan
    assert "The sequence t1 is missing for 2 of 24 patients (0-3, 0-5)" in repr(study(frame))


def test_a_study_of_a_table_says_that_it_could_not_augment():
    done = study(table(), er.load_protocol(PROTOCOL, {"augmentation": {"copies": 2}}))
    assert any("augmentation was not applied" in warning for warning in done.result.warnings)


def test_whole_number_labels_are_the_same_classes_however_they_were_saved(tmp_path):
    frame = table().assign(label=[np.nan, 1] + [0, 1] * 11)
    frame.to_csv(tmp_path / "t.csv", index=False)
    done = study(tmp_path / "t.csv")
    assert done.predictions.equals(study(frame).predictions)
    assert done.model.classes == ("0", "1")
    assert done.model.score(table(1).assign(label=["0", "1.0"] * 12)).validation.auc.value > 0.8


def test_the_training_rows_under_new_ids_are_no_external_cohort():
    with pytest.raises(er.InputError, match="repeats patients"):
        study(table(), external=table().assign(patient=table(1)["patient"]))


def test_an_external_cohort_that_is_all_negative_is_read_as_the_study_was(tmp_path):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(rng.normal(size=(60, 6)), columns=list("uvwxyz")).assign(patient=range(60))
    rows = rows.assign(receptor=["+", "+", "-"] * 20, response=["+", "+", "-"] * 20)
    rows[45:].query("receptor == '-'").to_csv(external := tmp_path / "external.csv", index=False)
    study = er.run_study(rows[:45], "response", covariates="receptor", external=external, protocol=QUICK)
    (tested,) = study.result.tests.values()
    assert tested.accuracy.value == 1
    assert set(study.model.predict(external)["predicted"]) == {"-"}


def test_an_option_that_would_be_ignored_is_refused(case, cohort, study_folder, tmp_path):
    model = study_folder / "model.ermodel"
    with pytest.raises(er.InputError, match="one image lacks"):
        er.extract(*case, labels=cohort)
    with pytest.raises(er.InputError, match="a mask changes nothing"):
        er.load_model(model).predict(study_folder / "features.csv", case[1])
    twice = ["--covariate", "age=60", "--covariate", "Age=70"]
    assert "given twice" in command("predict", model, *case, *twice, "-o", tmp_path / "p.csv", status=2).stderr


def test_a_cohort_of_files_alone_is_told_how_to_get_its_labels(case):
    with pytest.raises(er.InputError, match=r"no column 'label'.*--labels"):
        study(pd.DataFrame({"patient": ["a"], "image": [case[0]], "mask": [case[1]]}))


def test_a_warning_of_every_patient_is_given_once_and_hides_none_about_the_whole():
    first, second = study(table()).model.score(table()).warnings
    assert "gave no validation" in first
    assert "The same in 24 rows" in second
