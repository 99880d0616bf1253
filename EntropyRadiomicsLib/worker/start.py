"""Starts the worker with a private folder of packages ahead of Slicer's: `PythonSlicer start.py PACKAGES SCRATCH`."""

import os
import sys
from pathlib import Path


def prefer_packages(folder: str) -> None:
    """Put the folder and the library first on the path, in this process and in those that it starts.

    `PythonSlicer` is a launcher that puts Slicer's packages first on PYTHONPATH. So child processes skip it: they run
    the interpreter behind it, and inherit the rest of the environment that it has set up.
    """
    here = Path(__file__).resolve().parent
    first = [folder, str(here.parents[1])]
    sys.path[:] = first + [entry for entry in sys.path if Path(entry).resolve() != here]
    os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [*first, os.environ.get("PYTHONPATH")]))
    os.environ["PYTHONSAFEPATH"] = "1"  # the working directory may hold anything
    os.environ.pop("ITK_AUTOLOAD_PATH", None)  # or the private SimpleITK would load plugins built for Slicer's ITK
    interpreter = Path(sys.executable).with_name("python-real.exe" if sys.platform == "win32" else "python-real")
    if interpreter.exists():
        sys.executable = sys._base_executable = str(interpreter)  # type: ignore[attr-defined]


if __name__ == "__main__":
    prefer_packages(sys.argv[1])

    from EntropyRadiomicsLib.worker.server import serve

    serve(Path(sys.argv[2]))
