"""Seeded lesions, and how their values are compared."""

import numpy as np
from scipy import ndimage

from EntropyRadiomicsLib.core.volume import Volume


def random_lesion(seed, *, largest=9, whole_numbers=True):
    """A volume or picture with a noisy or smooth texture, and a mask that is solid or falls into pieces."""
    rng = np.random.default_rng(seed)
    shape = rng.integers(3, largest + 1, 3)
    if seed % 4 == 0:
        shape = (1, *shape[1:] * 2)
    texture = ndimage.gaussian_filter(rng.normal(size=shape), rng.choice([0, 0.7, 1.5]))
    values = texture / texture.std() * rng.choice([15, 60, 200]) + rng.uniform(-300, 300)
    mask = rng.random(shape) < rng.choice([0.3, 0.7, 1])
    mask[0, :2, :2] = True
    spacing = tuple(rng.uniform(0.6, 1.8, 3).tolist())
    return Volume(values.round() if whole_numbers else values, spacing), mask


def mismatches(found, expected, *, relative=1e-6, absolute=1e-12):
    """The expected values that were not found, each with what was. NaN matches only NaN."""
    assert expected
    return {
        name: (found[name], value)
        for name, value in expected.items()
        if not np.isclose(found[name], value, rtol=relative, atol=absolute, equal_nan=True)
    }
