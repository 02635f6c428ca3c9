"""Ctrl+C, SIGTERM and a hang-up become a request to stop at the end of the present step."""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from types import FrameType
from typing import Any, Self

import psutil

from rlx.errors import Stopped

PATIENCE = 3.0
"""Seconds. A later signal ends the process at once; an earlier one is taken for an echo."""
STOPPING = (
    f"\nStopping after this step. If it hangs, another Ctrl+C in {PATIENCE:.0f} seconds ends it "
    "without saving.\n"
)


class StopSignals:
    def __init__(self) -> None:
        self.received: int | None = None
        self._received_at = 0.0
        self._previous: dict[int, Any] = {}

    def requested(self) -> bool:
        return self.received is not None

    def request(self) -> None:
        """Stop as if for Ctrl+C. A live game's hotkey calls this."""
        if self.received is None:
            self._handle(signal.SIGINT, None)

    def raise_if_requested(self) -> None:
        if self.received is not None:
            raise Stopped

    def exit_if_received(self) -> None:
        """As the signal would have, had it not waited for the run to save."""
        if self.received == signal.SIGINT:
            raise KeyboardInterrupt
        if self.received is not None:
            sys.exit(128 + self.received)

    def _handle(self, number: int, frame: FrameType | None) -> None:
        if self.received is None:
            self.received, self._received_at = number, time.monotonic()
            with suppress(OSError):  # not `print`, which this may have interrupted
                os.write(2, STOPPING.encode())
        elif time.monotonic() - self._received_at > PATIENCE:
            raise SystemExit(128 + number)

    def install(self, *_: Any) -> dict[int, Any]:
        if threading.current_thread() is not threading.main_thread():
            return {}  # which alone gets signals
        numbers = [signal.SIGINT, signal.SIGTERM]
        # A closed terminal saves too, unless `nohup` has asked for the run to go on.
        if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
            numbers.append(signal.SIGHUP)
        return {number: signal.signal(number, self._handle) for number in numbers}

    def __enter__(self) -> Self:
        self._previous = self.install()
        if _received:  # while this worker was getting the run ready
            self._handle(_received[0], None)
        return self

    def __exit__(self, *_: object) -> None:
        for number, handler in self._previous.items():
            signal.signal(number, handler)


SIGNALS = (signal.SIGINT, signal.SIGTERM)
_received: list[int] = []


@contextmanager
def relaying_signals(wanted: bool) -> Iterator[None]:
    """Around the parent's wait for joblib's workers. Exits afterwards if a signal came.

    joblib kills them all as soon as the parent or any one raises. So on a signal nobody raises:
    the parent passes it on and waits, and each worker saves, then skips the jobs that are left.
    """
    received: list[int] = []

    def relay(number: int, _: object) -> None:
        received.append(number)
        for worker in psutil.Process().children():
            with suppress(psutil.Error):
                worker.send_signal(number)

    previous = {number: signal.signal(number, relay) for number in SIGNALS if wanted}
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
        if received:
            sys.exit(128 + received[0])


def in_worker(job: Callable[[], Any]) -> Any:
    """Do the job, unless this worker has been told to stop."""
    for number in SIGNALS:
        signal.signal(number, lambda received, _: _received.append(received))
    if not _received:
        try:
            return job()
        except SystemExit, KeyboardInterrupt:  # a run has saved and stopped
            _received.append(signal.SIGINT)
    return None
