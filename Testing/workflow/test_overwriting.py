"""An output replaces an earlier one of its kind, and nothing else."""

import json
import shutil
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
import SimpleITK as sitk

import EntropyRadiomicsLib as er
from EntropyRadiomicsLib.workflows.phantoms import write_cohort
from Testing.workflow.running import QUICK, command, contents

pytestmark = pytest.mark.filterwarnings("ignore::EntropyRadiomicsLib.ResultWarning")


def no_work(*_):
    pytest.fail("the work started")


def refused(write, folder, match="--overwrite", **options):
    before = contents(folder)
    with pytest.raises(er.InputError, match=match):
        write(progress=no_work, **options)
    assert contents(folder) == before


@pytest.fixture
def writers(case, study_folder):
    model = er.load_model(study_folder / "model.ermodel")
    return {
        "extract": lambda **options: er.extract(*case, protocol=QUICK, **options),
        "check": lambda **options: er.check(*case, **options),
        "predict": lambda **options: model.score(*case, **options),
    }


@pytest.mark.parametrize("name", ["t.csv", "t.xlsx", "t.tsv.gz"])
def test_a_table_replaces_its_own_kind_only(writers, tmp_path, name):
    for kind, write in writers.items():
        write(output=tmp_path / name, overwrite=True)
        write(output=tmp_path / name)
        for other in writers.keys() - {kind}:
            refused(writers[other], tmp_path, output=tmp_path / name)


@pytest.mark.parametrize("name", ["t.csv", "t.notes.csv", "t.protocol.yaml", "t.versions.json"])
@pytest.mark.parametrize("content", [b"patient,image\nP1,a.nrrd\n", b"extends: ct\n", b"[1]", b"PK\x03\x04\xff"])
def test_a_users_file_is_kept_under_each_name_of_a_feature_table(writers, tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    refused(writers["extract"], tmp_path, match=name, output=tmp_path / "t.csv")


def as_released(folder):
    """Release 0.1.0 wrote the same files without their digests."""
    for path in folder.glob("*protocol.yaml"):
        path.write_text(path.read_text("utf-8").partition("\n")[2], "utf-8")
    for path in folder.glob("*.versions.json"):
        record = json.loads(path.read_bytes())
        path.write_text(json.dumps({key: record[key] for key in ("format", "stamps", "engine", "versions")}))


@pytest.mark.parametrize("released", [False, True])
@pytest.mark.parametrize("edit", ["labels", "setting", "comment"])
def test_an_edited_table_or_protocol_is_the_users(writers, tmp_path, released, edit):
    table, protocol = tmp_path / "t.csv", tmp_path / "t.protocol.yaml"
    for _ in range(2):
        writers["extract"](output=table)
        if released:
            as_released(tmp_path)
    if edit == "labels":
        pd.read_csv(table).copy().assign(diagnosis="benign").to_csv(table, index=False)
    elif edit == "setting":
        protocol.write_text(protocol.read_text().replace("align_masks: false", "align_masks: true"))
    else:
        protocol.write_text(protocol.read_text() + "# agreed on Monday\n")
    refused(writers["extract"], tmp_path, output=table)


def test_a_workbook_with_a_users_sheet_is_kept(writers, tmp_path):
    writers["check"](output=tmp_path / "t.xlsx")
    book = openpyxl.load_workbook(tmp_path / "t.xlsx")
    book.create_sheet("mine").append(["a remark"])
    book.save(tmp_path / "t.xlsx")
    refused(writers["check"], tmp_path, output=tmp_path / "t.xlsx")


def test_tables_of_one_stem_take_turns_and_an_empty_file_is_replaced(writers, tmp_path):
    (tmp_path / "t.csv").touch()
    for name in ("t.csv", "t.xlsx", "t.csv", "t.xlsx"):
        writers["extract"](output=tmp_path / name)
        assert er.FeatureTable.load(tmp_path / name).protocol is not None


def test_a_table_of_unknown_settings_takes_the_old_protocol_away(writers, tmp_path):
    writers["extract"](output=tmp_path / "t.csv")
    for _ in range(2):
        er.FeatureTable.load(pd.DataFrame({"patient": ["a"], "x": [1.5]})).save(tmp_path / "t.csv")
    assert not (tmp_path / "t.protocol.yaml").exists()


def test_a_validation_goes_with_its_predictions_unless_it_is_the_users(writers, study_folder, tmp_path):
    rows = pd.read_csv(study_folder / "features.csv")
    new = rows.assign(**rows.filter(regex="^original") * 1.01)
    model, output = er.load_model(study_folder / "model.ermodel"), tmp_path / "p.csv"
    assert model.score(new, output=output).validation
    writers["predict"](output=output)
    assert set(contents(tmp_path)) == {"p.csv"}
    (tmp_path / "p.validation.json").write_text('{"mine": 1}')
    writers["predict"](output=output)
    assert (tmp_path / "p.validation.json").read_text() == '{"mine": 1}'
    refused(lambda **options: model.score(new, **options), tmp_path, output=output)


@pytest.mark.parametrize("name", ["m.nrrd", "m.nii", "m.NII.GZ", "m.mha"])
def test_a_map_replaces_a_map_and_no_other_image(case, tmp_path, name):
    def write(**options):
        return er.feature_map(*case, feature="firstorder_Mean", output=tmp_path / name, **options)

    def put(image):
        sitk.WriteImage(image, tmp_path / name.lower())
        (tmp_path / name.lower()).rename(tmp_path / name)

    put(sitk.Cast(sitk.ReadImage(case[0]), sitk.sitkFloat32))
    refused(write, tmp_path)
    undescribed = write(overwrite=True)
    er.feature_map(np.arange(64.0).reshape(8, 8), feature="firstorder_Mean", output=tmp_path / name)
    write()
    put(undescribed)  # a user's own image may be NaN outside the mask too
    refused(write, tmp_path)


def test_an_input_is_kept_even_with_overwrite(own_cohort):
    folder = own_cohort.parent
    sitk.WriteImage(sitk.ReadImage(folder / "phantom01.nrrd"), folder / "image.mhd")
    (folder / "image.raw").rename(folder / "voxels.nii")
    (folder / "image.mhd").write_text((folder / "image.mhd").read_text().replace("image.raw", "voxels.nii"))
    (folder / "link.csv").hardlink_to(own_cohort)
    for write in (
        lambda **options: er.feature_map(
            folder / "image.mhd", feature="firstorder_Mean", output=folder / "voxels.nii", **options
        ),
        lambda **options: er.extract(own_cohort, output=folder / "link.csv", **options),
    ):
        refused(write, folder, match="also an input", overwrite=True)


@pytest.mark.parametrize("output", ["file/f.csv", "folder.csv", "blocked.csv", "x" * 300 + ".csv"])
def test_a_place_that_cannot_be_written_is_refused_before_the_work(cohort, tmp_path, output):
    for name in ("file", "blocked.cache"):
        (tmp_path / name).write_text("mine")
    (tmp_path / "folder.csv").mkdir()
    refused(lambda **options: er.extract(cohort, **options), tmp_path, match=".", output=tmp_path / output)


@pytest.mark.parametrize(
    "name",
    [
        *("features.csv", "protocol.yaml", "model.ermodel", "predictions.csv", "results.json", "results.xlsx"),
        *("report.html", "figures/legends.csv", "figures/roc.png"),
    ],
)
def test_a_study_keeps_a_users_file_of_each_name(cohort, tmp_path, name):
    (tmp_path / "figures").mkdir()
    (tmp_path / name).write_text("patient,label\nP1,mine\n")
    refused(
        lambda **options: er.run_study(cohort, "diagnosis", **options), tmp_path, match=Path(name).name, output=tmp_path
    )


@pytest.mark.parametrize("released", [False, True])
def test_a_study_knows_its_own_folder_until_its_protocol_is_edited(cohort, study_folder, tmp_path, released):
    class Started(Exception):
        pass

    def stop(*_):
        raise Started

    folder = shutil.copytree(study_folder, tmp_path / "study")
    if released:
        as_released(folder)
    with pytest.raises(Started):
        er.run_study(cohort, "diagnosis", output=folder, progress=stop)
    protocol = folder / "protocol.yaml"
    protocol.write_text(protocol.read_text().replace("seed: 42", "seed: 7"))
    refused(lambda **options: er.run_study(cohort, "diagnosis", **options), folder, output=folder)


def test_phantoms_replace_only_themselves(tmp_path):
    for _ in range(2):
        write_cohort(tmp_path / "phantoms", patients=2)
    shutil.copy(tmp_path / "phantoms/phantom01_mask.nrrd", tmp_path / "phantoms/phantom02_mask.nrrd")
    refused(lambda **options: er.demo(tmp_path, **options), tmp_path, match="phantom02_mask")


def test_the_command_refuses_with_status_2_and_obeys_overwrite(case, own_cohort):
    assert "--overwrite" in command("extract", *case, "-o", own_cohort, status=2).stderr
    command("extract", *case, "-o", own_cohort, "--overwrite")
    assert len(er.FeatureTable.load(own_cohort).frame) == 1


def test_tables_that_share_their_companions_keep_their_own_digests(writers, tmp_path):
    for name in ("t.csv", "t.xlsx", "t.csv", "t.xlsx"):
        writers["extract"](output=tmp_path / name)
    assert "replaced by those of t.xlsx" in er.FeatureTable.load(tmp_path / "t.csv").warnings[0]
    (tmp_path / "t.csv").write_text((tmp_path / "t.csv").read_text().replace("phantom01", "corrected"))
    refused(writers["extract"], tmp_path, output=tmp_path / "t.csv")


def test_predictions_with_a_column_inserted_are_the_users(writers, tmp_path):
    writers["predict"](output=tmp_path / "p.csv")
    edited = pd.read_csv(tmp_path / "p.csv")
    edited.insert(1, "radiologist", "smooth")
    edited.to_csv(tmp_path / "p.csv", index=False)
    refused(writers["predict"], tmp_path, output=tmp_path / "p.csv")


def test_a_study_of_a_subset_does_not_replace_the_extraction_beside_it(study_folder, tmp_path):
    table = er.FeatureTable.load(study_folder / "features.csv")
    table.save(tmp_path / "features.csv")
    refused(lambda **options: er.run_study(table.frame[:16], "diagnosis", **options), tmp_path, output=tmp_path)


def test_a_private_file_stays_private_when_it_is_replaced(writers, tmp_path):
    for kind, write in writers.items():
        write(output=(path := tmp_path / f"{kind}.csv"))
        path.chmod(0o600)
        before = path.stat().st_mode
        write(output=path)
        assert path.stat().st_mode == before
