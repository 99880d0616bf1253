"""The kernels against plain loops, on ragged masks."""

import os
import subprocess
import sys

import numpy as np
import pytest
from scipy.spatial.distance import pdist

from EntropyRadiomicsLib import entropy
from EntropyRadiomicsLib.entropy._pairs import totals as pairs
from EntropyRadiomicsLib.entropy.templates import centred
from EntropyRadiomicsLib.protocol.entropy import PARAMETER_PREFIXES
from Testing.shared_data import ROOT
from Testing.unit.entropy import twin

ALL = tuple(PARAMETER_PREFIXES)
CASES = {
    "floats": ((1, 37, 41), None, 2, 5),
    "8-bit": ((1, 52, 47), 256, 2, 3),
    "16-bit": ((1, 30, 33), 60_000, 2, 2),
    "many ties": ((1, 30, 26), 6, 2, 3),
    "slices": ((3, 17, 19), 100, 2, 2),
    "cubes": ((11, 12, 10), None, 3, 2),
    "cubes with ties": ((9, 10, 11), 8, 3, 2),
}


def check(convention, pixels, mask, scales, dimensions, *, measures=ALL, parameters=None, **options):
    naive = getattr(twin, convention)
    if convention == "lesion":  # the twin is too slow for a region that holds enough cubes
        parameters = {"fewest_cubes": 0, **(parameters or {})}
    found = entropy.multiscale(
        pixels, mask, scales, convention, measures=measures, dimensions=dimensions, parameters=parameters
    )
    expected = [
        [naive(pixels, mask, name, s, dimensions=dimensions, **options) for name in measures] for s in found.index
    ]
    np.testing.assert_allclose(found, expected, rtol=1e-7, atol=1e-6)
    assert found.notna().to_numpy().mean() >= 0.5


@pytest.mark.parametrize("convention", ["lesion", "entropyhub"])
@pytest.mark.parametrize("case", CASES)
def test_every_measure_equals_its_twin(convention, case):
    shape, levels, dimensions, scales = CASES[case]
    check(convention, *twin.example(len(case), shape, sigma=1.5, levels=levels), scales, dimensions)


@pytest.mark.parametrize(("shape", "dimensions"), [((1, 34, 30), 2), ((9, 10, 9), 3)])
def test_larger_lesion_templates_use_every_corner(shape, dimensions):
    pixels, mask = twin.example(1, shape, sigma=3, cover=0.95)
    parameters = {"sample_m": 2, "fuzzy_m": 2}
    check("lesion", pixels, mask, 1, dimensions, measures=ALL[:2], parameters=parameters, m=2)


@pytest.mark.parametrize("convention", ["lesion", "entropyhub"])
def test_a_delay_spreads_the_template(convention):
    check(convention, *twin.example(2, (1, 36, 36), sigma=2, levels=200), 2, 2, parameters={"delay": 2}, delay=2)


@pytest.mark.parametrize("m", [(1, 3), (5, 4)])
def test_rectangular_templates_equal_their_twins(m):
    parameters = {f"{prefix}_m": m for prefix in PARAMETER_PREFIXES.values()}
    check("entropyhub", *twin.example(3, (1, 30, 30), sigma=3, levels=50), 1, 2, parameters=parameters, m=m)


def test_a_lesion_whose_templates_straddle_its_centroid_equals_its_twin():
    pixels, _ = twin.example(4, (1, 20, 21))
    check("lesion", pixels, np.ones(pixels.shape, bool), 3, 2)


@pytest.mark.parametrize("convention", ["lesion", "entropyhub"])
@pytest.mark.parametrize("outlier", [1e3, 1e7])
def test_an_extreme_pixel_costs_no_precision(convention, outlier):
    pixels, mask = twin.example(5, (1, 36, 36), cover=1)
    pixels[0, 9, 9] = outlier
    check(convention, pixels * 1e4, mask, 2, 2)


@pytest.mark.parametrize("levels", [255, 256, 257])
@pytest.mark.parametrize("r", [100, 254.5, 300])
def test_grey_levels_that_just_fit_a_byte_or_just_do_not(levels, r):
    pixels = np.random.default_rng(7).permutation(np.arange(24 * 24) % levels).reshape(24, 24)
    templates = np.lib.stride_tricks.sliding_window_view(pixels, (3, 3)).reshape(-1, 3, 3)
    small, large = ((pdist(templates[:, :n, :n].reshape(-1, n * n), "chebyshev") < r).sum() for n in (2, 3))
    found = entropy.sample_entropy(pixels, convention="entropyhub", r=r, parameters={"sample_r_unit": "intensity"})
    assert found == pytest.approx(np.log(small / large), abs=1e-12)


@pytest.mark.parametrize("levels", [None, 2, 255, 280, 5000])
def test_work_that_is_split_into_parts_adds_up(levels):
    pixels = np.random.default_rng(6).random((4, 4200))
    pixels = (pixels * levels).astype(np.int32) if levels else pixels * 100
    bounds, top = np.array([0, pixels.shape[1]]), levels or 100
    distances = pdist(pixels.T, "chebyshev")
    expected = np.bincount((distances * 25 // top).astype(int), minlength=25)
    assert np.abs(pairs.histogram(pixels, bounds, start=0, width=top / 25, bins=25)[0] - expected).max() <= 2 * (
        not levels
    )
    distances = pdist((pixels - pixels.mean(axis=0)).T, "chebyshev")
    assert pairs.gaussian_sums(centred(pixels), bounds, 16 * top, sort=True) == pytest.approx(
        np.exp(-(distances**2) / top).sum(), 5e-7
    )


def test_the_kernels_give_the_same_with_the_compiler_off():
    script = (
        "from EntropyRadiomicsLib.entropy import multiscale; from Testing.unit.entropy.twin import example\n"
        "found = [multiscale(*example(7, (15, 16), levels=levels), 1, convention).to_numpy()"
        " for convention in ('lesion', 'entropyhub') for levels in (None, 9)]\n"
    )
    command = [sys.executable, "-c", script + "print(*(value for table in found for value in table.flat))"]
    plain = subprocess.run(
        command, env=os.environ | {"NUMBA_DISABLE_JIT": "1"}, cwd=ROOT, capture_output=True, text=True
    )
    assert plain.returncode == 0, plain.stderr
    compiled = {}
    exec(script, compiled)
    np.testing.assert_allclose(np.array(plain.stdout.split(), float), np.ravel(compiled["found"]), atol=1e-6)
