"""Scenes of other versions, and files that are in a result's way."""

import zipfile

import pytest
import slicer
from PyQt5.QtWidgets import QMessageBox

from Testing.host import mrml
from Testing.shared_data import ROOT
from Testing.slicer.support import features_of_file


@pytest.fixture
def released_scene(user):
    """Release 0.1.0 saved this, with no format version, after measuring a box of noise."""
    mrml.close_scene()
    assert slicer.mrmlScene.ReadFromMRB(str(ROOT / "Testing/released/scenes/measured.mrb"))
    user.wait()


@pytest.fixture
def questions(monkeypatch):
    """Answers to give, each of which is replaced by its question when it is asked."""
    script = []

    def confirm(text):
        place = next(place for place, entry in enumerate(script) if not isinstance(entry, str))
        answer, script[place] = script[place], text
        return answer == QMessageBox.Ok

    monkeypatch.setattr(slicer.util, "confirmOkCancelDisplay", confirm)
    return script


def test_a_released_scene_opens_whole(user, released_scene, tmp_path):
    assert user.find("MeasureProtocol").currentText() == "pyradiomics"
    assert "107 features" in user.read("MeasureSummary") and not user.read("MeasureOutOfDate")
    user.run("MeasureExport", path=tmp_path / "f.csv")
    assert features_of_file(tmp_path / "f.csv")["original_firstorder_Mean"] == [104.80787037037037]


def test_a_scene_states_its_format_and_a_later_one_is_not_misread(user, phantom, tmp_path):
    from EntropyRadiomicsSlicer.scene import settings

    user.wait()
    user.choose("MeasureProtocol", "mri")
    mrml.save_and_reopen(tmp_path / "scene.mrb")
    assert settings.value("Format") == settings.FORMAT
    settings.setValue("Format", settings.FORMAT + 1)
    assert "later version" in user.read("SetUpNote")
    assert not user.find("MeasureRun").isVisible()


def test_the_file_dialog_answers_for_its_own_file_only(user, released_scene, questions, tmp_path):
    table, protocol = tmp_path / "f.csv", tmp_path / "f.protocol.yaml"
    table.write_text("mine")
    user.run("MeasureExport", path=table)
    user.wait()
    assert features_of_file(table)
    protocol.write_text("extends: ct")
    for answer in (QMessageBox.Cancel, QMessageBox.Ok):
        assert protocol.read_text() == "extends: ct"
        questions.append(answer)
        user.run("MeasureExport", path=table)
        user.wait()
        assert str(protocol) in questions[-1]
    assert "pyradiomics" in protocol.read_text()


def test_the_logic_replaces_a_users_file_only_when_told(logic, phantom, tmp_path):
    (tmp_path / "f.csv").write_text("mine")
    table = logic.extract(*phantom)
    with pytest.raises(RuntimeError, match="overwrite"):
        logic.exportTable(table, tmp_path / "f.csv")
    logic.exportTable(table, tmp_path / "f.csv", overwrite=True)
    assert features_of_file(tmp_path / "f.csv")


def test_export_adds_the_chosen_types_suffix_and_asks_about_that_name(user, released_scene, tmp_path):
    user.run("MeasureExport", path=(tmp_path / "case 1.2", "Excel"))
    workbook = tmp_path / "case 1.2.xlsx"
    assert zipfile.is_zipfile(workbook)
    written = workbook.stat().st_mtime_ns
    user.run("MeasureExport", path=tmp_path / "case 1.2", answer=QMessageBox.Cancel)
    assert str(workbook) in user.question, "the last type is offered again"
    assert workbook.stat().st_mtime_ns == written
    user.run("MeasureExport", path=tmp_path / "case 1.2", answer=QMessageBox.Ok)
    assert workbook.stat().st_mtime_ns > written
