"""Every test here has a private display. None may reach the user's."""

import subprocess
import sys
from contextlib import ExitStack, closing

import pytest

from rlx.config.validate import arguments
from rlx.envs.screen import ScreenEnv
from tests.commands import unavailable
from tests.screen.toy import Toy, describe


@pytest.fixture(autouse=True)
def no_desktop(monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "XDG_SESSION_TYPE", "SDL_VIDEODRIVER"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(scope="session")
def x_server():
    try:
        from experiments.live.display import missing_programs, private_display
    except ImportError:
        unavailable("needs the `screen` extra, on Linux")
    if missing := missing_programs():
        unavailable(f"needs {' and '.join(missing)}")
    with private_display("1280x720") as name:
        yield name


@pytest.fixture
def display(x_server, no_desktop, monkeypatch):
    """Points DISPLAY at a private Xvfb with openbox, for this process and its children."""
    monkeypatch.setenv("DISPLAY", x_server)
    return x_server


@pytest.fixture
def toy(display, tmp_path):
    """Opens toy games, each of which has the focus at first."""
    with ExitStack() as stack:

        def start(*flags, title="Toy Racer 2"):
            return stack.enter_context(closing(Toy(tmp_path / f"{title}.log", title, flags)))

        yield start


@pytest.fixture
def make_env():
    """Builds an env for the toy game, with changes to sections of its description."""
    with ExitStack() as stack:

        def make(**changes):
            env = ScreenEnv(**arguments(ScreenEnv, describe(**changes), "env"))
            return stack.enter_context(closing(env))

        yield make


@pytest.fixture
def python(display, pytestconfig):
    """Runs a script in a process of its own, and makes sure that it ends."""
    with ExitStack() as stack:

        def start(script):
            command = [sys.executable, "-c", script]
            process = subprocess.Popen(
                command, cwd=pytestconfig.rootpath, stdout=subprocess.PIPE, text=True
            )
            stack.enter_context(process)
            stack.callback(process.kill)
            return process

        yield start
