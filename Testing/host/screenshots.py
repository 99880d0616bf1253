"""Takes the tutorial's screenshots, of phantom data, by clicking through it in the host.

xvfb-run .venv-slicer/bin/python -m Testing.host.screenshots
"""

import tempfile
from pathlib import Path

from PIL import Image

from Testing.host import session
from Testing.shared_data import ROOT

FOLDER = ROOT / "Resources" / "Screenshots"


def save(user, name):
    user.look()
    user.window.draw()
    user.look()
    path = FOLDER / f"{name}.png"
    user.window.grab().save(str(path))
    Image.open(path).convert("RGB").save(path, optimize=True)


def main(home):
    user = session.start(home)
    user.window.prepare_to_draw()
    user.run("LoadSample")
    user.run("MeasureRun")
    save(user, "module")
    user.unfold("MapSection")
    user.run("MapRun")
    save(user, "map")

    user.open_tab("Study")
    user.run("StudyDemo", path=home)
    user.unfold("OpenCaseSection")
    user.choose("OpenCase", user.choices("OpenCase")[1])
    user.wait()
    save(user, "study")

    user.open_tab("Predict")
    user.choose("PredictSegmentation", "Phantom segmentation")
    user.choose("PredictVolume", "Phantom")
    user.run("PredictRun")
    user.choose("PredictChart", "Main contributions: Phantom, Lesion")
    save(user, "predict")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="tutorial-") as folder:
        main(Path(folder))
