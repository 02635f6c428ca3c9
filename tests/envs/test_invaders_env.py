import subprocess
import sys

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from rlx.envs.invaders import Invaders, InvadersEnv
from rlx.errors import RlxError
from rlx.games.invaders import drawing


def started(seeds, **settings):
    batch, indices = Invaders(**settings), np.arange(len(seeds))
    batch.resize(len(seeds))
    batch.reset(indices, np.array(seeds))
    return batch, indices


@pytest.mark.parametrize("observation", ["egocentric", "blog", "pixels"])
def test_an_episode_depends_on_its_seed_and_actions_alone(observation):
    seed, rng = 2**63 - 1, np.random.default_rng(0)
    alone, only = started([seed], observation=observation)
    crowd, indices = started([1, 2, 3], observation=observation)
    for _ in range(100):
        crowd.step(indices, np.full(3, 3))
    last = indices[2:]
    crowd.reset(last, np.array([seed]))
    for step in range(100):
        if step == 50:
            crowd.resize(5)
            crowd.reset(indices[:1], np.array([seed]))
        some = indices[rng.integers(3) :]
        actions = rng.integers(4, size=len(some))
        expected, outcome = alone.step(only, actions[-1:]), crowd.step(some, actions)
        assert all(
            np.array_equal(a[0], b[-1]) for a, b in zip(expected[:4], outcome[:4], strict=True)
        )
        assert np.array_equal(alone.observe(only)[0], crowd.observe(last)[0])
    assert alone.observe(only)[0] in alone.observation_space
    assert not np.array_equal(*crowd.observe(indices[1:]))


@pytest.mark.parametrize(
    ("settings", "size"),
    [
        ({}, 115),
        ({"observation": "blog"}, 24),
        ({"observation": "blog", "own_lasers": 0, "enemy_lasers": 20}, 35),
    ],
)
def test_features_stay_inside_their_space(settings, size):
    batch, indices = started(range(64), **settings)
    space, rng = batch.observation_space, np.random.default_rng(0)
    for _ in range(300):
        features = batch.observe(indices)
        assert (features.shape, features.dtype) == ((64, size), np.float32)
        assert ((space.low <= features) & (features <= space.high)).all()
        batch.step(indices, np.where(rng.random(64) < 0.6, indices % 4, 3))  # some hug the walls


def test_the_events_of_an_episode_add_up():
    batch, indices = started([0])
    outcomes = [batch.step(indices, np.array([3]))]
    while not outcomes[-1].terminated[0]:
        outcomes.append(batch.step(indices, np.array([3])))
    columns = np.concatenate([outcome.events for outcome in outcomes]).T
    events = dict(zip(batch.events, columns, strict=True))

    assert events["reward"] == pytest.approx(
        0.0001 * events["alive"]
        + 0.5 * (events["enemy_hit"] - events["player_hit"])
        + events["enemy_killed"]
        - events["death"]
    )
    assert (events["player_hit"].sum(), events["death"].sum()) == (9, 1)
    assert events["enemy_killed"].sum() == outcomes[-1].scores[0] > 0
    assert (events["alive"][:-1] == 4).all() and events["alive"][-1] < 4
    assert np.array_equal(events["potential_after"][:-1], events["potential_before"][1:])
    assert events["potential_after"].std() > 0.1 and events["potential_after"][-1] == 0


def test_an_episode_is_truncated_after_4500_steps():
    env = InvadersEnv()
    env.reset(seed=0)
    env._batch._games["health"] = 1000
    ends = [env.step(2)[2:4] for _ in range(4500)]
    assert ends == [(False, False)] * 4499 + [(False, True)]


def test_the_panel_keeps_each_rows_high_score_and_episode():
    batch, indices = started([0, 1])
    for _ in range(300):
        scores = batch.step(indices, np.array([3, 2])).scores
    assert scores[0] > 0
    for _ in range(2):
        batch.reset(indices[:1], np.array([5]))
    assert np.array_equal(batch.render(0), drawing.draw_window(batch._games[0], int(scores[0]), 3))
    assert np.array_equal(batch.render(1), drawing.draw_window(batch._games[1], 0, 1))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"observation": "pixel"}, "Did you mean 'pixels'"),
        ({"own_lasers": -1}, "own_lasers=-1"),
        ({"enemy_lasers": 10**9}, "enemy_lasers=1000000000"),
        ({"render_mode": "human"}, "render_mode='human'"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(RlxError, match=message):
        InvadersEnv(**settings)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("settings", [{}, {"observation": "egocentric"}, {"observation": "pixels"}])
def test_gymnasium_accepts_the_env(settings):
    env = gym.make("rlx/Invaders-v0", render_mode="rgb_array", **settings)
    check_env(env.unwrapped)
    env.reset(seed=0)
    assert env.render().shape == (500, 850, 3)


def test_the_gymnasium_env_is_one_row_of_the_batch():
    env = gym.make("rlx/Invaders-v0")
    batch, indices = started([7], observation="blog")
    assert env.reset(seed=7)[1] == {"score": 0}
    for _ in range(300):
        observation, reward, _, _, info = env.step(3)
        outcome = batch.step(indices, np.array([3]))
        assert np.array_equal(observation, batch.observe(indices)[0])
        assert info["events"] == dict(zip(batch.events, outcome.events[0], strict=True))
        assert (reward, info["score"]) == (outcome.events[0, 0], outcome.scores[0])
    assert not np.array_equal(env.reset()[0], env.reset()[0])


def test_features_need_no_pygame():
    code = (
        "import sys; from rlx.envs.invaders import InvadersEnv\n"
        "env = InvadersEnv(); env.reset(); env.step(3); print('pygame' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


def test_only_the_blogs_features_read_the_laser_counts():
    assert set(Invaders("egocentric").unused_settings()) == {"own_lasers", "enemy_lasers"}
    assert Invaders("blog").unused_settings() == {}
