"""Each published study's preset runs from images to its paper's tables and figures."""

import json

import numpy as np
import pandas as pd
import pytest

import EntropyRadiomicsLib as er
from EntropyRadiomicsLib.io.write_image import write_volume
from EntropyRadiomicsLib.workflows.phantoms import phantom

pytestmark = pytest.mark.filterwarnings("ignore::EntropyRadiomicsLib.ResultWarning")
MIDDLE = np.s_[12:14, 10:70, 10:70]


def write_phantoms(folder, patients, grains, *, sequences=("",), seed=0):
    """Two slices of each phantom, which keeps the presets that measure every slice quick."""
    rows = []
    for number in range(patients):
        generator, grain = np.random.default_rng([seed, number]), grains[number % len(grains)]
        image, mask = (part.crop(MIDDLE) for part in phantom(grain, generator))
        name = f"p{seed}-{number}"
        write_volume(mask, folder / f"{name}_mask.nrrd")
        row = {"patient": name, "mask": f"{name}_mask.nrrd", "grain": f"grain {grain}", "sign": "yn"[number % 5 < 2]}
        for sequence in sequences:
            noisy = image.with_array(image.array + generator.normal(0, 4, image.array.shape))
            write_volume(noisy, folder / f"{name}{sequence}.nrrd")
            row[f"image{sequence}"] = f"{name}{sequence}.nrrd"
        rows.append(row)
    pd.DataFrame(rows).to_csv(folder / f"cohort{seed}.csv", index=False)
    return folder / f"cohort{seed}.csv"


def split_into_core_and_rim(cohort):
    import SimpleITK as sitk

    for name in pd.read_csv(cohort)["mask"]:
        mask = sitk.ReadImage(cohort.with_name(name))
        sitk.WriteImage(mask + sitk.BinaryErode(mask, (3, 3, 0)), cohort.with_name(name))
    return cohort


def saved(study, folder):
    """The names of the figures, once it is clear that the study found the classes."""
    results = json.loads((folder / "results.json").read_text(encoding="utf-8"))
    assert results["auc"]["value"] == pytest.approx(study.auc.value)
    assert study.auc.value > 0.8
    assert not study.failures
    figures = {path.stem for path in (folder / "figures").glob("*.svg")}
    assert figures == {path.stem for path in (folder / "figures").glob("*.png")}
    return figures


def test_nsclc_mri_gives_27_configurations_and_entropy_box_plots(tmp_path):
    study = er.run_study(write_phantoms(tmp_path, 14, (0.7, 1.5)), "grain", protocol="nsclc-mri", output=tmp_path)
    assert (len(study.result.grid), len(study.table.frame), len(study.predictions)) == (27, 28, 14)
    by_type = {f"{name}-{kind}" for name in ("entropy", "importance") for kind in ("original", "normalize", "median")}
    assert saved(study, tmp_path) >= by_type | {"roc", "confusion"}


def test_nsclc_ct_is_compared_with_first_order_and_shape_alone(tmp_path):
    study = er.run_study(write_phantoms(tmp_path, 20, (0.6, 1, 1.6, 3)), "grain", protocol="nsclc-ct", output=tmp_path)
    assert "firstorder-shape" in set(study.result.comparisons["second"])
    assert "The training classes were balanced with SMOTE." in study.result.methods
    assert "importance" in saved(study, tmp_path)


def test_glioblastoma_subregions_fits_on_the_sequences_that_the_external_cohort_has(tmp_path):
    own = split_into_core_and_rim(write_phantoms(tmp_path, 6, (1,), sequences=("_t1", "_adc")))
    other = split_into_core_and_rim(write_phantoms(tmp_path, 3, (1,), sequences=("_t1",), seed=1))
    study = er.run_study(own, "segment", protocol="glioblastoma-subregions", external=other, output=tmp_path)
    assert study.model.trained.sequences == ("t1",)
    assert (len(study.predictions), len(study.result.tests["external"].predictions)) == (12, 6)
    assert saved(study, tmp_path) >= {"correlation-matrix", "label-correlations", "roc-external", "confusion-external"}


def test_prostate_mpmri_trains_on_augmented_copies_and_explains_itself(tmp_path):
    protocol = {"extends": "prostate-mpmri", "augmentation": {"copies": 3}}
    cohort = write_phantoms(tmp_path, 14, (0.7, 1.8), sequences=("_t2", "_adc"))
    study = er.run_study(cohort, "grain", protocol=protocol, output=tmp_path)
    assert len(study.table.frame) == len(study.predictions) == 14
    assert "Training patients contributed augmented copies (42 rows in all); none was tested." in study.result.methods
    assert saved(study, tmp_path) >= {"shap-violin", "shap-decision", "configuration-clusters"}


def test_ground_glass_ct_holds_patients_out_and_compares_signs_with_radiomics(tmp_path):
    cohort = write_phantoms(tmp_path, 21, (0.6, 1.2, 2.5))
    study = er.run_study(cohort, "grain", protocol="ground-glass-ct", covariates=["sign"], output=tmp_path)
    held_out = set(study.result.tests["held-out"].predictions["patient"])
    assert held_out and not held_out & set(study.predictions["patient"])
    assert "covariates" in study.result.alternatives
    assert saved(study, tmp_path) >= {"roc", "roc-held-out", "roc-by-model", "subset-size"}
