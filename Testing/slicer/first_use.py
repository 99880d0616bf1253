"""A user's first session with the installed extension, in a host of its own. `test_installed.py` runs it.

python -m Testing.slicer.first_use MODULE_FOLDER HOME SCANS
"""

import json
import re
import sys
from pathlib import Path

import numpy as np
import slicer
from PyQt5.QtWidgets import QMessageBox

from Testing.host import mrml, pythonqt, session
from Testing.slicer.support import (
    columns,
    load_mask,
    picture_cohort,
    pool_children,
    processes_in,
    read_rows,
    worker_session,
)


def numpy_folder(pid):
    found = re.search(r" (/.*)/numpy/_core/_multiarray_umath", Path(f"/proc/{pid}/maps").read_text())
    return found and found[1]


def install_and_measure(user):
    assert "offers to install" in user.read("SetUpNote")
    user.run("MeasureRun", answer=QMessageBox.Cancel)
    assert "Nothing was installed" in user.read("MeasureError") and "PyPI" in user.question
    user.run("MeasureRun", answer=QMessageBox.Ok)
    assert "Measured" in user.read("MeasureSummary"), user.read("MeasureError")
    assert not user.read("SetUpNote")


def study(user, cohort):
    """Returns where the worker and its two children took numpy from."""
    user.open_tab("Study")
    user.click("StudySourceFile", path=cohort)
    user.wait()
    user.choose("StudyLabel", "diagnosis")
    user.unfold("StudyAdvanced")
    user.type("StudyJobs", "2")
    user.click("StudyRun")
    worker = worker_session()
    user.wait(lambda: user.read("StudyError") or sum(bool(numpy_folder(pid)) for pid in pool_children(worker)) == 2)
    folders = list(filter(None, map(numpy_folder, processes_in(worker))))
    user.wait()
    assert "AUC" in user.read("StudySummary"), user.read("StudyError")
    return folders


def main(modules, home, scans):
    user = session.start(home, modules, with_packages=False)
    cohort = picture_cohort(scans, home / "cohort.csv")
    case = read_rows(cohort)[0]
    load_mask(case["mask"], mrml.load_volume(case["image"]))
    install_and_measure(user)
    folders = study(user, cohort)
    user.open_tab("Predict")
    user.wait()
    user.run("PredictRun")
    assert "Probability of coarse" in columns(user.window.shown_table()), user.read("PredictError")
    slicer.selfTests["EntropyRadiomics"]()
    assert not pythonqt.slot_errors, pythonqt.slot_errors
    (home / "seen.json").write_text(
        json.dumps({"host": np.__version__, "numpy": folders, "modules": list(sys.modules)})
    )


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
