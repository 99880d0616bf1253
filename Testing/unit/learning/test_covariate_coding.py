"""A covariate of two categories weighs what a number does, however it is written."""

import numpy as np
import pandas as pd
import pytest

from Testing.unit.learning.cohorts import cohort, quick, run


@pytest.mark.parametrize("method", ["svm", "logistic"])
def test_two_categories_give_the_study_that_ones_and_zeros_give(method):
    table, male = cohort(40, slices=1), np.random.default_rng(0).integers(2, size=40)
    protocol = quick(scaling="standard", classifiers=[{"method": method}], validation={"folds": 3})
    words, numbers = (
        run(table.assign(sex=sex), protocol, covariates=["sex"])[0] for sex in (np.where(male, "M", "F"), male)
    )
    pd.testing.assert_frame_equal(words.headline.predictions, numbers.headline.predictions)
    pd.testing.assert_frame_equal(words.importance, numbers.importance)
