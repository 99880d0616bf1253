"""Entropy by scale in each class: the numbers behind the box plots."""

from __future__ import annotations

import pandas as pd

from EntropyRadiomicsLib.protocol.names import parse
from EntropyRadiomicsLib.stats.groups import QUANTILES, class_summaries, group_tests, is_entropy
from EntropyRadiomicsLib.stats.samples import Samples

_PLACE = ["feature", "source", "measure", "scale"]
COLUMNS = [*_PLACE, "class", "patients", "mean", "sd", "cv", *QUANTILES, "test", "p", "q", "mark"]


def entropy_by_scale(samples: Samples) -> pd.DataFrame:
    """One row for each entropy at a scale and each class, with the `COLUMNS`.

    `source` is what was measured: the sequence, the ring and the image type, such as "t1 original". The test, and so
    `mark`, compares all classes and is repeated in each class's row.
    """
    entropies = samples.only([column for column in samples.values.columns if is_entropy(column)])
    places = [
        (column, " ".join(filter(None, (name.sequence, name.ring, name.image_type))), name.name, name.scale)
        for column in entropies.values.columns
        if (name := parse(column)) and name.scale is not None
    ]
    if not places:
        return pd.DataFrame(columns=COLUMNS)
    table = pd.DataFrame(places, columns=_PLACE).merge(class_summaries(entropies), on="feature")
    return table.merge(group_tests(entropies), on="feature")[COLUMNS]
