import random

import numpy as np
import pygame
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rlx.games.invaders import rules
from rlx.games.invaders.rules import LEFT, RIGHT, SHOOT, STAY

FIRST_ENV = np.arange(1)


class NaiveGame:
    """The rules again, with lists, Pygame's rectangles and every number written out."""

    def __init__(self, seed):
        self.random_state = seed
        self.player = pygame.Rect(325, 460, 50, 40)
        self.health, self.ticks, self.last_shot = 10, 0, -12
        self.enemies = [self.new_enemy() for _ in range(7)]
        self.own_lasers, self.enemy_lasers = [], []

    def random_below(self, limit):
        bits = self.random_state = (self.random_state + 0x9E3779B97F4A7C15) % 2**64
        bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 % 2**64
        bits = (bits ^ bits >> 27) * 0x94D049BB133111EB % 2**64
        return ((bits ^ bits >> 31) >> 32) * limit >> 32

    def new_enemy(self):
        box = pygame.Rect(self.random_below(661), -30, 40, 30)
        return {"box": box, "direction": 1, "hover": 20 + self.random_below(181), "health": 4}

    def tick(self, action):
        events = []
        self.player.x += {LEFT: -5, RIGHT: 5}.get(action, 0)
        self.player.clamp_ip((0, 0, 700, 500))
        if action == SHOOT and self.ticks - self.last_shot >= 12:
            self.own_lasers.append(
                pygame.Rect(self.player.centerx - 2, self.player.top - 16, 4, 16)
            )
            self.last_shot = self.ticks
        for enemy in self.enemies:
            box = enemy["box"]
            for _ in range(2):
                if (box.left, enemy["direction"]) == (0, -1) or (
                    (box.right, enemy["direction"]) == (700, 1)
                ):
                    enemy["direction"] *= -1
                box.x += enemy["direction"]
            box.y = min(box.y + 1, enemy["hover"])
            if box.top >= 0 and self.random_below(120) == 0:
                self.enemy_lasers.append(pygame.Rect(box.centerx - 2, box.bottom, 4, 16))
        for laser in list(self.own_lasers):
            laser.y -= 10
            struck = laser.collidelist([enemy["box"] for enemy in self.enemies])
            if struck >= 0:
                self.enemies[struck]["health"] -= 1
                events.append("enemy_hit" if self.enemies[struck]["health"] else "enemy_killed")
                if events[-1] == "enemy_killed":
                    self.enemies[struck] = self.new_enemy()
            if struck >= 0 or laser.bottom <= 0:
                self.own_lasers = [other for other in self.own_lasers if other is not laser]
        for laser in list(self.enemy_lasers):
            laser.y += 5
            hit = self.health > 0 and laser.colliderect(self.player)
            if hit:
                self.health -= 1
                events.append("player_hit" if self.health else "death")
            if hit or laser.top >= 500:
                self.enemy_lasers = [other for other in self.enemy_lasers if other is not laser]
        self.ticks += 1
        return events + ["alive"] * (self.health > 0)


def started(seeds):
    games = rules.new_games(len(seeds))
    rules.reset(games, np.arange(len(seeds)), np.array(seeds))
    return games


def advance(games, action, ticks):
    return rules.advance(games, FIRST_ENV, np.array([action]), ticks)


def lasers(game, kind):
    return game[f"{kind}_lasers"][: game[f"{kind}_laser_count"]].tolist()


@settings(max_examples=25, deadline=None, derandomize=True, database=None)
@given(
    seed=st.integers(0, 2**63 - 1),
    weights=st.tuples(*[st.integers(1, 9)] * 4),
    ticks=st.sampled_from([1, 4, 70]),
)
def test_a_whole_episode_matches_the_naive_model(seed, weights, ticks):
    games, model, chooser = started([seed]), NaiveGame(seed), random.Random(seed)
    game, kills = games[0], 0
    while model.health:
        (action,) = chooser.choices(range(4), weights)
        expected = [event for _ in range(ticks) if model.health for event in model.tick(action)]
        kills += expected.count("enemy_killed")
        events, dead, out_of_time, scores = advance(games, action, ticks)

        assert events[0].tolist() == [expected.count(event) for event in rules.EVENTS]
        assert (dead[0], out_of_time[0], scores[0]) == (model.health == 0, False, kills)
        assert (game["x"], game["health"]) == (model.player.x, model.health)
        assert [(x, y, way, health) for x, y, way, _, _, health in game["enemies"].tolist()] == [
            (*enemy["box"].topleft, enemy["direction"], enemy["health"]) for enemy in model.enemies
        ]
        assert lasers(game, "own") == [laser.topleft for laser in model.own_lasers]
        assert lasers(game, "enemy") == [laser.topleft for laser in model.enemy_lasers]


@pytest.mark.parametrize(("choices", "mean"), [(range(4), 4.8), ([SHOOT], 17.8)])
def test_blind_policies_score_what_they_should(choices, mean):
    games, rows, rng = started(range(1000)), np.arange(1000), np.random.default_rng(0)
    while len(rows):
        _, dead, _, _ = rules.advance(games, rows, rng.choice(choices, len(rows)), 4)
        rows = rows[~dead]
    assert np.mean([rules.score(game) for game in games]) == pytest.approx(mean, rel=0.1)


def test_the_fire_rate_caps_the_score_at_375():
    games = started([0])
    for _ in range(18_000 // 12):
        games["health"] = 10
        games["enemies"]["x"], games["enemies"]["y"] = 330, 410  # at point-blank range
        _, _, out_of_time, scores = advance(games, SHOOT, 12)
    assert (out_of_time[0], scores[0]) == (True, 375)


def test_time_runs_out_at_18000_ticks():
    games = started([0])
    games["health"] = 1000
    assert not advance(games, STAY, 17_999)[2][0]
    assert not rules.is_over(games[0])
    events, dead, out_of_time, _ = advance(games, STAY, 4)
    assert (events[0, rules.ALIVE], dead[0], out_of_time[0]) == (1, False, True)
    assert rules.is_over(games[0])


def test_two_lasers_kill_once_and_the_game_then_stands_still():
    games = started([0])
    games["health"], games["enemy_laser_count"] = 1, 2
    games["enemy_lasers"][0, :2] = (340, 435)
    events, dead, _, _ = advance(games, STAY, 4)
    assert (events[0].tolist(), dead[0]) == ([1, 0, 0, 0, 1], True)
    before = games.tobytes()
    assert not advance(games, LEFT, 4)[0].any()
    assert games.tobytes() == before


def test_there_is_room_for_every_laser():
    games, most_own = started([0]), 0
    for _ in range(100):
        games["enemies"]["y"] = -30  # out of the way
        games["enemies"]["x"] = 0
        advance(games, SHOOT, 1)
        most_own = max(most_own, games["own_laser_count"][0])
    assert most_own == rules.MAX_OWN_LASERS

    games["enemy_laser_count"], lifetime = 1, 0
    games["enemy_lasers"][0, 0] = (0, 30)  # from an enemy as high as may fire
    while games["enemy_laser_count"][0]:
        games["enemies"]["y"] = -30
        advance(games, STAY, 1)
        lifetime += 1
    assert 7 * lifetime <= rules.MAX_ENEMY_LASERS


def test_bad_rows_and_actions_are_refused():
    games = started([0])
    with pytest.raises(IndexError):
        rules.advance(games, np.array([1]), np.array([STAY]), 4)
    with pytest.raises(ValueError, match="An action is"):
        advance(games, 4, 4)
