"""`slicer.dicomDatabase`, as after an import that copies no file, and what the DICOM module adds to a scene."""

import pydicom
import SimpleITK as sitk
import slicer
import vtk
from PyQt5.QtCore import QObject, pyqtProperty
from vtk.util.numpy_support import vtk_to_numpy

from Testing.host.pythonqt import real


class ctkDICOMDatabase(QObject):
    """`rows` has the PatientID, study UID, series UID and path of each file. A patient's key is a row number.

    `instances` has the path of each instance UID.
    """

    BASE = QObject
    VISIBLE = (
        "patients",
        "fieldForPatient",
        "studiesForPatient",
        "seriesForStudy",
        "filesForSeries",
        "fileForInstance",
        "instanceValue",
    )

    isOpen = pyqtProperty(bool, lambda self: True)

    def __init__(self):
        super().__init__()
        self.rows, self.instances = [], {}

    def _distinct(self, column, value):
        return list(dict.fromkeys(row[column + 1] for row in self.rows if row[column] == value))

    def _ids(self):
        return {str(key): one for key, one in enumerate(dict.fromkeys(row[0] for row in self.rows), 1)}

    def patients(self):
        return list(self._ids())

    def fieldForPatient(self, field, key):
        return {"PatientID": self._ids()}[field].get(key, "")

    def studiesForPatient(self, key):
        return self._distinct(0, self._ids().get(key))

    def seriesForStudy(self, study):
        return self._distinct(1, study)

    def filesForSeries(self, series):
        return self._distinct(2, series)

    def fileForInstance(self, instance):
        return self.instances.get(instance, "")

    def instanceValue(self, instance, tag):
        file = self.instances.get(instance)
        return str(pydicom.dcmread(file)[int(tag.replace(",", ""), 16)].value) if file else ""


def load_series(folder):
    """Import a folder of one series, and load it as the DICOM module does: rescaled, and with no storage node."""
    files = sitk.ImageSeriesReader.GetGDCMSeriesFileNames(str(folder))
    headers = [pydicom.dcmread(file, stop_before_pixels=True) for file in files]
    real(slicer.dicomDatabase).instances |= {str(one.SOPInstanceUID): one.filename for one in headers}
    reader = slicer.vtkITKArchetypeImageSeriesScalarReader()
    reader.SetArchetype(files[0])
    for file in files:
        reader.AddFileName(file)
    reader.SetSingleFile(0)
    reader.SetOutputScalarTypeToNative()
    reader.SetDesiredCoordinateOrientationToNative()
    reader.SetUseNativeOriginOn()
    reader.Update()
    node = slicer.mrmlScene.AddNewNodeByClass("vtkMRMLScalarVolumeNode", f"1: {folder.name}")
    node.SetRASToIJKMatrix(reader.GetRasToIjkMatrix())
    slicer.util.updateVolumeFromArray(node, _voxels(reader.GetOutput()))
    node.CreateDefaultDisplayNodes()
    node.SetAttribute("DICOM.instanceUIDs", " ".join(one.SOPInstanceUID for one in headers))
    patient = headers[0].get("PatientID") or f"Patient-{headers[0].StudyInstanceUID}"
    hierarchy, item = file_under(node, patient, "Study")
    hierarchy.SetItemAttribute(item, "DICOM.Modality", headers[0].Modality)
    return node


def _voxels(image):
    return vtk_to_numpy(image.GetPointData().GetScalars()).reshape(image.GetDimensions()[::-1])


def file_under(node, patient, study):
    """Put the node under its patient and its study in the subject hierarchy."""
    hierarchy = slicer.vtkMRMLSubjectHierarchyNode.GetSubjectHierarchyNode(slicer.mrmlScene)
    top = hierarchy.GetSceneItemID()
    subject = hierarchy.GetItemChildWithName(top, patient) or hierarchy.CreateSubjectItem(top, patient)
    hierarchy.SetItemAttribute(subject, "DICOM.PatientID", patient)
    parent = hierarchy.GetItemChildWithName(subject, study) or hierarchy.CreateStudyItem(subject, study)
    item = hierarchy.GetItemByDataNode(node) or hierarchy.CreateItem(parent, node)
    hierarchy.SetItemParent(item, parent)
    return hierarchy, item


def add_acquisition_transform(volumeNode):
    """The grid transform of a series with uneven slices. Returns the shifts of each slice's corners, to fill in."""
    size, spacing = volumeNode.GetImageData().GetDimensions(), volumeNode.GetSpacing()
    grid, directions, transform = vtk.vtkImageData(), vtk.vtkMatrix4x4(), slicer.vtkOrientedGridTransform()
    grid.SetOrigin(volumeNode.GetOrigin())
    grid.SetDimensions(2, 2, size[2])
    grid.SetSpacing(size[0] * spacing[0], size[1] * spacing[1], spacing[2])
    grid.AllocateScalars(vtk.VTK_DOUBLE, 3)
    grid.GetPointData().GetScalars().Fill(0)
    volumeNode.GetIJKToRASDirectionMatrix(directions)
    transform.SetGridDirectionMatrix(directions)
    transform.SetDisplacementGridData(grid)
    name = f"{volumeNode.GetName()} acquisition transform"
    node = slicer.mrmlScene.AddNewNodeByClass("vtkMRMLGridTransformNode", name)
    node.SetAndObserveTransformToParent(transform)
    volumeNode.SetAndObserveTransformNodeID(node.GetID())
    return vtk_to_numpy(grid.GetPointData().GetScalars()).reshape(size[2], 2, 2, 3)
