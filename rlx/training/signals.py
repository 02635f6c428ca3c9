"""Ctrl+C, SIGTERM and a hang-up become a request to stop at the end of the present step."""

import os
import signal
import time
from contextlib import suppress
from types import FrameType
from typing import Any, Self

from lightning.pytorch import Callback

from rlx.errors import Stopped
from rlx.training import workers

PATIENCE = 3.0
"""Seconds. A later signal ends the process at once; an earlier one is taken for an echo."""
STOPPING = (
    f"\nStopping after this step. If it hangs, another Ctrl+C in {PATIENCE:.0f} seconds ends it "
    "without saving.\n"
)


class StopSignals(Callback):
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

    def _handle(self, number: int, frame: FrameType | None) -> None:
        if self.received is None:
            self.received, self._received_at = number, time.monotonic()
            with suppress(OSError):  # not `print`, which this may have interrupted
                os.write(2, STOPPING.encode())
        elif time.monotonic() - self._received_at > PATIENCE:
            raise SystemExit(128 + number)

    def _install(self) -> dict[int, Any]:
        numbers = [signal.SIGINT, signal.SIGTERM]
        # A closed terminal saves too, unless `nohup` has asked for the run to go on.
        if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
            numbers.append(signal.SIGHUP)
        return {number: signal.signal(number, self._handle) for number in numbers}

    def on_train_start(self, *_: Any) -> None:
        self._install()  # over Lightning's handler, which exits 0 without a checkpoint

    def __enter__(self) -> Self:
        self._previous = self._install()
        if (number := workers.stop_pending()) is not None:
            self._handle(number, None)
        return self

    def __exit__(self, *_: object) -> None:
        for number, handler in self._previous.items():
            signal.signal(number, handler)
