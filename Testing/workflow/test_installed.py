"""The product works away from the checkout: from a wheel, from a git URL, and without the right to write there."""

import json
import os
import shutil
import subprocess
import sys
import zipfile

import pytest

from Testing.shared_data import ROOT

PIP = [sys.executable, "-m", "pip", "--disable-pip-version-check", "--quiet"]


def run(*arguments, cwd=None, env=os.environ):
    env = env | {"PYTHONIOENCODING": "utf-8"}  # not the code page of Windows
    done = subprocess.run(list(map(str, arguments)), capture_output=True, encoding="utf-8", cwd=cwd, env=env)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def files_in(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*.*") if "__pycache__" not in path.parts}


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A copy of what a build needs, so that building leaves the checkout alone."""
    folder = tmp_path_factory.mktemp("source")
    for name in ("pyproject.toml", "README.md", "LICENSE.txt"):
        shutil.copy(ROOT / name, folder)
    ignored = shutil.ignore_patterns("__pycache__")
    shutil.copytree(ROOT / "EntropyRadiomicsLib", folder / "EntropyRadiomicsLib", ignore=ignored)
    return folder


def test_a_wheel_holds_every_file_of_the_library(source, tmp_path):
    run(*PIP, "wheel", "--no-deps", "--wheel-dir", tmp_path, source)
    (wheel,) = tmp_path.glob("entropy_radiomics-*-py3-none-any.whl")
    packed = {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info" not in name}
    assert packed == {
        f"EntropyRadiomicsLib/{name}" for name in files_in(ROOT / "EntropyRadiomicsLib") - {"CMakeLists.txt"}
    }


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_the_demo_runs_from_a_git_install_that_cannot_be_written_to(source, tmp_path):
    repository = shutil.copytree(source, tmp_path / "repository", ignore=shutil.ignore_patterns("build", "*.egg-info"))
    git = ["git", "-C", repository, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for step in (["init"], ["add", "."], ["commit", "-m", "Test"]):
        run(*git, *step)
    site = tmp_path / "site"
    run(*PIP, "install", "--no-deps", "--no-compile", "--target", site, f"git+{repository.as_uri()}")
    for package in list(site.rglob("__init__.py")):
        package.with_name("__pycache__").touch()  # a file in the cache folder's place stops root too
    home = tmp_path / "home"
    environment = os.environ | {"PYTHONPATH": str(site), "HOME": str(home), "XDG_CACHE_HOME": str(home / "cache")}
    environment.pop("NUMBA_CACHE_DIR", None)
    options = {"cwd": tmp_path, "env": environment}

    where = run(sys.executable, "-c", "import EntropyRadiomicsLib as er; print(er.__file__)", **options)
    assert where.stdout.startswith(str(site))
    first = run(sys.executable, "-m", "EntropyRadiomicsLib", "demo", "-o", "demo", **options)
    assert first.stderr.count("Compiling") == 1
    assert json.loads((tmp_path / "demo" / "results.json").read_text(encoding="utf-8"))["auc"]["value"] > 0.7
    case = ["demo/phantoms/phantom01.nrrd", "demo/phantoms/phantom01_mask.nrrd"]
    environment["NUMBA_DEBUG_CACHE"] = "1"
    second = run(sys.executable, "-m", "EntropyRadiomicsLib", "extract", *case, "-o", "one.csv", **options)
    assert "Compiling" not in second.stderr and "data loaded from" in second.stdout
    # The demo normalises its images, so only the kernels that count whole numbers are new.
    assert all("intensities._" in line for line in second.stdout.splitlines() if "data saved to" in line)
