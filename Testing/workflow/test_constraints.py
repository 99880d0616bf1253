"""The versions that the Slicer module installs are a whole list, and fit the requirements on each system."""

import importlib.metadata

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from Testing.shared_data import ROOT

LIBRARY = ROOT / "EntropyRadiomicsLib"
FIELDS = ("sys_platform", "platform_system", "os_name", "platform_machine")
SYSTEMS = {
    "Windows": ("win32", "Windows", "nt", "AMD64"),
    "Linux": ("linux", "Linux", "posix", "x86_64"),
    "Intel macOS": ("darwin", "Darwin", "posix", "x86_64"),
}


def listed(path):
    return [line for line in path.read_text(encoding="utf-8").splitlines() if not line.startswith("#")]


def applying(lines, system):
    """An option, such as the address of an index, is no requirement, and raises."""
    python = {"python_version": "3.12", "python_full_version": "3.12.10", "extra": ""}
    environment = dict(zip(FIELDS, SYSTEMS[system], strict=True)) | python
    return [one for one in map(Requirement, lines) if not one.marker or one.marker.evaluate(environment)]


def pins(system):
    versions = {}
    for pin in applying(listed(LIBRARY / "constraints.txt"), system):
        (only,) = pin.specifier
        assert only.operator == "==" and not set("*+") & set(only.version) and not pin.url, pin
        assert canonicalize_name(pin.name) not in versions, pin
        versions[canonicalize_name(pin.name)] = only.version
    return versions


@pytest.mark.parametrize("system", SYSTEMS)
def test_each_requirement_and_all_that_it_needs_has_one_version_that_fits(system):
    """What a package needs is known only for the version that is installed here."""
    versions, needed = pins(system), applying(listed(LIBRARY / "requirements.txt"), system)
    for package in importlib.metadata.distributions():
        if versions.get(canonicalize_name(package.name)) == package.version:
            needed += applying(package.requires or (), system)
    assert not [
        str(one)
        for one in needed
        if canonicalize_name(one.name) not in versions or versions[canonicalize_name(one.name)] not in one.specifier
    ]


def test_what_intel_macs_get_instead_is_what_the_oldest_tests_run_on():
    differing = pins("Intel macOS").items() - pins("Linux").items()
    oldest = listed(ROOT / "Testing" / "oldest-requirements.txt")
    assert differing and all(f"{name}=={version}" in oldest for name, version in differing)
