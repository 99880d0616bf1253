"""What a scanner's choices do to real MRI: `python -m Testing.benchmarks.mri_quality PART`.

The parts are `air`, `n4`, `pixels` and `false_findings`, and their figures are in docs/evidence.md.
"""

import sys
import tempfile
import time
import warnings
from collections import Counter
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from skimage.transform import resize_local_mean

import EntropyRadiomicsLib as er
from EntropyRadiomicsLib.core.volume import Region, Volume
from EntropyRadiomicsLib.io.segmented import read_segmented
from EntropyRadiomicsLib.io.write_image import write_volume
from EntropyRadiomicsLib.learning.finding import finding
from EntropyRadiomicsLib.preprocess.boxes import mask_on
from EntropyRadiomicsLib.preprocess.tissue import tissue_mask
from Testing.shared_data import DATA
from Testing.unit.learning.cohorts import judged, quick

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


def gliomas():
    """The first slice of each patient with a glioma."""
    listed = pd.read_csv(DATA / "brain_tumour_cheng/manifest.csv").query("diagnosis == 'glioma'")
    firsts = listed.groupby("patient").first()[["image", "mask"]]
    return [scan(*("brain_tumour_cheng/" + files)) for files in firsts.to_numpy()]


def pixels(random):
    scans = gliomas()[::2]
    print(f"{len(scans)} slices: the largest shift of a feature's mean, in its SD over the slices")
    for pixel in (0.6, 0.9, 1.4):
        for smoothing in (None, [1, 1, 0]):
            resample = {"spacing": [pixel, pixel], "smoothing": smoothing, "tolerance": 0.02, "grid": "region"}
            protocol = {"preprocess": {"normalize": {"over": "other_tissue"}, "resample": resample}}
            fine, coarse = (
                features([with_pixels(*pair, side) for pair in scans], protocol, {"regions": LEAN["regions"]})
                for side in (0.49, pixel)
            )
            print(f"{pixel} mm, smoothing {smoothing}: {((fine - coarse).mean().abs() / fine.std()).max():.2f}")


def with_gain(image, mask, gain):
    return image.with_array(gain * (image.array + 20.0)), mask


def measured_twice(scans, others):
    """A table of both versions of each patient's scan, as the classes `a` and `b`, under `auto`."""
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for label, version in (("a", scans), ("b", others)):
            for number, pair in enumerate(version):
                files = {part: Path(folder, f"{part}{number}{label}.nrrd") for part in ("image", "mask")}
                for volume, file in zip(pair, files.values(), strict=True):
                    write_volume(volume, file)
                rows.append({"patient": f"{label}{number}", "diagnosis": label, **files})
        return er.extract(pd.DataFrame(rows), protocol="auto", jobs=1, progress=False)


def false_findings(random, patients=60, runs=20):
    """Gliomas with random labels, where one class is scanned otherwise. Each study takes one version of a patient."""
    scans, settings = [with_pixels(*pair, 0.49) for pair in gliomas()], quick(validation={"repeats": "auto"})
    kinds = {
        "nothing": [partial(with_pixels, pixel=0.49)] * 5,
        "gain and offset": [partial(with_gain, gain=gain) for gain in (1.5, 2, 3, 4, 6)],
        "pixel size": [partial(with_pixels, pixel=pixel) for pixel in (0.6, 0.7, 0.8, 1, 1.2)],
        "air": [partial(padded, noise=noise, random=random) for noise in (0, 0.025, 0.05, 0.075, 0.1)],
    }
    for kind, changes in kinds.items():
        results = []
        for change in changes:
            table = measured_twice(scans, [change(*pair) for pair in scans])
            assert len(table) == 2 * len(scans)
            for _ in range(runs):
                chosen = random.permutation(len(scans))[:patients] + np.arange(patients) % 2 * len(scans)
                results.append(judged(table.iloc[chosen].reset_index(drop=True), settings))
        counts, auc = Counter(map(finding, results)), np.mean([result.headline.auc.value for result in results])
        print(f"{kind}: {len(results)} studies, {dict(counts)}, mean AUC {auc:.3f}", flush=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore", er.ResultWarning)
    {part.__name__: part for part in (air, n4, pixels, false_findings)}[sys.argv[1]](np.random.default_rng(0))
