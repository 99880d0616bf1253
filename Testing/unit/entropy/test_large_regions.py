"""What only a large region reaches, on small inputs: the shuffle, groups abreast, and work in pieces."""

import numpy as np
import pytest
from scipy.spatial.distance import pdist

from EntropyRadiomicsLib import entropy
from EntropyRadiomicsLib.core.threads import thread_limit
from EntropyRadiomicsLib.entropy import _pieces, _shuffle
from EntropyRadiomicsLib.entropy._pairs import abreast, sampling
from EntropyRadiomicsLib.entropy._pairs import totals as pairs
from EntropyRadiomicsLib.entropy.conventions._means import classified
from Testing.unit.entropy.twin import example


def test_the_shuffle_is_numpys(monkeypatch):
    monkeypatch.setattr(_shuffle, "_DRAWN_AT_ONCE", 7)
    bounds = np.cumsum([0, 0, 1, 2, 3, 64, 0, 65, 1000, 1, 0])
    expected, generator = np.arange(bounds[-1]), np.random.default_rng(0)
    for group in np.split(expected, bounds[1:-1]):
        generator.shuffle(group)
    assert np.array_equal(_shuffle.shuffled(np.arange(bounds[-1]), bounds), expected)


@pytest.mark.parametrize(("lowest", "spike"), [(-300, 0), (32_500, 0), (-300, 65_536)])
def test_groups_abreast_give_each_groups_totals(lowest, spike):
    generator = np.random.default_rng(0)
    array, offsets = generator.integers(lowest, lowest + 600, 3000, np.int32), np.array([0, 1, 50, 51])
    array[::40] += spike
    bounds = np.cumsum([5, 0, 1, *generator.integers(0, 30, 70), 0])
    anchors = generator.integers(0, 2900, bounds[-1], np.uint32)
    groups = [array[own[:, None] + offsets] for own in np.split(anchors, bounds)[1:-1]]
    pixels, distances = abreast.gather(array, anchors, offsets, bounds), [pdist(group, "chebyshev") for group in groups]
    hits = [sum(pdist(position[:, None], "chebyshev") <= 200 for position in group.T) for group in groups]

    found = pairs.matches_within(pixels, bounds, 200, 3, positions=True)
    assert found.tolist() == [[(own >= 3).sum(), own.sum()] for own in hits]
    found = pairs.histogram(pixels, bounds, start=0, width=100.5, bins=4)
    assert found.tolist() == [np.histogram(own, [0, 100.5, 201, 301.5, np.inf])[0].tolist() for own in distances]
    expected = [np.exp(-(own**2) / 1e5).sum() for own in distances]
    assert pairs.gaussian_sums(pixels, bounds, 1e5) == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize(("shape", "dimensions"), [((4, 66, 70), 2), ((24, 25, 26), 3)])
def test_values_do_not_depend_on_the_layout_the_pieces_or_the_cores(monkeypatch, shape, dimensions):
    for name, value in (("EXACT_PAIRS", 0), ("_FIRST_PAIRS", 1000), ("_STANDARD_ERROR", 1.0)):
        monkeypatch.setattr(sampling, name, value)
    pixels, mask = example(1, shape, sigma=1, cover=0.95)
    options = {"scales": 2, "dimensions": dimensions, "parameters": {"fewest_cubes": 0}}
    found = []
    for side_by_side, piece, threads in ((False, 1 << 30, 1), (True, 3000, 1), (True, 3000, 2)):
        monkeypatch.setattr(abreast, "suits", lambda *_, answer=side_by_side: answer)
        monkeypatch.setattr(_pieces, "_PIECE", piece)
        with thread_limit(threads):
            found.append(entropy.multiscale(pixels, mask, **options))
    assert len(found[0].attrs["estimates"]) == 6
    np.testing.assert_allclose(found[1], found[0], atol=1e-6)
    assert found[2].equals(found[1])


def test_an_estimate_passes_over_slices_that_hold_no_template(monkeypatch):
    for name, value in (("EXACT_PAIRS", 0), ("_FIRST_PAIRS", 1000), ("_STANDARD_ERROR", 1.0)):
        monkeypatch.setattr(sampling, name, value)
    monkeypatch.setattr(_pieces, "_PIECE", 500)  # one block of groups
    pixels, mask = np.random.default_rng(0).normal(size=(270, 20, 20)), np.zeros((270, 20, 20), bool)
    mask[:, 10, 10] = mask[134:136] = True
    found = []
    for side_by_side in (False, True):
        monkeypatch.setattr(abreast, "suits", lambda *_, answer=side_by_side: answer)
        found.append(entropy.multiscale(pixels, mask, scales=1, dimensions=2))
    assert len(found[1].attrs["estimates"]) == 3
    np.testing.assert_allclose(found[1], found[0], atol=1e-6)


@pytest.mark.parametrize(("classes", "width"), [(3, 2560.0), (4, 716.8), (16, 51.2), (7, 307.2)])
def test_classes_are_cut_where_their_formula_says(classes, width):
    steps = np.arange(-4000, 4000, dtype=np.int32)
    assert np.array_equal(classified(steps, classes, width), (steps / width + classes / 2).clip(0, classes - 1) // 1)
