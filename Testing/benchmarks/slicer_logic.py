"""The Slicer module in the test host, with its worker running: the logic's calls, and click to table."""

import json
import os
import subprocess
import sys
import tempfile
from dataclasses import asdict
from pathlib import Path

import numpy as np

from Testing.benchmarks.timing import Result, best_time, once
from Testing.shared_data import DATA, ROOT

HOST_PYTHON = ROOT / ".venv-slicer" / "bin" / "python"
LESIONS = {
    "MRI slice, 8-bit": ("brain_tumour_cheng/images/P001_0003.png", "brain_tumour_cheng/masks/P001_0003.png"),
    "PET lesion, float": ("sarcoma_pet_mr/STS_012/pet.nii.gz", "sarcoma_pet_mr/STS_012/pet_mask.nii.gz"),
    "brain MRI lesion, 16-bit": ("pyradiomics_baseline/brain1_image.nrrd", "pyradiomics_baseline/brain1_label.nrrd"),
    "lung CT lesion, 16-bit": ("pyradiomics_baseline/lung2_image.nrrd", "pyradiomics_baseline/lung2_label.nrrd"),
}
WHOLE_CT = (300, 512, 512)


def run():
    with tempfile.TemporaryDirectory() as home:
        for fields in in_the_host("Testing.benchmarks.slicer_logic", Path(home)):
            yield Result(**fields)


def in_the_host(module, home):
    """Run a module with the host's Python, and read the `results.json` that it leaves in `home`."""
    if not HOST_PYTHON.exists():
        raise SystemExit("The Slicer host has no environment yet. `python run.py test` makes it.")
    environment = os.environ | {"ENTROPY_RADIOMICS_TEST_PYTHON": sys.executable}
    subprocess.run([HOST_PYTHON, "-m", module, home], cwd=ROOT, env=environment, check=True, stdout=subprocess.DEVNULL)
    return json.loads((home / "results.json").read_text())


def _lesions(user):
    import slicer

    from Testing.host import mrml
    from Testing.slicer.support import columns, load_mask

    def click():
        user.run("MeasureRun")
        assert user.read("MeasureSummary") and not user.read("MeasureError")

    logic = slicer.util.getModuleLogic("EntropyRadiomics")
    cases = [(title, files, None) for title, files in LESIONS.items()]
    cases.append(("the same, padded to a whole CT", cases[-1][1], WHOLE_CT))
    for title, (image, mask), shape in cases:
        volumeNode = mrml.load_volume(DATA / image)
        if shape:
            array = slicer.util.arrayFromVolume(volumeNode)
            slicer.util.updateVolumeFromArray(
                volumeNode, np.pad(array, [(0, n) for n in np.subtract(shape, array.shape)])
            )
        nodes = volumeNode, load_mask(DATA / mask, volumeNode)
        seconds = best_time(click, budget=0.7)
        size = "×".join(map(str, volumeNode.GetImageData().GetDimensions()))
        voxels = columns(logic.extract(*nodes))["diagnostics_voxels"][0]
        yield Result(f"Slicer: click to table, {title}", seconds, note=f"{voxels:,.0f} voxels in {size}")
        mrml.close_scene()


def _calls(home):
    import slicer
    from EntropyRadiomicsSlicer import sample

    logic, nodes = slicer.util.getModuleLogic("EntropyRadiomics"), sample.load()
    tableNode, cohort = logic.extract(*nodes), home / "phantoms" / "cohort.csv"
    yield Result("Slicer logic: study of 40 phantoms, with the report", once(lambda: logic.runDemo(home)))
    calls = {
        "extract, phantom": lambda: logic.extract(*nodes),
        "export to CSV": lambda: logic.exportTable(tableNode, home / "export.csv"),
        "FuzzEn map, phantom": lambda: logic.featureMap(*nodes, "entropy_FuzzEn2D_s1"),
        "check of 40 phantoms": lambda: logic.checkCohort(cohort),
        "load a case": lambda: logic.loadCase(cohort, 0),
        "predict, phantom": lambda: logic.predict(home / "model.ermodel", *nodes),
    }
    for title, call in calls.items():
        yield Result(f"Slicer logic: {title}", best_time(call, budget=0.5))


def _inside_the_host(home):
    from Testing.host import session

    user = session.start(home)
    yield Result("Slicer: from opening the module to a ready worker", once(user.wait), note="in the background")
    yield from _lesions(user)
    yield from _calls(home)


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    (folder / "results.json").write_text(json.dumps([asdict(result) for result in _inside_the_host(folder)]))
