import itertools
import random

import gymnasium as gym
import numpy as np
import pytest
from gymnasium import wrappers

from rlx.envs.batch import FIRST_ENV
from rlx.envs.gym_batch import GymBatch
from rlx.envs.statistics import load_statistics
from rlx.errors import RlxError
from tests.toys import Numbered


def sharing(draw):
    """An env class whose copies keep their time in one place."""
    world = {}

    class Shared(Numbered):
        time = property(lambda _: world["time"], lambda _, time: world.update(time=time))

        def length(self, tag):
            return 6

        def frame(self):
            return np.float32([draw(), self.time, 0])

    return Shared


def drawing(draw):
    class Drawing(Numbered):
        def frame(self):
            return np.float32([draw(), self.time, 0])

    return Drawing


def with_one_port(taken_in):
    owners = []

    class Simulator(Numbered):
        metadata = {"render_modes": ["rgb_array"]}  # noqa: RUF012

        def __init__(self, render_mode=None):
            super().__init__()
            self.render_mode = render_mode
            if taken_in == "constructor":
                self.connect()

        def connect(self):
            if owners and owners != [self]:
                raise OSError("port 5555 is taken")
            owners[:] = [self]

        def reset(self, **options):
            self.connect()
            return super().reset(**options)

        def render(self):
            return np.zeros((4, 4, 3), np.uint8)

        def close(self):
            if self in owners:
                owners.clear()

    return Simulator


@pytest.mark.parametrize("draw", [int, random.random, itertools.count().__next__])
def test_copies_that_share_a_world_are_told_from_copies_that_share_only_chance(draw):
    assert "share one world" in GymBatch(sharing(draw)).single_copy()
    assert GymBatch(drawing(draw)).single_copy() is None


@pytest.mark.parametrize("taken_in", ["constructor", "reset"])
def test_an_env_with_one_port_plays_and_is_filmed_on_one_copy(taken_in):
    envs = GymBatch(with_one_port(taken_in))
    assert "port 5555 is taken" in envs.single_copy()
    envs.reset(FIRST_ENV, FIRST_ENV)
    with envs.watched() as watched:
        watched.reset(FIRST_ENV, FIRST_ENV)
        assert watched.render(0).shape == (4, 4, 3)
    envs.reset(FIRST_ENV, FIRST_ENV)
    assert envs.step(FIRST_ENV, FIRST_ENV).scores.tolist() == [1]


def test_the_probe_moves_neither_the_global_streams_nor_the_statistics():
    envs = GymBatch(lambda: wrappers.NormalizeObservation(drawing(random.random)()))
    before = random.getstate(), np.random.get_state(), envs.state_dict()  # noqa: NPY002
    assert envs.single_copy() is None
    after = random.getstate(), np.random.get_state(), envs.state_dict()  # noqa: NPY002
    np.testing.assert_equal(after, before)


def normalised(render_mode=None):
    env = gym.make("CartPole-v1", render_mode=render_mode)
    return wrappers.NormalizeReward(wrappers.NormalizeObservation(env))


def first_step(envs):
    envs.reset(FIRST_ENV, FIRST_ENV)
    return envs.step(FIRST_ENV, FIRST_ENV).events[0, 0], envs.observe(FIRST_ENV)[0]


@pytest.fixture
def trained():
    envs, indices = GymBatch(normalised), np.arange(3)
    envs.resize(3)
    envs.reset(indices, indices)
    for _ in range(5):
        envs.step(indices, indices % 2)
    return envs


def test_all_copies_feed_one_set_of_statistics_except_while_frozen(trained):
    def counts():
        return {key: round(one["count"]) for key, one in trained.state_dict().items()}

    with trained.frozen():
        with trained.frozen():
            first_step(trained)
        first_step(trained)
    assert counts() == {"obs_rms.0": 18, "return_rms.0": 15}
    first_step(trained)
    assert counts() == {"obs_rms.0": 20, "return_rms.0": 16}


def test_scoring_filming_and_a_users_own_env_all_see_the_same_statistics(trained):
    with trained.frozen():
        expected = first_step(trained)
    with trained.watched() as watched:
        np.testing.assert_equal(first_step(watched), expected)

    scoring = GymBatch(normalised)
    scoring.load_state_dict(trained.state_dict())
    with scoring.frozen():
        np.testing.assert_equal(first_step(scoring), expected)

    own = wrappers.TimeLimit(normalised(), 9)
    load_statistics(own, trained.state_dict())
    own.reset(seed=0)
    observation, reward, *_ = own.step(0)
    np.testing.assert_equal((reward, observation), expected)


def test_a_run_that_stored_no_statistics_estimates_them_while_it_plays(trained):
    before = trained.state_dict()
    trained.load_state_dict({})
    np.testing.assert_equal(trained.state_dict(), before)
    with trained.frozen():
        first_step(trained)
    assert round(trained.state_dict()["obs_rms.0"]["count"]) == 20


def test_statistics_do_not_load_into_an_env_without_the_wrappers(trained):
    with pytest.raises(RlxError, match=r"obs_rms.*has none"):
        load_statistics(gym.make("CartPole-v1"), trained.state_dict())
