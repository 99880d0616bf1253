"""What the Extension Index and Slicer's conventions ask for, and that the host is as strict as PythonQt."""

import ast
import json
import re
import sys

import pytest
import slicer
from PyQt5.QtWidgets import QAbstractSpinBox, QCheckBox, QComboBox, QLineEdit, QListWidget, QPushButton

from Testing.host.pythonqt import qt, real
from Testing.host.widgets import ctkPathLineEdit
from Testing.shared_data import ROOT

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
    widget, segment = slicer.util.getModuleWidget("EntropyRadiomics"), phantom[1].GetSegmentation().GetNthSegment(0)
    user.look()
    widget.exit()
    segment.SetName("Renamed")
    assert user.find("MeasureSegments").item(0).text() == "Lesion"
    widget.enter()
    assert user.find("MeasureSegments").item(0).text() == "Renamed"
