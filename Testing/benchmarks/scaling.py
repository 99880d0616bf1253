"""Readers, filters, families and outcomes through Python, the command line and Slicer, at two sizes ten times apart."""

import json
import sys
import tempfile
import warnings
from pathlib import Path
from typing import NamedTuple

from Testing.benchmarks.slicer_logic import in_the_host
from Testing.benchmarks.timing import Result, duration, once

VOXELS, CASES, PATIENTS, FEATURES = 20_000, 20, 100, 300
FILTERS = ("mean", "laplacian", "laws", "gabor", "swt", "simoncelli", "riesz")
LESION_PROTOCOLS = {
    **{f"filter `{name}`": {"filters": {"types": [name]}, "entropy": None} for name in FILTERS},
    "the IBSI families": {"extends": "ibsi"},
    "tissue normalisation": {"extends": "mri"},
    "N4": {"extends": "mri", "preprocess": {"bias_correction": True}},
    "the SUV family": {"extends": "pet"},
}
DOWNLOAD = {"image": "{patient}_*/*_{slice}.tif#2", "mask": "{patient}_*/*_{slice}_mask.tif", "spacing": "1,1,5"}
OUTCOMES = {
    "classes": {"label": "diagnosis"},
    "survival": {"time": "months", "event": "died"},
    "a value": {"value": "score"},
    "classes, with subgroups and an external site": {"label": "diagnosis", "subgroups": "sex", "external_site": "C"},
}


class Task(NamedTuple):
    """A command, its paths, and its options under Python's names."""

    title: str
    command: str
    paths: list[str]
    options: dict[str, str]


def lesion_tasks(folder, voxels):
    """One round lesion that fills a tenth of its image, in units that could be SUV."""
    import numpy as np
    from scipy.ndimage import gaussian_filter

    from EntropyRadiomicsLib.core.volume import Volume
    from EntropyRadiomicsLib.io.write_image import write_volume

    shape = (round((10 * voxels) ** (1 / 3)),) * 3
    distance = np.linalg.norm(np.indices(shape) - shape[0] / 2, axis=0)
    mask = distance < (3 * voxels / 4 / np.pi) ** (1 / 3)
    texture = np.exp(3 * gaussian_filter(np.random.default_rng(0).normal(size=shape), 1))
    image = texture * np.where(distance < 0.48 * shape[0], 1 + 4 * mask, 0.01)
    write_volume(Volume(image.astype(np.float32), (2.0, 2.0, 2.0)), folder / "image.nrrd")
    write_volume(Volume(mask.astype(np.uint8), (2.0, 2.0, 2.0)), folder / "mask.nrrd")
    (folder / "lesion.csv").write_text("patient,image,mask\nP1,image.nrrd,mask.nrrd\n")
    for number, (title, settings) in enumerate(LESION_PROTOCOLS.items()):
        (protocol := folder / f"{number}.yaml").write_text(json.dumps(settings))
        yield Task(f"{title}, {voxels:,} voxels", "extract", [str(folder / "lesion.csv")], {"protocol": str(protocol)})


def reader_tasks(folder, cases):
    import EntropyRadiomicsLib as er
    from Testing.downloads import write_download, write_export

    folders = {
        "stacks of colour TIFF": (write_download(folder / "download", cases), DOWNLOAD),
        "DICOM exports with RTSTRUCT": (write_export(folder / "export", cases), {"image": "{patient}#DWI#2"}),
    }
    for title, (source, patterns) in folders.items():
        er.cohort(source, table := source.with_suffix(".csv"), progress=False, **patterns)
        yield Task(f"{cases} {title}", "cohort", [str(source)], patterns)
        yield Task(f"{cases} {title}", "extract", [str(table)], {})


def outcome_tasks(folder, patients):
    """Correlated features, five of which bear on each outcome."""
    import numpy as np
    import pandas as pd

    import EntropyRadiomicsLib as er

    random = np.random.default_rng(0)
    values = random.normal(size=(patients, FEATURES)) + random.normal(size=(patients, 1))
    score = values[:, :5].mean(axis=1) + random.normal(size=patients)
    death, last_contact = 30 * random.weibull(2, patients) * np.exp(-score / 2), random.uniform(10, 80, patients)
    table = pd.DataFrame(values, columns=[f"original_glcm_F{number}" for number in range(FEATURES)]).assign(
        patient=[f"P{number}" for number in range(patients)],
        diagnosis=np.where(score > 0, "b", "a"),
        score=score,
        months=np.minimum(death, last_contact),
        died=(death < last_contact).astype(int),
        sex=random.choice(["F", "M"], patients),
        site=random.choice(list("ABC"), patients),
    )
    table.to_csv(source := folder / "features.csv", index=False)
    for title, options in OUTCOMES.items():
        yield Task(f"{title}, {patients:,} patients", "study", [str(source)], options)
    table[:60].to_csv(folder / "training.csv", index=False)
    er.run_study(folder / "training.csv", **OUTCOMES["survival"], output=folder / "model", progress=False)
    yield Task(f"survival, {patients:,} patients", "predict", [str(folder / "model/model.ermodel"), str(source)], {})


def by_python(task, output):
    import EntropyRadiomicsLib as er

    def predict(model, source, **options):
        er.load_model(model).score(source, **options)

    call = {"extract": er.extract, "cohort": er.cohort, "study": er.run_study, "predict": predict}[task.command]
    call(*task.paths, output=output, progress=False, **task.options)


def by_shell(task, output):
    from Testing.benchmarks.interfaces import shell

    options = (f"--{name.replace('_', '-')}={value}" for name, value in task.options.items())
    shell(task.command, *task.paths, "-o", output, *options)


def by_slicer(task, output):
    import slicer

    logic = slicer.util.getModuleLogic("EntropyRadiomics")
    name = {"extract": "extractCohort", "cohort": "buildCohort", "study": "runStudy", "predict": "predict"}
    options = {key.replace("_site", "Site"): value for key, value in task.options.items()}
    options |= {"outputDirectory" if task.command == "study" else "output": str(output)}
    getattr(logic, name[task.command])(*task.paths, **options)


def timed(interface, tasks, folder):
    """Each task's seconds. It has a folder of its own, so nothing is resumed. A first run loads a lesion's kernels."""
    for number, task in enumerate(tasks):
        for attempt in range(2 if "protocol" in task.options and interface is not by_shell else 1):
            output = folder / f"{interface.__name__}-{number}-{attempt}" / "out"
            output = output if task.command == "study" else output.with_suffix(".csv")
            seconds = once(lambda task=task, output=output: interface(task, output))
        yield seconds


def run():
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as name:
        folder, tasks = Path(name), []
        for make, size in ((lesion_tasks, VOXELS), (reader_tasks, CASES), (outcome_tasks, PATIENTS)):
            sizes = [make(Path(tempfile.mkdtemp(dir=folder)), size * times) for times in (1, 10)]
            tasks += [task for pair in zip(*sizes, strict=True) for task in pair]
        python = list(timed(by_python, tasks, folder))
        (folder / "tasks.json").write_text(json.dumps(tasks))
        in_slicer = in_the_host("Testing.benchmarks.scaling", folder)
        for task, own, command, module in zip(tasks, python, timed(by_shell, tasks, folder), in_slicer, strict=True):
            note = f"command line {duration(command)}, Slicer {duration(module)}"
            yield Result(f"`{task.command}`: {task.title}", own, note=note)


if __name__ == "__main__":
    from Testing.host import session

    home = Path(sys.argv[1])
    session.start(home).wait()
    listed = [Task(*fields) for fields in json.loads((home / "tasks.json").read_text())]
    (home / "results.json").write_text(json.dumps(list(timed(by_slicer, listed, home))))
