"""Run the benchmarks, each in a process of its own, and print one Markdown table.

python run.py bench [NAME ...] [--full] [--no-avx512]
"""

import argparse
import importlib
import inspect
import os
import subprocess
import sys
import tempfile

NAMES = (
    "entropy",
    "classic",
    "ibsi_features",
    "filters",
    "ibsi_filters",
    "pipeline",
    "readers",
    "learning",
    "report",
    "interfaces",
    "slicer_logic",
    "scaling",
)
HEADER = "| Task | Time | Peer | Ratio | Memory | Note |\n|---|---|---|---|---|---|"


def without_avx512(cache):
    """The environment in which numba and numpy use no more than AVX2, as on most laptops."""
    from llvmlite.binding import get_host_cpu_features

    kept = {
        name: on and not name.startswith(("avx512", "avx10", "evex")) for name, on in get_host_cpu_features().items()
    }
    return {
        "NUMBA_CPU_NAME": "haswell",
        "NUMBA_CPU_FEATURES": ",".join(("+" if on else "-") + name for name, on in kept.items()),
        "NUMBA_CACHE_DIR": cache,
        "NPY_DISABLE_CPU_FEATURES": "X86_V4 AVX512_ICL AVX512_SPR",
    }


def run_here(name, full):
    run = importlib.import_module(f"Testing.benchmarks.{name}").run
    print(f"\n### {name}\n\n{HEADER}", flush=True)
    for result in run(full=full) if "full" in inspect.signature(run).parameters else run():
        print(result, flush=True)


def main():
    parser = argparse.ArgumentParser(prog="python run.py bench", description=__doc__.splitlines()[0])
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(NAMES)}; all by default")
    parser.add_argument("--full", action="store_true", help="add the slow workloads")
    parser.add_argument("--no-avx512", action="store_true", help="compile the kernels for AVX2")
    parser.add_argument("--here", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(NAMES):
        parser.error(f"there is no benchmark {min(unknown)}")
    if arguments.here:
        return run_here(*arguments.names, arguments.full)
    with tempfile.TemporaryDirectory() as cache:
        environment = os.environ | (without_avx512(cache) if arguments.no_avx512 else {})
        command = [sys.executable, "-m", "Testing.benchmarks", "--here", *["--full"] * arguments.full]
        return max(subprocess.run([*command, name], env=environment).returncode for name in arguments.names or NAMES)


if __name__ == "__main__":
    sys.exit(main())
