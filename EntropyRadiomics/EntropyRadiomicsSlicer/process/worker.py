"""The client of the library's worker. `EntropyRadiomicsLib/worker/server.py` describes the messages."""

from __future__ import annotations

import json
import logging
from collections.abc import Callable
from typing import Any

from EntropyRadiomicsSlicer.errors import WouldReplace
from EntropyRadiomicsSlicer.i18n import tr as _
from EntropyRadiomicsSlicer.locations import LIBRARY
from EntropyRadiomicsSlicer.process import packages
from EntropyRadiomicsSlicer.process.child import Child, Lines
from EntropyRadiomicsSlicer.process.folders import PrivateFolder
from EntropyRadiomicsSlicer.process.job import Job
from EntropyRadiomicsSlicer.wording import forConsole


class Worker:
    """The process that runs the library. It stays alive between jobs, with its kernels loaded.

    Some readers work on a temporary copy, which a stopped process cannot remove. So the worker and its children keep
    their temporary files in a folder that goes when they do.
    """

    def __init__(self) -> None:
        self.child: Child | None = None

    def running(self) -> Child:
        if self.child and (self.child.exitCode() is not None or not self._scratch.path.exists()):
            self.stop()
        if self.child is None:
            self._scratch: PrivateFolder = PrivateFolder("worker")
            paths = (LIBRARY / "worker" / "start.py", packages.folder(), self._scratch.path)
            self.child = Child(list(map(str, paths)), environment=self._scratch.asTemporaryFolder())
        return self.child

    def stop(self) -> None:
        if self.child:
            self.child.stop()
            self._scratch.remove()
            self.child = None


class Request(Job):
    """A task for the worker. `receive` makes the job's result from the reply, while the job's folder still exists."""

    def __init__(
        self,
        worker: Worker,
        task: str,
        title: str,
        arguments: dict[str, Any],
        receive: Callable[[Any], Any] | None = None,
    ) -> None:
        super().__init__(title)
        self.arguments = arguments
        self._receive = receive or (lambda reply: reply)
        self.reword: Callable[[str], str] = str
        self._worker = worker
        self._task = task
        self._replies = Lines(self.folder.path / "replies.jsonl")

    def overwriting(self) -> Request:
        """The same request again, with leave to replace what was in its way. It must not be about a lesion."""
        arguments = self.arguments | {"options": self.arguments["options"] | {"overwrite": True}}
        return Request(self._worker, self._task, self.title, arguments, self._receive)

    def begin(self) -> None:
        request = {"task": self._task, "folder": self.folder.path, "arguments": self.arguments}
        self._replies.path.touch()
        self._child = self._worker.running()
        self._child.send(json.dumps(request, default=_plain))

    def advance(self) -> None:
        exitCode = self._child.exitCode()  # asked first, so that a last reply is not missed
        for line in self._replies.read():
            self._take(json.loads(line))
        if exitCode is not None and not self.done:
            logging.error("The worker's last output:\n%s", self._child.lastOutput())
            self.abort()
            message = _(
                "The background process stopped unexpectedly (exit code {code}), perhaps for lack of memory. "
                "The next run starts a new one. Its last output is in the application log."
            )
            self.fail(message.format(code=exitCode))

    def abort(self) -> None:
        self._worker.stop()

    def _take(self, reply: dict[str, Any]) -> None:
        match reply["kind"]:
            case "progress":
                self.stage, self.stepsDone, self.steps = reply["stage"], reply["done"], reply["total"]
            case "message":
                logging.info("%s", forConsole(reply["text"]))
                self.stage = reply["text"]
            case "result":
                self.finish(self._receive(reply["value"]))
            case "refused" if reply["would_replace"]:
                self.finish(error=WouldReplace(reply["text"], reply["would_replace"]))
            case "refused":
                self.fail(self.reword(reply["text"]))
            case "fault":
                logging.error("%s", reply["traceback"])
                message = _("An unexpected error occurred: {error}\nThe details are in the application log.")
                if reply["text"].startswith(("ImportError", "ModuleNotFoundError")):
                    message = _(
                        "A Python package is damaged: {error}\nInstall the packages again, under Python packages."
                    )
                self.fail(message.format(error=reply["text"]))


def _plain(value: Any) -> Any:
    """A path or a NumPy value, as JSON takes it."""
    return value.tolist() if hasattr(value, "tolist") else str(value)
