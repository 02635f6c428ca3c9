import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rlx.games.neon.camera import CAR_LENGTH, SPEED, Camera
from rlx.games.neon.drawing import HUE_SECONDS, PULSE_SECONDS, draw
from rlx.games.neon.rules import Action, Neon, Wall


def scene(seed, lane=1, seconds_to_wall=1.0):
    """The hue and the pulse differ with the seed."""
    game = Neon("random", np.random.default_rng(seed))
    game.lane, game.time = lane, 2 - seconds_to_wall
    return game


def distance(first, second):
    histograms = [
        cv2.calcHist([frame], [0, 1, 2], None, [8] * 3, [0, 256] * 3) for frame in (first, second)
    ]
    return cv2.compareHist(*histograms, cv2.HISTCMP_BHATTACHARYYA)


def difference(first, second):
    return cv2.absdiff(first, second).max(axis=2)


def test_drawing_is_a_pure_function_of_the_game():
    first = draw(scene(0), 640)
    expected = first.copy()
    first[:] = 0
    draw(scene(1, lane=3), 640)
    assert np.array_equal(draw(scene(0), 640), expected)


def test_the_hue_drifts_through_the_whole_wheel():
    game, hues = scene(0), set()
    for game.time in np.linspace(0, HUE_SECONDS, 72):
        sky = draw(game, 320)[50:60, :60].mean(axis=(0, 1), keepdims=True).astype(np.uint8)
        hues.add(cv2.cvtColor(sky, cv2.COLOR_RGB2HSV)[0, 0, 0] // 15)
    assert hues == set(range(12))


@pytest.mark.parametrize("seed", range(4))
def test_the_brightness_pulses_by_a_fifth(seed):
    game, brightness = scene(seed), []
    for game.scenery_offset in np.linspace(0, PULSE_SECONDS, 12):
        brightness.append(draw(game, 320).mean())
    assert min(brightness) < 0.8 * max(brightness)


def test_the_grid_moves():
    game = scene(0)
    before = draw(game, 640)
    game.scenery_offset += PULSE_SECONDS  # the same brightness and hue
    assert difference(before, draw(game, 640))[300:, :100].max() > 60


def test_the_game_over_screen_is_always_alike_and_unlike_play():
    games = [scene(seed, seed % 4) for seed in range(40)]
    playing = [draw(game, 640) for game in games]
    for game in games:
        game.advance(100)
    reference, *others = (draw(game, 640) for game in games)
    assert max(distance(reference, frame) for frame in others) < 0.02
    assert min(distance(reference, frame) for frame in playing) > 0.5


def test_a_slide_is_over_well_within_a_step():
    game, settled = scene(0), scene(0, lane=2)
    game.steer(Action.RIGHT)
    assert not np.array_equal(draw(game, 640), draw(settled, 640))
    game.advance(0.13)
    settled.advance(0.13)
    assert np.array_equal(draw(game, 640), draw(settled, 640))


@pytest.mark.parametrize("lane", range(4))
def test_a_mirrored_game_gives_the_mirrored_frame(lane):
    game, mirrored = scene(lane, lane, 0.4), scene(lane, 3 - lane, 0.4)
    mirrored.track._walls = [
        Wall(wall.arrival, frozenset(3 - opening for opening in wall.open_lanes))
        for wall in game.track.between(0, 20)
    ]
    unlike = difference(draw(game, 640), cv2.flip(draw(mirrored, 640), 1)) > 16
    assert unlike.mean() < 0.002  # the rounding of the blocks' edges


@pytest.mark.parametrize("seconds_to_wall", [1.5, 1.0, 0.5, 0.2])
def test_the_papers_filter_keeps_the_car_and_the_coming_wall(seconds_to_wall):
    camera, top, left = Camera(640, 360), 194, 128

    def share_of_white(crop, lane, depth):
        x0, y0 = camera.project(lane - 1.75, 0.16, depth)
        x1, y1 = camera.project(lane - 1.25, 0.05, depth)
        assert left <= x0 and x1 < 512 and top <= y0 and y1 < 288
        rows, columns = (
            slice(int(y0) - top, int(y1) - top + 1),
            slice(int(x0) - left, int(x1) - left),
        )
        return (crop[rows, columns] > 0).mean()

    for seed in range(60):
        game = scene(seed, seed % 4, seconds_to_wall)
        grey = cv2.cvtColor(draw(game, 640), cv2.COLOR_RGB2GRAY)[top:288, left:512]
        _, crop = cv2.threshold(grey, 0, 255, cv2.THRESH_TRIANGLE)
        depth = 1 + CAR_LENGTH + SPEED * seconds_to_wall
        for lane in range(4):
            assert (share_of_white(crop, lane, 1) > 0.5) == (lane == game.lane), seed
            closed = lane not in game.next_wall.open_lanes
            assert (share_of_white(crop, lane, depth) > 0.6) == closed, seed


@settings(max_examples=40, deadline=None, derandomize=True, database=None)
@given(st.data(), st.sampled_from([160, 640, 853]), st.integers(0, 12))
def test_a_part_is_drawn_as_it_is_in_the_whole(data, width, steps):
    game = Neon("random", np.random.default_rng(data.draw(st.integers(0, 99))))
    for step in range(steps):
        game.step(step % 3)
    whole = draw(game, width)
    starts = [data.draw(st.integers(0, side - 1)) for side in whole.shape[:2]]
    rows, columns = (slice(start, start + data.draw(st.integers(1, 400))) for start in starts)
    assert np.array_equal(draw(game, width, rows, columns), whole[rows, columns])
