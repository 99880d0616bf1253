"""How often the tests between classes find a difference: `python -m Testing.benchmarks.group_tests_quality`."""

import numpy as np
import pandas as pd

from EntropyRadiomicsLib.stats.hypotheses import compare_classes
from EntropyRadiomicsLib.stats.samples import patient_samples

FEATURES = 4000
SIZES = ((5, 30), (10, 10), (10, 60), (25, 100), (10, 30, 60))
SHAPES = {"normal": lambda x: x, "log-normal": np.exp, "mildly skewed": lambda x: np.exp(x / 2)}


def p_values(sizes, shape, spread=1.0, shift=0.0):
    """The first class has another spread or centre, before the features take their shape."""
    values = np.random.default_rng(0).normal(size=(sum(sizes), FEATURES))
    values[: sizes[0]] = values[: sizes[0]] * spread + shift
    labels = pd.Series(np.repeat(list("abc")[: len(sizes)], sizes))
    samples = patient_samples(pd.DataFrame(shape(values)), labels.index.to_series(), labels, sorted(set(labels)))
    return compare_classes(samples)["p"]


def main():
    print("Shares with p < 0.05 / p < 0.001, where the first class's spread is 1, 3 or 1/3 times the others'")
    for sizes in SIZES:
        for name, shape in SHAPES.items():
            found = [p_values(sizes, shape, spread) for spread in (1, 3, 1 / 3)]
            rates = "  ".join(f"{(p < 0.05).mean():.3f} / {(p < 0.001).mean():.4f}" for p in found)
            print(f"{sizes!s:13}{name:15}{rates}  power at 1 SD {(p_values(sizes, shape, shift=1) < 0.05).mean():.2f}")
        print(f"{sizes!s:13}{'mostly zero':15}{(p_values(sizes, lambda x: np.maximum(x - 1, 0)) < 0.05).mean():.3f}")


if __name__ == "__main__":
    main()
