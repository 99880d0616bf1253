"""Writing a file, or several that belong together, whole or not at all."""

from __future__ import annotations

import hashlib
import os
import re
import secrets
import shutil
import stat
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from EntropyRadiomicsLib.core.errors import InputError

_NOT_ON_WINDOWS = re.compile(r'.*[<>:"|?*].*|.* |(CON|PRN|AUX|NUL|COM[1-9]|LPT[1-9])(\..*)?', re.IGNORECASE)


@contextmanager
def replacing(path: Path, *, sync: bool = True) -> Iterator[Path]:
    """Yield a temporary path beside `path`, with the same suffixes, which replaces it if the block succeeds.

    `sync` waits for the disk, which is when some file systems first report that they are full.
    """
    partial = _partial(path)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield partial
        if sync:
            with partial.open("r+b") as written:
                os.fsync(written.fileno())
        _keep_mode(path, partial)
        partial.replace(path)
    except OSError as error:
        raise _unwritten(path, error) from error
    finally:
        with suppress(OSError):
            partial.unlink()


def write_whole(path: Path, content: str | bytes, *, sync: bool = True) -> None:
    """Write bytes, or text as UTF-8, through `replacing`."""
    with replacing(path, sync=sync) as partial:
        partial.write_bytes(content.encode() if isinstance(content, str) else content)


@dataclass(frozen=True)
class Stage:
    """A hidden folder, `new`, for files that `commit` then moves into `folder`."""

    folder: Path
    new: Path
    old: Path

    def commit(self, names: Sequence[str]) -> None:
        """Move these files into the folder, and remove from it those of them that were not staged.

        An error or Ctrl-C undoes every move. All old files leave, in reverse order, before the first new one arrives,
        so even a kill never leaves the two side by side.
        """
        for name in names:
            _keep_mode(self.folder / name, self.new / name)
        moves = [(self.folder / name, self.old / str(number)) for number, name in enumerate(reversed(names))]
        moves += [(self.new / name, self.folder / name) for name in names]
        moves = [(source, target) for source, target in moves if os.path.lexists(source)]
        with ExitStack() as undo:
            for source, target in moves:
                undo.callback(_move_back, source, target)
                try:
                    target.parent.mkdir(exist_ok=True)
                    source.replace(target)
                except OSError as error:
                    raise _unwritten(source, error) from error
            undo.pop_all()
        shutil.rmtree(self.old, ignore_errors=True)


@contextmanager
def staging(folder: Path, output: str) -> Iterator[Stage]:
    """Yield a stage for the files of one output. On success, remove the stages that its killed runs left."""
    prefix = f".partial-{zlib.crc32(os.fsencode(output)):08x}"
    root = folder / f"{prefix}{secrets.token_hex(2)}"
    stage = Stage(folder, root / "new", root / "old")
    try:
        stage.new.mkdir(parents=True)
        yield stage
    finally:
        shutil.rmtree(stage.new, ignore_errors=True)
        for empty in (stage.old, root):  # old files that could not be moved back are kept
            with suppress(OSError):
                empty.rmdir()
    for abandoned in folder.glob(f"{prefix}*"):
        shutil.rmtree(abandoned, ignore_errors=True)


def check_writable(path: Path) -> None:
    """Refuse a file that could not be written now. Nothing is changed, and no folder is made."""
    try:
        if path.is_dir():
            raise InputError(f"The output {path} is a folder. Give a file name.")
        nearest = next(folder for folder in path.absolute().parents if os.path.lexists(folder) or not folder.name)
        if nearest.is_file():
            raise InputError(f"The output needs a folder {nearest}, but that is a file. Choose another place.")
        for place in (path, *path.parents):  # the trial below has another name and folder
            if os.name == "nt" and _NOT_ON_WINDOWS.fullmatch(name := place.name) and not place.is_dir():
                raise InputError(f"{path} cannot be written: Windows does not allow the name '{name}'. Choose another.")
        if path.exists():
            path.replace(path)  # Windows refuses this while another program holds the file
        trial = _partial(nearest / path.name)
        try:
            trial.write_bytes(b"trial")
        finally:
            trial.unlink(missing_ok=True)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {_cause(error)}") from error


def same_file(first: object, second: Path) -> bool:
    """Whether `first` is a path that leads to the existing file `second`, through links too."""
    return isinstance(first, str | Path) and second.exists() and Path(first).exists() and second.samefile(first)


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _partial(path: Path) -> Path:
    return path.with_name(f".partial-{secrets.token_hex(4)}-{path.name}")


def _keep_mode(old: Path, new: Path) -> None:
    """Give the new file the old one's permissions, so that a private file stays private."""
    with suppress(OSError):
        new.chmod(old.stat().st_mode | stat.S_IWUSR)


def _move_back(source: Path, target: Path) -> None:
    if not os.path.lexists(source):
        target.replace(source)


def _unwritten(path: Path, error: OSError) -> OSError:
    """An error of the same class that names the user's file, and not a temporary one."""
    named = type(error)(f"{path.name} could not be written: {_cause(error)}")
    named.errno = error.errno
    return named


def _cause(error: OSError) -> str:
    hint = " Close it in other programs, and check its permissions." if isinstance(error, PermissionError) else ""
    return f"{error.strerror or error}.{hint}"
