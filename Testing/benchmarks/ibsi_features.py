"""The `ibsi` preset through `er.extract`, beside all of pictologics' families, in CPU time on one thread.

Both start from images in memory and use 32 bins. pictologics cannot leave out the five features that IBSI has not
standardised. It is in no extra: `pip install pictologics==0.9.0`. Its first run compiles for some minutes.
"""

import time
from functools import partial
from importlib.util import find_spec

import numpy as np
from threadpoolctl import threadpool_limits

import EntropyRadiomicsLib as er
from Testing.benchmarks.classic import _ball, _lesion
from Testing.benchmarks.timing import Result, best_time, peak_megabytes
from Testing.reference.ibsi_peers import pictologics_pipeline

ROUNDS = 5


def run():
    workloads = {"lung1": _lesion("lung1"), "lung2": _lesion("lung2"), "a ball": _ball(1e6, np.int16)}
    protocol = er.load_protocol("ibsi")
    for title, (image, mask) in workloads.items():
        calls = [partial(er.extract, image.to_sitk(), mask.to_sitk(), protocol=protocol, jobs=1)]
        if find_spec("pictologics"):
            calls.append(pictologics_pipeline(image, mask.array > 0))
            assert calls[1]().notna().mean() > 0.95, "pictologics failed, so its time means nothing"
        with threadpool_limits(1):  # the engines take turns, so that other load falls on both
            times = [[best_time(call, budget=0.2, clock=time.process_time) for call in calls] for _ in range(ROUNDS)]
        ours, *theirs = np.min(times, axis=0)
        task = f"ibsi: {title}, {np.count_nonzero(mask.array):,} voxels"
        yield Result(task, ours, *["pictologics", *theirs] if theirs else (), megabytes=peak_megabytes(calls[0]))
