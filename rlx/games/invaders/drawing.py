"""Pictures of a game, as fresh RGB uint8 arrays that Pygame draws into with no display."""

from functools import cache, lru_cache

import numpy as np
import pygame

from rlx.games.invaders import rules, sprites
from rlx.games.invaders.rules import FIELD_HEIGHT, FIELD_WIDTH, Record, blog_reward

PANEL_WIDTH = 150
WINDOW_SIZE = (FIELD_WIDTH + PANEL_WIDTH, FIELD_HEIGHT)

_PANEL_COLOUR = (18, 20, 42)
_BORDER_COLOUR = (70, 85, 150)
_LABEL_COLOUR = (135, 150, 205)
_VALUE_COLOUR = (240, 244, 255)
_MARGIN = 16


def draw_field(game: Record) -> np.ndarray:
    """[500, 700, 3]: the field alone, which depends on nothing outside the episode."""
    frame = _backdrop(FIELD_WIDTH).copy()
    _draw_pieces(_surface_over(frame), game)
    return frame


def draw_window(game: Record, high_score: int, episode: int, banner: str = "") -> np.ndarray:
    """[500, 850, 3]: the field and the side panel. A banner's first line is its headline."""
    frame = _backdrop(WINDOW_SIZE[0]).copy()
    surface = _surface_over(frame)
    _draw_pieces(surface, game)
    _draw_panel(surface, game, high_score, episode)
    if banner:
        middle = FIELD_HEIGHT // 2
        frame[middle - 70 : middle + 70, :FIELD_WIDTH] //= 4
        for number, line in enumerate(banner.splitlines()):
            text = _text(line, 28, _LABEL_COLOUR) if number else _text(line, 72, _VALUE_COLOUR)
            surface.blit(text, text.get_rect(center=(FIELD_WIDTH // 2, middle - 18 + 54 * number)))
    return frame


def _draw_pieces(surface: pygame.Surface, game: Record) -> None:
    pieces = [
        (sprites.enemy(health, direction), (x, y))
        for x, y, direction, _, _, health in game["enemies"].tolist()
    ]
    pieces.append((sprites.player(int(game["health"])), (int(game["x"]), rules.PLAYER_Y)))
    for lasers, colour in (
        (game["own_lasers"][: game["own_laser_count"]], sprites.OWN_LASER_COLOUR),
        (game["enemy_lasers"][: game["enemy_laser_count"]], sprites.ENEMY_LASER_COLOUR),
    ):
        sprite = sprites.laser(colour)
        pieces += [(sprite, (x - sprites.GLOW, y - sprites.GLOW)) for x, y in lasers.tolist()]
    surface.fblits(pieces)


def _draw_panel(surface: pygame.Surface, game: Record, high_score: int, episode: int) -> None:
    score = rules.score(game)
    readings = {
        "HEALTH": f"{game['health']} / {rules.PLAYER_HEALTH}",
        "SCORE": str(score),
        "HIGH SCORE": str(max(high_score, score)),
        "EPISODE": str(episode),
        "REWARD": f"{blog_reward(game['totals']):.2f}",
    }
    for number, (label, value) in enumerate(readings.items()):
        x, y = FIELD_WIDTH + _MARGIN, 36 + 92 * number
        surface.blit(_text(label, 22, _LABEL_COLOUR), (x, y))
        surface.blit(_text(value, 42, _VALUE_COLOUR), (x, y + 22))


def _surface_over(frame: np.ndarray) -> pygame.Surface:
    return pygame.image.frombuffer(frame.data, (frame.shape[1], frame.shape[0]), "RGB")


@cache
def _backdrop(width: int) -> np.ndarray:
    """A night sky, too dim to be taken for a laser, and as much of the empty panel as fits."""
    frame = np.full((FIELD_HEIGHT, WINDOW_SIZE[0], 3), _PANEL_COLOUR, np.uint8)
    frame[:, :FIELD_WIDTH] = np.linspace((3, 4, 14), (20, 10, 42), FIELD_HEIGHT)[:, None]
    frame[:, FIELD_WIDTH : FIELD_WIDTH + 2] = _BORDER_COLOUR
    stars = np.random.default_rng(0).integers(
        (0, 0, 50), (FIELD_WIDTH, FIELD_HEIGHT, 170), (160, 3)
    )
    for x, y, light in stars:
        frame[y, x] = (light, light, light + 40)
    return frame[:, :width].copy()


@lru_cache(maxsize=256)
def _text(words: str, size: int, colour: sprites.Colour) -> pygame.Surface:
    pygame.font.init()  # every time: a font would not outlive another library's `pygame.quit()`
    return pygame.Font(None, size).render(words, True, colour)
