"""Running the command as a user does."""

import subprocess
import sys
from contextlib import suppress

import pandas as pd

COMMAND = [sys.executable, "-m", "EntropyRadiomicsLib"]
QUICK = {
    "entropy": None,
    "regions": {"outer_rings": [], "inner_rings": []},
    "analysis": {"validation": {"repeats": 1}, "classifiers": [{"method": "logistic"}]},
}
"""Changes to `default` for tests that are not about the features or the classifier."""


def command(*arguments, status=0, cwd=None):
    done = subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, encoding="utf-8", cwd=cwd, timeout=600)
    assert done.returncode == status, done.stdout + done.stderr
    assert "Traceback" not in done.stderr
    return done


def read(path):
    """With numbers parsed by Python, which is exact."""
    cells = pd.read_csv(path, dtype=str)
    for name in cells.columns.difference(["patient", "segment"]):
        with suppress(ValueError):
            cells[name] = [float(cell) for cell in cells[name]]
    return cells


def contents(folder):
    """Every file but the caches', hidden ones too."""
    files = (path for path in folder.rglob("*") if path.is_file() and path.parent.suffix != ".cache")
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def features_of(frame):
    return frame.filter(regex="^(?!diagnostics).*original_").reset_index(drop=True)
