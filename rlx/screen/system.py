"""Connects to this machine's desktop, and keeps its keyboard for one run."""

import getpass
import importlib
import os
import re
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from rlx.errors import RlxError, needs_extra
from rlx.screen.desktop import Desktop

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
