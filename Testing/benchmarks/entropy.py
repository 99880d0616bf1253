"""The speed of the entropies: against EntropyHub, on real lesions, on a liver, on a million voxels, and in maps.

Run it under each Python that the library supports: numba compiles each one's bytecode differently.
"""

import platform
import time
import warnings
from functools import partial

import numpy as np
import pandas as pd

import EntropyRadiomicsLib as er
from EntropyRadiomicsLib import entropy
from EntropyRadiomicsLib.core.threads import cores, thread_limit
from EntropyRadiomicsLib.core.volume import Region, Volume
from EntropyRadiomicsLib.entropy.windows import window_function
from EntropyRadiomicsLib.io.load_image import read_image
from EntropyRadiomicsLib.protocol import load_protocol
from EntropyRadiomicsLib.protocol.entropy import EntropySettings
from EntropyRadiomicsLib.reference import entropyhub
from Testing.benchmarks.entropy_cases import LIVERS, SIDE, ball, liver, squares
from Testing.benchmarks.timing import Result, best_time, peak_megabytes
from Testing.shared_data import DATA

TEXTBOOK = EntropySettings(convention="entropyhub")
SQUARE = np.ones((1, SIDE, SIDE), bool)


def _peer(pixels):
    """EntropyHub's CPU time for a ROI, and how far each of our values is from its own."""
    start = time.process_time()
    theirs = entropyhub.measure(Volume(pixels), SQUARE, TEXTBOOK).values
    seconds = time.process_time() - start
    return seconds, (pd.Series(entropy.measure(Volume(pixels), SQUARE, TEXTBOOK).values) - pd.Series(theirs)).abs()


def _against_entropyhub(full):
    """Ours is timed on every ROI. EntropyHub, which compares all pairs whatever they hold, is so only if `full`."""
    for kind, rois in squares().items():
        calls = [partial(entropy.measure, Volume(pixels), SQUARE, TEXTBOOK) for pixels in rois]
        with thread_limit(1):
            ours = np.array([best_time(call, budget=0.1, clock=time.process_time) for call in calls])
            memory = peak_megabytes(calls[0])
            peers = [_peer(pixels) for pixels in (rois if full else [] if kind == "16-bit" else rois[:1])]
        task = f"25 entropies of a {SIDE}×{SIDE} {kind} ROI, `entropyhub`, median of {len(rois)}"
        note, peer = f"Python {platform.python_version()}; {1e3 * ours.min():.0f} to {1e3 * ours.max():.0f} ms", None
        if peers:
            theirs, gaps = np.array([seconds for seconds, _ in peers]), pd.concat(gaps for _, gaps in peers)
            peer, edge = np.median(theirs), gaps.index.str.contains("DistEn")
            note += (
                f"; median ratio {np.median(theirs / ours):,.0f}, least {np.min(theirs / ours):,.0f}; "
                f"EntropyHub ran on {len(peers)} of them, and differs by at most {gaps[~edge].max(skipna=False):.0e}, "
                f"in DistEn by {gaps[edge].max(skipna=False):.0e}"
            )
        yield Result(f"{task}, CPU time on one thread", np.median(ours), "EntropyHub", peer, memory, note)
        if kind == "8-bit":
            seconds = np.median([best_time(call, budget=0.05) for call in calls])
            yield Result(f"{task}, {cores()} threads", seconds, "EntropyHub", peer)


def _share_of_default(name, image, mask):
    """The default protocol with entropy and without, in turns: CPU time on one thread, then the wait on all."""
    pair, protocol = (image.to_sitk(), Volume(mask.view(np.uint8), image.spacing).to_sitk()), load_protocol()
    protocols = protocol, protocol.model_copy(update={"entropy": None})
    for jobs, clock, how in ((1, time.process_time, "CPU time on one thread"), (None, time.perf_counter, "all cores")):
        calls = [partial(er.extract, *pair, protocol=each, jobs=jobs) for each in protocols]
        with warnings.catch_warnings(action="ignore"):
            memory = peak_megabytes(calls[0])
            turns = [[best_time(call, budget=0, warm=False, clock=clock) for call in calls] for _ in range(3)]
        whole, rest = np.min(turns, axis=0)
        note = f"{whole / rest:.1f} times the {rest:.3g} s that it takes without entropy"
        yield Result(f"`default` on {name}, {mask.sum():,} voxels, {how}", whole, megabytes=memory, note=note)


def _organs():
    for name, arguments in LIVERS.items():
        yield from _share_of_default(f"a simulated liver in {name}", *liver(*arguments))
    image, mask = (read_image(DATA / "sarcoma_pet_mr" / "STS_013" / f"{name}.nii.gz") for name in ("t1", "t1_mask"))
    yield from _share_of_default("the largest sarcoma", Volume(image.array, image.spacing), mask.array > 0)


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


def _volumes(full):
    for voxels, scales in ((10_000, 5), (400_000, 1)):  # these compile the kernels for cubes
        entropy.measure(*ball(voxels, 1.5), EntropySettings(dimensions=3, scales=scales))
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
    square = Volume(squares()["8-bit"][0]), SQUARE
    for (image, mask), name, radius in (
        (square, "entropy_SampEn2D_s1", 4),
        (square, "entropy_PermEn2D_s1", 4),
        (ball(10_000, 1.5), "entropy_FuzzEn3D_s1", 3),
    ):
        mapped = partial(window_function(image, mask, radius, name, EntropySettings()), np.argwhere(mask))
        task = f"Map of {name}, radius {radius}, {mask.sum():,} voxels"
        yield Result(task, best_time(mapped, budget=0.3), megabytes=peak_megabytes(mapped))


def run(full=False):
    """`full` runs EntropyHub on every ROI, which takes an hour, and adds the exact values of a million voxels."""
    yield from _against_entropyhub(full)
    yield from _real_lesions()
    yield from _organs()
    yield from _volumes(full)
    yield from _maps()
