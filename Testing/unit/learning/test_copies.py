"""A patient who was entered twice counts once, and distinct patients stay distinct."""

import numpy as np
import pandas as pd
import pytest

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.learning.data.copies import near_copies
from EntropyRadiomicsLib.learning.model.trained import TrainedModel
from Testing.unit.learning.cohorts import cohort, feature_names, quick, run
from Testing.unit.learning.test_data import roles

NAMES = feature_names(60)


def patients(count=40, **options):
    return cohort(count, **{"slices": 1, "effect": 0, "names": NAMES} | options)


def again(table, noise, rename=lambda names: "X" + names.str[::-1], seed=1):
    copy = table.assign(patient=rename(table["patient"]))
    copy[NAMES] += noise * np.random.default_rng(seed).normal(size=(len(table), len(NAMES)))
    return copy


def joined(*tables):
    return pd.concat(tables, ignore_index=True)


@pytest.mark.parametrize("noise", [0, 0.05, 0.3])
@pytest.mark.parametrize("count", [1, 40])
@pytest.mark.parametrize("slices", [1, 3])
def test_near_copies_take_the_first_id(noise, count, slices):
    table = patients(slices=slices)
    copied = table.head(count * slices)
    twice = joined(table, again(copied, noise))
    assert list(roles(twice).patients) == [*table["patient"], *copied["patient"]]
    thrice = roles(
        joined(twice, again(copied, noise, lambda names: "Y" + names, seed=2)).sample(frac=1, random_state=0)
    )
    assert (thrice.patients.nunique(), thrice.units.nunique(), len(thrice.copies)) == (40, 40, count)


def test_copies_of_some_patients_draw_in_no_others_and_are_refused_if_blurred():
    table, random = patients(80), np.random.default_rng(0)
    table[NAMES] = random.normal(size=(80, 6)) @ random.normal(size=(6, len(NAMES))) / 2.5
    copy = again(table.head(25), 0.01)
    assert roles(joined(table, copy)).copies == tuple(zip(table["patient"], copy["patient"], strict=False))
    with pytest.raises(InputError, match="not all of them can be told: P000 = X000P"):
        roles(joined(table, again(table.head(25), 0.15)))


def test_copies_are_found_among_missing_values():
    table = joined(patients(), again(patients().head(3), 0.1))
    table[NAMES] = table[NAMES].mask(np.random.default_rng(2).random((43, len(NAMES))) < 0.15)
    assert len(roles(table).copies) == 3


@pytest.mark.parametrize(
    "rename", [lambda names: names.str.lower(), lambda names: names + "_2", lambda names: names + "b"]
)
def test_related_ids_are_one_patient_only_if_the_features_are_alike(rename):
    table = patients()
    assert roles(joined(table, again(table, 1.5, rename))).patients.nunique() == 40
    assert roles(joined(table, again(patients(seed=5), 0, rename))).copies == ()


def test_many_slices_under_suffixed_ids_are_one_patient_and_a_small_site_is_not():
    table = patients(24)
    slices = joined(*(again(table, 2.5, lambda names, k=k: names + f"_{k}", seed=k) for k in range(6)))
    assert roles(slices).patients.nunique() == 24
    mixed = slices.assign(diagnosis=np.random.default_rng(0).permutation(slices["diagnosis"]))
    assert roles(mixed).copies == ()


def test_copies_with_other_labels_are_refused_by_name():
    table = patients()
    with pytest.raises(InputError, match="labels differ: P000 = X000P"):
        roles(joined(table, again(table.head(1), 0.1).replace({"diagnosis": {"a": "b", "b": "a"}})))


@pytest.mark.parametrize("seed", range(3))
def test_distinct_patients_are_not_merged(seed):
    random = np.random.default_rng(seed)
    normal = lambda *shape: random.normal(size=shape)  # noqa: E731
    for values in (
        normal(80, 2),
        normal(80, 3).round(1),
        normal(80, 2) @ normal(2, 90) + 0.01 * normal(80, 90),
        np.exp(2 * normal(80, 3) @ normal(3, 90)),
        normal(80, 90) / np.abs(normal(80, 1)),
        normal(80, 90) + 4 * normal(10, 90)[np.arange(80) % 10],
        random.random((80, 12)) < 0.5,
        random.random((80, 90)) < 0.03,
    ):
        names = [f"original_glcm_F{number}" for number in range(values.shape[1])]
        assert roles(patients(80, names=names).assign(**dict(zip(names, values.T, strict=True)))).copies == ()


def test_two_real_outliers_of_one_kind_are_not_copies_but_an_outlier_has_its_copy(data):
    table = pd.read_csv(data / "lung1_survival" / "features.csv.gz").tail(108)
    names, values = list(table["patient"]), table.iloc[:, 6:].to_numpy(float)
    assert near_copies(values, np.arange(108), names) == []
    outlier = names.index("LUNG1-349")
    copy = values[outlier] + 0.05 * np.nanstd(values, axis=0) * np.random.default_rng(0).normal(size=values.shape[1])
    (group,) = near_copies(np.vstack([values, copy]), np.arange(109), [*names, "again"])
    assert list(group) == [outlier, 108]


def test_the_patients_of_a_small_and_distant_site_are_not_copies():
    table = patients().assign(site=np.arange(40) % 10)
    table[NAMES] += 20 * np.random.default_rng(1).normal(size=(10, len(NAMES)))[table["site"]]
    assert roles(table).copies == ()


def test_a_table_entered_twice_gives_no_finding_and_says_so():
    result = run(joined(patients(), again(patients(), 0.05)), quick())[0]
    assert len(result.headline.predictions) == 40
    assert result.headline.auc.low < 0.5
    assert any("P000 = X000P" in warning for warning in result.warnings)


def test_an_external_cohort_with_a_near_copy_is_refused_by_name():
    with pytest.raises(InputError, match=r"repeats patients of the study: X000P \(as P000\)\."):
        run(patients(), quick(), external=joined(patients(20, seed=4, prefix="E"), again(patients().head(1), 0.2)))


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("copies") / "model.ermodel"
    run(patients(), quick(selectors=[{"method": "univariate", "size": 3}]))[1].save(path)
    return TrainedModel.load(path)


def test_a_model_knows_near_copies_of_its_patients_and_no_others(model):
    new = patients(200, seed=4, prefix="E")
    lines = model.predict_table(joined(again(patients(), 0.2), new))
    assert lines["warnings"].str.contains("was in the training data").tolist() == [True] * 40 + [False] * 200
    found = model.validate(joined(again(patients().head(5), 0.2), new, again(new.head(3), 0.05)))
    assert len(found.predictions) == 200
    assert "leaving out 5 patients" in found.design and "counting once 3" in found.design


def test_a_sketch_is_of_bundles_of_features_and_keeps_no_order_of_patients(model):
    (sketch,) = model.sketches
    assert set(sketch.columns) <= set(NAMES)
    assert (sketch.bundles != 0).sum(axis=0).min() >= 2
    assert (np.diff(sketch.cells) > 0).all()
    assert run(patients(names=NAMES[:5]), quick())[1].sketches == ()
