"""A run's tables, charts and words: one subject-hierarchy folder, which is saved with the scene."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import slicer

from EntropyRadiomicsSlicer.errors import UserError
from EntropyRadiomicsSlicer.i18n import tr as _
from EntropyRadiomicsSlicer.scene import drawing, fingerprints, settings
from EntropyRadiomicsSlicer.scene.nodes import hasVoxels, referred, subjectHierarchy
from EntropyRadiomicsSlicer.scene.patients import whose
from EntropyRadiomicsSlicer.wording import forConsole


class _Nodes(Mapping[str, Any]):
    """Nodes by title, each of which is drawn when it is first asked for."""

    def __init__(self, numbers: dict[str, int], draw: Callable[[int], Any]) -> None:
        self._numbers, self._draw = numbers, draw

    def __getitem__(self, title: str) -> Any:
        return self._draw(self._numbers[title])

    def __contains__(self, title: object) -> bool:
        return title in self._numbers

    def __iter__(self) -> Iterator[str]:
        return iter(self._numbers)

    def __len__(self) -> int:
        return len(self._numbers)


class Result:
    """A view of a record node. That is a hidden text node, which refers to the tables and charts.

    Saving a scene rounds a table's numbers to six digits, but not text. So the record keeps the exact values.
    It also describes each table and chart, which becomes a node, and so a file to save, only when it is asked for.

    Attributes:
        summary, details, warnings: Sentences in plain words, which name options by the logic's keywords.
        asWritten: Those three by name, as the library wrote them.
        files: The text of the exact table and of the files beside it, by name.
        directory: A study's folder.
        subject: The names of the segmentation and the volumes that were measured, in a sentence.
        source: The cohort of a study or a check, or the model of a prediction.
        offers: Of a cohort that was built from DICOM, a title for each pattern that would choose a sequence.
    """

    def __init__(self, recordNode: Any) -> None:
        self.recordNode = recordNode
        record = json.loads(recordNode.GetText())
        if record.get("format", 1) > settings.FORMAT:
            raise UserError(_("A later version of this module made this result. Update the extension to read it."))
        self.name: str = re.sub(r" record(_\d+)?$", "", recordNode.GetName())
        self.asWritten: dict[str, list[str]] = {key: record[key] for key in ("summary", "details", "warnings")}
        self.summary, self.details, self.warnings = (list(map(forConsole, each)) for each in self.asWritten.values())
        self.files: dict[str, str] = record["files"]
        self.directory: str = record["directory"]
        self.hasReport: bool = record["has_report"]
        self.offers: dict[str, str] = record.get("offers", {})
        self.subject: str = record.get("subject", "")
        self.source: str = record.get("source", "")
        self._fingerprints: list[dict[str, Any]] = record.get("fingerprints", [])
        self._titles: list[str] = record["titles"]
        self._drawings: list[Any] = record.get("drawings") or [None] * len(self._titles)

    @property
    def tables(self) -> Mapping[str, Any]:
        """Table nodes by title."""
        return self._nodes(charts=False)

    @property
    def charts(self) -> Mapping[str, Any]:
        """Chart nodes by title."""
        return self._nodes(charts=True)

    @property
    def valuesNode(self) -> Any:
        """The table with one row for each region, as the command line writes it."""
        return self.recordNode.GetNodeReference("Values")

    @property
    def segmentationNode(self) -> Any:
        """The segmentation that was measured, if this is about one that is still in the scene."""
        return self.recordNode.GetNodeReference("Segmentation")

    @property
    def volumeNodes(self) -> list[Any]:
        return referred(self.recordNode, "Volume")

    def change(self) -> str:
        """A sentence if what was measured is still in the scene, and is no longer as it was then."""
        message = _("Out of date: “{name}” has changed since these values were measured.")
        for number, then in enumerate(self._fingerprints):
            segmentationNode, volumeNode = map(self.recordNode.GetNodeReference, _pairRoles(number))
            if not (volumeNode and hasVoxels(volumeNode)):
                continue
            if fingerprints.volumeHasChanged(then, volumeNode):
                return message.format(name=volumeNode.GetName())
            if segmentationNode and fingerprints.segmentsHaveChanged(then, segmentationNode, volumeNode):
                return message.format(name=segmentationNode.GetName())
        return ""

    def filtered(self, title: str, words: list[str]) -> Any:
        """A table node of the lines whose feature has all these words. One node serves every search."""
        node = self.recordNode.GetNodeReference("Filtered")
        if node is None:
            node = self._adopt(drawing.addTable({"columns": []}, f"{self.name} - {_('Filtered')}"), "Filtered")
        drawing.copyMatchingRows(self.tables[title], node, words, ("Measurement", "Feature"))
        return node

    def _nodes(self, *, charts: bool) -> _Nodes:
        numbers = {}
        for number, (title, description) in enumerate(zip(self._titles, self._drawings, strict=True)):
            node = self.recordNode.GetNodeReference(f"View{number}")
            if (node or description) and charts == (
                node.IsA("vtkMRMLPlotChartNode") if node else "series" in description
            ):
                numbers[title] = number
        return _Nodes(numbers, lambda number: self._draw(number, self._drawings[number]))

    def _draw(self, number: int, description: Any) -> Any:
        role = f"View{number}"
        if node := self.recordNode.GetNodeReference(role):
            return node
        name = f"{self.name} - {self._titles[number]}"
        if "series" not in description:
            return self._adopt(drawing.addTable(description, name), role)
        chart, parts = drawing.addChart(description, name)
        self._adopt(chart, role)
        hierarchy = subjectHierarchy()
        folder = hierarchy.GetItemChildWithName(self._folder(), "Chart data")
        folder = folder or hierarchy.CreateFolderItem(self._folder(), "Chart data")
        hierarchy.SetItemExpanded(folder, False)
        for part in parts:
            hierarchy.CreateItem(folder, part)
        return chart

    def _adopt(self, node: Any, role: str) -> Any:
        self.recordNode.SetNodeReferenceID(role, node.GetID())
        node.SetNodeReferenceID("EntropyRadiomicsRecord", self.recordNode.GetID())
        subjectHierarchy().CreateItem(self._folder(), node)
        return node

    def _folder(self) -> int:
        items = (node and subjectHierarchy().GetItemByDataNode(node) for node in (self.recordNode, self.valuesNode))
        item = next(filter(None, items), None)
        return subjectHierarchy().GetItemParent(item) if item else subjectHierarchy().GetSceneItemID()

    @classmethod
    def of(cls, node: Any) -> Result | None:
        """The result that a table or chart node belongs to."""
        recordNode = node.GetNodeReference("EntropyRadiomicsRecord")
        return cls(recordNode) if recordNode else None

    @classmethod
    def latest(cls, kind: str) -> Result | None:
        recordNode = settings.node(f"{kind}Result")
        return cls(recordNode) if recordNode else None

    @classmethod
    def add(
        cls,
        kind: str,
        name: str,
        page: dict[str, Any],
        pairs: Sequence[tuple[Any, Any]] = (),
        prints: Sequence[dict[str, Any]] = (),
    ) -> Result:
        """Draw the worker's page. It becomes the latest result of its kind, which the panels show.

        `pairs` has each segmentation and volume that was measured, and `prints` their fingerprints.
        """
        segmentationNode = pairs[0][0] if pairs else None
        volumeNodes = [volume for mask, volume in pairs if mask]
        hierarchy = subjectHierarchy()
        name = hierarchy.GenerateUniqueItemName(name)
        drawings, values = page["tables"] + page["charts"], page["values"]
        record = {key: page[key] for key in ("summary", "details", "warnings", "files", "directory", "has_report")}
        record |= {"format": settings.FORMAT, "offers": page.get("offers", {}), "source": page.get("source", "")}
        record["titles"] = [each["name"] for each in drawings]
        record["drawings"] = [None if number == values else each for number, each in enumerate(drawings)]
        record |= {"subject": _subject(volumeNodes, segmentationNode), "fingerprints": prints}
        recordNode = _addRecordNode(name, record)
        references = [("Segmentation", segmentationNode), *(("Volume", each) for each in volumeNodes)]
        for number, pair in enumerate(pairs):
            references += zip(_pairRoles(number), pair, strict=True)
        for role, node in references:
            if node and slicer.mrmlScene.IsNodePresent(node):
                recordNode.AddNodeReferenceID(role, node.GetID())
        hierarchy.CreateItem(hierarchy.CreateFolderItem(hierarchy.GetSceneItemID(), name), recordNode)
        result = cls(recordNode)
        recordNode.SetNodeReferenceID("Values", result._draw(values, drawings[values]).GetID())
        settings.setNode(f"{kind}Result", recordNode)
        return result


def _pairRoles(number: int) -> tuple[str, str]:
    """A pair has roles of its own, since a list of references closes up when a node is deleted."""
    return f"Pair{number}Segmentation", f"Pair{number}Volume"


def _subject(volumeNodes: Sequence[Any], segmentationNode: Any) -> str:
    if segmentationNode is None:
        return ""
    volumes = ", ".join(f"“{node.GetName()}”" + (f" ({whose(node)})" if whose(node) else "") for node in volumeNodes)
    return _("“{segmentation}” on {volumes}").format(segmentation=segmentationNode.GetName(), volumes=volumes)


def _addRecordNode(name: str, record: dict[str, Any]) -> Any:
    node = slicer.vtkMRMLTextNode()
    node.SetName(slicer.mrmlScene.GenerateUniqueName(f"{name} record"))
    node.SetHideFromEditors(True)
    node.SetForceCreateStorageNode(node.CreateStorageNodeNever)  # so that it is saved inside the scene's own file
    node.SetText(json.dumps(record))
    return slicer.mrmlScene.AddNode(node)
