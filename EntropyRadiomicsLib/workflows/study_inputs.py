"""The tables that a study needs: read and checked at once, then measured."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, TypeAlias

import pandas as pd

from EntropyRadiomicsLib.core.case import Case, Engine, Source, Variant
from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.workers import Workers
from EntropyRadiomicsLib.extraction.auto import fitted_protocol
from EntropyRadiomicsLib.extraction.cohort import Extraction, extract_cohort
from EntropyRadiomicsLib.extraction.table import FeatureTable, Note
from EntropyRadiomicsLib.io.cohort.table import Cohort
from EntropyRadiomicsLib.io.tables.columns import find_column, match_column
from EntropyRadiomicsLib.io.tables.join import join_labels
from EntropyRadiomicsLib.io.tables.values import as_text
from EntropyRadiomicsLib.learning.data.attrition import lost_patients
from EntropyRadiomicsLib.learning.data.predictors import Wanted
from EntropyRadiomicsLib.learning.data.roles import site_column, study_data
from EntropyRadiomicsLib.learning.data.study import StudyData
from EntropyRadiomicsLib.learning.data.subgroups import subgroup_table
from EntropyRadiomicsLib.learning.data.units import check_labels
from EntropyRadiomicsLib.learning.outcomes import Outcome
from EntropyRadiomicsLib.protocol import Protocol, load_protocol
from EntropyRadiomicsLib.protocol.analysis import AnalysisSettings
from EntropyRadiomicsLib.protocol.names import DIAGNOSTICS, parse
from EntropyRadiomicsLib.protocol.stamp import stamps_differ
from EntropyRadiomicsLib.workflows.external_site import FITTED_BEFORE, patients_at
from EntropyRadiomicsLib.workflows.people import cohort_without_people, names_a_person, table_without_people
from EntropyRadiomicsLib.workflows.sources import (
    Segments,
    input_files,
    kind_of,
    read_cases,
    read_measured,
)

Table: TypeAlias = str | Path | pd.DataFrame
_Opened: TypeAlias = Cohort | FeatureTable


class Roles(NamedTuple):
    """The columns that the user named."""

    outcome: Outcome
    patient: str
    covariates: tuple[str, ...]
    site: str | None
    keep: tuple[str, ...] = ()
    wanted: Wanted = Wanted()
    subgroups: tuple[str, ...] = ()
    external_site: str = ""


class Measured(NamedTuple):
    table: FeatureTable
    data: StudyData
    external: StudyData | None
    augmented: pd.DataFrame | None
    repeats: list[pd.DataFrame]


@dataclass(frozen=True)
class StudyInputs:
    """A study's sources, opened.

    Attributes:
        apart: The patients of `main` who are of the external site. They are measured with the others, and no more.
        only_subgroups: The subgroups' columns that the table has only because they were named, and that never predict.
    """

    main: _Opened
    external: _Opened | None
    second_reader: _Opened | None
    roles: Roles
    protocol: Protocol
    warnings: tuple[str, ...]
    apart: frozenset[str] = frozenset()
    only_subgroups: tuple[str, ...] = ()

    @classmethod
    def read(
        cls,
        source: Table,
        external: Table | None,
        second_reader: Table | None,
        roles: Roles,
        chosen: Protocol | None,
        *,
        labels: str | Path | None,
        segment: Segments,
    ) -> StudyInputs:
        """Open everything, and refuse here whatever can be refused without measuring."""
        if roles.external_site and external is not None:
            raise InputError("A study has one external cohort. Give either --external or --external-site.")
        main = _without_people(_open(source, roles, chosen, labels, segment), roles)
        apart = _external_patients(main, roles)
        protocol, warnings = _protocol_for(main, chosen)
        if isinstance(main, FeatureTable) and protocol.augmentation:
            warnings.append("The protocol's augmentation was not applied: it needs the images, not a feature table.")
        if isinstance(main, FeatureTable) and apart and protocol.choices:
            warnings.append(FITTED_BEFORE)
        others = roles._replace(subgroups=())
        tested = None if external is None else _open(external, others, protocol, labels, segment)
        repeated = None if second_reader is None else _open(second_reader, others, protocol, None, segment)
        for other in () if protocol.auto else (tested, repeated):
            _check_comparable(main, other, protocol)
        if isinstance(main, Cohort):
            _check_cohort(replace(main, cases=_own_cases(main, apart)), roles, protocol.analysis)
        if isinstance(tested, Cohort):
            _check_cohort(tested, roles, None)
        return cls(
            main, tested, repeated, roles, protocol, tuple(warnings), apart, _only_subgroups(main, roles, labels)
        )

    def fitted(self, workers: Workers, cache: Path | None) -> StudyInputs:
        """Resolve what the protocol leaves to the cohort. No other cohort plays a part."""
        if not self.cohort:
            return self
        protocol = fitted_protocol(self.protocol, _own_cases(self.cohort, self.apart), workers=workers, cache=cache)
        for other in (self.external, self.second_reader):
            _check_comparable(self.main, other, protocol)
        return replace(self, protocol=protocol)

    @property
    def cohort(self) -> Cohort | None:
        return self.main if isinstance(self.main, Cohort) else None

    @property
    def table(self) -> FeatureTable | None:
        return self.main if isinstance(self.main, FeatureTable) else None

    def files(self) -> Iterator[Source]:
        cohorts = (part for part in (self.main, self.external, self.second_reader) if isinstance(part, Cohort))
        return (source for cohort in cohorts for source in input_files(cohort))

    def measure(
        self, workers: Workers, engine: Engine, cache: Path | None, keep: Callable[[FeatureTable], None]
    ) -> Measured:
        """Measure what is not a table yet. `keep` gets the main cohort's features as soon as they exist."""

        def measured(part: _Opened, variants: Sequence[Variant] = ()) -> Extraction:
            if isinstance(part, FeatureTable):
                return Extraction(part, {})
            return extract_cohort(part, self.protocol, workers=workers, engine=engine, variants=variants, cache=cache)

        main = measured(self.main, self._variants())
        table, external = main.table, None
        if self.cohort:
            keep(table)
        augmented = [rows for variant, rows in main.variants.items() if variant.kind == "augmented"]
        repeats = [rows for variant, rows in main.variants.items() if variant.kind == "perturbed"]
        if self.second_reader is not None:
            second = measured(self.second_reader).table
            table, repeats = _with_notes(table, second, "Second reader"), [_matched(second.frame, table.frame)]
        own = self.own_rows(table)
        data = self._data(own, _failed(table) - self.apart)
        if self.apart:
            external = self._data(table.frame.drop(index=own.index), _failed(table) & self.apart, data)
        if self.external is not None:
            tested = measured(self.external).table
            table, external = (
                _with_notes(table, tested, "External cohort"),
                self._data(tested.frame, _failed(tested), data),
            )
        return Measured(table, data, external, pd.concat(augmented) if augmented else None, repeats)

    def own_rows(self, table: FeatureTable) -> pd.DataFrame:
        """The rows of the main table that are not of the external site."""
        return table.frame[~as_text(table.frame["patient"]).isin(self.apart)] if self.apart else table.frame

    def _variants(self) -> list[Variant]:
        copies = self.protocol.augmentation.copies if self.protocol.augmentation else 0
        masks = self.protocol.analysis.perturbations if self.second_reader is None else 0
        return [Variant("augmented", n) for n in range(copies)] + [Variant("perturbed", n) for n in range(masks)]

    def _data(self, frame: pd.DataFrame, failed: set[str], study: StudyData | None = None) -> StudyData:
        """The study's rows or, given those, the rows of its external cohort, whose columns are read as the study's."""
        site = self.roles.site
        if study:
            frame = frame.rename(columns={match_column(frame.columns, name) or name: name for name in study.covariates})
            site = match_column(frame.columns, study.site_column) if study.site_column else None
        data = study_data(
            frame,
            study.outcome if study else self.roles.outcome,
            covariates=self.roles.covariates,
            site=site,
            settings=self.protocol.analysis,
            wanted=Wanted() if study else self.roles.wanted,
            training=study is None,
            study_features=[*study.features, *study.size] if study else (),
            no_features=[match_column(frame.columns, name) or name for name in self.only_subgroups],
        )
        subgroups = subgroup_table(frame.loc[data.labels.index], () if study else self.roles.subgroups, data.outcome)
        return replace(data, lost=lost_patients(frame, sorted(failed), data), subgroups=subgroups)


def _open(
    source: Table, roles: Roles, likely: Protocol | None, labels: str | Path | None, segment: Segments
) -> _Opened:
    if kind_of(source) == "features":
        texts = [*roles.outcome.text_columns, *filter(None, [roles.site])]
        joined = [*roles.outcome.columns, *texts, *roles.covariates, *roles.subgroups]
        return read_measured(source, roles.patient, labels, segment, texts=texts, likely=likely, joined=joined)
    cases = read_cases(source, segment=segment, patient=roles.patient, labels=labels)
    if isinstance(cases, Case):
        raise InputError(f"{source} is one image. A study needs a cohort or a feature table.")
    return cases


def _protocol_for(main: _Opened, chosen: Protocol | None) -> tuple[Protocol, list[str]]:
    """The study's protocol, and its warnings. A feature table keeps the settings that measured it."""
    if isinstance(main, Cohort):
        return chosen or load_protocol("auto"), []
    measured_with = main.protocol
    protocol = chosen or measured_with or load_protocol()
    if measured_with is None:
        return protocol.model_copy(update={"auto": ()}), []
    if protocol.auto and measured_with.choices:
        fitted = {key: getattr(measured_with, key) for key in ("preprocess", "sequences", "choices")}
        features = protocol.features.model_copy(update={"suv": measured_with.features.suv})
        protocol = protocol.model_copy(update=fitted | {"auto": (), "features": features})
    if protocol.made(measured_with.stamp):
        return protocol, []
    warning = (
        f"The features were measured with the protocol {measured_with.name}, so only the analysis settings of "
        f"{protocol.name} apply."
    )
    return protocol.measuring_as(measured_with), [warning]


def _without_people(opened: _Opened, roles: Roles) -> _Opened:
    asked = [*roles.outcome.columns, *roles.covariates, *roles.subgroups, *filter(None, [roles.site])]
    if isinstance(opened, Cohort):
        return cohort_without_people(opened, roles.keep, asked)
    return table_without_people(opened, roles.keep, asked)


def _check_comparable(main: _Opened, other: _Opened | None, protocol: Protocol) -> None:
    own = main.stamp if isinstance(main, FeatureTable) else protocol.stamp
    known = not isinstance(main, FeatureTable) or main.protocol is not None
    if (
        isinstance(other, FeatureTable)
        and stamps_differ(own, other.stamp)
        and not (known and other.measured_as(protocol))
    ):
        raise InputError(
            f"The study's features are measured with the protocol {own}, but another table with {other.stamp}, "
            "whose settings differ. Give its images instead, or extract all cases with one protocol."
        )
    if isinstance(other, Cohort) and isinstance(main, FeatureTable) and main.protocol is None:
        raise InputError(
            "It is not known how the feature table was measured, so further images cannot be measured to match it. "
            "Give their features as a table too."
        )


def _cells(cohort: Cohort) -> pd.DataFrame:
    return pd.DataFrame([{"segment": ", ".join(case.segments), **case.cells} for case in cohort.cases])


def _own_cases(cohort: Cohort, apart: frozenset[str]) -> list[Case]:
    return [case for case in cohort.cases if case.patient not in apart]


def _failed(table: FeatureTable) -> set[str]:
    return {note.patient for note in table.note_list if note.kind == "failed"}


def _external_patients(main: _Opened, roles: Roles) -> frozenset[str]:
    if not roles.external_site:
        return frozenset()
    cells = (
        _cells(main).assign(patient=[case.patient for case in main.cases]) if isinstance(main, Cohort) else main.frame
    )
    column = site_column(list(cells.columns), roles.site, roles.outcome, None)
    return patients_at(roles.external_site, None if column is None else cells[column], cells["patient"])


def _only_subgroups(main: _Opened, roles: Roles, labels: str | Path | None) -> tuple[str, ...]:
    """In another tool's table, any column of numbers may predict; so find those that were joined or kept for this."""
    joined: list[str] = []
    if isinstance(main, FeatureTable) and labels is not None and roles.subgroups:
        ids = main.frame["patient"].to_frame(roles.patient)
        joined = list(join_labels(ids, labels, patient=roles.patient)[0])
    return tuple(name for name in roles.subgroups if match_column(joined, name) or names_a_person(name))


def _check_cohort(cohort: Cohort, roles: Roles, settings: AnalysisSettings | None) -> None:
    """Without settings, the cohort only tests the model: it needs the columns, but no site and no size."""
    cells = _cells(cohort)
    outcome = roles.outcome.found_in(cells.columns)
    for name in roles.covariates:
        find_column(cells.columns, name)
    if settings is None:
        return
    site_column(list(cells.columns), roles.site, outcome, settings)
    measured = [name for name in roles.subgroups if name == "segment" or parse(name) or name.startswith(DIAGNOSTICS)]
    subgroup_table(cells, [name for name in roles.subgroups if name not in measured], outcome)
    if outcome.column != "segment":  # the segments' names are known only once the masks are read
        check_labels(outcome, pd.Series([case.patient for case in cohort.cases]), cells, settings)


def _with_notes(table: FeatureTable, other: FeatureTable, title: str) -> FeatureTable:
    """The table, with the other's failures and warnings under a title."""
    carried = [Note(None, "", "failed", "", f"{title}: {message}") for message in other.failures]
    carried += [Note(None, "", "warning", "", f"{title}: {message}") for message in other.warnings]
    return replace(table, note_list=[*table.note_list, *carried])


def _matched(second: pd.DataFrame, first: pd.DataFrame) -> pd.DataFrame:
    """The second reader's rows, indexed as the first's rows of the same patient, image, segment and slice."""
    keys = ["patient"]
    for column in (name for name in first if name in ("segment", "slice") or name.startswith("image")):
        if column in second and (first.duplicated(keys).any() or second.duplicated(keys).any()):
            keys.append(column)
    if first.duplicated(keys).any() or second.duplicated(keys).any():
        raise InputError(f"The two readers' rows cannot be paired: several rows have the same {', '.join(keys)}.")
    rows = pd.MultiIndex.from_frame(first[keys]).get_indexer(pd.MultiIndex.from_frame(second[keys]))
    if not (rows >= 0).any():
        raise InputError(f"No row of the second reader has the {', '.join(keys)} of a row of the first.")
    return second[rows >= 0].set_axis(first.index[rows[rows >= 0]])
