"""Starts the host with the module open, as tests, benchmarks and screenshots need it."""

import os
import subprocess
from pathlib import Path

from Testing.host import application
from Testing.host.user import User
from Testing.host.window import MainWindow
from Testing.shared_data import ROOT

LIBRARY_PYTHON = os.environ.get("ENTROPY_RADIOMICS_TEST_PYTHON", str(ROOT / ".venv" / "bin" / "python"))
"""An interpreter that has the library's dependencies."""

_kept = []


def borrow_packages():
    """Let that interpreter's packages serve as the private folder."""
    code = "import sysconfig; print(sysconfig.get_path('purelib'))"
    os.environ["ENTROPY_RADIOMICS_PACKAGES"] = subprocess.check_output([LIBRARY_PYTHON, "-c", code], text=True).strip()


def start(home: Path, modules: Path = ROOT / "EntropyRadiomics", *, with_packages: bool = True) -> User:
    if with_packages:
        borrow_packages()
    _kept.append(application.start(home))
    application.load_modules(modules)
    window = MainWindow()
    window.select_module("EntropyRadiomics")
    return User(window)
