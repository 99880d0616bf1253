"""The patients in Slicer's DICOM database, and their files."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import slicer

from EntropyRadiomicsSlicer.errors import UserError
from EntropyRadiomicsSlicer.i18n import tr as _


def _database() -> Any:
    """The DICOM module sets it, once the application has started."""
    database = getattr(slicer, "dicomDatabase", None)
    return database if database is not None and database.isOpen else None


def patientKeys() -> tuple[str, ...]:
    """The database's own numbers for its patients, which are quick to ask for."""
    return tuple(database.patients()) if (database := _database()) is not None else ()


def patientsByID() -> dict[str, list[str]]:
    """The keys of each patient ID. There are several where people of different names have one ID."""
    patients: dict[str, list[str]] = {}
    for key in patientKeys():
        patients.setdefault(_database().fieldForPatient("PatientID", key).strip(), []).append(key)
    return patients


def filesOfVolume(volumeNode: Any) -> list[str]:
    """The files that the DICOM module loaded it from, or none unless they are all still there."""
    files = [_database().fileForInstance(instance) for instance in _instances(volumeNode)]
    return files if all(file and Path(file).is_file() for file in files) else []


def modalityOfVolume(volumeNode: Any) -> str:
    """That of the files which it names. A copy names them too, whatever was done to it since."""
    return "".join(_database().instanceValue(first, "0008,0060") for first in _instances(volumeNode)[:1])


def _instances(volumeNode: Any) -> list[str]:
    named = None if _database() is None else volumeNode.GetAttribute("DICOM.instanceUIDs")
    return list(dict.fromkeys((named or "").split()))


def filesOf(patientIDs: Sequence[str]) -> dict[str, list[str]]:
    if not patientIDs:
        raise UserError(_("Choose the patients. To have them listed, import them in the DICOM module."))
    database, known, files = _database(), patientsByID(), {}
    for patient in patientIDs:
        if patient not in known:
            raise UserError(_("The DICOM database has no patient with the ID “{id}”.").format(id=patient))
        if not patient or len(known[patient]) > 1:
            problem = _("The ID “{id}” does not name one patient. Leave it out, or build the cohort from folders.")
            raise UserError(problem.format(id=patient))
        studies = database.studiesForPatient(known[patient][0])
        series = [one for study in studies for one in database.seriesForStudy(study)]
        files[patient] = [file for one in series for file in database.filesForSeries(one) if file]
    return files
