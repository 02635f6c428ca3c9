"""The blog's observation: the player's place, and signed distances to everything else."""

import math

import numpy as np
from numba import njit

from rlx.games.invaders.rules import (
    ENEMIES,
    ENEMY_HEIGHT,
    ENEMY_WIDTH,
    FIELD_HEIGHT,
    FIELD_WIDTH,
    LASER_HEIGHT,
    LASER_WIDTH,
    PLAYER_HEIGHT,
    PLAYER_WIDTH,
    PLAYER_Y,
    Record,
)

_DIRECTION_SCALE = 0.5


def bounds(own_lasers: int, enemy_lasers: int) -> tuple[np.ndarray, np.ndarray]:
    """The lowest and the highest value of each feature."""
    diagonal = math.hypot(FIELD_WIDTH, FIELD_HEIGHT) / FIELD_HEIGHT
    signed = [diagonal] * (ENEMIES + own_lasers + enemy_lasers) + [_DIRECTION_SCALE] * ENEMIES
    low = [0.0] + [-limit for limit in signed]
    return np.array(low, np.float32), np.array([1.0, *signed], np.float32)


@njit(cache=True, boundscheck=True)
def observe(
    games: np.ndarray, indices: np.ndarray, own_lasers: int, enemy_lasers: int
) -> np.ndarray:
    """float32 [n, features]: player's x, enemies, own lasers, enemy lasers, enemy directions."""
    own_start = 1 + ENEMIES
    enemy_start = own_start + own_lasers
    directions_start = enemy_start + enemy_lasers
    features = np.zeros((len(indices), directions_start + ENEMIES), np.float32)
    for i in range(len(indices)):
        game, out = games[indices[i]], features[i]
        out[0] = game.x / FIELD_WIDTH
        for slot in range(ENEMIES):
            enemy = game.enemies[slot]
            out[1 + slot] = _distance(game, enemy.x + ENEMY_WIDTH / 2, enemy.y + ENEMY_HEIGHT / 2)
            out[directions_start + slot] = enemy.direction * _DIRECTION_SCALE
        _nearest(game, game.own_lasers[: game.own_laser_count], out[own_start:enemy_start])
        _nearest(
            game, game.enemy_lasers[: game.enemy_laser_count], out[enemy_start:directions_start]
        )
    return features


@njit(cache=True)
def _nearest(game: Record, lasers: np.ndarray, out: np.ndarray) -> None:
    """Fill `out` with the nearest lasers' distances, nearest first, by insertion."""
    for seen in range(len(lasers)):
        laser = lasers[seen]
        distance = _distance(game, laser.x + LASER_WIDTH / 2, laser.y + LASER_HEIGHT / 2)
        place = min(seen, len(out))
        while place > 0 and abs(distance) < abs(out[place - 1]):
            if place < len(out):
                out[place] = out[place - 1]
            place -= 1
        if place < len(out):
            out[place] = distance


@njit(cache=True)
def _distance(game: Record, x: float, y: float) -> float:
    """From the player's centre to a point, in field heights, negative to the player's left."""
    across = x - (game.x + PLAYER_WIDTH / 2)
    down = y - (PLAYER_Y + PLAYER_HEIGHT / 2)
    distance = math.sqrt(across * across + down * down) / FIELD_HEIGHT
    return -distance if across < 0 else distance
