"""A covariate of two categories weighs what a number does, however it is written."""

import numpy as np
import pandas as pd
import pytest

from Testing.unit.learning.cohorts import cohort, quick, run
from Testing.unit.learning.scanned import plain


@pytest.mark.parametrize("method", ["svm", "logistic"])
def test_two_categories_give_the_study_that_ones_and_zeros_give(method):
    table, male = cohort(40, slices=1), np.random.default_rng(0).integers(2, size=40)
    protocol = quick(scaling="standard", classifiers=[{"method": method}], validation={"folds": 3})
    words, numbers = (
        run(table.assign(sex=sex), protocol, covariates=["sex"])[0] for sex in (np.where(male, "M", "F"), male)
    )
    pd.testing.assert_frame_equal(words.headline.predictions, numbers.headline.predictions)
    pd.testing.assert_frame_equal(words.importance, numbers.importance)


def test_a_number_that_may_stand_for_missing_in_a_covariate_is_warned_of():
    counts = np.arange(80)
    columns = {"age": np.where(counts < 3, 999, 20 + counts), "psa": np.where(counts < 9, -1, counts / 7)}
    columns |= {"pack_years": counts, "change": counts - 5, "trend": counts % 3 - 1}
    result, _ = run(plain(0).assign(**columns), quick(), covariates=list(columns))
    assert [note.partition(",")[0] for note in result.warnings] == [
        "The covariate 'age' is 999 for 3 patients",
        "The covariate 'psa' is -1 for 9 patients",
    ]
