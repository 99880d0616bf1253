"""In physical units, the intensities around a lesion are the patient's, unless they go with the label."""

import numpy as np
import pytest

from EntropyRadiomicsLib.extraction.units import HU, MAYBE_HU, SUV
from Testing.unit.learning.cohorts import quick, run
from Testing.unit.learning.scanned import by_gain


@pytest.mark.parametrize(
    ("units", "gap", "is_tissue"),
    [
        ([SUV], 0, True),
        ([HU, HU, MAYBE_HU], 0, True),
        ([SUV], 0.8, False),
        ([SUV, SUV, ""], 0, False),
        ([MAYBE_HU], 0, False),
    ],
)
def test_an_intensity_scale_is_acquisition_only_where_it_can_be_the_scanners(units, gap, is_tissue):
    table = by_gain(0, gap=gap).assign(diagnostics_unit=np.resize(units, 80))
    result, _ = run(table, quick(validation={"folds": 3}))
    assert ("acquisition" not in result.alternatives) == is_tissue
    assert (result.confounding is not None) == bool(gap)
