"""What rlx needs from this machine's desktop, apart from its pixels, and connecting to it."""

import getpass
import importlib
import os
import re
import sys
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from rlx.errors import RlxError, needs_extra
from rlx.screen.region import Box

OWN_WORK = re.compile(r"\.yaml\b|\benv=|\brlx (resume|eval|play)\b")


class Desktop(ABC):
    """Windows are known by the system's own numbers, and keys by rlx's names."""

    name = "desktop"
    """The same for all processes that share a keyboard."""

    @abstractmethod
    def titles(self) -> dict[int, str]:
        """The title of each application window."""

    @abstractmethod
    def client_area(self, window: int) -> Box | None:
        """Where the window's content is now. None once it is closed."""

    @abstractmethod
    def has_focus(self, window: int) -> bool:
        """Whether a key pressed now would reach the window."""

    @abstractmethod
    def activate(self, window: int) -> None:
        """Ask for the window to be raised and focused. The desktop may decline."""

    @abstractmethod
    def send(self, key: str, down: bool) -> None:
        """Press or release a named key, or the key that bears a character."""

    @abstractmethod
    def needs_shift(self, character: str) -> bool:
        """Whether typing the character takes Shift on the user's layout."""

    @abstractmethod
    def are_down(self, keys: Collection[str]) -> bool:
        """Whether all the keys are down, whichever window has the focus."""

    def close(self) -> None:  # noqa: B027 (Windows holds nothing)
        """Disconnect."""


def find_window(titles: Mapping[int, str], part: str) -> int | None:
    """The one window with `part` in its title, in any case. A whole title beats a part.

    The editor with the game's YAML file, and the terminal that runs rlx, often bear its name too.
    """
    wanted = part.casefold()
    titles = {w: title for w, title in titles.items() if not OWN_WORK.search(title)}
    matches = {window: title for window, title in titles.items() if wanted in title.casefold()}
    matches = {w: title for w, title in matches.items() if title.casefold() == wanted} or matches
    if len(matches) > 1:
        raise RlxError(
            f"env.window.title='{part}' fits several windows: {listed(matches)}. "
            "Give more of the title, or close the others."
        )
    return next(iter(matches), None)


def listed(titles: Mapping[int, str]) -> str:
    return ", ".join(f"'{title}'" for title in sorted(titles.values()) if title) or "none"


BACKENDS = {"win32": ("windows", "Windows"), "darwin": ("macos", "MacOS")}


def open_desktop() -> Desktop:
    module, name = BACKENDS.get(sys.platform, ("x11", "X11"))
    if module == "x11":
        _require_x11()
    try:
        importlib.import_module("mss")
        backend = getattr(importlib.import_module(f"rlx.screen.{module}"), name)
    except ImportError as error:
        raise RlxError(f"{error}. A live game {needs_extra('screen')}") from error
    return backend()


def _require_x11() -> None:
    if os.environ.get("WAYLAND_DISPLAY"):
        raise RlxError(
            "This is a Wayland session, where one program may neither watch another nor press "
            "its keys. Log in to an X11 (Xorg) session, or run rlx on an X display of its own, "
            "such as Xvfb, with WAYLAND_DISPLAY unset."
        )
    if not os.environ.get("DISPLAY"):
        raise RlxError(
            "A live game needs a display, and DISPLAY is not set. Run this on a desktop, or on "
            "a virtual one (Xvfb with a window manager). env=neon needs no display."
        )


@contextmanager
def sole_keyboard(desktop: Desktop) -> Iterator[None]:
    """The system drops the lock with its process, so a killed run blocks nothing."""
    name = re.sub(r"\W", "_", f"{getpass.getuser()}_{desktop.name}")
    lock = FileLock(Path(tempfile.gettempdir(), f"rlx_keyboard_{name}.lock"), thread_local=False)
    try:
        lock.acquire(blocking=False)
    except Timeout:
        raise RlxError(
            f"Another rlx run is using this keyboard ({desktop.name}). Wait for it to end, or "
            "give each run a display of its own."
        ) from None
    try:
        yield
    finally:
        lock.release()
