"""The rules of Space Invaders, for many games at once and with no drawing.

A game is one record of a structured array. Positions are the whole pixels of top-left corners, with
y pointing down.

Numba freezes these constants into the cached kernels of the feature modules too, and checks a cache
only against the kernel's own file: after changing one, delete this folder's `__pycache__`.
"""

from types import MappingProxyType

import numpy as np
from numba import njit

LEFT, RIGHT, STAY, SHOOT = ACTIONS = range(4)

EVENTS = ("alive", "enemy_hit", "enemy_killed", "player_hit", "death")
ALIVE, ENEMY_HIT, ENEMY_KILLED, PLAYER_HIT, DEATH = range(len(EVENTS))

TICKS_PER_SECOND = 60
TICKS_PER_STEP = 4
MAX_TICKS = 18_000

FIELD_WIDTH, FIELD_HEIGHT = 700, 500

PLAYER_WIDTH, PLAYER_HEIGHT = 50, 40
PLAYER_Y = FIELD_HEIGHT - PLAYER_HEIGHT
PLAYER_MAX_X = FIELD_WIDTH - PLAYER_WIDTH
PLAYER_SPEED = 5
PLAYER_HEALTH = 10
TICKS_BETWEEN_SHOTS = 12

ENEMIES = 7
ENEMY_WIDTH, ENEMY_HEIGHT = 40, 30
ENEMY_MAX_X = FIELD_WIDTH - ENEMY_WIDTH
ENEMY_SPEED = 2
ENEMY_SINK_SPEED = 1
ENEMY_HEALTH = 4
MIN_HOVER_Y, MAX_HOVER_Y = 20, 200
ENEMY_FIRE_ODDS = 120  # one tick in this many

LASER_WIDTH, LASER_HEIGHT = 4, 16
OWN_LASER_SPEED = 10
ENEMY_LASER_SPEED = 5

# Room for every gun firing as often as it can, for as long as a laser can stay on the field.
MAX_OWN_LASERS = PLAYER_Y // OWN_LASER_SPEED // TICKS_BETWEEN_SHOTS + 1
MAX_ENEMY_LASERS = ENEMIES * ((FIELD_HEIGHT - ENEMY_HEIGHT) // ENEMY_LASER_SPEED + 1)

LASER = np.dtype([("x", np.int16), ("y", np.int16)], align=True)
ENEMY = np.dtype(
    [
        ("x", np.int16),
        ("y", np.int16),
        ("direction", np.int16),  # -1 left, +1 right
        ("sink_speed", np.int16),  # how far it came down on the last tick
        ("hover_y", np.int16),  # where it stops coming down
        ("health", np.int16),
    ],
    align=True,
)
GAME = np.dtype(
    [
        ("random_state", np.uint64),
        ("ticks", np.int32),
        ("totals", np.int32, len(EVENTS)),  # of the episode; the score is its kills
        ("x", np.int16),  # the player's, like the next two
        ("health", np.int16),
        ("cooldown", np.int16),  # ticks until the gun is ready
        ("enemies", ENEMY, ENEMIES),
        ("own_laser_count", np.int16),
        ("enemy_laser_count", np.int16),
        ("own_lasers", LASER, MAX_OWN_LASERS),  # oldest first, like the next
        ("enemy_lasers", LASER, MAX_ENEMY_LASERS),
    ],
    align=True,
)

Record = np.record
"""One game, enemy or laser. Kernels read its fields as attributes, plain Python by name."""


def new_games(count: int) -> np.ndarray:
    """Games that are over until they are `reset`."""
    return np.zeros(count, GAME)


def score(game: Record) -> int:
    return int(game["totals"][ENEMY_KILLED])


def is_over(game: Record) -> bool:
    return bool(game["health"] == 0 or game["ticks"] == MAX_TICKS)


@njit(cache=True, boundscheck=True)
def reset(games: np.ndarray, indices: np.ndarray, seeds: np.ndarray) -> None:
    """Start an episode in each of the indexed games."""
    for i in range(len(indices)):
        game = games[indices[i]]
        game.random_state = seeds[i]
        game.ticks = 0
        for event in range(len(EVENTS)):
            game.totals[event] = 0
        game.x = PLAYER_MAX_X // 2
        game.health = PLAYER_HEALTH
        game.cooldown = 0
        game.own_laser_count = 0
        game.enemy_laser_count = 0
        for slot in range(ENEMIES):
            _spawn(game, game.enemies[slot])


@njit(cache=True, boundscheck=True)
def advance(
    games: np.ndarray, indices: np.ndarray, actions: np.ndarray, ticks: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Repeat each indexed game's action for `ticks` ticks, or until its episode ends.

    Returns how often each event happened [n, len(EVENTS)], who is dead [n], who is alive but out of
    time [n], and the scores [n].
    """
    events = np.empty((len(indices), len(EVENTS)), np.float64)
    dead = np.empty(len(indices), np.bool_)
    out_of_time = np.empty(len(indices), np.bool_)
    scores = np.empty(len(indices), np.float64)
    for i in range(len(indices)):
        game = games[indices[i]]
        for event in range(len(EVENTS)):
            events[i, event] = -game.totals[event]
        for _ in range(ticks):
            if game.health > 0 and game.ticks < MAX_TICKS:
                _tick(game, actions[i])
        for event in range(len(EVENTS)):
            events[i, event] += game.totals[event]
        dead[i] = game.health == 0
        out_of_time[i] = game.health > 0 and game.ticks == MAX_TICKS
        scores[i] = game.totals[ENEMY_KILLED]
    return events, dead, out_of_time, scores


@njit(cache=True)
def _tick(game: Record, action: int) -> None:
    _move_player(game, action)
    _move_enemies(game)
    _move_own_lasers(game)
    _move_enemy_lasers(game)
    game.ticks += 1
    game.totals[ALIVE if game.health > 0 else DEATH] += 1


@njit(cache=True)
def _move_player(game: Record, action: int) -> None:
    if action == LEFT:
        game.x = max(game.x - PLAYER_SPEED, 0)
    elif action == RIGHT:
        game.x = min(game.x + PLAYER_SPEED, PLAYER_MAX_X)
    elif action == SHOOT:
        if game.cooldown == 0:
            laser = game.own_lasers[game.own_laser_count]
            laser.x = game.x + (PLAYER_WIDTH - LASER_WIDTH) // 2
            laser.y = PLAYER_Y - LASER_HEIGHT
            game.own_laser_count += 1
            game.cooldown = TICKS_BETWEEN_SHOTS
    elif action != STAY:
        raise ValueError("An action is 0 (left), 1 (right), 2 (stay) or 3 (shoot).")
    game.cooldown = max(game.cooldown - 1, 0)


@njit(cache=True)
def _move_enemies(game: Record) -> None:
    for slot in range(ENEMIES):
        enemy = game.enemies[slot]
        enemy.x += enemy.direction * ENEMY_SPEED
        if enemy.x < 0 or enemy.x > ENEMY_MAX_X:
            enemy.x = -enemy.x if enemy.x < 0 else 2 * ENEMY_MAX_X - enemy.x
            enemy.direction = -enemy.direction
        enemy.sink_speed = ENEMY_SINK_SPEED if enemy.y < enemy.hover_y else 0
        enemy.y += enemy.sink_speed
        if enemy.y >= 0 and _random_below(game, ENEMY_FIRE_ODDS) == 0:
            laser = game.enemy_lasers[game.enemy_laser_count]
            laser.x = enemy.x + (ENEMY_WIDTH - LASER_WIDTH) // 2
            laser.y = enemy.y + ENEMY_HEIGHT
            game.enemy_laser_count += 1


@njit(cache=True)
def _move_own_lasers(game: Record) -> None:
    kept = 0
    for slot in range(game.own_laser_count):
        laser = game.own_lasers[slot]
        laser.y -= OWN_LASER_SPEED
        if not _strike_enemy(game, laser) and laser.y > -LASER_HEIGHT:
            game.own_lasers[kept] = laser
            kept += 1
    game.own_laser_count = kept


@njit(cache=True)
def _move_enemy_lasers(game: Record) -> None:
    kept = 0
    for slot in range(game.enemy_laser_count):
        laser = game.enemy_lasers[slot]
        laser.y += ENEMY_LASER_SPEED
        if not _strike_player(game, laser) and laser.y < FIELD_HEIGHT:
            game.enemy_lasers[kept] = laser
            kept += 1
    game.enemy_laser_count = kept


@njit(cache=True)
def _strike_enemy(game: Record, laser: Record) -> bool:
    """Wound the first enemy that the laser overlaps, and say whether there was one."""
    for slot in range(ENEMIES):
        enemy = game.enemies[slot]
        if _overlaps(laser, enemy.x, enemy.y, ENEMY_WIDTH, ENEMY_HEIGHT):
            enemy.health -= 1
            if enemy.health > 0:
                game.totals[ENEMY_HIT] += 1
            else:
                game.totals[ENEMY_KILLED] += 1
                _spawn(game, enemy)
            return True
    return False


@njit(cache=True)
def _strike_player(game: Record, laser: Record) -> bool:
    """Wound the player if the laser overlaps it, and say whether it did."""
    if game.health == 0 or not _overlaps(laser, game.x, PLAYER_Y, PLAYER_WIDTH, PLAYER_HEIGHT):
        return False
    game.health -= 1
    if game.health > 0:
        game.totals[PLAYER_HIT] += 1
    return True


@njit(cache=True)
def _overlaps(laser: Record, x: int, y: int, width: int, height: int) -> bool:
    return y - LASER_HEIGHT < laser.y < y + height and x - LASER_WIDTH < laser.x < x + width


@njit(cache=True)
def _spawn(game: Record, enemy: Record) -> None:
    enemy.x = _random_below(game, ENEMY_MAX_X + 1)
    enemy.y = -ENEMY_HEIGHT
    enemy.direction = 1
    enemy.sink_speed = ENEMY_SINK_SPEED
    enemy.hover_y = MIN_HOVER_Y + _random_below(game, MAX_HOVER_Y - MIN_HOVER_Y + 1)
    enemy.health = ENEMY_HEALTH


@njit(cache=True)
def _random_below(game: Record, limit: int) -> np.int64:
    """SplitMix64. Its whole state fits in the game's record, so no game disturbs another's luck."""
    game.random_state += np.uint64(0x9E3779B97F4A7C15)
    bits = game.random_state
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    bits ^= bits >> np.uint64(31)
    return np.int64(bits >> np.uint64(32)) * limit >> 32


BLOG_REWARDS = MappingProxyType(
    {"alive": 0.0001, "enemy_hit": 0.5, "enemy_killed": 1.0, "player_hit": -0.5, "death": -1.0}
)
_WEIGHTS = np.array([BLOG_REWARDS[event] for event in EVENTS])


def blog_reward(events: np.ndarray) -> np.ndarray:
    """The reward [...] for counts of events [..., len(EVENTS)]."""
    # A matrix product would round a row differently according to how many others come with it.
    return np.vecdot(events, _WEIGHTS)
