"""The tests' handle on the toy game, and its description for rlx."""

import subprocess
import sys
import time
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np

from rlx.screen.desktop import open_desktop
from rlx.screen.detectors import Histogram, Template

GAME = str(Path(__file__).with_name("toy_game.py"))
ROW = np.zeros(1, np.int64)
NOTHING, TAP, HOLD, CRASH, COIN, BOTH = range(6)
COIN_REGION = [0.75, 0, 0.95, 0.4]


def describe(**changes):
    ending = np.full((100, 200, 3), (0, 192, 0), np.uint8)
    ending[:10, :20] = 255, 0, 0
    sections = {
        "window": {"title": "toy racer", "size": [200, 100]},
        "controls": {
            "actions": [None, "a", "left", "x", "c", "left+a"],
            "hold": ["left"],
            "rate": 10,
        },
        "game_over": {"reference": Histogram.record(ending)},
        "restart": {"keys": ["enter"], "timeout": 20},
        "safety": {"countdown": 0},
    }
    return sections | {name: sections.get(name, {}) | value for name, value in changes.items()}


def coin_reference():
    coin = np.full((40, 40, 3), (0, 0, 192), np.uint8)
    coin[10:30, 10:30] = 255, 255, 0
    return Template.record(coin)


def step(env, action=NOTHING):
    outcome = env.step(ROW, np.array([action]))
    ends = {name: getattr(outcome, name)[0] for name in ("terminated", "truncated", "scores")}
    return dict(zip(env.events, outcome.events[0], strict=True)) | ends


def eventually(condition, seconds=20):
    end = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < end, "waited in vain"
        time.sleep(0.01)
    return result


def is_down(key):
    with closing(open_desktop()) as desktop:
        return desktop.are_down([key])


@contextmanager
def person_holding(key):
    with closing(open_desktop()) as desktop:
        desktop.send(key, True)
        try:
            yield
        finally:
            desktop.send(key, False)


class Toy:
    def __init__(self, log, title, flags):
        self.log = log
        self._process = subprocess.Popen([sys.executable, GAME, log, title, *map(str, flags)])
        self._desktop = open_desktop()
        self.window = int(eventually(lambda: self.seen("opened"))[0].split(":")[0])
        eventually(lambda: self.window in self._desktop.titles())
        self.focus()

    def entries(self):
        text = self.log.read_text() if self.log.exists() else ""
        lines = map(str.split, text.split("\n")[:-1])
        return [(int(at), what, detail) for at, what, detail in lines]

    def seen(self, what):
        return [detail for _, kind, detail in self.entries() if kind == what]

    def focus(self):
        self._desktop.activate(self.window)
        eventually(lambda: self._desktop.has_focus(self.window))

    def place(self, **geometry):
        from Xlib.display import Display

        before = self._desktop.client_area(self.window)
        with closing(Display()) as display:
            display.create_resource_object("window", self.window).configure(**geometry)
            display.sync()
        eventually(lambda: self._desktop.client_area(self.window) != before)
        time.sleep(0.2)  # to repaint

    def close(self):
        if self._process.poll() is None:
            self._process.kill()
            self._process.wait()
            eventually(lambda: self.window not in self._desktop.titles())
            self._desktop.close()
