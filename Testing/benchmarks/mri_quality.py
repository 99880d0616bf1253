"""What air, shading and pixel size do to real MRI: `python -m Testing.benchmarks.mri_quality air|n4|pixels`."""

import sys
import time
import warnings

import numpy as np
import pandas as pd
from skimage.transform import resize_local_mean

import EntropyRadiomicsLib as er
from EntropyRadiomicsLib.core.volume import Region, Volume
from EntropyRadiomicsLib.io.segmented import read_segmented
from EntropyRadiomicsLib.preprocess.boxes import mask_on
from EntropyRadiomicsLib.preprocess.tissue import tissue_mask
from Testing.shared_data import DATA

LEAN = {"entropy": None, "filters": {"types": ["original"]}, "regions": {"outer_rings": [], "inner_rings": []}}
FIELD = 0.15  # the standard deviation of a simulated field's logarithm


def scan(image, mask, *segments):
    volume, region = read_segmented(DATA / image, DATA / mask, segments).separately()[0]
    return volume, volume.with_array(mask_on(region, tuple(slice(0, side) for side in volume.array.shape)))


def cohorts():
    whole = [scan(*(f"pyradiomics_baseline/brain{n}_{part}.nrrd" for part in ("image", "label"))) for n in (1, 2)]
    whole.append(scan("formats/sarcoma_mr_rtstruct/mr", "formats/sarcoma_mr_rtstruct/rtstruct.dcm", "GTV_Mass"))
    yield "whole scans", whole
    sarcomas = pd.read_csv(DATA / "sarcoma_pet_mr/manifest.csv")[["t1", "t1_mask"]].dropna()[:16]
    yield "sarcoma crops", [scan(*("sarcoma_pet_mr/" + files)) for files in sarcomas.to_numpy()]
    brains = pd.read_csv(DATA / "brain_tumour_cheng/manifest.csv").groupby("patient").first()[["image", "mask"]][::5]
    yield "brain slices", [scan(*("brain_tumour_cheng/" + files)) for files in brains.to_numpy()]


def features(scans, protocol, changes=LEAN):
    settings = er.load_protocol(protocol, changes)
    rows = [er.extract(*pair, protocol=settings, jobs=1, progress=False) for pair in scans]
    return pd.concat(rows, ignore_index=True).filter(regex="^original_(?!shape)")


def padded(image, mask, noise, random):
    """Double the field of view, with noise whose standard deviation is this share of the tissue's mean."""
    widths = [(0, 0), *((side // 2, side // 2) for side in image.array.shape[1:])]
    level = image.array[tissue_mask(image, Region.from_mask("", mask.array))].mean()
    pixels, air = np.pad(image.array.astype(float), widths), ~np.pad(np.ones(image.array.shape, bool), widths)
    pixels[air] = random.rayleigh(noise * level, np.count_nonzero(air))
    return image.with_array(pixels), mask.with_array(np.pad(mask.array, widths))


def air(random):
    scans = [pair for _, cohort in cohorts() for pair in cohort]
    print(f"{len(scans)} scans: the change in a lesion's mean z-score, median and largest")
    for protocol in ("mri-0.1", "mri"):
        plain = features(scans, protocol)["original_firstorder_Mean"]
        for noise in (0, 0.05, 0.1):
            others = features([padded(*pair, noise, random) for pair in scans], protocol)
            change = (others["original_firstorder_Mean"] - plain).abs() / 100
            print(f"{protocol}, noise {noise}: {change.median():.3f}, {change.max():.3f}", flush=True)


def shaded(image, mask, random):
    """Multiply by a random quadratic field."""
    axes = np.meshgrid(*(np.linspace(-1, 1, side) for side in image.array.shape), indexing="ij", sparse=True)
    field = sum(random.normal() * axis + random.normal() / 2 * axis**2 for axis in axes)
    return image.with_array(image.array * np.exp(FIELD * (field - field.mean()) / field.std())), mask


def n4(random):
    corrected = er.load_protocol("mri", {"preprocess": {"bias_correction": True}})
    for name, scans in cohorts():
        biased = [shaded(*pair, random) for pair in scans]
        plain, with_n4 = (features(scans, protocol) for protocol in ("mri", corrected))
        pairs = {
            "field": (plain, features(biased, "mri")),
            "field, with N4": (with_n4, features(biased, corrected)),
            "N4 alone": (plain, with_n4),
        }
        print(f"{len(scans)} {name}: the median change of a feature, in its SD over the scans and relative")
        for title, (one, other) in pairs.items():
            change = (one - other).abs()
            spread, relative = ((change / unit).stack().median() for unit in (plain.std(), plain.abs()))
            print(f"  {title}: {spread:.2f}, {relative:.1%}")
        features(scans[:1], "mri", None)  # loads the kernels
        for protocol in ("mri", corrected):
            start = time.process_time()
            features(scans[:4], protocol, None)
            print(f"  CPU seconds a scan: {(time.process_time() - start) / len(scans[:4]):.2f}", flush=True)


def with_pixels(image, mask, pixel):
    """A picture of 0.49 mm pixels, as the means over larger ones."""
    shape = [1, *(round(side * 0.49 / pixel) for side in image.array.shape[1:])]
    spacing = (1, *(0.49 * np.divide(image.array.shape, shape)[1:]).tolist())
    values, inside = (resize_local_mean(volume.array.astype(float), shape) for volume in (image, mask))
    return Volume(values, spacing), Volume(inside >= 0.5, spacing)


def pixels(random):
    gliomas = (
        pd.read_csv(DATA / "brain_tumour_cheng/manifest.csv").query("diagnosis == 'glioma'").groupby("patient").first()
    )
    scans = [scan(*("brain_tumour_cheng/" + files)) for files in gliomas[["image", "mask"]][::2].to_numpy()]
    print(f"{len(scans)} slices: the largest shift of a feature's mean, in its SD over the slices")
    for pixel in (0.6, 0.9, 1.4):
        for smoothing in (None, [1, 1, 0]):
            resample = {"spacing": [pixel, pixel], "smoothing": smoothing, "tolerance": 0.02, "grid": "region"}
            protocol = {"preprocess": {"normalize": {"over": "tissue"}, "resample": resample}}
            fine, coarse = (
                features([with_pixels(*pair, side) for pair in scans], protocol, {"regions": LEAN["regions"]})
                for side in (0.49, pixel)
            )
            print(f"{pixel} mm, smoothing {smoothing}: {((fine - coarse).mean().abs() / fine.std()).max():.2f}")


if __name__ == "__main__":
    warnings.simplefilter("ignore", er.ResultWarning)
    {"air": air, "n4": n4, "pixels": pixels}[sys.argv[1]](np.random.default_rng(0))
