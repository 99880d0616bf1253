"""A result says so once its segments or its volume are no longer what was measured, and not before."""

import numpy as np
import pytest
import slicer
from PyQt5.QtWidgets import QMessageBox
from vtk.util.numpy_support import vtk_to_numpy

from Testing.host import mrml
from Testing.slicer.support import add_segment, read_rows, write_rows

QUICK = {"entropy": None}


def erase_a_voxel(_volumeNode, segmentationNode):
    labelmap = segmentationNode.GetSegmentation().GetNthSegment(0).GetRepresentation("Binary labelmap")
    labels = vtk_to_numpy(labelmap.GetPointData().GetScalars())
    labels[labels.argmax()] = 0
    labelmap.Modified()
    mrml.paint(segmentationNode, "Lesion")


def delete_the_segment(_volumeNode, segmentationNode):
    segmentationNode.GetSegmentation().RemoveSegment("Lesion")


def move_the_segments(_volumeNode, segmentationNode):
    transformNode = slicer.mrmlScene.AddNewNodeByClass("vtkMRMLLinearTransformNode")
    segmentationNode.SetAndObserveTransformNodeID(transformNode.GetID())
    transformNode.SetMatrixTransformToParent(slicer.util.vtkMatrixFromArray(np.eye(4) + 3 * np.eye(4, k=3)))


def filter_the_volume(volumeNode, _segmentationNode):
    slicer.util.updateVolumeFromArray(volumeNode, slicer.util.arrayFromVolume(volumeNode) + 1)


def edit_the_voxels_in_place(volumeNode, _segmentationNode):
    slicer.util.arrayFromVolume(volumeNode)[:] += 1
    slicer.util.arrayFromVolumeModified(volumeNode)


def change_the_spacing(volumeNode, _segmentationNode):
    volumeNode.SetSpacing(3, 3, 3)


@pytest.mark.parametrize(
    "edit",
    [
        erase_a_voxel,
        delete_the_segment,
        move_the_segments,
        filter_the_volume,
        edit_the_voxels_in_place,
        change_the_spacing,
    ],
)
def test_each_kind_of_edit_marks_the_result_also_in_a_reopened_scene(user, logic, phantom, edit, tmp_path):
    logic.extract(*phantom, protocol=QUICK)
    assert not user.read("MeasureOutOfDate")
    edit(*phantom)
    assert "has changed since" in user.read("MeasureOutOfDate")
    mrml.save_and_reopen(tmp_path / "scene.mrb")
    assert "has changed since" in user.read("MeasureOutOfDate")


def test_a_transform_that_is_put_under_an_older_one_marks_the_result(user, logic, phantom):
    move_the_segments(*phantom)
    older = phantom[1].GetParentTransformNode()
    move_the_segments(*phantom)
    logic.extract(*phantom, protocol=QUICK)
    assert not user.read("MeasureOutOfDate")
    phantom[1].GetParentTransformNode().SetAndObserveTransformNodeID(older.GetID())
    assert "has changed since" in user.read("MeasureOutOfDate")


def test_a_result_of_a_whole_volume_is_marked_too(logic, phantom):
    result = logic.resultOf(logic.extract(phantom[0], protocol=QUICK))
    assert not result.change()
    filter_the_volume(*phantom)
    assert "has changed since" in result.change()


def test_undoing_a_stroke_takes_the_mark_away(user, logic, phantom):
    logic.extract(*phantom, protocol=QUICK)
    history = slicer.vtkSegmentationHistory()
    history.SetSegmentation(phantom[1].GetSegmentation())
    history.SaveState()
    erase_a_voxel(*phantom)
    assert user.read("MeasureOutOfDate")
    history.RestorePreviousState()
    assert not user.read("MeasureOutOfDate")


def test_other_segments_names_and_saving_change_nothing_even_on_a_left_handed_grid(user, logic, scans, tmp_path):
    files = {"patient": "P1", "image": scans / "left.nrrd", "mask": scans / "left_mask.nrrd"}
    case = logic.loadCase(write_rows(tmp_path / "cohort.csv", [files]), 0)
    volumeNode, segmentationNode = case.volumes[""], case.segmentations[""]
    logic.extract(volumeNode, segmentationNode, protocol=QUICK)
    add_segment(segmentationNode, volumeNode, "Another", np.s_[0:2, 0:3, 0:3])
    segmentationNode.GetSegmentation().GetNthSegment(0).SetName("Renamed")
    assert user.read("MeasureSummary") and not user.read("MeasureOutOfDate")
    mrml.save_and_reopen(tmp_path / "scene.mrb")
    assert user.read("MeasureSummary") and not user.read("MeasureOutOfDate")


def test_a_stroke_takes_the_table_from_the_views_and_export_asks(user, logic, phantom, tmp_path, caplog):
    user.run("MeasureRun")
    tableNode = user.window.shown_table()
    erase_a_voxel(*phantom)
    assert user.window.shown_table() is None and user.window.shown_chart() is None
    user.run("MeasureExport", answer=QMessageBox.No)
    assert "Out of date" in user.question and not user.read("MeasureFilesStatus")
    logic.exportTable(tableNode, tmp_path / "old.csv")
    assert "Out of date" in caplog.text

    user.run("MeasureRun")
    assert not user.read("MeasureOutOfDate")
    user.run("MeasureExport", path=tmp_path / "new.csv")
    old, new = (float(read_rows(tmp_path / name)[0]["diagnostics_voxels"]) for name in ("old.csv", "new.csv"))
    assert new == old - 1
