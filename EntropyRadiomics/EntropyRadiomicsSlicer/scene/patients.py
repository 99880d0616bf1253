"""Whose a node is, and of which examination, as far as DICOM, the Data module or a cohort says."""

from __future__ import annotations

from typing import Any

from EntropyRadiomicsSlicer.i18n import tr as _
from EntropyRadiomicsSlicer.scene.nodes import drawnOn, fileOf, subjectHierarchy

PATIENT_ATTRIBUTE = "EntropyRadiomics.Patient"
"""On the nodes of a cohort's case, the patient's ID."""
CASE_ATTRIBUTE = "EntropyRadiomics.Case"
"""On the nodes of a cohort's case, a value that they alone share."""


def _ancestor(node: Any, level: str) -> int:
    """The subject or study that the node is filed under in the Data module, as DICOM data always are; or 0."""
    item = subjectHierarchy().GetItemByDataNode(node)
    return subjectHierarchy().GetItemAncestorAtLevel(item, level) if item else 0


def patientOf(node: Any) -> str | int:
    subject = _ancestor(node, "Patient")
    dicomID = subjectHierarchy().GetItemAttribute(subject, "DICOM.PatientID") if subject else ""
    return node.GetAttribute(PATIENT_ATTRIBUTE) or dicomID or subject


def patientID(node: Any) -> str:
    """The ID in a cohort or in DICOM, or the name that the user gave its subject in the Data module; or nothing."""
    if isinstance(patient := patientOf(node), str):
        return patient
    name = subjectHierarchy().GetItemName(patient) if patient else ""
    return "" if name.startswith("NewSubject") else name


def whose(volumeNode: Any) -> str:
    """The patient's ID unless its name has that, or else its file and folder. Patients' nodes often share a name."""
    if patient := patientID(volumeNode):
        return "" if patient in volumeNode.GetName().split() else _("patient {patient}").format(patient=patient)
    file = fileOf(volumeNode)
    return str(file.relative_to(file.parent.parent)) if file else ""


def ofTwoPatients(segmentationNode: Any, volumeNode: Any) -> bool:
    source = drawnOn(segmentationNode)
    ours, theirs = patientOf(segmentationNode) or (source and patientOf(source)), patientOf(volumeNode)
    return bool(ours and theirs and ours != theirs)


def examinationOf(node: Any) -> str | int:
    """Not the patient alone, where there are studies: last year's outline does not fit this year's scan."""
    return node.GetAttribute(CASE_ATTRIBUTE) or _ancestor(node, "Study") or _ancestor(node, "Patient")


def ofOneExamination(node: Any, volumeNode: Any) -> bool:
    """`node` is a segmentation or another volume."""
    source = drawnOn(node)
    ours = examinationOf(node) or (source and examinationOf(source))
    return bool(ours) and ours == examinationOf(volumeNode)
