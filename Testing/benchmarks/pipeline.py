"""What surrounds the features: a whole call, rings, resampling, variants and the presets."""

import warnings
from functools import partial

import numpy as np
import SimpleITK as sitk
from scipy import ndimage

import EntropyRadiomicsLib as er
from EntropyRadiomicsLib.core.case import Case, Variant
from EntropyRadiomicsLib.core.threads import thread_limit
from EntropyRadiomicsLib.core.volume import Region, Volume
from EntropyRadiomicsLib.extraction.case import extract_case
from EntropyRadiomicsLib.preprocess.boxes import grown, mask_on
from EntropyRadiomicsLib.preprocess.rings import layers, rings
from EntropyRadiomicsLib.protocol import load_protocol
from Testing.benchmarks.timing import Result, best_time, peak_megabytes
from Testing.reference.whole_runs import execute
from Testing.shared_data import DATA

RESAMPLED = {
    "imageType": {"Original": {}, "Wavelet": {}, "LoG": {"sigma": [2.0, 4.0]}},
    "setting": {"resampledPixelSpacing": [1.5, 1.5, 1.5], "padDistance": 10},
}


def run():
    threads = sitk.ProcessObject.GetGlobalDefaultNumberOfThreads()
    sitk.ProcessObject.SetGlobalDefaultNumberOfThreads(1)
    try:
        with thread_limit(1), warnings.catch_warnings(action="ignore"):
            yield from _presets()
            yield from _parameter_file()
            yield from _rings()
            yield from _variants()
    finally:
        sitk.ProcessObject.SetGlobalDefaultNumberOfThreads(threads)


def _read(*names):
    return [sitk.ReadImage(DATA / name) for name in names]


def _slice():
    return _read("brain_tumour_cheng/images/P002_0006.png", "brain_tumour_cheng/masks/P002_0006.png")


def _lung():
    return _read("pyradiomics_baseline/lung2_image.nrrd", "pyradiomics_baseline/lung2_label.nrrd")


def _sarcoma(sequence):
    return _read(f"sarcoma_pet_mr/STS_030/{sequence}.nii.gz", f"sarcoma_pet_mr/STS_030/{sequence}_mask.nii.gz")


def _presets():
    for name, pair, protocol in (
        ("an 8-bit MRI slice", _slice(), "default"),
        ("an 8-bit MRI slice", _slice(), "nsclc-mri"),
        ("a 16-bit CT lesion", _lung(), "default"),
        ("a 16-bit CT lesion", _lung(), "ct"),
        ("a float MRI lesion", _sarcoma("t1"), "mri"),
        ("a float PET lesion", _sarcoma("pet"), "pet"),
    ):
        call = partial(er.extract, *pair, protocol=protocol, jobs=1)
        yield Result(f"`{protocol}` on {name}", best_time(call), megabytes=peak_megabytes(call))


def _parameter_file():
    pair = _lung()
    ours = best_time(partial(er.extract, *pair, protocol=load_protocol(RESAMPLED), jobs=1))
    peer = best_time(partial(execute, *pair, RESAMPLED), warm=False)
    yield Result("A parameter file with resampling, wavelets and 2 LoG, lung2", ours, "PyRadiomics", peer)


def _rings():
    settings = load_protocol().regions
    for name, (image, mask) in (("a slice", _slice()), ("a sarcoma", _sarcoma("t1"))):
        image, region = Volume.from_sitk(image), Region.from_mask("", Volume.from_sitk(mask).array > 0)
        near = mask_on(region, grown(region.box, layers(8, image.spacing), image.array.shape))
        ours = best_time(lambda image=image, region=region: list(rings(image, region, settings)))
        peer = sum(best_time(partial(ndimage.distance_transform_edt, side, image.spacing)) for side in (near, ~near))
        voxels = f"{np.count_nonzero(region.mask):,} voxels"
        yield Result(f"Both default rings of {name}", ours, "SciPy's distance transforms", peer, note=voxels)


def _variants():
    image, mask = _slice()
    copies = [Variant("augmented", number) for number in range(39)]
    call = partial(extract_case, Case("", {"": image}, {"": mask}), load_protocol("prostate-mpmri"), variants=copies)
    yield Result("`prostate-mpmri` on a slice and 39 augmented copies", best_time(call))
