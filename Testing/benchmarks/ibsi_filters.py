"""The filters of IBSI 2 beside pictologics, in CPU time on one thread, and how far the two agree."""

import math
import time
from functools import partial
from importlib.util import find_spec

import numpy as np
from scipy.ndimage import gaussian_filter

from EntropyRadiomicsLib.core.threads import thread_limit
from EntropyRadiomicsLib.core.volume import Volume
from EntropyRadiomicsLib.filters import filtered_images
from EntropyRadiomicsLib.filters.window import around
from Testing.benchmarks.timing import Result, best_time
from Testing.reference.filter_peers import only

MIRROR = {"boundary": "mirror"}
TURNED = MIRROR | {"rotation_invariant": True}


# Our settings; then the peer's function, its arguments, and the margin that its own pipeline cuts around the box.
# These are IBSI's settings for the CT phantom, at 1 mm. Filters without a margin read the whole image.
CASES = {
    "mean, 5 voxels": (only("mean"), "mean_filter", MIRROR | {"support": 5}, 3),
    "laplacian, 1.5 mm": (only("laplacian", sigmas=[1.5]), "laplacian_of_gaussian", MIRROR | {"sigma_mm": 1.5}, 7),
    "laws E5L5S5": (
        only("laws", kernels=["E5L5S5"], pooling="none", energy_distance=None),
        *("laws_filter", MIRROR | {"kernels": "E5L5S5"}, 3),
    ),
    "laws L5E5E5, pooled energy": (
        only("laws"),
        *("laws_filter", TURNED | {"kernels": "L5E5E5", "compute_energy": True}, 11),
    ),
    "gabor, 8 directions": (
        only("gabor", wavelengths=[2], gamma=1.5),
        *("gabor_filter", TURNED | {"sigma_mm": 5, "lambda_mm": 2, "gamma": 1.5, "delta_theta": math.pi / 8}, None),
    ),
    "swt db3 LLH": (
        only("swt", wavelet="db3", bands=["LLH"], pooling="none"),
        *("wavelet_transform", MIRROR | {"wavelet": "db3", "decomposition": "LLH"}, 6),
    ),
    "swt db3 LLH, pooled": (
        only("swt", wavelet="db3", bands=["LLH"]),
        *("wavelet_transform", TURNED | {"wavelet": "db3", "decomposition": "LLH"}, 6),
    ),
    "swt db3 HHH, level 2, pooled": (
        only("swt", wavelet="db3", bands=["HHH"], levels=[2]),
        *("wavelet_transform", TURNED | {"wavelet": "db3", "decomposition": "HHH", "level": 2}, 17),
    ),
    "simoncelli, level 1": (only("simoncelli", levels=[1]), "simoncelli_wavelet", {"level": 1}, None),
    "simoncelli, level 2": (only("simoncelli", levels=[2]), "simoncelli_wavelet", {"level": 2}, None),
    "riesz x of laplacian": (
        only("riesz", orders=["x"], sigmas=[1.5]),
        *("riesz_log", MIRROR | {"sigma_mm": 1.5, "order": (1, 0, 0)}, None),
    ),
    "riesz yy of simoncelli": (
        only("riesz", orders=["yy"], sigmas=[], levels=[1], boundary="periodic"),
        *("riesz_simoncelli", {"level": 1, "order": (0, 2, 0)}, None),
    ),
}


def run(full=False):
    array = (1000 * gaussian_filter(np.random.default_rng(11).normal(size=(150,) * 3), 1)).astype(np.float32)
    # A ball of 4,000 voxels has a box of 20³, and one of 1,000,000 a box of 124³.
    for label, side in (("lesion of 4,000", 20), ("lesion of 1,000,000", 124)):
        box = (slice(75 - side // 2, 75 + side // 2),) * 3
        for name, case in CASES.items():
            with thread_limit(1):
                result = _result(f"IBSI filter {name}: {label}", Volume(array), box, case)
            yield result


def peer_call(array, box, case):
    """Make a call of pictologics on an array in its own order (x, y, z), which gives the response on the box."""
    import numba
    from pictologics import filters

    numba.set_num_threads(1)
    _, function, arguments, margin = case
    call = partial(getattr(filters, function), **arguments)
    if function == "gabor_filter":
        return partial(call, array, region=box)
    outer, inner = around(box, array.shape if margin is None else [margin] * 3, array.shape)
    return lambda: call(array[outer])[inner]


def _result(task, image, box, case):
    def ours():
        [(_, filtered)] = filtered_images(image, box, case[0])
        return filtered.array

    timed = partial(best_time, budget=0.15, clock=time.process_time)
    if not find_spec("pictologics"):
        return Result(task, timed(ours))
    theirs = peer_call(np.ascontiguousarray(image.array.T), box[::-1], case)
    apart = np.abs(ours() - theirs().T).max() / np.ptp(ours())
    seconds, peer_seconds = np.min([(timed(ours), timed(theirs)) for _ in range(3)], axis=0)
    return Result(task, seconds, "pictologics", peer_seconds, note=f"apart by {apart:.0e} of the range")
