"""Normalisation over tissue or a reference segment, and N4."""

import numpy as np
import pytest
import SimpleITK as sitk
from scipy.ndimage import gaussian_filter

import EntropyRadiomicsLib as er
from EntropyRadiomicsLib.core.volume import Region, Volume
from EntropyRadiomicsLib.preprocess.bias import bias_corrected
from EntropyRadiomicsLib.preprocess.intensities import Scaling
from EntropyRadiomicsLib.preprocess.orientation import Turn
from EntropyRadiomicsLib.preprocess.tissue import tissue_mask
from EntropyRadiomicsLib.protocol.preprocess import BiasCorrectionSettings
from Testing.unit.pipeline.lesions import assert_same, rows, values

pytestmark = pytest.mark.filterwarnings("ignore::EntropyRadiomicsLib.core.errors.ResultWarning")
SPACING = (4.0, 0.8, 0.8)
MEAN = "original_firstorder_Mean"
N4 = {"levels": 2, "iterations": 20, "samples": 16}


def head(slices=6, air="noisy", texture=40, contrast=200):
    """A body of about 400 with a lesion (1) and a reference tissue (2), and the body's mask."""
    random, shape = np.random.default_rng(0), (slices, 96, 96)
    z, y, x = np.indices(shape)
    body = np.hypot(y - 48, x - 48) < (200 if air == "none" else 40)
    middle = np.abs(z - slices // 2) < 2
    labels = (middle & (np.hypot(y - 42, x - 40) < 10)) + 2 * ((z == 0) & (np.hypot(y - 60, x - 64) < 6))
    anatomy = gaussian_filter(random.normal(size=shape), (0, 2, 2))
    signal = body * (400 + texture * anatomy / anatomy.std() + contrast * (labels == 1))
    pixels = np.hypot(signal + 15 * random.normal(size=shape), 15 * random.normal(size=shape))
    return Volume(pixels * body if air == "zero" else pixels, SPACING), Volume(labels.astype(np.uint8), SPACING), body


def lesion_of(labels):
    return labels.with_array((labels.array == 1).astype(np.uint8))


def padded(image, mask, noise=0):
    widths = ((0, 0 if image.is_picture else 3), (7, 90), (61, 2))
    pixels, inside = np.pad(image.array, widths), np.pad(np.ones(image.array.shape, bool), widths)
    pixels[~inside] = np.random.default_rng(1).rayleigh(noise, np.count_nonzero(~inside))
    return image.with_array(pixels), mask.with_array(np.pad(mask.array, widths))


def measured(image, mask, protocol):
    """The lesion's own classic features. A ring or a wide filter may reach the air itself."""
    settings = {"extends": protocol, "entropy": None, "filters": {"types": ["original"]}}
    return er.extract(image, mask, protocol=settings, progress=False).filter(regex="^original_").iloc[0].to_dict()


@pytest.mark.parametrize("protocol", ["mri", "auto"])
@pytest.mark.parametrize("slices", [1, 6])
@pytest.mark.parametrize("air", ["noisy", "zero", "none"])
def test_the_amount_of_air_changes_no_feature(protocol, slices, air):
    image, labels, _ = head(slices, air)
    mask, box = lesion_of(labels), (slice(None), slice(8, 90), slice(5, 88))
    plain = measured(image, mask, protocol)
    assert_same(measured(*padded(image, mask), protocol), plain, rel=1e-4)
    others = [padded(image, mask, noise=15), *([(image.crop(box), mask.crop(box))] if air != "none" else [])]
    for other in (measured(*pair, protocol) for pair in others):
        assert other[MEAN] == pytest.approx(plain[MEAN], rel=0.04 if air != "noisy" else 0.002)
        assert other["original_glcm_Contrast"] == pytest.approx(plain["original_glcm_Contrast"], rel=1e-6)


def test_the_released_preset_keeps_the_air():
    image, labels, _ = head()
    mask = lesion_of(labels)
    assert measured(*padded(image, mask), "mri-0.1")[MEAN] > 2 * measured(image, mask, "mri-0.1")[MEAN]


@pytest.mark.parametrize(("gain", "offset"), [(1, 0), (1e-3, 0), (3, 2000), (1, -500)])
@pytest.mark.parametrize("air", ["noisy", "zero", "none"])
@pytest.mark.parametrize(("texture", "contrast"), [(40, 200), (0, 1500)])
def test_the_tissue_is_the_body_in_any_units(air, gain, offset, texture, contrast):
    image, labels, body = head(air=air, texture=texture, contrast=contrast)
    found = tissue_mask(image.with_array(gain * image.array + offset), Region.from_mask("", labels.array == 1))
    assert found[body].mean() > 0.93
    assert not found[~body].any()


@pytest.mark.parametrize("noise", [0, 10])
@pytest.mark.parametrize("cortex", [300, 400])
def test_the_darker_of_two_plain_tissues_is_no_air(noise, cortex):
    image, labels, body = head(1)
    white = np.hypot(*np.indices((96, 96)) - 44) < 28
    pixels = np.where(white, 400, cortex) + 333.3 * (labels.array == 1)
    stripped = body * (pixels + noise * np.random.default_rng(0).normal(size=body.shape))
    found = tissue_mask(image.with_array(stripped), Region.from_mask("", labels.array == 1))
    assert found[body].mean() > 0.95 and not found[~body].any()


@pytest.mark.parametrize("air", ["noisy", "zero"])
def test_a_stray_voxel_far_below_the_rest_changes_no_other(air):
    image, labels, _ = head(air=air)
    pixels, region = image.array.copy(), Region.from_mask("", labels.array == 1)
    pixels[2, 9, 9] = -2000
    assert (tissue_mask(image.with_array(pixels), region) != tissue_mask(image, region)).mean() < 0.01


def test_the_zeros_around_a_z_scored_brain_are_padding():
    image, labels, body = head(air="zero")
    found = tissue_mask(image.with_array((image.array - 400) / 50 * body), Region.from_mask("", labels.array == 1))
    assert found[body].mean() > 0.97 and not found[~body].any()


def with_lesion(image, radius, level):
    """The image with a plain disc through all its slices, and the disc's mask."""
    disc = np.broadcast_to(np.hypot(*np.indices((96, 96)) - 48) < radius, image.array.shape)
    noise = 15 * np.random.default_rng(2).normal(size=disc.shape)
    return image.with_array(np.where(disc, level + noise, image.array)), image.with_array(disc.astype(np.uint8))


@pytest.mark.parametrize("protocol", ["mri", "auto"])
@pytest.mark.parametrize("air", ["noisy", "zero", "none"])
@pytest.mark.parametrize("level", [40, 110, 250, 900])
def test_a_lesions_z_score_does_not_follow_its_size(protocol, air, level):
    image = head(2, air, contrast=0)[0]
    small, large = (measured(*with_lesion(image, radius, level), protocol)[MEAN] for radius in (8, 24))
    assert large == pytest.approx(small, rel=0.07)


@pytest.mark.parametrize("dtype", [np.uint16, np.float32])
def test_a_lesions_intensities_do_not_move_the_scale_that_it_is_measured_on(dtype):
    image, turn = head(3)[0], Turn((2, 0, 1), (True, False, True))
    settings, scalings = er.load_protocol("mri").preprocess.normalize, []
    for level, stored in ((60, Turn()), (110, Turn()), (3000, Turn()), (110, turn)):
        scan, mask = map(stored.image, with_lesion(image, 20, level))
        scaling = Scaling.of(scan.with_array(scan.array.astype(dtype)), Region.from_mask("", mask.array > 0), settings)
        scalings.append((scaling.offset, scaling.unit))
    assert scalings[0] == scalings[1] == scalings[2] == pytest.approx(scalings[3])


def test_a_region_that_is_all_the_tissue_is_normalised_over_itself():
    image, _, body = head(1, "zero")
    nearly = body & (np.arange(96) > 12)
    for scan, mask in ((image, body), (image, nearly), (head(1, "none")[0], np.ones_like(body))):
        assert abs(measured(scan, image.with_array(mask), "mri")[MEAN]) < 10


def test_a_stored_protocol_still_counts_the_lesion_as_tissue():
    image, mask = with_lesion(head(1, "zero", contrast=0)[0], 24, 900)
    found = values(image, mask, preprocess={"normalize": {"over": "tissue"}})[MEAN]
    assert found == pytest.approx(1.3056315266)


def over_reference(**normalize):
    return {"preprocess": {"normalize": {"over": "segment", "segment": 2, **normalize}}, "entropy": None}


def test_a_reference_segment_gives_the_units_and_no_row():
    image, labels, _ = head()
    lesion, reference = (image.array[labels.array == label] for label in (1, 2))
    z_score = (lesion.mean() - reference.mean()) / reference.std(ddof=1)
    assert values(image, labels, over_reference())[MEAN] == pytest.approx(z_score)
    assert values(image, labels, over_reference(method="mean"))[MEAN] == pytest.approx(lesion.mean() / reference.mean())
    by_slice = rows(image, labels, over_reference(), regions={"rows": "slice"})
    assert np.mean([row.measurements.values[MEAN] for row in by_slice]) == pytest.approx(z_score)
    assert values(image, labels, over_reference(), regions={"segments": [2]})[MEAN] == pytest.approx(0, abs=1e-9)


def test_one_sequences_reference_is_no_lesion_of_another():
    image, labels, _ = head()
    protocol = {"entropy": None, "sequences": [{"name": "t1", **over_reference()}]}
    for t1 in (image, None):
        assert list(er.extract({"t1": t1, "t2": image}, labels, protocol=protocol, progress=False)["segment"]) == ["1"]


def test_a_missing_reference_segment_is_refused():
    image, labels, _ = head()
    with pytest.raises(er.InputError, match="reference segment '2'"):
        values(image, lesion_of(labels), over_reference())
    with pytest.raises(er.InputError, match="only the reference segment"):
        values(image, labels.with_array(labels.array & 2), over_reference())
    with pytest.raises(er.InputError, match="needs both keys"):
        er.load_protocol({"preprocess": {"normalize": {"segment": "muscle"}}})


def shaded(slices=6):
    image, labels, body = head(slices, texture=0)
    return image.with_array(image.array * np.exp(np.linspace(-0.3, 0.3, 96))), labels, body


@pytest.mark.parametrize("slices", [1, 2, 6])
def test_n4_flattens_plain_tissue_and_keeps_the_lesions_contrast(slices):
    image, labels, body = shaded(slices)
    after = bias_corrected(image, Region.from_mask("", labels.array == 1), BiasCorrectionSettings(samples=24)).array
    plain = body & (labels.array != 1)
    assert image.array[plain].std() > 50 and after[plain].std() < 20  # the noise alone gives 15
    assert after[labels.array == 1].mean() / after[plain].mean() == pytest.approx(1.5, rel=0.05)


def test_n4_does_not_depend_on_threads_storage_or_padding():
    image, labels, _ = shaded()
    mask, protocol = lesion_of(labels), {"preprocess": {"bias_correction": N4}, "entropy": None}
    before, found = sitk.ProcessObject.GetGlobalDefaultNumberOfThreads(), []
    for threads in (1, 5, before):
        sitk.ProcessObject.SetGlobalDefaultNumberOfThreads(threads)
        found.append(values(image, mask, protocol))
        assert sitk.ProcessObject.GetGlobalDefaultNumberOfThreads() == threads
    assert found[0] == found[1] == found[2]
    assert found[0][MEAN] > 1.02 * values(image, mask, {"entropy": None})[MEAN]
    turn = Turn((2, 0, 1), (True, False, True))
    assert_same(values(turn.image(image), turn.image(mask), protocol), found[0])
    assert values(*padded(image, mask), protocol)[MEAN] == pytest.approx(found[0][MEAN], rel=1e-6)


def test_n4_refuses_what_is_no_plain_mri():
    image, labels, _ = head(air="none")
    protocol = {"preprocess": {"bias_correction": True}}
    with pytest.raises(er.InputError, match="positive intensities"):
        values(image.with_array(image.array - 400), labels, protocol)
    with pytest.raises(er.InputError, match="N4 is for MRI"):
        values(Volume(image.array, SPACING, modality="CT"), labels, protocol)


def test_a_map_has_the_same_correction_and_reference():
    image, labels, _ = shaded(1)
    protocol = er.load_protocol(over_reference(), {"preprocess": {"bias_correction": N4}})
    found = er.feature_map(image, labels, feature="firstorder_Maximum", protocol=protocol, progress=False)
    highest = values(image, labels, protocol)["original_firstorder_Maximum"]
    assert np.nanmax(sitk.GetArrayFromImage(found)) == pytest.approx(highest, rel=1e-6)
