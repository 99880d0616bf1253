"""Reads requests from standard input, one JSON object a line, and runs them in turn.

A request has `task` (a function of `tasks.py`), its `arguments`, and a `folder` that the client owns. Replies are
appended to `replies.jsonl` in that folder, where nothing that a library prints can get mixed in. By `kind`, they are:

- `progress`, with `stage`, `done` and `total`, and `message`, with `text`, any number of times;
- then one of `result` with `value`, `refused` with `text`, and `fault` with `text` and `traceback`.
  A refusal's `would_replace` lists the files, if any, that are in the way unless `overwrite` is given.
"""

from __future__ import annotations

import _thread
import json
import logging
import os
import shutil
import signal
import sys
import threading
import traceback
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from typing import Any, BinaryIO

from EntropyRadiomicsLib.core.errors import InputError, explained
from EntropyRadiomicsLib.worker.channel import Channel


def serve(scratch: Path) -> None:
    """`scratch` is the folder that the client has made for this process's temporary files."""
    requests: SimpleQueue[dict[str, Any]] = SimpleQueue()
    listener = threading.Thread(target=_listen, args=(_take_standard_input(), requests, scratch), daemon=True)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        listener.start()
        _work(requests)
    except KeyboardInterrupt:
        listener.join()


def _work(requests: SimpleQueue[dict[str, Any]]) -> None:
    logger = logging.getLogger("EntropyRadiomicsLib")
    logger.setLevel(logging.INFO)
    while True:
        request = requests.get()
        channel = Channel(Path(request["folder"]))
        logger.addHandler(channel)
        _answer(request, channel)
        logger.removeHandler(channel)


def _answer(request: dict[str, Any], channel: Channel) -> None:
    try:
        from EntropyRadiomicsLib.worker import tasks

        channel.send("result", value=getattr(tasks, request["task"])(channel, **request["arguments"]))
    except (InputError, OSError) as error:
        text = explained(error).replace(f"{channel.folder}{os.sep}", "")
        channel.send("refused", text=text, would_replace=getattr(error, "paths", ()))
    except Exception as error:  # noqa: BLE001 - the client shows it as a fault, and logs the traceback
        channel.send("fault", text=f"{type(error).__name__}: {error}", traceback=traceback.format_exc())


def _take_standard_input() -> BinaryIO:
    """Keep the requests from child processes. On Windows, a pending read of standard input can also hang imports."""
    requests = os.fdopen(os.dup(0), "rb")
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    return requests


def _listen(lines: BinaryIO, requests: SimpleQueue[dict[str, Any]], scratch: Path) -> None:
    """Pass requests on. When they end, Slicer is gone: remove its folders, and end with all children."""
    request = None
    with suppress(OSError):
        for line in lines:
            requests.put(request := json.loads(line))
    _thread.interrupt_main()  # so that the task writes no more files
    if request:
        shutil.rmtree(request["folder"], ignore_errors=True)
    shutil.rmtree(scratch, ignore_errors=True)
    if sys.platform != "win32" and os.getsid(0) in (os.getpid(), os.getppid()):  # its own session, or its launcher's
        os.killpg(0, signal.SIGTERM)
    os._exit(0)  # a pool's children end with their parent
