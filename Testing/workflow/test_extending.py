"""A filter and a family that are added by the steps in docs/architecture.md reach every part of a study."""

import json
import os
import re
import shutil
import subprocess
import sys
from typing import get_args

import pytest

import EntropyRadiomicsLib as er
from EntropyRadiomicsLib.features.base import ShapeFamily
from EntropyRadiomicsLib.features.families import FAMILIES
from EntropyRadiomicsLib.filters import FILTERS
from EntropyRadiomicsLib.protocol.features import FAMILY_NAMES
from EntropyRadiomicsLib.protocol.filters import FilterName
from EntropyRadiomicsLib.protocol.names import SHAPE_FAMILIES
from Testing.shared_data import ROOT
from Testing.workflow.running import QUICK, read

# Steps 2 and 3 of each recipe: a file, the text to find, and what to put before it.
EDITS = [
    ("filters/__init__.py", "FILTERS = (", "from EntropyRadiomicsLib.filters import negative\n"),
    ("filters/__init__.py", "    lbp2d.FILTER,", "    negative.FILTER,\n"),
    ("protocol/filters.py", '    "lbp-2D",', '    "negative",\n'),
    ("features/families.py", "FAMILIES = (", "from EntropyRadiomicsLib.features import spread\n"),
    ("features/families.py", "    lbp.FAMILY,", "    spread.FAMILY,\n"),
    ("protocol/features.py", "    lbp: FeatureList", "    spread: FeatureList = ()\n"),
]
STUDY = """
import json, sys
import EntropyRadiomicsLib as er
cohort, protocol = sys.argv[1], json.loads(sys.argv[2])
study = er.run_study(cohort, "diagnosis", protocol=protocol, output="study", jobs=1)
er.feature_map(*sys.argv[3:], feature="negative_firstorder_Mean", protocol=protocol)
print(json.dumps([er.load_protocol().stamp, list(er.list_features()["family"].unique())]))
"""


def test_the_protocol_names_exactly_the_listed_filters_and_families():
    assert sorted(entry.name for entry in FILTERS) == sorted(get_args(FilterName))
    assert sorted(family.name for family in FAMILIES) == sorted(FAMILY_NAMES)
    assert tuple(family.name for family in FAMILIES if isinstance(family, ShapeFamily)) == SHAPE_FAMILIES


def test_listing_them_imports_no_heavy_library():
    script = "import sys, EntropyRadiomicsLib.extraction.catalogue, EntropyRadiomicsLib.filters; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True).split()
    assert not {"numba", "scipy", "SimpleITK", "pywt"} & set(modules)


@pytest.fixture
def extended(tmp_path, study_folder):
    """A folder with the extended library. It is copied after a study has run, so its kernels are compiled."""
    library = shutil.copytree(ROOT / "EntropyRadiomicsLib", tmp_path / "extended/EntropyRadiomicsLib")
    page = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
    for name, code in re.findall(r"^# ((?:filters|features)/\w+\.py)\n(.*?)^```", page, re.S | re.M):
        (library / name).write_text(code, encoding="utf-8")
    for name, anchor, addition in EDITS:
        text = (library / name).read_text(encoding="utf-8")
        assert text.count(anchor) == 1, (name, anchor)
        (library / name).write_text(text.replace(anchor, addition + anchor), encoding="utf-8")
    return library.parent


def test_an_added_filter_and_family_are_measured_studied_and_described(extended, own_cohort):
    protocol = QUICK | {"filters": {"types": ["original", "negative"]}, "features": {"spread": "all"}}
    case = [own_cohort.with_name(name) for name in ("phantom01.nrrd", "phantom01_mask.nrrd")]
    command = [sys.executable, "-c", STUDY, own_cohort, json.dumps(protocol), *case]
    printed = subprocess.check_output(command, cwd=extended, env=os.environ | {"PYTHONPATH": str(extended)})
    stamp, families = json.loads(printed)
    assert stamp == er.load_protocol().stamp
    assert "spread" in families

    table = read(extended / "study/features.csv")
    assert list(table["negative_firstorder_Mean"]) == pytest.approx(list(-table["original_firstorder_Mean"]))
    assert list(table["negative_spread_MAD"]) == pytest.approx(list(table["original_spread_MAD"]))
    assert (table["original_spread_MAD"] > 0).all()
    page = (extended / "study/report.html").read_text(encoding="utf-8")
    assert "original and negative (negative is minus the image)" in page
    assert re.search(r"The analysis had \d+ features: [^.]* 2 spread", page)
