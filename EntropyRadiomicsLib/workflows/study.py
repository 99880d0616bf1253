"""A study: from a cohort or a feature table to a validated model and its folder."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from EntropyRadiomicsLib.core.case import Engine
from EntropyRadiomicsLib.core.typed import as_meant
from EntropyRadiomicsLib.core.workers import Progress, Workers
from EntropyRadiomicsLib.extraction.table import FeatureTable
from EntropyRadiomicsLib.extraction.table_files import write_protocol
from EntropyRadiomicsLib.io.cohort.table import Cohort
from EntropyRadiomicsLib.io.tables.values import text_of
from EntropyRadiomicsLib.learning.analysis import analyse
from EntropyRadiomicsLib.learning.data.predictors import Wanted
from EntropyRadiomicsLib.learning.finding import Finding, finding
from EntropyRadiomicsLib.learning.results import StudyResult
from EntropyRadiomicsLib.protocol import Protocol, ProtocolSource
from EntropyRadiomicsLib.stats.intervals import Estimate
from EntropyRadiomicsLib.workflows.external_site import with_external_site
from EntropyRadiomicsLib.workflows.extract import usable_protocol
from EntropyRadiomicsLib.workflows.outcome_options import chosen_outcome
from EntropyRadiomicsLib.workflows.predict import Model
from EntropyRadiomicsLib.workflows.progress import shown
from EntropyRadiomicsLib.workflows.sources import column_names, patterns
from EntropyRadiomicsLib.workflows.study_folder import StudyFolder, running_in
from EntropyRadiomicsLib.workflows.study_inputs import StudyInputs
from EntropyRadiomicsLib.workflows.study_rows import measure, pooled_segments
from EntropyRadiomicsLib.workflows.study_sources import Roles, Table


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
    def finding(self) -> Finding:
        """What the conclusion's first sentence says: "shown", "not shown" or "confounded"."""
        return finding(self.result)

    @property
    def auc(self) -> Estimate:
        """The nested, patient-level AUC with its 95% interval; within sites, if there are any."""
        return self.result.headline.auc

    @property
    def accuracy(self) -> Estimate:
        """For classes, the nested accuracy with its 95% interval, over all sites together."""
        return self.result.headline.accuracy

    @property
    def c_index(self) -> Estimate:
        """For survival, the nested Harrell's C, likewise."""
        return self.result.headline.c_index

    @property
    def r2(self) -> Estimate:
        """For a measured value, the nested R², likewise."""
        return self.result.headline.r2

    @property
    def score(self) -> pd.DataFrame | None:
        """The formula to publish, as score.csv has it. None if the protocol turns it off."""
        return self.result.score.formula.table() if self.result.score else None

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
        from EntropyRadiomicsLib.report.sections.conclusion import conclusion

        return "\n".join(conclusion(self.result, synthetic=self.synthetic))

    def __repr__(self) -> str:
        failed = (
            [f"Some cases could not be measured: `failures` lists {len(self.failures):,}."] if self.failures else []
        )
        return "\n".join([self.conclusion, *(f"Warning: {text}" for text in (*failed, *self.result.warnings))])

    def save(self, directory: str | Path, *, overwrite: bool = False, progress: Progress | bool | None = True) -> Path:
        """Write the study folder, whole or not at all, and return the path of its report.

        Args:
            overwrite: Also replace files that are not those of an earlier study, or were edited since.

        Example:
            >>> run_study("cohort.csv", "diagnosis").save("out")
        """
        from EntropyRadiomicsLib.report.folder import write_report
        from EntropyRadiomicsLib.workflows.overlays import mask_overlays

        folder = StudyFolder(Path(as_meant(directory)), self.inputs, None if self.cohort else self.table, overwrite)
        with folder.changing() as staged, shown(progress) as callback:
            if not folder.holds_the_source:
                self.table.write(staged / "features.csv")
            write_protocol(self.protocol, staged / "protocol.yaml")
            self.model.trained.save(staged / "model.ermodel")
            workers = Workers(self.jobs, progress=callback)
            overlays = mask_overlays(self.cohort.cases, self.result, self.protocol, workers) if self.cohort else []
            write_report(
                staged,
                self.result,
                protocol=self.protocol,
                table=self.table,
                overlays=overlays,
                synthetic=self.synthetic,
                workers=workers,
            )
        return folder.path / "report.html"


def run_study(
    source: Table,
    label: str | None = None,
    *,
    positive: str | int | None = None,
    time: str | None = None,
    event: str | None = None,
    horizon: float | None = None,
    value: str | None = None,
    protocol: ProtocolSource | None = None,
    patient: str = "patient",
    covariates: str | Sequence[str] = (),
    features: str | Sequence[str] | None = None,
    exclude: str | Sequence[str] | None = None,
    site: str | None = None,
    subgroups: str | Sequence[str] = (),
    segment: str | Sequence[str] | None = None,
    labels: str | Path | None = None,
    external: Table | None = None,
    external_site: str | int | None = None,
    second_reader: Table | None = None,
    keep: str | Sequence[str] = (),
    output: str | Path | None = None,
    overwrite: bool = False,
    engine: Engine = "native",
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Progress | bool | None = True,
    cache: Path | None = None,
) -> Study:
    """Measure a cohort, or read a feature table, then fit and validate a model of classes, survival or a value.

    Args:
        source: A cohort (a table or a folder) or a feature table. Either may be a DataFrame.
        label: The column of classes to predict. `segment` makes each segment's name its label.
        positive: Of two classes, the one to be found. By default one such as yes, 1 or malignant, or else the rarer.
        time: For survival, the column with the length of follow-up.
        event: The column that says whether follow-up ended in the event: 1, yes or dead.
        horizon: The time at which survival is judged, in the unit of `time`. By default near the median follow-up.
        value: The column of a measured value to predict.
        protocol: By default `auto` for a cohort, and for a feature table the one that measured it.
        covariates: Clinical columns to use as predictors beside the features.
        features: Patterns of the columns to use as features, such as `"*_glcm_*"`. By default, every measurement.
        exclude: Patterns of the columns to leave out.
        site: The column that names each patient's hospital or scanner.
        subgroups: Columns within whose categories the result is also given. A measurement is cut at its median.
        labels: A second table whose columns are joined on the patient ID.
        external: A cohort or feature table on which the final model is tested, and from which nothing is learned.
        external_site: One site of the source, to hold out as that cohort.
        second_reader: The same cases with another reader's masks, for a protocol's robustness filter.
        output: The study folder to write. The features are saved as soon as they exist, and a stopped run resumes.
        cache: Where finished cases are kept; by default in the study folder, if there is one.

    The other options are those of `extract`.

    Example:
        >>> study = run_study("cohort.csv", label="diagnosis")
        >>> study.save("out")
        >>> run_study("cohort.csv", time="months", event="died").c_index
    """
    source, labels, output = as_meant(source), as_meant(labels), as_meant(output)
    external, second_reader = as_meant(external), as_meant(second_reader)
    wanted = Wanted(patterns(features), patterns(exclude))
    outcome = chosen_outcome(label=label, positive=positive, time=time, event=event, horizon=horizon, value=value)
    roles = Roles(outcome, patient, column_names(covariates), site, column_names(keep), wanted)
    roles = roles._replace(subgroups=column_names(subgroups), external_site=text_of(external_site))
    chosen = None if protocol is None else usable_protocol(protocol, engine)
    inputs = StudyInputs.read(source, external, second_reader, roles, chosen, labels=labels, segment=segment)
    paths = (source, protocol, labels, external, second_reader, *inputs.files())
    folder = None if output is None else StudyFolder(Path(output), paths, inputs.table, overwrite)
    with shown(progress) as callback, running_in(folder) as keep_features:
        workers = Workers(jobs, scheduler, callback)
        cache = cache or (folder.cache if folder else None)
        inputs = inputs.fitted(workers, cache)
        found = measure(inputs, workers, engine, cache, keep_features)
        result, trained = analyse(
            found.data,
            inputs.protocol,
            workers=workers,
            external=found.external,
            augmented=found.augmented,
            repeats=found.repeats,
        )
        model = Model(replace(trained, measures_images=found.table.protocol is not None, provenance=found.provenance))
        result = replace(result, warnings=(*inputs.warnings, *pooled_segments(inputs, found), *result.warnings))
        result = with_external_site(replace(result, second_reader=second_reader is not None), roles.external_site)
        study = Study(result, found.table, model, inputs.protocol, inputs.cohort, paths, jobs)
        if output is not None:
            study.save(output, overwrite=overwrite, progress=callback)
    return study
