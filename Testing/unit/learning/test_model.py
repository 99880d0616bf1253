import json
import pickle
import shutil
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
from EntropyRadiomicsLib.learning.estimators.linear import FittedLinear
from EntropyRadiomicsLib.learning.estimators.ridge import FittedLogLinear
from EntropyRadiomicsLib.learning.model import file as model_file
from EntropyRadiomicsLib.learning.model.trained import TrainedModel
from EntropyRadiomicsLib.learning.stored import LAYOUTS
from Testing.shared_data import ROOT
from Testing.unit.learning.cohorts import cohort, every_part, feature_names, quick, run

FIXTURES = ROOT / "Testing" / "released" / "models"
NAMES = feature_names(8, sequences=("t1", "t2"))
pytestmark = pytest.mark.filterwarnings("ignore:This model holds patient data")


@pytest.fixture(scope="module")
def model():
    return run(cohort(effect=3, names=NAMES).assign(age=np.arange(90.0)), quick(), covariates=["age"])[1]


@pytest.fixture
def new():
    return cohort(patients=10, effect=3, names=NAMES, seed=1).assign(age="50", diagnostics_size=500.0)


@pytest.fixture
def released(tmp_path):
    return Path(shutil.copy(FIXTURES / "format-1.ermodel", tmp_path))


@pytest.fixture
def saved(released):
    """The same model in the current format."""
    TrainedModel.load(released).save(released.with_name("model.ermodel"))
    return released.with_name("model.ermodel")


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
    others = {FittedLinear, FittedLogLinear}  # of the other outcomes, whose own tests save them
    assert {type(member.fitted) for member in loaded.ensemble.members} | others == {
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
    np.testing.assert_allclose(pooled, model.validate(new).predictions["p_a"])


def test_contributions_name_what_sets_a_case_apart_from_the_average(model, new):
    case = new.head(1).assign(**dict(zip([*NAMES, "age"], model.preparation.steps[0].fill, strict=True)))
    lines = model.predict_table(pd.concat([case.assign(**{NAMES[0]: 9.0}), case.assign(**{NAMES[1]: 9.0})]))
    assert lines["predicted"].tolist() == ["a", "b"]
    assert lines["contributions"].str.split(r" \+").str[0].tolist() == NAMES[:2]


def test_training_cases_are_recognised_and_do_not_count_as_validation(model, new):
    own = cohort(effect=3, names=NAMES).assign(age="50", patient=lambda table: "renamed" + table["patient"])
    assert model.predict_table(own.head(3))["warnings"].str.contains("was in the training data").all()
    with pytest.raises(InputError, match="All of these patients trained"):
        model.validate(own)
    mixed = model.validate(pd.concat([own.head(6), new]))
    assert "leaving out 2 patients" in mixed.design
    assert mixed.auc == model.validate(new).auc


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


def estimator(model, kind):
    return next(each["estimator"] for each in model["ensemble"]["members"] if each["estimator"]["kind"] == kind)


def looped(manifest, entries):
    name = estimator(manifest["model"], "trees")["children"]["array"]
    entries[name] = bytes(len(entries[name]))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda manifest, _: manifest.update(format=3), "format 3, and this version reads formats up to 2"),
        (lambda manifest, _: manifest.update(format=1), "damaged"),
        (lambda _, entries: entries.pop("arrays/0"), "damaged"),
        (looped, "a tree has a loop"),
    ],
)
def test_a_wrong_format_or_array_is_refused(saved, change, message):
    with pytest.raises(InputError, match=message):
        TrainedModel.load(rewritten(saved, change))


@pytest.mark.parametrize(
    "change",
    [
        lambda model: model.pop("ensemble"),
        lambda model: model["outcome"]["classes"].pop(),
        lambda model: model["outcome"].update(kind="of a later version"),
        lambda model: model.update(outcome=model["provenance"]),
        lambda model: model.update(provenance={"kind": "input", "column": "age"}),
        lambda model: model.update(domain="text"),
        lambda model: model["inputs"].pop(),
        lambda model: model.update(named_predictors=["other"]),
        lambda model: model["preparation"]["steps"][0]["fill"].update(shape=[10**12]),
        lambda model: estimator(model, "knn").update(metric="other"),
        lambda model: estimator(model, "svm").update(unknown=1),
    ],
)
def test_a_well_formed_archive_with_wrong_contents_is_refused(saved, change):
    with pytest.raises(InputError, match="damaged"):
        TrainedModel.load(rewritten(saved, lambda manifest, _: change(manifest["model"])))


@pytest.mark.parametrize("part", ["classes", "inputs", "preparation", "ensemble", "domain", "label_column"])
@pytest.mark.parametrize("wrong", [None, [], {}])
def test_a_damaged_format_1_model_is_refused(released, part, wrong):
    with pytest.raises(InputError, match="damaged"):
        TrainedModel.load(rewritten(released, lambda manifest, _: manifest["model"].update({part: wrong})))


def test_the_stored_names_are_those_of_format_2():
    """A new kind or a new key with a default may be added here. Any other change needs a migration."""
    own = [layout for cls, layout in LAYOUTS.items() if cls.__module__.startswith("EntropyRadiomicsLib")]
    assert len({layout.kind for layout in own}) == len(own)
    assert {layout.kind: " ".join(layout.attributes) for layout in own} == {
        "model": "protocol outcome sequences summary inputs preparation ensemble domain fingerprints named_predictors "
        "site_column per_lesion measures_images provenance sketches formulas spreads",
        "spread": "column name low middle high",
        "formula": "inputs outputs coefficients intercepts fill",
        "linear": "coefficients intercepts",
        "log-linear": "coefficients intercepts shift",
        "survival": "column event horizon times stratified",
        "survival-decision": "slope offset hazards cutoffs",
        "value": "column edges",
        "value-decision": "slope offset centre reach widening",
        "classes": "column classes positive",
        "class-decision": "fitted_shares shares inverse_temperature cutoffs compared_by",
        "sketch": "columns centre spread bundles whitening radius cells",
        "input": "column level covariate",
        "preparation": "steps",
        "imputation": "fill",
        "combat": "sites gain offset has_small_site",
        "normal-scores": "knots scores",
        "standardisation": "centre spread",
        "ensemble": "members weights decision explains_from_examples",
        "member": "columns estimator",
        "logistic": "coefficients intercepts",
        "knn": "points votes k metric",
        "svm": "points coefficients intercepts kernel gamma",
        "primal-svm": "weights intercepts kernel gamma seed width",
        "trees": "roots feature threshold children outputs",
        "bayes": "priors means variances",
        "network": "weights biases",
        "domain": "least greatest measures modalities grouped",
        "provenance": "patient stamp segments chosen site",
    }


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


def test_knn_names_three_contributions_and_none_is_zero():
    _, trained = run(cohort(slices=1), quick(classifiers=[{"method": "knn", "k": 3}], validation={"folds": 3}))
    for line in trained.predict_table(cohort(10, slices=1, seed=1))["contributions"]:
        changes = [float(part.split()[-1]) for part in line.split("; ")]
        assert len(changes) == 3 and all(changes)
