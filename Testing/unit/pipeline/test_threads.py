"""A large lesion spreads over the cores that it is allowed, and over no more."""

import threading

import numpy as np
import pytest
from pandas.testing import assert_frame_equal

import EntropyRadiomicsLib as er
from EntropyRadiomicsLib.core.threads import started, thread_limit


@pytest.mark.parametrize("limit", [1, 2])
def test_a_call_is_started_on_another_thread_only_if_one_is_spare(limit):
    with thread_limit(limit):
        assert (started(threading.get_ident)() == threading.get_ident()) == (limit == 1)


def test_a_large_lesion_gives_the_same_row_on_two_cores_as_on_one():
    image = np.random.default_rng(0).integers(0, 1000, (62, 62, 62))
    protocol = {"features": {"bin_count": 8}, "entropy": None}

    one, two = (er.extract(image, image > 300, protocol=protocol, jobs=jobs) for jobs in (1, 2))

    assert "original_shape_MeshVolume" in one
    assert_frame_equal(one, two, check_exact=True)
