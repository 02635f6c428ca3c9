"""An open game: its window, the keyboard, and the guards that run during every wait."""

import atexit
import math
import signal
import sys
import threading
from collections.abc import Callable, Collection
from contextlib import ExitStack, closing
from time import perf_counter, sleep

import numpy as np

from rlx.common.console import warn
from rlx.errors import RlxError, Stopped
from rlx.screen import spec
from rlx.screen.capture import Capture
from rlx.screen.desktop import find_window, listed, open_desktop, sole_keyboard
from rlx.screen.keys import Keyboard, chord
from rlx.screen.launch import GameProcess
from rlx.screen.region import Region

NAP = 0.02
"""Seconds between looks at the focus and the stop key."""
QUIET = 0.006
"""Seconds before the end of a wait in which no chore is begun."""
SETTLE = 0.3
"""Seconds that a window is given to come to the front and repaint."""


class Session:
    def __init__(
        self,
        window: spec.Window,
        launch: spec.Launch | None,
        safety: spec.Safety,
        tap_seconds: float,
        while_waiting: Callable[[], None],
    ) -> None:
        """Finds or launches the game, counts down, and returns once it has the focus."""
        self._title = window.title
        self._stop_keys = chord(safety.stop_key)
        self._tap_seconds = tap_seconds
        self._while_waiting = while_waiting
        self._located_at = -math.inf
        self.paused_seconds = 0.0
        """Spent without the focus. It grows with every pause."""
        self._resources = resources = ExitStack()
        try:
            self._close_on_exit()
            self._desktop = resources.enter_context(closing(open_desktop()))
            resources.enter_context(sole_keyboard(self._desktop))
            self._capture = resources.enter_context(closing(Capture()))
            self._keyboard = Keyboard(self._desktop.send, tap_seconds)
            self._window = self._launch(launch) if launch else self._find()
            resources.callback(self.release)
            self._count_down(safety)
            self.perform(launch.keys if launch else ())
        except BaseException:
            self.close()
            raise

    def grab(self, region: Region) -> np.ndarray:
        """RGB uint8 [height, width, 3], from wherever the window is now."""
        if perf_counter() - self._located_at > 2 * NAP:
            self._locate()
        return self._capture.grab(region.inside(self._area))

    def press(self, keys: Collection[str], held: Collection[str] = ()) -> bool:
        """Press keys and return at once. Without the focus, pause instead, and return False."""
        if focused := self.keep_focus():
            self._keyboard.press(keys, held)
        return focused

    def release(self) -> None:
        self._keyboard.release()

    def perform(self, script: spec.Script) -> None:
        for item in script:
            if isinstance(item, spec.Wait):
                self.wait(item.wait)
            elif isinstance(item, spec.Text):
                for character in item.text:
                    shift = ("shift",) if self._desktop.needs_shift(character) else ()
                    self._tap((*shift, character))
            else:
                self._tap(chord(item))

    def clock(self) -> float:
        """Seconds that stand still during a pause."""
        return perf_counter() - self.paused_seconds

    def wait(self, seconds: float) -> None:
        end = self.clock() + seconds
        while not self.wait_until(end + self.paused_seconds):
            pass

    def wait_until(self, moment: float) -> bool:
        """Wait for a `perf_counter` time, ending taps. False if a pause cut the wait short."""
        while True:
            self._attend()
            if not self.keep_focus():
                return False
            wake = min(perf_counter() + NAP, self._keyboard.taps_end)
            if last := wake > moment - QUIET:
                self._locate()  # now, so that the capture that follows need not wait for it
            sleep(max((moment if last else wake) - perf_counter(), 0))
            self._keyboard.end_taps()
            if last:
                return True

    def keep_focus(self) -> bool:
        """True if the game has the focus. If not, release the keys and wait for its return."""
        if self._desktop.has_focus(self._window):
            return True
        self.release()
        start = perf_counter()
        self._idle(SETTLE)
        self._locate()  # a window that is closing loses the focus first
        if not self._desktop.has_focus(self._window):
            warn(f"Paused: click on '{self._title}' to go on.")
        while not self._desktop.has_focus(self._window):
            self._locate()
            self._idle(SETTLE)
        self._idle(SETTLE)
        self.paused_seconds += perf_counter() - start
        return False

    def close(self) -> None:
        self._resources.close()

    def _tap(self, keys: Collection[str]) -> None:
        while not self.press(keys):
            pass
        self.wait(self._tap_seconds)
        self.release()

    def _attend(self) -> None:
        if self._desktop.are_down(self._stop_keys):
            raise Stopped
        self._while_waiting()

    def _idle(self, seconds: float) -> None:
        end = perf_counter() + seconds
        while perf_counter() < end:
            self._attend()
            sleep(NAP)

    def _locate(self) -> None:
        if (area := self._desktop.client_area(self._window)) is None:
            raise RlxError(
                f"The game's window, '{self._title}', has closed. Keep it open while rlx plays; "
                "`rlx resume` continues a run."
            )
        self._area, self._located_at = area, perf_counter()

    def _find(self) -> int:
        if (window := find_window(self._desktop.titles(), self._title)) is None:
            raise self._not_found("Start the game, or give part of its title")
        return window

    def _launch(self, launch: spec.Launch) -> int:
        """Only a new window will do: one that was there already is the user's own."""
        before = self._desktop.titles()
        game = self._resources.enter_context(closing(GameProcess(launch)))
        end = perf_counter() + launch.timeout
        while perf_counter() < end:
            new = {w: title for w, title in self._desktop.titles().items() if w not in before}
            if (window := find_window(new, self._title)) is not None:
                return window
            game.check()
            self._idle(0.1)
        raise self._not_found("Give part of a new window's title, or raise env.launch.timeout")

    def _not_found(self, remedy: str) -> RlxError:
        return RlxError(
            f"No window fits env.window.title='{self._title}'. {remedy}. "
            f"Open windows: {listed(self._desktop.titles())}."
        )

    def _count_down(self, safety: spec.Safety) -> None:
        self._title = self._desktop.titles().get(self._window, self._title)
        for left in range(safety.countdown, 0, -1):
            stop_key = safety.stop_key.upper()
            warn(f"Taking over '{self._title}' in {left}. {stop_key} stops.")
            self._idle(1)
        self._desktop.activate(self._window)
        self.keep_focus()

    def _close_on_exit(self) -> None:
        """A key stays down after its sender is gone, and a fatal signal skips all clean-up."""
        atexit.register(self.close)
        self._resources.callback(atexit.unregister, self.close)
        if threading.current_thread() is threading.main_thread():
            for number in (signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)):
                if signal.getsignal(number) == signal.SIG_DFL:
                    signal.signal(number, _exit)
                    self._resources.callback(_restore_default, number)


def _exit(number: int, frame: object) -> None:
    sys.exit(128 + number)


def _restore_default(number: int) -> None:
    if signal.getsignal(number) is _exit:
        signal.signal(number, signal.SIG_DFL)
