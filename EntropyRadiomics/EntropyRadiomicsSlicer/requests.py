"""From a call's arguments to a job for the worker, and from its answer to a result."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import slicer

from EntropyRadiomicsSlicer.errors import UserError
from EntropyRadiomicsSlicer.i18n import tr as _
from EntropyRadiomicsSlicer.locations import presetNames
from EntropyRadiomicsSlicer.process import packages
from EntropyRadiomicsSlicer.process.job import Job
from EntropyRadiomicsSlicer.process.queue import sharedQueue
from EntropyRadiomicsSlicer.process.worker import Request
from EntropyRadiomicsSlicer.scene import pairing
from EntropyRadiomicsSlicer.scene.export import ExportedCase, exportCase, sequencesOf
from EntropyRadiomicsSlicer.scene.patients import patientID
from EntropyRadiomicsSlicer.scene.results import Result

PathName = str | PathLike[str]
ProtocolChoice = PathName | Mapping[str, Any] | None
Widths = Sequence[float] | None


@dataclass
class Lesion:
    """The part of the scene that a request is about. It has `fingerprints` once it has been exported."""

    volumes: Any
    segmentationNode: Any
    segments: Sequence[str] | None
    patient: str | None = None
    needsSegments: bool = False
    needsAllSegments: bool = False
    fingerprints: Sequence[dict[str, Any]] = ()

    def name(self) -> str:
        """The patient's ID, as given or as the scene knows it, or else the first volume's name."""
        nodes = list(sequencesOf(self.volumes).values())
        return next(filter(None, map(patientID, nodes)), nodes[0].GetName()) if self.patient is None else self.patient

    def pairs(self) -> list[tuple[Any, Any]]:
        """Each volume's segmentation, or None, and the volume."""
        given, volumes = self.segmentationNode, sequencesOf(self.volumes)
        return [(given[name] if isinstance(given, Mapping) else given, node) for name, node in volumes.items()]

    def export(self, folder: Path) -> ExportedCase:
        if self.segmentationNode is None and (self.needsSegments or self.segments):
            raise UserError(_("Choose a segmentation."))
        case = exportCase(folder, self.volumes, self.segmentationNode, self.segments)
        case.warnings += filter(None, (pairing.contradiction(*pair) for pair in self.pairs() if pair[0]))
        if case.warnings and self.needsAllSegments:
            raise UserError("\n".join(case.warnings))
        self.fingerprints = case.fingerprints
        return case


def absolute(path: Any) -> Path | None:
    """The worker's working directory may not be the console's."""
    return Path(path).expanduser().absolute() if path else None


def protocolArguments(
    protocol: Any, outerRings: Sequence[float] | None = None, innerRings: Sequence[float] | None = None
) -> dict[str, Any]:
    isFile = protocol and not isinstance(protocol, Mapping) and protocol not in presetNames()
    source = absolute(protocol) if isFile and Path(protocol).expanduser().exists() else protocol
    rings = {"outer_rings": outerRings, "inner_rings": innerRings}
    changed = {key: widths for key, widths in rings.items() if widths is not None}
    return {"source": source, "changes": {"regions": changed} if changed else None}


def newStudyFolder(source: PathName) -> Path:
    """A folder beside the source that holds no finished study. An unfinished one is taken up again."""
    path, number = Path(source).expanduser().absolute(), 1
    stem = path.name.split(".")[0]
    while (path.with_name(f"{stem}-study-{number}") / "report.html").exists():
        number += 1
    return path.with_name(f"{stem}-study-{number}")


def cohortOptions(
    patient: str, labels: PathName | None, segments: Sequence[str] | None, jobs: int | None, scheduler: str | None
) -> dict[str, Any]:
    """The options of every call on a cohort, under the library's names."""
    return {"patient": patient, "labels": absolute(labels), "segment": segments, "jobs": jobs, "scheduler": scheduler}


def addTable(kind: str, name: str, page: dict[str, Any], lesion: Lesion | None = None) -> Any:
    """Take in the worker's page as a result, and return the node of its values."""
    return Result.add(kind, name, page, *((lesion.pairs(), lesion.fingerprints) if lesion else ())).valuesNode


def submit(
    task: str,
    title: str,
    arguments: Mapping[str, Any],
    receive: Callable[[Any], Any] | None = None,
    *,
    lesion: Lesion | None = None,
    wait: bool,
) -> Any:
    """Queue a task, behind an install if one is needed. The lesion is taken as it is now."""
    request = Request(sharedQueue().worker, task, title, dict(arguments), receive)
    try:
        if lesion:
            case = lesion.export(request.folder.path)
            request.arguments["case"], request.reword = asdict(case) | {"patient": lesion.name()}, case.reword
        if not packages.installed():
            _installation().whenDone(lambda install: request.finish(error=install.error) if install.error else None)
    except BaseException:
        request.folder.remove()
        raise
    if not request.done:
        sharedQueue().add(request)
    return request.wait() if wait else request


def ask(task: str, arguments: Mapping[str, Any], callback: Callable[[Job], None]) -> None:
    """Ask quietly for something that fills in a panel. The packages must be installed."""
    request = Request(sharedQueue().worker, task, _("Starting"), dict(arguments))
    request.quiet, request.usesScene = True, False
    request.whenDone(callback)
    sharedQueue().add(request)


def _installation() -> Job:
    """The install that is under way, or a new one if the user agrees."""
    for job in sharedQueue().jobs:
        if isinstance(job, packages.Install):
            return job
    if not hasattr(slicer, "app") or slicer.util.mainWindow() is None:
        raise UserError(_("The Python packages are not installed. Call logic.installDependencies() once."))
    question = _(
        "Entropy Radiomics needs some Python packages. They are downloaded from PyPI (about 200 MB) into a folder of "
        "their own, and Slicer itself is not changed:\n\n{folder}\n\nInstall them now?"
    )
    if not slicer.util.confirmOkCancelDisplay(question.format(folder=packages.folder())):
        raise UserError(_("Nothing was installed. With no internet, use a folder of wheels, under Python packages."))
    install = packages.Install(None)
    sharedQueue().add(install)
    return install
