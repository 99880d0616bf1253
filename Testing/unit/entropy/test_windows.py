"""Entropy in a sliding window."""

import numpy as np
import pytest

from EntropyRadiomicsLib import entropy
from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.volume import Volume
from EntropyRadiomicsLib.entropy.windows import window_function
from EntropyRadiomicsLib.protocol.entropy import PARAMETER_PREFIXES, EntropySettings, LesionParameters
from Testing.unit.entropy.twin import example


@pytest.mark.parametrize(("convention", "dimensions"), [("lesion", 2), ("lesion", 3), ("entropyhub", 2)])
def test_each_window_is_measured_as_a_region_of_its_own(convention, dimensions):
    pixels, mask = example(0, (9, 24, 26), sigma=2, levels=64)
    pixels[:, :10, :10], pixels[~mask] = 7, np.nan
    measures = tuple(PARAMETER_PREFIXES)
    options = EntropySettings(convention=convention, dimensions=dimensions, scales=2, measures=measures, summaries=True)
    centres, reach = np.argwhere(mask)[::131], np.array([4 * (dimensions == 3), 4, 4])
    boxes = [tuple(map(slice, np.maximum(centre - reach, 0), centre + reach + 1)) for centre in centres]
    every = options.model_copy(update={"lesion": LesionParameters(fewest_cubes=0)})  # a map keeps every value
    expected = [entropy.measure(Volume(pixels[box]), mask[box], every, flat_axis=0).values for box in boxes]
    for name in expected[0]:
        if not name.endswith("Index"):
            found = window_function(Volume(pixels), mask, 4, name, options)(centres)
            np.testing.assert_allclose(found, [values[name] for values in expected], atol=2e-6, err_msg=name)
    assert 0.3 < np.isfinite([list(values.values()) for values in expected]).mean() < 1


def test_square_windows_lie_in_the_acquisition_plane():
    pixels, mask = example(1, (3, 16, 16))
    centres, name = np.argwhere(mask), "entropy_FuzzEn2D_s1"
    expected = window_function(Volume(pixels, (5, 1, 1)), mask, 3, name, EntropySettings())(centres)
    image, stored = Volume(pixels.transpose(1, 2, 0), (1, 1, 5)), mask.transpose(1, 2, 0)
    np.testing.assert_array_equal(
        window_function(image, stored, 3, name, EntropySettings())(centres[:, [1, 2, 0]]), expected
    )


def test_a_map_tells_a_rough_half_from_a_smooth_one():
    pixels = np.hstack([example(2, (40, 30), sigma=sigma)[0] for sigma in (0.5, 2)])[None]
    mask = np.ones(pixels.shape, bool)
    found = window_function(Volume(pixels), mask, 5, "entropy_PermEn2D_s1", EntropySettings())(np.argwhere(mask))
    rough, smooth = found.reshape(40, 60)[:, :25], found.reshape(40, 60)[:, 35:]
    assert np.quantile(rough, 0.05) > np.quantile(smooth, 0.95)


@pytest.mark.parametrize(
    ("name", "radius", "message"),
    [
        ("entropy_SampEn2D_s3", 2, "radius of 4 or more"),
        ("entropy_SampEn2D_s1", 1000, "from 1 to"),
        ("entropy_SampEn2D", 3, "no entropy named"),
        ("entropy_SampEn2D_s0", 3, "no entropy named"),
        ("glcm_SampEn2D_s1", 3, "no entropy named"),
    ],
)
def test_a_map_that_cannot_be_made_is_refused(name, radius, message):
    pixels, mask = example(3, (1, 20, 20))
    with pytest.raises(InputError, match=message):
        window_function(Volume(pixels), mask, radius, name, EntropySettings())(np.argwhere(mask))
