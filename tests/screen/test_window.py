import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from rlx.errors import RlxError
from rlx.screen.desktop import find_window
from rlx.screen.launch import command_line
from rlx.screen.region import Box, Region
from rlx.screen.spec import Launch
from tests.screen.toy import GAME, ROW, step

RED, BLUE = [255, 0, 0], [0, 0, 192]


def test_a_region_is_rgb_excludes_the_frame_and_follows_the_window(toy, make_env):
    game = toy()
    env = make_env(window={"region": [0, 0, 0.5, 0.5]}, safety={"frozen_seconds": None})
    env.reset(ROW, ROW)
    for left in (40, 700):
        game.place(x=left, y=60)
        step(env)
        (frame,) = env.observe(ROW)
        assert frame.shape == env.observation_space.shape == (50, 100, 3)
        assert (frame[:10, :20] == RED).all() and (frame[10:] == BLUE).all()


def test_regions_hold_when_scaled_and_at_negative_origins():
    region, monitors = Region(0.25, 0.5, 1, 1), Box(-1920, -200, 3840, 1280)
    assert region.inside(Box(-1900, -100, 800, 400)) == Box(-1700, 100, 600, 200)
    assert region.inside(Box(-1900, -100, 1200, 600)) == Box(-1600, 200, 900, 300)
    assert monitors.contains(Box(-1920, -200, 600, 200))
    assert not monitors.contains(Box(-1921, 0, 600, 200))
    assert not monitors.contains(Box(0, 881, 600, 200))


def test_the_grabber_is_made_in_the_thread_that_plays(toy, make_env, monkeypatch):
    import mss

    toy()
    makers, make = [], mss.MSS
    monkeypatch.setattr(mss, "MSS", lambda: makers.append(threading.get_ident()) or make())
    env = make_env()
    with ThreadPoolExecutor(1) as thread:
        thread.submit(env.reset, ROW, ROW).result()
        assert makers == [thread.submit(threading.get_ident).result()]
        thread.submit(env.close).result()


def test_a_miss_lists_the_windows(toy, make_env):
    toy()
    with pytest.raises(RlxError, match=r"Open windows: 'Toy Racer 2'"):
        make_env(window={"title": "Chess"}).reset(ROW, ROW)


def test_an_ambiguous_title_is_refused_unless_it_is_a_whole_one():
    titles = {1: "Neon Drive", 2: "Neon Drive - Wikipedia"}
    assert find_window(titles, "neon drive") == 1
    with pytest.raises(RlxError, match="several windows: 'Neon Drive', 'Neon Drive - Wikipedia'"):
        find_window(titles, "neon")


def test_an_off_screen_region_and_a_closed_game_are_explained(toy, make_env):
    game = toy()
    env = make_env()
    env.reset(ROW, ROW)
    game.place(x=1200, y=100)
    with pytest.raises(RlxError, match="Move the window into view"):
        step(env)
    game.close()
    with pytest.raises(RlxError, match=r"has closed\. Keep it open"):
        step(env)


def test_blank_frames_are_explained(toy, make_env):
    toy("--state", "blank")
    with pytest.raises(RlxError, match=r"blank.*Screen Recording"):
        make_env(safety={"frozen_seconds": 0.2}).reset(ROW, ROW)


def test_frames_that_freeze_in_play_are_explained(toy, make_env):
    game = toy()
    env = make_env(safety={"frozen_seconds": 1})
    env.reset(ROW, ROW)
    psutil.Process(int(game.seen("opened")[0].split(":")[1])).suspend()
    with pytest.raises(RlxError, match=r"frozen.*frozen_seconds"):
        for _ in range(50):
            step(env)


@pytest.mark.skipif(sys.platform != "linux", reason="about X11")
@pytest.mark.parametrize(
    ("variables", "message"),
    [({}, "DISPLAY is not set. Run"), ({"WAYLAND_DISPLAY": "wayland-0"}, r"Wayland.*Xorg")],
)
def test_a_missing_display_is_explained_at_the_first_reset(
    make_env, monkeypatch, variables, message
):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    env = make_env()
    with pytest.raises(RlxError, match=message):
        env.reset(ROW, ROW)


def test_a_missing_extra_is_explained(display, make_env, monkeypatch):
    monkeypatch.setitem(sys.modules, "mss", None)
    with pytest.raises(RlxError, match=r'pip install -e "\.\[screen\]"'):
        make_env().reset(ROW, ROW)


def test_a_launched_game_is_played_in_place_of_the_users_own_and_ended(toy, make_env, tmp_path):
    own, log = toy(), tmp_path / "a b; $HOME.log"
    env = make_env(launch={"command": ["{python}", GAME, str(log), "Toy Racer 2"]})
    env.reset(ROW, ROW)
    assert "started" in log.read_text() and not own.seen("down")
    launched = psutil.Process(int(log.read_text().split()[2].split(":")[1]))
    env.close()
    assert not launched.is_running()


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (["rlx-no-such-game"], "not on PATH"),
        (["{python}", "-c", "raise SystemExit('no licence')"], r"code 1.*no licence"),
    ],
)
def test_a_failed_launch_is_explained(display, make_env, command, message):
    with pytest.raises(RlxError, match=message):
        make_env(launch={"command": command}).reset(ROW, ROW)


@pytest.mark.parametrize(("user", "extra"), [(0, ["--no-sandbox"]), (1000, [])])
def test_root_flags_are_for_root_alone(monkeypatch, user, extra):
    monkeypatch.setattr(os, "geteuid", lambda: user, raising=False)
    launch = Launch(("rlx-no-such-game", "--in={temp}"), ("{python}",), ("--no-sandbox",))
    assert command_line(launch, "here") == [sys.executable, "--in=here", *extra]
