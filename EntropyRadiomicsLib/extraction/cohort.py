"""Many cases, in other processes, so that no case can stop the rest."""

from __future__ import annotations

import logging
import traceback
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path

import pandas as pd

from EntropyRadiomicsLib.core.case import Case, CaseResult, Engine, Variant
from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.repeats import once_each
from EntropyRadiomicsLib.core.workers import Died, Workers
from EntropyRadiomicsLib.extraction.builder import TableBuilder
from EntropyRadiomicsLib.extraction.cache import CaseCache, software_digest
from EntropyRadiomicsLib.extraction.table import FeatureTable
from EntropyRadiomicsLib.io.cohort.table import Cohort
from EntropyRadiomicsLib.protocol import Protocol

_MEASURE_NOTHING = {"description", "choices", "maps", "analysis"}
_own_software = lru_cache(software_digest)


@dataclass(frozen=True)
class Extraction:
    """A cohort's table and, for each variant, rows whose index is that of the rows they were altered from."""

    table: FeatureTable
    variants: dict[Variant, pd.DataFrame]


@dataclass(frozen=True)
class Task:
    """What to do with each case. `settings` holds all that the results depend on, beside the files and the software."""

    run: Callable[[Case], list[CaseResult]]
    settings: str
    stage: str
    engine: Engine = "native"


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
    ignored = _MEASURE_NOTHING if variants else _MEASURE_NOTHING | {"augmentation"}
    settings = repr((protocol.model_dump_json(exclude=ignored), tuple(variants)))
    measure = partial(_measure, protocol=protocol, engine=engine, variants=tuple(variants))
    with closing(
        finished_cases(cohort.cases, Task(measure, settings, "Measuring", engine), workers, cache)
    ) as finished:
        for index, results in finished:
            for builder, result in zip(builders, results, strict=False):  # a failed case has only its first result
                builder.add(index, cohort.cases[index], result)
    table = builders[0].build(cohort.warnings)
    if table.frame.empty:
        raise InputError("No case could be measured.\n" + "\n".join(once_each(table.failures)[:10]))
    rows = {key: row for row, key in enumerate(builders[0].keys())}
    altered = {variant: _aligned(builder, rows) for variant, builder in zip(variants, builders[1:], strict=True)}
    return Extraction(table, altered)


def finished_cases(
    cases: Sequence[Case], task: Task, workers: Workers, folder: Path | None
) -> Generator[tuple[int, list[CaseResult]], None, None]:
    """Each case's index and results: first those in the cache, then the others as they finish."""
    cache = CaseCache(folder, cases, task.settings, task.engine) if folder else None
    waiting = []
    for index in range(len(cases)):
        if cache and (stored := cache.load(index)):
            yield index, stored
        else:
            waiting.append(index)
    attempt = partial(_attempt, task=task)
    unlike = 0
    with closing(workers.isolate(attempt, [cases[index] for index in waiting], stage=task.stage)) as outcomes:
        for place, outcome in outcomes:
            if isinstance(outcome, Died):
                yield waiting[place], [CaseResult(failures=[outcome.message])]
                continue
            results, software = outcome
            if cache and software == cache.software:
                cache.store(waiting[place], results)
            elif cache and (unlike := unlike + 1) == 1:
                logging.getLogger(__name__).warning(
                    "A worker has other versions of this library or its dependencies, so its cases are not kept for "
                    "resuming. Install the same versions everywhere, and restart."
                )
            yield waiting[place], results


def _attempt(case: Case, *, task: Task) -> tuple[list[CaseResult], str]:
    """The case's results, and the digest of the software in the process that gave them."""
    try:
        return task.run(case), _own_software(task.engine)
    except Exception as error:  # noqa: BLE001 - the case is listed as failed, and a bug keeps its traceback
        return [CaseResult(failures=[failure_message(error)])], _own_software(task.engine)


def _measure(case: Case, *, protocol: Protocol, engine: Engine, variants: tuple[Variant, ...]) -> list[CaseResult]:
    from EntropyRadiomicsLib.extraction.case import extract_case  # only the processes that measure load the kernels

    return extract_case(case, protocol, engine=engine, variants=variants)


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
