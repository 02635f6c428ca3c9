import sys
from importlib.util import find_spec

import numpy as np
import pytest

from rlx.envs.atari import Atari
from rlx.errors import RlxError
from tests.commands import unavailable
from tests.toys import pictures

NOOP = 0


@pytest.fixture(scope="module", autouse=True)
def ale():
    if find_spec("ale_py") is None:
        unavailable("ale_py is not installed")


def make(id="Breakout", **changes):
    standard = {"frame_skip": 4, "noop_max": 30, "sticky_actions": 0, "episodic_life": True}
    return Atari(id, **standard | changes)


@pytest.fixture(scope="module")
def breakout():
    with make() as env:
        yield env


def test_a_step_is_four_frames_shown_as_84_by_84_grey(breakout):
    _, before = breakout.reset(seed=0)
    frame, *_, after = breakout.step(NOOP)
    assert after["episode_frame_number"] - before["episode_frame_number"] == 4
    assert breakout.observation_space == pictures(84, 84)
    assert frame in breakout.observation_space
    assert breakout.render().shape == (210, 160, 3)


def test_starts_are_delayed_by_a_random_number_of_no_ops(breakout):
    breakout.reset(seed=0)
    delays = {breakout.reset()[1]["episode_frame_number"] - 4 for _ in range(6)}
    assert len(delays) > 1
    assert delays <= set(range(1, 31))


def idle_game(env):
    """The lost lives that each step reports, over a whole game without a move."""
    env.reset(seed=0)
    reported = []
    for _ in range(1000):
        *_, terminated, _, info = env.step(NOOP)
        reported.append(info["events"]["life_lost"])
        if terminated:
            return reported
    pytest.fail("The ball was never served.")


def test_the_ball_is_served_for_each_life_and_an_episode_is_the_whole_game(breakout):
    assert sum(idle_game(breakout)) == 5


def test_without_episodic_life_no_lost_life_is_reported():
    assert not any(idle_game(make("ALE/Breakout-v5", episodic_life=False)))


def test_a_seed_and_its_actions_repeat_an_episode_even_with_sticky_actions():
    env = make(sticky_actions=0.25)
    assert env.unwrapped.ale.getFloat("repeat_action_probability") == 0.25
    actions = np.random.default_rng(0).integers(4, size=40)
    first, again = (
        [env.reset(seed=7)[0], *(env.step(action)[0] for action in actions)] for _ in range(2)
    )
    np.testing.assert_array_equal(first, again)


def test_a_game_without_a_no_op_action_starts_without_a_random_delay():
    env = make("Backgammon")
    env.reset(seed=0)
    assert len({env.reset()[1]["episode_frame_number"] for _ in range(4)}) == 1


def test_a_misspelt_game_gets_a_suggestion():
    with pytest.raises(RlxError, match="Did you mean 'ALE/Breakout-v5'"):
        make("Brekout")


def test_without_ale_the_error_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "ale_py", None)
    with pytest.raises(RlxError, match=r"pip install.*\[atari\]"):
        make()


def test_with_sticky_actions_a_fixed_policy_plays_a_new_game_for_each_seed():
    env = make(sticky_actions=0.25, noop_max=0)

    def game(seed):
        env.reset(seed=seed)
        return b"".join(env.step(2 + time // 3 % 2)[0].tobytes() for time in range(40))

    games = [game(seed) for seed in (0, 1, 2, 0)]
    assert len(set(games)) == 3 and games[0] == games[3]
