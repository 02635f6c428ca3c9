import time
from types import SimpleNamespace

import pytest

from rlx.training import checkpointer
from tests.toys import Static, assemble, loop_of


@pytest.mark.parametrize(("save_seconds", "saves"), [(0.1, 59), (20, 2)])
def test_the_timer_stretches_so_that_saving_stays_a_small_share(
    monkeypatch, tmp_path, save_seconds, saves
):
    timer = loop_of(assemble(Static), tmp_path).checkpointer
    timer.validator.best["score"] = 0
    start = time.monotonic()
    now, spent = [start], []
    monkeypatch.setattr(checkpointer, "time", SimpleNamespace(monotonic=lambda: now[0]))

    def save(*_):
        now[0] += save_seconds
        spent.append(save_seconds)

    monkeypatch.setattr(checkpointer.checkpoint, "save", save)
    while now[0] < start + 3600:
        if timer.due():
            timer.save()
        now[0] += 0.25
    assert len(spent) == saves and sum(spent) < 0.02 * 3600
