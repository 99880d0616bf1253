"""What the Extension Index and Slicer's conventions ask for, and that the host is as strict as PythonQt."""

import ast
import inspect
import json
import re
import sys

import pytest
import slicer
from PyQt5.QtCore import Qt
from PyQt5.QtWidgets import QAbstractSpinBox, QCheckBox, QComboBox, QLabel, QLineEdit, QListWidget, QPushButton

from Testing.host.pythonqt import qt, real
from Testing.host.widgets import ctkPathLineEdit
from Testing.shared_data import ROOT
from Testing.slicer.support import columns, read_rows, write_rows

SOURCES = {path: ast.parse(path.read_text("utf-8")) for path in (ROOT / "EntropyRadiomics").rglob("*.py")}
BUNDLED = {"slicer", "qt", "vtk", "numpy", "SimpleITK", "SampleData", "EntropyRadiomicsSlicer"}


def test_the_module_imports_only_what_slicer_bundles():
    imported = set()
    for node in (node for tree in SOURCES.values() for node in ast.walk(tree)):
        if isinstance(node, ast.Import):
            imported |= {alias.name for alias in node.names}
        elif isinstance(node, ast.ImportFrom):
            imported.add(node.module)
    assert {name.split(".")[0] for name in imported} - sys.stdlib_module_names == BUNDLED


def test_every_sentence_in_the_panels_is_translatable():
    for path, tree in SOURCES.items():
        calls = (node for node in ast.walk(tree) if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "_")
        translated = [call.args[0] for call in calls]
        assert all(isinstance(text, ast.Constant) for text in translated), path
        exempt = translated + [node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)]
        texts = [node for node in ast.walk(tree) if isinstance(node, ast.Constant) and node not in exempt]
        if path.parent.name == "panels":
            assert not [node.value for node in texts if re.match(r"[A-Z][a-z]+( [a-z]|:|…)", str(node.value))], path


def test_every_control_has_a_tooltip(user):
    user.click("MeasureAddVolume")
    controls = user.window.panel.findChildren(
        (QPushButton, QComboBox, QLineEdit, QListWidget, QCheckBox, QAbstractSpinBox, ctkPathLineEdit)
    )
    named = [control for control in controls if control.objectName() and not control.objectName().startswith("qt_")]
    assert len(named) > 50
    assert not [control.objectName() for control in named if not control.toolTip()]


def test_the_catalogue_entry_matches_the_cmake_project(application):
    entry, cmake = json.loads((ROOT / "EntropyRadiomics.json").read_text()), (ROOT / "CMakeLists.txt").read_text()
    address = entry["scm_url"].removesuffix(".git")
    assert "project(EntropyRadiomics)" in cmake and f'EXTENSION_HOMEPAGE "{address}"' in cmake
    pictures = re.findall(rf'"{re.escape(address)}/raw/{entry["scm_revision"]}/(\S+)"', cmake)
    assert len(pictures) == 2 and all((ROOT / picture).is_file() for picture in pictures)
    module = slicer.util.getModule("EntropyRadiomics")
    assert module.categories == (entry["category"],) and not module.icon.isNull()


def test_the_host_refuses_what_pythonqt_refuses(application):
    import ctk

    box = qt.QComboBox()
    for mistake in (
        lambda: box.currentIndex(),
        lambda: setattr(box, "mine", 1),
        lambda: box.addItem(text="a"),
        lambda: box.connect("wrong()", print),
        lambda: ctk.ctkCollapsibleButton().setCollapsed(True),
        lambda: slicer.qMRMLNodeComboBox().addItem("a"),
        lambda: qt.Qt.CheckState.Checked,
    ):
        with pytest.raises((AttributeError, TypeError, ValueError)):
            mistake()
    button, seen = qt.QPushButton(), []
    button.connect("clicked(bool)", lambda name="mine": seen.append(name))
    real(button).click()
    assert seen == [False]


def test_the_controls_rest_while_another_module_is_shown(user, phantom):
    widget = slicer.util.getModuleWidget("EntropyRadiomics")
    user.look()
    widget.exit()
    phantom[1].GetSegmentation().AddEmptySegment("", "Drawn meanwhile")
    phantom[1].GetSegmentation().RemoveSegment("Lesion")
    assert user.find("MeasureSegments").list.item(0).checkState() == Qt.Unchecked
    widget.enter()
    assert user.find("MeasureSegments").list.item(0).checkState() == Qt.Checked, "the selector's own signal is no tick"


def test_a_long_message_is_not_cut_off(user):
    label = user.find("MeasureError")
    label.setText("Many words. " * 500)
    label.show()
    user.wait(lambda: label.height() >= label.heightForWidth(label.width()), seconds=5)
    label.clear()
    label.hide()


def test_each_option_in_a_message_is_named_by_a_caption_of_the_panels(user):
    from EntropyRadiomicsSlicer import wording

    captions = {label.text().removesuffix(":") for label in user.window.panel.findChildren(QLabel)}
    assert {caption for _keyword, caption in wording._options().values()} <= captions
    library = (path for path in (ROOT / "EntropyRadiomicsLib").rglob("*.py") if path.parent.name != "cli")
    options = {name for path in library for name in re.findall(r'[ ("]--([a-z][a-z-]+)', path.read_text("utf-8"))}
    assert options - set(wording._options()) == {"overwrite"}, "the panels ask about that themselves"
    for message, expected in (
        ("Name them with --image and --mask.", "Name them with “Images” and “Masks”."),
        ('Choose from: --image "t1={patient}#T1*".', "Choose from: ‘t1={patient}#T1*’ in “Images”."),
        ("P1--image, a/--mask and --mask.nii are not found.", None),
    ):
        assert wording.forPanel(message) == (expected or message)


def test_the_console_is_told_the_logics_keywords_and_a_panel_its_controls(user, logic, cohort, tmp_path):
    from EntropyRadiomicsSlicer import wording

    calls = (inspect.signature(call) for name, call in inspect.getmembers(logic, inspect.ismethod))
    assert {keyword for keyword, _ in wording._options().values()} <= {key for call in calls for key in call.parameters}
    with pytest.raises(RuntimeError, match="Give either `external` or `externalSite`"):
        logic.runStudy(cohort, "diagnosis", tmp_path / "out", external=cohort, externalSite="A")
    (tmp_path / "mine.csv").write_text("my own\n1")
    with pytest.raises(RuntimeError, match=r"allow it with overwrite=True\.$"):
        logic.extractCohort(cohort, tmp_path / "mine.csv")
    assert wording.forConsole("Say: --patient folder if so.") == 'Say: patientColumn="folder" if so.'

    table = write_rows(tmp_path / "named.csv", [row | {"PatientName": "A B"} for row in read_rows(cohort)[:1]])
    result = logic.resultOf(logic.extractCohort(table, tmp_path / "features.csv", protocol={"entropy": None}, jobs=1))
    user.open_tab("Study")
    assert "use `keep`" in " ".join(result.warnings) and "use “Keep columns”" in user.read("StudyWarnings")
    assert "use “Keep columns”" in str(columns(result.tables["Notes"]))
