"""Shape, first-order and texture features through `er.extract`, beside PyRadiomics and pictologics, on one thread.

Every engine starts from images in memory and uses bins of 25. pictologics is asked only for the families that we have.
It is in no extra: `pip install pictologics==0.9.0`. Its first run compiles for some minutes.
"""

import math
import os
import warnings
from functools import partial
from importlib.util import find_spec
from itertools import product

import numpy as np
import SimpleITK as sitk
from scipy.ndimage import gaussian_filter

import EntropyRadiomicsLib as er
from EntropyRadiomicsLib.core.threads import thread_limit
from EntropyRadiomicsLib.core.volume import Region, Volume
from EntropyRadiomicsLib.features.fused import windows
from EntropyRadiomicsLib.preprocess.boxes import grown
from Testing.benchmarks.timing import Result, best_time, peak_megabytes
from Testing.reference import whole_runs
from Testing.shared_data import DATA

BUDGET = 0.4
SIGMAS = [2.0, 3.0, 4.0, 5.0]
INTENSITY_FAMILIES = ["firstorder", "glcm", "gldm", "glrlm", "glszm", "ngtdm"]
MAPPED = [
    *("firstorder_Entropy", "glcm_Contrast", "gldm_DependenceEntropy"),
    *("glrlm_RunEntropy", "glszm_ZoneEntropy", "ngtdm_Busyness"),
]


def run(full=False):
    """With `full`, ten million voxels too."""
    threads = sitk.ProcessObject.GetGlobalDefaultNumberOfThreads()
    sitk.ProcessObject.SetGlobalDefaultNumberOfThreads(1)
    try:
        with warnings.catch_warnings(action="ignore"):
            yield from _beside_peers()
            yield from _second_core()
            yield from _other_inputs(full)
            yield from _maps()
    finally:
        sitk.ProcessObject.SetGlobalDefaultNumberOfThreads(threads)


def workloads():
    """By title: the image, the mask, and whether shape and the filters are measured."""
    brain = _lesion("brain1", 256)[0].array[12:13, 64:192, 64:192]
    picture = Volume((brain / brain.max() * 255).astype(np.uint8))
    return {
        "128×128 8-bit ROI, 93 features": (picture, picture.with_array(np.ones(brain.shape, np.uint8)), False, False),
        "lung2, 107 features": (*_lesion("lung2"), True, False),
        "lung2 with wavelets and 4 LoG, 1,223 features": (*_lesion("lung2"), True, True),
        "a million voxels, 107 features": (*_ball(1e6, np.int16), True, False),
    }


def parameters(with_shape, with_filters):
    filters = {"Wavelet": {}, "LoG": {"sigma": SIGMAS}} if with_filters else {}
    return {
        "setting": {"binWidth": 25},
        "imageType": {"Original": {}, **filters},
        "featureClass": dict.fromkeys(["shape"] * with_shape + INTENSITY_FAMILIES),
    }


def _beside_peers():
    for title, (image, mask, *choices) in workloads().items():
        inputs = image.to_sitk(), mask.to_sitk()
        ours = partial(er.extract, *inputs, protocol=er.load_protocol(parameters(*choices)), jobs=1)
        seconds, megabytes = best_time(ours, budget=BUDGET), peak_megabytes(ours)
        results = []
        if find_spec("pictologics"):
            results.append(("pictologics", best_time(pictologics_run(image, mask, *choices), budget=BUDGET)))
        if find_spec("radiomics"):
            theirs = partial(whole_runs.extractor(parameters(*choices)), *inputs)
            results.append(("PyRadiomics", best_time(theirs, budget=BUDGET, warm=False)))
        for peer in results or [()]:
            yield Result(f"extract: {title}", seconds, *peer, megabytes=megabytes)


def pictologics_run(image, mask, with_shape, with_filters):
    os.environ["PICTOLOGICS_DISABLE_WARMUP"] = "1"  # compile only what is used
    import pictologics

    pictologics.set_num_threads(1)
    filters = [None]
    if with_filters:
        bands = map("".join, product("LH", repeat=3))
        filters += [{"type": "wavelet", "wavelet": "coif1", "level": 1, "decomposition": band} for band in bands]
        filters += [{"type": "log", "sigma_mm": sigma} for sigma in SIGMAS]
    inputs = [
        pictologics.Image(np.ascontiguousarray(array.T), image.spacing[::-1], image.origin)
        for array in (image.array.astype(float), mask.array.astype(np.uint8))
    ]
    survey, pipeline = (pictologics.RadiomicsPipeline(load_standard=False) for _ in range(2))
    for index, chosen in enumerate(filters):
        name, first = str(index), [{"step": "filter", "params": chosen}] if chosen else []
        survey.add_config(name, [*first, {"step": "extract_features", "params": {"families": ["intensity"]}}])
        lowest = survey.run(*inputs, config_names=[name])[name].filter(like="minimum_intensity").iloc[0]
        bins = {"method": "FBS", "bin_width": 25, "min_val": lowest // 25 * 25}  # it must be told where they start
        families = ["intensity", "glcm", "glrlm", "glszm", "ngtdm", "ngldm"] + ["morphology"] * (with_shape > index)
        last = [{"step": "discretise", "params": bins}, {"step": "extract_features", "params": {"families": families}}]
        pipeline.add_config(name, first + last)
    call = partial(pipeline.run, *inputs)
    assert all(found.notna().mean() > 0.8 for found in call().values()), "pictologics failed, so its time means nothing"
    return call


def _second_core():
    protocol = er.load_protocol(parameters(with_shape=True, with_filters=False))
    for kind, dtype in (("16-bit", np.int16), ("float", np.float32)):
        ours = partial(er.extract, *(each.to_sitk() for each in _ball(1e6, dtype)), protocol=protocol)
        one, two = (best_time(partial(ours, jobs=jobs), budget=BUDGET) for jobs in (1, 2))
        yield Result(f"extract: a million {kind} voxels, 107 features, two cores", two, "one core", one)


def _other_inputs(full):
    small, large = _ball(2e4, np.float32), _ball(1e6, np.float32)
    cases = [
        ("20,000 float voxels, 32 levels", small, {"bin_count": 32}),
        ("20,000 float voxels, 960 levels", small, {"bin_count": 960}),
        ("20,000 float voxels, 4,096 levels", small, {"bin_count": 4096}),
        ("a million float voxels, 32 levels", large, {"bin_count": 32}),
        ("a million float voxels, 4,096 levels", large, {"bin_count": 4096}),
    ]
    if full:
        cases.append(("ten million 16-bit voxels, 32 levels", _ball(1e7, np.int16), {"bin_count": 32}))
    for title, inputs, bins in cases:
        protocol = er.load_protocol({"extends": "pyradiomics", "features": bins})
        ours = partial(er.extract, *(each.to_sitk() for each in inputs), protocol=protocol, jobs=1)
        yield Result(f"extract: {title}", best_time(ours, budget=BUDGET), megabytes=peak_megabytes(ours))


def _maps():
    """Each engine gives one feature's values at the lesion's voxels, from the lesion's box."""
    settings = er.load_protocol("pyradiomics").features
    for case, radius in (("lung1", 1), ("brain1", 2)):
        image, mask = _lesion(case, radius)
        inside = mask.array > 0
        for name in MAPPED:
            with thread_limit(1):
                ours = partial(_mapped, image, inside, radius, name, settings)
                seconds = best_time(ours, budget=0.1)
            peer = ()
            if find_spec("radiomics"):
                family, feature = name.split("_")
                chosen = {"featureClass": {family: [feature]}, "voxelSetting": {"kernelRadius": radius}}
                theirs = partial(whole_runs.extractor(chosen, voxel_based=True), image.to_sitk(), mask.to_sitk())
                peer = "PyRadiomics", best_time(theirs, budget=0.1, warm=False)
            yield Result(f"map: {name} of {case}, radius {radius}", seconds, *peer)


def _lesion(case, margin=10):
    folder = DATA / "pyradiomics_baseline"
    image, mask = (Volume.from_sitk(sitk.ReadImage(folder / f"{case}_{part}.nrrd")) for part in ("image", "label"))
    box = grown(Region.from_mask("1", mask.array > 0).box, [margin] * 3, image.array.shape)
    return image.crop(box), image.with_array(mask.array.astype(np.uint8)).crop(box)


def _ball(voxels, dtype):
    """Smooth noise with a standard deviation of 100, and a ball of about this many voxels, 10 from the edges."""
    radius = (voxels * 3 / 4 / math.pi) ** (1 / 3)
    z, y, x = np.ogrid[(slice(-int(radius) - 10, int(radius) + 11),) * 3]
    mask = z * z + y * y + x * x <= radius**2
    noise = gaussian_filter(np.random.default_rng(0).standard_normal(mask.shape, np.float32), 1)
    return Volume((noise / noise.std() * 100).astype(dtype)), Volume(mask.astype(np.uint8))


def _mapped(image, mask, *options):
    return windows.window_function(image, mask, *options)(np.argwhere(mask))
