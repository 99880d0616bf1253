"""Segments reach the library as the user sees them, and the user's nodes stay as they were."""

import subprocess

import numpy as np
import pytest
import SimpleITK as sitk
import slicer
import vtk

from Testing.host import mrml
from Testing.host.dicom import add_acquisition_transform, file_under
from Testing.host.session import LIBRARY_PYTHON
from Testing.shared_data import ROOT
from Testing.slicer.support import add_segment


def exported(volumeNode, segmentationNode, segmentId):
    from EntropyRadiomicsSlicer.scene.segments import maskOnGrid

    mask = maskOnGrid(segmentationNode, segmentId, volumeNode)
    full = np.zeros(slicer.util.arrayFromVolume(volumeNode).shape, bool)
    full[tuple(map(slice, mask.start, mask.stop))] = mask.voxels
    return full


def slicers_own(volumeNode, segmentationNode, segmentId):
    return slicer.util.arrayFromSegmentBinaryLabelmap(segmentationNode, segmentId, volumeNode) > 0


def dice(first, second):
    return 2 * (first & second).sum() / (first.sum() + second.sum())


def move(node, shift=(0, 0, 0), degrees=0):
    motion = vtk.vtkTransform()
    motion.Translate(shift)
    motion.RotateZ(degrees)
    transformNode = slicer.mrmlScene.AddNewNodeByClass("vtkMRMLTransformNode")
    transformNode.SetMatrixTransformToParent(motion.GetMatrix())
    node.SetAndObserveTransformNodeID(transformNode.GetID())


def test_overlapping_segments_in_shared_layers_equal_slicers_own_export(layered):
    segmentation = layered[1].GetSegmentation()
    masks = [exported(*layered, each) for each in segmentation.GetSegmentIDs()]
    assert 1 < segmentation.GetNumberOfLayers() < len(masks) and np.sum(masks, axis=0).max() > 1
    for mask, segmentId in zip(masks, segmentation.GetSegmentIDs(), strict=True):
        assert np.array_equal(mask, slicers_own(*layered, segmentId))


READ_SEGMENTS = """
import sys
import numpy as np
from EntropyRadiomicsLib.io.load_image import read_image
from EntropyRadiomicsLib.io.load_mask import read_regions
image = read_image(sys.argv[1])
masks = {}
for region in read_regions(sys.argv[2], image)[0]:
    masks.setdefault(region.name, np.zeros(image.array.shape, bool))[region.box] = region.mask
np.savez(sys.argv[3], **masks)
"""


@pytest.mark.parametrize("name", ["Segmentation.seg.nrrd", "SegmentationOverlapping.seg.nrrd"])
def test_the_librarys_own_reader_gives_slicers_segments(user, data, tmp_path, name):
    files = [data / "formats" / "slicer_seg_nrrd" / file for file in ("CTChest4.nrrd", name)]
    subprocess.run([LIBRARY_PYTHON, "-c", READ_SEGMENTS, *files, tmp_path / "masks.npz"], cwd=ROOT, check=True)
    volumeNode, node = mrml.load_volume(files[0]), mrml.load_segmentation(files[1])
    segmentation = node.GetSegmentation()
    with np.load(tmp_path / "masks.npz") as masks:
        assert len(masks) == segmentation.GetNumberOfSegments()
        for segmentId in segmentation.GetSegmentIDs():
            assert np.array_equal(
                masks[segmentation.GetSegment(segmentId).GetName()], slicers_own(volumeNode, node, segmentId)
            )


@pytest.mark.parametrize(("moved", "columns"), [(1, -3), (0, 3)], ids=["segmentation", "volume"])
def test_a_parent_transform_on_either_node_moves_the_segment(phantom, moved, columns):
    before = exported(*phantom, "Lesion")
    move(phantom[moved], (3, 0, 0))
    assert np.array_equal(exported(*phantom, "Lesion"), np.roll(before, columns, axis=2))


def test_the_same_motion_of_both_nodes_changes_nothing(phantom):
    before = exported(*phantom, "Lesion")
    for node in phantom:
        move(node, (3.3, -7, 2), degrees=25)
    assert np.array_equal(exported(*phantom, "Lesion"), before)


def test_a_rotation_agrees_with_slicers_own_export(phantom):
    before = exported(*phantom, "Lesion")
    move(phantom[1], degrees=8)
    mask = exported(*phantom, "Lesion")
    assert dice(mask, slicers_own(*phantom, "Lesion")) > 0.97 > 0.9 > dice(mask, before)


def test_a_warp_agrees_with_slicers_own_export(phantom):
    before = exported(*phantom, "Lesion")
    source, target, warp = vtk.vtkPoints(), vtk.vtkPoints(), vtk.vtkThinPlateSplineTransform()
    for corner in np.ndindex(2, 2, 2):
        for points in (source, target):
            points.InsertNextPoint(np.multiply(corner, (-80, -80, 40)))
    source.InsertNextPoint(-40, -40, 20)
    target.InsertNextPoint(-34, -40, 20)
    warp.SetBasisToR()
    warp.SetSourceLandmarks(source)
    warp.SetTargetLandmarks(target)
    transformNode = slicer.mrmlScene.AddNewNodeByClass("vtkMRMLTransformNode")
    transformNode.SetAndObserveTransformToParent(warp)
    phantom[1].SetAndObserveTransformNodeID(transformNode.GetID())
    mask = exported(*phantom, "Lesion")
    assert dice(mask, slicers_own(*phantom, "Lesion")) > 0.95 > 0.9 > dice(mask, before)


def test_a_closed_surface_is_filled_on_the_volumes_grid_and_gains_no_labelmap(phantom):
    sphere = vtk.vtkSphereSource(center=(-44, -40, 20), radius=12, theta_resolution=80, phi_resolution=80)
    sphere.Update()
    node = slicer.mrmlScene.AddNewNodeByClass("vtkMRMLSegmentationNode")
    node.SetSourceRepresentationToClosedSurface()
    segmentId = node.AddSegmentFromClosedSurfaceRepresentation(sphere.GetOutput(), "ball")
    move(node, (4, 0, 0))
    mask = exported(phantom[0], node, segmentId)
    k, j, i = np.indices(mask.shape)
    assert dice(mask, (2 * k - 20) ** 2 + (j - 40) ** 2 + (i - 40) ** 2 < 144) > 0.98
    assert not node.GetSegmentation().ContainsRepresentation("Binary labelmap")


def test_exporting_changes_no_node_and_adds_none(layered, tmp_path):
    from EntropyRadiomicsSlicer.scene.export import exportCase

    def state():
        watched = (
            *layered,
            layered[0].GetImageData(),
            layered[1].GetSegmentation(),
            layered[1].GetSegmentation().GetLayerDataObject(0),
        )
        return slicer.mrmlScene.GetNumberOfNodes(), [each.GetMTime() for each in watched]

    slicer.mrmlScene.GetSubjectHierarchyNode()  # the application always has one
    before = state()
    exportCase(tmp_path, *layered, None)
    assert state() == before


def test_the_written_files_open_in_slicer_with_the_same_segments(layered, tmp_path):
    from EntropyRadiomicsSlicer.scene.export import exportCase

    case = exportCase(tmp_path, *layered, None)
    volumeNode, node = mrml.load_volume(case.images[""]), mrml.load_segmentation(case.masks[""])
    pairs = zip(node.GetSegmentation().GetSegmentIDs(), layered[1].GetSegmentation().GetSegmentIDs(), strict=True)
    for copy, original in pairs:
        assert np.array_equal(slicers_own(volumeNode, node, copy), slicers_own(*layered, original))


def test_unusable_segments_are_named_and_the_rest_are_exported(phantom, tmp_path):
    from EntropyRadiomicsSlicer.scene.export import exportCase

    volumeNode, node = phantom
    node.GetSegmentation().AddEmptySegment("", "Nothing yet")
    add_segment(node, volumeNode, "Far away", np.s_[2:5, 200:210, 10:20])
    add_segment(node, volumeNode, "Over the edge", np.s_[2:5, 75:85, 10:20])
    add_segment(node, volumeNode, "At the edge", np.s_[0:5, 70:80, 0:10])
    case = exportCase(tmp_path, volumeNode, node, None)
    assert [line.split(". ")[0] for line in case.warnings] == [
        "Segment “Nothing yet” is empty",
        "Segment “Far away” lies outside “Phantom”",
        "Segment “Over the edge” lies partly outside “Phantom”",
    ]
    mask = sitk.ReadImage(case.masks[""])
    assert [mask.GetMetaData(f"Segment{number}_Name") for number in (0, 1)] == ["Lesion", "At the edge"]


def test_the_modality_comes_from_the_dicom_hierarchy_and_raw_pet_is_pointed_out(phantom, tmp_path):
    from EntropyRadiomicsSlicer.scene.export import exportCase

    hierarchy = slicer.vtkMRMLSubjectHierarchyNode.GetSubjectHierarchyNode(slicer.mrmlScene)
    item = hierarchy.CreateItem(hierarchy.GetSceneItemID(), phantom[0])
    hierarchy.SetItemAttribute(
        item, slicer.vtkMRMLSubjectHierarchyConstants.GetDICOMSeriesModalityAttributeName(), "PT"
    )
    case = exportCase(tmp_path, *phantom, None)
    assert sitk.ReadImage(case.images[""]).GetMetaData("0008|0060") == "PT"
    assert "is not in SUV" in case.warnings[0]

    units = slicer.vtkCodedEntry()
    units.SetValueSchemeMeaning("{SUVbw}g/ml", "UCUM", "Standardized Uptake Value body weight")
    phantom[0].SetVoxelValueUnits(units)
    assert not exportCase(tmp_path, *phantom, None).warnings


def test_a_pet_in_becquerels_is_refused_by_its_name_with_slicers_way_out(logic, phantom):
    hierarchy, item = file_under(phantom[0], "P1", "2020")
    hierarchy.SetItemAttribute(item, "DICOM.Modality", "PT")
    slicer.util.arrayFromVolume(phantom[0])[:] *= 10
    with pytest.raises(RuntimeError, match=r"(?s)^“Phantom” is taken for a PET.*Look at a case"):
        logic.extract(*phantom)


def test_slices_that_only_the_dicom_modules_transform_puts_right_are_pointed_out(phantom, tmp_path):
    from EntropyRadiomicsSlicer.scene.export import exportCase

    shifts = add_acquisition_transform(phantom[0])
    shifts[3, ..., 2] = 0.02
    assert not exportCase(tmp_path, *phantom, None).warnings, "Slicer adds one from 0.001 mm on"
    shifts[3, ..., 2] = 0.4 * phantom[0].GetSpacing()[2]
    assert "uneven or tilted slices" in exportCase(tmp_path, *phantom, None).warnings[0]
    shifts[:] = 0
    shifts[..., 1] = 0.2 * np.arange(len(shifts))[:, None, None]
    assert "uneven or tilted slices" in exportCase(tmp_path, *phantom, None).warnings[0]
