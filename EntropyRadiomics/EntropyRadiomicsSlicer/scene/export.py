"""Writes the scene's volumes and segments as the files of one case."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import slicer
from numpy.typing import NDArray

from EntropyRadiomicsSlicer.errors import UserError
from EntropyRadiomicsSlicer.i18n import tr as _
from EntropyRadiomicsSlicer.scene import database, fingerprints
from EntropyRadiomicsSlicer.scene.grids import NEGLIGIBLE_DISTORTION, Grid, asInFile, distortion
from EntropyRadiomicsSlicer.scene.nodes import dicomAttribute, hasVoxels, uncropped
from EntropyRadiomicsSlicer.scene.segments import Mask, maskOnGrid

MODALITY_ATTRIBUTE = "EntropyRadiomics.Modality"


@dataclass
class ExportedCase:
    """The files by sequence name, each segment's colour by its name, and what the user should know.

    Attributes:
        pets: For each PET that the worker is to put in SUV, its image, its DICOM files and what to say if it cannot.
        fingerprints: One for each volume.
    """

    images: dict[str, str] = field(default_factory=dict)
    masks: dict[str, str] = field(default_factory=dict)
    colours: dict[str, list[float]] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    nodeNames: dict[str, str] = field(default_factory=dict)
    pets: list[dict[str, Any]] = field(default_factory=list)
    fingerprints: list[dict[str, Any]] = field(default_factory=list)

    def reword(self, refusal: str) -> str:
        """The library's refusal, with nodes in place of the temporary files, and Slicer's way to a PET in SUV."""
        files = "|".join(map(re.escape, self.nodeNames))
        refusal = re.sub(files, lambda match: f"“{self.nodeNames[match[0]]}”", refusal)
        return f"{refusal}\n\n{_wayToSuv()}" if "cannot be in SUV" in refusal else refusal


def exportCase(folder: Path, volumes: Any, segmentations: Any, segments: Sequence[str] | None) -> ExportedCase:
    """Each volume gets the segments on its own grid. An unusable segment is left out, and named in a warning.

    `segmentations` is one node for all volumes, a node for each by sequence name, or None.
    """
    case = ExportedCase()
    for number, (sequence, volumeNode) in enumerate(sequencesOf(volumes).items()):
        if segmentations is not None:
            node: Any = segmentations.get(sequence) if isinstance(segmentations, Mapping) else segmentations
            chosen = _chosenSegments(node, segments)
            case.colours |= {name: list(node.GetSegmentation().GetSegment(chosen[name]).GetColor()) for name in chosen}
            masks = _usableMasks(node, chosen, volumeNode, case.warnings)
            if not masks:
                raise UserError("\n".join(case.warnings))
            usable = {chosen[name]: mask for name, mask in masks.items()}
            case.fingerprints.append(fingerprints.take(volumeNode, node, chosen.values(), usable))
            case.masks[sequence] = _writeMasks(folder / f"mask{number}.seg.nrrd", masks, volumeNode, case.colours)
            case.nodeNames[Path(case.masks[sequence]).name] = node.GetName()
        else:
            case.fingerprints.append(fingerprints.take(volumeNode, None, (), {}))
        case.images[sequence] = _writeImage(folder / f"image{number}.mha", volumeNode)
        case.nodeNames[Path(case.images[sequence]).name] = volumeNode.GetName()
        _notePet(case, Path(case.images[sequence]), volumeNode)
        case.warnings += _geometryWarnings(volumeNode)
    return case


def sequencesOf(volumes: Any) -> dict[str, Any]:
    """Volume nodes by sequence name, from a node, a list of nodes or such a mapping. A lone volume has no name."""
    nodes = list(volumes.values()) if isinstance(volumes, Mapping) else volumes
    nodes = nodes if isinstance(nodes, list | tuple) else [nodes]
    if not nodes or not all(isinstance(node, slicer.vtkMRMLScalarVolumeNode) for node in nodes):
        raise UserError(_("Choose a volume."))
    for node in nodes:
        if not hasVoxels(node):
            raise UserError(_("Volume “{volume}” holds no image.").format(volume=node.GetName()))
    if isinstance(volumes, Mapping):
        return dict(volumes)
    if len(nodes) == 1:
        return {"": nodes[0]}
    return dict(zip(_distinct((sequenceName(node) for node in nodes), "{name}-{count}"), nodes, strict=True))


def sequenceName(volumeNode: Any) -> str:
    """The node's name as the start of a column name."""
    return re.sub(r"[\W_]+", "-", volumeNode.GetName()).strip("-") or "volume"


def _distinct(names: Iterable[str], pattern: str) -> list[str]:
    result: list[str] = []
    for name in names:
        candidate, count = name, 1
        while candidate.casefold() in map(str.casefold, result):
            count += 1
            candidate = pattern.format(name=name, count=count)
        result.append(candidate)
    return result


def _chosenSegments(segmentationNode: Any, wanted: Sequence[str] | None) -> dict[str, str]:
    """Segment IDs by distinct names, which do not depend on the choice. `wanted` holds IDs or names."""
    if not isinstance(segmentationNode, slicer.vtkMRMLSegmentationNode):
        raise UserError(_("Choose a segmentation. Import a labelmap into one in the Segmentations module."))
    segmentation = segmentationNode.GetSegmentation()
    ids = list(segmentation.GetSegmentIDs())
    names = [" ".join((segmentation.GetSegment(each).GetName() or "").split()) or each for each in ids]
    byName = dict(zip(_distinct(names, "{name} ({count})"), ids, strict=True))
    wanted = ids if wanted is None else [wanted] if isinstance(wanted, str) else wanted
    for each in wanted:
        if each not in ids and each not in byName:
            message = _("There is no segment “{segment}”. The segments are: {names}.")
            raise UserError(message.format(segment=each, names=", ".join(byName)))
    if not wanted:
        raise UserError(_("No segment is chosen. Tick one, or draw one in the Segment Editor."))
    wantedIds = {each if each in ids else byName[each] for each in wanted}
    return {name: segmentId for name, segmentId in byName.items() if segmentId in wantedIds}


def _usableMasks(segmentationNode: Any, chosen: dict[str, str], volume: Any, warnings: list[str]) -> dict[str, Mask]:
    masks = {}
    for name, segmentId in chosen.items():
        try:
            masks[name] = maskOnGrid(segmentationNode, segmentId, volume)
        except UserError as error:
            if str(error) not in warnings:
                warnings.append(str(error))
    return masks


def _notePet(case: ExportedCase, image: Path, volumeNode: Any) -> None:
    """Slicer loads PET in the scanner's units unless an extension converts it, while the library reads it as SUV.

    A clone has no modality in the subject hierarchy. If its voxels have changed, the user may have converted them, so
    only values that cannot be SUV are refused. Cropping converts nothing.
    """
    name, original = volumeNode.GetName(), uncropped(volumeNode)
    if not _isPet(volumeNode) or _saysSuv(volumeNode) or _saysSuv(original):
        return
    warning = _("PET volume “{volume}” is not in SUV, so its values cannot be compared between patients.")
    warnings = [f"{warning.format(volume=name)} {_wayToSuv()}"] if dicomAttribute(original, "Modality") else []
    if files := database.filesOfVolume(volumeNode):
        case.pets.append({"name": name, "image": str(image), "files": files, "otherwise": warnings})
        case.nodeNames[image.with_suffix(".dicom").name] = name
    else:
        case.warnings += warnings


def _isPet(volumeNode: Any) -> bool:
    """One from the DICOM module, or a clone or a crop of one."""
    nodes = volumeNode, uncropped(volumeNode)
    return any((dicomAttribute(node, "Modality") or database.modalityOfVolume(node)) == "PT" for node in nodes)


def _saysSuv(volumeNode: Any) -> bool:
    units = volumeNode.GetVoxelValueUnits()
    return bool(units and "SUV" in (units.GetCodeValue() or ""))


def _wayToSuv() -> str:
    return _(
        "A PET is converted to SUV only while its voxels are as the DICOM module loaded them, and its files are in the "
        "DICOM database. Load it again from there, or build a cohort from DICOM and open it under “Look at a case”."
    )


def _geometryWarnings(volumeNode: Any) -> list[str]:
    """The DICOM module loads uneven or tilted slices on an even grid, under a transform that only its name marks."""
    transformNode = volumeNode.GetParentTransformNode()
    if transformNode is None or " acquisition transform" not in (transformNode.GetName() or ""):
        return []
    if distortion(volumeNode) <= NEGLIGIBLE_DISTORTION:
        return []
    message = _(
        "Volume “{volume}” has uneven or tilted slices, which Slicer corrects only in the views, so its shapes and "
        "sizes are wrong. Right-click its transform icon in the Data module, and choose Harden transform."
    )
    return [message.format(volume=volumeNode.GetName())]


def _writeImage(path: Path, volumeNode: Any) -> str:
    """MHA, unlike NRRD, keeps the spacing apart from the directions, and so exact."""
    modality = volumeNode.GetAttribute(MODALITY_ATTRIBUTE) or dicomAttribute(volumeNode, "Modality")
    modality = modality or ("PT" if _isPet(volumeNode) else "")
    header = {"0008|0060": modality} if modality else {}
    return _write(path, *asInFile(volumeNode), header)


def _writeMasks(path: Path, masks: dict[str, Mask], volumeNode: Any, colours: dict[str, list[float]]) -> str:
    """A layered .seg.nrrd of the segments' common box. Segments share a layer unless they overlap."""
    start = np.min([mask.start for mask in masks.values()], axis=0)
    shape: NDArray[Any] = np.max([mask.stop for mask in masks.values()], axis=0) - start
    layers: list[NDArray[Any]] = []
    header: dict[str, str] = {}
    for number, (name, mask) in enumerate(masks.items()):
        box = tuple(map(slice, mask.start - start, mask.stop - start))
        layer = next((n for n, labels in enumerate(layers) if not labels[box][mask.voxels].any()), len(layers))
        if layer == len(layers):
            layers.append(np.zeros(shape, np.min_scalar_type(len(masks))))
        layers[layer][box][mask.voxels] = number + 1
        fields = {"ID": f"Segment_{number + 1}", "Name": name, "Layer": layer, "LabelValue": number + 1}
        fields["Color"] = " ".join(map(str, colours[name]))
        fields["Extent"] = " ".join(f"{side.start} {side.stop - 1}" for side in box[::-1])
        header |= {f"Segment{number}_{key}": str(value) for key, value in fields.items()}
    array = np.stack(layers, axis=-1) if len(layers) > 1 else layers[0]
    return _write(path, array, Grid.of(volumeNode).startingAt(start[::-1]), header)


def _write(path: Path, array: NDArray[Any], grid: Grid, header: dict[str, str]) -> str:
    import SimpleITK as sitk

    image = sitk.GetImageFromArray(array, isVector=array.ndim == 4)
    image.SetSpacing(grid.spacing.tolist())
    image.SetDirection(grid.directions.ravel().tolist())
    image.SetOrigin(grid.origin.tolist())
    for key, value in header.items():
        image.SetMetaData(key, value)
    try:
        sitk.WriteImage(image, str(path))
    except RuntimeError as error:
        message = _("A temporary file could not be written in {folder}. Is the disk full?")
        raise UserError(message.format(folder=path.parent)) from error
    return str(path)
