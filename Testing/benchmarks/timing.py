"""Timing for the benchmarks. Each benchmark module has `run() -> Iterator[Result]`."""

import time
from dataclasses import dataclass


@dataclass(frozen=True)
class Result:
    """One line of the benchmark's table. The peer, if any, was timed in the same run."""

    task: str
    seconds: float
    peer: str = ""
    peer_seconds: float | None = None
    megabytes: float | None = None
    note: str = ""

    def __str__(self):
        peer = f"{self.peer} {duration(self.peer_seconds)}" if self.peer_seconds else ""
        ratio = f"{self.peer_seconds / self.seconds:,.1f}×" if self.peer_seconds else ""
        memory = "" if self.megabytes is None else f"{self.megabytes:,.0f} MB"
        return f"| {self.task} | {duration(self.seconds)} | {peer} | {ratio} | {memory} | {self.note} |"


def duration(seconds):
    return (
        f"{seconds * 1e3:.3g} ms"
        if seconds < 0.9995
        else f"{seconds:.3g} s"
        if seconds < 999
        else f"{seconds / 3600:.2g} h"
    )


def best_time(function, *, budget=1.0, warm=True, clock=time.perf_counter):
    """The shortest of the calls that fit in `budget` seconds, at least one, after one call to warm up."""
    if warm:
        function()
    times = []
    while not times or sum(times) < budget:
        start = clock()
        function()
        times.append(clock() - start)
    return min(times)


def once(function):
    return best_time(function, budget=0, warm=False)


def peak_megabytes(function):
    """How far resident memory rises during a call. Linux only; elsewhere None."""
    import ctypes
    import sys
    from pathlib import Path

    if sys.platform != "linux":
        return None

    def status(key):
        return int(Path("/proc/self/status").read_text().split(key + ":")[1].split()[0]) / 1024

    ctypes.CDLL(None).malloc_trim(0)  # or memory freed earlier would hide the rise
    Path("/proc/self/clear_refs").write_text("5")
    before = status("VmRSS")
    function()
    return status("VmHWM") - before
