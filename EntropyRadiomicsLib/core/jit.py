"""How kernels are compiled: on first call, cached on disk, and without the GIL so that threads can share them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from numba import njit


def kernel(**options: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """`numba.njit` with the library's settings, as in `@kernel()` or `@kernel(fastmath=True)`.

    numba's cache watches only the kernel's own file. After editing a kernel that another file's kernels call, delete
    the `*.nbi` files under `__pycache__`.
    """
    return njit(cache=True, nogil=True, error_model="numpy", **options)
