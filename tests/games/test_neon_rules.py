from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rlx.errors import RlxError
from rlx.games.neon.rules import Action, Neon, Track


def new_game(seed=0, track="random"):
    return Neon(track, np.random.default_rng(seed))


def walls(track, count=30):
    return [track[index] for index in range(count)]


def test_walls_come_at_two_seconds_and_then_at_uniform_gaps():
    arrivals = [wall.arrival for wall in walls(Track(1), 2000)]
    gaps = np.diff(arrivals)
    assert arrivals[0] == 2.0
    assert 1.2 <= gaps.min() < 1.21 and 1.59 < gaps.max() <= 1.6
    assert gaps.mean() == pytest.approx(1.4, abs=0.01)


def test_one_and_two_openings_are_equally_likely():
    openings = [wall.open_lanes for wall in walls(Track(2), 5000)]
    assert {len(lanes) for lanes in openings} == {1, 2}
    assert len(set(openings)) == 4 + 6
    assert np.mean([len(lanes) for lanes in openings]) == pytest.approx(1.5, abs=0.02)


def test_every_opening_is_within_two_lanes_of_one_in_the_next_wall():
    openings = [{1}, *(wall.open_lanes for wall in walls(Track(3), 2000))]
    moves = {
        min(abs(old - new) for new in after)
        for before, after in pairwise(openings)
        for old in before
    }
    assert moves == {0, 1, 2}


def test_a_move_is_instant_and_stops_at_the_edge():
    game, lanes = new_game(), []
    for action in [2, 0, 0, 1, 1, 1, 1]:
        game.steer(action)
        lanes.append(game.lane)
    assert lanes == [1, 0, 0, 1, 2, 3, 3]


@pytest.mark.parametrize("lane", range(4))
def test_the_car_crashes_when_its_lane_is_closed_as_the_wall_arrives(lane):
    game = new_game()
    game.lane, wall = lane, game.next_wall
    game.advance(1.999 - game.time)
    assert not game.crashed and game.walls_passed == 0
    game.advance(0.002)
    assert game.crashed == (lane not in wall.open_lanes)
    assert game.walls_passed == (lane in wall.open_lanes)


@settings(derandomize=True, deadline=None, database=None)
@given(st.integers(0, 1000), st.integers(1, 200))
def test_the_frame_rate_does_not_change_the_outcome(seed, pieces):
    at_once, in_pieces = new_game(seed), new_game(seed)
    at_once.advance(6)
    for _ in range(pieces):
        in_pieces.advance(6 / pieces)
    assert (at_once.crashed, at_once.walls_passed) == (in_pieces.crashed, in_pieces.walls_passed)
    assert at_once.time == pytest.approx(in_pieces.time)


def test_nothing_moves_after_a_crash():
    game = new_game()
    game.advance(100)
    before = game.time, game.lane, game.walls_passed
    game.step(Action.RIGHT)
    assert game.crashed and (game.time, game.lane, game.walls_passed) == before


def test_timing_is_loose_even_on_the_fixed_track():
    games = [new_game(seed, "fixed") for seed in range(300)]
    starts = np.array([game.time for game in games])
    for game in games:
        game.step(Action.STAY)
    jitter = np.array([game.time for game in games]) - starts - 1 / 3
    assert 0 <= starts.min() < 0.01 and 0.32 < starts.max() <= 1 / 3
    assert 0 <= jitter.min() < 0.002 and 0.038 < jitter.max() <= 0.040
    assert np.ptp([game.start_hue for game in games]) > 0.95


def test_only_the_fixed_track_repeats():
    assert walls(new_game(1, "fixed").track) == walls(new_game(2, "fixed").track)
    assert walls(new_game(1).track) != walls(new_game(2).track)


def test_looking_ahead_changes_neither_the_track_nor_the_timing():
    curious, blind = new_game(), new_game()
    walls(curious.track, 100)
    for game in (curious, blind):
        game.step(Action.STAY)
    assert curious.time == blind.time
    assert walls(curious.track) == walls(blind.track)


def test_an_unknown_track_is_refused():
    with pytest.raises(RlxError, match="Did you mean 'fixed'"):
        new_game(track="fixd")
