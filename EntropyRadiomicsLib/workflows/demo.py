"""A whole study of phantoms, to see the product work without any data."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path

from EntropyRadiomicsLib.core.files import guard_inputs
from EntropyRadiomicsLib.core.workers import Progress
from EntropyRadiomicsLib.protocol import ProtocolSource
from EntropyRadiomicsLib.workflows.phantoms import write_cohort
from EntropyRadiomicsLib.workflows.study import Study, run_study


def demo(
    directory: str | Path,
    *,
    protocol: ProtocolSource = "default",
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | bool | None = True,
) -> Study:
    """Write a synthetic cohort to `directory/phantoms`, study it, and make `directory` the study folder."""
    phantoms = Path(directory, "phantoms")
    guard_inputs([phantoms / "cohort.csv"], [])
    cohort = write_cohort(phantoms)
    study = run_study(cohort, "diagnosis", protocol=protocol, jobs=jobs, scheduler=scheduler, progress=progress)
    study = replace(study, synthetic=True)
    study.save(directory, progress=progress)
    return study
