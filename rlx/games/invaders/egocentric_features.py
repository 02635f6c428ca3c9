"""The game as seen from the player's seat, and a potential for reward shaping.

The blog's distances cannot tell a laser overhead from one far to the side, and leave the network to
work out how far to lead a target. These features do that geometry. They use only what the screen
shows, motion included, and the gun's cooldown.

A *stop* is where the player would stand after -4 to +4 steps to the right. An enemy's *lead* is how
far to the right of the gun it will be when the next shot reaches its height. A *target* is an enemy
that the shots already in flight will not finish. Every feature lies in [-1, 1].

| start | shape | meaning |
|---|---|---|
| PLAYER | 6 | x, nearness of the left and the right wall, health, cooldown, gun ready |
| DANGER | 7, 9 | by time ahead and by stop: 1 if a laser would strike a player who stood there |
| AIM | 2, 9 | by direction (left, right) and by stop: 1 if a shot from there will meet a target |
| CROWD | 2, 8 | by direction and by band of lead: the share of the enemies that are targets there |
| NEAREST | 3, 4 | the targets of least lead: lead, direction, height, health left after shots |
"""

import numpy as np
from numba import njit

from rlx.games.invaders.rules import (
    ENEMIES,
    ENEMY_HEALTH,
    ENEMY_HEIGHT,
    ENEMY_LASER_SPEED,
    ENEMY_MAX_X,
    ENEMY_SPEED,
    ENEMY_WIDTH,
    FIELD_HEIGHT,
    LASER_HEIGHT,
    LASER_WIDTH,
    MAX_HOVER_Y,
    OWN_LASER_SPEED,
    PLAYER_HEALTH,
    PLAYER_MAX_X,
    PLAYER_SPEED,
    PLAYER_WIDTH,
    PLAYER_Y,
    TICKS_BETWEEN_SHOTS,
    TICKS_PER_STEP,
    Record,
)

REACH = 4
STOPS = 2 * REACH + 1
STRIDE = PLAYER_SPEED * TICKS_PER_STEP
HORIZONS = (0, 1, 2, 3, 4, 6, 9, 14)
"""Edges of the danger map's rows, in steps ahead. They are fine where a dodge must be exact."""
BAND_EDGES = (-280, -160, -80, 0, 80, 160, 280)
BANDS = len(BAND_EDGES) + 1
NEAREST_TARGETS = 3

PLAYER = 0
DANGER = PLAYER + 6
AIM = DANGER + (len(HORIZONS) - 1) * STOPS
CROWD = AIM + 2 * STOPS
NEAREST = CROWD + 2 * BANDS
SIZE = NEAREST + NEAREST_TARGETS * 4

_NEAR = 100  # px: the scale of leads, and where a wall starts to matter
_PLAYER_HIT_RADIUS = (PLAYER_WIDTH + LASER_WIDTH) // 2
# A laser takes over four ticks to cross an enemy's height, and the enemy may drift into it.
_ENEMY_HIT_RADIUS = (ENEMY_WIDTH + LASER_WIDTH) // 2 + ENEMY_SPEED


def bounds() -> tuple[np.ndarray, np.ndarray]:
    """The lowest and the highest value of each feature."""
    return np.full(SIZE, -1, np.float32), np.full(SIZE, 1, np.float32)


@njit(cache=True, boundscheck=True)
def observe(games: np.ndarray, indices: np.ndarray) -> np.ndarray:
    """float32 [n, SIZE]."""
    features = np.zeros((len(indices), SIZE), np.float32)
    health_left = np.empty(ENEMIES, np.int64)
    leads = np.empty(ENEMIES, np.float64)
    for i in range(len(indices)):
        game, out = games[indices[i]], features[i]
        _describe_player(game, out)
        _map_danger(game, out)
        _count_health_left(game, health_left)
        _map_targets(game, health_left, leads, out)
        _describe_nearest(game, health_left, leads, out)
    return features


@njit(cache=True, boundscheck=True)
def potential(games: np.ndarray, indices: np.ndarray) -> np.ndarray:
    """float64 [n] in [-1, 1]: how well the gun is lined up, less the worst laser's threat.

    It is 0 once the player is dead, as shaping needs if it is to leave the best policy unchanged.
    """
    potentials = np.empty(len(indices), np.float64)
    for i in range(len(indices)):
        game = games[indices[i]]
        potentials[i] = _alignment(game) - _threat(game) if game.health > 0 else 0.0
    return potentials


@njit(cache=True)
def _describe_player(game: Record, out: np.ndarray) -> None:
    out[PLAYER] = 2 * game.x / PLAYER_MAX_X - 1
    out[PLAYER + 1] = max(1 - game.x / _NEAR, 0.0)
    out[PLAYER + 2] = max(1 - (PLAYER_MAX_X - game.x) / _NEAR, 0.0)
    out[PLAYER + 3] = game.health / PLAYER_HEALTH
    out[PLAYER + 4] = game.cooldown / TICKS_BETWEEN_SHOTS
    out[PLAYER + 5] = game.cooldown == 0


@njit(cache=True)
def _map_danger(game: Record, out: np.ndarray) -> None:
    for slot in range(game.enemy_laser_count):
        laser = game.enemy_lasers[slot]
        # The first and the last step ahead, from 0, in which it is level with the player.
        first = (PLAYER_Y - LASER_HEIGHT - laser.y) // ENEMY_LASER_SPEED // TICKS_PER_STEP
        last = ((FIELD_HEIGHT - 1 - laser.y) // ENEMY_LASER_SPEED - 1) // TICKS_PER_STEP
        for stop in range(STOPS):
            if abs(laser.x + LASER_WIDTH // 2 - _centre_at(game, stop)) < _PLAYER_HIT_RADIUS:
                for row in range(len(HORIZONS) - 1):
                    if first < HORIZONS[row + 1] and last >= HORIZONS[row]:
                        out[DANGER + row * STOPS + stop] = 1


@njit(cache=True)
def _count_health_left(game: Record, health_left: np.ndarray) -> None:
    """Each enemy's health once the shots in flight have landed; 0 while it is out of sight."""
    for slot in range(ENEMIES):
        enemy = game.enemies[slot]
        health_left[slot] = enemy.health if enemy.y > -ENEMY_HEIGHT else 0
    for shot in range(game.own_laser_count):
        laser = game.own_lasers[shot]
        struck = -1
        for slot in range(ENEMIES):
            enemy = game.enemies[slot]
            if health_left[slot] == 0 or laser.y + LASER_HEIGHT <= enemy.y:
                continue
            miss = _centre_when_met(enemy, laser.y, 0.0) - (laser.x + LASER_WIDTH / 2)
            if abs(miss) < _ENEMY_HIT_RADIUS and (struck < 0 or enemy.y > game.enemies[struck].y):
                struck = slot
        if struck >= 0:
            health_left[struck] -= 1


@njit(cache=True)
def _map_targets(game: Record, health_left: np.ndarray, leads: np.ndarray, out: np.ndarray) -> None:
    """Also fills `leads`, with infinity for an enemy that is no target."""
    for slot in range(ENEMIES):
        enemy = game.enemies[slot]
        if health_left[slot] == 0:
            leads[slot] = np.inf
            continue
        leads[slot] = _lead(game, enemy)
        centre = game.x + PLAYER_WIDTH / 2 + leads[slot]
        rightwards = enemy.direction > 0
        for stop in range(STOPS):
            if abs(centre - _centre_at(game, stop)) < _ENEMY_HIT_RADIUS:
                out[AIM + rightwards * STOPS + stop] = 1
        band = 0
        for edge in BAND_EDGES:
            band += leads[slot] >= edge
        crowd = CROWD + rightwards * BANDS + band
        out[crowd] = min(out[crowd] + 1 / ENEMIES, 1.0)


@njit(cache=True)
def _describe_nearest(
    game: Record, health_left: np.ndarray, leads: np.ndarray, out: np.ndarray
) -> None:
    """Uses up `leads`."""
    for start in range(NEAREST, SIZE, 4):
        nearest = 0
        for slot in range(1, ENEMIES):
            if abs(leads[slot]) < abs(leads[nearest]):
                nearest = slot
        lead, enemy = leads[nearest], game.enemies[nearest]
        if lead == np.inf:
            return
        out[start] = lead / (abs(lead) + _NEAR / 2)  # finest where aim is decided
        out[start + 1] = enemy.direction
        out[start + 2] = enemy.y / MAX_HOVER_Y
        out[start + 3] = health_left[nearest] / ENEMY_HEALTH
        leads[nearest] = np.inf


@njit(cache=True)
def _alignment(game: Record) -> float:
    """1 with an enemy dead in the sights, falling towards 0 as the least lead grows."""
    least = np.inf
    for slot in range(ENEMIES):
        least = min(least, abs(_lead(game, game.enemies[slot])))
    return _NEAR / (_NEAR + least)


@njit(cache=True)
def _threat(game: Record) -> float:
    """1 with a laser about to land on the player's centre, 0 with none near."""
    worst = 0.0
    for slot in range(game.enemy_laser_count):
        laser = game.enemy_lasers[slot]
        across = abs(laser.x + LASER_WIDTH / 2 - game.x - PLAYER_WIDTH / 2)
        overhead = max(1 - across / (_PLAYER_HIT_RADIUS + STRIDE), 0.0)
        contact_y = PLAYER_Y - LASER_HEIGHT
        approaching = 1 - (contact_y - laser.y) / (2 * _NEAR)
        leaving = (FIELD_HEIGHT - laser.y) / (FIELD_HEIGHT - contact_y)
        worst = max(worst, overhead * min(approaching, leaving))
    return worst


@njit(cache=True)
def _centre_at(game: Record, stop: int) -> int:
    x = game.x + (stop - REACH) * STRIDE
    return min(max(x, 0), PLAYER_MAX_X) + PLAYER_WIDTH // 2


@njit(cache=True)
def _lead(game: Record, enemy: Record) -> float:
    centre = _centre_when_met(enemy, PLAYER_Y - LASER_HEIGHT, float(game.cooldown))
    return centre - (game.x + PLAYER_WIDTH / 2)


@njit(cache=True)
def _centre_when_met(enemy: Record, laser_y: int, wait: float) -> float:
    """The enemy's centre x when a laser that sets off in `wait` ticks draws level with it.

    An enemy that is coming down is taken to keep coming, as nothing shows where it will stop.
    """
    gap = laser_y + LASER_HEIGHT / 2 - (enemy.y + enemy.sink_speed * wait + ENEMY_HEIGHT / 2)
    ticks = wait + max(gap, 0.0) / (OWN_LASER_SPEED + enemy.sink_speed)
    x = abs(enemy.x + enemy.direction * ENEMY_SPEED * ticks)  # bounced off the left edge
    return min(x, 2 * ENEMY_MAX_X - x) + ENEMY_WIDTH / 2  # and off the right
