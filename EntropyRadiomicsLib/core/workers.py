"""Where long work runs: in this process, in local processes, or on a Dask cluster."""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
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

    def map(self, function: Callable[[Item], Result], items: Sequence[Item], *, stage: str) -> list[Result]:
        """The function of each item, in order. Each call has one thread, so results do not depend on `jobs`."""
        if not self.scheduler and min(self.cores, len(items)) <= 1:
            return list(self._here(function, items, stage))
        results = {}
        with closing(self.isolate(function, items, stage=stage, threads=1)) as outcomes:
            for index, outcome in outcomes:
                if isinstance(outcome, Died):
                    raise ChildProcessError(f"{stage} stopped. {outcome.message} Try fewer jobs.")
                results[index] = outcome
        return [results[index] for index in range(len(items))]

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

    def _here(self, function: Callable[[Item], Result], items: Sequence[Item], stage: str) -> Iterator[Result]:
        from threadpoolctl import threadpool_limits

        self.report(stage, 0, len(items))
        with threadpool_limits(1):
            for done, item in enumerate(items, 1):
                yield _with_threads(1, function, item)
                self.report(stage, done, len(items))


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
