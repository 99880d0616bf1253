"""A batch loses nothing: not to a crash, a kill, a full disk or a lost worker."""

import errno
import os
import signal
import subprocess
import time
from functools import partial
from pathlib import Path
from subprocess import PIPE

import pandas as pd
import pytest
import SimpleITK as sitk

import EntropyRadiomicsLib as er
from EntropyRadiomicsLib.core.case import Case
from EntropyRadiomicsLib.core.workers import Workers
from EntropyRadiomicsLib.extraction.cohort import extract_cohort
from EntropyRadiomicsLib.io.cohort.table import read_cohort
from EntropyRadiomicsLib.workflows.phantoms import write_cohort
from Testing.workflow.running import COMMAND, QUICK, command, features_of, read


def measured(cohort, output, protocol=QUICK):
    """The table, and how many cases were computed for it."""
    totals = [0]
    frame = er.extract(cohort, protocol=protocol, output=output, progress=lambda _, done, total: totals.append(total))
    return frame, totals[-1]


class EndsItsProcess:
    def __reduce__(self):
        return os._exit, (139,)


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_case_that_crashes_its_process_costs_only_itself(cohort, jobs):
    cases = read_cohort(cohort)
    cases.cases[3] = Case("unlucky", {"": EndsItsProcess()})
    table = extract_cohort(cases, er.load_protocol(QUICK), workers=Workers(jobs)).table
    assert list(table.frame["patient"]) == [case.patient for case in cases.cases if case.patient != "unlucky"]
    assert [message.split(":")[0] for message in table.failures] == ["unlucky"]
    assert "crashed" in table.failures[0]


def test_python_callers_are_warned_of_a_failed_case(own_cohort):
    own_cohort.with_name("phantom02_mask.nrrd").unlink()
    with pytest.warns(er.ResultWarning, match="phantom02"):
        assert len(er.extract(own_cohort, protocol=QUICK)) == 19


def test_the_table_does_not_depend_on_the_jobs(cohort):
    pd.testing.assert_frame_equal(er.extract(cohort, jobs=1), er.extract(cohort, jobs=3), check_exact=True)


def test_a_second_run_recomputes_only_what_changed(own_cohort, tmp_path):
    output = tmp_path / "f.csv"
    first, computed = measured(own_cohort, output)
    assert computed == 20
    again, computed = measured(own_cohort, output)
    assert computed == 0
    pd.testing.assert_frame_equal(again, first, check_exact=True)

    path = own_cohort.with_name("phantom04.nrrd")
    times = path.stat()
    sitk.WriteImage(sitk.ReadImage(path) + 7, path)
    os.utime(path, ns=(times.st_atime_ns, times.st_mtime_ns))
    own_cohort.write_text(own_cohort.read_text().replace("coarse", "rough"))
    changed, computed = measured(own_cohort, output)
    assert computed == 1
    assert "rough" in set(changed["diagnosis"])
    shift = changed["original_firstorder_Mean"] - first["original_firstorder_Mean"]
    assert shift.round(6).tolist() == [0, 0, 0, 7] + [0] * 16

    assert measured(own_cohort, output, QUICK | {"analysis": {"seed": 5}})[1] == 0
    assert measured(own_cohort, output, QUICK | {"features": {"bin_count": 16}})[1] == 20


def test_a_damaged_cache_entry_is_computed_again(cohort, tmp_path):
    first, _ = measured(cohort, tmp_path / "f.csv")
    entry = next((tmp_path / "f.cache").iterdir())
    entry.write_bytes(entry.read_bytes()[:40])
    again, computed = measured(cohort, tmp_path / "f.csv")
    assert computed == 1
    pd.testing.assert_frame_equal(again, first, check_exact=True)


def test_a_full_disk_keeps_the_old_table_and_the_finished_cases(cohort, tmp_path, monkeypatch):
    er.extract(cohort.with_name("phantom01.nrrd"), protocol=QUICK, output=tmp_path / "f.csv")
    old = (tmp_path / "f.csv").read_bytes()
    write_bytes, room = Path.write_bytes, iter(range(8, -1, -1))

    def fills_up(path, content):
        if path.parent.name != "f.cache" or next(room):
            return write_bytes(path, content)
        write_bytes(path, content[:10])
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(Path, "write_bytes", fills_up)
        measured(cohort, tmp_path / "f.csv")
    assert (tmp_path / "f.csv").read_bytes() == old
    assert not list(tmp_path.rglob(".partial*"))
    assert measured(cohort, tmp_path / "f.csv")[1] == 12


def wait_for(condition):
    deadline = time.monotonic() + 240
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


NEEDS_GROUPS = pytest.mark.skipif(os.name == "nt", reason="Windows would send Ctrl-C to the tests' own console too")


@pytest.mark.parametrize("stop", [pytest.param("interrupt", marks=NEEDS_GROUPS), "kill"])
def test_a_stopped_run_leaves_no_process_or_half_table_and_resumes(tmp_path, stop):
    psutil = pytest.importorskip("psutil")
    cohort = write_cohort(tmp_path / "phantoms", patients=60)
    arguments = ["extract", str(cohort), "-o", str(tmp_path / "f.csv"), "--jobs", "2"]
    # Tests that run in a shell's background ignore Ctrl-C, and the command would inherit that.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL) if stop == "interrupt" else None
    as_in_a_terminal = {"start_new_session": True, "preexec_fn": heed}
    with subprocess.Popen([*COMMAND, *arguments], stderr=PIPE, encoding="utf-8", **as_in_a_terminal) as run:
        wait_for(lambda: run.poll() is not None or len(list(tmp_path.glob("f.cache/[0-9a-f]*"))) >= 3)
        children = psutil.Process(run.pid).children(recursive=True)
        if stop == "interrupt":
            os.killpg(run.pid, signal.SIGINT)  # a terminal sends Ctrl-C to the whole group
        else:
            run.kill()
        errors = run.communicate(timeout=120)[1]
    if stop == "interrupt":
        assert (run.returncode, "Traceback" in errors) == (130, False), errors
    assert children
    wait_for(lambda: not any(child.is_running() and child.status() != psutil.STATUS_ZOMBIE for child in children))
    assert not (tmp_path / "f.csv").exists()
    kept = {path: path.stat().st_mtime_ns for path in tmp_path.glob("f.cache/[0-9a-f]*")}
    command(*arguments)
    assert len(read(tmp_path / "f.csv")) == 60
    assert {path: path.stat().st_mtime_ns for path in kept} == kept


def test_a_study_on_a_cluster_survives_a_killed_worker_and_equals_a_local_one(cohort, study_folder):
    distributed = pytest.importorskip("distributed")
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster) as client:
        victims = list(client.run(os.getpid).values())[:1]
        stages = set()

        def kill_midway(stage, done, total):
            stages.add(stage)
            if done == 3 and victims:
                os.kill(victims.pop(), getattr(signal, "SIGKILL", signal.SIGTERM))

        with distributed.get_task_stream(client) as stream:
            study = er.run_study(cohort, "diagnosis", scheduler=cluster.scheduler_address, progress=kill_midway)
    assert not victims
    assert len(stream.data) > 20, "validation ran on the cluster too"
    assert not study.failures
    local = read(study_folder / "features.csv")
    pd.testing.assert_frame_equal(
        features_of(study.table.frame), features_of(local), check_dtype=False, check_exact=True
    )
    assert study.predictions["p_fine"].tolist() == pytest.approx(
        read(study_folder / "predictions.csv")["p_fine"], abs=1e-9
    )


def test_a_cluster_gives_the_result_whose_worker_went_just_after_handing_it_over_and_a_tasks_own_error(monkeypatch):
    distributed = pytest.importorskip("distributed")
    gather = distributed.Client._gather

    async def gather_and_lose(client, futures, **options):
        results = await gather(client, futures, **options)
        futures[0]._state.lose()
        return results

    monkeypatch.setattr(distributed.Client, "_gather", gather_and_lose)
    options = {"n_workers": 1, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(**options) as cluster:
        workers = Workers(scheduler=cluster.scheduler_address)
        assert workers.map(abs, [-1, -2], stage="Sizes") == [1, 2]
        with pytest.raises(FileNotFoundError):
            workers.map(os.stat, [""], stage="Files")


def test_losing_the_scheduler_gives_a_plain_message_and_a_run_that_resumes(cohort, tmp_path):
    distributed = pytest.importorskip("distributed")
    options = {"n_workers": 1, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    arguments = ["extract", str(cohort), "-o", str(tmp_path / "f.csv")]
    with distributed.LocalCluster(**options) as cluster:
        on_cluster = [*COMMAND, *arguments, "--scheduler", cluster.scheduler_address]
        run = subprocess.Popen(on_cluster, stderr=PIPE, encoding="utf-8")
        wait_for(lambda: run.poll() is not None or list(tmp_path.glob("f.cache/[0-9a-f]*")))
    errors = run.communicate(timeout=120)[1]
    assert (run.returncode, "was lost" in errors, "Traceback" in errors) == (2, True, False), errors
    frame, computed = measured(cohort, tmp_path / "f.csv", "default")
    assert computed < len(frame) == 20
