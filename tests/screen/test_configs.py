import dataclasses
from contextlib import closing

import numpy as np
import pytest

from rlx.config import build_env, hydra_app
from rlx.config.settings import parse
from rlx.envs.neon import NeonEnv
from rlx.errors import RlxError
from rlx.games.neon.drawing import draw
from rlx.preprocess import SaltAndPepper
from rlx.screen.detectors import make_detector
from rlx.screen.region import WHOLE
from tests.commands import require_program
from tests.screen.toy import ROW, eventually, step


def built_in(name):
    return build_env.make_envs(
        parse(hydra_app.compose([f"env={name}", "+env.safety.countdown=0"]).config)
    )


def play_out(env, action):
    env.reset(ROW, ROW)
    for steps in range(1, 500):
        if step(env, action)["terminated"]:
            return steps
    raise AssertionError("no ending was seen")


@pytest.mark.parametrize("name", ["neon_screen", "neon_drive"])
def test_live_neons_learn_as_the_bundled_one_does(name):
    live, bundled = (hydra_app.compose([f"env={env}"]).config for env in (name, "neon"))
    for group in ("network", "reward"):
        assert live[group] == bundled[group]
    assert live["preprocess"] | {"threshold": None} == bundled["preprocess"] | {"threshold": None}
    assert live["agent"]["gamma"] == bundled["agent"]["gamma"]
    assert built_in(name).mirrored_actions == NeonEnv.mirrored_actions


def test_neon_drive_asks_to_be_calibrated():
    with pytest.raises(RlxError, match="rlx calibrate"):
        built_in("neon_drive").reset(ROW, ROW)


@pytest.mark.parametrize("noise", [0, 0.25])
def test_neons_recorded_ending_agrees_with_the_game(noise):
    detector = make_detector(built_in("neon_screen").game_over, "env.game_over")
    game, rng = NeonEnv(), np.random.default_rng(0)
    for seed in range(4):
        game.reset(seed=seed)
        while not game.game.crashed:
            frame = SaltAndPepper(noise)(game.step(2)[0], rng)
            assert detector.sees(lambda _, frame=frame: frame) == game.game.crashed


def test_neon_in_a_window_shows_the_very_frames_of_the_bundled_one(display):
    game = NeonEnv()
    game.reset(seed=0)
    game.game.crashed = True
    with closing(built_in("neon_screen")) as env:
        env.launch = dataclasses.replace(env.launch, command=(*env.launch.command, "--seed=2"))
        eventually(lambda: np.array_equal(env.session.grab(WHOLE), draw(game.game, 640)))


@pytest.mark.slow
@pytest.mark.parametrize(("name", "action", "fewest"), [("neon_screen", 2, 3), ("dino", 0, 20)])
def test_whole_episodes_of_the_real_games(display, name, action, fewest):
    if name == "dino":
        require_program("chromium")
    with closing(built_in(name)) as env:
        assert min(play_out(env, action) for _ in range(2)) >= fewest


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"controls": {"actions": ["left", "rihgt"]}}, "Did you mean 'right'"),
        ({"controls": {"hold": ["up"]}}, "no action presses"),
        ({"controls": {"rate": 30}}, "outlasts a step"),
        ({"controls": {"mirrored_actions": [1, 0]}}, "each of the 6 actions"),
        ({"window": {"region": [0.5, 0, 0.2, 1]}}, "left below right"),
        ({"window": {"region": [0, 0, 640, 360]}}, "less than or equal to 1"),
        ({"restart": {"keys": ["return"]}}, "is not a key"),
        ({"game_over": {"detector": "change"}}, "is for events"),
        ({"events": {"crash": {"detector": "change"}}}, "uses itself"),
        ({"episode": {"score": {"alife": 1}}}, "Did you mean 'alive'"),
        ({"safety": {"stop_key": "x"}}, "An action or a restart presses"),
        ({"safety": {"stop_key": "enter"}}, "An action or a restart presses"),
    ],
)
def test_mistakes_are_explained_before_the_game_opens(make_env, changes, message):
    with pytest.raises(RlxError, match=message):
        make_env(**changes)
