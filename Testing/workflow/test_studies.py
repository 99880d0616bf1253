"""Studies and predictions, from files to files."""

import json
import shutil

import pandas as pd
import pytest

import EntropyRadiomicsLib as er
from EntropyRadiomicsLib.workflows.phantoms import write_cohort
from Testing.workflow.running import QUICK, command, read

pytestmark = pytest.mark.filterwarnings("ignore::EntropyRadiomicsLib.ResultWarning")


@pytest.fixture(scope="module")
def new_cohort(tmp_path_factory):
    path = write_cohort(tmp_path_factory.mktemp("new"), patients=12, seed=1)
    rows = pd.read_csv(path)
    rows.assign(patient="new " + rows["patient"]).to_csv(path, index=False)
    return path


def test_a_study_of_the_saved_table_equals_that_of_the_images(study_folder, tmp_path):
    in_place = shutil.copytree(study_folder, tmp_path / "study")
    table = (in_place / "features.csv").stat().st_mtime_ns
    command("study", in_place / "features.csv", "--label", "diagnosis", "-o", in_place)
    assert (in_place / "features.csv").stat().st_mtime_ns == table
    assert (in_place / "predictions.csv").read_bytes() == (study_folder / "predictions.csv").read_bytes()


def test_carried_columns_are_predictors_only_when_named(own_cohort):
    rows = pd.read_csv(own_cohort)
    giveaway = (rows["diagnosis"] == "fine").astype(int)
    rows.assign(ward=giveaway, nodule_shape_code=giveaway).to_csv(own_cohort, index=False)
    data = er.run_study(own_cohort, "diagnosis", protocol=QUICK, covariates="Age, sex").result.data
    assert list(data.covariates) == ["age", "sex"]
    assert all(column.startswith("original_") for column in data.features)


def test_labels_are_refused_before_anything_is_measured(own_cohort):
    pd.read_csv(own_cohort).assign(diagnosis="fine").to_csv(own_cohort, index=False)
    stages = []
    with pytest.raises(er.InputError, match="one class"):
        er.run_study(own_cohort, "diagnosis", progress=lambda *step: stages.append(step))
    assert not stages


def test_a_study_does_not_overwrite_its_own_protocol(cohort, study_folder):
    with pytest.raises(er.InputError, match="also an input"):
        er.run_study(cohort, "diagnosis", protocol=study_folder / "protocol.yaml", output=study_folder)


def test_a_model_measures_as_its_table_was_measured_whatever_the_study_was_told(cohort, case):
    own = QUICK | {"features": {"bin_count": 11}}
    table = er.extract(cohort, protocol=own)
    told = er.run_study(table, "diagnosis", protocol=own).model
    assert told.predict(*case)["p_fine"][0] == pytest.approx(told.predict(table)["p_fine"][0], abs=1e-9)
    with pytest.raises(er.InputError, match="unknown settings"):
        er.run_study(table, "diagnosis").model.predict(*case)


def test_a_table_of_other_settings_is_not_scored(study_folder, case):
    other = er.extract(*case, protocol={"features": {"bin_count": 11}})
    with pytest.raises(er.InputError, match="other settings"):
        er.load_model(study_folder / "model.ermodel").predict(other)


def test_rows_of_two_protocols_are_not_studied_together(cohort):
    halves = [er.extract(cohort, protocol=QUICK | {"features": {"bin_count": count}}) for count in (16, 32)]
    with pytest.raises(er.InputError, match="different protocols"):
        er.run_study(pd.concat([halves[0][:10], halves[1][10:]]), "diagnosis")


def test_predict_with_labels_equals_the_external_test_of_a_study(cohort, new_cohort, study_folder, tmp_path):
    printed = command("predict", study_folder / "model.ermodel", new_cohort, "-o", tmp_path / "p.csv").stdout
    assert "In 12 patients, by external validation" in printed
    validation = json.loads((tmp_path / "p.validation.json").read_text(encoding="utf-8"))
    external = er.run_study(cohort, "diagnosis", external=new_cohort).result.tests["external"]
    assert validation["auc"]["value"] == pytest.approx(external.auc.value)
    assert read(tmp_path / "p.csv")["p_fine"].tolist() == pytest.approx(external.predictions["p_fine"].tolist())


def test_the_training_cohort_is_never_called_an_external_validation(cohort, study_folder):
    scored = er.load_model(study_folder / "model.ermodel").score(cohort)
    assert len(scored.predictions) == 20
    assert scored.validation is None
    assert any("training" in warning for warning in scored.warnings)


def test_a_single_image_takes_its_covariates_by_name(cohort, case):
    model = er.run_study(cohort, "diagnosis", protocol=QUICK, covariates=["age"]).model
    row = pd.read_csv(cohort).iloc[0]
    alone = model.predict(*case, covariates={"age": row["age"]})
    assert alone["p_fine"][0] == pytest.approx(model.predict(cohort)["p_fine"][0], abs=1e-9)


def test_a_foreign_table_is_studied_with_labels_from_a_second_table(study_folder, tmp_path):
    rows = read(study_folder / "features.csv")
    numbers = rows.filter(like="glcm").set_axis(
        [f"f{place}" for place in range(rows.filter(like="glcm").shape[1])], axis=1
    )
    numbers.assign(ID=rows["patient"]).to_csv(tmp_path / "numbers.csv", index=False)
    pd.DataFrame({"ID": rows["patient"], "grade": (rows["diagnosis"] == "fine") + 1})[::-1].to_csv(
        tmp_path / "labels.csv", index=False
    )
    study = er.run_study(tmp_path / "numbers.csv", "grade", patient="ID", labels=tmp_path / "labels.csv")
    assert list(study.result.data.features) == list(numbers)
    assert dict(zip(study.predictions["patient"], study.predictions["label"], strict=True))["phantom01"] == "2"
    assert study.auc.value > 0.7


def test_a_second_reader_is_paired_by_patient_in_any_order(cohort, own_cohort):
    protocol = er.load_protocol(QUICK, {"analysis": {"screening": {"min_icc": 0.99}}})
    pd.read_csv(own_cohort)[::-1].to_csv(own_cohort, index=False)
    same_masks = er.run_study(cohort, "diagnosis", protocol=protocol, second_reader=own_cohort)
    unfiltered = er.run_study(cohort, "diagnosis", protocol=QUICK)
    pd.testing.assert_frame_equal(same_masks.predictions, unfiltered.predictions)
