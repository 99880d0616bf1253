"""The volumes, segmentation and segments that the user has chosen. By default, the scene's first case."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from EntropyRadiomicsSlicer.errors import UserError
from EntropyRadiomicsSlicer.i18n import tr as _
from EntropyRadiomicsSlicer.scene import pairing, settings
from EntropyRadiomicsSlicer.scene.export import sequenceName
from EntropyRadiomicsSlicer.scene.nodes import images, segmentations

_SEQUENCE, _COVARIATE = "Sequence", "PredictCovariate"
CASE_SETTINGS = (_COVARIATE, "UntickedSegments", "HasSegmentation", "HasVolume", "AddCase")
"""The starts of the keys that are about one patient."""


def volumeRole(number: int) -> str:
    return f"Volume{number + 1}"


def sequenceRole(name: str) -> str:
    """The role of the volume that a model knows by this name. A role cannot hold every character."""
    return f"{_SEQUENCE}{name.encode().hex()}"


def covariateKey(name: str) -> str:
    """The setting that holds this patient's value of a model's covariate."""
    return f"{_COVARIATE}{name.encode().hex()}"


def volumeCount() -> int:
    return settings.value("VolumeCount", 1)


def addVolume() -> None:
    settings.setNode(volumeRole(0), firstVolume())
    settings.setValue("VolumeCount", volumeCount() + 1)


def removeVolume() -> None:
    settings.setValue("VolumeCount", max(1, volumeCount() - 1))


def firstVolume() -> Any:
    """By default, the segmentation's own volume. Among several others, none is guessed."""
    if chosen := settings.node(volumeRole(0)) or pairing.volumeOf(segmentation()):
        return chosen
    nodes = images()
    return nodes[0] if len(nodes) == 1 or (nodes and segmentation() is None) else None


def chooseVolume(node: Any) -> None:
    """Choose the lone volume. If it is of another case, that case's segmentation comes with it."""
    if node is not None and node is not firstVolume() and not pairing.together(segmentation(), node):
        _forgetCovariates()
        own = [each for each in segmentations() if pairing.together(each, node)]
        if len(own) == 1:
            chooseSegmentation(own[0])
    settings.setNode(volumeRole(0), node)


def volumes() -> Any:
    """One volume node, or several by sequence name."""
    if volumeCount() == 1:
        return firstVolume()
    named = {}
    for role in map(volumeRole, range(volumeCount())):
        if (node := settings.node(role)) is None:
            raise UserError(_("Choose a volume in each row, or remove the last row."))
        name = settings.value(f"{role}Name").strip() or sequenceName(node)
        if name in named:
            raise UserError(_("Two volumes are named “{name}”. Give each its own name.").format(name=name))
        named[name] = node
    return named


def segmentation() -> Any:
    return settings.node("Segmentation") or next(iter(segmentations()), None)


def chooseSegmentation(node: Any) -> None:
    """Its own volume comes with it, so that one patient's mask is not laid on another's image."""
    if node is not segmentation():
        _leaveCase(segmentation(), node)
    settings.setNode("Segmentation", node)
    settings.setValue("HasSegmentation", node is not None)
    if volumeCount() == 1 and (own := pairing.volumeOf(node)):
        settings.setNode(volumeRole(0), own)


def followScene() -> None:
    """Hold on to the nodes in use, also where they are defaults, so that a deletion is seen as a change of case."""
    pairing.notePartners()
    if settings.node("Segmentation") is None and (node := segmentation()):
        if settings.value("HasSegmentation", False):
            _leaveCase(None, node)
        settings.setNode("Segmentation", node)
        settings.setValue("HasSegmentation", True)
    if settings.node("LastVolume") is not (volumeNode := firstVolume()) or (volumeNode is None and _hadVolume()):
        if _hadVolume() and not pairing.together(segmentation(), settings.node("LastVolume")):
            _forgetCovariates()
        settings.setNode("LastVolume", volumeNode)
        settings.setValue("HasVolume", volumeNode is not None)


def _hadVolume() -> bool:
    return settings.value("HasVolume", False)


def caseKey() -> tuple[Any, ...]:
    """Changes when the choice does."""
    return tuple(node and node.GetID() for node in (segmentation(), *_chosenVolumes(firstVolume())))


def _leaveCase(old: Any, new: Any) -> None:
    """Forget what goes with the old segmentation, which is None if it was deleted, and not with the new."""
    settings.setValue("UntickedSegments", [])
    lone = firstVolume() if old else settings.node("LastVolume")  # by now, the default is the new one's volume
    ofOld = [node for node in _chosenVolumes(lone) if old is None or pairing.together(old, node)]
    if not any(pairing.together(new, node) for node in ofOld):
        _forgetCovariates()
        if ofOld:
            _forgetVolumes()


def _chosenVolumes(lone: Any) -> list[Any]:
    return list(dict.fromkeys(filter(None, [lone, *map(settings.node, _volumeRoles())])))


def _volumeRoles() -> list[str]:
    return [*map(volumeRole, range(volumeCount())), *settings.roles(_SEQUENCE)]


def _forgetVolumes() -> None:
    """An empty control is asked for, whereas the last patient's volume would be used."""
    for role in _volumeRoles():
        settings.setNode(role, None)


def _forgetCovariates() -> None:
    for key in settings.keys(_COVARIATE):
        settings.setValue(key, "")


def allSegments() -> list[str]:
    node = segmentation()
    return list(node.GetSegmentation().GetSegmentIDs()) if node else []


def segments() -> list[str]:
    """The ticked IDs. The unticked ones are what is kept, so that a new segment starts ticked."""
    unticked = settings.value("UntickedSegments", [])
    return [key for key in allSegments() if key not in unticked]


def tickSegments(ticked: list[str]) -> None:
    settings.setValue("UntickedSegments", [key for key in allSegments() if key not in ticked])


def chooseCase(nodes: Mapping[str, Any], segmentationNode: Any) -> None:
    """Choose volumes, by sequence name, and their segmentation."""
    _forgetVolumes()
    _forgetCovariates()
    settings.setValue("UntickedSegments", [])
    settings.setValue("VolumeCount", len(nodes))
    chooseSegmentation(segmentationNode)
    for number, (name, node) in enumerate(nodes.items()):
        settings.setNode(volumeRole(number), node)
        settings.setValue(f"{volumeRole(number)}Name", name)
        if name:
            settings.setNode(sequenceRole(name), node)
