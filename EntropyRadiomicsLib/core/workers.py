"""Where long work runs: in this process, in local processes, or on a Dask cluster."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from typing import TypeVar

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.pools import ClusterPool, LocalPool, Pool
from EntropyRadiomicsLib.core.threads import cores, thread_limit

Item = TypeVar("Item")
Result = TypeVar("Result")
Progress = Callable[[str, int, int], None]
"""Called with a stage's name, the steps done and the steps in all."""
WORTH_PROCESSES = 5.0
"""Seconds of work. A new process spends about two on importing the library, so less gains nothing on two cores."""


class Died:
    """Stands for the result of a task whose process ended under it."""

    message = "Its process crashed or was killed, which a damaged file or a lack of memory can cause."


@dataclass(frozen=True)
class Workers:
    """Runs a function on many items. The function and the items must pickle.

    Attributes:
        jobs: The local cores to use; all of them if None.
        scheduler: The address of a Dask scheduler, to use its workers instead.
    """

    jobs: int | None = None
    scheduler: str | None = None
    progress: Progress | None = None

    def __post_init__(self) -> None:
        if self.jobs is not None and self.jobs < 1:
            raise InputError(f"jobs is {self.jobs}. Give 1 or more, or leave it out to use all cores.")

    @property
    def cores(self) -> int:
        return self.jobs or cores()

    def report(self, stage: str, done: int, total: int) -> None:
        if self.progress and total:
            self.progress(stage, done, total)

    def map(
        self, function: Callable[[Item], Result], items: Sequence[Item], *, stage: str, small: bool = False
    ) -> list[Result]:
        """The function of each item, in order. Each call has one thread, so results do not depend on `jobs`.

        Args:
            small: The work may well take less time than starting processes. Unless `jobs` or a scheduler asks for
                them, it then starts here, and moves only if it proves long.
        """
        alone = min(self.cores, len(items)) <= 1
        first = []
        if not self.scheduler and (alone or (small and not self.jobs)):
            first = self._here(function, items, stage, math.inf if alone else WORTH_PROCESSES)
        rest, results = items[len(first) :], {}
        others = replace(self, progress=lambda _, done, __: self.report(stage, len(first) + done, len(items)))
        with closing(others.isolate(function, rest, stage=stage, threads=1)) as outcomes:
            for index, outcome in outcomes:
                if isinstance(outcome, Died):
                    raise ChildProcessError(f"{stage} stopped. {outcome.message} Try fewer jobs.")
                results[index] = outcome
        return first + [results[index] for index in range(len(rest))]

    def isolate(
        self, function: Callable[[Item], Result], items: Sequence[Item], *, stage: str, threads: int | None = None
    ) -> Generator[tuple[int, Result | Died], None, None]:
        """Each item's index and result as it finishes, always from another process, so that a crash costs one item.

        Without `threads`, cores that no item would occupy are shared out as threads.
        """
        if not items:
            return
        self.report(stage, 0, len(items))
        processes = min(self.cores, len(items))
        threads = threads or (1 if self.scheduler else self.cores // processes)
        pool: Pool = ClusterPool(self.scheduler) if self.scheduler else LocalPool(processes)
        tasks = (partial(_with_threads, threads, function, item) for item in items)
        with closing(pool):
            for done, outcome in enumerate(_drain(pool, enumerate(tasks)), 1):
                yield outcome
                self.report(stage, done, len(items))

    def _here(
        self, function: Callable[[Item], Result], items: Sequence[Item], stage: str, patience: float
    ) -> list[Result]:
        """Work in this process until even the quickest item so far shows that the rest will take `patience` seconds."""
        from threadpoolctl import threadpool_limits

        self.report(stage, 0, len(items))
        results, quickest = [], math.inf
        with threadpool_limits(1):
            for done, item in enumerate(items, 1):
                start = time.process_time()
                results.append(_with_threads(1, function, item))
                quickest = min(quickest, time.process_time() - start)
                self.report(stage, done, len(items))
                if 1 < done < len(items) - 1 and quickest * (len(items) - done) > patience:
                    break  # not after the first, which also loads libraries, nor for one last item
        return results


def _with_threads(threads: int, function: Callable[[Item], Result], item: Item) -> Result:
    with thread_limit(threads):
        return function(item)


def _drain(pool: Pool, tasks: Iterator[tuple[int, Callable[[], Result]]]) -> Iterator[tuple[int, Result | Died]]:
    """Keep the pool full. A freed process gets its next task before the finished one is handed on."""
    running = {pool.submit(task): index for index, task in islice(tasks, pool.capacity)}
    while running:
        finished = pool.finished(running)
        running.update({pool.submit(task): index for index, task in islice(tasks, len(finished))})
        for future in finished:
            yield running.pop(future), Died() if isinstance(future.exception(), pool.death) else future.result()
