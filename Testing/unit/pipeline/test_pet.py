"""SUVmax and its kin."""

from dataclasses import replace

import numpy as np
import pytest

import EntropyRadiomicsLib as er
from EntropyRadiomicsLib.core.case import Variant
from EntropyRadiomicsLib.core.volume import Volume
from EntropyRadiomicsLib.extraction.case import extract_case
from Testing.unit.pipeline.lesions import assert_same, rows, single, starting, values

pytestmark = pytest.mark.filterwarnings("ignore::EntropyRadiomicsLib.core.errors.ResultWarning")
SUV = "original_suv_"


def pet(shape=(16, 24, 24), spacing=(3.27, 2.5, 2.5)):
    places = [(axis - size // 2) * step for axis, size, step in zip(np.indices(shape), shape, spacing, strict=True)]
    distance = np.linalg.norm(places, axis=0)
    uptake = (0.7 + 9 * np.exp(-((distance / 12) ** 2))) * np.random.default_rng(0).lognormal(0, 0.1, shape)
    return Volume(uptake, spacing), Volume((distance < 17).astype(np.uint8), spacing)


def by_definition(image, inside):
    places = np.moveaxis(np.indices(image.array.shape), 0, -1) * image.spacing
    spheres = (4 / 3 * np.pi * np.linalg.norm(places - centre, axis=-1) ** 3 <= 1000 for centre in places[inside])
    uptake, voxel = image.array[inside], np.prod(image.spacing) / 1000
    return {
        "SUVmax": uptake.max(),
        "SUVmean": uptake.mean(),
        "SUVpeak": max(image.array[sphere].mean() for sphere in spheres),
        "MetabolicVolume": uptake.size * voxel,
        "TotalLesionGlycolysis": uptake.sum() * voxel,
    }


@pytest.mark.parametrize("changes", [{}, {"preprocess": {"normalize": {}, "resample": {"smoothing": [1, 1, 1]}}}])
def test_they_come_from_the_scans_own_voxels(changes):
    image, mask = pet()
    assert_same(starting(values(image, mask, "pet", **changes), SUV), by_definition(image, mask.array > 0))


def test_the_peaks_sphere_reaches_past_a_small_region():
    image, mask = pet()
    inside = np.zeros(mask.array.shape, bool)
    inside[7:10, 11:14, 11:14] = True
    assert_same(starting(values(image, mask.with_array(inside), "pet"), SUV), by_definition(image, inside))


def test_a_region_is_thresholded_at_a_share_of_its_maximum():
    image, mask = pet()
    kept = (mask.array > 0) & (image.array >= 0.4 * image.array[mask.array > 0].max())
    found = values(image, mask, "pet", preprocess={"resegment": {"relative": [0.4, None]}})
    assert kept.sum() < mask.array.sum() / 2
    assert_same(starting(found, SUV), by_definition(image, kept))


def test_a_picture_has_no_peak_or_volume():
    assert list(starting(values(*pet((1, 24, 24)), "pet"), SUV)) == ["SUVmax", "SUVmean"]


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda image: replace(image, modality="MR"), "not PET"),
        (lambda image: image.with_array(image.array * 4000), "body's median"),
        (lambda image: image.with_array((image.array * 20).astype(np.uint8)), "whole numbers"),
        (lambda image: image.with_array((image.array - image.array.mean()) / image.array.std()), "z-score"),
        (lambda image: image.with_array(image.array / image.array.max()), "exactly 1"),
    ],
)
def test_other_units_never_get_these_names(change, reason):
    image, mask = pet()
    (row,) = rows(change(image), mask, features={"suv": "all"})
    assert np.isnan(list(starting(row.measurements.values, SUV).values())).sum() == 5
    assert reason in row.measurements.reasons[f"{SUV}SUVmax"]
    assert er.extract({"pet": change(image)}, mask, protocol="auto", progress=False).filter(like=SUV).empty


def test_auto_measures_them_on_the_pet_alone_and_spares_it_n4():
    image, mask = pet()
    images = {"pet": image, "t1": image.with_array(100 * image.array)}
    protocol = {"extends": "auto", "preprocess": {"bias_correction": {"samples": 12}}}
    table = er.extract_table(images, mask, protocol=protocol, progress=False)
    row = table.frame.filter(like=SUV).iloc[0].to_dict()
    assert len(row) == 5
    assert_same(starting(row, f"pet_{SUV}"), by_definition(image, mask.array > 0))
    assert [bool(table.protocol.for_sequence(name).preprocess.bias_correction) for name in images] == [False, True]
    for missing in images:
        part = er.extract(images | {missing: None}, mask, protocol=table.protocol, progress=False)
        assert list(part.columns) == list(table.frame.columns)
    without = {"extends": "auto", "features": {"suv": "none"}}
    assert er.extract(images, mask, protocol=without, progress=False).filter(like=SUV).empty


def test_a_perturbed_mask_changes_the_volume():
    results = extract_case(single(*pet()), er.load_protocol("pet"), variants=[Variant("perturbed", 0)])
    plain, perturbed = (result.rows[0].measurements.values[f"{SUV}MetabolicVolume"] for result in results)
    assert plain != perturbed


def test_the_preset_only_adds_columns_to_the_released_one():
    old, new = (values(*pet(), name) for name in ("pet-0.1", "pet"))
    assert_same({name: value for name, value in new.items() if not name.startswith(SUV)}, old, rel=0)


def test_the_signed_filters_keep_their_negative_responses_apart():
    changes = {"filters": {"types": ["log", "wavelet"], "log_sigmas": [3.0]}, "entropy": None}
    now, released = (values(*pet(), name, **changes) for name in ("pet", "pet-0.1"))
    counted = values(*pet(), "pet-0.1", features={"bin_count": 32}, **changes)
    for name in ("log-sigma-3-0-mm-3D_firstorder_Uniformity", "wavelet-HHH_firstorder_Uniformity"):
        assert now[name] == counted[name] < 0.5 < released[name]
