"""A study's folder changes whole or not at all, and measured features are never lost."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import EntropyRadiomicsLib as er
from EntropyRadiomicsLib.core.files import staging
from EntropyRadiomicsLib.workflows.study_folder import USUAL_FIGURES
from Testing.workflow.running import COMMAND, QUICK, contents, read


@pytest.fixture(scope="module")
def foreign():
    numbers = pd.DataFrame(np.random.default_rng(0).normal(size=(24, 3)), columns=["a", "b", "c"])
    return numbers.assign(patient=[f"P{number}" for number in range(24)], diagnosis=["x", "y"] * 12)


@pytest.fixture(scope="module")
def other_study(foreign):
    return er.run_study(foreign, "diagnosis", protocol=QUICK, jobs=1)


@pytest.fixture
def folder(study_folder, tmp_path):
    return shutil.copytree(study_folder, tmp_path / "study")


def test_the_figures_that_are_checked_beforehand_are_those_of_a_study(study_folder):
    drawn = {path.stem for path in study_folder.glob("figures/*.svg")}
    assert drawn <= set(USUAL_FIGURES)


def test_another_study_takes_the_whole_folder_and_keeps_the_users_files(folder, other_study, foreign, monkeypatch):
    mine = {"figures/entropy-original.pdf", "figures/entropy-original-edited.svg", "figures/mine.png", "notes.txt"}
    for name in mine:
        (folder / name).write_text("mine")
    before = contents(folder)
    monkeypatch.chdir(folder)
    other_study.save(".")
    after = contents(folder)
    assert {name for name in after if after[name] == before.get(name)} - {"features.notes.csv"} == mine
    assert not {"figures/entropy-original.svg", "features.protocol.yaml"} & set(after)
    assert not list(folder.rglob(".*"))

    for name in ("features.versions.json", "features.notes.csv"):  # release 0.1.0 wrote neither for such a table
        (folder / name).unlink()
    with pytest.raises(er.InputError, match=r"features\.csv"):
        er.run_study(foreign.assign(a=foreign["a"] + 1), "diagnosis", protocol=QUICK, output=".")
    other_study.save(".")


def test_ctrl_c_while_drawing_leaves_the_folder_as_it_was(folder, other_study):
    def stop(*_):
        raise KeyboardInterrupt

    before = contents(folder)
    with pytest.raises(KeyboardInterrupt):
        other_study.save(folder, progress=stop)
    assert contents(folder) == before


def test_a_workbook_that_is_held_open_is_found_before_the_work(cohort, folder, monkeypatch):
    replace = os.replace

    def as_on_windows(source, target):
        if folder / "results.xlsx" in (Path(source), Path(target)):
            raise PermissionError(13, "Access is denied")
        replace(source, target)

    monkeypatch.setattr(os, "replace", as_on_windows)
    with pytest.raises(er.InputError, match=r"results\.xlsx.*Close it"):
        er.run_study(cohort, "diagnosis", output=folder, progress=lambda *_: pytest.fail("the work started"))


@pytest.mark.parametrize("error", [KeyboardInterrupt, PermissionError])
@pytest.mark.parametrize("failing", range(6))
def test_no_moment_of_a_commit_mixes_two_outputs_and_a_failure_undoes_it(tmp_path, monkeypatch, error, failing):
    old = dict.fromkeys(["a", "b", "stale"], b"old")
    for name in old:
        (tmp_path / name).write_bytes(b"old")
    replace, moves = os.replace, iter(range(100))

    def watched(source, target):
        replace(source, target)
        assert len({path.read_bytes() for path in tmp_path.iterdir() if path.is_file()}) <= 1
        if next(moves) == failing:
            raise error

    monkeypatch.setattr(os, "replace", watched)
    with pytest.raises(error), staging(tmp_path, "a") as stage:
        for name in ("a", "b", "added"):
            (stage.new / name).write_bytes(b"new")
        stage.commit(["a", "b", "stale", "added"])
    assert contents(tmp_path) == old


def test_what_a_killed_save_left_is_removed_by_the_next(tmp_path):
    killed = "import os, pathlib; from EntropyRadiomicsLib.core.files import staging\n"
    killed += f"with staging(pathlib.Path({str(tmp_path)!r}), 'a'): os._exit(9)"
    assert subprocess.run([sys.executable, "-c", killed]).returncode == 9
    assert list(tmp_path.iterdir())
    with staging(tmp_path, "a") as stage:
        stage.commit([])
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("is_new", [True, False])
def test_features_outlive_a_failed_analysis_and_never_join_an_old_model(cohort, folder, is_new):
    def fail_after_measuring(stage, done, total):
        if stage != "Measuring":
            raise MemoryError

    folder = folder / "new" if is_new else folder
    before = contents(folder)
    with pytest.raises(MemoryError) as caught:
        er.run_study(cohort, "diagnosis", protocol=QUICK, output=folder, progress=fail_after_measuring)
    kept = folder / ("features.csv" if is_new else "features.cache/features.csv")
    assert str(kept) in caught.value.__notes__[0]
    assert len(read(kept)) == 20 and er.FeatureTable.load(kept).measured_as(er.load_protocol(QUICK))
    if not is_new:
        assert contents(folder) == before
        er.run_study(cohort, "diagnosis", protocol=QUICK, output=folder)
        assert not list(folder.glob("features.cache/features.*"))


@pytest.mark.parametrize("output", ["m.nii.gz", "m.nii", "m.nrrd", "m.mha", "f.csv", "f.xlsx"])
def test_a_full_disk_is_reported_and_leaves_nothing(case, tmp_path, output):
    resource = pytest.importorskip("resource", reason="Windows cannot cap the size of a process's files")
    job = ["map", "--feature", "firstorder_Mean"] if output.startswith("m") else ["extract"]
    done = subprocess.run(
        [*COMMAND, *job, *case, "-o", tmp_path / output],
        capture_output=True,
        text=True,
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},  # Python would leave its own files cut short
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (6000, 6000)),
    )
    assert (done.returncode, "Traceback" in done.stderr) == (2, False), done.stderr
    assert f"{output} could not be written" in done.stderr
    assert not list(tmp_path.iterdir())
