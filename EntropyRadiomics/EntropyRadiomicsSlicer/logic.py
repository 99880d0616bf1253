"""Everything that the panels do, for Slicer's Python console and for scripts."""

from __future__ import annotations

import logging
from collections.abc import Mapping, Sequence
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from EntropyRadiomicsSlicer.cohorts import CohortLogic
from EntropyRadiomicsSlicer.errors import UserError
from EntropyRadiomicsSlicer.i18n import tr as _
from EntropyRadiomicsSlicer.process import packages
from EntropyRadiomicsSlicer.process.queue import sharedQueue
from EntropyRadiomicsSlicer.requests import (
    Lesion,
    PathName,
    ProtocolChoice,
    Widths,
    absolute,
    addTable,
    cohortOptions,
    protocolArguments,
    submit,
)
from EntropyRadiomicsSlicer.scene import volumes as sceneVolumes
from EntropyRadiomicsSlicer.scene.results import Result


class Logic(CohortLogic):
    """Each call returns when its work is done, and the application stays responsive meanwhile.

    With `wait=False` a call returns its `Job` at once. A call that is refused raises `UserError`.

    These options mean the same everywhere:
        volumes: A volume node, a list of them, or a mapping from sequence names to them.
        segmentationNode: One node, or a mapping from sequence names to nodes.
        segments: Segment IDs or names; all segments by default.
        protocol: A preset's name, a protocol file, a PyRadiomics parameter file or a mapping of settings.
        outerRings, innerRings: Widths in millimetres that replace the protocol's rings; `[]` for none.
        patientColumn: The cohort's column of patient IDs.
        labels: A second table, whose columns are joined to the cohort on the patient ID.
        keep: Columns to carry into the feature table although they name a person.
        overwrite: Also replace files that are not earlier outputs of the same kind; never an input.
        engine: "reference" computes with the real PyRadiomics and EntropyHub, if they are among the packages.
        jobs, scheduler: The cores to use, all by default, or the address of a Dask scheduler.
    """

    def dependenciesInstalled(self) -> bool:
        return packages.installed()

    def installDependencies(self, wheelFolder: PathName | None = None, *, wait: bool = True) -> Any:
        """Install the Python packages into a private folder, from the internet or from a folder of wheels."""
        job = packages.Install(absolute(wheelFolder))
        sharedQueue().shutDown()
        sharedQueue().add(job)
        return job.wait() if wait else job

    def cancel(self) -> None:
        """Stop all work, and every process that does it."""
        sharedQueue().cancelAll()

    def extract(
        self,
        volumes: Any,
        segmentationNode: Any = None,
        *,
        segments: Sequence[str] | None = None,
        protocol: ProtocolChoice = "default",
        outerRings: Widths = None,
        innerRings: Widths = None,
        patient: str | None = None,
        engine: str = "native",
        jobs: int | None = None,
        wait: bool = True,
    ) -> Any:
        """Measure the segments, or else the whole volume, and return a table node with one row for each.

        `patient` fills the column of that name. By default it is the ID that the scene knows, or the volume's name.
        """
        lesion = Lesion(volumes, segmentationNode, segments, patient)
        arguments = {"protocol": protocolArguments(protocol, outerRings, innerRings)}
        arguments |= {"options": {"engine": engine, "jobs": jobs}}
        receive = partial(addTable, "Measure", _("Features of {name}").format(name=lesion.name()), lesion=lesion)
        return submit("extract_case", _("Measuring"), arguments, receive, lesion=lesion, wait=wait)

    def resultOf(self, node: Any) -> Result:
        """The tables, charts, summary and warnings that came with a table or chart node."""
        result = Result.of(node)
        if result is None:
            raise UserError(_("“{name}” is not a result of this module.").format(name=node.GetName()))
        return result

    def exportTable(self, tableNode: Any, path: PathName, *, overwrite: bool = False, wait: bool = True) -> Any:
        """Write a result's values at full precision to a .csv, .tsv or .xlsx file, even from a reopened scene."""
        result = tableNode if isinstance(tableNode, Result) else self.resultOf(tableNode)
        if not result.files:
            raise UserError(_("These results are already saved, in {folder}.").format(folder=result.directory))
        if change := result.change():
            logging.warning("%s", change)
        arguments = {"files": result.files, "path": absolute(path), "options": {"overwrite": overwrite}}
        return submit("export_table", _("Exporting"), arguments, wait=wait)

    def featureMap(
        self,
        volumeNode: Any,
        segmentationNode: Any,
        feature: str,
        *,
        radius: int | None = None,
        segments: Sequence[str] | None = None,
        protocol: ProtocolChoice = "default",
        jobs: int | None = None,
        wait: bool = True,
    ) -> Any:
        """A volume node of the feature in a window that slides over the segments, with its colours and legend."""
        lesion = Lesion([volumeNode], segmentationNode, segments, needsSegments=True)
        options = {"feature": feature, "radius": radius, "jobs": jobs}
        arguments = {"protocol": protocolArguments(protocol), "options": options}
        receive = partial(sceneVolumes.addMap, feature, volumeNode)
        return submit("map_feature", _("Mapping"), arguments, receive, lesion=lesion, wait=wait)

    def addCaseToCohort(
        self,
        cohort: PathName,
        volumes: Any,
        segmentationNode: Any,
        *,
        patient: str,
        columns: Mapping[str, str],
        segments: Sequence[str] | None = None,
        patientColumn: str = "patient",
        replace: bool = False,
        wait: bool = True,
    ) -> Any:
        """Save the case beside a .csv cohort table, which is made if need be, and add a row for each segment.

        `columns` holds the label and any covariates, as in `{"diagnosis": "benign"}`. Returns the number of patients.
        """
        lesion = Lesion(volumes, segmentationNode, segments, patient, needsSegments=True, needsAllSegments=True)
        cells = {name: str(cell) for name, cell in columns.items()}
        arguments = {"cohort": absolute(cohort), "cells": cells, "replace": replace, "column": patientColumn}
        return submit("add_case", _("Adding the case"), arguments, lesion=lesion, wait=wait)

    def predict(
        self,
        model: PathName,
        volumes: Any,
        segmentationNode: Any = None,
        *,
        segments: Sequence[str] | None = None,
        covariates: Mapping[str, Any] | None = None,
        patientColumn: str = "patient",
        label: str | None = None,
        event: str | None = None,
        labels: PathName | None = None,
        output: PathName | None = None,
        overwrite: bool = False,
        jobs: int | None = None,
        scheduler: str | None = None,
        wait: bool = True,
    ) -> Any:
        """A table node of predictions. In place of `volumes` may stand a cohort's or feature table's path."""
        isPath = isinstance(volumes, str | PathLike)
        lesion = None if isPath else Lesion(volumes, segmentationNode, segments)
        options = cohortOptions(patientColumn, labels, segments if isPath else None, jobs, scheduler)
        options |= {"covariates": dict(covariates or {}), "label": label, "event": event}
        options |= {"output": absolute(output), "overwrite": overwrite}
        arguments = {"model": absolute(model), "source": absolute(volumes) if isPath else None, "options": options}
        name = _("Prediction for {name}").format(name=lesion.name() if lesion else Path(volumes).name)
        receive = partial(addTable, "Predict", name, lesion=lesion)
        return submit("predict", _("Predicting"), arguments, receive, lesion=lesion, wait=wait)
