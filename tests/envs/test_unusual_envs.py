import gymnasium as gym
import numpy as np
import pytest
import torch
from gymnasium import wrappers
from gymnasium.spaces import Box, Dict, Discrete, MultiBinary, MultiDiscrete, Text, Tuple

from rlx.envs.batch import FIRST_ENV
from rlx.envs.gym_batch import GymBatch
from rlx.errors import RlxError


class Scripted(gym.Env):
    """Starts with a sample of its space, then returns the same thing from every step."""

    action_space = Discrete(2)

    def __init__(self, space=None, seen=0, reward=3, over=False, info=None):
        self.observation_space = Discrete(2) if space is None else space
        self.result = seen, reward, over, False, info or {}

    def reset(self, *, seed=None, options=None):
        return self.observation_space.sample(), {}

    def step(self, action):
        return self.result


def play(env, steps=1):
    envs = GymBatch(lambda: env)
    envs.reset(FIRST_ENV, FIRST_ENV)
    outcomes = [envs.step(FIRST_ENV, FIRST_ENV) for _ in range(steps)]
    return outcomes[-1], envs.observe(FIRST_ENV)[0]


@pytest.mark.parametrize(
    "form",
    [np.float32, np.atleast_1d, np.atleast_2d, lambda x: torch.tensor([x], requires_grad=True)],
)
def test_rewards_flags_and_scores_may_be_arrays_or_tensors(form):
    info = {"score": form(7.0)}
    outcome, _ = play(Scripted(reward=form(2.0), over=form(1.0), info=info))
    assert (outcome.events.tolist(), outcome.scores.tolist()) == ([[2]], [7])
    assert outcome.terminated.tolist() == [True] and outcome.infos[0] is info


@pytest.mark.parametrize("value", [np.nan, np.inf, None, "1", [1, 2], {}])
def test_a_reward_or_score_that_is_no_finite_number_is_named(value):
    with pytest.raises(RlxError, match="reward="):
        play(Scripted(reward=value))
    with pytest.raises(RlxError, match=r'info\["score"\]='):
        play(Scripted(info={"score": value}))


@pytest.mark.parametrize(
    ("space", "given"),
    [
        (Box(0, 9, (2,)), torch.tensor([1.0, 0], requires_grad=True)),
        (Box(0, 0.5, (2,)), [1, 0]),
        (Box(0, 255, (2,), np.uint8), np.array([1.0, 0])),
        (Box(0, 1, (2,), np.bool_), [1, 0]),
        (MultiBinary(2), np.array([[True, False]])),
    ],
)
def test_an_observation_in_another_form_becomes_an_array(space, given):
    seen = play(Scripted(space, given))[1]
    assert isinstance(seen, np.ndarray) and seen.tolist() == [1, 0]


@pytest.mark.parametrize(
    ("space", "good", "bad", "message"),
    [
        (Box(0, 255, (2,), np.uint8), [0, 0], np.array([0, 0.5]), "0.5 as float64.*uint8"),
        (Box(0, 255, (2,), np.uint8), [0, 0], np.array([0, 300]), "0 to 300"),
        (Box(0, 1, (2,)), [0, 0], np.zeros(3, np.float32), r"shape \[3\].*\[2\]"),
        (Box(0, 1, (2,)), [0, 0], None, "None.*numbers"),
        (Discrete(3), 2, 3, r"is 3 .*Discrete\(3\)"),
        (Discrete(3), 2, 0.5, r"is 0\.5 "),
        (MultiDiscrete([2, 2]), [1, 1], np.array([2, 0]), "MultiDiscrete"),
        (Tuple([Discrete(2)]), (1,), (2,), r"observation\[0\]"),
        (Dict(a=Discrete(2)), {"a": 0}, {"b": 0}, r"dict of \['a'\]"),
        (Dict(say=Text(9)), {"say": "go"}, {"say": "go on"}, "'say'.*FilterObservation"),
    ],
)
def test_an_observation_that_breaks_its_space_is_refused_at_any_step(space, good, bad, message):
    env = Scripted(space, good)
    envs = GymBatch(lambda: env)
    envs.reset(FIRST_ENV, FIRST_ENV)
    envs.step(FIRST_ENV, FIRST_ENV)
    env.result = bad, *env.result[1:]
    with pytest.raises(RlxError, match=message):
        envs.step(FIRST_ENV, FIRST_ENV)


def test_the_first_integers_must_lie_within_their_bounds():
    with pytest.raises(RlxError, match="0 to 255"):
        play(Scripted(Box(0, 1, (2,), np.uint8), np.uint8([0, 255])))


@pytest.mark.parametrize("wrap", [lambda env: env, wrappers.RecordEpisodeStatistics])
@pytest.mark.parametrize(
    ("method", "old", "symptom"),
    [
        ("step", lambda action: (0, 1.0, False, {}), "4 values"),
        ("reset", lambda seed=None, options=None: np.zeros(3), "does not return"),
        ("reset", lambda seed=None, options=None: 0, "does not return"),
    ],
)
def test_the_old_gym_api_is_recognised(method, old, symptom, wrap):
    env = Scripted()
    setattr(env, method, old)
    with pytest.raises(RlxError, match=f"old Gym API.*{symptom}"):
        play(wrap(env))


def test_a_reset_without_a_seed_is_the_old_api():
    class Old(Scripted):
        def reset(self):
            return 0

    with pytest.raises(RlxError, match=r"old Gym API.*`seed`"):
        play(wrappers.TimeLimit(Old(), 5))


def test_a_users_own_unpacking_error_is_not_taken_for_the_old_api():
    class Buggy(Scripted):
        def step(self, action):
            _, _, _, _, _ = self.result[:4]

    with pytest.raises(ValueError, match="got 4"):
        play(Buggy())


def test_a_free_text_field_is_left_out_and_the_description_says_so():
    class Mission(gym.Space):
        def sample(self, **_):
            return "find the key"

    space = Dict(facing=Discrete(4), mission=Mission(dtype=str))
    env = Scripted(space, {"facing": 2, "mission": "open the door"})
    assert play(env)[1] == {"facing": 2}
    assert "'mission' left out" in GymBatch(lambda: env).description


class Bonus(gym.RewardWrapper):
    def reward(self, reward):
        return reward + 1


@pytest.mark.parametrize(
    ("wrap", "score"),
    [
        (wrappers.NormalizeReward, 12),
        (lambda env: wrappers.RecordEpisodeStatistics(wrappers.NormalizeReward(env)), 12),
        (lambda env: wrappers.TimeLimit(Bonus(wrappers.RecordEpisodeStatistics(env)), 4), 12),
        (lambda env: wrappers.ClipReward(env, -1, 1), 12),
        (lambda env: wrappers.TransformReward(env, lambda reward: reward / 10), 12),
        (lambda env: wrappers.TransformReward(env, lambda reward: -reward), -12),
        (lambda env: wrappers.NormalizeReward(Bonus(env)), 16),
        (Bonus, 16),
    ],
)
def test_the_score_is_the_true_return_unless_the_user_shaped_it(wrap, score):
    outcome, _ = play(wrap(Scripted(reward=3)), steps=4)
    assert outcome.scores.tolist() == [score]
    assert outcome.events[0, 0] != 3  # learning still gets the wrapper's reward


def test_a_return_that_the_env_recorded_itself_is_the_score():
    assert play(Scripted(over=True, info={"episode": {"r": 40}}))[0].scores.tolist() == [40]
