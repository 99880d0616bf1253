"""A trained model: from a feature table to predictions, with reasons and warnings. It needs no scikit-learn."""

from __future__ import annotations

import warnings
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, NamedTuple

import numpy as np
import pandas as pd

from EntropyRadiomicsLib.core.errors import InputError, PatientDataWarning
from EntropyRadiomicsLib.core.wording import listing
from EntropyRadiomicsLib.io.tables.columns import match_column, named
from EntropyRadiomicsLib.io.tables.values import as_text
from EntropyRadiomicsLib.learning.data.copies import merge_copies
from EntropyRadiomicsLib.learning.data.dataset import units_of
from EntropyRadiomicsLib.learning.data.encoding import Input, encode
from EntropyRadiomicsLib.learning.data.roles import ROW_NAMES, site_column
from EntropyRadiomicsLib.learning.data.sites import site_groups, site_names
from EntropyRadiomicsLib.learning.data.units import label_units, lesion_names
from EntropyRadiomicsLib.learning.model.domain import Domain
from EntropyRadiomicsLib.learning.model.ensemble import Ensemble, Preparation
from EntropyRadiomicsLib.learning.model.file import read_model, write_model
from EntropyRadiomicsLib.learning.model.fingerprints import recognised
from EntropyRadiomicsLib.learning.model.formula import Formula
from EntropyRadiomicsLib.learning.model.needs import covariate_names, missing_sequences, with_inputs
from EntropyRadiomicsLib.learning.model.privacy import privacy_notice
from EntropyRadiomicsLib.learning.model.provenance import Provenance
from EntropyRadiomicsLib.learning.model.sketch import Sketch
from EntropyRadiomicsLib.learning.model.spreads import Spread
from EntropyRadiomicsLib.learning.outcomes.base import Outcome, PerformanceT
from EntropyRadiomicsLib.learning.outcomes.predictions import Prediction
from EntropyRadiomicsLib.learning.stored import stored
from EntropyRadiomicsLib.protocol.model import Protocol
from EntropyRadiomicsLib.stats.arrays import Flags, Floats, Integers, Strings, group_means
from EntropyRadiomicsLib.stats.shapley import shapley_values

SHOWN_CONTRIBUTIONS = 3


class Testable(NamedTuple):
    """The rows that can validate a model, as `TrainedModel.test` takes them."""

    design: str
    table: pd.DataFrame
    patients: pd.Series
    labels: pd.Series
    units: pd.Series
    sites: pd.Series


@stored(
    "model", "protocol", "outcome", "sequences", "summary", "inputs", "preparation", "ensemble", "domain",
    "fingerprints", "named_predictors", "site_column", "per_lesion", "measures_images", "provenance", "sketches",
    "formulas", "spreads",
)  # fmt: skip
@dataclass(frozen=True)
class TrainedModel(Generic[PerformanceT]):
    """A study's final model.

    Attributes:
        sequences: The named sequences that a case must have; none where a case has one image.
        summary: The validated performance, as JSON values.
        fingerprints: A one-way digest of each training row.
        sketches: What knows a near-copy of a training row; none where the features are few.
        formulas: The published score, if the study had one.
        spreads: Where each class lies on the leading features; none for other outcomes.
        named_predictors: The predictors that are explained one by one, strongest first.
        site_column: The column by which ComBat harmonises; "" without ComBat.
        per_lesion: Whether the labels were those of lesions, not of patients.
        measures_images: Whether `protocol` is the one that measured the training features.
    """

    protocol: Protocol
    outcome: Outcome[PerformanceT]
    sequences: tuple[str, ...]
    summary: dict[str, Any]
    inputs: tuple[Input, ...]
    preparation: Preparation
    ensemble: Ensemble
    domain: Domain
    fingerprints: Integers
    named_predictors: tuple[str, ...]
    site_column: str
    per_lesion: bool
    measures_images: bool = True
    provenance: Provenance = field(default_factory=Provenance)
    sketches: tuple[Sketch, ...] = ()
    formulas: tuple[Formula, ...] = ()
    spreads: tuple[Spread, ...] = ()

    def __post_init__(self) -> None:
        """Predict once, so that a model whose parts do not fit together is never built."""
        limits = np.stack([self.domain.least, self.domain.greatest]).reshape(2, len(self.inputs))
        with np.errstate(all="ignore"):
            prediction = self._decide(self.ensemble.raw(self.preparation.apply(limits, np.array(["", ""]))))
        if not np.isfinite(np.hstack(prediction)).all():
            raise ValueError("the model gives no prediction")
        self.outcome.prediction_columns(prediction)
        if sorted(self.named_predictors) != sorted({each.column for each in self.inputs} & set(self.named_predictors)):
            raise ValueError("the model names a predictor that it does not take")
        if not {spread.name for spread in self.spreads} <= set(self.classes):
            raise ValueError("the model describes a class that it does not have")

    @classmethod
    def load(cls, path: str | Path) -> TrainedModel:
        return read_model(cls, Path(path))

    def save(self, path: str | Path) -> None:
        write_model(self, Path(path), self.privacy_notice)
        if self.privacy_notice:
            warnings.warn(self.privacy_notice, PatientDataWarning, stacklevel=2)

    @property
    def privacy_notice(self) -> str:
        """What the model holds of single patients, as a sentence; "" for nothing."""
        return privacy_notice(self.protocol.analysis, self.preparation, self.ensemble, self.domain)

    @property
    def decision_rule(self) -> str:
        """The cut-offs that can overrule the probabilities, as a sentence; "" for none."""
        return self.ensemble.decision.rule(self.classes)

    @property
    def label_column(self) -> str:
        return self.outcome.column

    @property
    def classes(self) -> tuple[str, ...]:
        """The names of the strata, which in a classification are its classes."""
        return self.outcome.stratum_names

    @property
    def covariates(self) -> tuple[str, ...]:
        """The clinical columns that a case must have."""
        return covariate_names(self.inputs)

    @property
    def players(self) -> Integers:
        """For each input, its place in `named_predictors`, or the place after the last."""
        places = {column: place for place, column in enumerate(self.named_predictors)}
        return np.array([places.get(each.column, len(places)) for each in self.inputs])

    def refusals(self, table: pd.DataFrame) -> pd.Series:
        """For each row, why it cannot be predicted, or "". InputError if the table as a whole lacks something."""
        reasons = pd.Series(self.domain.other_modalities(table), index=table.index, dtype=object)
        for sequence, absent in missing_sequences(with_inputs(table, self.inputs, self.sequences), self.inputs).items():
            reasons[absent] = f"the sequence '{sequence}' is missing" if sequence else "no feature has a value"
        return reasons

    def predict_table(self, table: pd.DataFrame, *, patient: str = "patient") -> pd.DataFrame:
        """Predict each row: `patient`, its identity, the outcome's columns, `contributions` and `warnings`.

        Where several rows share one label, as a patient's slices do, columns that start with `overall_` pool them as
        the validation did.
        """
        table, patients = self._accepted(table, patient)
        values, sites = encode(table, self.inputs), self._sites(table)
        prepared = self.preparation.apply(values, sites)
        raw = self.ensemble.raw(prepared)
        prediction = self._decide(raw)
        identity = {column: table[column] for column in named(table, ROW_NAMES)}
        lines = {"patient": patients, **identity, **self.outcome.prediction_columns(prediction), **self._scores(table)}
        unit = np.unique(self._units(table, patients).to_numpy(str), return_inverse=True)[1]
        if unit.max() + 1 < len(unit):
            pooled = self.outcome.prediction_columns(self._decide(group_means(raw, unit)[unit]))
            pooled |= self._scores(table, unit)
            lines |= {f"overall_{name}": column for name, column in pooled.items()}
        lines["contributions"] = self._contributions(prepared, self.outcome.explained_outputs(prediction))
        notes = self.domain.departures(table, values, self.inputs)
        unscored = [
            f"No score: the table lacks {listing(names)}." for each in self.formulas if (names := each.lacking(table))
        ]
        for sentences, site, seen in zip(notes, sites, self._recognised(table, values), strict=True):
            if seen:
                sentences.append("This case was in the training data, so its prediction is no test of the model.")
            sentences += unscored
            if self.site_column and site not in self.preparation.harmonised_sites:
                which = f"ComBat has not seen the site '{site}'" if site else f"no '{self.site_column}' is given"
                sentences.append(f"Not harmonised: {which}.")
        return pd.DataFrame(lines | {"warnings": [" ".join(sentences) for sentences in notes]}, index=table.index)

    def validate(self, table: pd.DataFrame, outcome: Outcome | None = None) -> PerformanceT:
        """Measure the performance on the labelled rows, leaving out each patient with a row that trained the model."""
        return self.test(*self.testable(table, outcome or self.outcome))

    def testable(self, table: pd.DataFrame, outcome: Outcome, *, patient: str = "patient") -> Testable:
        """Find who validates the model. `predict` and a study's external test both go by this."""
        labels = outcome.read(table)
        table, labels = table[labels.notna().to_numpy()], labels.dropna()
        if table.empty:
            raise InputError(f"No row has a label in column '{outcome.column}'. Fill it in, or predict without labels.")
        table, patients = self._accepted(table, patient)
        own_site = match_column(table.columns, name) if (name := self.site_column or self.provenance.site) else None
        site = site_column(list(table.columns), own_site, outcome, None)
        values, sites = encode(table, self.inputs), None if site is None else site_names(table[site])
        patients, copies = merge_copies(self._known_features(table, values), patients, labels, sites)
        seen = patients[self._recognised(table, values)]
        unseen = ~patients.isin(seen).to_numpy()
        if not unseen.any():
            raise InputError("All of these patients trained the model, so they cannot validate it. Use other patients.")
        table, patients, labels = table[unseen], patients[unseen], labels[unseen]
        units = label_units(patients, labels, table, self.protocol.analysis)
        sites = site_groups(None if sites is None else sites[unseen], patients)
        without = f", leaving out {seen.nunique():,} patients who trained the model" if len(seen) else ""
        without += f", counting once {len(copies):,} patients who were entered again" if copies else ""
        return Testable(f"external validation{without}", table, patients, labels, units, sites)

    def test(
        self,
        design: str,
        table: pd.DataFrame,
        patients: pd.Series,
        labels: pd.Series,
        units: pd.Series,
        sites: pd.Series,
    ) -> PerformanceT:
        """As `validate`, for rows whose roles are known, and with a missing sequence imputed as in training."""
        tested, unit = units_of(self.outcome, patients, labels, units, sites)
        raw = self.ensemble.raw(self.preparation.apply(encode(table, self.inputs), self._sites(table)))
        return self.outcome.evaluate(design, tested, self._decide(group_means(raw, unit)), refitted=False)

    def _scores(self, table: pd.DataFrame, unit: Integers | None = None) -> dict[str, Floats]:
        return {name: sums for formula in self.formulas for name, sums in formula.columns(table, unit).items()}

    def _known_features(self, table: pd.DataFrame, values: Floats) -> pd.DataFrame:
        """Take the features of a sketch, or those among the inputs' `values` if the table has more of them."""
        own = pd.DataFrame(values[:, [not each.covariate for each in self.inputs]])
        return max([own, *(sketch.features(table) for sketch in self.sketches)], key=lambda each: each.count().sum())

    def _recognised(self, table: pd.DataFrame, values: Floats) -> Flags:
        """Whether each row is a training row or a near-copy of one. `values` are its inputs."""
        exact = recognised(values, self.inputs, self.fingerprints)
        return np.any([exact, *(sketch.recognises(table) for sketch in self.sketches)], axis=0)

    def _accepted(self, table: pd.DataFrame, patient: str) -> tuple[pd.DataFrame, pd.Series]:
        """Check the table, and return it with its patients. Without their column, each row is a patient."""
        if table.empty:
            raise InputError("The table has no rows to predict.")
        column = match_column(table.columns, patient)
        patients = as_text(table[column] if column else pd.Series(range(1, len(table) + 1), index=table.index))
        refused = [f"{name}: {reason}" for name, reason in zip(patients, self.refusals(table), strict=True) if reason]
        if refused:
            raise InputError(
                f"The model does not apply to {listing(list(dict.fromkeys(refused)), 3)}. Leave such cases out."
            )
        return with_inputs(table, self.inputs, self.sequences), patients

    def _units(self, table: pd.DataFrame, patients: pd.Series) -> pd.Series:
        """Name what each row is pooled into. Rows that name no patient are not pooled."""
        patients = patients.mask(patients == "", [f"/{row}" for row in range(len(patients))])
        by_row = self.protocol.analysis.labels_per == "lesion"
        return lesion_names(patients, table, by_row=by_row) if self.per_lesion else patients

    def _sites(self, table: pd.DataFrame) -> Strings:
        column = match_column(table.columns, self.site_column) if self.site_column else None
        if not column:
            return np.full(len(table), "")
        return site_names(table[column], self.preparation.harmonised_sites).to_numpy(str)

    def _decide(self, raw: Floats) -> Prediction:
        return self.ensemble.decision.predict(raw).rounded()

    def _contributions(self, prepared: Floats, outputs: Integers) -> list[str]:
        """Name the predictors that move each row's given output most, from that of an average training case."""
        usual = self.ensemble.references(prepared.shape[1])
        values = shapley_values(self.ensemble.walk, prepared, usual, self.players, self.protocol.analysis.seed)
        return [
            "; ".join(
                f"{self.named_predictors[place]} {row[place]:+.2g}"
                for place in np.argsort(-np.abs(row))[:SHOWN_CONTRIBUTIONS]
                if round(row[place], 12)  # a tree may be moved by fewer
            )
            for row in values[np.arange(len(values)), : len(self.named_predictors), outputs]
        ]
