"""The `auto` protocol, and settings for one sequence."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.ndimage import gaussian_filter

import EntropyRadiomicsLib as er
from EntropyRadiomicsLib.core.case import Case
from EntropyRadiomicsLib.core.volume import Volume
from EntropyRadiomicsLib.core.workers import Workers
from EntropyRadiomicsLib.extraction import auto, survey
from EntropyRadiomicsLib.extraction.units import physical_unit
from EntropyRadiomicsLib.io.write_image import write_volume

pytestmark = pytest.mark.filterwarnings("ignore::EntropyRadiomicsLib.core.errors.ResultWarning")
QUICK = {"classifiers": [{"method": "logistic"}], "selectors": [{"method": "none"}], "validation": {"repeats": 1}}


def scan(seed=0, pixel=1, thickness=0, gain=1.0):
    """One anatomy, as the means over pixels of `pixel` × 0.5 mm and slices of `thickness` mm, and its mask."""
    shape = (36 if thickness else 1, 96, 96)
    anatomy, noise = np.random.default_rng(seed).normal(size=(2, *shape))
    anatomy = gaussian_filter(anatomy, (2, 3, 3))
    fine = 300 + 40 * anatomy / anatomy.std() + 30 * noise
    z, y, x = np.indices(shape) - (np.array(shape)[:, None, None, None] - 1) / 2
    inside = np.sqrt((2 * z) ** 2 + y**2 + x**2) < 26
    steps = (thickness or 1, pixel, pixel)
    blocks = [part for side, step in zip(shape, steps, strict=True) for part in (side // step, step)]
    image, mask = (array.reshape(blocks).mean(axis=(1, 3, 5)) for array in (fine, inside))
    spacing = (float(steps[0]), pixel / 2, pixel / 2)
    return Volume(gain * image, spacing), Volume((mask >= 0.5).astype(np.uint8), spacing)


@pytest.fixture
def fitted(monkeypatch):
    """Fits a protocol to scans, which are surveyed in this process."""

    def here(cases, task, workers, folder):
        yield from enumerate(map(task.run, cases))

    def fit(scans, protocol="auto"):
        cases = [Case(f"P{number}", {"": image}, {"": mask}) for number, (image, mask) in enumerate(scans)]
        return auto.fitted_protocol(er.load_protocol(protocol), cases, workers=Workers(1))

    monkeypatch.setattr(survey, "finished_cases", here)
    return fit


def measured(scans, protocol):
    return pd.concat([er.extract(*one, protocol=protocol, progress=False) for one in scans], ignore_index=True)


@pytest.mark.parametrize(
    ("fine", "coarse"), [({}, {"pixel": 2, "gain": 4}), ({"pixel": 2, "thickness": 1}, {"pixel": 2, "thickness": 3})]
)
def test_two_scanners_give_one_anatomy_the_same_features(fitted, fine, coarse):
    groups = [[scan(seed, **scanner) for seed in range(8)] for scanner in (fine, coarse)]
    columns = ["original_entropy_PermEn2D_s1", "original_entropy_SampEn2D_s1", "original_glcm_Correlation"]

    def shift(protocol):
        one, other = (measured(group, protocol)[columns] for group in groups)
        return ((one.mean() - other.mean()).abs() / one.std()).max()

    assert shift(fitted(groups[0] + groups[1])) < 1
    assert shift("default") > 3


def test_one_outlier_does_not_set_the_grid_but_a_group_does(fitted):
    usual = [scan(), scan(pixel=2)] * 8
    protocol = fitted([*usual, scan(pixel=6)])
    assert protocol.preprocess.resample.spacing == (1, 1, 0)
    assert "much coarser scans of 1 patient" in " ".join(protocol.choices)
    assert fitted(usual + [scan(pixel=6)] * 3).preprocess.resample.spacing == (3, 3, 0)


def test_scans_on_one_grid_are_not_interpolated_or_smoothed(fitted):
    image, mask = scan()
    near = [Volume(volume.array, (1, 0.496, 0.496)) for volume in (image, mask)]
    protocol = fitted([(image, mask), near])
    first, second = measured([(image, mask), near], protocol)["original_glcm_Contrast"]
    assert first == second == pytest.approx(measured([(image, mask)], "default")["original_glcm_Contrast"][0])


def test_pictures_of_no_stated_size_are_not_resampled(fitted):
    bare = [volume.array[0] for volume in scan()]
    for scans in ([bare] * 4, [bare, scan()] * 2):
        protocol = fitted(scans)
        assert protocol.preprocess.resample is None
        assert "state no pixel size" in protocol.choices[0]


def test_slices_are_kept_where_lesions_are_drawn_on_one(fitted):
    scans = [scan(thickness=1), scan(thickness=3)]
    for _, mask in scans:
        mask.array[np.arange(len(mask.array)) != len(mask.array) // 2] = 0
    assert fitted(scans).preprocess.resample.spacing == (0.5, 0.5, 0)


def test_3d_entropy_gets_cubes(fitted):
    protocol = fitted([scan(thickness=2)] * 2, {"extends": "auto", "entropy": {"dimensions": 3}})
    assert protocol.preprocess.resample.spacing == (2, 2, 2)


def test_what_is_set_by_hand_is_not_chosen(fitted):
    protocol = fitted([scan(), scan(pixel=2)], {"extends": "auto", "preprocess": {"normalize": None}})
    assert protocol.preprocess.normalize is None
    assert protocol.preprocess.resample.spacing == (1, 1, 0)
    assert not protocol.auto
    assert not er.load_protocol({"entropy": None}).auto


NOISE = np.random.default_rng(0).normal(size=(4, 40, 40))
CT = np.where(np.arange(40) < 10, -1000, 40) + 15 * NOISE


@pytest.mark.parametrize(
    ("array", "modality", "name", "unit"),
    [
        (CT, None, "", "Hounsfield units"),
        (CT[..., 10:], None, "ct", "Hounsfield units"),
        (CT[..., 10:], "CT", "", "Hounsfield units"),
        (CT + 1024, None, "ct", ""),
        (4 * CT, None, "ct", ""),
        (CT.clip(0, 255).astype(np.uint8), None, "ct", ""),
        (np.exp(NOISE), None, "pet", "SUV"),
        (np.exp(NOISE), None, "t1", ""),
        (5000 * np.exp(NOISE), None, "pet", ""),
        (1000 + 100 * NOISE, "MR", "adc", "ADC in 10⁻⁶ mm²/s"),
        (1 + NOISE / 10, "MR", "adc", "ADC in 10⁻³ mm²/s"),
        (1000 + 100 * NOISE, "MR", "t2", ""),
    ],
)
def test_a_unit_needs_evidence(array, modality, name, unit):
    assert physical_unit(Volume(array, modality=modality), name, None) == unit


def test_ct_is_normalised_only_if_its_scans_differ_in_units(fitted):
    mask = np.zeros(CT.shape, np.uint8)
    mask[:, 15:30, 15:30] = 1
    assert fitted([(CT, mask)] * 4).preprocess.normalize is None
    assert fitted([(CT, mask), (CT + 1024, mask)] * 2).preprocess.normalize is not None


def test_normalising_over_the_body_ignores_gain_offset_and_air():
    image, mask = (volume.array[0] for volume in scan())
    scans = [(np.pad(image, air) * gain + 50 * gain, np.pad(mask, air)) for air, gain in ((10, 1), (60, 3))]
    first, second = measured(scans, {"preprocess": {"normalize": {"over": "body"}}})["original_firstorder_Range"]
    assert first == pytest.approx(second, rel=0.01)


def write_cohort(folder, pixels):
    folder.mkdir()
    rows = []
    for number, pixel in enumerate(pixels):
        image, mask = scan(number + 100 * len(pixels), pixel)
        for name, volume in (("t1", image), ("pet", image.with_array(image.array / 100)), ("mask", mask)):
            write_volume(volume, folder / f"{name}{number}.nrrd")
        files = {"image_t1": f"t1{number}.nrrd", "image_pet": f"pet{number}.nrrd", "mask": f"mask{number}.nrrd"}
        rows.append({"patient": f"{folder.name}{number}", **files, "diagnosis": "ab"[number % 2]})
    pd.DataFrame(rows).to_csv(folder / "cohort.csv", index=False)
    return folder / "cohort.csv"


def test_a_study_resolves_auto_from_its_own_cohort_and_everything_after_it_measures_alike(tmp_path):
    cohort, external = write_cohort(tmp_path / "own", [1, 2] * 11), write_cohort(tmp_path / "other", [3] * 10)
    (tmp_path / "own/mask0.nrrd").write_text("damaged")
    options = {"protocol": {"extends": "auto", "analysis": QUICK}, "jobs": 1, "progress": False}
    study = er.run_study(cohort, "diagnosis", external=external, output=tmp_path / "out", **options)

    t1, pet = (study.protocol.for_sequence(name).preprocess for name in ("t1", "pet"))
    assert t1.resample.spacing == pet.resample.spacing == (1, 1, 0)
    assert (t1.normalize.over, pet.normalize) == ("other_tissue", None)
    assert study.failures
    assert "in SUV" in (tmp_path / "out/report.html").read_text(encoding="utf-8")
    results = json.loads((tmp_path / "out/results.json").read_text(encoding="utf-8"))
    saved = er.load_protocol(tmp_path / "out/protocol.yaml")
    assert (saved.stamp, list(saved.choices)) == (study.table.stamp, results["protocol_choices"])

    model = er.load_model(tmp_path / "out/model.ermodel")
    table = er.extract(external, protocol=saved, jobs=1, progress=False)
    from_images = model.predict(external, jobs=1, progress=False)
    assert list(from_images["p_b"]) == pytest.approx(list(model.predict(table)["p_b"]))
    again = er.run_study(tmp_path / "out/features.csv", "diagnosis", **options)
    assert again.protocol.stamp == study.protocol.stamp
    assert not any("only the analysis settings" in warning for warning in again.result.warnings)


OWN = {"extends": "mri", "modalities": [], "sequences": [{"name": "pet", "extends": "pet", "entropy": {"scales": 2}}]}


def pair():
    image, mask = scan(pixel=2)
    return {"t1": image, "pet": image.with_array(image.array / 100)}, mask


def test_a_sequence_is_measured_with_its_own_settings():
    images, mask = pair()
    both = er.extract(images, mask, protocol=OWN, progress=False)
    for name, preset in (("t1", "mri"), ("pet", "pet")):
        alone = er.extract(images[name], mask, protocol=preset, progress=False)
        for column in ("original_firstorder_Mean", "original_glcm_Contrast"):
            assert both[f"{name}_{column}"][0] == alone[column][0]
    assert "pet_original_entropy_SampEn2D_s3" not in both
    protocol = er.load_protocol(OWN)
    assert er.load_protocol(protocol.model_dump(mode="json")).stamp == protocol.stamp != er.load_protocol("mri").stamp


@pytest.mark.parametrize("missing", ["t1", "pet"])
def test_a_missing_sequence_has_its_own_columns(missing):
    images, mask = pair()
    whole, part = (er.extract(one, mask, protocol=OWN, progress=False) for one in (images, images | {missing: None}))
    assert list(part.columns) == list(whole.columns)


def test_a_misspelt_sequence_is_refused():
    with pytest.raises(er.InputError, match="settings for pte"):
        er.extract(*pair(), protocol={"sequences": [{"name": "pte", "features": {"bin_count": 8}}]})
