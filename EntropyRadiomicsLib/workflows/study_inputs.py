"""A study's sources and protocol, checked against each other before anything is measured."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from EntropyRadiomicsLib.core.case import Case, Source
from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.workers import Workers
from EntropyRadiomicsLib.extraction.auto import fitted_protocol
from EntropyRadiomicsLib.extraction.table import FeatureTable
from EntropyRadiomicsLib.io.cohort.table import Cohort
from EntropyRadiomicsLib.io.tables.values import as_text
from EntropyRadiomicsLib.learning.data.roles import site_column
from EntropyRadiomicsLib.protocol import Protocol, load_protocol
from EntropyRadiomicsLib.protocol.stamp import stamps_differ
from EntropyRadiomicsLib.workflows.external_site import FITTED_BEFORE, patients_at
from EntropyRadiomicsLib.workflows.sources import Segments, input_files, segment_names
from EntropyRadiomicsLib.workflows.study_sources import (
    Opened,
    Roles,
    Table,
    check_cohort,
    only_subgroups,
    patient_cells,
    read_source,
    with_external,
    without_people,
)


@dataclass(frozen=True)
class StudyInputs:
    """A study's sources, opened.

    Attributes:
        apart: The patients of `main` who are of the external site. They are measured with the others, and no more.
        only_subgroups: The subgroups' columns that the table has only because they were named, and that never predict.
        names_segments: Whether the option or the protocol chooses the segments, for every source.
    """

    main: Opened
    external: Opened | None
    second_reader: Opened | None
    roles: Roles
    protocol: Protocol
    warnings: tuple[str, ...]
    apart: frozenset[str] = frozenset()
    only_subgroups: tuple[str, ...] = ()
    names_segments: bool = False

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
        own, others = read_source(source, roles, chosen, segment), roles._replace(subgroups=())
        main = own(labels, ())
        protocol, warnings = _protocol_for(main, chosen)
        outside = None if external is None else read_source(external, others, protocol, segment)
        repeated = None if second_reader is None else read_source(second_reader, others, protocol, segment)(None, ())
        main, tested = (main, None) if outside is None else with_external(main, own, outside, roles, labels)
        main = without_people(main, roles)
        apart = _external_patients(main, roles)
        if isinstance(main, FeatureTable) and protocol.augmentation:
            warnings.append("The protocol's augmentation was not applied: it needs the images, not a feature table.")
        if isinstance(main, FeatureTable) and apart and protocol.choices:
            warnings.append(FITTED_BEFORE)
        for other in () if protocol.auto else (tested, repeated):
            _check_comparable(main, other, protocol)
        if isinstance(main, Cohort):
            check_cohort(replace(main, cases=_own_cases(main, apart)), roles, protocol.analysis)
        if isinstance(tested, Cohort):
            check_cohort(tested, roles, None)
        unused = only_subgroups(main, roles, labels)
        names_segments = bool(segment_names(segment) or protocol.regions.segments)
        return cls(main, tested, repeated, roles, protocol, tuple(warnings), apart, unused, names_segments)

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

    def own_rows(self, table: FeatureTable) -> pd.DataFrame:
        """The rows of the main table that are not of the external site."""
        return table.frame[~as_text(table.frame["patient"]).isin(self.apart)] if self.apart else table.frame


def _protocol_for(main: Opened, chosen: Protocol | None) -> tuple[Protocol, list[str]]:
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


def _check_comparable(main: Opened, other: Opened | None, protocol: Protocol) -> None:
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


def _own_cases(cohort: Cohort, apart: frozenset[str]) -> list[Case]:
    return [case for case in cohort.cases if case.patient not in apart]


def _external_patients(main: Opened, roles: Roles) -> frozenset[str]:
    if not roles.external_site:
        return frozenset()
    cells = patient_cells(main)
    column = site_column(list(cells.columns), roles.site, roles.outcome, None)
    return patients_at(roles.external_site, None if column is None else cells[column], cells["patient"])
