"""Runs the module's self-test in a real Slicer: `python Testing/host/real_slicer.py /path/to/Slicer [WHEEL_FOLDER]`.

If the module's Python packages are not installed, this installs them, into their usual private folder. It then
opens the panels, presses Measure and runs "Reload and Test"'s checks. The exit status is 0 if all passed.
"""

import os
import subprocess
import sys
import traceback
from pathlib import Path

NAME = "EntropyRadiomics"
WHEELS_VARIABLE = "ENTROPY_RADIOMICS_TEST_WHEELS"


def press_measure(slicer):
    from EntropyRadiomicsSlicer.process.queue import sharedQueue

    slicer.util.selectModule(NAME)
    panel = slicer.util.getModuleWidget(NAME).parent
    for button in ("LoadSample", "MeasureRun"):
        slicer.util.findChild(panel, button).click()
        slicer.util.delayDisplay(button, 500)
    while sharedQueue().jobs:
        slicer.util.delayDisplay("Measuring", 500)
    slicer.util.delayDisplay("Drawing", 500)
    assert "Measured" in slicer.util.findChild(panel, "MeasureSummary").text, slicer.util.findChild(
        panel, "MeasureError"
    ).text
    assert slicer.mrmlScene.GetFirstNodeByClass("vtkMRMLPlotViewNode").GetPlotChartNode()


def test_inside(slicer):
    logic = slicer.util.getModuleLogic(NAME)
    if not logic.dependenciesInstalled():
        logic.installDependencies(os.environ.get(WHEELS_VARIABLE))
    press_measure(slicer)
    slicer.selfTests[NAME]()


def launch(executable, wheels=""):
    script = Path(__file__).resolve()
    options = ["--no-splash", "--additional-module-paths", script.parents[2] / NAME, "--python-script", script]
    return subprocess.call([executable, *options], env=os.environ | {WHEELS_VARIABLE: wheels})


if __name__ == "__main__":
    slicer = sys.modules.get("slicer")
    if slicer is None:
        sys.exit(launch(*sys.argv[1:]) if sys.argv[1:] else __doc__)
    try:
        test_inside(slicer)
    except Exception:  # noqa: BLE001 - Slicer would stay open, and give no exit status
        traceback.print_exc()
        slicer.util.exit(1)
    else:
        print("The self-test passed.")
        slicer.util.exit(0)
