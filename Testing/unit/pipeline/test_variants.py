from dataclasses import replace

import numpy as np
import pytest

from EntropyRadiomicsLib.core.case import Case, Variant
from EntropyRadiomicsLib.core.volume import Region
from EntropyRadiomicsLib.extraction.case import extract_case
from EntropyRadiomicsLib.preprocess.orientation import Turn
from EntropyRadiomicsLib.preprocess.variants import augmented, perturbed
from EntropyRadiomicsLib.protocol import load_protocol
from EntropyRadiomicsLib.protocol.augmentation import AugmentationSettings
from Testing.regions import expanded
from Testing.unit.pipeline.lesions import PLAIN, assert_same, lesion, picture, single, starting

AMOUNTS = ("rotation", "scale", "shear", "elastic", "blur", "noise", "contrast", "brightness")
NONE = dict.fromkeys(AMOUNTS, 0) | {"flip": False}
VARIANTS = [Variant("augmented", 1), Variant("augmented", 2), Variant("perturbed", 1), Variant("perturbed", 2)]


def copy(image, mask, seed, across=0, **amounts):
    region = Region.from_mask("1", mask.array > 0)
    new, moved = augmented(image, region, across, AugmentationSettings(**amounts), np.random.default_rng(seed))
    return new.array, expanded(moved, mask.array.shape)


def first_rows(case, protocol, variants):
    return [result.rows[0].measurements.values for result in extract_case(case, protocol, variants=variants)]


def test_a_copy_with_no_alteration_is_the_image():
    image, mask = lesion()
    pixels, moved = copy(image, mask, 0, **NONE)
    np.testing.assert_allclose(pixels, image.array, atol=1e-8)
    np.testing.assert_array_equal(moved, mask.array > 0)


@pytest.mark.parametrize("amount", [*AMOUNTS, "flip"])
def test_each_alteration_has_an_effect_and_only_deformations_move_the_mask(amount):
    image, mask = picture()
    settings = NONE | {amount: getattr(AugmentationSettings(), amount)}
    copies = [copy(image, mask, seed, **settings) for seed in range(4)]
    assert max(np.abs(pixels - image.array).max() for pixels, _ in copies) > 1
    moves = any((moved != mask.array).any() for _, moved in copies)
    assert moves == (amount in ("rotation", "scale", "shear", "elastic", "flip"))


@pytest.mark.parametrize("across", range(3))
def test_the_mask_moves_with_the_image(across):
    _, mask = lesion(shape=(30, 30, 30), spacing=(1, 1, 1))
    pixels, moved = copy(mask.with_array(mask.array * 100.0), mask, 1, across, rotation=90)
    assert np.mean((pixels > 50) != moved) < 0.005
    assert np.mean(mask.array != moved) > 0.005


def test_perturbed_masks_differ_stay_close_and_are_not_biased():
    image, mask = picture()
    drawn, region = mask.array > 0, Region.from_mask("1", mask.array > 0)
    masks = [expanded(perturbed(image, region, 1, np.random.default_rng(seed)), drawn.shape) for seed in range(60)]
    dice = [2 * (one & drawn).sum() / (one.sum() + drawn.sum()) for one in masks]
    assert 0.85 < min(dice) <= max(dice) < 1
    assert np.mean([one.sum() for one in masks]) == pytest.approx(drawn.sum(), rel=0.03)


@pytest.mark.parametrize("protocol", ["default", "prostate-mpmri", "mri", "ground-glass-ct"])
def test_variants_have_the_plain_rows_and_columns_with_other_values(protocol):
    image, mask = lesion(shape=(6, 40, 37))
    case, protocol = single(image, mask), load_protocol(protocol, {"entropy": None})
    plain, *others = extract_case(case, protocol, variants=VARIANTS[1:3])
    assert_same(plain.rows[0].measurements.values, first_rows(case, protocol, [])[0], rel=0)
    for other in others:
        assert [row.identity for row in other.rows] == [row.identity for row in plain.rows]
        for row, source in zip(other.rows, plain.rows, strict=True):
            assert list(row.measurements.values) == list(source.measurements.values)
        means = [result.rows[0].measurements.values["original_firstorder_Mean"] for result in (other, plain)]
        assert means[0] != means[1]
        assert means[0] == pytest.approx(means[1], rel=0.5)


def test_a_variant_depends_on_its_number_and_patient_and_not_on_order():
    case, protocol = single(*picture()), load_protocol(PLAIN)
    forwards, backwards = (first_rows(case, protocol, variants)[1:] for variants in (VARIANTS, VARIANTS[::-1]))
    assert forwards == backwards[::-1]
    forwards += first_rows(replace(case, patient="P2"), protocol, VARIANTS)[1:]
    assert len({found["original_firstorder_Mean"] for found in forwards}) == 8


@pytest.mark.parametrize("make", [picture, lesion])
def test_a_variant_does_not_depend_on_how_the_mask_is_stored(make):
    (image, mask), protocol, turn = make(), load_protocol(PLAIN), Turn((0, 2, 1), (True, False, True))
    drawn = mask.array
    as_pillow = (drawn * 255).view(bool)
    arrays = (as_pillow, drawn > 0, drawn * 255, drawn * 1.0, drawn.astype(">i2") * 7, np.asfortranarray(drawn))
    cases = [single(image, mask.with_array(array)) for array in arrays]
    cases += [single(image, turn.image(mask)), single(turn.image(image), turn.image(mask))]
    expected = first_rows(single(image, mask), protocol, VARIANTS[1:3])
    for case in cases:
        for found, wanted in zip(first_rows(case, protocol, VARIANTS[1:3]), expected, strict=True):
            assert_same(found, wanted)


def test_the_sequences_of_a_case_are_altered_alike():
    image, mask = picture()
    for found in first_rows(Case("P1", {"t1": image, "t2": image}, {"": mask}), load_protocol(PLAIN), VARIANTS):
        assert_same(starting(found, "t1_"), starting(found, "t2_"))


def test_a_variant_that_becomes_too_small_keeps_its_row_undefined():
    image, mask = picture()
    protocol = load_protocol(PLAIN, {"regions": {"minimum_voxels": int(mask.array.sum())}})
    results = extract_case(single(image, mask), protocol, variants=[Variant("perturbed", n) for n in range(8)])
    reasons = [result.rows[0].measurements.reasons.get("original_firstorder_Mean", "") for result in results]
    assert any("too small" in reason for reason in reasons)


def test_variants_keep_clear_of_nan():
    image, mask = picture()
    case = single(image.with_array(np.where(mask.array, image.array, np.nan)), mask)
    for found in first_rows(case, load_protocol(PLAIN), VARIANTS):
        assert np.isfinite(list(found.values())).all()
