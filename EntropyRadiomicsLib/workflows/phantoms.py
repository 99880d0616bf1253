"""Seeded synthetic lesions, for the demo, Slicer's sample case and the tests. No patient's data is in them."""

from __future__ import annotations

from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter

from EntropyRadiomicsLib.core.volume import Volume
from EntropyRadiomicsLib.io.outputs import Output, guard_outputs
from EntropyRadiomicsLib.io.tables.features import read_table
from EntropyRadiomicsLib.io.tables.write import write_table
from EntropyRadiomicsLib.io.write_image import holds_volume, write_volume

GRAIN = {"coarse": 1.12, "fine": 0.88}
"""Each class's typical grain: the width in millimetres of the blur that makes its texture."""

_SHAPE = (26, 80, 80)
_SPACING = (2.0, 1.0, 1.0)


def phantom(grain: float, generator: np.random.Generator) -> tuple[Volume, Volume]:
    """An image and its mask: a lobed lesion in a round organ. Its size and brightness do not depend on the grain."""
    z, y, x = ((np.indices(_SHAPE).T - (np.array(_SHAPE) - 1) / 2) * _SPACING).T
    radii, centre = generator.uniform(13, 20, 3) * (0.75, 1, 1), generator.uniform(-4, 4, 2)
    distance = np.sqrt((z / radii[0]) ** 2 + ((y - centre[0]) / radii[1]) ** 2 + ((x - centre[1]) / radii[2]) ** 2)
    mask = distance + 0.06 * _texture(6, generator) < 1
    organ = np.where(np.hypot(y, x) < 38, 300 + 18 * _texture(2.5, generator), 30)
    lesion = generator.uniform(480, 620) + generator.uniform(50, 80) * _texture(grain, generator)
    blend = gaussian_filter(mask.astype(float), (0, 0.6, 0.6))
    pixels = blend * lesion + (1 - blend) * organ + generator.normal(0, 6, _SHAPE)
    return Volume(pixels.round().astype(np.int16), _SPACING), Volume(mask.astype(np.uint8), _SPACING)


def write_case(directory: str | Path, *, seed: int = 0) -> tuple[Path, Path]:
    """Write one phantom, and return the paths of its image and its mask."""
    image, mask = Path(directory, "phantom.nrrd"), Path(directory, "phantom_mask.nrrd")
    for volume, path in zip(phantom(GRAIN["coarse"], np.random.default_rng(seed)), (image, mask), strict=True):
        write_volume(volume, path)
    return image, mask


def write_cohort(directory: str | Path, patients: int = 40, *, seed: int = 0, overwrite: bool = False) -> Path:
    """Write phantoms of two overlapping classes, and return the path of their cohort table.

    The label is `diagnosis`. The columns `age`, `sex` and `site` are random, to try options with. `grain` is a
    value that the images show, and survival (`months`, `died`) is shorter where it is coarser.
    """
    path, rows = Path(directory, "cohort.csv"), []
    volumes: dict[Path, Volume] = {}
    for number in range(1, patients + 1):
        generator = np.random.default_rng([seed, number])
        diagnosis, patient = list(GRAIN)[number % 2], f"phantom{number:02}"
        image, mask = path.with_name(f"{patient}.nrrd"), path.with_name(f"{patient}_mask.nrrd")
        grain = GRAIN[diagnosis] * generator.lognormal(0, 0.13)
        volumes[image], volumes[mask] = phantom(grain, generator)
        extras = {"age": generator.integers(40, 85), "sex": generator.choice(["F", "M"]), "site": "AB"[number // 2 % 2]}
        death, last_contact = 24 * generator.weibull(2) / grain**3, generator.uniform(20, 60)
        extras |= {
            "grain": round(grain, 3),
            "months": round(min(death, last_contact), 1),
            "died": int(death < last_contact),
        }
        rows.append({"patient": patient, "image": image.name, "mask": mask.name, "diagnosis": diagnosis, **extras})
    cohort = pd.DataFrame(rows).astype(str)
    outputs = [Output(path, "the phantoms' cohort", partial(_is_cohort, cohort=cohort))]
    outputs += [Output(file, "a phantom", partial(holds_volume, volume=volume)) for file, volume in volumes.items()]
    guard_outputs(outputs, overwrite=overwrite)
    for file, volume in volumes.items():
        write_volume(volume, file)
    write_table(cohort, path)
    return path


def _is_cohort(path: Path, cohort: pd.DataFrame) -> bool:
    """Whether a table is these phantoms'. That of release 0.1.0 ends at `site`."""
    table = read_table(path)
    return table.equals(cohort) or table.equals(cohort.loc[:, :"site"])


def _texture(grain: float, generator: np.random.Generator) -> NDArray[np.float64]:
    field = gaussian_filter(generator.normal(size=_SHAPE), grain / np.array(_SPACING), mode="wrap")
    return np.asarray(field / field.std())
