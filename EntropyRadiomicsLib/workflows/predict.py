"""A saved model, from images or features to probabilities."""

from __future__ import annotations

import re
import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from EntropyRadiomicsLib.core.case import Case
from EntropyRadiomicsLib.core.errors import InputError, PatientDataWarning, ResultWarning
from EntropyRadiomicsLib.core.files import staging, write_whole
from EntropyRadiomicsLib.core.workers import Progress, Workers
from EntropyRadiomicsLib.extraction.table import FeatureTable, Note
from EntropyRadiomicsLib.extraction.table_files import companions
from EntropyRadiomicsLib.io.cohort.table import Cohort
from EntropyRadiomicsLib.io.outputs import Output, guard_outputs, json_object, table_output
from EntropyRadiomicsLib.io.tables.columns import find_column, match_column
from EntropyRadiomicsLib.io.tables.write import write_table
from EntropyRadiomicsLib.learning.data.roles import ROW_NAMES
from EntropyRadiomicsLib.learning.model.trained import TrainedModel
from EntropyRadiomicsLib.learning.outcomes.classification.performance import ClassPerformance
from EntropyRadiomicsLib.protocol.stamp import stamps_differ
from EntropyRadiomicsLib.report.sections.classes.measures import performance_json
from EntropyRadiomicsLib.stats.intervals import UNDEFINED, Estimate
from EntropyRadiomicsLib.workflows.extract import measure_cases
from EntropyRadiomicsLib.workflows.progress import shown
from EntropyRadiomicsLib.workflows.sources import (
    Images,
    Segments,
    Subject,
    as_cohort,
    input_files,
    kind_of,
    only_rows,
    read_cases,
    read_measured,
    segment_names,
)

_PREDICTED = re.compile("(overall_)?(predicted|p_.*)", re.DOTALL)


@dataclass(frozen=True)
class Scored:
    """Predictions, the cases that got none, and the performance where the cases have labels."""

    predictions: pd.DataFrame
    failures: list[str]
    warnings: list[str]
    validation: ClassPerformance | None

    @property
    def validation_text(self) -> str:
        if self.validation is None:
            return ""
        found = self.validation
        patients = found.predictions["patient"].nunique()
        return f"In {patients} patients, by {found.design}: {_figures(found.auc, found.accuracy)}."


@dataclass(frozen=True, repr=False)
class Model:
    """A study's final model. `print(model)` gives its performance, any cut-offs and any notice of patient data."""

    trained: TrainedModel
    path: Path | None = None

    @property
    def classes(self) -> tuple[str, ...]:
        return self.trained.classes

    def __repr__(self) -> str:
        from EntropyRadiomicsLib.report.wording import finding_sentences

        summary = self.trained.summary
        caveats = " ".join([*finding_sentences(summary), "For research use only."])
        auc, accuracy = (Estimate(**summary[key]) if summary[key] else UNDEFINED for key in ("auc", "accuracy"))
        figures = (
            f"A model of {self.trained.label_column} ({', '.join(self.classes)}). In its study of "
            f"{summary['patients']} patients: {_figures(auc, accuracy)}. {caveats}"
        )
        return "\n".join(filter(None, [figures, self.trained.decision_rule, self.trained.privacy_notice]))

    def predict(
        self,
        source: Subject,
        mask: Images | None = None,
        *,
        segment: Segments = None,
        patient: str = "patient",
        covariates: Mapping[str, object] | None = None,
        jobs: int | None = None,
        scheduler: str | None = None,
        progress: Progress | bool | None = True,
    ) -> pd.DataFrame:
        """A row for each region: `predicted`, `p_<class>`, the main `contributions` and any `warnings`.

        Args:
            source: An image, images by sequence name, a cohort or a feature table.
            covariates: The clinical values of a single case, by column name.

        Example:
            >>> load_model("out/model.ermodel").predict("t1.nii.gz", "tumour.seg.nrrd")
        """
        opened = self._open(source, mask, segment, patient, None, covariates)
        with shown(progress) as callback:
            table = self._measured(opened, Workers(jobs, scheduler, callback), None)
        scored = self._scored(table, None)
        if messages := [*scored.failures, *scored.warnings]:
            warnings.warn("\n".join(messages), ResultWarning, stacklevel=2)
        return scored.predictions

    def score(
        self,
        source: Subject,
        mask: Images | None = None,
        *,
        segment: Segments = None,
        patient: str = "patient",
        label: str | None = None,
        labels: str | Path | None = None,
        covariates: Mapping[str, object] | None = None,
        output: str | Path | None = None,
        overwrite: bool = False,
        jobs: int | None = None,
        scheduler: str | None = None,
        progress: Progress | bool | None = True,
    ) -> Scored:
        """As `predict`, with the failed cases and, where there are labels, an external validation.

        Args:
            label: The column of true classes. By default, the one that the model was trained on, if it is there.
            labels: A second table whose columns are joined on the patient ID.
            output: The table to write. A validation goes beside it, as `<name>.validation.json`.
            overwrite: Also replace files that are not earlier predictions.

        Example:
            >>> print(load_model("out/model.ermodel").score("cohort.csv", output="predictions.csv").validation_text)
        """
        opened = self._open(source, mask, segment, patient, labels, covariates)
        columns, cache = _columns(opened), None
        column = find_column(columns, label) if label else match_column(columns, self.trained.label_column)
        if output is not None:
            outputs = [predictions_output(output), *([_validation_output(Path(output))] if column else [])]
            inputs = [source, labels, self.path, *([] if isinstance(opened, FeatureTable) else input_files(opened))]
            guard_outputs(outputs, inputs, overwrite=overwrite)
            cache = companions(Path(output)).cache
        with shown(progress) as callback:
            table = self._measured(opened, Workers(jobs, scheduler, callback), cache)
        scored = self._scored(table, column, insist=bool(label))
        if output is not None:
            _write(scored, Path(output))
        return scored

    def _open(
        self,
        source: Subject,
        mask: Images | None,
        segment: Segments,
        patient: str,
        labels: str | Path | None,
        covariates: Mapping[str, object] | None,
    ) -> Case | Cohort | FeatureTable:
        trained, kind = self.trained, kind_of(source)
        if covariates and kind != "image":
            raise InputError("Covariates of a cohort or a feature table are its columns. Add them there.")
        if kind == "features":
            return self._read(source, segment, patient, labels)
        if not trained.measures_images:
            raise InputError(
                "This model was trained on a feature table of unknown settings, so it cannot measure images to match. "
                "Give it a feature table made in the same way, or run the study on the cohort's images."
            )
        cases = read_cases(source, mask, segment=segment, patient=patient, labels=labels)
        if isinstance(cases, Case):
            cases = replace(cases, cells=cases.cells | {name: str(value) for name, value in (covariates or {}).items()})
        return cases

    def _measured(self, opened: Case | Cohort | FeatureTable, workers: Workers, cache: Path | None) -> FeatureTable:
        if isinstance(opened, FeatureTable):
            return opened
        table = measure_cases(opened, self.trained.protocol, workers=workers, cache=cache)
        named = any(case.segments for case in as_cohort(opened).cases)
        return table if named else self._trained_segments(table)

    def _read(self, source: Subject, segment: Segments, patient: str, labels: str | Path | None) -> FeatureTable:
        trained, study = self.trained, self.trained.provenance
        texts = [trained.label_column, *filter(None, [trained.site_column or study.site])]
        table = read_measured(
            source, patient, labels, segment, texts=texts, likely=trained.protocol, usual_patient=study.patient
        )
        stamp = trained.protocol.stamp if trained.measures_images else study.stamp
        is_same = (trained.measures_images and table.measured_as(trained.protocol)) or (
            stamp and table.protocol and table.protocol.supplies(stamp)
        )
        if stamps_differ(stamp, table.stamp) and not is_same:
            way_out = "Predict from the images" if trained.measures_images else "Extract with the study's protocol"
            raise InputError(
                f"This table was measured with other settings ({table.stamp}) than the model's ({stamp}). {way_out}."
            )
        return table if segment_names(segment) else self._trained_segments(table)

    def _trained_segments(self, table: FeatureTable) -> FeatureTable:
        rows, doubts = self.trained.provenance.rows_to_score(table.frame)
        notes = [Note(None, "", "warning", "", doubt) for doubt in doubts]
        return only_rows(replace(table, note_list=[*table.note_list, *notes]), rows)

    def _scored(self, table: FeatureTable, label: str | None, *, insist: bool = False) -> Scored:
        """Predict, and validate. Rows that the model does not suit fail; labels not asked for are never an error."""
        reasons = self.trained.refusals(table.frame)
        frame = table.frame if reasons.astype(bool).all() else table.frame[reasons == ""]
        predictions = self.trained.predict_table(frame).reset_index(drop=True)
        refused = [f"{table.frame['patient'][row]}: {reason}" for row, reason in reasons.items() if reason]
        lines = predictions[predictions["warnings"] != ""].drop_duplicates("patient")
        doubts = [*table.warnings, *(f"{line.patient}: {line.warnings}" for line in lines.itertuples())]
        validation = None
        if label and (insist or frame["patient"].nunique() > 1):
            try:
                validation = self.trained.validate(frame, label)
            except InputError as error:
                if insist:
                    raise
                doubts.append(f"The column {label} gave no validation. {error}")
        return Scored(predictions, [*table.failures, *dict.fromkeys(refused)], doubts, validation)


def load_model(path: str | Path) -> Model:
    """Read a study's `model.ermodel`. The file holds numbers and text only; reading it runs no code.

    A model that holds patient data says so, as a `ResultWarning`.

    Example:
        >>> print(load_model("out/model.ermodel"))
    """
    trained = TrainedModel.load(path)
    if trained.privacy_notice:
        warnings.warn(trained.privacy_notice, PatientDataWarning, stacklevel=2)
    return Model(trained, Path(path))


def _figures(auc: Estimate, accuracy: Estimate) -> str:
    return ", ".join(
        f"{name} undefined" if pd.isna(value) else f"{name} {value:.2f} (95% interval {low:.2f} to {high:.2f})"
        for name, (value, low, high) in (("AUC", auc), ("accuracy", accuracy))
    )


def _columns(opened: Case | Cohort | FeatureTable) -> list[str]:
    """The columns that could hold labels."""
    if isinstance(opened, FeatureTable):
        return list(opened.frame.columns)
    return list(dict.fromkeys(["segment", *(name for case in as_cohort(opened).cases for name in case.cells)]))


def predictions_output(path: str | Path) -> Output:
    def are_ours(columns: list[str]) -> bool:
        inner = [name for name in columns[1:-2] if name.casefold() not in ROW_NAMES]
        return columns[-2:] == ["contributions", "warnings"] and all(map(_PREDICTED.fullmatch, inner))

    return table_output(path, "predictions", are_ours)


def _validation_output(predictions: Path) -> Output:
    path = companions(predictions).cache.with_suffix(".validation.json")
    return Output(path, "a validation", lambda file: json_object(file).keys() >= {"format", "patients", "design"})


def _write(scored: Scored, output: Path) -> None:
    """Write the predictions and their validation together. An earlier validation goes with its predictions."""
    beside = _validation_output(output)
    with staging(output.parent, output.name) as stage:
        write_table(scored.predictions, stage.new / output.name)
        if scored.validation is not None:
            write_whole(stage.new / beside.path.name, performance_json(scored.validation))
        is_left_alone = scored.validation is None and beside.is_foreign()
        stage.commit([output.name] if is_left_alone else [beside.path.name, output.name])
