import math

import numpy as np
import pytest

from rlx.games.invaders import blog_features, rules
from rlx.games.invaders import egocentric_features as ego

FIRST_ENV = np.arange(1)
HERE = ego.REACH


def state(x=325, enemies=(), own_lasers=(), enemy_lasers=(), cooldown=0):
    """Enemies are (x, y, direction, health), hovering. The rest are just born, out of sight."""
    games = rules.new_games(1)
    rules.reset(games, FIRST_ENV, FIRST_ENV)
    game = games[0]
    game["x"], game["cooldown"] = x, cooldown
    game["enemies"]["x"] = 0
    for slot, (enemy_x, y, direction, health) in enumerate(enemies):
        game["enemies"][slot] = (enemy_x, y, direction, 0, y, health)
    for kind, lasers in (("own", own_lasers), ("enemy", enemy_lasers)):
        game[f"{kind}_laser_count"] = len(lasers)
        game[f"{kind}_lasers"][: len(lasers)] = list(lasers)
    return games


def parts(games):
    features = ego.observe(games, FIRST_ENV)[0]
    player, danger, aim, crowd, nearest = np.split(
        features, [ego.DANGER, ego.AIM, ego.CROWD, ego.NEAREST]
    )
    return {
        "player": player,
        "danger": danger.reshape(7, 9),
        "aim": aim.reshape(2, 9),
        "crowd": crowd.reshape(2, 8),
        "nearest": nearest.reshape(3, 4),
    }


def events_of(games, action, ticks):
    return rules.advance(games, FIRST_ENV, np.array([action]), ticks)[0][0]


def potential(**layout):
    return ego.potential(state(**layout), FIRST_ENV)[0]


def test_blog_features():
    games = state(  # the player's centre is (350, 480)
        enemies=[(630, 65, -1, 4), (30, 65, 1, 4), (330, 165, -1, 4)],
        own_lasers=[(348, 172), (318, 432)],
        enemy_lasers=[(348, 72), (288, 392), (498, 272)],
    )
    unborn = -math.hypot(330, 495) / 500
    enemies, directions = [1, -1, 0.6, *[unborn] * 4], [-0.5, 0.5, -0.5, *[0.5] * 4]
    assert blog_features.observe(games, FIRST_ENV, 3, 6)[0] == pytest.approx(
        [325 / 700, *enemies, -0.1, 0.6, 0, -0.2, 0.5, 0.8, 0, 0, 0, *directions]
    )
    assert blog_features.observe(games, FIRST_ENV, 0, 2)[0] == pytest.approx(
        [325 / 700, *enemies, -0.2, 0.5, *directions]
    )


def test_the_player_is_described():
    assert parts(state(x=0, cooldown=4))["player"] == pytest.approx([-1, 1, 0, 1, 1 / 3, 0])
    assert parts(state(x=650))["player"] == pytest.approx([1, 0, 1, 1, 0, 1])


def test_a_laser_marks_the_stops_beneath_it_for_the_steps_that_it_takes_to_pass():
    danger = parts(state(enemy_lasers=[(378, 420)]))["danger"]
    assert np.argwhere(danger).tolist() == [[row, HERE + k] for row in (1, 2, 3) for k in (1, 2)]


def test_stops_end_at_the_wall():
    danger = parts(state(x=10, enemy_lasers=[(0, 440)]))["danger"]
    assert danger[0].tolist() == [1, 1, 1, 1, 0, 0, 0, 0, 0]


@pytest.mark.parametrize("x", [321, 322, 374, 375])
def test_the_danger_map_foretells_the_next_step_exactly(x):
    for y in range(400, 500):
        games = state(enemy_lasers=[(x, y)])
        foretold = parts(games)["danger"][0, HERE]
        assert foretold == events_of(games, rules.STAY, 4)[rules.PLAYER_HIT], y


def test_aim_leads_the_target():
    # A shot draws level in 30 ticks, by when the enemy has come 60 px to be right overhead.
    seen = parts(state(enemies=[(270, 137, 1, 3)]))
    assert np.argwhere(seen["aim"]).tolist() == [[1, HERE - 1], [1, HERE], [1, HERE + 1]]
    assert np.argwhere(seen["crowd"]).tolist() == [[1, 4]]
    assert seen["nearest"].ravel() == pytest.approx([0, 1, 137 / 200, 3 / 4] + [0] * 8)
    waiting = parts(state(enemies=[(254, 137, 1, 3)], cooldown=8))
    assert waiting["nearest"][0, 0] == 0


@pytest.mark.parametrize(("player_x", "direction"), [(0, -1), (325, -1), (325, 1), (650, 1)])
def test_aim_foretells_hits_even_across_a_bounce(player_x, direction):
    foretold, happened = [], []
    for x in range(max(player_x - 150, 0), min(player_x + 150, 660)):
        games = state(x=player_x, enemies=[(x, 137, direction, 4)])
        foretold.append(parts(games)["aim"][:, HERE].any())
        events_of(games, rules.SHOOT, 1)
        happened.append(events_of(games, rules.STAY, 34)[rules.ENEMY_HIT] == 1)
    assert sum(happened) > 40
    assert np.sum(np.not_equal(foretold, happened)) <= 0.15 * sum(happened)


def test_shots_in_flight_count_against_health():
    shot = [(348, 244)]
    wounded = parts(state(enemies=[(310, 137, 1, 2)], own_lasers=shot))
    assert wounded["nearest"][0, 3] == 1 / 4
    doomed = parts(state(enemies=[(310, 137, 1, 1)], own_lasers=shot))
    assert not (doomed["nearest"].any() or doomed["aim"].any() or doomed["crowd"].any())


def test_targets_come_nearest_first():
    enemies = [(600, 137, -1, 1), (280, 137, 1, 2), (0, 137, 1, 4), (360, 137, -1, 3)]
    nearest = parts(state(enemies=enemies))["nearest"]
    assert (nearest[:, 3] * 4).tolist() == [2, 3, 1]
    assert np.sign(nearest[:, 0]).tolist() == [1, -1, 1]


def test_features_do_not_peek_at_what_is_hidden():
    games = state(enemies=[(270, 10, 1, 3)])
    games["enemies"]["sink_speed"] = 1
    before = ego.observe(games, FIRST_ENV)
    games["random_state"], games["enemies"]["hover_y"] = 99, 200
    games["enemies"]["x"][0, 1:] = 250  # still above the window
    assert np.array_equal(ego.observe(games, FIRST_ENV), before)


def test_potential_rises_with_alignment_and_falls_with_threat():
    aligned, near, far = (potential(enemies=[(x, 137, 1, 4)]) for x in (270, 290, 400))
    assert 1 == aligned > near > far > 0
    landing, aside, high, clear = (
        potential(enemy_lasers=[laser]) for laser in ((348, 444), (368, 444), (348, 300), (90, 444))
    )
    assert landing < aside < high < clear == potential()
    assert landing == pytest.approx(clear - 1)


def test_potential_has_no_jumps_as_a_laser_passes():
    values = [potential(enemy_lasers=[(380, y)]) for y in range(200, 500)] + [potential()]
    assert 0 < np.abs(np.diff(values)).max() < 0.01


def test_the_dead_have_no_potential():
    games = state(enemies=[(270, 137, 1, 4)])
    games["health"] = 0
    assert ego.potential(games, FIRST_ENV)[0] == 0
