"""An option of the library reaches the logic, the worker and the panel."""

import inspect
import json
import subprocess

import pytest

from Testing.host.session import LIBRARY_PYTHON
from Testing.shared_data import ROOT

ELSEWHERE = {"self", "source", "cohort", "image", "directory", "mask", "protocol", "progress", "cache"}
"""What a request holds outside its `options`, or the worker supplies."""

SCRIPTS_ONLY = {"engine", "scheduler", "overwrite"}
"""The module installs neither the reference engine nor Dask, and a panel asks before it overwrites."""

CALLS = {  # the library's function, and the options that a node in the scene takes the place of
    "extract": ("extract_table", {"segment", "patient", "labels", "keep", "output", "overwrite", "scheduler"}),
    "extractCohort": ("extract_table", set()),
    "featureMap": ("feature_map", {"segment", "output", "overwrite"}),
    "buildCohort": ("cohort", {"folder"}),
    "checkCohort": ("check", {"output", "overwrite"}),
    "runStudy": ("run_study", set()),
    "runDemo": ("demo", set()),
    "predict": ("Model.score", set()),
}


@pytest.fixture(scope="module")
def library_options():
    entries = ", ".join(f"{name!r}: list(inspect.signature(er.{name}).parameters)" for name, _ in CALLS.values())
    code = f"import inspect, json, EntropyRadiomicsLib as er; print(json.dumps({{{entries}}}))"
    return json.loads(subprocess.check_output([LIBRARY_PYTHON, "-c", code], cwd=ROOT))


@pytest.mark.parametrize("call", CALLS)
def test_the_logic_sends_every_option_of_the_library(logic, phantom, library_options, monkeypatch, call):
    for file in ("logic", "cohorts"):
        monkeypatch.setattr(f"EntropyRadiomicsSlicer.{file}.submit", lambda task, title, arguments, *_, **__: arguments)
    arguments = {
        "extract": phantom,
        "featureMap": (*phantom, "glcm_Contrast"),
        "checkCohort": ["cohort.csv"],
        "runDemo": ["out"],
    }.get(call, ("first", "second"))
    function, inScene = CALLS[call]
    sent = getattr(logic, call)(*arguments)["options"]
    assert set(sent) == set(library_options[function]) - ELSEWHERE - inScene


@pytest.mark.parametrize(("call", "button"), [("runStudy", "StudyRun"), ("checkCohort", "StudyCheck")])
def test_the_study_panel_sets_every_option_of_the_logic(user, logic, monkeypatch, call, button):
    from EntropyRadiomicsSlicer.scene import settings

    options, given = set(inspect.signature(getattr(logic, call)).parameters), {}
    monkeypatch.setattr(logic, call, lambda **keywords: given.update(keywords))
    user.open_tab("Study")
    for key, value in {"StudySource": "cohort.csv", "StudyLabel": "diagnosis", "StudyOwnRings": True}.items():
        settings.setValue(key, value)
    user.unfold("StudyAdvanced")
    user.type("StudySecondReader", "second.csv")
    user.run(button)
    assert set(given) == options - SCRIPTS_ONLY
    assert given.get("secondReader", "second.csv") == "second.csv"
