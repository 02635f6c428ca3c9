import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from rlx.errors import RlxError
from rlx.games.neon.drawing import draw
from rlx.games.neon.rules import AnalogNeon, Neon, Wall


def game_before(open_lanes, position, seconds=0.1):
    game = AnalogNeon("random", np.random.default_rng(0))
    game.track._walls[0] = Wall(2, frozenset(open_lanes))
    game.position, game.time = position, 2 - seconds
    return game


@pytest.mark.parametrize(
    ("wheel", "position"), [(0, 1), (0.5, 1.3), (-1, 0.4), (7, 1.6), (-0.25, 0.85)]
)
def test_the_wheel_sets_the_speed_across_the_road(wheel, position):
    game = game_before({1}, 1, seconds=1)
    game.steer(wheel)
    game.advance(0.2)
    assert game.position == pytest.approx(position)


@pytest.mark.parametrize(("wheel", "edge"), [(-1, 0), (1, 3)])
def test_the_middles_of_the_outer_lanes_stop_the_car(wheel, edge):
    game = game_before({1}, 1, seconds=1.5)
    game.steer(wheel)
    game.advance(1)
    assert game.position == edge


@pytest.mark.parametrize(
    ("open_lanes", "position", "fits"),
    [
        ({1}, 1.24, True),
        ({1}, 1.26, False),
        ({1}, 0.76, True),
        ({1}, 0.74, False),
        ({1, 2}, 1.5, True),
        ({0, 2}, 1, False),
        ({3}, 3, True),
    ],
)
def test_the_whole_car_must_fit_the_opening(open_lanes, position, fits):
    game = game_before(open_lanes, position)
    game.step(0)
    assert game.crashed != fits


@pytest.mark.parametrize(("seconds", "crashed"), [(0.05, False), (0.15, True)])
def test_what_counts_is_where_the_car_is_as_the_wall_arrives(seconds, crashed):
    game = game_before({1}, 1, seconds)
    game.step(1)
    assert game.crashed == crashed


def test_a_driver_who_reads_the_state_never_crashes_and_chance_soon_does():
    env, rng = gym.make("rlx/NeonAnalog-v0", width=320).unwrapped, np.random.default_rng(0)
    env.lazy_pictures = True

    def skilled(game):
        lane = min(game.next_wall.open_lanes, key=lambda lane: abs(lane - game.position))
        return [lane - game.position]

    def score(policy, seed):
        env.reset(seed=seed)
        while not any((step := env.step(policy(env.game)))[2:4]):
            pass
        return step[4]["score"]

    assert min(score(skilled, seed) for seed in range(20)) > 590
    assert np.mean([score(lambda _: rng.uniform(-1, 1, 1), seed) for seed in range(200)]) < 3


def test_the_car_is_drawn_where_it_is():
    keyed, analog = (rules("random", np.random.default_rng(1)) for rules in (Neon, AnalogNeon))
    assert np.array_equal(draw(keyed, 640), draw(analog, 640))
    analog.position += 0.05
    assert not np.array_equal(draw(keyed, 640), draw(analog, 640))


def test_it_is_a_proper_gymnasium_env_that_refuses_nonsense():
    env = gym.make("rlx/NeonAnalog-v0", width=320).unwrapped
    check_env(env)
    for action in ([np.nan], [0, 1]):
        with pytest.raises(RlxError, match="one number from -1 to 1"):
            env.step(action)
