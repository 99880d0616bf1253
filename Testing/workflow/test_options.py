"""Each command has the options of its Python function, and hands all of them on."""

import importlib
import inspect

import pytest

import EntropyRadiomicsLib as er
from EntropyRadiomicsLib.cli import app

COMMANDS = {info.name: info.callback for info in app.registered_commands}
FUNCTIONS = {
    "demo": ("demo", "demo"),
    "cohort": ("cohort", "cohort"),
    "check": ("check", "check"),
    "extract": ("extract", "extract_table"),
    "study": ("study", "run_study"),
    "predict": ("predict", "Model.score"),
    "map": ("maps", "feature_map"),
    "verify": ("verify", "verify"),
}
PYTHON_ONLY = {"self", "progress", "cache"}


class Called(Exception):
    pass


def parameters(function):
    return inspect.signature(function).parameters


def test_every_command_that_writes_is_listed_here_and_can_overwrite():
    writing = {name for name, function in COMMANDS.items() if "output" in parameters(function)}
    assert writing == set(FUNCTIONS)
    assert all(parameters(COMMANDS[name])["overwrite"].default is False for name in writing)


def test_extract_and_extract_table_take_the_same_options(case):
    assert set(parameters(er.extract)) == set(parameters(er.extract_table)) - {"cache"}
    assert len(er.extract_table(*case, jobs=1, progress=False).frame) == 1


@pytest.mark.parametrize("name", FUNCTIONS)
def test_a_command_hands_on_each_option_of_its_function(name, monkeypatch):
    home, path = FUNCTIONS[name]
    module = importlib.import_module(f"EntropyRadiomicsLib.workflows.{home}")
    owner = er.Model if path.startswith("Model.") else module
    signature = inspect.signature(getattr(owner, path.removeprefix("Model.")))

    def record(*arguments, **keywords):
        raise Called(signature.bind(*arguments, **keywords).arguments)

    monkeypatch.setattr(owner, path.removeprefix("Model."), record)
    monkeypatch.setattr("EntropyRadiomicsLib.workflows.predict.load_model", lambda path: er.Model(None))
    typed = {option: f"<{option}>" for option in parameters(COMMANDS[name])}
    with pytest.raises(Called) as called:
        COMMANDS[name](**typed | ({"covariate": ["a=<covariate>"]} if "covariate" in typed else {}))
    received = called.value.args[0] | {"self": None}
    assert set(received) - PYTHON_ONLY == set(signature.parameters) - PYTHON_ONLY
    assert [option for option, text in typed.items() if text not in repr(received) and option != "model"] == []
