"""How many near-copies are found in feature tables: `python -m Testing.benchmarks.copies_quality TABLE...`.

A table has a row for each patient, and each of its numeric columns counts as a feature.
"""

import sys

import numpy as np
import pandas as pd

from EntropyRadiomicsLib.core.errors import InputError
from EntropyRadiomicsLib.learning.data.copies import near_copies


def groups_in(values):
    return near_copies(values, np.arange(len(values)), [str(row) for row in range(len(values))])


def outcome(values, copies):
    try:
        right = [len(set(group % len(values))) == 1 for group in groups_in(np.vstack([values, copies]))]
    except InputError:
        return "refused"
    return f"{sum(right)} found, {right.count(False)} wrong"


def main():
    random = np.random.default_rng(0)
    for path in sys.argv[1:]:
        values = pd.read_csv(path).select_dtypes("number").to_numpy(float)
        print(f"{path}: {len(groups_in(values))} groups as it is")
        values = values[:150]
        for noise in (0.05, 0.15, 0.3):
            for count in (5, len(values) // 4, len(values)):
                copies = values[:count] + noise * np.nanstd(values, axis=0) * random.normal(size=values[:count].shape)
                print(f"  {count} copies with noise of {noise} SD: {outcome(values, copies)}")


if __name__ == "__main__":
    main()
