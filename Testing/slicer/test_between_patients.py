"""What stays and what goes when the user moves on to the next patient, or quits."""

import pytest
import slicer
from PyQt5.QtCore import QTimer
from PyQt5.QtWidgets import QApplication

from Testing.host import mrml
from Testing.slicer.support import processes_in, read_rows, worker_session, write_rows


def add_case(user, patient, **choices):
    user.type("AddCasePatient", patient)
    user.type("AddCaseLabel", "benign")
    user.run("AddCaseRun", **choices)


def test_the_cohort_and_its_label_outlast_the_scene_and_the_patients_values_do_not(user, phantom, tmp_path):
    from EntropyRadiomicsSlicer import sample
    from EntropyRadiomicsSlicer.scene import selection, settings

    assert slicer.mrmlScene.WriteToMRB(str(tmp_path / "next.mrb"))
    cohort = write_rows(tmp_path / "c.csv", [{"patient": "1", "image": "a.nrrd", "mask": "b.nrrd", "diagnosis": "x"}])
    user.open_tab("Study")
    user.unfold("AddCaseSection")
    add_case(user, "2", path=cohort)
    assert "Choose the cohort's Label" in user.read("AddCaseError")
    user.choose("StudyLabel", "diagnosis")
    settings.setValue(selection.covariateKey("age"), "61")

    mrml.close_scene()
    assert not user.find("AddCasePatient").text() and not settings.value(selection.covariateKey("age"))
    sample.load()
    add_case(user, "2")
    mrml.close_scene()
    assert not user.read("AddCaseStatus")
    assert slicer.mrmlScene.ReadFromMRB(str(tmp_path / "next.mrb"))
    add_case(user, "3")
    rows = read_rows(cohort)
    assert [row["diagnosis"] for row in rows] == ["x", "benign", "benign"] and "label" not in rows[0]


def test_old_messages_go_and_a_result_appears_although_a_view_is_maximised(user, tmp_path):
    user.run("MeasureRun")
    assert user.read("MeasureError")
    user.click("LoadSample")
    assert not user.read("MeasureError")
    user.run("MeasureRun")
    user.run("MeasureExport", path=tmp_path / "first.csv")
    assert "Saved" in user.read("MeasureFilesStatus")

    layout = user.window.layoutLogic.GetLayoutNode()
    layout.AddMaximizedViewNode(user.window.sliceLogic.GetSliceNode())
    user.run("MeasureRun")
    assert not user.read("MeasureFilesStatus")
    assert layout.GetNumberOfMaximizedViewNodes() == 0


def test_quitting_ends_a_blocking_call_and_its_worker_and_refuses_the_next(user, logic, phantom, tmp_path, monkeypatch):
    from EntropyRadiomicsSlicer.errors import Cancelled
    from EntropyRadiomicsSlicer.process.queue import sharedQueue

    logic.extract(*phantom)
    session = worker_session()
    monkeypatch.setattr(sharedQueue(), "_quitting", False)
    QTimer.singleShot(50, QApplication.instance().lastWindowClosed.emit)  # Qt sends it only from its main loop
    for _ in range(2):
        with pytest.raises(Cancelled):
            logic.runDemo(tmp_path)
    user.wait(until=lambda: not processes_in(session), seconds=20)
