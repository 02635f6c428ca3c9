import numpy as np
import pygame
import pytest

from rlx.games.neon import play as neon_play
from rlx.games.neon.drawing import draw
from rlx.games.neon.rules import AnalogNeon, Neon
from rlx.games.window import Window


@pytest.fixture
def run(monkeypatch):
    """Plays one (keys, seconds) pair a frame, then Escape. Returns what each frame showed."""
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")

    def run(script, rules=Neon):
        script, shown, state = iter(script), [], {}
        show = Window.show

        def draw_and_note(game, width):
            state.update(vars(game))
            state["clean"] = draw(game, width)
            return state["clean"].copy()

        def show_and_press(window, frame):
            show(window, frame)
            shown.append({**state, "frame": frame, "title": pygame.display.get_caption()[0]})
            keys, seconds = next(script, ([pygame.K_ESCAPE], 0))
            for key in keys:
                pygame.event.post(pygame.Event(pygame.KEYDOWN, key=key))
            return seconds

        monkeypatch.setattr(neon_play, "draw", draw_and_note)
        monkeypatch.setattr(Window, "show", show_and_press)
        neon_play.play(rules, "random", 320, seed=0)
        return shown

    return run


def test_each_key_press_moves_one_lane(run):
    presses = [[pygame.K_d], [], [pygame.K_RIGHT], [pygame.K_a, pygame.K_LEFT], [pygame.K_x]]
    shown = run((keys, 0.01) for keys in presses)
    assert [frame["lane"] for frame in shown] == [1, 2, 2, 3, 1, 1]
    assert shown[0]["title"] == "rlx Neon"
    assert not pygame.display.get_init()


def test_a_key_turns_the_wheel_for_as_long_as_it_is_down(run):
    shown = run([([pygame.K_d], 0.1), ([], 0.1), ([pygame.K_LEFT], 0.5), ([], 0.2)], AnalogNeon)
    assert [frame["position"] for frame in shown] == pytest.approx([1, 1, 1.3, 1.3, 0.7])


def test_enter_restarts_only_after_a_crash(run):
    shown = run([([pygame.K_RETURN], 1), ([], 100), ([pygame.K_d], 1), ([pygame.K_RETURN], 1)])
    assert [frame["crashed"] for frame in shown] == [False, False, True, True, False]
    assert shown[1]["time"] == pytest.approx(shown[0]["time"] + 1)
    assert shown[-1]["time"] < 1 / 3


def test_the_score_is_written_in_a_top_corner_only(run):
    (shown,) = run([])
    rows, columns = np.nonzero((shown["frame"] != shown["clean"]).any(axis=2))
    assert rows.max() < 0.15 * 180 and columns.max() < 0.4 * 320


@pytest.mark.parametrize(("seconds", "score"), [(0.2, 0), (2.1, 0), (2.4, 1), (212.2, 594)])
def test_the_score_counts_mean_steps_after_the_first_wall(seconds, score):
    game = Neon("random", np.random.default_rng(0))
    game.time = seconds
    assert neon_play.score(game) == score
