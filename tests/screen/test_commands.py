import subprocess
import sys
from contextlib import closing

import cv2
import numpy as np
import pytest
import yaml

from rlx.cli import calibrate
from rlx.cli.check_live import check_live
from rlx.config import build_env, hydra_app
from rlx.config.settings import parse
from rlx.errors import RlxError
from rlx.preprocess import Chain
from rlx.screen.calibration import Recording
from rlx.screen.calibration import calibrate as measure
from rlx.screen.desktop import open_desktop
from rlx.screen.detectors import make_detector
from rlx.screen.session import Session
from rlx.screen.spec import Sign
from tests.commands import require_program
from tests.screen.toy import ROW, describe, eventually, person_holding

STILL = {"frozen_seconds": None}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """A user's config folder with the toy game in it, not yet calibrated."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.path", sys.path[:])
    env = {"_target_": "rlx.envs.screen.ScreenEnv", **describe(game_over={"reference": None})}
    (tmp_path / "conf/env").mkdir(parents=True)
    (tmp_path / "conf/env/toy.yaml").write_text("# @package _global_\n" + yaml.dump({"env": env}))
    return tmp_path / "conf"


def run(folder, *argv):
    calibrate.main(["env=toy", "--config-dir", str(folder), *argv])


def calibrated(folder):
    argv = ["env=toy_calibrated", "--config-dir", str(folder)]
    return build_env.make_envs(parse(hydra_app.compose(argv).config))


def test_calibrate_records_the_ending_at_the_stop_key(toy, folder, capsys, monkeypatch):
    game = toy("--state", "play")
    wait, frames = Session.wait, iter(range(100))

    def play_lose_and_stop(session, seconds):
        if next(frames) < 2:
            return wait(session, seconds)
        with person_holding("x"):
            eventually(lambda: game.seen("crashed"))
        wait(session, seconds)
        with person_holding("f8"):
            return wait(session, 20)

    monkeypatch.setattr(Session, "wait", play_lose_and_stop)
    own = (folder / "env/toy.yaml").read_text()
    run(folder, "--region", "0", "0", "1", "0.8")
    monkeypatch.setattr(Session, "wait", wait)
    assert "margin             +0.8" in capsys.readouterr().out
    assert (folder / "env/toy.yaml").read_text() == own

    with pytest.raises(RlxError, match="already holds game_over"):
        run(folder)
    with pytest.raises(RlxError, match="Every recorded frame looks like the last"):
        run(folder, "--force", "--after", "0.1")
    run(folder, "--for", "region", "--region", "0", "0", "0.5", "1", "--after", "0")
    with closing(calibrated(folder)) as env:
        assert env.game_over.region == (0, 0, 1, 0.8) and env.window.region == (0, 0, 0.5, 1)
        assert make_detector(env.game_over, "env.game_over").sees(env.session.grab)


def test_calibrate_leaves_a_file_that_it_did_not_write(folder):
    (folder / "env/toy_calibrated.yaml").write_text("env: {}  # mine")
    with pytest.raises(RlxError, match="Move it out of the way"):
        run(folder, "--force")


def test_a_match_in_the_middle_of_play_makes_the_margin_negative():
    recording = Recording()
    for shade in (0, 200, 0, 200, 0, 0):
        recording.add(np.full((20, 20, 3), shade, np.uint8))
    margin = measure(Sign(), recording)[1]
    assert margin.play == pytest.approx([1, 0, 1]) and margin.shown_seconds == 0.5


def test_a_region_is_picked_with_the_mouse(python):
    require_program("xdotool")
    picker = python(
        "import numpy; from rlx.screen.pictures import pick_region\n"
        "print(*pick_region(numpy.zeros((200, 400, 3), 'uint8')))"
    )
    with closing(open_desktop()) as desktop:
        (window,) = eventually(lambda: [w for w in desktop.titles() if desktop.has_focus(w)])
        left, top, *_ = desktop.client_area(window)
    drag = (
        f"mousemove {left + 300} {top + 150} sleep 0.1 mousedown 1 sleep 0.1 "
        f"mousemove {left + 100} {top + 20} sleep 0.1 mouseup 1 key Return"
    )
    # SDL drops a click that comes with the focus.
    eventually(lambda: subprocess.check_call(["xdotool", *drag.split()]) or picker.poll() == 0)
    assert picker.communicate(timeout=20)[0].splitlines()[-1] == "0.25 0.1 0.75 0.75"


@pytest.fixture
def check(toy, make_env, tmp_path, monkeypatch):
    monkeypatch.setattr("rlx.cli.check_live.RESPONSE_SECONDS", 0.08)
    monkeypatch.setattr("rlx.cli.check_live.RECOVERY_SECONDS", 0.05)

    def check(key):
        toy()
        controls = {"actions": [None, key], "hold": [key]}
        # Without the moving bar, which would let a dead key pass now and then by chance.
        env = make_env(window={"region": [0, 0, 1, 0.8]}, controls=controls, safety=STILL)
        env.reset(ROW, ROW)
        check_live(env, Chain({}, env.observation_space), tmp_path)

    return check


def test_check_shows_the_capture_the_rate_and_a_working_key(check, tmp_path, capsys):
    check("a")
    out = capsys.readouterr().out
    assert "200x100" in out and "steps a second" in out and "they change the game" in out
    assert cv2.imread(str(tmp_path / "capture.png")).shape == (100, 200, 3)


def test_check_refuses_a_dead_key(check, monkeypatch):
    monkeypatch.setattr("rlx.screen.key_trial.LOOKS", (9,))
    with pytest.raises(RlxError, match="no more than pressing nothing"):
        check("q")
