"""The extension as CMake installs it, and the private install of its packages."""

import json
import os
import re
import subprocess
import sysconfig
import zipfile
from pathlib import Path

import pytest

from Testing.host.session import HOST_PYTHON
from Testing.shared_data import ROOT


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    build, prefix = tmp_path_factory.mktemp("build"), tmp_path_factory.mktemp("Slicer é")
    for arguments in (
        ["-S", ROOT, "-B", build, f"-DSlicer_DIR={ROOT / 'Testing' / 'host' / 'cmake'}"],
        ["--build", build],
        ["--install", build, "--prefix", prefix],
    ):
        subprocess.run(["cmake", *arguments], check=True, stdout=subprocess.DEVNULL)
    return prefix / "lib" / "Slicer-5.12" / "qt-scripted-modules"


def files_in(folder, base):
    found = (path for path in folder.rglob("*") if path.is_file() and path.name != "CMakeLists.txt")
    return {path.relative_to(base) for path in found if "__pycache__" not in path.parts}


def test_cmake_installs_every_file_and_one_module(installed):
    expected = files_in(ROOT / "EntropyRadiomics", ROOT / "EntropyRadiomics")
    for folder in ("EntropyRadiomicsLib", "Resources/Icons", "Resources/SampleData", "Resources/UI"):
        expected |= files_in(ROOT / folder, ROOT)
    assert files_in(installed, installed) == expected
    assert [path.name for path in installed.glob("*.py")] == ["EntropyRadiomics.py"]


def test_the_first_session_installs_its_own_numpy_and_does_the_whole_job(installed, scans, tmp_path):
    host_packages = Path(sysconfig.get_path("purelib"))
    before = sorted(host_packages.glob("*.dist-info"))
    environment = {name: value for name, value in os.environ.items() if name != "ENTROPY_RADIOMICS_PACKAGES"}
    environment |= {"XDG_DATA_HOME": str(tmp_path / "data é"), "NUMBA_CACHE_DIR": str(tmp_path / "kernels")}
    command = [HOST_PYTHON, "-m", "Testing.slicer.first_use", installed, tmp_path, scans]
    subprocess.run(command, cwd=ROOT, env=environment, check=True)

    seen = json.loads((tmp_path / "seen.json").read_text())
    (private,) = (tmp_path / "data é" / "EntropyRadiomics").iterdir()
    assert len(seen["numpy"]) >= 3 and set(seen["numpy"]) == {str(private)}
    assert not (private / f"numpy-{seen['host']}.dist-info").exists()
    tested = re.findall(r"^[\w-]+==[^;\s]+", (installed / "EntropyRadiomicsLib/constraints.txt").read_text(), re.M)
    taken = {path.stem.lower().replace("-", "==").replace("_", "-") for path in private.glob("*.dist-info")}
    assert taken <= set(tested)
    assert not any(name.startswith(("EntropyRadiomicsLib", "pandas", "numba")) for name in seen["modules"])
    assert sorted(host_packages.glob("*.dist-info")) == before


def write_wheel(folder, name, version=1):
    """An empty package."""
    info = f"{name}-{version}.dist-info"
    with zipfile.ZipFile(folder / f"{name}-{version}-py3-none-any.whl", "w") as wheel:
        wheel.writestr(f"{name}/__init__.py", "")
        wheel.writestr(f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n")
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr(f"{info}/RECORD", "")


def test_an_install_from_wheels_can_be_retried_after_a_failure_and_a_cancel(user, logic, tmp_path, monkeypatch):
    from EntropyRadiomicsSlicer.panels.lookup import Lookup
    from EntropyRadiomicsSlicer.process import packages

    user.wait()
    target, wheels = tmp_path / "private" / "packages", tmp_path / "wheels é"
    wheels.mkdir()
    (tmp_path / "requirements.txt").write_text("numba\npandas")
    monkeypatch.setattr(packages, "REQUIREMENTS", tmp_path / "requirements.txt")
    (tmp_path / "constraints.txt").touch()
    monkeypatch.setattr(packages, "CONSTRAINTS", tmp_path / "constraints.txt")
    monkeypatch.setattr(Lookup, "allowed", False)
    monkeypatch.setenv(packages.FOLDER_VARIABLE, str(target))
    user.unfold("PackagesSection")
    user.click("WheelFolderFolder", path=wheels)
    user.run("PackagesInstall")
    assert "no wheels" in user.read("PackagesError")

    write_wheel(wheels, "numba")
    user.run("PackagesInstall")
    assert "pandas" in user.read("PackagesError")
    write_wheel(wheels, "pandas")
    user.click("PackagesInstall")
    user.click("PackagesCancel")
    assert not logic.dependenciesInstalled() and not list(target.parent.iterdir())

    user.run("PackagesInstall")
    assert logic.dependenciesInstalled() and list(target.parent.iterdir()) == [target]


def test_the_panel_sees_an_install_from_the_console(user, logic, tmp_path, monkeypatch):
    from EntropyRadiomicsSlicer.panels.lookup import Lookup
    from EntropyRadiomicsSlicer.process import packages

    user.wait()
    write_wheel(tmp_path, "numba")
    (tmp_path / "requirements.txt").write_text("numba")
    monkeypatch.setattr(packages, "REQUIREMENTS", tmp_path / "requirements.txt")
    monkeypatch.setattr(packages, "CONSTRAINTS", tmp_path / "requirements.txt")
    monkeypatch.setattr(Lookup, "allowed", False)
    monkeypatch.setenv(packages.FOLDER_VARIABLE, str(tmp_path / "packages"))
    user.open_tab("Study")
    assert "offers to install" in user.read("SetUpNote")
    logic.installDependencies(tmp_path)
    assert not user.read("SetUpNote")


def test_an_install_takes_the_tested_versions_and_is_due_again_when_they_change(logic, tmp_path, monkeypatch):
    from EntropyRadiomicsSlicer.panels.lookup import Lookup
    from EntropyRadiomicsSlicer.process import packages

    monkeypatch.setattr(Lookup, "allowed", False)
    for version in (1, 2):
        write_wheel(tmp_path, "numba", version)
    for name, text in (("REQUIREMENTS", "numba"), ("CONSTRAINTS", "numba==1")):
        (tmp_path / name).write_text(text)
        monkeypatch.setattr(packages, name, tmp_path / name)
    monkeypatch.delenv(packages.FOLDER_VARIABLE)
    logic.installDependencies(tmp_path)
    first = packages.folder()
    assert [path.stem for path in first.glob("*.dist-info")] == ["numba-1"]

    packages.CONSTRAINTS.write_text("# Only a comment is new.\nnumba==1")
    assert logic.dependenciesInstalled()
    packages.CONSTRAINTS.write_text("numba==2")
    assert not logic.dependenciesInstalled()
    monkeypatch.setenv(packages.FOLDER_VARIABLE, str(first))
    assert not logic.dependenciesInstalled(), "a folder that the user named is out of date too"


def test_an_install_never_replaces_a_folder_that_it_did_not_make(logic, tmp_path, monkeypatch):
    (tmp_path / "thesis.txt").touch()
    monkeypatch.setenv("ENTROPY_RADIOMICS_PACKAGES", str(tmp_path))
    with pytest.raises(RuntimeError, match="holds other files"):
        logic.installDependencies()
