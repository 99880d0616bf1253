"""Rows into a table, as they arrive, holding little more than the table itself."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from types import NoneType
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.internals import create_dataframe_from_blocks

from EntropyRadiomicsLib.core.case import Case, CaseResult, Row
from EntropyRadiomicsLib.extraction.table import PROTOCOL_COLUMN, FeatureTable, Note
from EntropyRadiomicsLib.protocol import Protocol

_TEXT = pd.StringDtype(na_value=np.nan)
_NOT_MEASURED = "The protocol does not measure this for this kind of image. Does the cohort mix pictures and volumes?"


class _Line(NamedTuple):
    """A row in compact form. `names` is shared by all the rows that have those features."""

    case: Case
    identity: dict[str, str]
    diagnostics: dict[str, float | str]
    names: tuple[str, ...]
    values: NDArray[np.float64]
    notes: list[tuple[str, str, str]]


class TableBuilder:
    """Takes cases in any order, and builds the table in the order of their indexes."""

    def __init__(self, protocol: Protocol, engine: str = "native") -> None:
        self._protocol, self._engine = protocol, engine
        self._lines: dict[int, list[_Line]] = {}
        self._failures: dict[int, list[Note]] = {}
        self._layouts: dict[tuple[str, ...], tuple[str, ...]] = {}

    def add(self, index: int, case: Case, result: CaseResult) -> None:
        self._lines[index] = [self._compact(case, row) for row in result.rows]
        self._failures[index] = [
            Note(None, case.patient, "failed", "", f"{case.title}: {failure}") for failure in result.failures
        ]

    def keys(self) -> list[tuple[Any, ...]]:
        """What identifies each row of the table: its case's index, then its identity."""
        return [(index, *line.identity.values()) for index in sorted(self._lines) for line in self._lines[index]]

    def build(self, warnings: Iterable[str] = ()) -> FeatureTable:
        lines = [line for index in sorted(self._lines) for line in self._lines[index]]
        features = _union(line.names for line in lines)
        notes = [Note(None, "", "warning", "", warning) for warning in warnings]
        notes += [note for index in sorted(self._failures) for note in self._failures[index]]
        notes += _row_notes(lines, features)
        frame = _frame(_leading_columns(lines, self._protocol), features, _matrix(lines, features))
        return FeatureTable(frame, self._protocol, notes, self._engine)

    def _compact(self, case: Case, row: Row) -> _Line:
        found = row.measurements
        names = tuple(found.values)
        values = np.fromiter(found.values.values(), np.float64, len(names))
        finite = np.isfinite(values)
        if not finite.all():
            bare = [names[place] for place in np.flatnonzero(~finite)]
            unexplained = [name for name in bare if name not in found.reasons or np.isinf(found.values[name])]
            if unexplained:
                raise AssertionError(f"{case.title}: not finite, and without a reason: {unexplained}")
        notes = [("warning", "", sys.intern(warning)) for warning in found.warnings]
        for kind, messages in (("undefined", found.reasons), ("estimate", found.estimates)):
            notes += [(kind, sys.intern(name), sys.intern(message)) for name, message in messages.items()]
        return _Line(case, row.identity, row.diagnostics, self._layouts.setdefault(names, names), values, notes)


def _union(groups: Iterable[Iterable[str]]) -> tuple[str, ...]:
    """Every name, in the order first seen."""
    first, *others = list({id(group): group for group in groups}.values()) or [()]
    return tuple(dict.fromkeys(name for group in (first, *others) for name in group) if others else first)


def _matrix(lines: list[_Line], features: tuple[str, ...]) -> NDArray[np.float64]:
    """Features × rows."""
    matrix = np.full((len(features), len(lines)), np.nan)
    for number, line in enumerate(lines):
        matrix[slice(None) if line.names == features else _places(features, line.names), number] = line.values
    return matrix


@lru_cache(maxsize=16)
def _places(features: tuple[str, ...], names: tuple[str, ...]) -> NDArray[np.intp]:
    return np.asarray(_index(features).get_indexer(pd.Index(names)))


def _row_notes(lines: list[_Line], features: tuple[str, ...]) -> Iterator[Note]:
    for number, line in enumerate(lines, 1):
        yield from (Note(number, line.case.patient, *note) for note in line.notes)
        if len(line.names) < len(features):
            absent = sorted(set(features).difference(line.names))
            yield from (Note(number, line.case.patient, "undefined", name, _NOT_MEASURED) for name in absent)


def _leading_columns(lines: list[_Line], protocol: Protocol) -> dict[str, list[Any]]:
    columns: dict[str, list[Any]] = {"patient": [line.case.patient for line in lines]}
    for name in _union(line.identity for line in lines):
        columns[name] = [line.identity.get(name) for line in lines]
    for name in _union(line.case.cells for line in lines):
        columns[f"cohort_{name}" if name in columns else name] = [line.case.cells.get(name) or None for line in lines]
    columns[PROTOCOL_COLUMN] = [protocol.stamp] * len(lines)
    for name in _union(line.diagnostics for line in lines):
        columns[name] = [line.diagnostics.get(name) for line in lines]
    return columns


def _frame(leading: dict[str, list[Any]], features: tuple[str, ...], matrix: NDArray[np.float64]) -> pd.DataFrame:
    """Made from blocks: pandas' other constructors take longer than measuring a small region does."""
    blocks: list[tuple[Any, NDArray[np.intp]]] = [(matrix, np.arange(len(leading), len(leading) + len(features)))]
    numbers = {}
    for place, cells in enumerate(leading.values()):
        if _is_text(frozenset(map(type, cells))):
            text = _one_cell(*cells).copy() if len(cells) == 1 else pd.array(cells, dtype=_TEXT)
            blocks.append((text, np.array([place])))
        else:
            numbers[place] = cells
    if numbers:
        blocks.append((np.array(list(numbers.values()), np.float64), np.array(list(numbers))))
    columns = _index((*leading, *features)).view()
    return create_dataframe_from_blocks(blocks, index=pd.RangeIndex(matrix.shape[1]), columns=columns)


@cache
def _is_text(kinds: frozenset[type]) -> bool:
    """Whether cells of these types make a column of text, as empty ones do."""
    return any(issubclass(kind, str) for kind in kinds) or kinds <= {NoneType}


@lru_cache(maxsize=16)
def _one_cell(text: str | None) -> Any:
    """Make a text column of one cell. It is cached, as one-row tables mostly repeat their texts."""
    return pd.array([text], dtype=_TEXT)


@lru_cache(maxsize=16)
def _index(names: tuple[str, ...]) -> pd.Index:
    return pd.Index(names)
