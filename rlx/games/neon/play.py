"""Neon in real time, for a person or for an agent that watches the screen and presses keys."""

import numpy as np
import pygame

from rlx.games.neon.drawing import draw, frame_size, lettering
from rlx.games.neon.rules import (
    FIRST_WALL_SECONDS,
    MEAN_STEP_SECONDS,
    Action,
    AnalogNeon,
    Neon,
    TrackKind,
)
from rlx.games.window import Window

TITLE = "rlx Neon"
FRAMES_PER_SECOND = 60
LEFT = (pygame.K_a, pygame.K_LEFT)
RIGHT = (pygame.K_d, pygame.K_RIGHT)
RESTART = (pygame.K_RETURN, pygame.K_KP_ENTER)


def play(
    rules: type[Neon], track: TrackKind, width: int, seed: int | None, *, show_score: bool = True
) -> None:
    """Open a window and run the game until the player presses Escape or closes it."""
    rng = np.random.default_rng(seed)
    game = rules(track, rng)
    draw(game, width)  # paints the scenery now, before the clock runs
    best = 0
    with Window(TITLE, frame_size(width), FRAMES_PER_SECOND) as window:
        while window.poll():
            if game.crashed and any(key in RESTART for key in window.pressed):
                game = rules(track, rng)
            _steer(game, window)
            best = max(best, score(game))
            frame = draw(game, width)
            if show_score:
                _write_in_corner(frame, f"SCORE {score(game)}    BEST {best}")
            game.advance(window.show(frame))


def _steer(game: Neon, window: Window) -> None:
    """A press changes lane. The wheel is at full lock for as long as a key is held."""
    if isinstance(game, AnalogNeon):
        game.steer(window.held(*RIGHT) - window.held(*LEFT))
        return
    for key in window.pressed:
        if key in LEFT + RIGHT:
            game.steer(Action.LEFT if key in LEFT else Action.RIGHT)


def score(game: Neon) -> int:
    """Time survived after the first wall, counted in an agent's steps so that the two compare."""
    return int(max(0, game.time - FIRST_WALL_SECONDS) / MEAN_STEP_SECONDS)


def _write_in_corner(frame: np.ndarray, text: str) -> None:
    height, width = frame.shape[:2]
    label = lettering(text, max(0.06 * height, 8), (235, 245, 255))
    canvas = pygame.image.frombuffer(frame.data, (width, height), "RGB")
    canvas.blit(label, (0.03 * height, 0.03 * height))
