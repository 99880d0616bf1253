"""What a user waits for: commands from the shell, the same work from Python, and whole studies."""

import os
import subprocess
import sys
import tempfile
import time
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import SimpleITK as sitk
from PIL import Image

import EntropyRadiomicsLib as er
from EntropyRadiomicsLib.core.volume import Volume
from EntropyRadiomicsLib.protocol import preset_names
from EntropyRadiomicsLib.workflows.phantoms import write_cohort
from Testing.benchmarks.timing import Result, best_time, once, peak_megabytes
from Testing.shared_data import DATA

BRAIN = DATA / "brain_tumour_cheng"
LUNG = [DATA / "pyradiomics_baseline" / f"lung1_{part}.nrrd" for part in ("image", "label")]
SARCOMA = [DATA / "sarcoma_pet_mr" / "STS_003" / name for name in ("t1.nii.gz", "t1_mask.nii.gz")]
PET = [DATA / "sarcoma_pet_mr" / "STS_003" / name for name in ("pet.nii.gz", "pet_mask.nii.gz")]


def shell(*arguments, env=None):
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""} | (env or {})
    command = [sys.executable, "-m", "EntropyRadiomicsLib", *map(str, arguments)]
    subprocess.run(command, check=True, capture_output=True, env=environment)


def brain_rows():
    rows = pd.read_csv(BRAIN / "manifest.csv")
    return rows.assign(image=str(BRAIN) + "/" + rows["image"], mask=str(BRAIN) + "/" + rows["mask"])


def single_cases(folder):
    picture = list(brain_rows().loc[1500, ["image", "mask"]])
    yield Result("`--help`", best_time(lambda: shell("--help")))
    for name, case in (("8-bit slice", picture), ("16-bit CT lesion", LUNG), ("float MR lesion", SARCOMA)):
        voxels = f"{er.extract(*case)['diagnostics_voxels'][0]:,.0f} voxels"
        yield Result(f"`er.extract`, {name}", best_time(lambda case=case: er.extract(*case)), note=voxels)
        yield Result(
            f"`extract`, {name}", best_time(lambda case=case: shell("extract", *case, "-o", folder / "one.csv"))
        )
    empty = {"NUMBA_CACHE_DIR": str(folder / "kernels")}
    yield Result(
        "`extract`, first run ever", once(lambda: shell("extract", *LUNG, "-o", folder / "one.csv", env=empty))
    )
    for preset in preset_names():
        name, case = ("PET lesion", PET) if preset.startswith("pet") else ("16-bit CT lesion", LUNG)
        yield Result(
            f"`er.extract`, {name}, `{preset}`", best_time(partial(er.extract, *case, protocol=preset), budget=0.5)
        )


def maps(folder):
    for feature in ("glcm_Contrast", "SampEn2D_s1"):
        arguments = ("map", *SARCOMA, "--feature", feature, "-o", folder / "map.nrrd")
        mapped = lambda feature=feature: er.feature_map(*SARCOMA, feature=feature)  # noqa: E731
        yield Result(
            f"`er.feature_map`, float MR lesion, {feature}", best_time(mapped), megabytes=peak_megabytes(mapped)
        )
        yield Result(f"`map`, float MR lesion, {feature}", once(lambda arguments=arguments: shell(*arguments)))


def cohorts():
    rows = brain_rows().sample(3000, random_state=0)
    er.extract(rows[:10], jobs=2)
    one, two = (once(lambda jobs=jobs: er.extract(rows[:1000], jobs=jobs)) for jobs in (1, 2))
    yield Result("`er.extract`, 1,000 slices, two cores", two, "one core", one)
    for count in (300, 3000):
        start, made = time.perf_counter(), []
        megabytes = peak_megabytes(lambda count=count, made=made: made.append(er.extract(rows[:count])))
        table = f"the table is {made[0].memory_usage(deep=True).sum() / 2**20:.0f} MB"
        yield Result(f"`er.extract`, {count:,} slices", time.perf_counter() - start, megabytes=megabytes, note=table)
    yield Result("`er.check`, 3,000 slices", once(lambda: er.check(rows)))


def main_papers_cohort(folder):
    """154 central 128×128 ROIs of 31 patients in two classes, as BMP files with no mask."""
    rows = brain_rows().query("diagnosis != 'pituitary'").groupby("patient").filter(lambda own: len(own) >= 5)
    patients = np.random.default_rng(0).choice(rows["patient"].unique(), 31, replace=False)
    rows = rows[rows["patient"].isin(patients)].groupby("patient").head(5)[:154]
    for number, path in enumerate(rows["image"]):
        pixels = np.asarray(Image.open(path))
        top, left = (np.array(pixels.shape) - 128) // 2
        Image.fromarray(pixels[top : top + 128, left : left + 128]).save(folder / f"{number}.bmp")
    table = rows[["patient", "diagnosis"]].assign(image=[f"{number}.bmp" for number in range(154)])
    table.to_csv(folder / "rois.csv", index=False)
    return folder / "rois.csv"


def main_paper(folder):
    from EntropyRadiomicsLib.reference import entropyhub

    cohort = main_papers_cohort(folder)
    er.extract(folder / "0.bmp", protocol="nsclc-mri")
    ours = once(
        lambda: shell("study", cohort, "--label", "diagnosis", "--protocol", "nsclc-mri", "-o", folder / "paper")
    )
    roi = Volume.from_sitk(sitk.GetImageFromArray(np.asarray(Image.open(folder / "77.bmp"))))
    settings = er.load_protocol("nsclc-mri").entropy
    theirs = once(lambda: entropyhub.measure(roi, np.ones(roi.array.shape, bool), settings))
    note = "EntropyHub's time is that of one ROI, times 462"
    yield Result("`study`, the main paper's size, `nsclc-mri`", ours, "EntropyHub alone", 462 * theirs, note=note)


def studies(folder, full):
    yield Result("`demo`", once(lambda: shell("demo", "-o", folder / "demo")))
    model = er.load_model(folder / "demo" / "model.ermodel")
    case = [write_cohort(folder / "new", patients=1, seed=9).with_name(f"phantom01{end}.nrrd") for end in ("", "_mask")]
    yield Result("`model.predict`, one lesion", best_time(lambda: model.predict(*case)))
    yield Result(
        "`predict`, one lesion", best_time(lambda: shell("predict", model.path, *case, "-o", folder / "p.csv"))
    )
    for preset in ("default", "nsclc-mri") if full else ():
        arguments = (
            "study",
            BRAIN / "manifest.csv",
            "--label",
            "diagnosis",
            "--protocol",
            preset,
            "-o",
            folder / preset,
        )
        yield Result(f"`study`, 3,049 slices, `{preset}`", once(lambda arguments=arguments: shell(*arguments)))


def run(full=False):
    warnings.simplefilter("ignore", er.ResultWarning)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        yield from single_cases(folder)
        yield from maps(folder)
        yield from cohorts()
        yield from main_paper(folder)
        yield from studies(folder, full)
