"""A run's tables, charts and words: one subject-hierarchy folder, which is saved with the scene."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from typing import Any

import slicer

from EntropyRadiomicsSlicer.errors import UserError
from EntropyRadiomicsSlicer.i18n import tr as _
from EntropyRadiomicsSlicer.scene import drawing, settings


class Result:
    """A view of a record node. That is a hidden text node, which refers to the tables and charts.

    Saving a scene rounds a table's numbers to six digits, but not text. So the record keeps the exact values.

    Attributes:
        summary, details, warnings: Sentences in plain words.
        files: The text of the exact table and of the files beside it, by name.
        directory: A study's folder.
        subject: The names of the segmentation and the volumes that were measured, in a sentence.
        offers: Of a cohort that was built from DICOM, a title for each pattern that would choose a sequence.
    """

    def __init__(self, recordNode: Any) -> None:
        self.recordNode = recordNode
        record = json.loads(recordNode.GetText())
        if record.get("format", 1) > settings.FORMAT:
            raise UserError(_("A later version of this module made this result. Update the extension to read it."))
        self.name: str = re.sub(r" record(_\d+)?$", "", recordNode.GetName())
        self.summary: list[str] = record["summary"]
        self.details: list[str] = record["details"]
        self.warnings: list[str] = record["warnings"]
        self.files: dict[str, str] = record["files"]
        self.directory: str = record["directory"]
        self.hasReport: bool = record["has_report"]
        self.offers: dict[str, str] = record.get("offers", {})
        self.subject: str = record.get("subject", "")
        self._titles: list[str] = record["titles"]

    @property
    def tables(self) -> dict[str, Any]:
        """Table nodes by title."""
        return self._nodes("vtkMRMLTableNode")

    @property
    def charts(self) -> dict[str, Any]:
        """Chart nodes by title."""
        return self._nodes("vtkMRMLPlotChartNode")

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
        numbers = range(self.recordNode.GetNumberOfNodeReferences("Volume"))
        return list(filter(None, (self.recordNode.GetNthNodeReference("Volume", number) for number in numbers)))

    def _nodes(self, className: str) -> dict[str, Any]:
        nodes = ((title, self.recordNode.GetNodeReference(f"View{n}")) for n, title in enumerate(self._titles))
        return {title: node for title, node in nodes if node and node.IsA(className)}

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
        cls, kind: str, name: str, page: dict[str, Any], volumeNodes: Sequence[Any] = (), segmentationNode: Any = None
    ) -> Result:
        """Draw the worker's page. It becomes the latest result of its kind, which the panels show."""
        hierarchy = slicer.vtkMRMLSubjectHierarchyNode.GetSubjectHierarchyNode(slicer.mrmlScene)
        folder = hierarchy.CreateFolderItem(hierarchy.GetSceneItemID(), hierarchy.GenerateUniqueItemName(name))
        views = [drawing.addTable(table) for table in page["tables"]]
        charts = [drawing.addChart(chart) for chart in page["charts"]]
        views += [chart for chart, parts in charts]
        for node in views:
            hierarchy.CreateItem(folder, node)
        if charts:
            partsFolder = hierarchy.CreateFolderItem(folder, "Chart data")
            hierarchy.SetItemExpanded(partsFolder, False)
            for node in (part for chart, parts in charts for part in parts):
                hierarchy.CreateItem(partsFolder, node)

        record = {key: page[key] for key in ("summary", "details", "warnings", "files", "directory", "has_report")}
        record |= {"format": settings.FORMAT, "offers": page.get("offers", {})}
        record["titles"] = [view["name"] for view in page["tables"] + page["charts"]]
        record["subject"] = _subject(volumeNodes, segmentationNode)
        recordNode = _addRecordNode(name, record)
        for role, node in (("Segmentation", segmentationNode), *(("Volume", each) for each in volumeNodes)):
            if node and slicer.mrmlScene.IsNodePresent(node):
                recordNode.AddNodeReferenceID(role, node.GetID())
        for number, node in enumerate(views):
            recordNode.SetNodeReferenceID(f"View{number}", node.GetID())
            node.SetNodeReferenceID("EntropyRadiomicsRecord", recordNode.GetID())
        recordNode.SetNodeReferenceID("Values", views[page["values"]].GetID())
        hierarchy.CreateItem(folder, recordNode)
        settings.setNode(f"{kind}Result", recordNode)
        return cls(recordNode)


def _subject(volumeNodes: Sequence[Any], segmentationNode: Any) -> str:
    if segmentationNode is None:
        return ""
    volumes = ", ".join(f"“{node.GetName()}”" for node in volumeNodes)
    return _("“{segmentation}” on {volumes}").format(segmentation=segmentationNode.GetName(), volumes=volumes)


def _addRecordNode(name: str, record: dict[str, Any]) -> Any:
    node = slicer.vtkMRMLTextNode()
    node.SetName(slicer.mrmlScene.GenerateUniqueName(f"{name} record"))
    node.SetHideFromEditors(True)
    node.SetForceCreateStorageNode(node.CreateStorageNodeNever)  # so that it is saved inside the scene's own file
    node.SetText(json.dumps(record))
    return slicer.mrmlScene.AddNode(node)
