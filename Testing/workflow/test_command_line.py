"""Each command, its files and its exit status."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import SimpleITK as sitk

import EntropyRadiomicsLib as er
from Testing.workflow.running import command, features_of, read


def test_help_lists_the_commands_without_loading_the_numerical_libraries():
    listed = command("--help").stdout
    for name in ("demo", "check", "extract", "study", "predict", "map", "verify", "protocols", "features"):
        assert f"\n  {name} " in listed
    probe = "import sys, EntropyRadiomicsLib.cli; print({'numpy', 'pandas', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", probe], text=True).strip() == "set()"


def test_demo_writes_a_whole_study_folder_that_says_it_is_synthetic(tmp_path):
    assert "synthetic" in command("demo", "-o", tmp_path / "new" / "demo").stdout
    folder = tmp_path / "new" / "demo"
    assert {"report.html", "features.csv", "predictions.csv", "model.ermodel", "protocol.yaml", "figures"} <= {
        path.name for path in folder.iterdir()
    }
    assert "synthetic" in (folder / "report.html").read_text(encoding="utf-8").lower()
    results = json.loads((folder / "results.json").read_text(encoding="utf-8"))
    assert (results["patients"], results["classes"]) == (40, ["coarse", "fine"])
    assert 0.5 < results["auc"]["low"] < results["auc"]["value"] <= results["auc"]["high"] <= 1
    predictions = read(folder / "predictions.csv")
    assert list(predictions) == ["patient", "label", "predicted", "p_coarse", "p_fine", "site", "fold"]
    assert (predictions["label"] == predictions["predicted"]).mean() == pytest.approx(results["accuracy"]["value"])


def test_the_command_paths_images_and_a_cohort_all_give_the_same_bits(case, cohort, tmp_path):
    command("extract", *case, "-o", tmp_path / "made" / "one.csv")
    expected = features_of(er.extract(*case))
    assert expected.shape[1] > 100
    for other in (
        read(tmp_path / "made" / "one.csv"),
        er.extract(*(sitk.ReadImage(path) for path in case)),
        er.extract(cohort, jobs=2)[:1],
    ):
        pd.testing.assert_frame_equal(features_of(other), expected, check_exact=True, check_dtype=False)


def test_a_bad_case_is_listed_and_the_rest_are_written_with_status_1(own_cohort, tmp_path):
    own_cohort.with_name("phantom03.nrrd").unlink()
    damaged = own_cohort.with_name("phantom05.nrrd")
    damaged.write_bytes(damaged.read_bytes()[:2000])
    checked = command("check", own_cohort, "-o", tmp_path / "check.csv", status=1)
    extracted = command("extract", own_cohort, "-o", tmp_path / "f.csv", status=1)
    for text in (checked.stdout, extracted.stderr):
        assert "phantom03 (phantom03.nrrd)" in text
        assert "phantom05 (phantom05.nrrd)" in text
    assert len(read(tmp_path / "f.csv")) == 18
    assert list(read(tmp_path / "f.notes.csv").query("kind == 'failed'")["patient"]) == ["phantom03", "phantom05"]
    assert list(read(tmp_path / "check.csv").query("status == 'error'")["patient"]) == ["phantom03", "phantom05"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("extract absent.nrrd -o f.csv", "absent.nrrd"),
        ("extract cohort.csv -o cohort.csv", "also an input"),
        ("extract cohort.csv -o f.txt.pdf", ".csv"),
        ("extract cohort.csv phantom01_mask.nrrd -o f.csv", "names its own masks"),
        ("extract cohort.csv -o f.csv --protocol mir", "Did you mean mri"),
        ("study cohort.csv --label diagnose -o out", "diagnosis"),
        ("study cohort.csv --label diagnosis --covariates age,weight -o out", "weight"),
        ("study phantom01.nrrd --label diagnosis -o out", "one image"),
        ("map phantom01.nrrd phantom01_mask.nrrd --feature glcm_Contrst -o m.nrrd", "glcm_Contrast"),
        ("map phantom01.nrrd phantom01_mask.nrrd --feature glcm_Contrast -o phantom01.nrrd", "also an input"),
        ("predict cohort.csv phantom01.nrrd -o p.csv", "model"),
    ],
)
def test_refused_input_names_the_cause_and_changes_no_file(own_cohort, arguments, cause):
    folder = own_cohort.parent
    before = {path: path.read_bytes() for path in folder.iterdir()}
    assert cause in command(*arguments.split(), status=2, cwd=folder).stderr
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_a_printed_protocol_reads_back_as_the_preset(tmp_path):
    assert "nsclc-mri" in command("protocols").stdout
    (tmp_path / "copy.yaml").write_text(command("protocols", "nsclc-mri").stdout, encoding="utf-8")
    assert er.load_protocol(tmp_path / "copy.yaml") == er.load_protocol("nsclc-mri")


def test_features_lists_the_whole_catalogue():
    listed = command("features").stdout
    assert all(f"\n  {name} " in listed for name in er.list_features()["name"])


def test_map_writes_a_volume_on_the_image_grid(case, tmp_path):
    command("map", *case, "--feature", "original_firstorder_Mean", "-o", tmp_path / "map.nii.gz")
    made, image = sitk.ReadImage(tmp_path / "map.nii.gz"), sitk.ReadImage(case[0])
    assert (made.GetSize(), made.GetSpacing()) == (image.GetSize(), image.GetSpacing())
    inside = sitk.GetArrayFromImage(sitk.ReadImage(case[1])) > 0
    assert np.corrcoef(sitk.GetArrayFromImage(made)[inside], sitk.GetArrayFromImage(image)[inside])[0, 1] > 0.5


def test_predict_scores_an_image_as_python_does(study_folder, case, tmp_path):
    assert "research use" in command("predict", study_folder / "model.ermodel", *case, "-o", tmp_path / "p.csv").stdout
    with pytest.warns(er.ResultWarning, match="training data"):
        expected = er.load_model(study_folder / "model.ermodel").predict(*case)
    columns = ["predicted", "p_coarse", "p_fine"]
    assert read(tmp_path / "p.csv")[columns].to_numpy().tolist() == expected[columns].to_numpy().tolist()


def test_verify_finds_both_peers_in_agreement(case, tmp_path):
    pytest.importorskip("radiomics")
    assert "values agree" in command("verify", *case, "-o", tmp_path / "v.csv").stdout
    compared = read(tmp_path / "v.csv")
    assert compared.groupby("peer").size().to_dict().keys() == {"PyRadiomics", "EntropyHub"}
    assert compared["reference"].notna().sum() > 100
