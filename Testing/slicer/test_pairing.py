"""One patient's mask is never measured on another's image without a question. All the cases here share one grid."""

import shutil

import numpy as np
import pytest
import SimpleITK as sitk
import slicer
from PyQt5.QtWidgets import QMessageBox

from Testing.host import dicom, mrml
from Testing.slicer.support import add_segment, read_rows, write_rows

YES, NO = QMessageBox.Yes, QMessageBox.No


@pytest.fixture
def load(user, tmp_path):
    """Loads the sample's image or mask from a file, as a patient's."""
    from EntropyRadiomicsSlicer.locations import RESOURCES

    def load_one(name, folder=""):
        suffix = ".seg.nrrd" if name.endswith("mask") else ".nrrd"
        (tmp_path / folder).mkdir(exist_ok=True)
        path = shutil.copy(RESOURCES / "SampleData" / f"EntropyPhantom{suffix}", tmp_path / folder / f"{name}{suffix}")
        node = mrml.load_segmentation(path) if name.endswith("mask") else mrml.load_volume(path)
        user.look()
        return node

    return load_one


def in_the_views():
    view = slicer.mrmlScene.GetFirstNodeByClass("vtkMRMLSliceCompositeNode")
    masks = [node for node in slicer.util.getNodesByClass("vtkMRMLSegmentationNode") if node.GetDisplayVisibility()]
    return [node.GetName() for node in (slicer.mrmlScene.GetNodeByID(view.GetBackgroundVolumeID()), *masks)]


def volume_box(user, tab="Measure"):
    return user.find(f"{tab}Volume").currentText()


def test_a_segmentation_from_a_file_does_not_land_on_the_case_that_was_looked_at(user, load, tmp_path):
    nodes = load("A", "a"), load("A mask", "a")
    files = [node.GetStorageNode().GetFileName() for node in nodes]
    user.open_tab("Study")
    user.click(
        "StudySourceFile", path=write_rows(tmp_path / "c.csv", [{"patient": "B", "image": files[0], "mask": files[1]}])
    )
    user.wait()
    user.unfold("OpenCaseSection")
    user.choose("OpenCase", user.choices("OpenCase")[0])
    user.wait()
    assert in_the_views() == ["B", "B mask"]
    user.open_tab("Predict")
    user.choose("PredictSegmentation", "A mask")
    assert volume_box(user, "Predict") == "A" and in_the_views() == ["A", "A mask"]
    user.open_tab("Measure")
    user.run("MeasureRun")
    assert user.read("MeasureSubject") == "“A mask” on “A” (a/A.nrrd)"
    assert in_the_views() == ["A", "A mask"]

    user.choose("MeasureVolume", "B")
    assert user.find("MeasureSegmentation").currentText() == "B mask"
    assert user.read("MeasureSubject").startswith("An earlier result")
    user.choose("MeasureVolume", "A")
    user.open_tab("Study")
    assert not user.find("OpenCase").currentText(), "B is no longer the case in the views"
    user.choose("OpenCase", user.choices("OpenCase")[0])
    user.wait()
    assert user.window.shown_table() is None and user.window.shown_chart() is None


def test_files_that_could_pair_either_way_are_asked_about_once(user, load, tmp_path):
    for name in ("A", "B", "A mask", "B mask"):
        load(name)
    user.run("MeasureRun")
    assert user.read("MeasureError") == "Choose a volume."
    user.choose("MeasureVolume", "B")
    user.choose("MeasureSegmentation", "B mask")
    user.run("MeasureRun", answer=NO)
    assert "Nothing shows" in user.read("MeasureError") and not user.read("MeasureSummary")
    assert in_the_views() == ["B", "B mask"], "the pair can be seen while the question is open"
    user.run("MeasureRun", answer=YES)

    mrml.save_and_reopen(tmp_path / "scene.mrb")
    user.run("MeasureRun")
    user.choose("MeasureVolume", "A")
    user.run("MeasureRun", answer=NO)
    assert "“B mask” goes with the volume “B”, and not with “A”" in user.question


@pytest.mark.parametrize("deleted", ["A", "A mask"])
def test_what_is_loaded_in_a_deleted_nodes_place_is_not_taken_for_the_same_case(user, load, deleted):
    from EntropyRadiomicsSlicer.scene import selection, settings

    load("A"), load("A mask")
    settings.setValue(selection.covariateKey("age"), "61")
    slicer.mrmlScene.RemoveNode(slicer.util.getNode(deleted))
    load(deleted.replace("A", "B"))
    user.run("MeasureRun", answer=NO)
    assert not user.read("MeasureSummary")
    assert not settings.value(selection.covariateKey("age"))


@pytest.mark.parametrize(
    ("image", "mask", "belong"),
    [
        ("images/P01_t2", "masks/P01_mask", True),
        ("imagesTr/lung_001_0000", "labelsTr/lung_001_mask", True),
        ("Ito/T1ce", "Ito/liver_mask", True),
        ("scans/Ito_venous", "Masks/ito-mask", True),
        ("P01/P01_late", "P01/P01_mask", True),
        ("a/P01_late", "b/P01_anna_mask", False),
        ("images/P02", "Downloads/mask", False),
        ("new/P01_2", "new/P02_1_mask", False),
        ("imagesTr/lung_002_0001", "labelsTr/lung_001_mask", False),
        ("new/CHUM-001", "new/CHUS-001_mask", False),
        ("Ito/visit1", "Roy/visit1_mask", False),
        ("images/P02", "masks/P01_mask", False),
        ("P02/image", "P01/mask", False),
        ("Ito/image", "Roy/mask", False),
        ("Ito/t2", "Downloads/mask", False),
        ("new/Müller", "new/李_mask", False),
        ("new/P01_visit2", "new/P01_visit1_mask", False),
    ],
)
def test_a_lone_pair_belongs_together_unless_each_path_has_a_name_or_number_of_its_own(load, image, mask, belong):
    from EntropyRadiomicsSlicer.scene import pairing

    volumeNode, segmentationNode = (load(*path.split("/")[::-1]) for path in (image, mask))
    assert pairing.together(segmentationNode, volumeNode) == belong


@pytest.mark.parametrize(
    ("folder", "image", "mask", "other", "belong"),
    [
        ("scans", "P02", "mask", "P01", False),
        ("2024", "Ito_t2", "liver_mask", "Roy_t2", False),
        ("scans", "study_2", "study_mask", "study_1", False),
        ("scans", "image", "P01_mask", "P01", False),
        ("scans", "P02", "P02_mask", "P01", True),
        ("scans", "Ito", "Ito_mask", "Roy", True),
        ("Ito", "P02_t1", "mask", "P02_flair", True),
        ("Ito", "P02", "mask", "old_seg_3", True),
        ("Ito", "stir", "mask", "t1", True),
        ("P02", "P02_0000", "mask", "P02_0001", True),
    ],
)
def test_a_mask_that_fits_another_patients_file_in_its_folder_is_no_sure_pair(load, folder, image, mask, other, belong):
    from EntropyRadiomicsSlicer.scene import pairing

    slicer.mrmlScene.RemoveNode(load(other, folder))
    assert pairing.together(load(mask, folder), load(image, folder)) == belong


def test_only_a_file_on_the_masks_grid_is_a_rival_and_the_question_names_it(user, load, tmp_path):
    from EntropyRadiomicsSlicer.scene import pairing

    sitk.WriteImage(sitk.Image((4, 4, 4), sitk.sitkInt16), tmp_path / "P03.nii.gz")
    assert pairing.together(load("mask"), load("P02"))
    mrml.close_scene()
    sitk.WriteImage(sitk.ReadImage(tmp_path / "P02.nrrd"), tmp_path / "P01.nii.gz")
    load("P02"), load("mask")
    user.run("MeasureRun", answer=NO)
    assert "would also fit P01.nii.gz" in user.question


def test_the_patient_column_has_the_id_that_the_scene_knows(logic, phantom, tmp_path):
    def patient(**options):
        logic.exportTable(logic.extract(*phantom, protocol={"entropy": None}, **options), tmp_path / "table.csv")
        return read_rows(tmp_path / "table.csv")[0]["patient"]

    assert patient() == "Phantom"
    hierarchy, item = dicom.file_under(phantom[0], "007", "2020")
    subject = hierarchy.GetItemAncestorAtLevel(item, "Patient")
    hierarchy.SetItemName(subject, "Secret^Person (007)")
    assert patient() == "007" and patient(patient="mine") == "mine"
    hierarchy.RemoveItemAttribute(subject, "DICOM.PatientID")
    for name, expected in (("Case 12", "Case 12"), ("NewSubject_1", "Phantom")):
        hierarchy.SetItemName(subject, name)
        assert patient() == expected


@pytest.mark.parametrize("is_dicom", [True, False])
def test_adding_a_case_under_the_id_of_another_loaded_patient_is_asked_about(user, load, is_dicom, tmp_path):
    load("image", "P01"), load("mask", "P01")
    other = load("scan", "export" if is_dicom else "P02")
    if is_dicom:
        dicom.file_under(other, "P02", "2020")
    user.open_tab("Study")
    user.unfold("AddCaseSection")
    user.type("AddCasePatient", "P02")
    user.type("AddCaseLabel", "benign")
    user.run("AddCaseRun", answer=NO)
    assert "P02 is that of the volume “scan”" in user.question
    user.type("AddCasePatient", "a pseudonym")
    user.run("AddCaseRun", path=tmp_path / "cohort.csv")
    assert "Added" in user.read("AddCaseStatus")


def test_a_lone_pair_of_two_patients_is_asked_about_with_its_files(user, load, tmp_path):
    load("image", "Ito"), load("mask", "Roy")
    user.run("MeasureRun", answer=NO)
    assert all(str(tmp_path / file) in user.question for file in ("Ito/image.nrrd", "Roy/mask.seg.nrrd"))
    assert not user.read("MeasureSummary")
    mrml.save_and_reopen(tmp_path / "scene.mrb")
    user.run("MeasureRun", answer=NO)  # although both files are now in one folder


@pytest.mark.parametrize(("folder", "belong"), [("Ito", True), ("Roy", False)])
def test_a_converted_labelmap_is_judged_by_its_file(user, load, folder, belong):
    from EntropyRadiomicsSlicer.scene import pairing

    loaded = load("mask", folder)
    labelmap = mrml.load_volume(loaded.GetStorageNode().GetFileName(), labels=True)
    slicer.mrmlScene.RemoveNode(loaded)
    volumeNode = load("image", "Ito")
    node = slicer.mrmlScene.AddNewNodeByClass("vtkMRMLSegmentationNode", "mask-segmentation")
    slicer.vtkSlicerSegmentationsModuleLogic.ImportLabelmapToSegmentationNode(labelmap, node)
    user.look()
    slicer.mrmlScene.RemoveNode(labelmap)
    assert pairing.together(node, volumeNode) == belong


def test_a_segment_drawn_over_the_next_patient_in_the_last_ones_segmentation_is_asked_about(user, load):
    first, node = load("A"), load("A mask")
    node.SetReferenceImageGeometryParameterFromVolumeNode(first)
    slicer.util.setSliceViewerLayers(background=first)
    mrml.paint(node, "Lesion")
    user.run("MeasureRun")
    assert user.window.shown_table() and user.window.shown_chart()

    slicer.util.setSliceViewerLayers(background=load("B"))
    mrml.paint(node, add_segment(node, first, "Next", np.s_[2:8, 5:25, 5:25]))
    user.look()
    assert user.window.shown_table() is None and user.window.shown_chart() is None, "they were A's"
    user.run("MeasureRun", answer=NO)
    assert "“Next” was drawn over “B”" in user.question and "“Lesion”" not in user.question
    user.run("MeasureRun", answer=YES)
    user.run("MeasureRun")


@pytest.mark.parametrize("is_deleted", [True, False])
def test_the_covariates_go_when_the_default_case_becomes_another(user, load, is_deleted):
    from EntropyRadiomicsSlicer.scene import selection, settings

    load("A", "A")
    mask = load("A mask", "A") if is_deleted else None
    settings.setValue(selection.covariateKey("age"), "61")
    load("B", "B"), load("B mask", "B")
    if mask:
        slicer.mrmlScene.RemoveNode(mask)
    assert volume_box(user) == "B" and not settings.value(selection.covariateKey("age"))


def test_a_mask_file_that_was_measured_on_another_image_before_the_scene_was_closed_is_asked_about(user, load):
    load("P01")
    path = load("mask").GetStorageNode().GetFileName()
    user.run("MeasureRun")
    mrml.close_scene()
    load("P02"), mrml.load_segmentation(path)
    user.run("MeasureRun", answer=NO)


@pytest.mark.parametrize(("name", "belong"), [("P07_mask", True), ("P077_mask", False)])
def test_a_mask_file_goes_with_a_dicom_series_if_it_has_the_patients_id(load, name, belong):
    from EntropyRadiomicsSlicer.scene import pairing

    dicom.file_under(volumeNode := load("IM0001", "export"), "P07", "2020")
    assert pairing.together(load(name, "outlines"), volumeNode) == belong


def test_a_dicom_series_with_no_segmentation_is_told_how_to_get_its_rtstruct(user, load):
    load("CT").SetAttribute("DICOM.instanceUIDs", "1.2 1.3")
    user.run("MeasureRun")
    assert "SlicerRT" in user.read("MeasureError")


def test_dicom_identity_pairs_and_parts(user, logic, load):
    from EntropyRadiomicsSlicer.scene import pairing

    places = {"CT": ("A", "2020"), "PET": ("A", "2020"), "Later": ("A", "2021"), "Other": ("B", "2020")}
    volumes = {name: load(name) for name in places}
    for name, node in volumes.items():
        dicom.file_under(node, *places[name])
        node.SetAttribute("DICOM.instanceUIDs", f"{name}.1 {name}.2")
    hierarchy, item = dicom.file_under(mask := load("mask"), "A", "2020")
    assert [name for name, node in volumes.items() if pairing.together(mask, node)] == ["CT", "PET"]
    hierarchy.SetItemAttribute(item, "DICOM.ReferencedInstanceUIDs", "PET.2")
    assert pairing.volumeOf(mask) is volumes["PET"]

    user.choose("MeasureVolume", "Other")
    user.run("MeasureRun", answer=NO)
    assert "different patients" in user.question
    assert "different patients" in logic.resultOf(logic.extract(volumes["Other"], mask)).warnings[0]


def test_the_box_names_the_volume_that_is_used_after_a_row_was_only_pointed_at(user, load):
    for name in ("A", "A mask", "B", "B mask"):
        load(name, name[0])
    assert volume_box(user) == "A"
    user.point_at("MeasureVolume", "B")
    user.choose("MeasureSegmentation", "B mask")
    assert volume_box(user) == "B"
