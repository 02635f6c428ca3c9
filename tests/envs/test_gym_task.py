import functools
import sys

import gymnasium as gym
import pytest

from rlx.envs.batch import FIRST_ENV
from rlx.envs.gym_batch import GymBatch
from rlx.envs.gym_task import GymTask
from rlx.errors import RlxError


@pytest.fixture
def own_module(tmp_path, monkeypatch):
    (tmp_path / "my_tasks.py").write_text(
        "import gymnasium as gym\n"
        "gym.register('Mine-v2', 'tests.toys:Numbered', max_episode_steps=3)\n"
        "gym.register('Mine-v10', 'tests.toys:Numbered')\n"
        "gym.register('Needy-v0', 'a_missing_package:Env')\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    yield
    sys.modules.pop("my_tasks", None)
    for name in ("Mine-v2", "Mine-v10", "Needy-v0"):
        gym.registry.pop(name, None)


def test_a_registered_task_plays_as_in_gymnasium_and_can_be_filmed():
    task, plain = GymTask("CartPole-v1", {}), gym.make("CartPole-v1")
    assert task.reset(seed=3)[0].tolist() == plain.reset(seed=3)[0].tolist()
    assert task.step(1)[0].tolist() == plain.step(1)[0].tolist()

    envs = GymBatch(functools.partial(GymTask, "CartPole-v1", {}))
    with envs.watched() as watched:
        for batch in (envs, watched):
            batch.reset(FIRST_ENV, FIRST_ENV)
        assert envs.render(0) is None  # rendering envs can be far slower to step
        assert watched.render(0).shape == (400, 600, 3)


@pytest.mark.filterwarnings("ignore:.*out of date")
def test_a_users_module_is_imported_and_its_task_gets_its_arguments_and_time_limit(own_module):
    task = GymTask("my_tasks:Mine-v2", {"shortest": 50, "longest": 50})
    task.reset(seed=0)
    assert task.unwrapped.shortest == 50
    assert [task.step(0)[3] for _ in range(3)] == [False, False, True]


def test_a_name_without_a_version_is_the_latest(own_module):
    assert GymTask("my_tasks:Mine", {}).unwrapped.spec.id == "Mine-v10"


@pytest.mark.parametrize(
    ("id", "kwargs", "message"),
    [
        ("Cartpole-v1", {}, "Did you mean 'CartPole-v1'"),
        ("ALE/Absent-v5", {}, "Use env=atari"),
        ("no_such_module:Task-v0", {}, "no_such_module.*--config-dir"),
        ("my_tasks:Needy-v0", {}, "cannot be loaded.*a_missing_package"),
        ("CartPole-v1", {"wind": 1}, r"does not take env\.kwargs.*wind"),
    ],
)
def test_a_task_that_cannot_be_made_says_why(id, kwargs, message, own_module):
    with pytest.raises(RlxError, match=message):
        GymTask(id, kwargs)


@pytest.mark.parametrize("kind", [TypeError, KeyError, ImportError])
def test_an_error_in_a_users_constructor_is_left_as_it_is(kind, monkeypatch):
    error = kind("my bug")

    def make(size):
        raise error

    monkeypatch.setitem(gym.registry, "Buggy-v0", gym.envs.registration.EnvSpec("Buggy-v0", make))
    with pytest.raises(kind) as caught:
        GymTask("Buggy-v0", {"size": 3})
    assert caught.value is error and caught.traceback[-1].name == "make"


def test_a_class_that_is_no_gymnasium_env_is_told_of_the_new_api(monkeypatch):
    monkeypatch.setitem(gym.registry, "Old-v0", gym.envs.registration.EnvSpec("Old-v0", object))
    with pytest.raises(RlxError, match=r"old Gym API.*gymnasium\.Env"):
        GymTask("Old-v0", {})
