"""Space Invaders for a person, by the agent's rules: one action a tick."""

import numpy as np
import pygame

from rlx.games.invaders import rules
from rlx.games.invaders.drawing import WINDOW_SIZE, draw_window
from rlx.games.window import Window


def play(seed: int | None) -> None:
    """A and D or the arrows move, Space shoots, Enter restarts a finished game, Escape quits."""
    seeds = np.random.default_rng(seed)
    games, indices = rules.new_games(1), np.arange(1)
    game = games[0]
    rules.advance(games, indices, np.array([rules.STAY]), 0)  # compile before the window opens
    rules.reset(games, indices, seeds.integers(2**63, size=1))
    high_score, episode = 0, 1
    with Window("rlx Space Invaders", WINDOW_SIZE, rules.TICKS_PER_SECOND) as window:
        while window.poll():
            if not rules.is_over(game):
                rules.advance(games, indices, np.array([_action(window, game)]), 1)
            elif window.held(pygame.K_RETURN, pygame.K_KP_ENTER):
                high_score, episode = max(high_score, rules.score(game)), episode + 1
                rules.reset(games, indices, seeds.integers(2**63, size=1))
            window.show(draw_window(game, high_score, episode, _banner(game)))


def _action(window: Window, game: rules.Record) -> int:
    """Shooting takes the tick only if the gun is ready, so that a person can fire on the move."""
    if window.held(pygame.K_SPACE) and game["cooldown"] == 0:
        return rules.SHOOT
    left, right = window.held(pygame.K_a, pygame.K_LEFT), window.held(pygame.K_d, pygame.K_RIGHT)
    if left == right:
        return rules.STAY
    return rules.LEFT if left else rules.RIGHT


def _banner(game: rules.Record) -> str:
    if not rules.is_over(game):
        return ""
    headline = "TIME UP" if game["health"] else "GAME OVER"
    return f"{headline}\nEnter to play again, Escape to quit"
