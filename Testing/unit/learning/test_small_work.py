"""A small study's stages stay in this process, unless they prove long."""

import pytest

from EntropyRadiomicsLib.core import workers


@pytest.mark.parametrize(
    ("jobs", "small", "patience", "here"),
    [(None, True, 5, 6), (None, True, -1, 2), (None, False, 5, 0), (2, True, 5, 0)],
)
def test_work_moves_to_processes_in_order_and_with_one_count(jobs, small, patience, here, monkeypatch):
    moved, steps = [], []

    def drain(_, tasks):
        moved.extend((index, task()) for index, task in tasks)
        return reversed(moved)

    monkeypatch.setattr(workers, "_drain", drain)
    monkeypatch.setattr(workers, "cores", lambda: 2)
    monkeypatch.setattr(workers, "WORTH_PROCESSES", patience)
    found = workers.Workers(jobs, progress=lambda *step: steps.append(step)).map(str, range(6), stage="S", small=small)
    assert found == list("012345")
    assert len(moved) == 6 - here
    assert list(dict.fromkeys(steps)) == [("S", done, 6) for done in range(7)]
