"""The way back from a task to the client that asked for it. `server` describes the replies."""

import json
import logging
import os
from pathlib import Path
from typing import Any


class Channel(logging.Handler):
    """A request's folder and the way back to its client. It also passes on what the library logs."""

    def __init__(self, folder: Path) -> None:
        super().__init__(logging.INFO)
        self.folder = folder

    def send(self, kind: str, **fields: Any) -> None:
        line = json.dumps({"kind": kind, **fields}, default=os.fspath)
        with (self.folder / "replies.jsonl").open("a", encoding="ascii") as replies:
            replies.write(line + "\n")

    def progress(self, stage: str, done: int, total: int) -> None:
        self.send("progress", stage=stage, done=done, total=total)

    def emit(self, record: logging.LogRecord) -> None:
        self.send("message", text=record.getMessage())
