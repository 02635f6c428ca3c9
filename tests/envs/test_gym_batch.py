import gymnasium as gym
import numpy as np
import pytest
from gymnasium.spaces import Box, Dict, Discrete, MultiBinary, MultiDiscrete, Tuple, flatten

from rlx.envs.gym_batch import GymBatch
from tests.toys import Numbered, Static, pictures

FIRST_ENV = np.array([0])


def started(make_env, copies=1):
    envs = GymBatch(make_env)
    envs.resize(copies)
    envs.reset(np.arange(copies), np.arange(copies))
    return envs


@pytest.mark.parametrize(
    ("space", "count"),
    [
        (Discrete(3), 3),
        (Discrete(3, start=-1), 3),
        (MultiDiscrete([2, 3]), 6),
        (MultiDiscrete([[2, 1], [3, 2]], start=[[5, 0], [-1, 1]]), 12),
        (MultiBinary(3), 8),
        (MultiBinary([2, 2]), 16),
        (Tuple([Discrete(2, start=4), MultiBinary(2)]), 8),
        (Dict(move=Discrete(3), fire=Discrete(2)), 6),
    ],
)
@pytest.mark.filterwarnings("ignore:.*multi-dimensional MultiDiscrete")
def test_numbered_actions_reach_the_env_as_each_of_its_own_once(space, count):
    env = Static(action_space=space)
    envs = started(lambda: env)
    assert envs.action_space == Discrete(count)
    for action in range(count):
        envs.step(FIRST_ENV, np.array([action]))
    assert all(action in space for action in env.received)
    assert len({flatten(space, action).tobytes() for action in env.received}) == count


@pytest.mark.parametrize(
    "space",
    [
        Box(0, np.inf, (2,)),
        Box(0, 9, (2,), np.int64),
        MultiBinary(70),
        MultiDiscrete([100, 100]),
        Tuple([Discrete(2), Box(-1, 1)]),
        Tuple([Discrete(100), Discrete(100)]),
    ],
)
def test_actions_that_cannot_be_listed_are_left_as_they_are(space):
    envs, action = GymBatch(lambda: Static(action_space=space)), space.sample()
    assert envs.action_space == space
    assert envs.native_action(action) is action


@pytest.mark.parametrize(
    "space",
    [
        Box(0.1, 0.7, (2, 3)),
        Box(-2, 2, ()),
        Box(np.float64([-1e308, 3]), np.float64([1e308, 3]), dtype=float),
    ],
)
def test_continuous_actions_run_from_minus_one_to_one(space):
    envs = GymBatch(lambda: Static(action_space=space))
    assert envs.action_space == Box(-1, 1, (space.low.size,))
    for value, wanted in ((-1, space.low), (1, space.high), (0, space.low / 2 + space.high / 2)):
        native = envs.native_action(np.full(space.low.size, value, np.float32))
        assert native in space and native == pytest.approx(wanted)


def test_an_env_may_edit_its_action_in_place():
    class Centring(Static):
        def step(self, action):
            action -= 1
            return super().step(action)

    env = Centring(action_space=MultiDiscrete([3, 3]))
    envs = started(lambda: env)
    for _ in range(2):
        envs.step(FIRST_ENV, np.array([0]))
    assert np.array(env.received).tolist() == [[-1, -1], [-1, -1]]


def test_only_the_named_rows_move_and_none_resets_on_its_own():
    envs, indices = started(lambda: Numbered(2, 2), 3), np.array([0, 2])
    envs.step(indices, np.array([1, 2]))
    outcome = envs.step(indices, np.array([0, 2]))
    frames = np.array(envs.observe(np.arange(3)))
    assert frames[:, 1:].tolist() == [[2, 1], [0, 0], [2, 4]]
    assert outcome.terminated.tolist() == (frames[indices, 0] % 2 == 0).tolist()
    assert outcome.truncated.tolist() == (frames[indices, 0] % 2 == 1).tolist()


def test_the_score_is_the_sum_of_the_episodes_rewards():
    envs, indices = started(lambda: Numbered(9, 9), 2), np.arange(2)
    envs.step(indices, indices)
    envs.reset(FIRST_ENV, FIRST_ENV)
    outcome = envs.step(indices, indices)
    assert (outcome.events.tolist(), outcome.scores.tolist()) == ([[1], [2]], [1, 3])


def test_an_envs_own_events_and_score_are_read_through_wrappers():
    class Talkative(Numbered):
        events = ("coin", "fall")
        mirrored_actions = (2, 1, 0)
        action_names = ("up", "rest", "down")
        description = "A talkative toy"

        def step(self, action):
            return *super().step(action)[:4], {"score": 42, "events": {"fall": 3}}

    envs = started(lambda: gym.wrappers.TimeLimit(Talkative(), 1))
    outcome = envs.step(FIRST_ENV, FIRST_ENV)
    assert dict(zip(envs.events, *outcome.events, strict=True)) == {
        "reward": 1,
        "coin": 0,
        "fall": 3,
    }
    assert (outcome.scores[0], outcome.truncated[0]) == (42, True)
    assert (envs.mirrored_actions, envs.description) == ((2, 1, 0), "A talkative toy")
    assert envs.action_names == ("up", "rest", "down")


def test_an_env_that_cannot_render_shows_its_observation_if_that_is_a_picture():
    envs = started(lambda: Static(pictures(4, 4, 3)))
    np.testing.assert_array_equal(envs.render(0), envs.observe(FIRST_ENV)[0])
    assert started(Numbered).render(0) is None


def test_closing_reaches_every_copy():
    closed = []
    started(lambda: Static(close=lambda: closed.append(True)), 3).close()
    assert len(closed) == 3
