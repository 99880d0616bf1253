"""A sequence's own settings in maps, methods and studies, and the tables and models of the released presets."""

import numpy as np
import pandas as pd
import pytest
import SimpleITK as sitk

import EntropyRadiomicsLib as er
from EntropyRadiomicsLib.extraction.methods import sentences
from Testing.unit.pipeline.test_pet import pet
from Testing.workflow.test_auto import OWN, QUICK, pair

pytestmark = pytest.mark.filterwarnings("ignore::EntropyRadiomicsLib.core.errors.ResultWarning")


@pytest.mark.parametrize("own", [{"entropy": "none"}, {"entropy": None}, {"extends": "pyradiomics"}])
def test_entropy_is_switched_off_for_one_sequence_and_stays_so_when_saved(own):
    protocol = er.load_protocol({"sequences": [{"name": "pet", **own}, {"name": "t1", "features": {"bin_count": 8}}]})
    saved = er.load_protocol(protocol.model_dump(mode="json"))
    columns = er.extract(*pair(), protocol=saved, progress=False).filter(like="_entropy_").columns
    assert {column.partition("_")[0] for column in columns} == {"t1"}
    assert saved.stamp == protocol.stamp


def test_a_map_has_the_settings_of_the_sequence_that_it_names():
    images, mask = pair()

    def mapped(name, feature, protocol):
        return sitk.GetArrayFromImage(er.feature_map(images[name], mask, feature=feature, protocol=protocol))

    for name, preset in (("pet", "pet"), ("t1", "mri")):
        own = mapped(name, f"{name}_original_firstorder_Mean", OWN)
        assert np.array_equal(own, mapped(name, "firstorder_Mean", preset), equal_nan=True)
    with pytest.raises(er.InputError, match="pet_original_glcm_Contrast"):
        mapped("pet", "firstorder_Mean", OWN)
    with pytest.raises(er.InputError, match="suv"):
        mapped("pet", "suv_SUVmax", "pet")
    with pytest.warns(er.ResultWarning, match="no settings of its own for pte"):
        mapped("pet", "pte_original_firstorder_Mean", OWN)


def test_the_methods_describe_each_sequence():
    protocol = er.load_protocol(OWN, {"preprocess": {"bias_correction": {"samples": 12}}})
    table = er.extract_table(*pair(), protocol=protocol, progress=False)
    texts = list(sentences(table, table.frame.columns))
    t1, uptake = (" ".join(text for text in texts if text.startswith(f"For {name}:")) for name in ("t1", "pet"))
    assert "N4" in t1 and "over the tissue" in t1 and "SUV" not in t1
    assert "sphere of 1 ml" in uptake and "N4" not in uptake and "normalised" not in uptake


def table_of(protocol, patients=20):
    image, mask = pet()
    random, rows = np.random.default_rng(0), []
    for number in range(patients):
        scan = image.with_array(image.array * random.lognormal(number % 2, 0.3, image.array.shape))
        drawn = mask.with_array(mask.array * (random.random(mask.array.shape) < random.uniform(0.8, 1)))
        rows.append(er.extract(scan, drawn, protocol=protocol).assign(patient=f"P{number}", label="ab"[number % 2]))
    return pd.concat(rows, ignore_index=True)


def test_a_model_of_the_released_pet_preset_scores_images_and_tables_of_both():
    old, new = table_of("pet-0.1"), table_of("pet", 2)
    study = er.run_study(old, "label", protocol={"analysis": QUICK}, jobs=1, progress=False)
    assert study.protocol.made("pet:46ca2e436e") and len(study.model.predict(*pet())) == 1
    assert list(study.model.predict(new)["p_b"]) == list(study.model.predict(old[:2])["p_b"])


def test_a_table_of_the_released_mri_preset_is_known_without_its_companions():
    images, mask = pair()
    table = er.FeatureTable.load(er.extract(images["t1"], mask, protocol="mri-0.1", progress=False))
    assert (table.stamp, table.protocol.preprocess.normalize.over) == ("mri:0db3ba5b7c", "image")
    assert not table.measured_as(er.load_protocol("mri"))


def test_metabolic_volume_is_a_size_and_a_study_under_auto_keeps_the_tables_suv(tmp_path):
    fitted = er.extract_table({"pet": pet()[0]}, pet()[1], protocol="auto", progress=False).protocol
    er.FeatureTable(table_of(fitted), fitted).save(tmp_path / "table.csv")
    options = {"protocol": {"extends": "auto", "analysis": QUICK}, "jobs": 1, "progress": False}
    result = er.run_study(tmp_path / "table.csv", "label", features="*_firstorder_*", **options).result
    assert list(result.data.size) == ["diagnostics_size", "original_suv_MetabolicVolume"]
    assert not any("only the analysis settings" in warning for warning in result.warnings)
