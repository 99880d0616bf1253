"""The spatial family against its definitions."""

import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform

from EntropyRadiomicsLib.features.ibsi import _pair_sums


def weights_of(mask, spacing):
    return squareform(1 / pdist(np.argwhere(mask) * spacing))


@pytest.mark.parametrize("way", [_pair_sums.by_pairs, _pair_sums.by_frequencies])
@pytest.mark.parametrize(
    "shape", [(1, 1, 2), (2, 1, 1), (1, 9, 12), (7, 1, 6), (5, 4, 1), (2, 2, 2), (4, 7, 10), (9, 8, 5), (3, 130, 129)]
)
def test_both_ways_give_the_sums_over_all_pairs(way, shape):
    random, spacing = np.random.default_rng(0), (3, 0.7, 1.1)
    mask = random.random(shape) < min(0.7, 500 / np.prod(shape))
    mask.flat[[0, -1]] = True
    values, weights = random.normal(size=mask.sum()), weights_of(mask, spacing)

    expected = weights.sum(), values @ weights @ values, (weights @ values**2).sum()
    assert way(mask, values, spacing) == pytest.approx(expected, rel=1e-10)
