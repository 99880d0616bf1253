"""`slicer.app`, and loading a scripted module as the application does."""

import importlib.util
import os
import sys
import types
from pathlib import Path

import slicer
from PyQt5.QtCore import QObject, pyqtProperty, pyqtSignal
from PyQt5.QtGui import QFont, QIcon
from PyQt5.QtWidgets import QApplication, QVBoxLayout, QWidget

from Testing.host import dicom, launcher, mrml, scripted, widgets
from Testing.host.pythonqt import qt, wrapped, wrapper_class

NOT_IN_SLICER = ("matplotlib", "contourpy", "cycler", "fontTools", "kiwisolver")
"""The VTK wheel brings these along."""


def _field(kind, name):
    return pyqtProperty(kind, lambda self: self.fields[name], lambda self, value: self.fields.update({name: value}))


class qSlicerScriptedLoadableModuleWidget(QWidget):
    BASE, VISIBLE = QWidget, ("self",)

    isEntered = pyqtProperty(bool, lambda self: False)

    def self(self):
        return self.instance


class qSlicerScriptedLoadableModule(QObject):
    BASE, VISIBLE = QObject, ("widgetRepresentation",)

    title = _field(str, "title")
    categories = _field("QStringList", "categories")
    dependencies = _field("QStringList", "dependencies")
    contributors = _field("QStringList", "contributors")
    helpText = _field(str, "helpText")
    acknowledgementText = _field(str, "acknowledgementText")
    icon = _field(QIcon, "icon")

    def __init__(self, code):
        super().__init__()
        self.fields, self.code, self.widget = {}, code, None
        self.instance = getattr(code, code.__name__)(wrapped(self))

    def widgetRepresentation(self):
        if self.widget is None:
            self.widget = qSlicerScriptedLoadableModuleWidget()
            QVBoxLayout(self.widget)
            self.widget.instance = getattr(self.code, f"{self.code.__name__}Widget")(wrapped(self.widget))
            self.widget.instance.setup()
        return self.widget


class qSlicerModuleManager(QObject):
    BASE, VISIBLE = QObject, ("module",)
    modules = {}  # noqa: RUF012

    def module(self, name):
        return self.modules.get(name)


class qSlicerApplication(QApplication):
    BASE = QApplication
    VISIBLE = ("moduleManager", "layoutManager", "testingEnabled", "startupCompleted()")

    startupCompleted = pyqtSignal()
    layouts = None

    def moduleManager(self):
        return qSlicerModuleManager(self)

    def layoutManager(self):
        return self.layouts

    def testingEnabled(self):
        return False


def start(home: Path):
    """Become the application. There is no main window until `window.MainWindow` is made."""
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    application = qSlicerApplication(["Slicer"])
    application.setStyle("Fusion")
    application.setFont(QFont("Sans", 9))
    mrml.start(home)
    sys.executable = str(launcher.write(home / "bin"))
    sys.modules.update(dict.fromkeys(NOT_IN_SLICER), qt=qt)
    slicer.app, slicer.dicomDatabase = wrapped(application), wrapped(dicom.ctkDICOMDatabase())
    for cls in (widgets.qMRMLNodeComboBox, qSlicerScriptedLoadableModule, qSlicerScriptedLoadableModuleWidget):
        setattr(slicer, cls.__name__, wrapper_class(cls))
    _provide("ctk", {cls.__name__: wrapper_class(cls) for cls in (widgets.ctkCollapsibleButton, widgets.ctkMessageBox)})
    selectors = widgets.qMRMLNodeComboBox, widgets.qMRMLSegmentSelectorWidget
    for cls in (widgets.ctkCollapsibleButton, widgets.ctkPathLineEdit, *selectors):
        _provide(cls.__name__, {cls.__name__: cls})  # for the loader of .ui files
    _provide("slicer.i18n", {"tr": lambda text: text, "translate": lambda context, text: text})
    _provide("slicer.ScriptedLoadableModule", {k: v for k, v in vars(scripted).items() if k.startswith("Scripted")})
    _provide("SampleData", {"SampleDataLogic": scripted.SampleDataLogic})
    return application


def load_modules(folder: Path):
    """As Slicer does, put the folder alone on the path, and take each Python file directly in it for a module."""
    sys.path.insert(0, str(folder))
    for path in folder.glob("*.py"):
        specification = importlib.util.spec_from_file_location(path.stem, path)
        sys.modules[path.stem] = code = importlib.util.module_from_spec(specification)
        specification.loader.exec_module(code)
        qSlicerModuleManager.modules[path.stem] = qSlicerScriptedLoadableModule(code)
    QApplication.instance().startupCompleted.emit()


def _provide(name, members):
    sys.modules[name] = types.ModuleType(name)
    vars(sys.modules[name]).update(members)
