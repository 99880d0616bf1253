"""A `PythonSlicer` like Slicer's, at its least helpful.

It puts the host's packages first on PYTHONPATH and runs `python-real` as a child. That child is also told that its
own executable is the launcher, so whatever starts `sys.executable` gets the host's packages first again. It also
names a folder of ITK plugins, which in Slicer a child inherits from the application.
"""

import shlex
import sys
import sysconfig
from pathlib import Path

_SCRIPT = """#!/bin/bash
export PYTHONHOME={home} PYTHONNOUSERSITE=1 PYTHONPATH={packages}${{PYTHONPATH:+:$PYTHONPATH}}
export ITK_AUTOLOAD_PATH="$(dirname "$0")/ITKFactories"
(exec -a "$0" "$(dirname "$0")/python-real" "$@")
exit $?
"""


def write(folder: Path) -> Path:
    folder.mkdir(parents=True)
    (folder / "python-real").symlink_to(Path(sys.executable).resolve())
    launcher = folder / "PythonSlicer"
    packages = sysconfig.get_path("purelib")
    launcher.write_text(_SCRIPT.format(home=shlex.quote(sys.base_prefix), packages=shlex.quote(packages)))
    launcher.chmod(0o755)
    return launcher
