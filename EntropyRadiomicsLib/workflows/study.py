"""A study: from a cohort or a feature table to a validated model and its folder."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from EntropyRadiomicsLib.core.case import Engine
from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.files import guard_inputs, replacing, same_file
from EntropyRadiomicsLib.core.workers import Progress, Workers
from EntropyRadiomicsLib.extraction.table import FeatureTable, companions
from EntropyRadiomicsLib.io.cohort.table import Cohort
from EntropyRadiomicsLib.learning.analysis import analyse
from EntropyRadiomicsLib.learning.model.provenance import Provenance, shared_segments
from EntropyRadiomicsLib.learning.results import StudyResult
from EntropyRadiomicsLib.protocol import Protocol, ProtocolSource, protocol_yaml
from EntropyRadiomicsLib.stats.intervals import Estimate
from EntropyRadiomicsLib.workflows.extract import usable_protocol
from EntropyRadiomicsLib.workflows.predict import Model
from EntropyRadiomicsLib.workflows.progress import shown
from EntropyRadiomicsLib.workflows.sources import segment_names
from EntropyRadiomicsLib.workflows.study_inputs import Roles, StudyInputs, Table

_WRITTEN = ("report.html", "predictions.csv", "results.json", "results.xlsx", "protocol.yaml", "model.ermodel")


@dataclass(frozen=True, eq=False, repr=False)
class Study:
    """A finished study. `print(study)` gives its conclusion and warnings, and `save` writes its folder."""

    result: StudyResult
    table: FeatureTable
    model: Model
    protocol: Protocol
    cohort: Cohort | None = None
    inputs: tuple[object, ...] = ()
    jobs: int | None = None
    synthetic: bool = False

    @property
    def auc(self) -> Estimate:
        """The nested, patient-level AUC with its 95% interval."""
        return self.result.headline.auc

    @property
    def accuracy(self) -> Estimate:
        return self.result.headline.accuracy

    @property
    def predictions(self) -> pd.DataFrame:
        """Each patient's out-of-fold prediction."""
        return self.result.headline.predictions

    @property
    def failures(self) -> list[str]:
        """A message for each case that could not be measured."""
        return self.table.failures

    @property
    def conclusion(self) -> str:
        """What the study found, in plain words."""
        from EntropyRadiomicsLib.report.conclusion import conclusion

        return "\n".join(conclusion(self.result, synthetic=self.synthetic))

    def __repr__(self) -> str:
        failed = [f"Some cases could not be measured: `failures` lists {len(self.failures):,}."] * bool(self.failures)
        return "\n".join([self.conclusion, *(f"Warning: {text}" for text in (*failed, *self.result.warnings))])

    def save(self, directory: str | Path, *, progress: Progress | bool | None = True) -> Path:
        """Write the study folder, and return the path of its report."""
        from EntropyRadiomicsLib.report.folder import write_report
        from EntropyRadiomicsLib.workflows.overlays import mask_overlays

        directory = Path(directory)
        _guard_folder(directory, self.inputs, source_is_kept=self.cohort is None)
        if not same_file(self.inputs[0], directory / "features.csv"):
            self.table.save(directory / "features.csv")
        with replacing(directory / "protocol.yaml") as partial:
            partial.write_text(protocol_yaml(self.protocol), encoding="utf-8")
        self.model.trained.save(directory / "model.ermodel")
        with shown(progress) as callback:
            workers = Workers(self.jobs, progress=callback)
            overlays = mask_overlays(self.cohort.cases, self.protocol, workers) if self.cohort else []
            write_report(
                directory,
                self.result,
                protocol=self.protocol,
                table=self.table,
                overlays=overlays,
                synthetic=self.synthetic,
                workers=workers,
            )
        return directory / "report.html"


def run_study(
    source: Table,
    label: str,
    *,
    protocol: ProtocolSource | None = None,
    patient: str = "patient",
    covariates: str | Sequence[str] = (),
    site: str | None = None,
    segment: str | Sequence[str] | None = None,
    labels: str | Path | None = None,
    external: Table | None = None,
    second_reader: Table | None = None,
    output: str | Path | None = None,
    engine: Engine = "native",
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | bool | None = True,
    cache: Path | None = None,
) -> Study:
    """Measure a cohort, or read a feature table, then fit and validate a classifier.

    Args:
        source: A cohort (a table or a folder) or a feature table. Either may be a DataFrame.
        label: The column to predict. `segment` makes each segment's name its label.
        protocol: By default the one that measured the feature table, or else `default`.
        covariates: Clinical columns to use as predictors beside the features.
        site: The column that names each patient's hospital or scanner.
        labels: A second table whose columns are joined on the patient ID.
        external: A cohort or feature table on which the final model is tested, and from which nothing is learned.
        second_reader: The same cases with another reader's masks, for a protocol's robustness filter.
        output: The study folder to write. A stopped run then resumes from the cases that it had finished.
        cache: Where finished cases are kept; by default in the study folder, if there is one.

    The other options are those of `extract`.

    Example:
        >>> study = run_study("cohort.csv", label="diagnosis")
        >>> study.save("out")
    """
    names = covariates.split(",") if isinstance(covariates, str) else covariates
    roles = Roles(label, patient, tuple(name.strip() for name in names if name.strip()), site)
    chosen = None if protocol is None else usable_protocol(protocol, engine)
    inputs = StudyInputs.read(source, external, second_reader, roles, chosen, labels=labels, segment=segment)
    paths = (source, protocol, labels, external, second_reader, *inputs.files())
    if output is not None:
        _guard_folder(Path(output), paths, source_is_kept=inputs.cohort is None)
        cache = cache or companions(Path(output, "features.csv")).cache
    with shown(progress) as callback:
        workers = Workers(jobs, scheduler, callback)
        found = inputs.measure(workers, engine, cache)
        result, trained = analyse(
            found.data,
            inputs.protocol,
            workers=workers,
            external=found.external,
            augmented=found.augmented,
            repeats=found.repeats,
        )
        provenance = Provenance(
            patient, found.table.stamp, shared_segments(found.table.frame), bool(segment_names(segment))
        )
        model = Model(replace(trained, measures_images=found.table.protocol is not None, provenance=provenance))
        result = replace(result, warnings=(*inputs.warnings, *result.warnings))
        study = Study(result, found.table, model, inputs.protocol, inputs.cohort, paths, jobs)
        if output is not None:
            study.save(output, progress=callback)
    return study


def _guard_folder(directory: Path, inputs: Sequence[object], *, source_is_kept: bool) -> None:
    """A feature table may be studied in place: `features.csv` is then left as it is."""
    if directory.is_file():
        raise InputError(f"The study folder {directory} is a file. Give a folder.")
    table = directory / "features.csv"
    in_place = source_is_kept and same_file(inputs[0], table)
    guard_inputs([directory / name for name in _WRITTEN] + ([] if in_place else [table, *companions(table)]), inputs)
