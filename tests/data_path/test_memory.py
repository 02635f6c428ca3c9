from types import SimpleNamespace

import pytest

from rlx.common import memory
from rlx.errors import RlxError
from tests.toys import Static, assemble, pictures

STACK_OF_FOUR = {"preprocess": {"stack": {"_target_": "rlx.preprocess.Stack", "frames": 4}}}


def atari_sized():
    return Static(pictures(84, 84))


def test_stacked_atari_frames_cost_about_7_kb_a_step():
    storage = assemble(atari_sized, STACK_OF_FOUR | {"replay.capacity": 100}).sampler.storage
    assert 7056 < sum(column.nbytes for column in storage.columns.values()) / 100 < 7100


def test_a_replay_that_cannot_fit_is_refused_with_both_sizes(monkeypatch):
    monkeypatch.setattr(memory, "available_memory", lambda: 2_500_000_000)
    with pytest.raises(RlxError, match=r"capacity=1000000 needs 7\.08 GB.* 2\.5 GB is available"):
        assemble(atari_sized, STACK_OF_FOUR | {"replay.capacity": 1_000_000})


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"replay.capacity": 7}, r"batch_size=8 is larger than replay\.capacity=7"),
        ({"replay.capacity": 19, "num_envs": 5}, "each of 5 envs. Use at least 20"),
    ],
)
def test_a_replay_too_small_to_work_is_refused(changes, reason):
    with pytest.raises(RlxError, match=reason):
        assemble(Static, changes)


@pytest.mark.parametrize(
    ("membership", "limits", "expected"),
    [
        (None, {}, 9000),
        ("0::/\n", {"memory.max": "max"}, 9000),
        ("0::/\n", {"memory.max": "4000"}, 3900),
        ("0::/\n", {"memory.max": "50"}, 0),
        ("0::/job/step\n", {"job/memory.max": "3000", "job/step/memory.max": "max"}, 2900),
        ("5:cpu:/x\n4:memory:/job\n0::/\n", {"memory/job/memory.limit_in_bytes": "2000"}, 1900),
        ("4:memory:/docker/abc\n", {"memory/memory.limit_in_bytes": "2000"}, 1900),
    ],
)
def test_a_containers_or_jobs_limit_counts(membership, limits, expected, tmp_path, monkeypatch):
    for name, text in (limits | ({"own": membership} if membership else {})).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    machine = SimpleNamespace(
        virtual_memory=lambda: SimpleNamespace(available=9000),
        Process=lambda: SimpleNamespace(memory_info=lambda: SimpleNamespace(rss=100)),
    )
    monkeypatch.setattr(memory, "psutil", machine)
    monkeypatch.setattr(memory, "CGROUPS", tmp_path)
    monkeypatch.setattr(memory, "OWN_CGROUP", tmp_path / "own")
    assert memory.available_memory() == expected
