import signal
import time
from contextlib import closing

import pytest

from rlx.errors import RlxError, Stopped
from rlx.screen.desktop import find_window, open_desktop
from tests.screen.toy import HOLD, ROW, TAP, eventually, is_down, person_holding, step

HOLDER = """
import signal, time
from rlx.config.validate import arguments
from rlx.envs.screen import ScreenEnv
from tests.screen.toy import *
signal.signal(signal.SIGINT, signal.default_int_handler)
env = ScreenEnv(**arguments(ScreenEnv, describe(), "env"))
env.reset(ROW, ROW)
step(env, HOLD)
print("holding", flush=True)
time.sleep(60)
"""


@pytest.mark.parametrize("lost_in_a_step", [False, True])
def test_without_the_focus_keys_go_up_and_a_decoy_gets_none(toy, make_env, lost_in_a_step):
    decoy, game = toy(title="Decoy"), toy()
    env = make_env()
    env.reset(ROW, ROW)
    step(env, HOLD)
    assert is_down("left")
    calls = 0

    def while_waiting():
        nonlocal calls
        calls += 1
        if calls == 1:
            decoy.focus()
        if calls == 20:
            assert not is_down("left")
            game.focus()

    env.while_waiting = while_waiting
    if not lost_in_a_step:
        decoy.focus()
    result = step(env, HOLD if lost_in_a_step else TAP)
    assert calls >= 20 and result["paused"] and not result["alive"]
    assert decoy.seen("down") == [] and "a" not in game.seen("down")
    assert step(env, TAP)["alive"]
    eventually(lambda: "a" in game.seen("down"))


def test_keys_go_up_on_an_error_on_release_and_on_close(toy, make_env):
    toy()
    env = make_env()
    env.reset(ROW, ROW)

    def fail():
        env.while_waiting = lambda: 1 / 0
        with pytest.raises(ZeroDivisionError):
            step(env, HOLD)
        env.while_waiting = lambda: None

    for end in (fail, env.release, env.close):
        step(env, HOLD)
        assert is_down("left")
        end()
        assert not is_down("left")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_one_run_has_the_keyboard_and_a_signal_frees_it(
    toy, make_env, python, number, display, monkeypatch
):
    toy()
    holder = python(HOLDER)
    assert holder.stdout.readline() == "holding\n" and is_down("left")
    monkeypatch.setenv("DISPLAY", f"{display}.0")
    with pytest.raises(RlxError, match="Another rlx run is using this keyboard"):
        make_env().reset(ROW, ROW)
    holder.send_signal(number)
    assert holder.wait(20) != 0
    assert not is_down("left")
    make_env(restart={"while_running": ["r"]}).reset(ROW, ROW)


def test_the_stop_key_stops_and_releases(toy, make_env):
    toy()
    env = make_env()
    env.reset(ROW, ROW)
    with person_holding("f8"), pytest.raises(Stopped):
        step(env, HOLD)
    assert not is_down("left")


def test_no_key_is_pressed_during_the_countdown(toy, make_env, capsys):
    game = toy()
    env = make_env(safety={"countdown": 1})
    quiet = []
    env.while_waiting = lambda: game.seen("down") or quiet.append(time.monotonic())
    start = time.monotonic()
    env.reset(ROW, ROW)
    assert quiet[-1] - start >= 0.9
    assert "in 1. F8 stops" in capsys.readouterr().err


def test_a_program_that_grabs_the_keyboard_counts_as_having_the_focus(toy):
    from Xlib import X
    from Xlib.display import Display

    game = toy()
    with closing(open_desktop()) as desktop, closing(Display()) as other:
        assert desktop.has_focus(game.window)
        prompt = other.screen().root.create_window(0, 0, 9, 9, 0, 0, override_redirect=True)
        prompt.map()
        prompt.grab_keyboard(False, X.GrabModeAsync, X.GrabModeAsync, X.CurrentTime)
        assert not desktop.has_focus(game.window)
        other.ungrab_keyboard(X.CurrentTime)
        other.sync()
        assert desktop.has_focus(game.window)


def test_the_editor_and_the_terminal_are_not_taken_for_the_game():
    titles = {1: "racer.yaml - Editor", 2: "rlx env=racer"}
    assert find_window(titles, "Racer") is None
    assert find_window(titles | {3: "Racer 2"}, "Racer") == 3
