"""The `entropyhub` convention against EntropyHub's stored values, and against the package itself."""

import ast
import csv
import re
from typing import get_args

import numpy as np
import pytest

from EntropyRadiomicsLib import entropy
from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.core.volume import Volume
from EntropyRadiomicsLib.io.load_image import read_image
from EntropyRadiomicsLib.protocol.entropy import PARAMETER_PREFIXES, BinRule, EntropySettings, Membership
from EntropyRadiomicsLib.reference import entropyhub
from Testing.unit.entropy.twin import example

ALL = tuple(PARAMETER_PREFIXES)
ON_AN_EDGE = 5e-3
"""With whole grey levels, distances fall exactly on DistEn's edges, and EntropyHub's round-off picks their bin."""


def compare(pixels, *, scales=1, measures=ALL, lattice=False, **parameters):
    pytest.importorskip("EntropyHub")
    options = EntropySettings(convention="entropyhub", scales=scales, measures=measures, entropyhub=parameters)
    image, mask = Volume(pixels[None]), np.ones((1, *pixels.shape), bool)
    ours, theirs = (engine.measure(image, mask, options).values for engine in (entropy, entropyhub))
    assert list(ours) == list(theirs)
    for name, value in theirs.items():
        tolerance = ON_AN_EDGE if lattice and "DistEn" in name else 1e-6
        assert ours[name] == pytest.approx(value, abs=tolerance, nan_ok=True), name
    assert np.isfinite(list(theirs.values())).mean() > 0.7


@pytest.fixture
def pixels():
    return 100 * example(0, (24, 21), sigma=2.5)[0]


def test_the_stored_values_of_entropyhubs_examples(data):
    with (data / "entropyhub" / "values.csv").open() as table:
        rows = [row for row in csv.DictReader(table) if row["window"] != "whole"]
    assert len(rows) == 35
    for row in rows:
        top, bottom, left, right = map(int, re.findall(r"\d+", row["window"]))
        matrix = np.loadtxt(data / "entropyhub" / row["image"], skiprows=2)[top:bottom, left:right]
        _, _, r = row["arguments"].partition("r=")
        parameters = {"sample_r": ast.literal_eval(r), "sample_r_unit": "intensity"} if r else {}
        name, expected = row["function"].removesuffix("2D"), float(row["value"])
        found = entropy.multiscale(matrix, None, 1, "entropyhub", measures=[name], parameters=parameters).iloc[0, 0]
        tolerance = ON_AN_EDGE if name == "DistEn" and (matrix == matrix.round()).all() else 1e-6
        assert found == pytest.approx(expected if np.isfinite(expected) else np.nan, abs=tolerance, nan_ok=True), row


def test_the_example_in_entropyhubs_guide(data):
    matrix = np.loadtxt(data / "entropyhub" / "mandelbrot_Mat.txt", skiprows=2)
    parameters = {"delay": 2, "fuzzy_membership": "gaussian", "fuzzy_r_unit": "intensity", "log_base": 3}
    found = entropy.fuzzy_entropy(matrix, convention="entropyhub", m=(8, 5), r=20, parameters=parameters)
    assert found == pytest.approx(1.8658769472151406, abs=1e-6)


@pytest.mark.parametrize("kind", ["8-bit", "z-scored", "floats"])
def test_a_real_tumour_at_every_scale(data, kind):
    image = read_image(data / "brain_tumour_cheng" / "images" / "P001_0002.png").array[0, 60:104, 55:101]
    if kind == "z-scored":
        image = (image - image.mean()) / image.std()
    if kind == "floats":
        image = image + np.random.default_rng(0).random(image.shape)
    compare(image, scales=4, lattice=kind != "floats")


@pytest.mark.parametrize("levels", [4, 4096])
def test_few_and_many_grey_levels(levels):
    compare(example(1, (24, 25), sigma=2.5, levels=levels)[0], scales=2, lattice=True)


@pytest.mark.parametrize(("m", "delay"), [(2, 2), (3, 1), ((2, 4), 1), ((3, 2), 2)])
def test_template_sizes_and_delays(pixels, m, delay):
    sizes = {f"{prefix}_m": m for prefix in PARAMETER_PREFIXES.values()}
    compare(pixels, delay=delay, sample_r=0.7, **sizes)


def test_ties_in_large_ordinal_patterns():
    compare(example(2, (20, 20), levels=3)[0], measures=["PermEn"], permutation_m=(3, 2))


@pytest.mark.parametrize("membership", get_args(Membership))
def test_membership_functions(pixels, membership):
    compare(pixels, measures=["FuzzEn"], fuzzy_membership=membership, fuzzy_r=0.3, fuzzy_r2=1.5)


@pytest.mark.parametrize("mapping", ["ncdf", "linear", "equal"])
@pytest.mark.parametrize("classes", [2, 3, 6, 7])
def test_class_mappings(pixels, mapping, classes):
    for image in (pixels, pixels.round()):
        compare(image, measures=["DispEn"], dispersion_mapping=mapping, dispersion_classes=classes)


def test_k_means_classes_of_two_distinct_tissues(pixels):
    np.random.seed(0)  # noqa: NPY002  EntropyHub draws from the global generator, and some starts leave a class empty
    two_tissues = pixels + 500 * (pixels > pixels.mean())
    compare(two_tissues, measures=["DispEn"], dispersion_mapping="kmeans", dispersion_classes=2)


@pytest.mark.parametrize("bins", [*get_args(BinRule), 2, 50, 1000])
@pytest.mark.parametrize("shape", [(20, 21), (30, 28)])
def test_bin_rules(bins, shape):
    compare(example(3, shape)[0], measures=["DistEn"], distribution_bins=bins)


@pytest.mark.parametrize("base", [None, 10])
def test_logarithms_and_normalisation(pixels, base):
    flags = {"permutation_normalised": False, "distribution_normalised": False}
    compare(pixels, log_base=base, **flags)
    compare(pixels, log_base=base, dispersion_normalised=True)


@pytest.mark.parametrize("share", [0.25, 0.5, 1.0])
def test_tolerances_that_equal_a_difference_of_grey_levels(pixels, share):
    tolerances = {"sample_r": 4, "sample_r_unit": "intensity", "espinosa_r": 3, "espinosa_share": share}
    compare(pixels.round(), measures=["SampEn", "EspEn"], **tolerances)


def test_a_rectangular_mask_equals_entropyhub_on_that_rectangle():
    pytest.importorskip("EntropyHub")
    image, mask = Volume(example(4, (1, 40, 40), sigma=3)[0]), np.zeros((1, 40, 40), bool)
    mask[0, 5:28, 3:27] = True
    options = EntropySettings(convention="entropyhub", scales=2, summaries=True)
    expected = entropyhub.measure(image, mask, options).values
    assert entropy.measure(image, mask, options).values == pytest.approx(expected, abs=1e-6, nan_ok=True)


@pytest.mark.parametrize(
    ("mask", "fields", "message"),
    [
        (np.ones((1, 60, 60)), {"convention": "lesion"}, "only the `entropyhub` convention"),
        (np.tri(60)[None], {}, "takes no mask"),
        (np.ones((2, 60, 60)), {}, "one slice"),
        (np.ones((1, 60, 50)), {}, "needs 55 × 55 pixels at scale 5"),
        (np.ones((1, 300, 300)), {}, "memory"),
        (np.ones((1, 60, 60)), {"entropyhub": {"sample_m": 1}}, "m to be 2 or more"),
    ],
)
def test_the_adapter_refuses_what_entropyhub_cannot_compute(mask, fields, message):
    with pytest.raises(InputError, match=message):
        entropyhub.measure(Volume(mask), mask > 0, EntropySettings(**{"convention": "entropyhub", **fields}))
