"""Starts the host with the module open, as tests and benchmarks need it."""

import atexit
import os
import subprocess
import sys
from pathlib import Path

import slicer

from Testing.host import application
from Testing.host.user import User
from Testing.host.window import MainWindow
from Testing.shared_data import ROOT

LIBRARY_PYTHON = os.environ.get("ENTROPY_RADIOMICS_TEST_PYTHON", str(ROOT / ".venv" / "bin" / "python"))
"""An interpreter that has the library's dependencies."""

HOST_PYTHON = sys.executable
"""The host's interpreter. Once the host has started, `sys.executable` is its `PythonSlicer`, as in Slicer."""

_kept = []


def borrow_packages():
    """Let that interpreter's packages serve as the private folder."""
    code = "import sysconfig; print(sysconfig.get_path('purelib'))"
    os.environ["ENTROPY_RADIOMICS_PACKAGES"] = subprocess.check_output([LIBRARY_PYTHON, "-c", code], text=True).strip()


def start(home: Path, modules: Path = ROOT / "EntropyRadiomics", *, with_packages: bool = True) -> User:
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # the private packages are compiled as they are first used
    if with_packages:
        borrow_packages()
    _kept.append(application.start(home))
    application.load_modules(modules)
    _kept.append(window := MainWindow())
    window.select_module("EntropyRadiomics")
    atexit.register(slicer.util.getModuleWidget("EntropyRadiomics").cleanup)
    return User(window)
