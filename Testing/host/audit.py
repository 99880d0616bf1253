"""Checks the stand-ins against the real classes: `python -m Testing.host.audit SLICER_SOURCE CTK_SOURCE`.

Each property, slot, invokable and signal that a stand-in offers must be one that PythonQt finds in the real header,
and each member of a Python stand-in must be in Slicer's Python source.
"""

import ast
import inspect
import re
import sys
from pathlib import Path

from PyQt5.QtCore import pyqtProperty

from Testing.host import application, dicom, scripted, widgets

HEADERS = {
    widgets.ctkCollapsibleButton: ["ctkCollapsibleButton"],
    widgets.ctkPathLineEdit: ["ctkPathLineEdit"],
    dicom.ctkDICOMDatabase: ["ctkDICOMDatabase"],
    widgets.qMRMLNodeComboBox: ["qMRMLNodeComboBox"],
    widgets.qMRMLSegmentSelectorWidget: ["qMRMLSegmentSelectorWidget", "qMRMLWidget"],
    widgets.qMRMLPlotView: ["ctkVTKChartView"],
    widgets.qMRMLPlotWidget: ["qMRMLPlotWidget"],
    widgets.qMRMLLayoutManager: ["qMRMLLayoutManager"],
    application.qSlicerApplication: ["qSlicerApplication", "qSlicerCoreApplication"],
    application.qSlicerModuleManager: ["qSlicerModuleManager"],
    application.qSlicerScriptedLoadableModuleWidget: [
        "qSlicerScriptedLoadableModuleWidget",
        "qSlicerAbstractModuleWidget",
    ],
    application.qSlicerScriptedLoadableModule: [
        "qSlicerScriptedLoadableModule",
        "qSlicerAbstractModule",
        "qSlicerAbstractCoreModule",
    ],
}
PYTHON_FILES = {
    "Base/Python/slicer/ScriptedLoadableModule.py": [
        cls for name, cls in vars(scripted).items() if name.startswith("Scripted")
    ],
    "Modules/Scripted/SampleData/SampleData.py": [scripted.SampleDataLogic],
}


def seen_by_pythonqt(header):
    """The properties, the slots and invokables, and the signals' signatures."""
    text = re.sub(r"//.*|/\*(?s:.*?)\*/", "", header)
    members = set(re.findall(r"Q_PROPERTY\s*\(\s*\S+ (\w+) READ \w+ WRITE", text))
    members |= {f"{name} (read)" for name in re.findall(r"Q_PROPERTY\s*\(\s*\S+ (\w+) READ", text)}
    members |= set(re.findall(r"Q_INVOKABLE [^;(]*?(\w+) ?\(", text))
    parts = re.split(r"^((?:public|protected|private|signals|Q_SIGNALS)[\w ]*):", text, flags=re.MULTILINE)
    for access, body in zip(parts[1::2], parts[2::2], strict=True):
        for name, parameters in re.findall(r"(\w+)\(([^()]*)\);", body):
            if access.lower().endswith("signals"):
                members.add(f"{name}({','.join(_type(each) for each in parameters.split(',') if each)})")
            elif access.lower() in ("public slots", "public q_slots"):
                members.add(name)
    return members


def _type(parameter):
    return parameter.replace("const ", "").replace("&", " ").split()[0]


def check_headers(sources):
    decorators = "".join(path.read_text() for path in (sources[0] / "Base").rglob("*PythonQtDecorators.h"))
    decorated = set(re.findall(r"static_qSlicerCoreApplication_(\w+)\(", decorators))
    decorated |= set(re.findall(r"(\w+)\(qSlicerAbstractModule\* _module\)", decorators))
    for cls, names in HEADERS.items():
        headers = [next(path for source in sources for path in source.rglob(f"{name}.h")) for name in names]
        real = set().union(*(seen_by_pythonqt(header.read_text(errors="replace")) for header in headers))
        real |= decorated
        properties = {name: value for name, value in vars(cls).items() if isinstance(value, pyqtProperty)}
        for member in [*cls.VISIBLE, *(name if value.fset else f"{name} (read)" for name, value in properties.items())]:
            yield f"{cls.__name__}.{member}", member in real


def check_python(slicer_source):
    for file, classes in PYTHON_FILES.items():
        definitions = {getattr(node, "name", ""): node for node in ast.parse((slicer_source / file).read_bytes()).body}
        for cls in classes:
            methods = (node for node in definitions[cls.__name__].body if isinstance(node, ast.FunctionDef))
            real = {method.name: {argument.arg for argument in method.args.args} for method in methods}
            for name in (name for name, member in vars(cls).items() if inspect.isroutine(member)):
                offered = set(inspect.signature(getattr(cls, name)).parameters)
                yield f"{cls.__name__}.{name}", name in real and offered <= real[name]


if __name__ == "__main__":
    folders = [Path(argument) for argument in sys.argv[1:]]
    findings = dict([*check_headers(folders), *check_python(folders[0])])
    for member, is_real in findings.items():
        print("ok     " if is_real else "MISSING", member)
    sys.exit(not all(findings.values()))
