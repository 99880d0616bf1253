"""A whole study of phantoms, to see the product work without any data."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from EntropyRadiomicsLib.core.typed import as_meant
from EntropyRadiomicsLib.core.workers import Progress
from EntropyRadiomicsLib.protocol import ProtocolSource
from EntropyRadiomicsLib.workflows.extract import usable_protocol
from EntropyRadiomicsLib.workflows.phantoms import write_cohort
from EntropyRadiomicsLib.workflows.study import Study, run_study
from EntropyRadiomicsLib.workflows.study_folder import StudyFolder


def demo(
    directory: str | Path,
    *,
    protocol: ProtocolSource = "auto",
    overwrite: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | bool | None = True,
) -> Study:
    """Write a synthetic cohort to `directory/phantoms`, study it, and make `directory` the study folder.

    Example:
        >>> print(demo("demo"))
    """
    directory = as_meant(directory)
    usable_protocol(protocol, "native")
    StudyFolder(Path(directory), [protocol], overwrite=overwrite).guard()
    cohort = write_cohort(Path(directory, "phantoms"), overwrite=overwrite)
    study = run_study(cohort, "diagnosis", protocol=protocol, jobs=jobs, scheduler=scheduler, progress=progress)
    study = replace(study, synthetic=True)
    study.save(directory, overwrite=overwrite, progress=progress)
    return study
