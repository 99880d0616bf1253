"""The logic's calls on whole cohorts. `logic.Logic` describes the options that they share."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from EntropyRadiomicsSlicer.i18n import tr as _
from EntropyRadiomicsSlicer.requests import (
    PathName,
    ProtocolChoice,
    Widths,
    absolute,
    addTable,
    cohortOptions,
    newStudyFolder,
    protocolArguments,
    submit,
)
from EntropyRadiomicsSlicer.scene import database
from EntropyRadiomicsSlicer.scene import volumes as sceneVolumes
from EntropyRadiomicsSlicer.scene.results import Result


class CohortLogic:
    def extractCohort(
        self,
        cohort: PathName,
        output: PathName,
        *,
        protocol: ProtocolChoice = "default",
        patientColumn: str = "patient",
        labels: PathName | None = None,
        segments: Sequence[str] | None = None,
        keep: Sequence[str] = (),
        overwrite: bool = False,
        engine: str = "native",
        jobs: int | None = None,
        scheduler: str | None = None,
        wait: bool = True,
    ) -> Any:
        """Measure a cohort table or folder into the file `output`, and return its table node. A rerun resumes."""
        options = cohortOptions(patientColumn, labels, segments, jobs, scheduler)
        options |= {"keep": keep, "output": absolute(output), "overwrite": overwrite, "engine": engine}
        arguments = {"cohort": absolute(cohort), "protocol": protocolArguments(protocol), "options": options}
        receive = partial(addTable, "Study", _("Features of {name}").format(name=Path(cohort).name))
        return submit("extract_cohort", _("Measuring"), arguments, receive, wait=wait)

    def buildCohort(
        self,
        source: PathName | Sequence[str],
        output: PathName | None = None,
        *,
        image: str | Sequence[str] | Mapping[str, str] | None = None,
        mask: str | Sequence[str] | Mapping[str, str] | None = None,
        spacing: str | Sequence[float] | None = None,
        patientColumn: str = "patient",
        overwrite: bool = False,
        jobs: int | None = None,
        wait: bool = True,
    ) -> Any:
        """The cohort of a folder, or of a list of IDs in the DICOM database, as a table node. `output` saves it.

        The options are those of the `cohort` command, whose `--patient` is `patientColumn`.
        """
        folder = absolute(source) if isinstance(source, str | PathLike) else database.filesOf(source)
        options = {"output": absolute(output), "spacing": spacing, "patient": patientColumn, "overwrite": overwrite}
        arguments = {"folder": folder, "image": image, "mask": mask, "options": options | {"jobs": jobs}}
        receive = partial(addTable, "Build", _("Cohort"))
        return submit("build_cohort", _("Building the cohort"), arguments, receive, wait=wait)

    def loadCase(self, cohort: PathName, case: int | str, *, patientColumn: str = "patient", wait: bool = True) -> Any:
        """Load a cohort's case, by its number from 0 or by patient ID. Returns a `LoadedCase`."""
        arguments = {"cohort": absolute(cohort), "case": case, "options": {"patient": patientColumn}}
        return submit("load_case", _("Loading the case"), arguments, sceneVolumes.addCase, wait=wait)

    def checkCohort(
        self,
        cohort: PathName,
        *,
        protocol: ProtocolChoice = "default",
        patientColumn: str = "patient",
        labels: PathName | None = None,
        segments: Sequence[str] | None = None,
        jobs: int | None = None,
        scheduler: str | None = None,
        wait: bool = True,
    ) -> Any:
        """Read every case without measuring it, and return a table node of what was found."""
        options = cohortOptions(patientColumn, labels, segments, jobs, scheduler)
        arguments = {"cohort": absolute(cohort), "protocol": protocolArguments(protocol), "options": options}
        receive = partial(addTable, "Study", _("Check of {name}").format(name=Path(cohort).name))
        return submit("check_cohort", _("Checking"), arguments, receive, wait=wait)

    def runStudy(
        self,
        source: PathName,
        label: str | None = None,
        outputDirectory: PathName | None = None,
        *,
        positive: str | None = None,
        time: str | None = None,
        event: str | None = None,
        horizon: float | None = None,
        value: str | None = None,
        protocol: ProtocolChoice = None,
        outerRings: Widths = None,
        innerRings: Widths = None,
        patientColumn: str = "patient",
        labels: PathName | None = None,
        covariates: Sequence[str] = (),
        features: str | Sequence[str] = (),
        exclude: str | Sequence[str] = (),
        site: str | None = None,
        subgroups: Sequence[str] = (),
        segments: Sequence[str] | None = None,
        external: PathName | None = None,
        externalSite: str | None = None,
        secondReader: PathName | None = None,
        keep: Sequence[str] = (),
        overwrite: bool = False,
        engine: str = "native",
        jobs: int | None = None,
        scheduler: str | None = None,
        wait: bool = True,
    ) -> Any:
        """Fit and validate a model on a cohort or a feature table, and return its `Result`.

        It predicts the classes in `label`, survival from `time` and `event`, or a measured `value`.
        The study folder is by default a new one beside the source. The protocol is by default the one that measured
        a feature table, or else `auto`.
        """
        options = cohortOptions(patientColumn, labels, segments, jobs, scheduler)
        options |= {"label": label, "covariates": covariates, "site": site, "keep": keep, "engine": engine}
        options |= {"time": time, "event": event, "horizon": horizon, "value": value}
        options |= {"positive": positive, "features": features, "exclude": exclude}
        options |= {"external": absolute(external), "second_reader": absolute(secondReader)}
        options |= {"subgroups": subgroups, "external_site": externalSite}
        options |= {"output": absolute(outputDirectory or newStudyFolder(source)), "overwrite": overwrite}
        settings = protocolArguments(protocol, outerRings, innerRings)
        arguments = {"source": absolute(source), "protocol": settings, "options": options}
        receive = partial(Result.add, "Study", _("Study of {name}").format(name=label or time or value))
        return submit("run_study", _("Running the study"), arguments, receive, wait=wait)

    def runDemo(
        self,
        outputDirectory: PathName,
        *,
        protocol: ProtocolChoice = "auto",
        overwrite: bool = False,
        jobs: int | None = None,
        scheduler: str | None = None,
        wait: bool = True,
    ) -> Any:
        """Study a synthetic cohort, which is written to `phantoms` in the study folder. Returns its `Result`."""
        receive = partial(Result.add, "Study", _("Study of phantoms"))
        options = {"overwrite": overwrite, "jobs": jobs, "scheduler": scheduler}
        arguments = {"output": absolute(outputDirectory), "protocol": protocolArguments(protocol), "options": options}
        return submit("run_demo", _("Running the study"), arguments, receive, wait=wait)
