"""The logic with `slicer-core` alone: a scene, and none of the application's module logics."""

import os
import subprocess

from Testing.host.session import HOST_PYTHON
from Testing.shared_data import ROOT

SCRIPT = """
import sys
import numpy as np, slicer
slicer.mrmlScene = scene = slicer.vtkMRMLScene()
sys.path.append("EntropyRadiomics")
from EntropyRadiomicsSlicer.logic import Logic
volume, labels = (scene.AddNewNodeByClass(f"vtkMRML{kind}VolumeNode", "José") for kind in ("Scalar", "LabelMap"))
inside = np.pad(np.ones((4, 4, 4), np.uint8), 2)
slicer.util.updateVolumeFromArray(volume, np.full(inside.shape, 7, np.int16))
slicer.util.updateVolumeFromArray(labels, inside)
segmentation = scene.AddNewNodeByClass("vtkMRMLSegmentationNode")
slicer.vtkSlicerSegmentationsModuleLogic.ImportLabelmapToSegmentationNode(labels, segmentation)
means = slicer.util.arrayFromVolume(Logic().featureMap(volume, segmentation, "firstorder_Mean"))
np.testing.assert_allclose(means, np.where(inside, 7, np.nan))
"""


def test_a_bare_scene_gets_a_map_by_way_of_an_accented_temporary_folder(application, tmp_path):
    (temporary := tmp_path / "José 李").mkdir()
    environment = os.environ | {"TMPDIR": str(temporary)}
    subprocess.run([HOST_PYTHON, "-c", SCRIPT], cwd=ROOT, env=environment, check=True)
