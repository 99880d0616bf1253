"""Set up a private environment beside this file and use it. Only Python 3.11 or later is needed.

python run.py demo [DIR]      install, then study synthetic lesions into DIR (by default demo/)
python run.py test [ARGS]     install the test tools and run every test, or pytest with ARGS
python run.py test-oldest     the kernel and model tests on the oldest numba and scikit-learn that we accept
python run.py lint            ruff on all code, mypy on the source, and the import layers
python run.py docs            write the pages that are made from the code
python run.py bench [ARGS]    the benchmarks; see docs/performance.md
"""

import hashlib
import os
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent
CONSTRAINTS = ROOT / "EntropyRadiomicsLib" / "constraints.txt"
REQUIREMENTS = ROOT / "EntropyRadiomicsLib" / "requirements.txt"
DEFINITIONS = (ROOT / "pyproject.toml", REQUIREMENTS, CONSTRAINTS)
# On Slicer's Python, test the versions that its users get. Any other Python takes the newest, as pip's users do.
AS_IN_SLICER = ("-c", CONSTRAINTS) if sys.version_info[:2] == (3, 12) else ()
HOST_REQUIREMENTS = ROOT / "Testing" / "host" / "requirements.txt"
OLDEST_REQUIREMENTS = ROOT / "Testing" / "oldest-requirements.txt"
IN_CI = os.environ.get("CI") == "true"


def run(*command: str | Path, cwd: Path = ROOT, env: dict[str, str] | None = None) -> int:
    cached = {"PYTHONDONTWRITEBYTECODE": ""}  # the tests start many processes, and each would compile the library anew
    return subprocess.run(command, cwd=cwd, env=os.environ | cached | (env or {}), check=False).returncode


def program(folder: str, name: str = "python") -> Path:
    return ROOT / folder / ("Scripts" if os.name == "nt" else "bin") / (f"{name}.exe" if os.name == "nt" else name)


def install(folder: str, *what: str | Path, definitions: tuple[Path, ...] = DEFINITIONS, needed: bool = True) -> bool:
    """Install into the environment `folder`, unless that was done since the definitions last changed."""
    if not program(folder).exists() and run(sys.executable, "-m", "venv", ROOT / folder):
        sys.exit("Python could not create an environment. On Debian or Ubuntu, install python3-venv.")
    state = hashlib.sha256(repr(what).encode() + b"".join(path.read_bytes() for path in definitions))
    done = ROOT / folder / f"installed-{state.hexdigest()[:16]}"
    if not done.exists():
        print(f"Installing {' '.join(map(str, what))} into {folder} ...", flush=True)
        quick = ("--quiet", "--disable-pip-version-check", "--no-compile")  # Python compiles the few modules in use
        if run(program(folder), "-m", "pip", "install", *quick, *what) == 0:
            done.touch()
        elif needed:
            sys.exit("The installation failed; pip's message above says why. Run the same command to try again.")
    return done.exists()


def install_for_tests() -> None:
    install(".venv", "-e", ".[test,cluster]", *AS_IN_SLICER)
    if not install(".venv", "-e", ".[reference]", *AS_IN_SLICER, needed=IN_CI):
        print("PyRadiomics needs a C compiler and was not installed, so the tests against the peers are skipped.")


def install_host() -> bool:
    """The Slicer tests' environment holds only what Slicer bundles."""
    return install(".venv-slicer", "-r", HOST_REQUIREMENTS, definitions=(HOST_REQUIREMENTS,), needed=IN_CI)


def demo(directory: str = "demo") -> int:
    install(".venv", "-e", ".")
    status = run(program(".venv"), "-m", "EntropyRadiomicsLib", "demo", "-o", directory, cwd=Path.cwd())
    print(f"The command is {program('.venv', 'entropy-radiomics')}")
    return status


def test(*arguments: str) -> int:
    install_for_tests()
    if arguments:
        return run(program(".venv"), "-m", "pytest", *arguments)
    with ThreadPoolExecutor() as pool:  # the Slicer tests mostly wait for their worker, so they run alongside
        module = pool.submit(test_module)
        return run(program(".venv"), "-m", "pytest", "-q", "-n", "auto", "--dist", "worksteal") or module.result()


def test_module() -> int:
    if not install_host():
        print("Slicer's libraries are not available for this Python, so the Slicer tests are skipped.")
        return 0
    worker = {"ENTROPY_RADIOMICS_TEST_PYTHON": str(program(".venv"))}
    return run(program(".venv-slicer"), "-m", "pytest", "-q", "Testing/slicer", env=worker)


def test_oldest() -> int:
    lists = ("-r", REQUIREMENTS, "-r", OLDEST_REQUIREMENTS)
    install(".venv-oldest", *lists, definitions=(REQUIREMENTS, OLDEST_REQUIREMENTS))
    areas = ("entropy", "texture", "shape", "descriptors", "ibsi", "filters", "learning/test_model.py")
    cache = {"NUMBA_CACHE_DIR": str(ROOT / ".venv-oldest" / "kernels")}
    tests = (f"Testing/unit/{area}" for area in areas)
    return run(program(".venv-oldest"), "-m", "pytest", "-q", "-n", "auto", *tests, env=cache)


def lint() -> int:
    install(".venv", "-e", ".[lint]", *AS_IN_SLICER)
    checks = (("ruff", "check"), ("ruff", "format", "--check"), ("mypy",), ("lint-imports", "--no-logo"))
    return max(run(program(".venv", tool), *arguments) for tool, *arguments in checks)


def docs() -> int:
    install(".venv", "-e", ".")
    return run(program(".venv"), "-m", "Testing.generated_docs")


def bench(*arguments: str) -> int:
    install_for_tests()
    install_host()
    return run(program(".venv"), "-m", "Testing.benchmarks", *arguments)


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036 - whatever Python the user has runs this file
        sys.exit("EntropyRadiomics needs Python 3.11 or later.")
    commands: dict[str, Callable[..., int]] = {
        "demo": demo,
        "test": test,
        "test-oldest": test_oldest,
        "lint": lint,
        "docs": docs,
        "bench": bench,
    }
    if len(sys.argv) < 2 or sys.argv[1] not in commands:
        sys.exit(__doc__)
    sys.exit(commands[sys.argv[1]](*sys.argv[2:]))
