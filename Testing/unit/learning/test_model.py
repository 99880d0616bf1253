import json
import pickle
import subprocess
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.learning.estimators.base import Fitted
from EntropyRadiomicsLib.learning.model import file as model_file
from EntropyRadiomicsLib.learning.model.trained import TrainedModel
from EntropyRadiomicsLib.learning.stored import LAYOUTS
from Testing.shared_data import ROOT
from Testing.unit.learning.cohorts import cohort, every_part, feature_names, quick, run

FIXTURES = ROOT / "Testing" / "released" / "models"
NAMES = feature_names(8, sequences=("t1", "t2"))


@pytest.fixture(scope="module")
def model():
    return run(cohort(effect=3, names=NAMES).assign(age=np.arange(90.0)), quick(), covariates=["age"])[1]


@pytest.fixture
def new():
    return cohort(patients=10, effect=3, names=NAMES, seed=1).assign(age="50", diagnostics_size=500.0)


@pytest.fixture
def saved(tmp_path):
    path = tmp_path / "model.ermodel"
    path.write_bytes((FIXTURES / "format-1.ermodel").read_bytes())
    return path


def rewritten(path, change):
    """The same archive with valid checksums, after `change(manifest, entries)`."""
    with zipfile.ZipFile(path) as archive:
        entries = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(entries.pop("model.json"))
    change(manifest, entries)
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in {"model.json": json.dumps(manifest), **entries}.items():
            archive.writestr(name, content)
    return path


def test_every_kind_of_model_predicts_the_same_after_saving(tmp_path):
    table, trained = every_part()
    replace(trained, measures_images=False).save(tmp_path / "model.ermodel")
    loaded = TrainedModel.load(tmp_path / "model.ermodel")
    assert {type(member.fitted) for member in loaded.ensemble.members} == {
        cls for cls in LAYOUTS if issubclass(cls, Fitted) and cls.__module__.startswith("EntropyRadiomicsLib")
    }
    assert (loaded.protocol, loaded.summary, loaded.measures_images) == (trained.protocol, trained.summary, False)
    pd.testing.assert_frame_equal(loaded.predict_table(table), trained.predict_table(table))


def test_predicting_does_not_import_scikit_learn():
    script = (
        "import sys, pandas; from EntropyRadiomicsLib.learning.model.trained import TrainedModel;"
        "TrainedModel.load(sys.argv[1]).predict_table(pandas.read_csv(sys.argv[2])); sys.exit('sklearn' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, FIXTURES / "format-1.ermodel", FIXTURES / "format-1.csv"], check=True)


def test_a_row_is_predicted_the_same_alone_and_whatever_the_column_order(model, new):
    columns = ["predicted", "p_a", "p_b", "contributions", "warnings"]
    alone = model.predict_table(new.iloc[[7], ::-1].rename(columns={"age": "Age"}))
    pd.testing.assert_frame_equal(alone[columns], model.predict_table(new).iloc[[7]][columns])


def test_pooled_predictions_are_the_validated_ones(model, new):
    pooled = model.predict_table(new).groupby("patient")["overall_p_a"].first()
    np.testing.assert_allclose(pooled, model.validate(new, "diagnosis").predictions["p_a"])


def test_contributions_name_what_sets_a_case_apart_from_the_average(model, new):
    case = new.head(1).assign(**dict(zip([*NAMES, "age"], model.preparation.steps[0].fill, strict=True)))
    lines = model.predict_table(pd.concat([case.assign(**{NAMES[0]: 9.0}), case.assign(**{NAMES[1]: 9.0})]))
    assert lines["predicted"].tolist() == ["a", "b"]
    assert lines["contributions"].str.split(r" \+").str[0].tolist() == NAMES[:2]


def test_training_cases_are_recognised_and_do_not_count_as_validation(model, new):
    own = cohort(effect=3, names=NAMES).assign(age="50", patient=lambda table: "renamed" + table["patient"])
    assert model.predict_table(own.head(3))["warnings"].str.contains("was in the training data").all()
    with pytest.raises(InputError, match="All of these patients trained"):
        model.validate(own, "diagnosis")
    mixed = model.validate(pd.concat([own.head(6), new]), "diagnosis")
    assert "leaving out 2 patients" in mixed.design
    assert mixed.auc == model.validate(new, "diagnosis").auc


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"diagnostics_size": 5000}, "size is 5000, outside"),
        ({"diagnostics_spacing_x": 2.0}, "spacing x is 2, outside"),
        (dict.fromkeys(NAMES, 25.0), "24 of 25 predictors are outside"),
        ({NAMES[3]: 1e4}, f"outside the training range: {NAMES[3]}"),
        ({"age": "150"}, "outside the training range: age"),
        ({"age": None}, "typical training value was used: age"),
    ],
)
def test_a_case_outside_the_training_data_is_warned_of(model, new, change, message):
    assert model.predict_table(new)["warnings"].eq("").all()
    assert message in model.predict_table(new.assign(**change))["warnings"][0]


def test_an_unknown_category_and_an_unseen_site_are_warned_of():
    recorded = pd.read_csv(FIXTURES / "format-1.csv").assign(sign="odd", site="elsewhere")
    warning = TrainedModel.load(FIXTURES / "format-1.ermodel").predict_table(recorded)["warnings"][0]
    assert "was used: sign" in warning
    assert "ComBat has not seen the site 'elsewhere'" in warning


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda table: table.assign(diagnostics_modality="CT"), "is CT, but the model was trained on MR"),
        (lambda table: table.drop(columns=NAMES[12:]), "t2 is missing"),
        (lambda table: table.assign(**dict.fromkeys(NAMES[12:], np.nan)), "P000: the sequence 't2' is missing"),
        (lambda table: table.drop(columns="age"), "covariates age"),
        (lambda table: table.drop(columns=NAMES[2]), NAMES[2]),
        (lambda table: table.head(0), "no rows"),
    ],
)
def test_a_case_that_the_model_does_not_suit_is_refused(model, new, change, message):
    with pytest.raises(InputError, match=message):
        model.predict_table(change(new))


def test_any_cut_or_flipped_byte_is_refused_or_harmless(saved):
    original, random = saved.read_bytes(), np.random.default_rng(0)
    cases = pd.read_csv(FIXTURES / "format-1.csv").head(2)
    expected, refused = TrainedModel.load(saved).predict_table(cases), 0
    for place in random.integers(len(original), size=60):
        flipped = original[:place] + bytes([original[place] ^ 0x55]) + original[place + 1 :]
        for damaged in (original[:place], flipped):
            saved.write_bytes(damaged)
            try:
                loaded = TrainedModel.load(saved)
            except InputError:
                refused += 1
            else:
                pd.testing.assert_frame_equal(loaded.predict_table(cases), expected)
    assert refused > 90


def looped(manifest, entries):
    trees = next(
        each["predictor"] for each in manifest["model"]["ensemble"]["members"] if "children" in each["predictor"]
    )
    entries[trees["children"]["array"]] = bytes(len(entries[trees["children"]["array"]]))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda manifest, _: manifest.update(format=3), "format 3, and this version reads formats up to 2"),
        (lambda manifest, _: manifest["model"].pop("ensemble"), "damaged"),
        (lambda manifest, _: manifest["model"]["classes"].pop(), "damaged"),
        (lambda manifest, _: manifest["model"]["inputs"].pop(), "damaged"),
        (lambda manifest, _: manifest["model"].update(named_predictors=["other"]), "damaged"),
        (lambda manifest, _: manifest["model"]["preparation"]["fill"].update(shape=[10**12]), "damaged"),
        (lambda _, entries: entries.pop("arrays/0"), "damaged"),
        (looped, "a tree has a loop"),
    ],
)
def test_a_well_formed_archive_with_wrong_contents_is_refused(saved, change, message):
    with pytest.raises(InputError, match=message):
        TrainedModel.load(rewritten(saved, change))


def test_a_pickle_is_refused_and_not_run(saved):
    class Trap:
        def __reduce__(self):
            return Path.touch, (saved.with_name("sprung"),)

    saved.write_bytes(pickle.dumps(Trap()))
    with pytest.raises(InputError, match="not a model file"):
        TrainedModel.load(saved)
    assert not saved.with_name("sprung").exists()


def test_an_oversized_model_is_refused_before_it_is_unpacked(saved, monkeypatch):
    monkeypatch.setattr(model_file, "MAX_BYTES", 1000)
    with pytest.raises(InputError, match="too large"):
        TrainedModel.load(saved)
