"""The progress bar: redrawn in place on a terminal, one plain line now and then in a log file."""

import sys
import time
from typing import Any

from lightning.pytorch import Callback
from tqdm import tqdm

from rlx.common.console import say, score_text
from rlx.training.logger import Logger

TERMINAL_SECONDS = 0.25
LOG_SECONDS = 10.0


class Progress(Callback):
    def __init__(self, logger: Logger) -> None:
        self.clock = logger.clock
        self.logger = logger
        self._bar: tqdm[Any] | None = None

    def on_train_start(self, *_: Any) -> None:
        self._count_from_here()
        self._cold = True
        if sys.stdout.isatty():
            layout = "{percentage:3.0f}%|{bar}| {desc}"
            self._bar = tqdm(total=1, bar_format=layout, file=sys.stdout, dynamic_ncols=True)
        self._period = LOG_SECONDS if self._bar is None else TERMINAL_SECONDS
        self._due = time.monotonic() + min(self._period, 1)

    def on_train_batch_end(self, *_: Any) -> None:
        if self.clock.finished:
            return
        if self._cold and self.clock.updates:  # compiling says nothing of the pace to come
            self._cold = False
            self._count_from_here()
        elif time.monotonic() >= self._due:
            self._show()

    def _count_from_here(self) -> None:
        clock = self.clock
        self._first = (time.monotonic(), clock.spent, clock.steps, clock.seconds)

    def on_train_end(self, *_: Any) -> None:
        self._show()
        self.on_exception()

    def on_exception(self, *_: Any) -> None:
        if self._bar is not None:
            self._bar.close()

    def _show(self) -> None:
        clock, logger, now = self.clock, self.logger, time.monotonic()
        self._due = now + self._period
        began, spent, steps, seconds = self._first
        rate = (clock.steps - steps) / max(clock.seconds - seconds, 1e-9)
        parts = [f"{clock.steps:,} steps", f"{rate:,.0f} steps/s"]
        for name, score in (("score", logger.moving_score), ("eval", logger.latest_evaluation)):
            if score is not None:
                parts.append(f"{name} {score_text(score)}")
        if clock.spent > spent and not self._cold:
            left = (now - began) * (1 - clock.spent) / (clock.spent - spent)
            parts.append(f"{tqdm.format_interval(left)} left")
        if self._bar is None:
            say("  ".join([f"{clock.spent:4.0%}", *parts]))
        else:
            self._bar.n = clock.spent
            self._bar.set_description_str("  ".join(parts))
