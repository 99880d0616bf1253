"""A real MRML scene with Slicer's module logics, from the `slicer-core` package. It needs no Qt."""

import types
from pathlib import Path

import slicer
import vtk

_LOGICS = {
    "Colors": "vtkSlicerColorLogic",
    "Volumes": "vtkSlicerVolumesLogic",
    "Terminologies": "vtkSlicerTerminologiesModuleLogic",
    "Segmentations": "vtkSlicerSegmentationsModuleLogic",
    "Tables": "vtkSlicerTablesLogic",
    "Plots": "vtkSlicerPlotsLogic",
    "Texts": "vtkSlicerTextsLogic",
    "CropVolume": "vtkSlicerCropVolumeLogic",
}
logics = {}


def start(home: Path):
    """Set `slicer.mrmlScene`, and return the application logic. `home` is a folder for temporary files."""
    slicer.mrmlScene = scene = slicer.vtkMRMLScene()
    slicer.modules = types.ModuleType("slicer.modules")
    scene.SetCacheManager(slicer.vtkCacheManager())
    scene.GetCacheManager().SetRemoteCacheDirectory(str(home / "cache"))
    scene.SetDataIOManager(slicer.vtkDataIOManager())
    scene.GetDataIOManager().SetCacheManager(scene.GetCacheManager())
    logics["Application"] = application = slicer.vtkSlicerApplicationLogic()
    application.SetMRMLScene(scene)
    application.SetHomeDirectory(str(home))
    application.SetTemporaryPath(str(home))
    vtk.vtkObject.GlobalWarningDisplayOff()  # the package has no colour or terminology files
    for name, className in _LOGICS.items():
        logics[name] = logic = getattr(slicer, className)()
        logic.SetMRMLApplicationLogic(application)
        application.SetModuleLogic(name, logic)
        logic.SetMRMLScene(scene)
        setattr(slicer.modules, name.lower(), types.SimpleNamespace(logic=lambda logic=logic: logic))
    vtk.vtkObject.GlobalWarningDisplayOn()
    application.SetColorLogic(logics["Colors"])
    return application


def close_scene():
    vtk.vtkObject.GlobalWarningDisplayOff()
    slicer.mrmlScene.Clear(False)
    vtk.vtkObject.GlobalWarningDisplayOn()


def start_afresh():
    """Close the scene, and drop the settings that the module carries over, as a restart would."""
    close_scene()
    for node in slicer.util.getNodesByClass("vtkMRMLScriptedModuleNode"):
        node.UnsetAllParameters()


def save_and_reopen(path: Path):
    """Save the scene as a bundle, close it and open the bundle."""
    assert slicer.mrmlScene.WriteToMRB(str(path))
    start_afresh()
    assert slicer.mrmlScene.ReadFromMRB(str(path))


def save_scene_file_and_reopen(path: Path):
    """The same with a .mrml file. The Save dialog would write the visible nodes' data, which is left out here."""
    slicer.mrmlScene.SetURL(str(path))
    slicer.mrmlScene.SetRootDirectory(str(path.parent))
    vtk.vtkObject.GlobalWarningDisplayOff()
    assert slicer.mrmlScene.Commit()
    start_afresh()
    slicer.mrmlScene.SetURL(str(path))
    slicer.mrmlScene.Import()
    vtk.vtkObject.GlobalWarningDisplayOn()


def load_volume(path, *, labels=False):
    """`slicer-core` reads no PNG, so a picture goes through NRRD."""
    name = Path(path).name.split(".")[0]
    if Path(path).suffix == ".png":
        import SimpleITK as sitk

        picture, path = sitk.ReadImage(path), Path(logics["Application"].GetTemporaryPath(), "picture.nrrd")
        sitk.WriteImage(sitk.JoinSeries(picture), path)
    return logics["Volumes"].AddArchetypeVolume(str(path), name, int(labels))


def paint(segmentationNode, segmentId):
    """What the scene sees of a stroke in the Segment Editor, whose segmentation keeps its first source volume.

    The editor sends the event itself. A labelmap that was loaded from a file sends none when it changes.
    """
    editor = slicer.mrmlScene.AddNewNodeByClass("vtkMRMLSegmentEditorNode")
    editor.SetAndObserveSegmentationNode(segmentationNode)
    editor.SetSelectedSegmentID(segmentId)
    editor.SetActiveEffectName("Paint")
    segmentationNode.GetSegmentation().InvokeEvent(slicer.vtkSegmentation.SourceRepresentationModified)
    slicer.mrmlScene.RemoveNode(editor)


def crop(volumeNode, radius, outputNode=None):
    """Crop Volume without interpolation, about the volume's centre. Returns that module's parameter node."""
    bounds = [0.0] * 6
    volumeNode.GetRASBounds(bounds)
    box = slicer.mrmlScene.AddNode(slicer.vtkMRMLMarkupsROINode())
    box.SetXYZ([(low + high) / 2 for low, high in zip(bounds[::2], bounds[1::2], strict=True)])
    box.SetRadiusXYZ(radius, radius, radius)
    choices = slicer.mrmlScene.AddNewNodeByClass("vtkMRMLCropVolumeParametersNode")
    choices.SetInputVolumeNodeID(volumeNode.GetID())
    choices.SetOutputVolumeNodeID(outputNode and outputNode.GetID())
    choices.SetROINodeID(box.GetID())
    choices.SetVoxelBased(True)
    assert logics["CropVolume"].Apply(choices) == 0
    return choices


def load_segmentation(path):
    node = logics["Segmentations"].LoadSegmentationFromFile(str(path))
    assert node, f"{path} could not be loaded"
    return node
