"""Models that a release stored predict what they did then."""

import numpy as np
import pandas as pd
import pytest

import EntropyRadiomicsLib as er
from Testing.shared_data import ROOT

MODELS = ROOT / "Testing" / "released" / "models"
pytestmark = pytest.mark.filterwarnings("ignore::EntropyRadiomicsLib.ResultWarning")


@pytest.mark.parametrize("name", ["every-estimator", "every-selector", "lesions", "constant-image-type", "images"])
def test_a_released_model_gives_its_released_predictions_also_when_saved_again(name, tmp_path):
    expected = pd.read_csv(MODELS / f"{name}.predictions.csv", dtype=str, keep_default_na=False)
    expected = expected.astype(dict.fromkeys(expected.filter(regex="^(overall_)?p_"), float))
    er.load_model(MODELS / f"{name}.ermodel").trained.save(tmp_path / "again.ermodel")
    for path in (MODELS / f"{name}.ermodel", tmp_path / "again.ermodel"):
        found = er.load_model(path).predict(MODELS / f"{name}.cases.csv", jobs=1, progress=False)
        pd.testing.assert_frame_equal(found.astype(expected.dtypes), expected, rtol=0, atol=1e-9)


def test_a_released_model_predicts_one_image_and_a_table_that_is_extracted_today(tmp_path):
    model = er.load_model(MODELS / "images.ermodel")
    expected = pd.read_csv(MODELS / "images.predictions.csv")["p_fine"]
    one = model.predict(MODELS / "fine.nrrd", MODELS / "fine_mask.nrrd", progress=False)
    np.testing.assert_allclose(one["p_fine"], expected[:1], atol=1e-9)
    er.extract(MODELS / "images.cases.csv", output=tmp_path / "features.csv", jobs=1, progress=False)
    np.testing.assert_allclose(model.predict(tmp_path / "features.csv")["p_fine"], expected, atol=1e-9)


def test_a_released_model_keeps_its_classes_and_its_validated_performance():
    model = er.load_model(MODELS / "every-estimator.ermodel")
    assert model.classes == ("a", "b")
    assert "A model of y (a, b). In its study of 24 patients, the AUC was 1.00 (0.67 to 1.00)" in repr(model)
    assert "leaving out 1 patient" in model.score(MODELS / "every-estimator.cases.csv").validation.design


def test_a_model_from_scikit_learn_1_7_gives_its_recorded_probabilities():
    recorded, model = pd.read_csv(MODELS / "format-1.csv"), er.load_model(MODELS / "format-1.ermodel")
    columns = ["p_a", "p_b", "p_c"]
    np.testing.assert_allclose(model.predict(recorded.drop(columns=columns))[columns], recorded[columns], atol=1e-9)
    assert er.load_protocol(MODELS / "format-1.yaml") == model.trained.protocol
