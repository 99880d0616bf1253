"""What the entropy benchmarks measure: real square ROIs, and balls and a liver that are made up."""

import numpy as np
import pandas as pd
from scipy import ndimage

from EntropyRadiomicsLib.core.volume import Volume
from EntropyRadiomicsLib.io.load_image import read_image
from Testing.shared_data import DATA

SIDE = 128
LIVER_VOXELS = 3_000_000
LIVERS = {"cubes of 0.8 mm": (200, (0.8, 0.8, 0.8)), "slices of 3 mm": (60, (3.0, 0.65, 0.65))}
"""The arguments of `liver`."""


def _square(image, mask):
    """The square around the middle of a picture's mask."""
    pixels, inside = read_image(image).array, read_image(mask).array > 0
    middle = np.argwhere(inside[0]).mean(axis=0).astype(int)
    top, left = np.clip(middle - SIDE // 2, 0, np.subtract(pixels.shape[1:], SIDE))
    return pixels[:, top : top + SIDE, left : left + SIDE]


def squares():
    """A 128 × 128 ROI around the tumour of every ninth patient of the brain cohort, by kind of pixel.

    The 8-bit ones are as stored. The others are the same with noise below one grey level, so that the floats, which
    are z-scores, have no two alike.
    """
    folder, generator = DATA / "brain_tumour_cheng", np.random.default_rng(0)
    rows = pd.read_csv(folder / "manifest.csv").groupby("patient").first()[::9]
    stored = [_square(folder / row.image, folder / row.mask) for row in rows.itertuples()]
    fine = [pixels + generator.random(pixels.shape) for pixels in stored]
    return {
        "8-bit": stored,
        "float": [(pixels - pixels.mean()) / pixels.std() for pixels in fine],
        "16-bit": [(16 * pixels).astype(np.uint16) for pixels in fine],
    }


def ball(voxels, sigma):
    radius = (3 * voxels / (4 * np.pi)) ** (1 / 3)
    z, y, x = np.ogrid[(slice(-round(radius), round(radius) + 1),) * 3]
    mask = z**2 + y**2 + x**2 <= radius**2
    noise = np.random.default_rng(0).normal(size=mask.shape)
    return Volume(ndimage.gaussian_filter(noise, sigma).astype(np.float32)), mask


def _field(generator, coarse, shape):
    """Smooth noise of about unit spread, with `coarse` knots along each axis."""
    field = generator.normal(size=coarse).astype(np.float32)
    for axis, length in enumerate(shape):
        weights = np.array([ndimage.zoom(knot, length / coarse[axis]) for knot in np.eye(coarse[axis])], np.float32)
        field = np.moveaxis(np.tensordot(field, weights, (axis, 0)), -1, axis)
    return field


def liver(slices, spacing):
    """A CT of 512 × 512 pixels with a lobed wedge of three million voxels, which spans about so many slices.

    It has 100 HU, slow shading, bright vessels, a dark tumour, and noise of 15 HU that is correlated within slices.
    """
    generator, shape = np.random.default_rng(0), (slices + 16, 512, 512)
    z, y, x = (np.arange(length, dtype=np.float32) - length / 2 for length in shape)
    half = np.sqrt(LIVER_VOXELS / slices / 2)
    z, y, x = z[:, None, None] / (slices / 2), y[:, None] / (0.85 * half), x / (1.15 * half)
    taper = 1 + 0.3 * np.tanh(x)
    depth = z**4 + ((y + 0.25 * x * x) * taper) ** 2 + (x + 0.3 * z) ** 2 + 0.1 * _field(generator, (5, 10, 10), shape)
    mask = depth < np.partition(depth.ravel(), LIVER_VOXELS)[LIVER_VOXELS]
    vessels = np.maximum(*(abs(_field(generator, (12, 28, 28), shape)) for _ in range(2))) < 0.14
    tumour = z**2 + (y - 0.1) ** 2 + (x + 0.3) ** 2 < 0.06
    tissue = np.where(mask, 100 + 70 * vessels.astype(np.int16) - 45 * tumour.astype(np.int16), np.int16(-40))
    values = tissue + 5 * _field(generator, (10, 40, 40), shape) + 37 * generator.standard_normal(shape, np.float32)
    return Volume(np.rint(ndimage.gaussian_filter(values, (0, 0.7, 0.7))).astype(np.int16), spacing), mask
