"""Processes that run tasks: local ones, or a Dask cluster's. Both kinds hand out ordinary futures."""

from __future__ import annotations

import atexit
import logging
import multiprocessing
import os
import signal
import sys
import threading
import time
import warnings
from collections.abc import Callable, Collection
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, CancelledError, Future, wait
from contextlib import suppress
from typing import Any, Protocol

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.garbage import collect_rarely

_ONE_THREAD = dict.fromkeys(
    ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"),
    "1",
)
_IDLE_SECONDS = 300
_CONNECT_SECONDS = 20
_idle: list[Any] = []  # started processes, kept between stages so that each imports the library once
atexit.register(_idle.clear)  # while loky can still clean up after them


class Pool(Protocol):
    """`capacity` is the number of tasks to keep submitted; `death` is what a task raises if its process died."""

    capacity: int
    death: type[BaseException]

    def submit(self, task: Callable[[], Any]) -> Future[Any]: ...

    def finished(self, futures: Collection[Future[Any]]) -> set[Future[Any]]:
        """Wait up to a second, which lets Ctrl-C in on Windows, for some of the futures to be done."""

    def close(self) -> None:
        """Stop whatever still runs."""


class LocalPool:
    """Each process is an executor of its own with one task at a time, so a crash is charged to the right task."""

    death: type[BaseException] = BrokenExecutor

    def __init__(self, processes: int) -> None:
        # loky replaces a child that has idled or grown, and loses nothing by it.
        warnings.filterwarnings("ignore", "A worker (stopped|was restarted) while some jobs", module="loky")
        self.capacity = processes
        self._busy: dict[Future[Any], Any] = {}

    def submit(self, task: Callable[[], Any]) -> Future[Any]:
        from loky import ProcessPoolExecutor

        while _idle:
            try:
                return self._start(_idle.pop(), task)
            except BrokenExecutor:  # it died in its last task, or while idle
                continue
        quiet = (bool(self._busy),)
        return self._start(
            ProcessPoolExecutor(1, timeout=_IDLE_SECONDS, initializer=_begin, initargs=quiet, env=_ONE_THREAD), task
        )

    def finished(self, futures: Collection[Future[Any]]) -> set[Future[Any]]:
        done = wait(futures, timeout=1, return_when=FIRST_COMPLETED).done
        _idle.extend(self._busy.pop(future) for future in done)
        return done

    def close(self) -> None:
        while self._busy:
            future, executor = self._busy.popitem()
            if future.cancel():  # loky prints a traceback if it is killed before it has handed a task on
                _idle.append(executor)
            else:
                executor.shutdown(kill_workers=True)

    def _start(self, executor: Any, task: Callable[[], Any]) -> Future[Any]:
        future: Future[Any] = executor.submit(task)
        self._busy[future] = executor
        return future


class ClusterPool:
    """A Dask cluster. It reruns the tasks of a lost worker, and gives up on a task that keeps killing workers."""

    def __init__(self, address: str) -> None:
        try:
            from distributed import Client, KilledWorker
        except ModuleNotFoundError:
            raise InputError("A scheduler needs Dask: install entropy-radiomics with the extra [cluster].") from None
        try:
            self._client: Any = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
            threads = sum(self._client.nthreads().values())
        except (OSError, ValueError) as error:
            raise InputError(f"No Dask scheduler answers at {address}: {error}") from None
        self._address = address
        self.death: type[BaseException] = KilledWorker
        if not threads:
            logging.getLogger(__name__).warning("The scheduler at %s has no workers yet; waiting for one.", address)
        self.capacity = max(2 * threads, 64)

    def submit(self, task: Callable[[], Any]) -> Future[Any]:
        """Dask's own executor takes a result for an error if its worker goes just after handing it over."""
        import asyncio

        try:
            remote = self._client.submit(task, pure=False)
        except Exception:  # Dask has no one class for this
            self._require_scheduler()
            raise
        return asyncio.run_coroutine_threadsafe(self._fetch(remote), self._client.loop.asyncio_loop)

    def finished(self, futures: Collection[Future[Any]]) -> set[Future[Any]]:
        done = wait(futures, timeout=1, return_when=FIRST_COMPLETED).done
        if not done:  # a scheduler that was shut down leaves its futures pending
            self._require_scheduler()
        answered = {future for future in done if not future.cancelled()}
        if done and not answered:
            raise self._lost()
        return answered

    def close(self) -> None:
        """Closing the client cancels its tasks. One that is trying to reconnect would log tracebacks meanwhile."""
        log = logging.getLogger("distributed.client")
        was_disabled, log.disabled = log.disabled, True
        try:
            self._client.close()
        finally:
            log.disabled = was_disabled

    async def _fetch(self, remote: Any) -> Any:
        """The task's result or error. Losing the scheduler cancels the fetch instead, which `finished` reports."""
        import asyncio

        try:
            return await remote
        except Exception as error:
            cut_off = isinstance(error, CancelledError | OSError) or self._client.status != "running"
            if cut_off and remote.status != "error":
                raise asyncio.CancelledError from error
            raise

    def _require_scheduler(self) -> None:
        with suppress(OSError):
            if self._client.status == "running":
                self._client.nthreads()
                return
        raise self._lost()

    def _lost(self) -> ConnectionError:
        return ConnectionError(f"The Dask scheduler at {self._address} was lost, or dropped the work. Start it again.")


def _begin(quiet: bool) -> None:
    """Set up a child: its parent handles Ctrl-C, it ends with its parent, and only one child speaks to the user."""
    collect_rarely()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, args=(os.getppid(),), daemon=True).start()
    if quiet:
        logging.getLogger("EntropyRadiomicsLib").setLevel(logging.ERROR)


def _end_with_parent(parent_id: int) -> None:
    """On Windows an orphan keeps its parent's id, and only there does loky give it a handle to wait on."""
    if sys.platform == "win32":
        parent = multiprocessing.parent_process()
        assert parent
        parent.join()
    else:
        while os.getppid() == parent_id:
            time.sleep(0.5)
    os._exit(1)
