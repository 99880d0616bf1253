"""Many cases, in other processes, so that no case can stop the rest."""

from __future__ import annotations

import traceback
from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pandas as pd

from EntropyRadiomicsLib.core.case import Case, CaseResult, Engine, Variant
from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.workers import Died, Workers
from EntropyRadiomicsLib.extraction.builder import TableBuilder
from EntropyRadiomicsLib.extraction.cache import CaseCache
from EntropyRadiomicsLib.extraction.table import FeatureTable
from EntropyRadiomicsLib.io.cohort.table import Cohort
from EntropyRadiomicsLib.protocol import Protocol


@dataclass(frozen=True)
class Extraction:
    """A cohort's table and, for each variant, rows whose index is that of the rows they were altered from."""

    table: FeatureTable
    variants: dict[Variant, pd.DataFrame]


def extract_cohort(
    cohort: Cohort,
    protocol: Protocol,
    *,
    workers: Workers,
    engine: Engine = "native",
    variants: Sequence[Variant] = (),
    cache: Path | None = None,
) -> Extraction:
    """Measure every case. One that fails is listed in the table's notes; if all fail, the cohort is refused."""
    builders = [TableBuilder(protocol, engine) for _ in range(1 + len(variants))]
    with closing(_results(cohort.cases, protocol, workers, engine, tuple(variants), cache)) as finished:
        for index, results in finished:
            for builder, result in zip(builders, results, strict=False):  # a failed case has only its first result
                builder.add(index, cohort.cases[index], result)
    table = builders[0].build(cohort.warnings)
    if table.frame.empty:
        raise InputError("No case could be measured.\n" + "\n".join(table.failures[:10]))
    rows = {key: row for row, key in enumerate(builders[0].keys())}
    altered = {variant: _aligned(builder, rows) for variant, builder in zip(variants, builders[1:], strict=True)}
    return Extraction(table, altered)


def _results(
    cases: Sequence[Case],
    protocol: Protocol,
    workers: Workers,
    engine: Engine,
    variants: tuple[Variant, ...],
    folder: Path | None,
) -> Generator[tuple[int, list[CaseResult]], None, None]:
    """Each case's index and results: first those in the cache, then the others as they finish."""
    settings = repr((protocol.stamp, engine, variants, protocol.augmentation if variants else None))
    cache = CaseCache(folder, cases, settings) if folder else None
    waiting = []
    for index in range(len(cases)):
        if cache and (stored := cache.load(index)):
            yield index, stored
        else:
            waiting.append(index)
    task = partial(_attempt, protocol=protocol, engine=engine, variants=variants)
    with closing(workers.isolate(task, [cases[index] for index in waiting], stage="Measuring")) as outcomes:
        for place, outcome in outcomes:
            results = [CaseResult(failures=[outcome.message])] if isinstance(outcome, Died) else outcome
            if cache and results[0].rows:
                cache.store(waiting[place], results)
            yield waiting[place], results


def _attempt(case: Case, *, protocol: Protocol, engine: Engine, variants: tuple[Variant, ...]) -> list[CaseResult]:
    from EntropyRadiomicsLib.extraction.case import extract_case  # only the processes that measure load the kernels

    try:
        return extract_case(case, protocol, engine=engine, variants=variants)
    except Exception as error:  # noqa: BLE001 - the case is listed as failed, and a bug keeps its traceback
        return [CaseResult(failures=[failure_message(error)])]


def failure_message(error: Exception) -> str:
    """What to tell a user about a case that raised this."""
    if isinstance(error, InputError | OSError):
        return str(error)
    if isinstance(error, MemoryError):
        return "There was not enough memory. Run again with fewer jobs."
    return "This is a fault in entropy-radiomics; please report it.\n" + "".join(traceback.format_exception(error))


def _aligned(builder: TableBuilder, rows: dict[tuple[object, ...], int]) -> pd.DataFrame:
    keys = builder.keys()
    kept = builder.build().frame[[key in rows for key in keys]]
    return kept.set_axis([rows[key] for key in keys if key in rows])
