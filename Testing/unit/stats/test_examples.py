import doctest

import pytest

from EntropyRadiomicsLib.stats import groups, samples


@pytest.mark.parametrize("module", [groups, samples])
def test_the_docstrings_examples_run(module):
    failed, attempted = doctest.testmod(module)
    assert attempted > failed == 0
