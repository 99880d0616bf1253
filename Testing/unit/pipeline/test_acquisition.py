import numpy as np
import pytest

import EntropyRadiomicsLib as er
from EntropyRadiomicsLib.core.volume import Volume

MEAN = {"features": dict.fromkeys(("glcm", "gldm", "glrlm", "glszm", "ngtdm"), "none"), "entropy": None}


def acquired(image, mask, **preprocess):
    row = er.extract(image, mask, protocol=MEAN | {"preprocess": preprocess}, progress=False).iloc[0]
    return row["diagnostics_intensity_scale"], row["diagnostics_intensity_offset"]


@pytest.mark.parametrize("shape", [(1, 60, 60), (1, 301, 257), (45, 70, 81)])
def test_the_intensity_scale_follows_the_scanner_and_not_the_lesion(shape):
    image, mask = np.random.default_rng(0).normal(500, 20, shape), np.zeros(shape, np.uint8)
    image[..., :15] = 0
    mask[-20:, 21:44, 23:50] = 1
    scale, offset = acquired(image, mask)
    assert (scale, offset) == pytest.approx((500, 0), abs=3)
    assert acquired(image + 900.0 * mask, mask) == (scale, offset)
    assert acquired(image, mask, normalize={}) == (scale, offset)
    assert acquired(4 * image + 7, mask) == pytest.approx((4 * scale, 7))


def test_an_image_that_is_all_lesion_has_no_intensity_scale():
    assert np.isnan(acquired(np.random.default_rng(0).normal(size=(30, 30)), None)).all()


def test_each_sequence_states_its_physical_unit():
    image = np.random.default_rng(0).gamma(2, size=(4, 12, 12))
    row = er.extract({"pet": image, "t1": 300 * image}, protocol=MEAN, progress=False).iloc[0]
    assert (row["diagnostics_pet_unit"], row["diagnostics_t1_unit"]) == ("SUV", "")


@pytest.mark.parametrize(
    ("shape", "spacing", "size"),
    [((1, 40, 90), 1, 60), ((1, 40, 90), 0.5, np.nan), ((1, 24, 90), 1, np.nan), ((4, 40, 90), 1, np.nan)],
)
def test_a_picture_has_a_size_unless_it_states_its_pixels_or_is_cut_to_the_lesion(shape, spacing, size):
    image, mask = np.random.default_rng(0).normal(size=shape), np.zeros(shape, np.uint8)
    mask[:, 2:22, 2:22] = 1
    volumes = (Volume(array, (1, spacing, spacing)) for array in (image, mask))
    row = er.extract(*volumes, protocol=MEAN, progress=False).iloc[0]
    assert row["diagnostics_picture_size"] == pytest.approx(size, nan_ok=True)
