"""How kernels are compiled: on first call, cached on disk, and without the GIL so that threads can share them."""

import logging
from collections.abc import Callable
from pathlib import Path
from typing import Any

from numba import config, njit
from numba.core import event
from numba.misc.appdirs import user_cache_dir

# Windows refuses paths of 260 characters, and a kernel's cache file adds up to half of that to the library's folder.
# A deeper install, as Slicer's extensions are, gets the short folder that numba itself gives a read-only one.
DEEPEST_FOLDER = 125
if len(str(Path(__file__).parents[1])) > DEEPEST_FOLDER and not config.CACHE_DIR:  # type: ignore[attr-defined]
    config.CACHE_DIR = user_cache_dir("numba", appauthor=False)  # type: ignore[attr-defined]


def kernel(**options: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """`numba.njit` with the library's settings, as in `@kernel(fastmath=True)`.

    A kernel cannot allocate, so its caller passes any room that it needs. That spares it numba's counting of references
    to arrays, which stays inside the loops or not by the luck of each Python version's bytecode.

    numba's cache watches only the kernel's own file. After editing a kernel that another file's kernels call, delete
    the `*.nbi` files under `__pycache__`.
    """
    options |= {"_nrt": False, "no_cfunc_wrapper": True}
    return njit(cache=True, nogil=True, error_model="numpy", **options)


# numba documents neither `_nrt` nor the options that skip unused entry points; docs/performance.md gives their gains.
# For kernels that Python calls.
leaf = kernel()
# For kernels that only other kernels call.
inner = kernel(no_cpython_wrapper=True)
# The same for long sums, which are vectorised only if their terms may be regrouped.
summing = kernel(no_cpython_wrapper=True, fastmath={"reassoc"})

_MANY_KERNELS = 16  # a first extraction compiles about 70


class _Announcer(event.Listener):
    """Says once why the first run is slow. numba sends the event only when its cache does not have the kernel.

    A few kernels, such as those of another pixel type or of the forest, are no wait to speak of.
    """

    compiled = 0

    def on_start(self, compilation: event.Event) -> None:
        if not compilation.data["dispatcher"].py_func.__module__.startswith("EntropyRadiomicsLib."):
            return
        self.compiled += 1
        if self.compiled == _MANY_KERNELS:
            logging.getLogger(__name__).warning(
                "Compiling for this computer. It takes up to half a minute, and happens once."
            )

    def on_end(self, compilation: event.Event) -> None:
        pass


event.register("numba:compile", _Announcer())
