"""A child process of Slicer's own Python, which can be stopped together with all that it started."""

from __future__ import annotations

import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path


class Lines:
    """The lines that another process appends to a file. Unlike a pipe, a file blocks neither side on any platform."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._position = 0

    def read(self) -> list[str]:
        """The whole lines that were added since the last call."""
        with self.path.open("rb") as file:
            file.seek(self._position)
            added = file.read()
        added = added[: added.rfind(b"\n") + 1]
        self._position += len(added)
        return [line.decode(errors="replace") for line in added.splitlines()]


class Child:
    """`PythonSlicer` with the given arguments. Its output goes to the file `log`, or to an unnamed one."""

    def __init__(
        self, arguments: Sequence[str], *, log: Path | None = None, environment: Mapping[str, str] | None = None
    ) -> None:
        self._output = log.open("a+b") if log else tempfile.TemporaryFile("a+b")  # noqa: SIM115 - closed by stop()
        self._process = subprocess.Popen(
            [sys.executable, *arguments],
            stdin=subprocess.PIPE,
            stdout=self._output,
            stderr=subprocess.STDOUT,
            env={**os.environ, "PYTHONIOENCODING": "utf-8", **(environment or {})},  # not the code page of Windows
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        self.pid = self._process.pid

    def send(self, line: str) -> None:
        """Write to the child's input. If it has died, `exitCode` says so."""
        assert self._process.stdin
        with suppress(OSError):
            self._process.stdin.write(line.encode() + b"\n")
            self._process.stdin.flush()

    def exitCode(self) -> int | None:
        return self._process.poll()

    def lastOutput(self, lines: int = 12) -> str:
        self._output.seek(max(0, self._output.seek(0, os.SEEK_END) - 8192))
        return "\n".join(self._output.read().decode(errors="replace").splitlines()[-lines:])

    def stop(self) -> None:
        """End the process and its descendants. `PythonSlicer` is a launcher, so Python itself is one of those."""
        if sys.platform == "win32":
            if self.exitCode() is None:
                command = ["taskkill", "/F", "/T", "/PID", str(self.pid)]
                subprocess.run(command, capture_output=True, creationflags=subprocess.CREATE_NO_WINDOW)
        else:
            # Not SIGKILL, which would also end the helper that frees a process pool's semaphores.
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(self.pid, signal.SIGTERM)
        try:
            self._process.wait(timeout=2)
        except subprocess.TimeoutExpired:
            self._process.kill()
        assert self._process.stdin
        with suppress(OSError):
            self._process.stdin.close()
        self._output.close()
