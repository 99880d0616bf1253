"""Each filter, and the shape, Haralick, LBP and SIFT families, beside their peers."""

import logging
import math
import warnings
from functools import partial
from importlib.util import find_spec
from typing import get_args

import numpy as np
import pywt
import SimpleITK as sitk
from scipy.ndimage import gaussian_filter
from skimage.feature import local_binary_pattern

from EntropyRadiomicsLib import features
from EntropyRadiomicsLib.core.volume import Region, Volume
from EntropyRadiomicsLib.features import lbp
from EntropyRadiomicsLib.features.shape import shape2d, shape3d
from EntropyRadiomicsLib.features.sift import family as sift
from EntropyRadiomicsLib.filters import BY_NAME, filtered_images
from EntropyRadiomicsLib.preprocess.boxes import grown
from EntropyRadiomicsLib.preprocess.separable import interpolate, positions
from EntropyRadiomicsLib.protocol.features import FeatureSettings
from EntropyRadiomicsLib.protocol.filters import FilterName, FilterSettings
from Testing.benchmarks.timing import Result, best_time, peak_megabytes
from Testing.reference.filter_peers import peer_images

BUDGET = 0.1
SLOW = ("lbp-3D", "shape")


def run(full=False):
    """With `full`, the large lesion gets `lbp-3D` and PyRadiomics' shape too, which take minutes and gigabytes."""
    logging.getLogger("radiomics.imageoperations").setLevel(logging.ERROR)
    cases = {
        "8-bit picture, 256², region of 9,000": _case((1, 256, 256), (1, 48, 60), np.uint8, (1.0, 0.8, 0.8)),
        "16-bit, 40×160², lesion of 100,000": _case((40, 160, 160), (14, 38, 45), np.int16, (2.5, 0.8, 0.8)),
        "float, 150³, lesion of 1,000,000": _case((150, 150, 150), (58, 62, 66), np.float32, (1.0, 1.0, 1.0)),
    }
    for label, (image, mask) in cases.items():
        skipped = SLOW if np.count_nonzero(mask) > 500_000 and not full else ()
        yield from _filters(label, image, mask, skipped)
        yield from _families(label, image, mask, skipped)
        yield from _on_the_same_box(label, image, mask)


def _case(size, radii, dtype, spacing):
    """Smoothed noise, and a bumpy ellipsoid in its middle."""
    rng = np.random.default_rng(11)
    texture, bumps = (gaussian_filter(rng.normal(size=size), width) for width in (1, 4))
    grids = np.ogrid[tuple(slice(length) for length in size)]
    distance = sum(((grid - n // 2) / radius) ** 2 for grid, n, radius in zip(grids, size, radii, strict=True))
    values = np.clip(128 + 30 * texture / texture.std(), 0, 255) * (1 if dtype == np.uint8 else 6)
    return Volume(values.astype(dtype), spacing), distance < 1 + 0.1 * bumps / bumps.std()


def _filters(label, image, mask, skipped):
    region = Region.from_mask("lesion", mask)
    for kind in get_args(FilterName):
        if kind in ("original", *skipped) or BY_NAME[kind].standard or (kind == "lbp-3D" and image.is_picture):
            continue
        settings = FilterSettings(types=[kind], log_sigmas=(1.0, 2.0, 3.0, 5.0))
        ours = partial(_drain, partial(filtered_images, image, region.box, settings, mask=region.mask))
        peer = "SimpleITK" if kind in ("normalize", "median") else "PyRadiomics"
        available = peer == "SimpleITK" or find_spec("radiomics")
        theirs = partial(_drain, partial(peer_images, image, mask, settings)) if available else None
        yield _result(f"Filter {kind}{' (4 sigmas)' * (kind == 'log')}: {label}", ours, peer, theirs)


def _families(label, image, mask, skipped):
    region = Region.from_mask("lesion", mask)
    family, outline = shape2d if image.is_picture else shape3d, Volume(region.mask, image.spacing)
    theirs = partial(_pyradiomics_shape, outline) if "shape" not in skipped and find_spec("radiomics") else None
    yield _result(f"Shape: {label}", partial(family.measure, outline, FeatureSettings()), "PyRadiomics", theirs)

    lesion, none = image.crop(region.box), ("firstorder", "glcm", "gldm", "glrlm", "glszm", "ngtdm")
    settings = FeatureSettings(haralick="all", **dict.fromkeys(none, "none"))
    theirs = partial(_mahotas_haralick, lesion.array, region.mask) if find_spec("mahotas") else None
    yield _result(f"Haralick: {label}", partial(features.measure, lesion, region.mask, settings), "mahotas", theirs)

    ours = partial(lbp.measure, lesion, region.mask, settings)
    yield _result(f"LBP histogram: {label}", ours, "scikit-image", partial(_skimage_lbp, lesion.array, region.mask))

    ours = partial(sift.measure, image, mask, settings)
    theirs = partial(_opencv_sift, image.array, mask, settings.sift_points) if find_spec("cv2") else None
    yield _result(f"SIFT: {label}", ours, "OpenCV", theirs, "the peer works in 8 bits and finds no directions")


def _on_the_same_box(label, image, mask):
    """Our own filters and resampler, beside the library that would replace each, which is given the same voxels."""
    region = Region.from_mask("lesion", mask)

    def near(*margins):
        return image.crop(grown(region.box, margins, image.array.shape))

    def laplacian():
        window = near(*(math.ceil(21 * 2 / step) + 1 for step in image.spacing)).to_sitk()
        return sitk.LaplacianRecursiveGaussian(window[:, :, 0] if image.is_picture else window, 2, True)

    def bands():
        window, axes = near(3, 3, 3).array, (2, 1) if image.is_picture else (2, 1, 0)
        even = np.pad(window, [(0, side % 2 if axis in axes else 0) for axis, side in enumerate(window.shape)])
        return pywt.swtn(even, "coif1", 1, axes=axes)

    def patterns():
        with warnings.catch_warnings(action="ignore"):  # of floats
            return [local_binary_pattern(plane, 8, 1, "uniform") for plane in near(0, 1, 1).array]

    peers = {"log": ("SimpleITK", laplacian), "wavelet": ("PyWavelets", bands), "lbp-2D": ("scikit-image", patterns)}
    for kind, peer in peers.items():
        ours = partial(filtered_images, image, region.box, FilterSettings(types=[kind], log_sigmas=[2]))
        yield _result(f"Filter {kind}, same box: {label}", partial(_drain, ours), *peer)

    step, source = 1.5 if image.spacing[1] == 1 else 1.0, near(24, 24, 24)
    sizes = np.ceil(np.multiply(near(16, 16, 16).array.shape, image.spacing) / step).astype(int)
    grid = Volume(np.zeros(sizes, np.uint8), (step,) * 3, near(16, 16, 16).origin)
    for name, code in (("linear", sitk.sitkLinear), ("cubic", sitk.sitkBSpline)):
        ours = partial(interpolate, source, positions(source, grid), cubic=name == "cubic")
        theirs = partial(sitk.Resample, source.to_sitk(), grid.to_sitk(), sitk.Transform(), code, 0, sitk.sitkFloat64)
        yield _result(f"Resampling {name}, same box: {label}", ours, "SimpleITK", theirs)


def _result(task, ours, peer, theirs, note=""):
    seconds, megabytes = best_time(ours, budget=BUDGET), peak_megabytes(ours)
    if theirs is None:
        return Result(task, seconds, megabytes=megabytes)
    return Result(task, seconds, peer, best_time(theirs, budget=BUDGET), megabytes, note)


def _drain(images):
    for _ in images():
        pass


def _pyradiomics_shape(outline):
    from radiomics.shape import RadiomicsShape
    from radiomics.shape2D import RadiomicsShape2D

    mask = outline.to_sitk()
    return (RadiomicsShape2D if outline.is_picture else RadiomicsShape)(mask, mask, force2D=True).execute()


def _mahotas_haralick(array, mask):
    from mahotas.features import haralick

    levels = np.digitize(array, np.linspace(array[mask].min(), array[mask].max(), 33)[:-1]) * mask
    return haralick(levels.squeeze(), ignore_zeros=True, return_mean=True, compute_14th_feature=True)


def _skimage_lbp(array, mask):
    codes = np.array([local_binary_pattern(plane, 8, 1, "ror") for plane in array.astype(np.int32)])
    return np.bincount(codes[mask].astype(int))


def _opencv_sift(array, mask, points):
    import cv2

    cv2.setNumThreads(sitk.ProcessObject.GetGlobalDefaultNumberOfThreads())
    places = np.argwhere(mask)
    places = places[np.linspace(0, len(places) - 1, min(points, len(places))).astype(int)]
    pictures, describer = (array * (255 / array.max())).astype(np.uint8), cv2.SIFT_create()
    for index in np.unique(places[:, 0]):
        keypoints = [cv2.KeyPoint(x, y, 3.2, 30) for _, y, x in places[places[:, 0] == index].tolist()]
        describer.compute(pictures[index], keypoints)
