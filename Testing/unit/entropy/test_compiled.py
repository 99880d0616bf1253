"""No kernel counts references. Where numba leaves that inside a loop, as on Python 3.11, it runs six times as long."""

import importlib
import re

import numpy as np
import pytest
from numba import config, njit
from numba.core.dispatcher import Dispatcher

from EntropyRadiomicsLib import entropy
from EntropyRadiomicsLib.entropy._pairs import kernels
from Testing.shared_data import ROOT

pytestmark = pytest.mark.skipif(config.DISABLE_JIT, reason="nothing is compiled")


def counts_references(kernel):
    """Whether any compiled form calls numba's runtime. Unlike `inspect_llvm`, this also reads code from the cache."""
    assert kernel.overloads
    return any("@NRT_" in str(form.library._get_module_for_linking()) for form in kernel.overloads.values())


def test_the_check_sees_the_counting_in_a_plain_numba_function():
    plain = njit(lambda array: array[1:])
    plain(np.zeros(2))
    assert counts_references(plain)


def test_the_compiled_pair_kernels_count_no_references():
    entropy.multiscale(np.random.default_rng(0).integers(0, 9, (12, 12)), scales=1, convention="entropyhub")
    for kernel in (kernels.count_matches, kernels.count_bins, kernels.sum_gaussians, kernels.find_nearest):
        assert not counts_references(kernel), kernel.__name__


def test_every_kernel_of_the_library_is_compiled_with_the_same_option():
    files = (ROOT / "EntropyRadiomicsLib").rglob("*.py")
    names = [
        ".".join(file.relative_to(ROOT).with_suffix("").parts)
        for file in files
        if re.search(r"^\s*(from|import) (numba|EntropyRadiomicsLib\.core\.jit)", file.read_text("utf-8"), re.MULTILINE)
    ]
    members = [member for name in names for member in vars(importlib.import_module(name)).values()]
    found = [member for member in members if isinstance(member, Dispatcher)]
    assert kernels.count_bins in found
    assert [kernel for kernel in found if kernel.targetoptions.get("_nrt", True)] == []
