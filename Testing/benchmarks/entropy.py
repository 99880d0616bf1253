"""The speed of the entropies: against EntropyHub, on real lesions, on a million voxels, and in maps."""

import os
import subprocess
import sys
import tempfile
import time
from functools import partial

import numpy as np
import pandas as pd
from scipy import ndimage

from EntropyRadiomicsLib import entropy
from EntropyRadiomicsLib.core.threads import cores, thread_limit
from EntropyRadiomicsLib.core.volume import Region, Volume
from EntropyRadiomicsLib.entropy.windows import window_function
from EntropyRadiomicsLib.io.load_image import read_image
from EntropyRadiomicsLib.protocol.entropy import EntropySettings
from EntropyRadiomicsLib.reference import entropyhub
from Testing.benchmarks.timing import Result, best_time, peak_megabytes
from Testing.shared_data import DATA, ROOT

TEXTBOOK = EntropySettings(convention="entropyhub")
SQUARE = np.ones((1, 128, 128), bool)
WITHOUT_AVX512 = {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx,+avx2,+fma,+bmi,+bmi2,+popcnt,+lzcnt"}


def squares():
    """A 128 × 128 piece of a brain MRI, in each kind of pixel. The floats are z-scores with no two alike."""
    stored = read_image(DATA / "pyradiomics_baseline" / "brain2_image.nrrd").array[12:13, 64:192, 64:192]
    floats = stored + np.random.default_rng(0).random(stored.shape)
    return {
        "8-bit": np.round(255.0 * (stored - stored.min()) / np.ptp(stored)).astype(np.uint8),
        "float": (floats - floats.mean()) / floats.std(),
        "16-bit": stored,
    }


def square_seconds(pixels):
    with thread_limit(1):
        return best_time(partial(entropy.measure, Volume(pixels), SQUARE, TEXTBOOK))


def _against_entropyhub(full):
    peers = {}
    for kind, pixels in squares().items():
        ours = partial(entropy.measure, Volume(pixels), SQUARE, TEXTBOOK)
        seconds, note = square_seconds(pixels), ""
        with thread_limit(1):
            memory = peak_megabytes(ours)
        if full or kind != "16-bit":
            start = time.perf_counter()
            theirs = entropyhub.measure(Volume(pixels), SQUARE, TEXTBOOK).values
            peers[kind] = time.perf_counter() - start
            gaps = (pd.Series(ours().values) - pd.Series(theirs)).abs()
            edge = gaps.index.str.contains("DistEn")
            note = f"differs by at most {gaps[~edge].max():.0e}; DistEn by {gaps[edge].max():.0e}"
        task = f"25 entropies of a 128×128 {kind} ROI, `entropyhub`"
        yield Result(f"{task}, one thread", seconds, "EntropyHub", peers.get(kind), memory, note)
        if kind == "8-bit":
            yield Result(f"{task}, {cores()} threads", best_time(ours), "EntropyHub", peers[kind])
    for kind, seconds in _without_avx512().items():
        task = f"25 entropies of a 128×128 {kind} ROI, `entropyhub`, one thread, without AVX-512"
        yield Result(task, seconds, "EntropyHub", peers.get(kind))


def _without_avx512():
    """Timed in another process, which compiles for a processor of 2013."""
    from numpy._core._multiarray_umath import __cpu_dispatch__, __cpu_features__

    if not __cpu_features__.get("AVX512F"):
        return {}
    wide = " ".join(name for name in __cpu_dispatch__ if name.startswith(("AVX512", "X86_V4")))
    script = "from Testing.benchmarks.entropy import *; print(*map(square_seconds, squares().values()))"
    with tempfile.TemporaryDirectory() as cache:
        settings = os.environ | WITHOUT_AVX512 | {"NUMBA_CACHE_DIR": cache, "NPY_DISABLE_CPU_FEATURES": wide}
        done = subprocess.run([sys.executable, "-c", script], env=settings, cwd=ROOT, capture_output=True, check=True)
    return dict(zip(squares(), map(float, done.stdout.split()), strict=True))


def _lesion(image, mask):
    image, region = read_image(image), Region.from_mask("", read_image(mask).array > 0)
    return image.crop(region.box), region.mask


def _real_lesions():
    folder = DATA / "brain_tumour_cheng"
    rows = pd.read_csv(folder / "manifest.csv")[7::30]
    slices = [_lesion(folder / row.image, folder / row.mask) for row in rows.itertuples()]
    with thread_limit(1):
        times = [best_time(partial(entropy.measure, *case, EntropySettings()), budget=0.02) for case in slices]
    note = f"mean of {len(times)} slices; median {1e3 * np.median(times):.1f} ms"
    yield Result("25 entropies of a brain tumour slice, `lesion`, one thread", np.mean(times), note=note)
    folder = DATA / "sarcoma_pet_mr" / "STS_002"
    for name, options in (("t1", EntropySettings()), ("pet", EntropySettings(scales=3))):
        image, mask = _lesion(folder / f"{name}.nii.gz", folder / f"{name}_mask.nii.gz")
        task = f"{5 * options.scales} entropies of a sarcoma, {name.upper()}, {mask.sum():,} voxels, `lesion` in 2D"
        yield Result(task, best_time(partial(entropy.measure, image, mask, options), budget=0.3))


def ball(voxels, sigma):
    radius = (3 * voxels / (4 * np.pi)) ** (1 / 3)
    z, y, x = np.ogrid[(slice(-round(radius), round(radius) + 1),) * 3]
    mask = z**2 + y**2 + x**2 <= radius**2
    noise = np.random.default_rng(0).normal(size=mask.shape)
    return Volume(ndimage.gaussian_filter(noise, sigma).astype(np.float32)), mask


def _volumes(full):
    for voxels, sigma in ((10_000, 1.5), (100_000, 1.5), (1_000_000, 1.5), (1_000_000, 0)):
        case, found = ball(voxels, sigma), []
        measured = partial(entropy.measure, *case, EntropySettings(dimensions=3))
        start = time.perf_counter()
        memory = peak_megabytes(lambda measured=measured, found=found: found.append(measured()))
        seconds, note = time.perf_counter() - start, f"{len(found[0].estimates)} are estimates"
        if found[0].estimates and (full or voxels <= 100_000):
            exact = pd.Series(entropy.measure(*case, EntropySettings(dimensions=3, exact=True)).values)
            note += f", within {(pd.Series(found[0].values) / exact - 1).abs().max():.3%} of the exact values"
        texture = f"noise blurred by {sigma}" if sigma else "white noise"
        yield Result(f"25 entropies in 3D, {voxels:,} voxels of {texture}", seconds, megabytes=memory, note=note)


def _maps():
    square = Volume(squares()["8-bit"]), SQUARE
    for (image, mask), name, radius in (
        (square, "entropy_SampEn2D_s1", 4),
        (square, "entropy_PermEn2D_s1", 4),
        (ball(10_000, 1.5), "entropy_FuzzEn3D_s1", 3),
    ):
        mapped = partial(window_function(image, mask, radius, name, EntropySettings()), np.argwhere(mask))
        task = f"Map of {name}, radius {radius}, {mask.sum():,} voxels"
        yield Result(task, best_time(mapped, budget=0.3), megabytes=peak_megabytes(mapped))


def run(full=False):
    """`full` adds EntropyHub on 16-bit pixels, and the exact values of a million voxels."""
    yield from _against_entropyhub(full)
    yield from _real_lesions()
    yield from _volumes(full)
    yield from _maps()
