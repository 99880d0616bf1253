"""A PET that the DICOM module loaded in becquerels is measured in SUV, as on the command line."""

import shutil

import numpy as np
import pydicom
import pytest
import slicer

from Testing.host import dicom, mrml
from Testing.host.pythonqt import real
from Testing.slicer.support import (
    add_segment,
    assert_identical,
    command_line,
    features_of_file,
    features_of_node,
    read_rows,
)


def outlined(folder):
    volumeNode = dicom.load_series(folder)
    node = slicer.mrmlScene.AddNewNodeByClass("vtkMRMLSegmentationNode")
    node.SetReferenceImageGeometryParameterFromVolumeNode(volumeNode)
    add_segment(node, volumeNode, "Lesion", np.s_[3:9, 7:15, 6:17])
    return volumeNode, node


def test_it_is_measured_mapped_and_added_to_a_cohort_in_the_command_lines_suv(logic, scans, tmp_path):
    case = outlined(scans / "pet")
    becquerels = slicer.util.arrayFromVolume(case[0]).copy()
    tableNode = logic.extract(*case, protocol="pet")
    result = logic.resultOf(tableNode)
    assert "converted to body-weight SUV" in result.summary[-1] and "not in SUV" not in str(result.warnings)

    logic.addCaseToCohort(tmp_path / "cohort.csv", *case, patient="P1", columns={})
    mask = tmp_path / read_rows(tmp_path / "cohort.csv")[0]["mask"]
    for sources in ([scans / "pet", mask], [tmp_path / "cohort.csv"]):
        command_line("extract", *sources, "--protocol", "pet", "-o", tmp_path / "features.csv")
        assert_identical(features_of_node(tableNode), features_of_file(tmp_path / "features.csv"))
    assert 1 < np.nanmax(slicer.util.arrayFromVolume(logic.featureMap(*case, "firstorder_Maximum"))) < 20
    assert np.array_equal(slicer.util.arrayFromVolume(case[0]), becquerels)


@pytest.mark.parametrize("mishap", ["edited", "removed from the database"])
def test_files_that_are_not_the_volume_are_not_measured_in_its_place(logic, scans, mishap, tmp_path):
    case = outlined(scans / "pet")
    if mishap == "edited":
        slicer.util.arrayFromVolume(case[0])[5, 10, 10] = 0
    else:
        real(slicer.dicomDatabase).instances.clear()
    with pytest.raises(RuntimeError, match=r"(?s)^“1: pet” is taken for a PET.*Load it again"):
        logic.extract(*case)
    with pytest.raises(RuntimeError, match="is not in SUV"):
        logic.addCaseToCohort(tmp_path / "cohort.csv", *case, patient="P1", columns={})


def test_a_header_that_gives_no_suv_is_refused_by_the_volumes_name(logic, scans, tmp_path):
    for file in shutil.copytree(scans / "pet", tmp_path / "pet").iterdir():
        header = pydicom.dcmread(file)
        del header.PatientWeight
        header.save_as(file)
    with pytest.raises(RuntimeError, match=r"^The PET “1: pet” cannot be converted to SUV: .*weight"):
        logic.extract(*outlined(tmp_path / "pet"))


def test_a_copy_is_converted_too_unless_the_user_has_done_so(logic, scans):
    volumeNode, node = outlined(scans / "pet")
    copy = slicer.vtkSlicerVolumesLogic.CloneVolume(slicer.mrmlScene, volumeNode, "Copy")
    assert_identical(*(features_of_node(logic.extract(each, node)) for each in (volumeNode, copy)))
    slicer.util.updateVolumeFromArray(copy, np.full_like(slicer.util.arrayFromVolume(copy), 2))
    tableNode = logic.extract(copy, node)
    assert features_of_node(tableNode)["original_firstorder_Mean"] == [2]
    assert "SUV" not in str(logic.resultOf(tableNode).warnings)


def test_a_filtered_copy_in_becquerels_is_refused(logic, scans):
    volumeNode, node = outlined(scans / "pet")
    copy = slicer.vtkSlicerVolumesLogic.CloneVolume(slicer.mrmlScene, volumeNode, "Copy")
    slicer.util.updateVolumeFromArray(copy, slicer.util.arrayFromVolume(copy) + 1)
    with pytest.raises(RuntimeError, match=r"^“Copy” is taken for a PET"):
        logic.extract(copy, node)


@pytest.mark.parametrize("into", [None, "vtkMRMLScalarVolumeNode"])
def test_a_crop_is_refused_in_becquerels_and_warned_of_in_units_that_look_like_suv(logic, scans, into):
    volumeNode = dicom.load_series(scans / "pet")
    cropped = mrml.crop(volumeNode, 15, into and slicer.mrmlScene.AddNewNodeByClass(into)).GetOutputVolumeNode()
    with pytest.raises(RuntimeError, match="is taken for a PET"):
        logic.extract(cropped)
    for node in (volumeNode, cropped):
        slicer.util.updateVolumeFromArray(node, slicer.util.arrayFromVolume(node) / 4096)
    assert "is not in SUV" in str(logic.resultOf(logic.extract(cropped)).warnings)


def test_choosing_a_pet_in_crop_volume_does_not_make_a_pet_of_its_last_output(logic, phantom, scans):
    slicer.util.updateVolumeFromArray(phantom[0], slicer.util.arrayFromVolume(phantom[0]) - 1000.0)
    choices = mrml.crop(phantom[0], 5)
    choices.SetInputVolumeNodeID(dicom.load_series(scans / "pet").GetID())
    assert "SUV" not in str(logic.resultOf(logic.extract(choices.GetOutputVolumeNode())).warnings)
