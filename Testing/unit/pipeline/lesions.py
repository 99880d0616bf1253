"""Seeded synthetic lesions, and short ways to measure them."""

import numpy as np
from scipy import ndimage

from EntropyRadiomicsLib.core.case import Case
from EntropyRadiomicsLib.core.volume import Volume
from EntropyRadiomicsLib.extraction.case import extract_case
from EntropyRadiomicsLib.protocol import load_protocol

PICTURE = (1, 64, 58)
PLAIN = {"extends": "pyradiomics", "preprocess": {"orientation": "patient"}, "regions": {"minimum_voxels": 10}}


def lesion(seed=0, shape=(14, 40, 37), spacing=(2.5, 0.8, 0.8), dtype=np.float64, fill=0.55):
    """A textured image, and the mask of a lumpy off-centre ellipsoid in it."""
    random = np.random.default_rng(seed)
    texture, lumps = (ndimage.gaussian_filter(random.normal(size=shape), sigma) for sigma in (0.8, 3))
    points = np.indices(shape, sparse=True)
    radius = sum(((axis - 0.47 * (size - 1)) / (size / 2)) ** 2 for axis, size in zip(points, shape, strict=True))
    mask = np.sqrt(radius) < fill * (1 + 0.12 * lumps / lumps.std())
    pixels = 300 + 70 * texture / texture.std() + 120 * mask
    image = Volume(pixels.astype(dtype), spacing, (-12.5, 31.25, 7.0))
    return image, image.with_array(mask.astype(np.uint8))


def picture(seed=0, dtype=np.float64):
    return lesion(seed, PICTURE, (1.0, 0.8, 0.8), dtype)


def single(image, mask=None):
    return Case("P1", {"": image}, {} if mask is None else {"": mask})


def rows(image, mask=None, protocol="default", **changes):
    return extract_case(single(image, mask), load_protocol(protocol, changes))[0].rows


def values(image, mask=None, protocol="default", **changes):
    (row,) = rows(image, mask, protocol, **changes)
    return row.measurements.values


def assert_same(found, expected, rel=1e-9):
    assert list(found) == list(expected), set(found) ^ set(expected)
    close = np.isclose(list(found.values()), list(expected.values()), rtol=rel, atol=1e-11, equal_nan=True)
    assert close.all(), {name: (found[name], expected[name]) for name, ok in zip(found, close, strict=True) if not ok}


def starting(found, start):
    """The values whose names start so, without that start."""
    return {name.removeprefix(start): value for name, value in found.items() if name.startswith(start)}
