"""A case comes from the cache only if nothing that it depends on has changed."""

import importlib.metadata
import re
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

import EntropyRadiomicsLib as er
from EntropyRadiomicsLib.core import version
from EntropyRadiomicsLib.core.case import Case, CaseResult, Row
from EntropyRadiomicsLib.core.measurements import Measurements
from EntropyRadiomicsLib.core.workers import Workers
from EntropyRadiomicsLib.extraction.cache import CaseCache
from EntropyRadiomicsLib.extraction.cohort import extract_cohort
from EntropyRadiomicsLib.io.cohort.table import Cohort
from Testing.workflow.running import QUICK


@pytest.fixture
def scan(tmp_path):
    """The cache reads no pixels, so any bytes will do."""
    for name in ("here/scan/a/1.dcm", "here/scan/b/2.dcm", "here/m.nrrd", "here/copy/m.nrrd"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(name[-4:])
    return tmp_path / "here"


def two_sequences(folder):
    images = {"t1": folder / "scan#3", "t2": folder / "scan#5"}
    return Case("P1", images, {"t1": folder / "m.nrrd", "t2": folder / "m.nrrd"})


def result(*warnings, failures=()):
    return [CaseResult([Row({"segment": "1"}, {}, Measurements(warnings=list(warnings)))], list(failures))]


def cache_of(scan, case):
    return CaseCache(scan.parent / "cache", [case], "settings", "reference")


def test_another_series_order_or_sharing_of_the_same_bytes_is_another_case(scan):
    case = two_sequences(scan)
    cache_of(scan, case).store(0, result())
    assert cache_of(scan, case).load(0) == result()
    for other in (
        replace(case, images=case.images | {"t1": scan / "scan#4"}),
        replace(case, images=dict(reversed(case.images.items()))),
        replace(case, images=case.images | {"t3": None}),
        replace(case, masks=case.masks | {"t2": scan / "copy/m.nrrd"}),
        replace(case, masks={"": scan / "m.nrrd"}),
    ):
        assert cache_of(scan, other).load(0) is None
    (scan / "scan/b/2.dcm").rename(scan / "scan/a/2.dcm")
    assert cache_of(scan, case).load(0) is None


@pytest.mark.parametrize("quotes", [False, True])
def test_a_moved_case_is_found_unless_a_warning_quotes_its_old_place(scan, quotes):
    stored = result(f"{scan / 'm.nrrd' if quotes else 'the mask'} is small")
    cache_of(scan, two_sequences(scan)).store(0, stored)
    moved = shutil.copytree(scan, scan.with_name("there"))
    assert cache_of(scan, two_sequences(scan)).load(0) == stored
    assert cache_of(scan, two_sequences(moved)).load(0) == (None if quotes else stored)


def test_a_failed_sequence_is_not_kept(scan):
    cache_of(scan, two_sequences(scan)).store(0, result(failures=["sequence t2: the network drive went away"]))
    assert cache_of(scan, two_sequences(scan)).load(0) is None


def test_a_case_whose_file_changed_during_the_run_is_not_kept(scan):
    cache, mask = cache_of(scan, two_sequences(scan)), (scan / "m.nrrd").read_text()
    (scan / "m.nrrd").write_text("drawn again")
    cache.store(0, result())
    (scan / "m.nrrd").write_text(mask)
    assert cache_of(scan, two_sequences(scan)).load(0) is None


@pytest.mark.parametrize("library", ["pillow", "tifffile", "roifile", "nibabel", "EntropyHub", "pyradiomics-bhklab"])
def test_another_version_of_a_library_measures_again(scan, monkeypatch, library):
    cache_of(scan, two_sequences(scan)).store(0, result())
    installed = importlib.metadata.version
    monkeypatch.setattr(importlib.metadata, "version", lambda name: "0.0" if name == library else installed(name))
    assert cache_of(scan, two_sequences(scan)).load(0) is None


def test_every_requirement_is_recorded_or_measures_nothing():
    required = set(re.findall(r"^[\w-]+", Path(er.__file__).with_name("requirements.txt").read_text(), re.MULTILINE))
    plumbing = {"pydantic", "PyYAML", "typer", "rich", "openpyxl", "matplotlib", "Jinja2", "loky", "threadpoolctl"}
    assert required - plumbing - {"lazy-loader", "pydantic-core"} <= set(version.versions())


def cases_measured(case, protocol, cache):
    totals = [0]
    workers = Workers(1, progress=lambda stage, done, total: totals.append(total))
    extract_cohort(Cohort([Case("P1", {"": case[0]}, {"": case[1]})], []), protocol, workers=workers, cache=cache)
    return totals[-1]


def test_a_setting_outside_the_stamp_measures_again(case, tmp_path):
    protocols = [er.load_protocol(QUICK, changes) for changes in ({}, {"description": "x"}, {"modalities": ["CT"]})]
    assert [cases_measured(case, protocol, tmp_path) for protocol in protocols] == [1, 0, 1]


def test_a_worker_with_other_software_fills_no_cache(case, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(version, "VERSION", "another")  # in this process only
    assert cases_measured(case, er.load_protocol(QUICK), tmp_path) == 1
    assert "other versions" in caplog.text and not list(tmp_path.iterdir())
