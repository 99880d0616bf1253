"""The intensity peaks against their definition."""

import numpy as np
import pytest

from EntropyRadiomicsLib.core.volume import Volume
from EntropyRadiomicsLib.features.peaks import intensity_peaks


def naive_peaks(image, mask):
    places = np.moveaxis(np.indices(mask.shape), 0, -1) * image.spacing
    spheres = (4 / 3 * np.pi * np.linalg.norm(places - place, axis=-1) ** 3 <= 1000 for place in places[mask])
    means = np.array([np.nanmean(image.array[sphere]) for sphere in spheres])
    return means[image.array[mask] == image.array[mask].max()].max(), means.max()


@pytest.mark.parametrize("gaps", [False, True])
@pytest.mark.parametrize(
    ("shape", "spacing", "border"),
    [
        ((10, 15, 19), (3.0, 1.5, 1.0), (3, 5, 7)),
        ((5, 6, 7), (2.0, 2.0, 2.0), (0, 0, 1)),
        ((1, 20, 24), (1.0, 0.7, 0.7), (0, 4, 2)),
        ((3, 4, 5), (7.0, 7.0, 7.0), (0, 0, 0)),
        ((3, 4, 5), (0.001, 0.001, 0.001), (1, 1, 1)),
    ],
)
def test_peaks_are_means_of_the_voxels_within_a_cubic_centimetre(shape, spacing, border, gaps):
    random = np.random.default_rng(0)
    inner = tuple(slice(width, side - width) for width, side in zip(border, shape, strict=True))
    mask = np.zeros(shape, bool)
    mask[inner] = random.random(mask[inner].shape) < 0.6
    array = random.integers(-9, 9, shape).astype(float if gaps else np.int8)
    if gaps:
        array[~mask & (random.random(shape) < 0.2)] = np.nan
    image = Volume(array, spacing)

    assert intensity_peaks(image, mask) == pytest.approx(naive_peaks(image, mask))
