"""A saved model, from images or features to predictions."""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd

from EntropyRadiomicsLib.core.case import Case
from EntropyRadiomicsLib.core.errors import InputError, PatientDataWarning, ResultWarning
from EntropyRadiomicsLib.core.repeats import once_each
from EntropyRadiomicsLib.core.typed import as_meant
from EntropyRadiomicsLib.core.workers import Progress, Workers
from EntropyRadiomicsLib.extraction.table import FeatureTable
from EntropyRadiomicsLib.extraction.table_files import companions
from EntropyRadiomicsLib.io.cohort.table import Cohort
from EntropyRadiomicsLib.io.outputs import guard_outputs
from EntropyRadiomicsLib.io.tables.columns import match_column
from EntropyRadiomicsLib.learning.model.trained import TrainedModel
from EntropyRadiomicsLib.learning.outcomes import Outcome, Survival
from EntropyRadiomicsLib.report.metrics import recorded, two_measures
from EntropyRadiomicsLib.report.sections.outcomes import presenter_of
from EntropyRadiomicsLib.stats.intervals import Estimate
from EntropyRadiomicsLib.workflows.extract import measure_cases
from EntropyRadiomicsLib.workflows.prediction_files import predictions_output, validation_output, write_predictions
from EntropyRadiomicsLib.workflows.prediction_sources import open_for
from EntropyRadiomicsLib.workflows.progress import shown
from EntropyRadiomicsLib.workflows.sources import (
    Images,
    Segments,
    Subject,
    as_cohort,
    input_files,
)
from EntropyRadiomicsLib.workflows.trained_segments import measured_for_model


@dataclass(frozen=True)
class Scored:
    """Predictions, the cases that got none, and the performance where the cases have labels.

    `features` are the rows that were predicted.
    """

    predictions: pd.DataFrame
    failures: list[str]
    warnings: list[str]
    validation: Any
    features: pd.DataFrame | None = None

    @property
    def validation_text(self) -> str:
        if self.validation is None:
            return ""
        found = self.validation
        patients = found.predictions["patient"].nunique()
        return f"In {patients} patients, by {found.design}, {_with_intervals(found.estimates)}"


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
        figures = (
            f"A model of {presenter_of(self.trained.outcome).subject}. In its study of "
            f"{summary['patients']} patients, {_with_intervals(recorded(summary))} {caveats}"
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
        """A row for each region: the prediction, the published `score`, the main `contributions` and any `warnings`.

        The prediction is `predicted` and `p_<class>` for classes; `risk`, `risk_group`, `survival_at_<horizon>` and
        `curve_at_<time>` for survival; and `predicted`, `predicted_low` and `predicted_high` for a value.

        Args:
            source: An image, images by sequence name, a cohort or a feature table.
            covariates: The clinical values of a single case, by column name.

        Example:
            >>> load_model("out/model.ermodel").predict("t1.nii.gz", "tumour.seg.nrrd")
        """
        opened = open_for(self.trained, source, mask, segment, patient, None, covariates)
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
        event: str | None = None,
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
            label: The column of true classes, values or times. By default the study's, if it is there.
            event: For survival, the column of events. By default the study's.
            labels: A second table whose columns are joined on the patient ID.
            output: The table to write. A validation goes beside it, as `<name>.validation.json`.
            overwrite: Also replace files that are not earlier predictions.

        Example:
            >>> print(load_model("out/model.ermodel").score("cohort.csv", output="predictions.csv").validation_text)
        """
        output = as_meant(output)
        outcome, asked, cache = self._outcome(label, event), bool(label or event), None
        opened = open_for(self.trained, source, mask, segment, patient, labels, covariates)
        columns = _columns(opened)
        known = asked or all(match_column(columns, name) for name in outcome.columns)
        truth = outcome.found_in(columns) if known else None
        if output is not None:
            outputs = [predictions_output(output), *([validation_output(Path(output))] if truth else [])]
            inputs = [source, labels, self.path, *([] if isinstance(opened, FeatureTable) else input_files(opened))]
            guard_outputs(outputs, inputs, overwrite=overwrite)
            cache = companions(Path(output)).cache
        with shown(progress) as callback:
            table = self._measured(opened, Workers(jobs, scheduler, callback), cache)
        scored = self._scored(table, truth, insist=asked)
        if output is not None:
            write_predictions(scored.predictions, scored.validation, outcome, Path(output))
        return scored

    def _outcome(self, label: str | None, event: str | None) -> Outcome:
        """Give the model's outcome, under the columns that the user named."""
        outcome = replace(self.trained.outcome, column=label or self.trained.label_column)
        if isinstance(outcome, Survival):
            return replace(outcome, event=event or outcome.event)
        if event:
            raise InputError("--event is for a model of survival, and this is none. Give its labels as --label.")
        return outcome

    def _measured(self, opened: Case | Cohort | FeatureTable, workers: Workers, cache: Path | None) -> FeatureTable:
        if isinstance(opened, FeatureTable):
            return opened
        table = measure_cases(opened, self.trained.protocol, workers=workers, cache=cache)
        return measured_for_model(table, as_cohort(opened).cases)

    def _scored(self, table: FeatureTable, truth: Outcome | None, *, insist: bool = False) -> Scored:
        """Predict, and validate. Rows that the model does not suit fail; labels not asked for are never an error."""
        reasons = self.trained.refusals(table.frame)
        frame = table.frame if reasons.astype(bool).all() else table.frame[reasons == ""]
        predictions = self.trained.predict_table(frame).reset_index(drop=True)
        refused = [f"{table.frame['patient'][row]}: {reason}" for row, reason in reasons.items() if reason]
        lines = predictions[predictions["warnings"] != ""].drop_duplicates("patient")
        validation, doubts = None, []
        if truth and (insist or frame["patient"].nunique() > 1):
            try:
                validation = self.trained.validate(frame, truth)
                if doubt := presenter_of(truth).doubt(validation):
                    doubts.append(f"These patients are unlike the study's. {doubt}")
            except InputError as error:
                if insist:
                    raise
                doubts.append(f"The column {truth.column} gave no validation. {error}")
        doubts += [*table.warnings, *once_each(f"{line.patient}: {line.warnings}" for line in lines.itertuples())]
        return Scored(predictions, [*table.failures, *dict.fromkeys(refused)], doubts, validation, frame)


def load_model(path: str | Path) -> Model:
    """Read a study's `model.ermodel`. The file holds numbers and text only; reading it runs no code.

    A model that holds patient data says so, as a `ResultWarning`.

    Example:
        >>> print(load_model("out/model.ermodel"))
    """
    path = as_meant(path)
    trained = TrainedModel.load(path)
    if trained.privacy_notice:
        warnings.warn(trained.privacy_notice, PatientDataWarning, stacklevel=2)
    return Model(trained, Path(path))


def _with_intervals(estimates: Mapping[str, Estimate]) -> str:
    return f"{two_measures(estimates)}; the brackets hold 95% intervals."


def _columns(opened: Case | Cohort | FeatureTable) -> list[str]:
    """The columns that could hold labels."""
    if isinstance(opened, FeatureTable):
        return list(opened.frame.columns)
    return list(dict.fromkeys(["segment", *(name for case in as_cohort(opened).cases for name in case.cells)]))
