import re
import threading

from EntropyRadiomicsLib.core.threads import cached_property, thread_limit, thread_map
from Testing.shared_data import ROOT


def test_two_objects_work_out_a_cached_property_at_once_and_keep_it():
    both = threading.Barrier(2, timeout=10)

    class Waiting:
        @cached_property
        def place(self):
            return both.wait()

    objects = Waiting(), Waiting()
    with thread_limit(2):
        places = thread_map(lambda one: one.place, objects)
    assert sorted(places) == [0, 1]
    assert [one.place for one in objects] == places


def test_code_that_runs_on_threads_does_not_use_the_cached_property_that_locks():
    folders = (ROOT / "EntropyRadiomicsLib" / name for name in ("entropy", "features", "filters", "preprocess"))
    files = [file for folder in folders for file in folder.rglob("*.py")]
    assert files
    assert [file for file in files if re.search("functools.*cached_property", file.read_text("utf-8"))] == []
