"""The worker's life: responsiveness, Cancel, death, and the temporary files."""

import json
import os
import signal
import stat
import subprocess
import tempfile
import time
from pathlib import Path

import numpy as np
import pytest
import slicer
from PIL import Image
from PyQt5.QtCore import QTimer

from Testing.host import mrml
from Testing.host.pythonqt import real
from Testing.host.session import HOST_PYTHON
from Testing.shared_data import ROOT
from Testing.slicer.support import (
    columns,
    job_folders,
    pool_children,
    processes_in,
    worker_session,
    write_rows,
)


@pytest.fixture
def long_cohort(tmp_path):
    """Far more cases than are measured before a test stops the work."""
    generator, rows = np.random.default_rng(0), []
    Image.fromarray(np.pad(np.ones((60, 60), np.uint8), 10)).save(tmp_path / "mask.png")
    for number in range(400):
        Image.fromarray(generator.integers(0, 255, (80, 80), np.uint8)).save(image := tmp_path / f"{number}.png")
        rows.append({"patient": number, "image": image, "mask": "mask.png", "diagnosis": "ab"[number % 2]})
    return write_rows(tmp_path / "cohort.csv", rows)


def test_cancel_stops_the_worker_and_its_children_and_the_next_click_works(user, long_cohort, phantom, tmp_path):
    user.open_tab("Study")
    user.click("StudySourceFile", path=long_cohort)
    user.wait()
    user.choose("StudyLabel", "diagnosis")
    user.unfold("StudyAdvanced")
    user.type("StudyOutput", tmp_path)
    user.type("StudyJobs", "2")
    user.click("StudyRun")
    session = worker_session()
    user.wait(lambda: user.find("StudyProgress").value() > 0 and len(pool_children(session)) == 2)
    assert not user.find("StudyRun").isEnabled()
    user.click("StudyCancel")
    user.wait(lambda: not processes_in(session), seconds=20)
    assert user.read("StudyStatus") == "Cancelled."

    user.open_tab("Measure")
    user.run("MeasureRun")
    assert "Measured" in user.read("MeasureSummary")


def test_a_worker_that_dies_gives_a_message_and_its_patient_files_were_private(user, phantom):
    user.wait()
    session = worker_session()
    (python,) = (pid for pid, command in processes_in(session).items() if pid != session and "start.py" in command)
    os.kill(python, signal.SIGSTOP)
    user.click("MeasureRun")
    (folder,) = job_folders()
    assert (folder / "image0.mha").is_file() and stat.S_IMODE(folder.stat().st_mode) == 0o700
    os.kill(python, signal.SIGKILL)
    user.wait()
    assert "stopped unexpectedly" in user.read("MeasureError") and not folder.exists()
    user.run("MeasureRun")
    assert "Measured" in user.read("MeasureSummary") and not user.read("MeasureError")


def test_a_blocking_call_runs_the_event_loop_and_closing_the_scene_ends_it(user, logic, long_cohort, tmp_path):
    from EntropyRadiomicsSlicer.errors import Cancelled

    user.wait()
    QTimer.singleShot(50, mrml.close_scene)
    with pytest.raises(Cancelled):
        logic.extractCohort(long_cohort, tmp_path / "features.csv")
    assert not user.read("StudySummary") and not (tmp_path / "features.csv").exists()


def test_the_worker_is_kept_between_jobs_and_queued_jobs_each_get_their_own_result(logic, phantom):
    jobs = [logic.extract(*phantom, patient=name, wait=False) for name in ("first", "second")]
    session = worker_session()
    assert [columns(job.wait())["patient"] for job in jobs[::-1]] == [["second"], ["first"]]
    assert worker_session() == session


def test_a_map_can_be_cancelled(user, phantom):
    user.unfold("MapSection")
    user.click("MapRun")
    user.click("MapCancel")
    assert user.read("MapStatus") == "Cancelled."


BARE_SCRIPT = """
import json, os, sys
from pathlib import Path
from Testing.host import mrml
mrml.start(Path(sys.argv[1]))
sys.path.append("EntropyRadiomics")
from EntropyRadiomicsSlicer.logic import Logic
from EntropyRadiomicsSlicer.process.queue import sharedQueue
sample = "Resources/SampleData/EntropyPhantom"
nodes = mrml.load_volume(f"{sample}.nrrd"), mrml.load_segmentation(f"{sample}.seg.nrrd")
assert Logic().resultOf(Logic().extract(*nodes)).charts and "PyQt5" not in sys.modules
job = Logic().extract(*nodes, wait=False)
waiting = Logic().extract(*nodes, wait=False)
print(json.dumps([sharedQueue().worker.child.pid, str(waiting.folder.path)]), flush=True)
os._exit(0)
"""


def test_the_logic_needs_no_qt_and_a_crash_of_the_application_leaves_nothing_behind(application, tmp_path, monkeypatch):
    from EntropyRadiomicsSlicer.process.folders import PrivateFolder

    (temporary := tmp_path / "temporary").mkdir()
    environment = os.environ | {"TMPDIR": str(temporary)}
    output = subprocess.check_output([HOST_PYTHON, "-c", BARE_SCRIPT, tmp_path], cwd=ROOT, env=environment, text=True)
    session, waiting = json.loads(output.splitlines()[-1])
    deadline = time.monotonic() + 30
    while processes_in(session) and time.monotonic() < deadline:
        time.sleep(0.05)
    assert not processes_in(session)
    assert list(temporary.iterdir()) == [Path(waiting)], "the worker removes all that it was told of"

    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    in_use = PrivateFolder("job")
    for folder in temporary.iterdir():
        os.utime(folder, (time.time() - 10,) * 2)
    real(slicer.app).startupCompleted.emit()
    assert list(temporary.iterdir()) == [in_use.path], "the next start removes the rest"
    in_use.remove()


def environment_of_a_pool_child(user, logic, cohort, output):
    job = logic.extractCohort(cohort, output, jobs=2, wait=False)
    user.wait(lambda: job.started and pool_children(worker_session()))
    entries = Path(f"/proc/{pool_children(worker_session())[0]}/environ").read_text().split("\0")
    return dict(entry.split("=", 1) for entry in entries if entry)


def test_cancel_removes_the_temporary_files_of_the_workers_children(user, logic, cohort, tmp_path):
    folder = Path(environment_of_a_pool_child(user, logic, cohort, tmp_path / "features.csv")["TMPDIR"])
    assert folder.name.startswith("EntropyRadiomics-") and stat.S_IMODE(folder.stat().st_mode) == 0o700
    (folder / "a reader's copy.dcm").touch()
    logic.cancel()
    assert not folder.exists()


def test_the_private_simpleitk_is_not_pointed_to_slicers_itk_plugins(user, logic, cohort, tmp_path):
    environment = environment_of_a_pool_child(user, logic, cohort, tmp_path / "features.csv")
    assert "PYTHONHOME" in environment and "ITK_AUTOLOAD_PATH" not in environment
