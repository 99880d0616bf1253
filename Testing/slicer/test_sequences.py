"""A PET beside an MRI, each under its own settings."""

import numpy as np
import pytest
import slicer
from PyQt5.QtWidgets import QMessageBox

from Testing.slicer.support import add_segment, features_of_node

PROTOCOL = """
preprocess: {normalize: {over: segment, segment: muscle, method: mean}}
sequences: [{name: pet, extends: pet, preprocess: {resample: null}}]
"""


def test_the_panel_measures_and_maps_a_volume_under_the_settings_of_its_name(user, phantom, tmp_path):
    from EntropyRadiomicsSlicer.scene.results import Result

    pixels = slicer.util.arrayFromVolume(phantom[0]).copy()
    slicer.vtkSlicerVolumesLogic.CloneVolume(slicer.mrmlScene, phantom[0], "t1")
    slicer.util.updateVolumeFromArray(phantom[0], pixels / 100)
    muscle = np.s_[2:8, 2:8, 2:8]
    add_segment(phantom[1], phantom[0], "muscle", muscle)
    (tmp_path / "mine.yaml").write_text(PROTOCOL)
    user.click("MeasureAddVolume")
    user.choose("MeasureVolume2", "t1")
    user.type("Volume1Name", "pet")
    user.choose("MeasureProtocol", "From a file…")
    user.click("MeasureProtocolFileFile", path=tmp_path / "mine.yaml")
    user.run("MeasureRun", answer=QMessageBox.Yes)
    values = features_of_node(Result.latest("Measure").valuesNode)
    (highest,) = values["pet_original_suv_SUVmax"]
    assert values["t1_original_firstorder_Maximum"] == pytest.approx([100 * highest / pixels[muscle].mean()])

    user.unfold("MapSection")
    user.choose("MapFeature", "firstorder_Maximum")
    user.run("MapRun")
    composite = slicer.mrmlScene.GetFirstNodeByClass("vtkMRMLSliceCompositeNode")
    mapNode = slicer.mrmlScene.GetNodeByID(composite.GetForegroundVolumeID())
    assert np.nanmax(slicer.util.arrayFromVolume(mapNode)) == pytest.approx(highest)
