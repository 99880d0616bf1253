"""Temporary folders for patient images: private to the user, and removed even after a crash."""

from __future__ import annotations

import shutil
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

_PREFIX = "EntropyRadiomics-private-"
_LOCK = "in-use"
_SECONDS_TO_LOCK = 5


class PrivateFolder:
    """A folder that is marked as in use for as long as this process lives, or until it is removed."""

    def __init__(self, purpose: str) -> None:
        self.path = Path(tempfile.mkdtemp(prefix=f"{_PREFIX}{purpose}-"))
        self._lock = (self.path / _LOCK).open("wb")
        with suppress(OSError):  # a file system with no locks
            _hold(self._lock)

    def asTemporaryFolder(self) -> dict[str, str]:
        """The environment variables that make a child process keep its own temporary files here."""
        return dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(self.path))

    def remove(self) -> None:
        """A process that was just stopped may still hold or write a file, so this tries for up to a second."""
        self._lock.close()
        for _attempt in range(20):
            shutil.rmtree(self.path, ignore_errors=True)
            if not self.path.exists():
                return
            time.sleep(0.05)


def removeAbandonedFolders() -> None:
    """Remove what a crash or a power cut left behind, but nothing that another running Slicer uses."""
    for folder in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*"):
        with suppress(OSError):
            if time.time() - folder.lstat().st_mtime > _SECONDS_TO_LOCK and not folder.is_symlink():
                _breakLock(folder / _LOCK)
                shutil.rmtree(folder)


def _hold(lock: BinaryIO) -> None:
    """On Windows it is enough that the file is open, as it then cannot be deleted."""
    if sys.platform != "win32":
        import fcntl

        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)


def _breakLock(path: Path) -> None:
    """Raises OSError if a living process holds it."""
    with suppress(FileNotFoundError):
        with path.open("r+b") as lock:
            _hold(lock)
        path.unlink()
