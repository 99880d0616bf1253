"""The library's dependencies, in a folder of the user's. Slicer's own packages are never touched."""

from __future__ import annotations

import hashlib
import os
import shutil
import sys
import sysconfig
from pathlib import Path

from EntropyRadiomicsSlicer.errors import UserError
from EntropyRadiomicsSlicer.i18n import tr as _
from EntropyRadiomicsSlicer.locations import LIBRARY
from EntropyRadiomicsSlicer.process.child import Child, Lines
from EntropyRadiomicsSlicer.process.job import Job

REQUIREMENTS = LIBRARY / "requirements.txt"
CONSTRAINTS = LIBRARY / "constraints.txt"
FOLDER_VARIABLE = "ENTROPY_RADIOMICS_PACKAGES"
_MARK = "installed-by-EntropyRadiomics.txt"


def folder() -> Path:
    """Where the packages belong. Another list of them, or another Python, get another folder."""
    if os.environ.get(FOLDER_VARIABLE):
        return Path(os.environ[FOLDER_VARIABLE]).absolute()
    identity = [sys.implementation.cache_tag, sysconfig.get_platform(), _wanted()]
    return _userData() / "EntropyRadiomics" / hashlib.sha256(repr(identity).encode()).hexdigest()[:8]


def installed() -> bool:
    """An install fills another folder and renames it at the end, so a folder with one package has them all.

    A folder that the user filled has no mark, and is taken as it is.
    """
    return (folder() / "numba").is_dir() and (not mark().exists() or mark().read_text("utf-8") == _wanted())


def mark() -> Path:
    """A file that each install writes anew, with the list that it followed."""
    return folder() / _MARK


def _wanted() -> str:
    """The packages and their tested versions, without comments."""
    lines = (line for file in (REQUIREMENTS, CONSTRAINTS) for line in file.read_text("utf-8").splitlines())
    return "\n".join(filter(None, (line.partition("#")[0].strip() for line in lines)))


def _userData() -> Path:
    if sys.platform == "win32":
        return Path(os.environ["LOCALAPPDATA"])
    if sys.platform == "darwin":
        return Path.home() / "Library" / "Application Support"
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share")


class Install(Job):
    """Runs pip, from the internet or from a folder of wheels. An earlier install stays until this one is whole."""

    usesScene = False

    def __init__(self, wheelFolder: Path | None) -> None:
        self._target = folder()
        if wheelFolder is not None and not any(wheelFolder.glob("*.whl")):
            raise UserError(_("There are no wheels (.whl files) in {folder}.").format(folder=wheelFolder))
        if self._target.exists() and any(self._target.iterdir()) and not mark().exists():
            message = _("{folder} holds other files. Set {variable} to an empty folder, or unset it.")
            raise UserError(message.format(folder=self._target, variable=FOLDER_VARIABLE))
        super().__init__(_("Installing Python packages"))
        self._partial = self._target.with_name(f"{self._target.name}.partial")
        self._source = [] if wheelFolder is None else ["--no-index", "--find-links", wheelFolder.as_uri()]
        self._log = Lines(self.folder.path / "pip.log")

    def begin(self) -> None:
        shutil.rmtree(self._partial, ignore_errors=True)
        self._partial.mkdir(parents=True)
        options = ["--only-binary=:all:", "--no-compile", "--no-input", "--no-user", "--no-warn-conflicts"]
        options += ["--disable-pip-version-check", "--progress-bar=off", "-c", str(CONSTRAINTS), *self._source]
        self._pip = Child(
            ["-u", "-m", "pip", "install", *options, "--target", str(self._partial), "-r", str(REQUIREMENTS)],
            log=self._log.path,
            environment=self.folder.asTemporaryFolder(),
        )

    def advance(self) -> None:
        for line in self._log.read():
            if line.startswith("Installing collected"):
                self.stage = _("Unpacking the packages")
            elif line.lstrip().startswith(("Collecting", "Downloading", "Processing")):
                self.stage = line.split(" (from")[0].strip()[:80]
        exitCode = self._pip.exitCode()
        if exitCode is None:
            return
        if exitCode == 0:
            self._pip.stop()
            self._moveIntoPlace()
            self.finish(self._target)
        else:
            output = self._pip.lastOutput(4)
            self.abort()
            message = _(
                "The packages could not be installed. Check the internet connection and the free disk space, or "
                "use a folder of wheels, and try again. pip said:\n{output}"
            )
            self.fail(message.format(output=output))

    def abort(self) -> None:
        self._pip.stop()
        shutil.rmtree(self._partial, ignore_errors=True)

    def _moveIntoPlace(self) -> None:
        (self._partial / _MARK).write_text(_wanted(), "utf-8")
        replaced = self._target.with_name(f"{self._target.name}.replaced")
        shutil.rmtree(replaced, ignore_errors=True)
        if self._target.exists():
            self._target.rename(replaced)
        self._partial.rename(self._target)
        shutil.rmtree(replaced, ignore_errors=True)
