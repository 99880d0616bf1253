"""Whether the entropies can be trusted on real lesions: `python -m Testing.benchmarks.entropy_quality`.

It prints the worst of the 25 values for each figure, on one slice of each patient of brain_tumour_cheng. The
parameters were chosen on the first slices; the middle slices are a check on that choice.
"""

import time

import numpy as np
import pandas as pd
from scipy import ndimage

from EntropyRadiomicsLib import entropy
from EntropyRadiomicsLib.core.volume import Volume
from EntropyRadiomicsLib.io.load_image import read_image
from EntropyRadiomicsLib.protocol.entropy import EntropySettings
from Testing.benchmarks.entropy_cases import ball
from Testing.benchmarks.timing import Result
from Testing.shared_data import DATA

MARGIN = 16
FEWEST = 30
"""A value that is defined for fewer lesions than this has no correlation worth quoting."""


def _blurred(sigma):
    return lambda noise: ndimage.gaussian_filter(noise, sigma)


TEXTURES = {
    "white noise": _blurred(0),
    "noise, sigma 1": _blurred(1),
    "noise, sigma 1.5": _blurred(1.5),
    "noise, sigma 2": _blurred(2),
    "noise, sigma 3": _blurred(3),
    "streaks": _blurred((0.7, 2.5)),
    "8-bit speckle": lambda noise: np.round(40 * np.exp(1.5 * _blurred(1)(noise))).clip(0, 255),
}


def lesions(pick=0):
    """The pixels and the mask of one slice of each patient, on the mask's bounding box."""
    folder = DATA / "brain_tumour_cheng"
    found = []
    for _, rows in pd.read_csv(folder / "manifest.csv").groupby("patient"):
        row = rows.iloc[int(pick * (len(rows) - 1))]
        pixels, mask = read_image(folder / row["image"]).array[0], read_image(folder / row["mask"]).array[0] > 0
        (box,) = ndimage.find_objects(mask.astype(int))
        found.append((pixels[box], mask[box]))
    return found


def table(cases, settings):
    return pd.DataFrame(entropy.measure(Volume(pixels[None]), mask[None], settings).values for pixels, mask in cases)


def textured(cases, texture, generator):
    """The same masks, each on its own piece of one stationary texture."""
    inner = slice(MARGIN, -MARGIN)
    return [(texture(generator.normal(size=np.add(mask.shape, 2 * MARGIN)))[inner, inner], mask) for _, mask in cases]


def concordance(a, b):
    """Lin's coefficient, where both are defined."""
    a, b = a[a.notna() & b.notna()], b[a.notna() & b.notna()]
    return 2 * a.cov(b, ddof=0) / (a.var(ddof=0) + b.var(ddof=0) + (a.mean() - b.mean()) ** 2)


def separation(a, b):
    """The AUC, whichever way round is higher."""
    auc = (np.sign(a.dropna().to_numpy()[:, None] - b.dropna().to_numpy()).mean() + 1) / 2
    return max(auc, 1 - auc)


def figures(cases, settings, *, textures=TEXTURES, seed=0):
    """Each figure for each of the values, with a row for each figure."""
    generator = np.random.default_rng(seed)
    whole = table(cases, settings)
    eroded = table([(pixels, ndimage.binary_erosion(mask)) for pixels, mask in cases], settings)
    area = pd.Series([mask.sum() for _, mask in cases])
    made = {name: table(textured(cases, texture, generator), settings) for name, texture in textures.items()}
    rows = {"defined": whole.notna().mean(), "concordance after erosion": whole.combine(eroded, concordance).iloc[0]}
    for name, values in made.items():
        rows[f"Spearman with area: {name}"] = values.dropna(axis=1, thresh=FEWEST).corrwith(area, method="spearman")
    fine, coarse = (made[name].filter(regex="_s1$") for name in ("noise, sigma 1", "noise, sigma 1.5"))
    rows["AUC at scale 1, sigma 1 against 1.5"] = fine.combine(coarse, separation).iloc[0]
    return pd.DataFrame(rows).T


def worst(found):
    """For each figure, its worst value and the feature that has it."""
    names = {name: row.abs().idxmax() if "Spearman" in name else row.idxmin() for name, row in found.iterrows()}
    return {name: f"{abs(found.loc[name, column]):.3f} ({column.partition('_')[2]})" for name, column in names.items()}


def size_in_3d(sigma=1.5, balls=120, **parameters):
    """Spearman with volume, and the share defined, for one texture in balls of 500 to 60,000 voxels.

    Both are by scale and measure.
    """
    generator, sizes, inner = np.random.default_rng(1), np.geomspace(500, 60_000, balls), (slice(6, -6),) * 3
    masks = [ball(size, 0)[1] for size in sizes]
    volumes = (_blurred(sigma)(generator.normal(size=np.add(mask.shape, 12)))[inner] for mask in masks)
    cases = zip(volumes, masks, strict=True)
    values = pd.DataFrame(entropy.multiscale(*case, parameters=parameters).unstack() for case in cases)
    spearman = values.dropna(axis=1, thresh=FEWEST).corrwith(pd.Series(sizes), method="spearman")
    return spearman.unstack(0), values.notna().mean().unstack(0)


def run():
    cases = lesions()
    for convention in ("lesion", "entropyhub"):
        start = time.perf_counter()
        found = worst(figures(cases, EntropySettings(convention=convention)))
        note = "; ".join(f"{name} {value}" for name, value in found.items())
        yield Result(f"Entropy quality on {len(cases)} lesions, `{convention}`", time.perf_counter() - start, note=note)


if __name__ == "__main__":
    first, middle = lesions(), lesions(0.5)
    columns = [
        worst(figures(first, EntropySettings())),
        worst(figures(middle, EntropySettings(), seed=2)),
        worst(figures(first, EntropySettings(convention="entropyhub"))),
    ]
    print("| Worst of the 25 values | `lesion` | `lesion`, middle slices | `entropyhub` |\n|---|---|---|---|")
    for figure in columns[0]:
        print(f"| {figure} | {' | '.join(column[figure] for column in columns)} |")
    for sigma, parameters in ((1.5, {"fewest_cubes": 0}), (0, {}), (1.5, {}), (3, {})):
        spearman, defined = size_in_3d(sigma, **parameters)
        print(f"\n3D, sigma {sigma} {parameters or ''}: Spearman with volume\n{spearman.round(2)}")
        print(f"Share defined\n{defined.round(2)}")
